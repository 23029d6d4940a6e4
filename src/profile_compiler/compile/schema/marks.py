"""`x-secret` and `x-locked` inside parameters, as the list of parts that a bundle stores."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from profile_compiler.compile.schema.keywords import OTHER_KEYS
from profile_compiler.compile.schema.links import SchemaLinks
from profile_compiler.compile.schema.parts import DESCRIBING
from profile_compiler.diagnostics import Place

MAX_PARTS = 2000
_FLAGS = ("x-secret", "x-locked")
_INSIDE = DESCRIBING | {"properties", *OTHER_KEYS}


class Marks:
    """Of one parameter, which `nodes` describe. A mark in any branch counts, whichever a value takes."""

    def __init__(self, links: SchemaLinks, nodes: list[Place]) -> None:
        self._links = links
        self._leading = self._leading_to_marks(nodes)
        self._indexes: dict[frozenset[Place], int] = {}
        # For each part, where it is declared.
        self.declared_at: list[list[Place]] = [nodes]
        self.parts: list[dict[str, Any]] = []
        for declared_at in self.declared_at if self._leading else ():
            if len(self.parts) < MAX_PARTS:
                self.parts.append(self._part(declared_at))

    @property
    def is_too_large(self) -> bool:
        return len(self.declared_at) > MAX_PARTS

    def flags(self) -> Iterator[Place]:
        """Those inside the parameter."""
        for declared_at in self.declared_at[1:]:
            for node in self._links.closure(declared_at):
                yield from (node.key_of(flag) for flag in _FLAGS if self._links.keywords(node).get(flag))

    def _leading_to_marks(self, nodes: list[Place]) -> set[Place]:
        inside, holders = self._links.closure(nodes, _INSIDE), defaultdict(list)
        for node in inside:
            for child in self._links.under([node], _INSIDE):
                holders[child].append(node)
        pending = [node for node in inside if any(map(self._links.keywords(node).get, _FLAGS))]
        for node in pending:
            pending += holders.pop(node, ())
        return set(pending)

    def _part(self, declared_at: list[Place]) -> dict[str, Any]:
        own = [self._links.keywords(node) for node in self._links.closure(declared_at)]
        flags = {flag[2:]: True for flag in _FLAGS if any(each.get(flag) for each in own)}
        if "secret" in flags:
            return flags
        nodes = self._links.closure(declared_at, DESCRIBING)
        return flags | self._members(nodes) | ({"explicit": True} if self._requires_plain(nodes) else {})

    def _members(self, nodes: list[Place]) -> dict[str, Any]:
        others = self._index(self._links.under(nodes, OTHER_KEYS))
        declared = {
            key: self._index(self._under(nodes, key)) for key in sorted(self._links.properties(nodes))
        }
        properties = {key: index for key, index in declared.items() if index or others}
        return {key: held for key, held in (("properties", properties), ("others", others)) if held}

    def _under(self, nodes: list[Place], key: str) -> list[Place]:
        lacking = (node for node in nodes if key not in self._links.keywords(node).get("properties", ()))
        return self._links.properties(nodes).get(key, []) + self._links.under(lacking, OTHER_KEYS[:1])

    def _index(self, nodes: list[Place]) -> int | None:
        if self._leading.isdisjoint(nodes):
            return None
        index = self._indexes.setdefault(frozenset(nodes), len(self.declared_at))
        if index == len(self.declared_at):
            self.declared_at.append([node for node in nodes if isinstance(self._links.at(node), dict)])
        return index

    def _requires_plain(self, nodes: list[Place]) -> bool:
        """Whether a map that held only secrets would lack something."""
        required = (key for node in nodes for key in self._links.keywords(node).get("required", ()))
        return not all(self._may_be_only_secrets(self._under(nodes, key)) for key in required)

    def _may_be_only_secrets(self, nodes: list[Place]) -> bool:
        return any(self._links.keywords(node).get("x-secret") for node in self._links.closure(nodes, _INSIDE))
