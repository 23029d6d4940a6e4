"""Which parts of a value a schema marks with `deprecated: true`."""

from collections.abc import Iterable, Iterator
from functools import cached_property, reduce
from typing import Any

from profile_compiler.compile.schema.links import EVERY, SchemaLinks
from profile_compiler.compile.schema.parts import parts_under
from profile_compiler.compile.schema.violations import kind_of
from profile_compiler.diagnostics import KeyPath, Place
from profile_compiler.traversal import entries_of, reach


class Deprecations:
    """A mark in a branch counts only for a value that may take that branch."""

    def __init__(self, links: SchemaLinks, root: Place) -> None:
        self._links, self._root = links, root

    @cached_property
    def exist(self) -> bool:
        return bool(self._marks(self._links.closure([self._root], EVERY)))

    def on(self, name: str) -> list[Place]:
        """For a parameter whose value comes at run time."""
        declared = self._parts(self._applying([self._root], {}), name)
        return self._marks(self._links.closure(declared))[:1]

    def inside(self, path: KeyPath, value: Any) -> Iterator[tuple[KeyPath, Place]]:
        """The outermost deprecated parts of a value that is set at a path, each with its mark."""
        return self._search((), reduce(lambda inner, key: {key: inner}, reversed(path), value), [self._root])

    def _search(self, path: KeyPath, value: Any, declared: list[Place]) -> Iterator[tuple[KeyPath, Place]]:
        nodes = self._applying(declared, value)
        if path and (marks := self._marks(nodes)):
            yield path, marks[0]
        elif nodes:
            for step, part in entries_of(value):
                yield from self._search((*path, step), part, self._parts(nodes, step))

    def _marks(self, nodes: Iterable[Place]) -> list[Place]:
        marked = (node for node in nodes if self._links.keywords(node).get("deprecated") is True)
        return [node.key_of("deprecated") for node in marked]

    def _parts(self, nodes: list[Place], step: str | int) -> list[Place]:
        return [part for node in nodes for part in parts_under(self._links, node, step)]

    def _applying(self, declared: list[Place], value: Any) -> list[Place]:
        def brought_by(node: Place) -> Iterator[Place]:
            return (child for via, child in self._links.children(node) if self._applies(via, child, value))

        return reach(declared, brought_by)

    def _applies(self, keyword: str, child: Place, value: Any) -> bool:
        if keyword in ("anyOf", "oneOf"):
            return self._may_fit(child, value)
        if keyword in ("then", "else"):
            return self._may_follow(Place(child.file, child.path[:-1]), keyword, value)
        return keyword in ("$ref", "allOf", "dependentSchemas", "dependencies")

    def _may_follow(self, holder: Place, keyword: str, value: Any) -> bool:
        if "if" not in self._links.keywords(holder):
            return False
        test = holder.child("if")
        return self._may_fit(test, value) if keyword == "then" else not self._fits(test, value)

    def _fits(self, node: Place, value: Any) -> bool:
        return bool(self._links.validator(node).is_valid(value))

    def _may_fit(self, node: Place, value: Any) -> bool:
        """A map may inherit what it lacks."""
        errors = self._links.validator(node).iter_errors(value)
        return all(map(_is_lack, errors))


def _is_lack(error: Any) -> bool:
    if kind_of(error) in ("AnyOf", "OneOfNotValid"):
        return any(all(map(_is_lack, branch)) for branch in error.kind.context)
    return kind_of(error) in ("Required", "MinProperties", "OneOfMultipleValid")
