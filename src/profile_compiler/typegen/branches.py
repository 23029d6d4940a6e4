"""A value's subschemas, multiplied out into the ways in which it can be valid."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from profile_compiler.compile.schema.keywords import type_names, types_allowed
from profile_compiler.compile.schema.links import SchemaLinks
from profile_compiler.compile.schema.parts import DESCRIBING
from profile_compiler.compile.schema.patterns import matcher
from profile_compiler.diagnostics import Place
from profile_loader._shared import has_type, item_identity

CHOICES = ("anyOf", "oneOf")
_MAP_KEYWORDS = {"properties", "patternProperties", "additionalProperties", "unevaluatedProperties"}
_ALL_TYPES = ("string", "number", "integer", "boolean", "array", "object", "null")
# Choices multiply. One that would go past this is read as a condition, which narrows nothing.
_MAX_BRANCHES = 64


class Branch:
    """Subschemas that all hold at once."""

    def __init__(
        self, links: SchemaLinks, nodes: Iterable[Place] = (), conditional: Iterable[Place] = ()
    ) -> None:
        self.links = links
        self.keywords = {node: links.heeded(node) for node in nodes}
        # Those that hold for some values only, such as `then`.
        self.conditional = tuple(dict.fromkeys(conditional))

    def __and__(self, other: "Branch") -> "Branch":
        return Branch(self.links, (*self.keywords, *other.keywords), self.conditional + other.conditional)

    def said(self, keyword: str) -> list[Any]:
        return [each[keyword] for each in self.keywords.values() if keyword in each]

    def under(self, *keywords: str) -> list[Place]:
        return [child for node in self.keywords for child in children(self.links, node, keywords)]

    @property
    def is_impossible(self) -> bool:
        return any(self.links.at(node) is False for node in self.keywords)

    @property
    def constants(self) -> list[Any] | None:
        """None if it does not list its values."""
        lists = [*([value] for value in self.said("const")), *self.said("enum")]
        if not lists:
            return None
        in_all = set.intersection(*(set(map(item_identity, values)) for values in lists))
        types = list(map(type_names, self.said("type")))
        listed = (value for value in lists[0] if item_identity(value) in in_all)
        return [value for value in listed if all(has_type(value, each) for each in types)]

    @property
    def tag(self) -> str | None:
        """The text that tells it from other branches, as `kind: {const: api}` does."""
        members = (
            each for keys in self.said("properties") for each in keys.values() if isinstance(each, dict)
        )
        return next((each["const"] for each in members if isinstance(each.get("const"), str)), None)

    @property
    def types(self) -> list[str] | None:
        """Without `type`, keys are taken to mean a map, and items a list. None if anything will do."""
        if not (limits := self.said("type")):
            if any(map(self.said, _MAP_KEYWORDS)):
                return ["object"]
            return ["array"] if self.under("items", "prefixItems") else None
        allowed = set.intersection(*map(types_allowed, limits))
        allowed -= {"integer"} if "number" in allowed else set()
        return [name for name in _ALL_TYPES if name in allowed]

    @property
    def map_nodes(self) -> tuple[Place, ...]:
        """Those that say something of a map's keys."""
        telling = {*_MAP_KEYWORDS, "required"}
        return tuple(node for node, keywords in self.keywords.items() if not telling.isdisjoint(keywords))

    @property
    def required(self) -> dict[str, None]:
        return dict.fromkeys(key for keys in self.said("required") for key in keys)

    @property
    def declared(self) -> dict[str, None]:
        return dict.fromkeys(key for keys in self.said("properties") for key in keys)

    @property
    def conditional_keys(self) -> dict[str, list[Place]]:
        return self.links.properties(self.links.closure(self.conditional, DESCRIBING))

    def at_key(self, key: str) -> list[Place]:
        return [inner for node in self.keywords for inner in self._at_key_of(node, key)]

    def _at_key_of(self, node: Place, key: str) -> list[Place]:
        keywords = self.keywords[node]
        own = [node.child("properties", key)] if key in keywords.get("properties", ()) else []
        patterns = (each for each in keywords.get("patternProperties", ()) if matcher(each).is_valid(key))
        own += (node.child("patternProperties", pattern) for pattern in patterns)
        return own or children(self.links, node, ["additionalProperties"])

    def at_other_keys(self) -> list[list[Place]]:
        """Each way in which the schema expressly allows a key that it does not name."""
        rest = self.under("additionalProperties") or self.under("unevaluatedProperties")
        return [*([pattern] for pattern in self.under("patternProperties")), *([rest] if rest else [])]

    @property
    def first_items(self) -> list[list[Place]]:
        count = max(map(len, map(self._first_items_of, self.keywords)), default=0)
        return [self.at_index(index) for index in range(count)]

    def at_index(self, index: int) -> list[Place]:
        return [inner for node in self.keywords for inner in self._at_index_of(node, index)]

    def _at_index_of(self, node: Place, index: int) -> list[Place]:
        is_old_tuple = isinstance(self.keywords[node].get("items"), list)
        rest = children(self.links, node, ["additionalItems" if is_old_tuple else "items"])
        return self._first_items_of(node)[index : index + 1] or rest

    def _first_items_of(self, node: Place) -> list[Place]:
        is_old_tuple = isinstance(self.keywords[node].get("items"), list)
        return children(self.links, node, ["items" if is_old_tuple else "prefixItems"])


def children(links: SchemaLinks, node: Place, keywords: Collection[str]) -> list[Place]:
    """Less those that the schema's draft ignores."""
    heeded = links.heeded(node)
    return [child for via, child in links.children(node) if via in keywords and via in heeded]


def branches_of(
    links: SchemaLinks, nodes: Sequence[Place], choices: Collection[str] = CHOICES
) -> list[Branch]:
    """`choices` are the keywords to multiply out."""
    branches = [Branch(links)]
    for node in nodes:
        branches = _both(branches, _branches_of_one(links, node, choices), [node])
    return [branch for branch in branches if not branch.is_impossible]


def _branches_of_one(links: SchemaLinks, node: Place, choices: Collection[str]) -> list[Branch]:
    conditional = children(links, node, DESCRIBING - {"$ref", "allOf", *choices})
    always = children(links, node, ["$ref", "allOf"])
    branches = _both([Branch(links, [node], conditional)], branches_of(links, always, choices), always)
    for keyword in choices:
        if options := children(links, node, [keyword]):
            either = [branch for option in options for branch in branches_of(links, [option])]
            branches = _both(branches, either, options)
    return branches


def _both(left: list[Branch], right: list[Branch], makers_of_right: list[Place]) -> list[Branch]:
    if min(len(left), len(right)) > 1 and len(left) * len(right) > _MAX_BRANCHES:
        right = [Branch(left[0].links, conditional=makers_of_right)]
    return [one & other for one in left for other in right]
