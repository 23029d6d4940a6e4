"""An experiment: sections that shares of callers get. prepare/experiments.py checks and makes it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal

from profile_compiler.compile.sections import Section
from profile_compiler.compile.targeting.audience import ANYONE, Audience
from profile_compiler.diagnostics import Place


@dataclass(frozen=True, slots=True, eq=False)
class Experiment:
    kind: ClassVar[Literal["experiment"]] = "experiment"

    name: str
    place: Place
    # Both by variant. Shares are in percent.
    sections: dict[str | None, Section]
    shares: dict[str, float]
    starts: str | None = None
    expires: str | None = None
    audience: Audience = ANYONE

    @property
    def conditions(self) -> dict[str, str]:
        """What must hold besides its audience, by the key that says so."""
        return {key: date for key, date in (("starts", self.starts), ("expires", self.expires)) if date}

    stored_conditions = conditions

    def with_sections(self, sections: dict[str | None, Section]) -> "Experiment":
        return self if sections == self.sections else replace(self, sections=sections)

    def stored(self, pack: Callable[[Section], dict[str, Any]]) -> dict[str, Any]:
        """As the bundle holds it."""
        variants = {name: {"share": share} | pack(self.sections[name]) for name, share in self.shares.items()}
        return {"experiment": self.name, **self.audience.stored, **self.conditions, "variants": variants}
