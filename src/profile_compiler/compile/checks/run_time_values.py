"""Whether a failure stands whatever the run-time parameters turn out to be."""

from collections.abc import Collection, Iterable
from typing import Any

from profile_compiler.compile.paths import faulty_path
from profile_compiler.compile.schema.links import IN_PLACE
from profile_compiler.compile.schema.parameters import Schema
from profile_compiler.compile.schema.violations import keyword_places, kind_of
from profile_compiler.compile.source_kinds import Source
from profile_compiler.diagnostics import KeyPath, Place

_ANNOTATIONS = {
    "title",
    "description",
    "default",
    "examples",
    "$comment",
    "x-secret",
    "x-locked",
    "x-from-parent",
    "x-template",
}
_STAND_INS: dict[str, Any] = {
    "integer": 1,
    "number": 1,
    "boolean": True,
    "array": [],
    "object": {},
    "null": None,
}


def with_stand_ins(
    params: dict[str, Any], sources: Iterable[Source], schema: Schema
) -> tuple[dict[str, Any], list[str]]:
    """The values with something of the right type for what each source would give, and those names."""
    given = [source for source in sources if not source.spot or source.spot.fits(params)]
    for source in given:
        types = [name for name in schema.types_of(source.name) if name != "null" or not source.spot]
        params = with_value(params, source, _STAND_INS.get(types[0], "x") if types else "x")
    return params, [source.name for source in given]


def with_value(params: dict[str, Any], source: Source, value: Any) -> dict[str, Any]:
    return source.spot.put(params, value) if source.spot else params | {source.name: value}


class Certainty:
    """`instance` holds a stand-in for each of the `unknown` names."""

    def __init__(self, schema: Schema, instance: dict[str, Any], unknown: Collection[str]) -> None:
        self._links = schema.links
        self._root = schema.root
        self._instance = instance
        spots = {name: schema.nesting.find(name) for name in unknown}
        self._nested = [spot.path for spot in spots.values() if spot]
        self._unknown = [name for name, spot in spots.items() if not spot]

    def is_certain(self, error: Any, root: Place | None = None) -> bool:
        root = root or self._root
        path, _ = faulty_path(self._instance, error)
        kind = kind_of(error)
        if path and path[0] in self._unknown and not (kind == "FalseSchema" and len(path) == 1):
            return False
        places = keyword_places(self._links, root, error)
        if not self._is_surely_reached(places, error.evaluation_path[1:]):
            return False
        if path:
            return self._is_certain_at(path, error, root)
        if kind in ("AnyOf", "OneOfNotValid"):
            return all(any(self.is_certain(inner, root) for inner in branch) for branch in error.kind.context)
        if kind == "OneOfMultipleValid":
            fitting = (
                places[-1].child(index) for index, errors in enumerate(error.kind.context) if not errors
            )
            return sum(not self._depends(branch) for branch in fitting) > 1
        if kind == "Not":
            return not self._depends(places[-1])
        if kind == "UnevaluatedProperties":
            are_unknown = set(error.kind.unexpected) <= set(self._unknown)
            return not (are_unknown or self._branches_depend(places[-2]))
        return kind not in ("Constant", "Enum")

    def _is_certain_at(self, path: KeyPath, error: Any, root: Place) -> bool:
        kind = kind_of(error)
        if any(path[: len(secret)] == secret for secret in self._nested):
            return kind == "FalseSchema" and path in self._nested
        if not any(secret[: len(path)] == path for secret in self._nested):
            return True
        if kind in ("AnyOf", "OneOfNotValid"):
            return all(any(self.is_certain(inner, root) for inner in branch) for branch in error.kind.context)
        return kind not in ("Constant", "Enum", "Not", "OneOfMultipleValid", "UnevaluatedProperties")

    def _is_surely_reached(self, places: list[Place], steps: list[str | int]) -> bool:
        """Whether each `if` on the way, while the subject is still the whole profile, is settled."""
        is_name = False
        for holder, step in zip(places, steps, strict=False):
            if not is_name and isinstance(step, str) and step not in IN_PLACE:
                break
            if not is_name and step in ("then", "else") and self._depends(condition := holder.child("if")):
                errors = self._links.validator(condition).iter_errors(self._instance)
                if not any(self.is_certain(error, condition) for error in errors):
                    return False
            is_name = not is_name and step in ("dependentSchemas", "dependencies")
        return True

    def _branches_depend(self, node: Place) -> bool:
        branches = self._links.under(self._links.closure([node]), ("if", "anyOf", "oneOf"))
        return any(map(self._depends, branches))

    def _depends(self, node: Place) -> bool:
        """Whether a schema for the whole profile may look at an unknown value."""
        for part in self._links.closure([node], IN_PLACE):
            schema = self._links.keywords(part)
            named = schema.get("properties", {})
            applying = [named[name] for name in self._unknown if name in named]
            applying += schema.get("patternProperties", {}).values()
            if any(name not in named for name in self._unknown):
                applying += [schema.get("additionalProperties"), schema.get("unevaluatedProperties")]
            if (
                "const" in schema
                or "enum" in schema
                or any(isinstance(s, dict) and s.keys() - _ANNOTATIONS for s in applying)
            ):
                return True
        return False
