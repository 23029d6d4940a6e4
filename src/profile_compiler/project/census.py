"""Which companies are in an overlay or an experiment at one moment."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Literal, NamedTuple

from profile_compiler.compile.company_defaults import is_scopes_default
from profile_compiler.compile.inputs import Document
from profile_compiler.compile.layers import Layer, period_of
from profile_compiler.compile.targeting.reach import Reach
from profile_compiler.diagnostics import Place
from profile_compiler.project.layer_use import LayerUse

Phase = Literal["waiting", "running", "over"]
# About two pages of rollouts.
_ANSWERS_KEPT = 128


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


_Slugs = tuple[frozenset[str], ...]


class _Profiles:
    """One agent's that a run can get now. The company None stands for everyone."""

    def __init__(self, documents: Iterable[Document]) -> None:
        self.defaults: dict[str | None, str] = {}
        self.others: dict[str, str | None] = {}
        for each in documents:
            if is_scopes_default(each):
                self.defaults[each.company] = each.slug
            else:
                self.others[each.slug] = each.company
        self.reached = lru_cache(_ANSWERS_KEPT)(self._reached)

    def is_like(self, other: "_Profiles") -> bool:
        return (self.defaults, self.others) == (other.defaults, other.others)

    def _reached(self, companies: frozenset[str], having: _Slugs) -> tuple[set[str], frozenset[str]]:
        """Those whose default is one of these profiles, and those who can ask for another of them."""
        slugs, everyones, default_of = _united(having), self.defaults.get(None), self.defaults.get
        owners = {self.others[slug] for slug in self.others.keys() & slugs}
        served = {each for each in companies if default_of(each, everyones) in slugs}
        return served, companies if None in owners else companies & owners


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
    """Of the companies and the environment of `reach`. What `earlier` has counted is not counted again."""

    def __init__(
        self, uses: Mapping[str, LayerUse], reach: Reach, now: float, earlier: "Census | None" = None
    ) -> None:
        self._uses, self.reach, self._now = uses, reach, now
        self._profiles: dict[str, _Profiles] = {}
        self._old_profiles: dict[str, _Profiles] = (
            earlier._old_profiles | earlier._profiles if earlier else {}
        )

    def members(self, rollout: Rollout) -> Members:
        layer, found = rollout.layer, Members(set(), set(), set(), {})
        agents = rollout.agents if phase_of(layer, self._now) == "running" else []
        having = [(self._profiles_of(agent), self._slugs(agent, layer.place)) for agent in agents]
        for companies, reached in self.reach.standings(layer):
            by_agent = [profiles.reached(companies, slugs) for profiles, slugs in having]
            served, offered = _united(each[0] for each in by_agent), _united(each[1] for each in by_agent)
            is_whole = reached.is_for_all and "when" not in layer.conditions
            (found.wholly if is_whole else found.partly).update(served)
            found.on_request.update(offered - served)
            if reached.variant:
                found.arms.setdefault(reached.variant, set()).update(served)
        return found

    def _slugs(self, agent: str, place: Place | None) -> _Slugs:
        return tuple(self._uses[agent].holders.get(self.reach.env, {}).get(place, ()))

    def _profiles_of(self, agent: str) -> _Profiles:
        if agent not in self._profiles:
            slugs, documents = _united(self._slugs(agent, None)), self._uses[agent].documents.values()
            new = _Profiles(
                each for each in documents if each.slug in slugs and not each.has_expired(self._now)
            )
            old = self._old_profiles.get(agent)
            self._profiles[agent] = old if old and old.is_like(new) else new
        return self._profiles[agent]


def _united(sets: Iterable[Iterable[str]]) -> set[str]:
    return set[str]().union(*sets)
