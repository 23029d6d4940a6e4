"""What a JSON Schema demands, flattened so that two can be compared however each is written."""

from collections.abc import Iterable, Iterator
from typing import Any, Literal, NamedTuple

from profile_compiler.compile.model import ParamPath
from profile_compiler.compile.schema.keywords import types_allowed
from profile_compiler.compile.schema.links import SchemaLinks
from profile_compiler.diagnostics import Place
from profile_loader._shared import canonical

_LOWER = {"minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties", "minContains"}
_UPPER = {"maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties", "maxContains"}
# A value must be one of those listed; and must meet all of those listed.
_CHOICES = {"enum", "type"}
_DEMANDS = {"pattern", "format", "multipleOf", "dependentRequired", "uniqueItems"}
# These hold schemas, which are compared whole and never shown.
NESTED = {
    *("anyOf", "oneOf", "not", "if", "then", "else", "contains", "prefixItems", "items", "additionalItems"),
    *("patternProperties", "propertyNames", "dependentSchemas", "dependencies", "properties"),
    *("additionalProperties", "unevaluatedProperties", "unevaluatedItems"),
}
_ASSERTIONS = _LOWER | _UPPER | _CHOICES | _DEMANDS | {"const", "required"}
DECLARED = "declared"
# Past this many parts, which only a `$ref` that doubles or recurs reaches, the rest is compared whole.
_MAX_PARTS = 2000


class Demand(NamedTuple):
    # A number for a bound; else a frozenset of JSON texts.
    value: Any
    places: tuple[Place, ...]


# By path into the value, and keyword. `[]` is a list's items, and `*` a map's other entries.
Constraints = dict[tuple[ParamPath, str], Demand]


def constraints_of(links: SchemaLinks, roots: Iterable[tuple[ParamPath, Place]]) -> Constraints:
    found: Constraints = {}
    pending: list[tuple[ParamPath, Place, tuple[Place, ...]]] = [(path, node, ()) for path, node in roots]
    for path, start, above in pending:
        for node in links.closure([start]):
            is_open = node not in above and (len(pending) < _MAX_PARTS or not path)
            parts = list(_parts(links, node)) if is_open else []
            pending += [((*path, step), child, (*above, node)) for _, step, child in parts]
            for keyword, step, child in parts:
                if keyword == "properties":
                    _add(found, ((*path, step), DECLARED), frozenset(["true"]), child._replace(key=True))
            if node not in above:
                for steps, keyword, value, place in _own(links, node, {keyword for keyword, _, _ in parts}):
                    _add(found, ((*path, *steps), keyword), value, place)
    return found


def _parts(links: SchemaLinks, node: Place) -> Iterator[tuple[str, str, Place]]:
    schema = links.keywords(node)
    for name in schema.get("properties", ()):
        yield "properties", name, node.child("properties", name)
    for keyword, step in (("items", "[]"), ("additionalProperties", "*")):
        if isinstance(schema.get(keyword), dict):
            yield keyword, step, node.child(keyword)


def _own(links: SchemaLinks, node: Place, opened: set[str]) -> Iterator[tuple[ParamPath, str, Any, Place]]:
    if links.at(node) is False:
        yield (), "enum", frozenset(), node
    for keyword, value in links.keywords(node).items():
        place = node.key_of(keyword)
        if keyword == "required":
            yield from (((name,), keyword, frozenset(["true"]), place) for name in value)
        elif keyword in _LOWER | _UPPER:
            yield (), keyword, value, place
        elif keyword in ("const", "enum"):
            yield (), "enum", frozenset(map(canonical, value if keyword == "enum" else [value])), place
        elif keyword == "type":
            yield (), keyword, frozenset(map(canonical, types_allowed(value))), place
        elif keyword in _DEMANDS and value is not False:
            yield (), keyword, frozenset([canonical(value)]), place
        elif keyword in NESTED - opened and value != {} and not (value is True and "Properties" in keyword):
            yield (), keyword, frozenset([_spelt_out(links, node, keyword)]), place


def _spelt_out(links: SchemaLinks, node: Place, keyword: str) -> str:
    """The schemas under a keyword as one text, with every `$ref` followed and no annotation."""
    if isinstance(value := links.keywords(node)[keyword], bool):
        return canonical(value)
    pending = [child for via, child in links.children(node) if via == keyword]
    numbers = {child: index for index, child in enumerate(pending)}
    spelt: list[Any] = [[child.path[-1] for child in pending]]
    if keyword == "dependencies":
        spelt.append({name: needs for name, needs in value.items() if isinstance(needs, list)})
    for current in pending:
        schema, inner = links.at(current), []
        children = sorted(links.children(current), key=lambda found: (found[0], str(found[1].path[-1:])))
        for via, child in children:
            if via in ("$defs", "definitions"):
                continue
            if child not in numbers:
                numbers[child] = len(pending)
                pending.append(child)
            inner.append([via, None if via == "$ref" else child.path[-1], numbers[child]])
        own = schema if isinstance(schema, bool) else {k: v for k, v in schema.items() if k in _ASSERTIONS}
        spelt.append([own, inner])
    return canonical(spelt)


def _add(found: Constraints, key: tuple[ParamPath, str], value: Any, place: Place) -> None:
    keyword = key[1]
    if (old := found.get(key)) is None:
        found[key] = Demand(value, (place,))
    elif keyword in _LOWER | _UPPER:
        if (value > old.value) if keyword in _LOWER else (value < old.value):
            found[key] = Demand(value, (place,))
    else:
        both = old.value & value if keyword in _CHOICES else old.value | value
        found[key] = Demand(both, (place,) if both == value != old.value else (*old.places, place))


def direction(
    keyword: str, old: Demand | None, new: Demand | None
) -> Literal["loosened", "tightened", "changed"]:
    """`changed` is a change that may let in something new, though that cannot be told for sure."""
    if keyword == "if":
        return "changed"
    if old is None or new is None:
        return "tightened" if old is None else "loosened"
    if keyword in _LOWER | _UPPER:
        return "loosened" if (new.value < old.value) == (keyword in _LOWER) else "tightened"
    if keyword in _CHOICES:
        return "tightened" if new.value < old.value else "loosened"
    if new.value > old.value:
        return "tightened"
    return "loosened" if new.value < old.value else "changed"
