"""Which subschemas may describe a part of a parameter."""

from collections.abc import Iterator
from typing import Any

import jsonschema_rs

from profile_compiler.compile.schema.links import IN_PLACE, SchemaLinks
from profile_compiler.compile.schema.parameters import Schema
from profile_compiler.diagnostics import KeyPath, Place

# What stands under `if` or `not` is a test of the value, and says nothing of what it is.
DESCRIBING = IN_PLACE - {"if", "not"}


class Parts:
    """Every branch counts, whichever of them a value takes."""

    def __init__(self, schema: Schema) -> None:
        self._links = schema.links
        self._nodes: dict[KeyPath, list[Place]] = {(): schema.links.closure([schema.root], DESCRIBING)}

    def nodes(self, path: KeyPath) -> list[Place]:
        if path not in self._nodes:
            inner = (part for node in self.nodes(path[:-1]) for part in _parts(self._links, node, path[-1]))
            self._nodes[path] = self._links.closure(dict.fromkeys(inner), DESCRIBING)
        return self._nodes[path]

    def keywords(self, path: KeyPath) -> Iterator[dict[str, Any]]:
        return map(self._links.keywords, self.nodes(path))

    def declares(self, path: KeyPath) -> bool:
        """By its name, and not merely as one of any keys that a map may have."""
        return any(path[-1] in holder.get("properties", ()) for holder in self.keywords(path[:-1]))

    def is_called_plain(self, path: KeyPath) -> bool:
        return any(keywords.get("x-secret") is False for keywords in self.keywords(path))

    def is_password(self, path: KeyPath) -> bool:
        return any(map(describes_password, self.keywords(path)))


def describes_password(keywords: dict[str, Any]) -> bool:
    """As OpenAPI marks one, and pydantic its SecretStr and SecretBytes."""
    return keywords.get("format") == "password" or keywords.get("writeOnly") is True


def _parts(links: SchemaLinks, node: Place, step: str | int) -> Iterator[Place]:
    if step in links.keywords(node).get("properties", ()):
        yield node.child("properties", step)
    else:
        yield from (child for keyword, child in links.children(node) if _covers(keyword, child, step))


def _covers(keyword: str, child: Place, step: str | int) -> bool:
    if isinstance(step, int):
        return keyword in ("items", "prefixItems", "additionalItems") and child.path[-1] in (keyword, step)
    if keyword == "patternProperties":
        return jsonschema_rs.is_valid({"pattern": child.path[-1]}, step)
    return keyword in ("additionalProperties", "unevaluatedProperties")
