"""An overlay: a section that holds for some callers or some time. prepare/overlays.py checks and makes it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal

from profile_compiler.compile.secret_signs import unless_suspect
from profile_compiler.compile.sections import Section
from profile_compiler.compile.targeting.audience import ANYONE, Audience
from profile_compiler.diagnostics import Place


@dataclass(frozen=True, slots=True, eq=False)
class Overlay:
    kind: ClassVar[Literal["overlay"]] = "overlay"

    name: str
    place: Place
    section: Section
    starts: str | None
    expires: str | None
    when: str | None
    audience: Audience = ANYONE
    # In percent. None is 100.
    share: float | None = None

    @property
    def sections(self) -> dict[str | None, Section]:
        return {None: self.section}

    @property
    def conditions(self) -> dict[str, str]:
        """As they may be shown."""
        stored = self.stored_conditions
        return stored | {"when": unless_suspect(self.when)} if self.when else stored

    @property
    def stored_conditions(self) -> dict[str, str]:
        """What must hold besides its audience and its share, by the key that says so."""
        written = {"starts": self.starts, "expires": self.expires, "when": self.when}
        return {key: condition for key, condition in written.items() if condition}

    def with_sections(self, sections: dict[str | None, Section]) -> "Overlay":
        return self if sections[None] is self.section else replace(self, section=sections[None])

    def stored(self, pack: Callable[[Section], dict[str, Any]]) -> dict[str, Any]:
        """As the bundle holds it."""
        share = {} if self.share is None else {"share": self.share}
        return {
            "overlay": self.name,
            **self.audience.stored,
            **share,
            **self.stored_conditions,
            **pack(self.section),
        }
