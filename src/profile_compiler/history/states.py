"""One profile, compiled as it was at one commit."""

from typing import NamedTuple

from profile_compiler.compile.agent import CompiledAgent
from profile_compiler.compile.bundle import version_of
from profile_compiler.compile.model import Resolved
from profile_compiler.diff import BaseError
from profile_compiler.history.slices import Slice
from profile_compiler.project.project import Project


class State(NamedTuple):
    files: Slice
    project: Project
    agent: CompiledAgent
    # None when the environment is not declared.
    profile: Resolved | None
    errors: tuple[BaseError, ...]

    @property
    def company(self) -> str | None:
        """The profile's own, or the one that was asked for."""
        return self.files.company

    @property
    def version(self) -> str | None:
        is_served = self.profile is not None and not self.profile.document.is_abstract
        return version_of(self.agent, self.profile) if self.profile and is_served else None
