"""A profile's file."""

from collections.abc import Iterator
from typing import Literal

from pydantic import Field

from profile_compiler.diagnostics import KeyPath
from profile_compiler.sources.models.base import Name, Names, list_field, map_field
from profile_compiler.sources.models.layers import (
    EXPERIMENT_TEXT,
    OVERLAY_TEXT,
    Overlay,
    WrittenExperiment,
    long_form,
)
from profile_compiler.sources.models.sections import SECTION_TEXT, Section, Steps
from profile_compiler.sources.models.times import Expires
from profile_compiler.sources.yaml.values import TextShape

_BODY_TEXT: dict[str, TextShape] = {
    **SECTION_TEXT,
    "environments": {"*": SECTION_TEXT},
    "overlays": {"*": OVERLAY_TEXT},
    "experiments": {"*": EXPERIMENT_TEXT},
}
_TEXT_KEYS = ("name", "id", "description", "tags", "company", "user", "expires", "extends")
_PROFILE_TEXT: dict[str, TextShape] = {**dict.fromkeys(_TEXT_KEYS, True), **_BODY_TEXT}


# All that a file lays down.
class Body(Section):
    environments: dict[str, Section] = map_field("What differs in one environment.")
    overlays: dict[str, Overlay | None] = map_field(
        "Values for some callers or some time. null drops an inherited one."
    )
    experiments: dict[str, WrittenExperiment | None] = map_field(
        "Variants by name, with percent shares; the rest is control. null drops an inherited one."
    )

    def sections(self) -> Iterator[tuple[KeyPath, Steps]]:
        """Of every kind, each with its path in the file."""
        yield (), self
        yield from ((("environments", env), section) for env, section in self.environments.items())
        yield from ((("overlays", name), overlay) for name, overlay in self.overlays.items() if overlay)
        for name, written in self.experiments.items():
            experiment, within = long_form(written or {})
            for label, variant in experiment.variants.items():
                yield ("experiments", name, *within, label), variant


class ProfileFile(Body):
    as_text = _PROFILE_TEXT
    never_empty = ("company", "user")
    name: Name | None = Field(None, description="What callers and pickers call it. Default: the slug.")
    id: Name | None = Field(None, description="A stable id that outlives renames. Default: the slug.")
    description: str | None = Field(None, description="What the profile is for.")
    tags: Names = list_field("Labels for search and pickers.")
    priority: int = Field(0, description="Higher is listed first.")
    active: bool = Field(True, description="false switches the profile off.")
    abstract: bool = Field(False, description="true: only a parent. It may be incomplete, and is not served.")
    default: bool = Field(False, description="What its user, its company, or everyone gets without asking.")
    company: Name | None = Field(None, description="Only this company's callers see it.")
    user: Name | None = Field(None, description="Only this user sees it.")
    expires: Expires | None = Field(None, description="A date (through the end of that day, UTC) or a time.")
    extends: Names = list_field("Parents, as slugs from the agent's folder. Later ones win.")


class AgentSection(Body):
    default: Literal[False] | None = Field(
        None, description="false: this file is not the company's default in this agent."
    )


class SharedFile(ProfileFile):
    as_text = {**_PROFILE_TEXT, "agents": {"*": _BODY_TEXT}}
    agents: dict[str, AgentSection] = map_field("What holds for one agent. It is laid after the rest.")

    def sections(self) -> Iterator[tuple[KeyPath, Steps]]:
        yield from super().sections()
        for name, body in self.agents.items():
            yield from ((("agents", name, *at), section) for at, section in body.sections())
