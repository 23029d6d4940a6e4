"""What a schema says about how values are laid down: the keys of lists, and the branches of choices."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any

from profile_compiler.compile.paths import ParamPath
from profile_compiler.compile.schema.choices import Choice, choices_at
from profile_compiler.compile.schema.keywords import OTHER_KEYS
from profile_compiler.compile.schema.links import SchemaLinks
from profile_compiler.compile.schema.parts import DESCRIBING, Parts
from profile_compiler.diagnostics import KeyPath, Place

_ALWAYS = ("$ref", "allOf")
_INSIDE = DESCRIBING | {"properties", "patternProperties", "items", *OTHER_KEYS}


class Shape:
    """For the value at one path. `parts` are one agent's, or for a shared file those of every agent."""

    def __init__(self, links: SchemaLinks, parts: Sequence[Parts], path: KeyPath = ()) -> None:
        self._links, self._parts, self._path = links, parts, path
        self._nodes = [node for each in parts for node in each.nodes(path)]
        self._members: dict[str | int, Shape] = {}

    def of(self, key: str | int) -> "Shape":
        if key not in self._members:
            self._members[key] = Shape(self._links, self._parts, (*self._path, key))
        return self._members[key]

    def at(self, path: ParamPath) -> "Shape":
        return self.of(path[0]).at(path[1:]) if path else self

    @property
    def items(self) -> "Shape":
        return self.of(0)

    def spelt(self, path: ParamPath) -> ParamPath:
        """A dotted path in the keys that the schema declares, since a key may itself hold a dot."""
        if not path:
            return ()
        length = next((n for n in range(1, len(path) + 1) if ".".join(path[:n]) in self._declared), 1)
        key = ".".join(path[:length])
        return (key, *self.of(key).spelt(path[length:]))

    @cached_property
    def item_key(self) -> str | None:
        key: str | None = self._links.merged(self._nodes).get("x-key")
        return key

    @cached_property
    def has_item_keys(self) -> bool:
        """Here, or at any depth."""
        return any("x-key" in self._links.keywords(node) for node in self._inside)

    @cached_property
    def has_choices(self) -> bool:
        """Between maps; here, or at any depth."""
        return any(choices_at(self._links, node, ()) for node in self._inside)

    def left_behind(self, patch: dict[str, Any], below: Callable[[], Sequence[Any]]) -> Iterator[ParamPath]:
        """The keys that only the old branch declares, wherever the patch switches a choice's branch.

        `below` gives each value that the patch may be laid on.
        """
        for choice in self._choices:
            yield from choice.left_behind(patch, below)
        for key, part in patch.items():
            if isinstance(part, dict) and self.of(key).has_choices:
                yield from ((key, *path) for path in self.of(key).left_behind(part, _members(below, key)))

    @cached_property
    def _inside(self) -> list[Place]:
        return self._links.closure(self._nodes, _INSIDE)

    @cached_property
    def _declared(self) -> set[str]:
        return set(self._links.properties(self._nodes))

    @cached_property
    def _choices(self) -> list[Choice]:
        links, conditional = self._links, DESCRIBING.difference(_ALWAYS)
        in_branches = set(links.closure(links.under(self._nodes, conditional), DESCRIBING))
        common = [node for node in self._nodes if node not in in_branches]
        return [choice for node in self._nodes for choice in choices_at(links, node, common)]


def _members(below: Callable[[], Sequence[Any]], key: str) -> Callable[[], list[Any]]:
    return lambda: [value[key] for value in below() if isinstance(value, dict) and key in value]
