"""Whether chance decides who gets an overlay, and among whom. Only then do the runs show its effect."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from profile_compiler.compile.overlays import Overlay
from profile_compiler.compile.targeting.audience import in_environment, structure
from profile_compiler.stats.model import Selection
from profile_compiler.stats.samples import LayerKey
from profile_loader._shared import targets as t

if TYPE_CHECKING:
    from profile_compiler.sources.companies import Companies
    from profile_compiler.stats.configured import Configured

UNKNOWN_OVERLAY = "no profile is known to have it now, so nothing says that chance decided who got it"


@dataclass(frozen=True, slots=True)
class Draw:
    """Equal to another for as long as the same runs would be compared."""

    share: float
    # What it may be drawn by: `user`, `company`, or None for the user, else the company.
    units: tuple[str | None, ...]
    starts: str | None
    expires: str | None
    profiles: frozenset[str]
    companies: Companies
    aim: Hashable
    target: t.Target = field(compare=False)

    def is_open_to(self, profile: str | None, company: str | None, user: str | None) -> bool:
        facts = self.companies.facts_of(company)
        rest = self.target.given(lambda fact: user if fact == "user" else facts(fact))
        return profile in self.profiles and rest is t.EVERYONE


# In place of a draw, why there is none.
Draws = dict[LayerKey, Draw | str]


def read_draws(configured: Configured, selection: Selection) -> Draws:
    agents, envs = configured.layers or (), configured.environments
    keys = [(agent, env, name) for name in selection.overlays for agent in agents for env in envs]
    return {key: draw for key in keys if (draw := _widest(configured, key, selection))}


def _widest(configured: Configured, key: LayerKey, selection: Selection) -> Draw | str | None:
    """Where profiles have overlays of one name but other terms, the draw that most of them have."""
    terms: dict[Draw | str, set[str]] = {}
    for overlay, slugs in configured.holders("overlay", key):
        if isinstance(overlay, Overlay) and configured.companies:
            terms.setdefault(_draw(overlay, key[1], configured.companies, selection), set()).update(slugs)
    best = max(
        terms, key=lambda each: (isinstance(each, Draw), len(terms[each]), min(terms[each])), default=None
    )
    return replace(best, profiles=frozenset(terms[best])) if isinstance(best, Draw) else best


def _draw(overlay: Overlay, env: str | None, companies: Companies, selection: Selection) -> Draw | str:
    target, unit = overlay.audience.given(in_environment(env)).target, overlay.audience.unit
    if not overlay.share:
        return "it does not go to a share of its callers, so chance does not decide who gets it"
    if overlay.when or any(test.fact.startswith(t.CONTEXT) for test in target.tests()):
        return "who can get it depends on a condition or on context, which the logs do not hold"
    if unit and unit.startswith(t.CONTEXT):
        return f"it is drawn by `{unit}`, which the logs do not hold"
    # An application that passes `unit=` mostly passes the company.
    likely = ("company",) if selection.unit == "company" else (None, "company")
    units = (unit,) if unit else likely
    dates = overlay.starts, overlay.expires
    return Draw(overlay.share, units, *dates, frozenset(), companies, structure(target), target)
