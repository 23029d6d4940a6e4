"""Which values a schema ties together: those that one of its constraints looks at at once."""

from collections.abc import Iterable, Iterator
from typing import Any

from profile_compiler.compile.paths import ABSENT
from profile_compiler.compile.proof.changes import REST, Item, Part, Tie
from profile_compiler.compile.schema.links import IN_PLACE, SchemaLinks
from profile_compiler.diagnostics import Place

_OF_THE_WHOLE = {"const", "enum", "minProperties", "maxProperties", "maxItems", "minContains", "maxContains"}
_OF_THE_WHOLE |= {"prefixItems", "additionalItems", "unevaluatedItems"}
_OF_ANY_KEY = {"additionalProperties", "patternProperties", "propertyNames", "unevaluatedProperties"}
_BY_NAME = ("dependentRequired", "dependentSchemas", "dependencies")
# An absent value meets these, and an empty one may not.
_NEED_CONTENT = {"required", "contains", "minItems", "if", "not", *_BY_NAME}
_TYPES: dict[type | None, str] = {dict: "object", list: "array"}


class SchemaTies:
    """It may tie more than is needed, and never less."""

    def __init__(self, links: SchemaLinks) -> None:
        self._links = links

    def of(self, node: Place, part: Part) -> Iterator[Tie]:
        """Each piece of a part is a tie by itself, whatever the schema says."""
        yield from part.pieces()
        yield from self._of_all(node, part) if part.kind else ()

    def _of_all(self, node: Place, part: Part) -> Iterator[Tie]:
        for each in self._links.closure([node]):
            keywords = self._links.keywords(each)
            if _needs_the_whole(keywords, part):
                yield part.whole
            else:
                yield from self._of_keys(each, part) if part.kind is dict else self._of_items(each, part)
                yield from self._of_conditions(each, part)
                yield from self._of_choices(each, part)

    def _of_keys(self, node: Place, part: Part) -> Iterator[Tie]:
        keywords = self._links.keywords(node)
        yield from (part.at(name).presence for name in keywords.get("required", ()))
        for keyword, child in self._links.children(node):
            if keyword == "properties":
                yield from self.of(child, part.at(str(child.path[-1])))
            elif keyword in _OF_ANY_KEY:
                named = keywords.get("properties", ()) if keyword == "additionalProperties" else ()
                keys = (key for key in (*part.inside, REST) if key not in named)
                yield from (tie for key in keys for tie in self.of(child, part.at(key)))

    def _of_items(self, node: Place, part: Part) -> Iterator[Tie]:
        """Whether a list contains something is decided by the items that would count."""
        if "contains" in self._links.keywords(node):
            counts = self._links.validator(node.child("contains")).is_valid
            items = (key for key in part.inside if isinstance(key, Item))
            counting = (item for item in items if item.is_keyed or counts(item.value))
            yield frozenset(part.at(key).path for key in (*counting, REST))

    def _of_conditions(self, node: Place, part: Part) -> Iterator[Tie]:
        keywords = self._links.keywords(node)
        if "if" in keywords:
            test = self._read_by([node.child("if")], part)
            outcomes = (node.child(keyword) for keyword in ("then", "else") if keyword in keywords)
            yield test
            yield from (test | tie for outcome in outcomes for tie in self._of_outcome(outcome, part))
        for keyword in _BY_NAME if part.kind is dict else ():
            for name, needed in keywords.get(keyword, {}).items():
                if isinstance(needed, list):
                    ties: Iterable[Tie] = (part.at(other).presence for other in needed)
                else:
                    ties = self._of_outcome(node.child(keyword, name), part)
                yield from (part.at(name).presence | tie for tie in ties)

    def _of_outcome(self, node: Place, part: Part) -> Iterator[Tie]:
        return self.of(node, part) if part.kind is list else self._of_all(node, part)

    def _of_choices(self, node: Place, part: Part) -> Iterator[Tie]:
        """A choice between a map and null is no choice for a value that is always a map."""
        children = self._links.children(node)
        for keyword in ("anyOf", "oneOf", "not"):
            branches = [child for key, child in children if key == keyword and self._may_fit(child, part)]
            if len(branches) == 1 and keyword != "not":
                yield from self._of_outcome(branches[0], part)
            elif branches:
                yield self._read_by(branches, part)

    def _may_fit(self, node: Place, part: Part) -> bool:
        types = self._links.heeded(node).get("type", _TYPES[part.kind])
        return _TYPES[part.kind] in ([types] if isinstance(types, str) else types)

    def _read_by(self, nodes: list[Place], part: Part) -> Tie:
        """All that some schemas look at."""
        every = [self._links.keywords(node) for node in self._links.closure(nodes, IN_PLACE)]
        reads_all = any(keywords.keys() & (_OF_THE_WHOLE | _OF_ANY_KEY) for keywords in every)
        if reads_all or part.kind is list or not part.is_always_there:
            return part.whole
        return frozenset((*part.path, name) for keywords in every for name in _names_in(keywords))


def _needs_the_whole(keywords: dict[str, Any], part: Part) -> bool:
    if keywords.keys() & _OF_THE_WHOLE or isinstance(keywords.get("items"), list):
        return True
    if not part.is_always_there:
        return not _NEED_CONTENT.isdisjoint(keywords)
    return part.kind is list and keywords.get("minItems", 0) > _least_items(part)


def _least_items(part: Part) -> int:
    """Up to one."""
    shrinks = any(change.value is ABSENT for changes in part.inside.values() for change in changes)
    return int(all(part.starts) and not shrinks)


def _names_in(keywords: dict[str, Any]) -> Iterator[str]:
    yield from keywords.get("properties", ())
    yield from keywords.get("required", ())
    for keyword in _BY_NAME:
        for name, needed in keywords.get(keyword, {}).items():
            yield from (name, *(needed if isinstance(needed, list) else ()))
