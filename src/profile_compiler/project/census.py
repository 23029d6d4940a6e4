"""Which companies are in an overlay or an experiment at one moment."""

from collections.abc import Iterable, Mapping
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
    """Some that have the same layers, by their companies. None is for those that are everyone's."""

    default_of: set[str | None]
    offered_to: set[str | None]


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
        self._everyone = set(reach.companies.active_names)
        self._profiles: dict[str, dict[frozenset[Place], _Profiles]] = {}

    def members(self, rollout: Rollout) -> Members:
        layer, found = rollout.layer, Members(set(), set(), set(), {})
        served, offered = (
            self._holders(rollout) if phase_of(layer, self._now) == "running" else (set(), set())
        )
        for companies, reached in self._reach.standings(layer):
            is_whole = reached.is_for_all and "when" not in layer.conditions
            (found.wholly if is_whole else found.partly).update(companies & served)
            found.on_request.update((companies & offered) - served)
            if reached.variant:
                found.arms.setdefault(reached.variant, set()).update(companies & served)
        return found

    def _holders(self, rollout: Rollout) -> tuple[set[str], set[str]]:
        """Those whose default has it, and those who can ask for a profile that has it."""
        served, offered = set[str](), set[str]()
        for groups in map(self._profiles_of, rollout.agents):
            having = [each for places, each in groups.items() if rollout.layer.place in places]
            defaults = _united(each.default_of for each in having)
            if None in defaults:
                served |= self._everyone - _united(each.default_of for each in groups.values())
            served |= self._everyone & defaults
            others = _united(each.offered_to for each in having)
            offered |= self._everyone if None in others else self._everyone & others
        return served, offered

    def _profiles_of(self, agent: str) -> dict[frozenset[Place], _Profiles]:
        if agent not in self._profiles:
            holders = self._uses[agent].holders.get(self._reach.env, {})
            self._profiles[agent] = {places: self._sorted(each) for places, each in holders.items()}
        return self._profiles[agent]

    def _sorted(self, documents: list[Document]) -> _Profiles:
        found = _Profiles(set(), set())
        for each in documents:
            if not each.has_expired(self._now):
                (found.default_of if is_scopes_default(each) else found.offered_to).add(each.company)
        return found


def _united(sets: Iterable[set[str | None]]) -> set[str | None]:
    return set().union(*sets)
