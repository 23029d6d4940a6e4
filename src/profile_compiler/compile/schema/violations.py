"""The validator's errors, in a user's words."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from profile_compiler.compile.paths import faulty_path
from profile_compiler.compile.schema.links import SchemaLinks
from profile_compiler.diagnostics import KeyPath, Place, brief, closest, counted, did_you_mean, listing
from profile_compiler.sources.wrong_type import TYPE_WORDS, describe, must_be, what_to_write
from profile_loader._shared import type_name

LACKING = "is required, and has no value"
_BOUNDS = {
    "minimum": "at least",
    "maximum": "at most",
    "exclusiveMinimum": "more than",
    "exclusiveMaximum": "less than",
    "multipleOf": "a multiple of",
}
_SIZES = {"Length": "character", "Items": "item", "Properties": "key"}
_FORMAT_EXAMPLES = {
    "date": "2027-01-31",
    "date-time": "2027-01-31T09:00:00Z",
    "time": "09:00:00Z",
    "duration": "PT30M",
    "email": "team@example.com",
    "uri": "https://example.com/path",
    "hostname": "api.example.com",
    "ipv4": "192.0.2.1",
    "uuid": "0b6f2c1e-5d0a-4c1b-9a57-3f2e8d7c6b5a",
}
_PHRASES = {
    "uniqueItems": "must not repeat an item",
    "contains": "lacks an item that the schema asks for",
    "minContains": "has too few of the items that the schema asks for",
    "maxContains": "has too many items of one kind",
    "additionalItems": "has more items than the schema allows",
    "unevaluatedItems": "has more items than the schema allows",
}


class Fault(NamedTuple):
    # For a missing or a surplus key, the path of that key.
    path: KeyPath
    requirement: str
    keyword: Place
    hint: str | None = None
    given: str = ""
    code: str = "invalid-value"
    is_about_key: bool = False
    is_missing: bool = False
    # False when other values, or ones that a descendant may add, have a say in it.
    stands_alone: bool = True

    def sentence(self, subject: str, *, is_rule: bool = False) -> str:
        """A rule names its one value plainly, as in "GDPR must be true"."""
        is_plain = not self.given or (is_rule and self.keyword.path[-1:] == ("const",))
        return f"{subject or 'the profile'} {self.requirement}" + ("" if is_plain else f", not {self.given}")


def kind_of(error: Any) -> str:
    return type(error.kind).__name__.removeprefix("ValidationErrorKind_")


def keyword_places(links: SchemaLinks, root: Place, error: Any) -> list[Place]:
    """The way from the root to the keyword that failed. The first step is the validator's own `$ref`."""
    return [root, *links.follow(root, error.evaluation_path[1:])]


def explain(
    links: SchemaLinks,
    root: Place,
    instance: Any,
    errors: Iterable[Any],
    is_certain: Callable[[Any], bool] = bool,
) -> list[Fault]:
    """One fault for each value: with the wrong type, it would fail `enum` and more besides."""
    faults = list(_Explainer(links, root, instance, is_certain).faults(errors))
    faults.sort(key=lambda fault: fault.keyword.path[-1:] != ("type",))
    first: dict[KeyPath, Fault] = {}
    for fault in faults:
        first.setdefault(fault.path, fault)
    meant = {(*fault.path[:-1], fault.hint) for fault in faults if fault.is_about_key}
    return [
        fault
        for fault in first.values()
        if not (fault.is_missing and (*fault.path[:-1], f"did you mean `{fault.path[-1]}`?") in meant)
    ]


