"""What the repository says that the logs cannot: which profiles exist, and each experiment's shares."""

from __future__ import annotations

from dataclasses import dataclass, field
from math import fsum
from typing import TYPE_CHECKING

from profile_compiler.compile.experiments import Experiment
from profile_compiler.diagnostics import InvalidSources, listing
from profile_loader._shared import CONTROL

if TYPE_CHECKING:
    from profile_compiler.compile.agent import CompiledAgent
    from profile_compiler.project.project import Project

_LEFT_OUT = "unused profiles and experiments' splits are not checked"


@dataclass(slots=True)
class Configured:
    # The slugs that are served, for each agent that compiles. None when there is no repository.
    profiles: dict[str, list[str]] | None = None
    # Percent by arm, for each agent, environment and experiment, and then each profile that has it.
    shares: dict[tuple[str, str | None, str], dict[str, dict[str, float]]] = field(default_factory=dict)
    agents: list[str] = field(default_factory=list)
    environments: list[str | None] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def read_configured(project: Project | None, only_agent: str | None) -> Configured:
    if project is None:
        return Configured(notes=[f"this is not a profiles repository, so {_LEFT_OUT}; name one with -C"])
    configured = Configured(agents=project.agent_names, environments=project.environments)
    profiles, broken = {}, []
    for name in project.agent_names:
        if only_agent is not None and name.lower() != only_agent.lower():
            continue
        try:
            agent = project.valid_agent(name)
        except InvalidSources:
            broken.append(name)
            continue
        served = agent.concrete(project.environments[0])
        profiles[name] = [profile.slug for profile in served if profile.document.file.active]
        _add_shares(configured, agent)
    configured.profiles = None if broken and not profiles else profiles
    if broken:
        configured.notes.append(
            f"{_LEFT_OUT} for what does not compile: {listing(broken)}; run `profile-compiler validate`"
        )
    return configured


def _add_shares(configured: Configured, agent: CompiledAgent) -> None:
    for env in agent.profiles:
        for profile in agent.concrete(env):
            for layer in profile.layers:
                if isinstance(layer, Experiment):
                    shares = {CONTROL: max(100 - fsum(layer.shares.values()), 0)} | layer.shares
                    configured.shares.setdefault((agent.name, env, layer.name), {})[profile.slug] = shares
