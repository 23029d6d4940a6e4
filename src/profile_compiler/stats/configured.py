"""What the repository says that the logs cannot: its profiles, its labels, and who should get a layer."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from profile_compiler.diagnostics import listing

if TYPE_CHECKING:
    from profile_compiler.compile.layers import Layer
    from profile_compiler.project.checking import Check
    from profile_compiler.project.layer_use import LayerUse
    from profile_compiler.project.project import Project
    from profile_compiler.sources.companies import Companies
    from profile_compiler.stats.samples import LayerKey

_LEFT_OUT = "unused profiles and experiments' splits are not checked"


@dataclass(frozen=True, slots=True)
class Configured:
    # For each selected agent that compiles. None when there is no repository, or none does.
    layers: dict[str, LayerUse] | None = None
    companies: Companies | None = None
    agents: list[str] = field(default_factory=list)
    environments: list[str | None] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def profiles(self, agent: str) -> list[str]:
        """The slugs of those that a run can get."""
        groups = (group for holders in self._use(agent).holders.values() for group in holders.values())
        return sorted({document.slug for group in groups for document in group})

    def overlay_names(self) -> list[str]:
        """Those with a share come first."""
        overlays = (layer for layer in self._written() if layer.kind == "overlay")
        return list(dict.fromkeys(name for _, name in sorted((o.share is None, o.name) for o in overlays)))

    def holders(self, kind: str, key: LayerKey) -> Iterator[tuple[Layer, frozenset[str]]]:
        """Each layer of this kind and name, with the slugs of the profiles that have it."""
        agent, env, name = key
        use = self._use(agent)
        for place, (layer, _) in use.written.items():
            if (layer.kind, layer.name) == (kind, name):
                groups = (group for places, group in use.holders.get(env, {}).items() if place in places)
                if slugs := frozenset(document.slug for group in groups for document in group):
                    yield layer, slugs

    def _use(self, agent: str) -> LayerUse:
        from profile_compiler.project.layer_use import LayerUse

        return (self.layers or {}).get(agent) or LayerUse()

    def _written(self) -> Iterator[Layer]:
        return (layer for use in (self.layers or {}).values() for layer, _ in use.written.values())


def without_repository() -> Configured:
    return Configured(notes=[f"this is not a profiles repository, so {_LEFT_OUT}; name one with -C"])


def read_configured(project: Project, only_agent: str | None, check_of: Callable[[str], Check]) -> Configured:
    """`check_of` gives an agent's check, of which much may be done already."""
    names = [name for name in project.agent_names if name.lower() == (only_agent or name).lower()]
    checks = {name: check_of(name) for name in names}
    layers = {name: check.layers for name, check in checks.items() if _compiles(project, name, check)}
    broken = [name for name in names if name not in layers]
    return Configured(
        layers=None if broken and not layers else layers,
        companies=project.common.companies,
        agents=project.agent_names,
        environments=project.environments,
        notes=[f"{_LEFT_OUT} for what does not compile: {listing(broken)}"] if broken else [],
    )


def _compiles(project: Project, agent: str, check: Check) -> bool:
    return all(each.severity != "error" for each in (*project.common_problems_of(agent), *check.problems))