class _Explainer:
    def __init__(
        self, links: SchemaLinks, root: Place, instance: Any, is_certain: Callable[[Any], bool]
    ) -> None:
        self._links, self._root, self._instance, self._is_certain = links, root, instance, is_certain

    def faults(self, errors: Iterable[Any]) -> Iterator[Fault]:
        for error in filter(self._is_certain, errors):
            places = keyword_places(self._links, self._root, error)
            is_conditional = not {"then", "else", "dependentSchemas", "dependencies"}.isdisjoint(
                error.evaluation_path
            )
            path, value = faulty_path(self._instance, error)
            for fault in self._explain(error, path, value, places[-1]):
                is_partial = (
                    isinstance(value, dict)
                    and not fault.is_about_key
                    and fault.keyword.path[-1:] != ("type",)
                )
                yield fault._replace(stands_alone=fault.stands_alone and not (is_conditional or is_partial))

    def _explain(self, error: Any, path: KeyPath, value: Any, at: Place) -> Iterator[Fault]:
        kind, details = kind_of(error), error.kind.as_dict()
        if kind == "Required":
            yield Fault((*path, details["property"]), LACKING, at, is_missing=True)
        elif kind in ("AdditionalProperties", "UnevaluatedProperties"):
            known = self._links.keywords(Place(at.file, at.path[:-1])).get("properties", {})
            for key in details["unexpected"]:
                hint = did_you_mean(key, known.keys() - value.keys()) or (
                    f"the keys are {listing(known)}" if known else None
                )
                yield Fault((*path, key), "is not a key that the schema allows", at, hint, is_about_key=True)
        elif kind in ("AnyOf", "OneOfNotValid"):
            yield from self._choice(error.kind.context, path, value, at)
        elif kind == "OneOfMultipleValid":
            fitting = [self._name(at.child(i)) for i, errors in enumerate(error.kind.context) if not errors]
            yield Fault(path, f"must fit only one choice, but fits {' and '.join(fitting)}", at)
        elif kind in ("BacktrackLimitExceeded", "RegexEngineFailure"):
            hint = "simplify the pattern: nested repeats such as (a+)+ can take for ever"
            yield Fault(path, "takes too long to match against its pattern", at, hint, code="limit-exceeded")
        elif kind == "PropertyNames":
            key = error.kind.error.instance
            yield Fault((*path, key), "is not a key that the schema allows", at, is_about_key=True)
        elif kind == "FalseSchema":
            yield Fault(path, "is not allowed here", at, "remove it", is_about_key=True)
        else:
            yield self._simple(str(at.path[-1]) if at.path else "", path, error.instance, at)

    def _simple(self, keyword: str, path: KeyPath, value: Any, at: Place) -> Fault:
        limit = self._links.at(at)
        if keyword == "type":
            types = [limit] if isinstance(limit, str) else limit
            return Fault(path, must_be(types, value), at, what_to_write(types, value))
        if keyword in ("enum", "const"):
            return _one_of_values(limit if keyword == "enum" else [limit], path, value, at)
        if keyword in _BOUNDS:
            if isinstance(limit, bool):  # Draft 4 keeps the number in `minimum` or `maximum`.
                limit = self._links.keywords(Place(at.file, at.path[:-1]))[
                    keyword.removeprefix("exclusive").lower()
                ]
            return Fault(path, f"must be {_BOUNDS[keyword]} {brief(limit)}", at, given=brief(value))
        if keyword[3:] in _SIZES and keyword[:3] in ("min", "max"):
            side = "at least" if keyword[:3] == "min" else "at most"
            return Fault(
                path,
                f"must have {side} {counted(int(limit), _SIZES[keyword[3:]])}",
                at,
                given=f"{len(value):,}",
            )
        if keyword == "pattern":
            return Fault(path, f"must match the pattern {brief(limit, 100)}", at, given=brief(value))
        if keyword == "format":
            hint = f"for example {_FORMAT_EXAMPLES[limit]}" if limit in _FORMAT_EXAMPLES else None
            return Fault(path, f"must be a valid {limit}", at, hint, brief(value))
        if keyword == "not":
            return Fault(path, f"must not be {self._name(at)}", at)
        return Fault(path, _PHRASES.get(keyword, f"does not meet `{keyword}`"), at)

    def _choice(self, branches: list[list[Any]], path: KeyPath, value: Any, at: Place) -> Iterator[Fault]:
        failures = [list(self.faults(errors)) for errors in branches]
        likely = [
            index
            for index, faults in enumerate(failures)
            if not any(_rules_out(fault, path) for fault in faults)
        ]
        if len(likely) > 1 and isinstance(value, dict):
            overlaps = {index: len(value.keys() & self._keys(at.child(index))) for index in likely}
            likely = [index for index in likely if overlaps[index] == max(overlaps.values())]
        if len(likely) == 1:
            label = self._name(at.child(likely[0]))
            for fault in failures[likely[0]]:
                yield fault._replace(hint=fault.hint or f"the closest choice is {label}")
            return
        schemas = [self._merged(at.child(index)) for index in range(len(branches))]
        tags = [next((fault for fault in faults if _is_tag(fault, path)), None) for faults in failures]
        if tags[0] and all(tag and tag.path == tags[0].path for tag in tags):
            limits = [(tag.keyword.path[-1], self._links.at(tag.keyword)) for tag in tags if tag]
            allowed = [
                item for keyword, limit in limits for item in (limit if keyword == "enum" else [limit])
            ]
            yield _one_of_values(allowed, tags[0].path, value[tags[0].path[-1]], at)
        elif all("const" in schema or "enum" in schema for schema in schemas):
            allowed = [item for schema in schemas for item in schema.get("enum", [schema.get("const")])]
            yield _one_of_values(allowed, path, value, at)
        else:
            names = dict.fromkeys(self._name(at.child(index)) for index in range(len(branches)))
            hints = (
                fault.hint for faults in failures for fault in faults if fault.path == path and fault.hint
            )
            given = "" if isinstance(value, dict) else describe(value)
            yield Fault(path, f"must be {', or '.join(list(names)[:8])}", at, next(hints, None), given)

    def _merged(self, node: Place) -> dict[str, Any]:
        return self._links.merged(self._links.closure([node]))

    def _keys(self, node: Place) -> set[str]:
        schema = self._merged(node)
        return {*schema.get("properties", ()), *schema.get("required", ())}

    def _name(self, node: Place) -> str:
        """A subschema in a few words."""
        schema = self._merged(node)
        if "const" in schema or "enum" in schema:
            return " or ".join(map(brief, schema.get("enum", [schema.get("const")])[:8]))
        if "title" in schema:
            return f"“{schema['title']}”"
        types = [schema["type"]] if isinstance(schema.get("type"), str) else schema.get("type", [])
        parts = schema.get("properties", {})
        tags = {
            key: part["const"] for key, part in parts.items() if isinstance(part, dict) and "const" in part
        }
        terms = [f"`{key}: {brief(tag)}`" for key, tag in tags.items()]
        terms += [f"`{key}`" for key in schema.get("required", ()) if key not in tags]
        if terms:
            return f"a map with {' and '.join(terms)}"
        limits = [f"{words} {schema[key]}" for key, words in _BOUNDS.items() if key in schema]
        limits += [
            f"{key} {brief(schema[key])}"
            for key in ("format", "pattern", "minLength", "maxLength")
            if key in schema
        ]
        noun = " or ".join(TYPE_WORDS[name] for name in types) or (
            "a value" if limits else "what the schema describes"
        )
        return f"{noun} ({', '.join(limits)})" if limits else noun


def _is_tag(fault: Fault, path: KeyPath) -> bool:
    """A key whose fixed value tells the branches apart."""
    return len(fault.path) == len(path) + 1 and fault.keyword.path[-1:] == ("const",)


def _rules_out(fault: Fault, path: KeyPath) -> bool:
    return _is_tag(fault, path) or (
        fault.path == path and fault.keyword.path[-1:] in (("type",), ("const",), ("enum",))
    )


def _one_of_values(allowed: list[Any], path: KeyPath, value: Any, at: Place) -> Fault:
    if not allowed:
        return Fault(path, "can have no value, because its `enum` is empty", at)
    types = sorted({type_name(item) for item in allowed})
    hint = None
    if isinstance(value, str) and (
        match := closest(value, (item for item in allowed if isinstance(item, str)))
    ):
        hint = f"did you mean `{match}`?"
    elif type_name(value) not in types and not {type_name(value), *types} <= {"integer", "number"}:
        hint = what_to_write(types, value)
    wanted = brief(allowed[0]) if len(allowed) == 1 else f"one of {listing(map(brief, allowed), 12)}"
    return Fault(
        path,
        f"must be {wanted}",
        at,
        hint,
        describe(value) if isinstance(value, dict | list) else brief(value),
    )
