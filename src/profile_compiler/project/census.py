"""Which companies are in an overlay or an experiment at one moment."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import Literal, NamedTuple

from profile_compiler.compile.company_defaults import is_scopes_default
from profile_compiler.compile.inputs import Document
from profile_compiler.compile.layers import Layer, period_of
from profile_compiler.compile.targeting.reach import Reach
from profile_compiler.diagnostics import Place
from profile_compiler.project.layer_use import LayerUse

Phase = Literal["waiting", "running", "over"]


class Rollout(NamedTuple):
    """A layer as it was written. That of a shared file may be in several agents."""

    layer: Layer
    document: Document
    agents: list[str]


class Members(NamedTuple):
    """No company is in two of the first three."""

    # It is in the profile that they get without asking: for all their runs, or for some.
    wholly: set[str]
    partly: set[str]
    # It is only in a profile that they ask for by name, or that is one user's.
    on_request: set[str]
    # Where the company decides the arm of an experiment, which may be `control`.
    arms: dict[str, set[str]]


class _Profiles(NamedTuple):
    """One agent's that a run can get now. The company None stands for everyone."""

    # By company, the slug.
    defaults: dict[str | None, str]
    # By slug, the company.
    others: dict[str, str | None]

    def served(self, companies: Iterable[str], slugs: set[str]) -> set[str]:
        """Those whose default is one of these."""
        everyones, default_of = self.defaults.get(None), self.defaults.get
        return {each for each in companies if default_of(each, everyones) in slugs}

    def offered(self, companies: frozenset[str], slugs: set[str]) -> frozenset[str]:
        """Those who can ask for one of these."""
        owners = {self.others[slug] for slug in self.others.keys() & slugs}
        return companies if None in owners else companies & owners


def rollouts_of(uses: Mapping[str, LayerUse]) -> list[Rollout]:
    """`uses` is by agent."""
    found: dict[Place, Rollout] = {}
    for agent, use in uses.items():
        for place, (layer, document) in use.written.items():
            found.setdefault(place, Rollout(layer, document, [])).agents.append(agent)
    return list(found.values())


def phase_of(layer: Layer, now: float) -> Phase:
    starts, expires = period_of(layer)
    if now > expires:
        return "over"
    return "waiting" if now < starts else "running"


class Census:
    """Of the companies and the environment of `reach`."""

    def __init__(self, uses: Mapping[str, LayerUse], reach: Reach, now: float) -> None:
        self._uses, self._reach, self._now = uses, reach, now
        self._profiles_of = cache(self._profiles)

    def members(self, rollout: Rollout) -> Members:
        layer, found = rollout.layer, Members(set(), set(), set(), {})
        agents = rollout.agents if phase_of(layer, self._now) == "running" else []
        having = [(self._profiles_of(agent), self._slugs(agent, layer.place)) for agent in agents]
        for companies, reached in self._reach.standings(layer):
            served = _united(profiles.served(companies, slugs) for profiles, slugs in having)
            offered = _united(profiles.offered(companies, slugs) for profiles, slugs in having)
            is_whole = reached.is_for_all and "when" not in layer.conditions
            (found.wholly if is_whole else found.partly).update(served)
            found.on_request.update(offered - served)
            if reached.variant:
                found.arms.setdefault(reached.variant, set()).update(served)
        return found

    def _slugs(self, agent: str, place: Place | None) -> set[str]:
        return _united(self._uses[agent].holders.get(self._reach.env, {}).get(place, ()))

    def _profiles(self, agent: str) -> _Profiles:
        found, slugs = _Profiles({}, {}), self._slugs(agent, None)
        for slug, each in self._uses[agent].documents.items():
            if slug not in slugs or each.has_expired(self._now):
                continue
            if is_scopes_default(each):
                found.defaults[each.company] = slug
            else:
                found.others[slug] = each.company
        return found


def _united(sets: Iterable[Iterable[str]]) -> set[str]:
    return set[str]().union(*sets)
