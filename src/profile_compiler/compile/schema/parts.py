"""Which subschemas may describe a part of a parameter."""

from collections.abc import Iterator, Set
from functools import cached_property
from typing import Any, NamedTuple

from profile_compiler.compile.schema.keywords import OTHER_KEYS
from profile_compiler.compile.schema.links import EVERY, IN_PLACE, SchemaLinks
from profile_compiler.compile.schema.patterns import matcher
from profile_compiler.diagnostics import KeyPath, Place, closest

# What stands under `if` or `not` is a test of the value, and says nothing of what it is.
DESCRIBING = IN_PLACE - {"if", "not"}
_ITEMS = ("items", "prefixItems", "additionalItems")
_PASSWORD_MARKS = {"format": "password", "writeOnly": True}


class Password(NamedTuple):
    """What a schema describes as a password, and has no `x-secret` on it or around it."""

    name: str
    is_nested: bool
    place: Place


class Parts:
    """Every branch counts, whichever of them a value takes."""

    def __init__(self, links: SchemaLinks, root: Place) -> None:
        self._links = links
        self._nodes: dict[KeyPath, list[Place]] = {(): links.closure([root], DESCRIBING)}
        self._keys: dict[KeyPath, Set[str]] = {}
        self._meant: dict[KeyPath, str | None] = {}

    def nodes(self, path: KeyPath) -> list[Place]:
        if path not in self._nodes:
            inner = (
                part for node in self.nodes(path[:-1]) for part in parts_under(self._links, node, path[-1])
            )
            self._nodes[path] = self._links.closure(dict.fromkeys(inner), DESCRIBING)
        return self._nodes[path]

    def keywords(self, path: KeyPath) -> Iterator[dict[str, Any]]:
        return map(self._links.keywords, self.nodes(path))

    def declares(self, path: KeyPath) -> bool:
        """By its name, and not merely as one of any keys that a map may have."""
        return any(path[-1] in holder.get("properties", ()) for holder in self.keywords(path[:-1]))

    def keys_at(self, path: KeyPath) -> Set[str]:
        """Those that are declared by name."""
        if path not in self._keys:
            self._keys[path] = self._links.properties(self.nodes(path)).keys()
        return self._keys[path]

    def meant_by(self, path: KeyPath) -> str | None:
        """The declared key that an undeclared one looks like."""
        if path not in self._meant:
            key, declared = path[-1], self.keys_at(path[:-1])
            is_stray = isinstance(key, str) and key not in declared and not self._has_pattern_for(path)
            self._meant[path] = closest(str(key), declared, likeness=0.75) if is_stray else None
        return self._meant[path]

    def _has_pattern_for(self, path: KeyPath) -> bool:
        patterns = (key for holder in self.keywords(path[:-1]) for key in holder.get("patternProperties", ()))
        return any(matcher(pattern).is_valid(path[-1]) for pattern in patterns)

    def is_closed(self, path: KeyPath) -> bool:
        """To other keys, in at least one branch."""
        return any(each.get(keyword) is False for each in self.keywords(path) for keyword in OTHER_KEYS)

    def has_default(self, path: KeyPath) -> bool:
        return any("default" in each for each in self.keywords(path))

    def has_default_inside(self, path: KeyPath) -> bool:
        return any(self.has_default((*path, key)) for key in self.keys_at(path))

    def is_called_plain(self, path: KeyPath) -> bool:
        """By `x-secret: false`, on it or on what holds it."""
        holders = (path[:end] for end in range(1, len(path) + 1))
        return any(each.get("x-secret") is False for holder in holders for each in self.keywords(holder))

    @cached_property
    def passwords(self) -> list[Password]:
        if not any(self._password_marks(self._links.closure(self.nodes(()), EVERY))):
            return []
        seen: set[tuple[str, Place]] = set()
        pending = [(name, False, self.nodes((name,))) for name in self._links.properties(self.nodes(()))]
        found = []
        for name, is_nested, nodes in pending:
            fresh = [node for node in nodes if (name, node) not in seen]
            if not any("x-secret" in self._links.keywords(node) for node in nodes):
                seen.update((name, node) for node in fresh)
                found += [Password(name, is_nested, mark) for mark in self._password_marks(fresh)][:1]
                pending += [(key, True, inner) for key, inner in self._inside(name, fresh)]
        return found

    def _password_marks(self, nodes: list[Place]) -> Iterator[Place]:
        """As OpenAPI marks one, and pydantic its SecretStr and SecretBytes."""
        for node in nodes:
            keywords = self._links.keywords(node)
            yield from (
                node.key_of(key) for key, mark in _PASSWORD_MARKS.items() if keywords.get(key) == mark
            )

    def _inside(self, name: str, nodes: list[Place]) -> Iterator[tuple[str, list[Place]]]:
        """Items, and entries under any key, go by the name of what holds them."""
        for node in nodes:
            for keyword, child in self._links.children(node):
                if keyword in ("properties", "patternProperties", *_ITEMS, *OTHER_KEYS):
                    key = str(child.path[-1]) if keyword == "properties" else name
                    yield key, self._links.closure([child], DESCRIBING)


def parts_under(links: SchemaLinks, node: Place, step: str | int) -> Iterator[Place]:
    if step in links.keywords(node).get("properties", ()):
        yield node.child("properties", step)
    else:
        yield from (child for keyword, child in links.children(node) if _covers(keyword, child, step))


def _covers(keyword: str, child: Place, step: str | int) -> bool:
    if isinstance(step, int):
        return keyword in _ITEMS and child.path[-1] in (keyword, step)
    if keyword == "patternProperties":
        return matcher(str(child.path[-1])).is_valid(step)
    return keyword in OTHER_KEYS
