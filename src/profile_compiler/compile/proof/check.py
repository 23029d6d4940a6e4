"""What the prover asks of a check."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable

from profile_compiler.compile.layers import Patch
from profile_compiler.compile.model import Resolved
from profile_compiler.compile.paths import ParamPath
from profile_compiler.compile.proof.changes import Part, Tie
from profile_compiler.compile.steps import Values
from profile_compiler.diagnostics import Problem
from profile_loader._shared import targets as t


class RunCheck(ABC):
    """Judges one run at a time, and says which values it judges together."""

    # The callers that it binds.
    target: t.Target = t.EVERYONE
    # Whether a fault stays at its own line, and is not moved to the layer that brings it about.
    keeps_places = False
    # Whether it also tries a profile's overlays all at once, and warns of a layer that nobody gets.
    is_thorough = False
    # Whether what a company's own layers leave in doubt is an error, and not a warning.
    binds_companies = False
    # The only values that it looks at, each apart from the others. None if it may look at any.
    paths: list[ParamPath] | None = None

    @abstractmethod
    def problems(self, profile: Resolved, patches: tuple[Patch, ...], values: Values) -> list[Problem]:
        """Of a run that gets exactly these overlays and variants, and so has these values."""

    @abstractmethod
    def ties(self, profile: Resolved, root: Part) -> Iterable[Tie]:
        """Each fault that it can find must depend on the values of one tie alone."""

    def kind_of(self, profile: Resolved) -> Hashable:
        """Equal for profiles that have the same ties under the same layers."""
        return None

    def bearing_on(self, profile: Resolved) -> Hashable:
        """What decides its verdict besides the values. Profiles that are equal in it share a proof."""
        return None
