"""Which companies are in an overlay or an experiment at one moment."""

from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Any, Literal, NamedTuple

from profile_compiler.compile.company_defaults import is_scopes_default
from profile_compiler.compile.inputs import Document
from profile_compiler.compile.layers import Layer, period_of
from profile_compiler.compile.targeting.reach import Reach
from profile_compiler.diagnostics import Place
from profile_compiler.project.layer_use import Holders, LayerUse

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
    """One agent's that a run can get now: each one's company, by slug. It is empty for everyone's."""

    defaults: dict[str, str]
    others: dict[str, str]
    # The companies that get everyone's default.
    without_default: set[str]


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
        self._profiles: dict[str, _Profiles] = {}

    def members(self, rollout: Rollout) -> Members:
        layer, found = rollout.layer, Members(set(), set(), set(), {})
        served, offered = (
            self._holders(rollout) if phase_of(layer, self._now) == "running" else (set(), set())
        )
        for companies, reached in self._reach.standings(layer):
            is_whole = reached.is_for_all and "when" not in layer.conditions
            inside = served & companies
            (found.wholly if is_whole else found.partly).update(inside)
            found.on_request.update((offered & companies) - served)
            if reached.variant:
                found.arms.setdefault(reached.variant, set()).update(inside)
        return found

    def _holders(self, rollout: Rollout) -> tuple[set[str], set[str]]:
        """Those whose default has it, and those who can ask for a profile that has it."""
        served, offered = set[str](), set[str]()
        for agent in rollout.agents:
            profiles, having = self._profiles_of(agent), self._holders_in(agent).get(rollout.layer.place, ())
            defaults, others = _owners(having, profiles.defaults), _owners(having, profiles.others)
            served |= defaults | profiles.without_default if "" in defaults else defaults
            offered |= self._everyone if "" in others else others
        return served, offered

    def _holders_in(self, agent: str) -> Holders:
        return self._uses[agent].holders.get(self._reach.env, {})

    def _profiles_of(self, agent: str) -> _Profiles:
        if agent not in self._profiles:
            defaults: dict[str, str] = {}
            others: dict[str, str] = {}
            slugs = chain.from_iterable(self._holders_in(agent).get(None, ()))
            for each in map(self._uses[agent].documents.__getitem__, slugs):
                if not each.has_expired(self._now):
                    (defaults if is_scopes_default(each) else others)[each.slug] = each.company or ""
            self._profiles[agent] = _Profiles(defaults, others, self._everyone.difference(defaults.values()))
        return self._profiles[agent]


def _owners(slugs: Iterable[frozenset[str]], by_slug: Mapping[str, str]) -> set[str]:
    found: set[Any] = set(map(by_slug.get, chain.from_iterable(slugs))) if by_slug else set()
    found.discard(None)
    return found
