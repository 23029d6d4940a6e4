"""What the repository says that the logs cannot: its profiles, its labels, and who should get a layer."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self

from profile_compiler.diagnostics import Place, errors_in, listing

if TYPE_CHECKING:
    from profile_compiler.compile.layers import Layer
    from profile_compiler.project.checking import Check
    from profile_compiler.project.layer_use import Holders, LayerUse
    from profile_compiler.project.project import Project
    from profile_compiler.sources.companies import Companies
    from profile_compiler.stats.samples import LayerKey

_LEFT_OUT = "unused profiles and experiments' splits are not checked"


@dataclass(frozen=True, slots=True)
class AgentLayers:
    """Equal to another unless a profile came or went, or a layer's callers changed."""

    # By environment: the profiles that a run can get.
    holders: dict[str | None, Holders]
    terms: dict[Place, dict[str, Any]]
    written: dict[Place, Layer] = field(compare=False)

    @classmethod
    def of(cls, use: LayerUse) -> Self:
        written = {place: layer for place, (layer, _) in use.written.items()}
        terms = {place: layer.stored(lambda _: {}) for place, layer in written.items()}
        return cls(use.holders, terms, written)

    def profiles(self) -> list[str]:
        return sorted(set[str]().union(*(self.holders_of(None, env) for env in self.holders)))

    def holders_of(self, place: Place | None, env: str | None) -> frozenset[str]:
        return frozenset[str]().union(*self.holders.get(env, {}).get(place, ()))


@dataclass(frozen=True, slots=True)
class Configured:
    """Equal to another for as long as the same logs would give the same `Stats`."""

    # For each selected agent that compiles. None when there is no repository, or none does.
    layers: dict[str, AgentLayers] | None = None
    companies: Companies | None = None
    agents: list[str] = field(default_factory=list)
    environments: list[str | None] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def overlay_names(self) -> list[str]:
        """Those with a share come first."""
        written = (layer for agent in (self.layers or {}).values() for layer in agent.written.values())
        ranks = ((layer.share is None, layer.name) for layer in written if layer.kind == "overlay")
        return list(dict.fromkeys(name for _, name in sorted(ranks)))

    def holders(self, kind: str, key: LayerKey) -> Iterator[tuple[Layer, frozenset[str]]]:
        """Each layer of this kind and name, with the slugs of the profiles that have it."""
        agent, env, name = key
        if found := (self.layers or {}).get(agent):
            for place, layer in found.written.items():
                if (layer.kind, layer.name) == (kind, name) and (slugs := found.holders_of(place, env)):
                    yield layer, slugs


def without_repository() -> Configured:
    return Configured(notes=[f"this is not a profiles repository, so {_LEFT_OUT}; name one with -C"])


def read_configured(project: Project, only_agent: str | None, check_of: Callable[[str], Check]) -> Configured:
    """`check_of` gives an agent's check, of which much may be done already."""
    names = [name for name in project.agent_names if name.lower() == (only_agent or name).lower()]
    checks = {name: check_of(name) for name in names}
    layers = {
        name: AgentLayers.of(check.layers)
        for name, check in checks.items()
        if _compiles(project, name, check)
    }
    broken = [name for name in names if name not in layers]
    return Configured(
        layers=None if broken and not layers else layers,
        companies=project.common.companies,
        agents=project.agent_names,
        environments=project.environments,
        notes=[f"{_LEFT_OUT} for what does not compile: {listing(broken)}"] if broken else [],
    )


def _compiles(project: Project, agent: str, check: Check) -> bool:
    return not errors_in([*project.common_problems_of(agent), *check.problems])
