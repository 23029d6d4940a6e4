"""The validator's errors, as what each value must be."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from profile_compiler.compile.paths import faulty_path
from profile_compiler.compile.schema.keywords import listed_values, type_names
from profile_compiler.compile.schema.links import SchemaLinks
from profile_compiler.diagnostics import (
    KeyPath,
    Note,
    Phrase,
    Place,
    Problem,
    UserValue,
    brief,
    closest,
    counted,
)
from profile_compiler.sources.wrong_type import what_to_write
from profile_loader._shared import type_name

_BOUNDS = {
    "minimum": Phrase("bound.at-least"),
    "maximum": Phrase("bound.at-most"),
    "exclusiveMinimum": Phrase("bound.more-than"),
    "exclusiveMaximum": Phrase("bound.less-than"),
    "multipleOf": Phrase("bound.multiple-of"),
}
_PLAIN = {
    "uniqueItems": "must.not-repeat",
    "contains": "must.contain",
    "minContains": "must.contain-more",
    "maxContains": "must.contain-fewer",
    "additionalItems": "must.be-shorter",
    "unevaluatedItems": "must.be-shorter",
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


class Fault(NamedTuple):
    # For a missing or a surplus key, the path of that key.
    path: KeyPath
    requirement: Phrase
    keyword: Place
    advice: Phrase | None = None
    given: Phrase | None = None
    guess: str | None = None
    is_about_key: bool = False
    # False when other values, or ones that a descendant may add, have a say in it.
    stands_alone: bool = True

    @property
    def is_missing(self) -> bool:
        return self.requirement.kind == "must.have-a-value"

    def problem(self, place: Place, *notes: Note, is_rule: bool = False) -> Problem:
        """A rule names its one value plainly, as in "GDPR must be true"."""
        if self.requirement.kind == "must.match-in-time":
            return place.error("limit-exceeded.pattern", *notes, subject=self.path)
        return place.error(
            "rule-violation.value" if is_rule else "invalid-value.parameter",
            *notes,
            subject=self.path,
            requirement=self.requirement,
            given=None if is_rule and self.keyword.path[-1:] == ("const",) else self.given,
            guess=self.guess,
            advice=self.advice,
        )


def is_lack(problem: Problem) -> bool:
    """Whether it is that a required parameter, or a required key inside one, has no value."""
    return problem.code == "missing-param" or problem.fields.get("requirement") == Phrase("must.have-a-value")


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
    under: KeyPath = (),
) -> list[Fault]:
    """One fault for each value: with the wrong type, it would fail `enum` and more besides."""
    faults = list(_Explainer(links, root, instance, is_certain, under).faults(errors))
    faults.sort(key=lambda fault: fault.keyword.path[-1:] != ("type",))
    first: dict[KeyPath, Fault] = {}
    for fault in faults:
        first.setdefault(fault.path, fault)
    meant = {(*fault.path[:-1], fault.guess) for fault in faults if fault.is_about_key}
    return [fault for fault in first.values() if not (fault.is_missing and fault.path in meant)]


@dataclass
class _Explainer:
    _links: SchemaLinks
    _root: Place
    _instance: Any
    _is_certain: Callable[[Any], bool]
    # The instance's own path among the parameters.
    _under: KeyPath

    def faults(self, errors: Iterable[Any]) -> Iterator[Fault]:
        for error in filter(self._is_certain, errors):
            places = keyword_places(self._links, self._root, error)
            is_conditional = not {"then", "else", "dependentSchemas", "dependencies"}.isdisjoint(
                error.evaluation_path
            )
            path, value = faulty_path(self._instance, error)
            for fault in self._explain(error, (*self._under, *path), value, places[-1]):
                is_partial = (
                    isinstance(value, dict)
                    and not fault.is_about_key
                    and fault.keyword.path[-1:] != ("type",)
                )
                yield fault._replace(stands_alone=fault.stands_alone and not (is_conditional or is_partial))

    def _explain(self, error: Any, path: KeyPath, value: Any, at: Place) -> Iterator[Fault]:
        kind, details = kind_of(error), error.kind.as_dict()
        if kind == "Required":
            yield Fault((*path, details["property"]), Phrase("must.have-a-value"), at)
        elif kind in ("AdditionalProperties", "UnevaluatedProperties"):
            known = self._links.keywords(_holder(at)).get("properties", {})
            advice = Phrase("advice.keys", keys=list(known)) if known else None
            for key in details["unexpected"]:
                guess = closest(key, known.keys() - value.keys())
                yield Fault((*path, key), Phrase("must.be-a-key"), at, advice, guess=guess, is_about_key=True)
        elif kind in ("AnyOf", "OneOfNotValid"):
            yield from self._choice(error.kind.context, path, value, at)
        elif kind == "OneOfMultipleValid":
            fitting = [self._name(at.child(i)) for i, errors in enumerate(error.kind.context) if not errors]
            yield Fault(path, Phrase("must.fit-one", fitting=fitting), at)
        elif kind in ("BacktrackLimitExceeded", "RegexEngineFailure"):
            yield Fault(path, Phrase("must.match-in-time"), at)
        elif kind == "PropertyNames":
            yield Fault((*path, error.kind.error.instance), Phrase("must.be-a-key"), at, is_about_key=True)
        elif kind == "FalseSchema":
            yield Fault(path, Phrase("must.not-be-here"), at, Phrase("advice.remove"), is_about_key=True)
        else:
            yield self._simple(str(at.path[-1]) if at.path else "", path, error.instance, at)

    def _simple(self, keyword: str, path: KeyPath, value: Any, at: Place) -> Fault:
        limit = self._links.at(at)
        given = Phrase("given.json", value=UserValue(value, path))
        if keyword == "type":
            types = type_names(limit)
            advice = what_to_write(types, value, path)
            return Fault(path, Phrase("must.have-type", types=types), at, advice, described(value, path))
        if keyword in ("enum", "const"):
            return _one_of_values(limit if keyword == "enum" else [limit], path, value, at)
        if keyword in _BOUNDS:
            if isinstance(limit, bool):  # Draft 4 keeps the number in `minimum` or `maximum`.
                limit = self._links.keywords(_holder(at))[keyword.removeprefix("exclusive").lower()]
            requirement = Phrase("must.keep-bound", bound=_BOUNDS[keyword], limit=brief(limit))
            return Fault(path, requirement, at, given=given)
        if keyword[3:] in _SIZES and keyword[:3] in ("min", "max"):
            size = counted(int(limit), _SIZES[keyword[3:]])
            requirement = Phrase("must.have-size", bound=_BOUNDS[f"{keyword[:3]}imum"], size=size)
            return Fault(path, requirement, at, given=Phrase("given.size", value=UserValue(len(value), path)))
        if keyword == "pattern":
            return Fault(path, Phrase("must.match", pattern=limit), at, given=given)
        if keyword == "format":
            advice = (
                Phrase("advice.example", text=_FORMAT_EXAMPLES[limit]) if limit in _FORMAT_EXAMPLES else None
            )
            return Fault(path, Phrase("must.have-format", format=limit), at, advice, given)
        if keyword == "contains" and not self._merged(at).keys().isdisjoint(("const", "enum")):
            return Fault(path, Phrase("must.contain-value", what=self._name(at)), at)
        if keyword == "not":
            return Fault(path, Phrase("must.not-be", what=self._name(at)), at)
        return Fault(
            path, Phrase(_PLAIN[keyword]) if keyword in _PLAIN else Phrase("must.meet", key=keyword), at
        )

    def _choice(self, branches: list[list[Any]], path: KeyPath, value: Any, at: Place) -> Iterator[Fault]:
        failures = [list(self.faults(errors)) for errors in branches]
        fitting = [i for i, faults in enumerate(failures) if not any(_rules_out(f, path) for f in faults)]
        tags = self._tags(at, {index: failures[index] for index in fitting}, path)
        likely = self._nearest(at, {index: failures[index] for index in fitting if index not in tags}, value)
        if len(likely) == 1:
            nearest = Phrase("advice.closest-choice", choice=self._name(at.child(likely[0])))
            yield from (fault._replace(advice=fault.advice or nearest) for fault in failures[likely[0]])
            return
        schemas = [self._merged(at.child(index)) for index in range(len(branches))]
        if not likely and len({tag.path for tag in tags.values()}) == 1:
            key = str(next(iter(tags.values())).path[-1])
            allowed = [item for tag in tags.values() for item in self._allowed(_holder(tag.keyword))]
            yield _one_of_values(allowed, (*path, key), value[key], at)
        elif all("const" in schema or "enum" in schema for schema in schemas):
            allowed = [item for schema in schemas for item in listed_values(schema) or ()]
            yield _one_of_values(allowed, path, value, at)
        else:
            names = list(dict.fromkeys(self._name(at.child(index)) for index in range(len(branches))))
            helpful = (f for faults in failures for f in faults if f.path == path and (f.advice or f.guess))
            advice, guess = next(((fault.advice, fault.guess) for fault in helpful), (None, None))
            given = None if isinstance(value, dict) else described(value, path)
            yield Fault(path, Phrase("must.be-either", choices=names[:8]), at, advice, given, guess)

    def _tags(self, at: Place, failures: dict[int, list[Fault]], path: KeyPath) -> dict[int, Fault]:
        """By branch, the fault of a key whose fixed values tell the branches apart."""
        branches = [at.child(index) for index in failures]
        return {
            index: fault
            for index, faults in failures.items()
            for fault in reversed(faults)
            if len(fault.path) == len(path) + 1 and self._is_tag(fault, branches)
        }

    def _is_tag(self, fault: Fault, branches: list[Place]) -> bool:
        if fault.keyword.path[-1:] != ("enum",):
            return fault.keyword.path[-1:] == ("const",)
        links, key = self._links, str(fault.path[-1])
        declared = (links.properties(links.closure([branch])).get(key) for branch in branches)
        allowed = [self._allowed(nodes[0]) if nodes else [] for nodes in declared]
        return all(allowed) and any(each != allowed[0] for each in allowed)

    def _allowed(self, node: Place) -> list[Any]:
        schema = self._merged(node)
        return [schema["const"]] if "const" in schema else schema.get("enum", [])

    def _nearest(self, at: Place, failures: dict[int, list[Fault]], value: Any) -> list[int]:
        """Several, where it says more to name them all: for a scalar, or for a map that only lacks keys."""
        if not failures or not isinstance(value, dict | list):
            return list(failures)
        keys = set(value if isinstance(value, dict) else ())
        shared = {index: len(keys & self._keys(at.child(index))) for index in failures}
        tied = [index for index in failures if shared[index] == max(shared.values())]
        if all(fault.is_missing and not shared[index] for index in tied for fault in failures[index]):
            return tied
        return [min(tied, key=lambda index: len(failures[index]))]

    def _merged(self, node: Place) -> dict[str, Any]:
        return self._links.merged(self._links.closure([node]))

    def _keys(self, node: Place) -> set[str]:
        schema = self._merged(node)
        return {*schema.get("properties", ()), *schema.get("required", ())}

    def _name(self, node: Place) -> Phrase:
        """A subschema in a few words."""
        schema = self._merged(node)
        if (values := listed_values(schema)) is not None:
            return Phrase("subschema.values", values=values[:8])
        if "title" in schema:
            return Phrase("subschema.titled", title=schema["title"])
        types = type_names(schema.get("type", []))
        parts = schema.get("properties", {})
        tags = {
            key: part["const"] for key, part in parts.items() if isinstance(part, dict) and "const" in part
        }
        terms = [f"`{key}: {brief(tag)}`" for key, tag in tags.items()]
        terms += [f"`{key}`" for key in schema.get("required", ()) if key not in tags]
        if terms:
            return Phrase("subschema.map", terms=terms)
        if parts and schema.get("additionalProperties") is False:
            return Phrase("subschema.map-of", terms=[f"`{key}`" for key in list(parts)[:4]])
        limits = [(bound, schema[key]) for key, bound in _BOUNDS.items() if key in schema]
        terms_of_text = [key for key in ("format", "pattern", "minLength", "maxLength") if key in schema]
        said = [Phrase("subschema.limit", term=bound, limit=limit) for bound, limit in limits]
        said += [Phrase("subschema.limit", term=key, limit=brief(schema[key])) for key in terms_of_text]
        return Phrase("subschema.typed", types=types or None, limits=said or None)


def described(value: Any, path: KeyPath) -> Phrase:
    return Phrase("given.described", value=UserValue(value, path))


def _holder(keyword: Place) -> Place:
    return Place(keyword.file, keyword.path[:-1])


def _rules_out(fault: Fault, path: KeyPath) -> bool:
    return fault.path == path and fault.keyword.path[-1:] in (("type",), ("const",), ("enum",))


def _one_of_values(allowed: list[Any], path: KeyPath, value: Any, at: Place) -> Fault:
    if not allowed:
        return Fault(path, Phrase("must.have-no-value"), at)
    types = sorted({type_name(item) for item in allowed})
    texts = (item for item in allowed if isinstance(item, str))
    guess = closest(value, texts) if isinstance(value, str) else None
    is_mistyped = type_name(value) not in types and not {type_name(value), *types} <= {"integer", "number"}
    advice = what_to_write(types, value, path) if is_mistyped else None
    requirement = Phrase(
        "must.equal" if len(allowed) == 1 else "must.be-one-of", values=UserValue(allowed, path)
    )
    given = Phrase(
        "given.described" if isinstance(value, dict | list) else "given.json", value=UserValue(value, path)
    )
    return Fault(path, requirement, at, advice, given, guess)
