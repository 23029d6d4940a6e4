"""An agent's overlays and experiments, and the profiles in which each is live. It outlasts a compilation."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Self

from profile_compiler.compile.agent import CompiledAgent
from profile_compiler.compile.inputs import Document
from profile_compiler.compile.layers import Layer
from profile_compiler.compile.model import Node
from profile_compiler.diagnostics import Place
from profile_compiler.traversal import grouped

# By the places of their live layers.
Holders = dict[frozenset[Place], list[Document]]


@dataclass(frozen=True, slots=True)
class LayerUse:
    # Each as it was written, with the file that has it.
    written: dict[Place, tuple[Layer, Document]] = field(default_factory=dict)
    # By environment: the profiles that are shipped and switched on.
    holders: dict[str | None, Holders] = field(default_factory=dict)

    @classmethod
    def of(cls, agent: CompiledAgent) -> Self:
        profiles = next(iter(agent.profiles.values()), {}).values()
        authors = dict.fromkeys(node for each in profiles for node in (each.node, each.last) if node)
        written = {layer.place: (layer, node.document) for node in authors for layer in _layers_of(node)}
        return cls(written, {env: _holders(agent, env) for env in agent.profiles})

    @classmethod
    def joined(cls, parts: Iterable[Self]) -> Self:
        """Of several subsets of one agent."""
        whole = cls()
        for part in parts:
            whole.written.update(part.written)
            for env, holders in part.holders.items():
                for places, documents in holders.items():
                    whole.holders.setdefault(env, {}).setdefault(places, []).extend(documents)
        return whole


def _layers_of(node: Node) -> Iterable[Layer]:
    return (layer for part in node.parts for layer in part.layers.values() if layer)


def _holders(agent: CompiledAgent, env: str | None) -> Holders:
    holders: Holders = {}
    for layers, profiles in grouped(agent.active(env), lambda profile: profile.layers).items():
        places = frozenset(layer.place for layer in layers)
        holders.setdefault(places, []).extend(profile.document for profile in profiles)
    return holders
