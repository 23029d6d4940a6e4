"""An agent's overlays and experiments, and the profiles in which each is live. It outlasts a compilation."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Self

from profile_compiler.compile.agent import CompiledAgent
from profile_compiler.compile.inputs import Document
from profile_compiler.compile.layers import Layer
from profile_compiler.compile.model import Node
from profile_compiler.diagnostics import Place
from profile_compiler.traversal import grouped

# Slugs, by the place of a layer that is live in them. None has them all.
# There is a set for each subset that was compiled, so joining and comparing need not look at each profile.
Holders = dict[Place | None, list[frozenset[str]]]


@dataclass(frozen=True, slots=True)
class LayerUse:
    # Each as it was written, with the file that has it.
    written: dict[Place, tuple[Layer, Document]] = field(default_factory=dict)
    # By environment: the profiles that are shipped and switched on.
    holders: dict[str | None, Holders] = field(default_factory=dict)
    # The files of those, by slug.
    documents: dict[str, Document] = field(default_factory=dict)

    @classmethod
    def of(cls, agent: CompiledAgent) -> Self:
        profiles = next(iter(agent.profiles.values()), {}).values()
        authors = dict.fromkeys(node for each in profiles for node in (each.node, each.last) if node)
        written = {layer.place: (layer, node.document) for node in authors for layer in _layers_of(node)}
        documents = {each.slug: each.document for each in profiles}
        return cls(written, {env: _holders(agent, env) for env in agent.profiles}, documents)

    @classmethod
    def joined(cls, parts: Iterable[Self]) -> Self:
        """Of several subsets of one agent."""
        whole = cls()
        for part in parts:
            whole.written.update(part.written)
            whole.documents.update(part.documents)
            for env, holders in part.holders.items():
                joined = whole.holders.setdefault(env, {})
                for place, slugs in holders.items():
                    joined.setdefault(place, []).extend(slugs)
        return whole


def _layers_of(node: Node) -> Iterable[Layer]:
    return (layer for part in node.parts for layer in part.layers.values() if layer)


def _holders(agent: CompiledAgent, env: str | None) -> Holders:
    by_layer: dict[Layer | None, list[str]] = defaultdict(list)
    for profile in agent.active(env):
        for layer in (None, *profile.layers):
            by_layer[layer].append(profile.document.slug)
    alike = grouped(by_layer, lambda layer: layer.place if layer else None).items()
    return {place: [frozenset[str]().union(*map(by_layer.__getitem__, layers))] for place, layers in alike}
