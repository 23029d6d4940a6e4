"""An agent's schema, recast for what one file may say of its parameters.

An editor sees a file before inheritance, so it must accept whatever could still become valid. Only
keywords that hold for a part as for the whole are kept; the compiler checks the rest. The result is
draft 7, which every editor reads.
"""

import json
import re
from collections.abc import Sequence
from typing import Any

from profile_compiler.compile.schema.links import SchemaLinks
from profile_compiler.compile.schema.parameters import Parameter, Schema
from profile_compiler.compile.schema.patterns import for_validator
from profile_compiler.diagnostics import Place

Json = dict[str, Any]

_ALWAYS = {"title", "description", "default", "examples", "type", "format", "minLength", "maxLength"}
_ALWAYS |= {"minimum", "maximum", "minItems", "maxItems", "uniqueItems", "maxProperties"}
_WHEN_WHOLE = {"required", "minProperties"}
# What the compiler's regular expressions have and JavaScript's lack, or read otherwise.
_NOT_PORTABLE = re.compile(r"\(\?[^:=!]|\\[^dDwWsSbBnrt^$\\.*+?()\[\]{}|/]|\[:|[*+?}]\+")
_SECRET = "This is a secret. Set it with `profile-compiler secrets set`, never in a profile's file."
_NEVER_WRITTEN = {"description": _SECRET, "type": "null", "errorMessage": _SECRET, "doNotSuggest": True}


class ParameterSchemas:
    """`definitions` gathers what the schemas that it gives refer to."""

    def __init__(self, links: SchemaLinks) -> None:
        self.definitions: Json = {}
        self._links = links
        self._names: dict[tuple[Place, bool], str] = {}
        self._pending: list[tuple[Place, bool]] = []

    def params(self, schemas: Sequence[Schema], *, may_be_open: bool) -> Json:
        """A `params` section that is right for at least one of the agents."""
        choices: dict[str, list[Json]] = {}
        for schema in schemas:
            for name, parameter in schema.parameters.items():
                choices.setdefault(name, []).append(self._parameter(parameter))
        while self._pending:
            wanted = self._pending.pop()
            self.definitions[self._names[wanted]] = self._convert(*wanted)
        patterns = [pattern for schema in schemas for pattern in schema.patterns]
        is_open = may_be_open and any(schema.is_open for schema in schemas)
        return {
            "type": ["object", "null"],
            "properties": {name: _any_of(found) for name, found in choices.items()},
            "patternProperties": {pattern: {} for pattern in patterns if not _is_foreign(pattern)},
            "additionalProperties": is_open or any(map(_is_foreign, patterns)),
        }

    def _parameter(self, parameter: Parameter) -> Json:
        if parameter.is_secret:
            return _NEVER_WRITTEN.copy()
        declared = [node for node in parameter.nodes if node.path[-2:] == ("properties", parameter.name)]
        parts = [self._convert(node, False) for node in declared]
        if parameter.cases:  # The file may not say which branch applies, and perhaps none does.
            parts = [{"anyOf": [*(self._convert(case[0], False) for case in parameter.cases), {}]}]
        schema = parts[0] if len(parts) == 1 and isinstance(parts[0], dict) else {"allOf": parts}
        return schema | ({"description": parameter.description} if parameter.description else {})

    def _reference(self, node: Place, is_whole: bool) -> Json:
        if (node, is_whole) not in self._names:
            self._names[node, is_whole] = f"value{len(self._names) + 1}"
            self._pending.append((node, is_whole))
        return {"$ref": f"#/definitions/{self._names[node, is_whole]}"}

    def _convert(self, node: Place, is_whole: bool) -> Any:
        """`is_whole` inside a list, which replaces an inherited one. Elsewhere a map may be a part."""
        source = self._links.at(node)
        if not isinstance(source, dict):
            return source
        if source.get("x-secret"):
            return _NEVER_WRITTEN.copy()
        source = self._links.heeded(node)
        children = [(keyword, child) for keyword, child in self._links.children(node) if keyword in source]
        schema = _plain_keywords(source, is_whole)
        choices: dict[str, list[Any]] = {}
        for keyword, child in children:
            if keyword == "$ref":
                schema.setdefault("allOf", []).append(self._reference(child, is_whole))
            elif keyword == "allOf":
                schema.setdefault("allOf", []).append(self._convert(child, is_whole))
            elif keyword in ("anyOf", "oneOf"):
                choices.setdefault(keyword, []).append(self._convert(child, is_whole))
            elif keyword in ("properties", "patternProperties"):
                schema.setdefault(keyword, {})[child.path[-1]] = self._convert(child, is_whole)
            elif keyword == "additionalProperties":
                schema[keyword] = self._convert(child, is_whole)
            elif keyword in ("items", "prefixItems") and isinstance(source[keyword], list):
                schema.setdefault("items", []).append(self._convert(child, True))
            elif keyword == "items":
                schema["additionalItems" if "prefixItems" in source else "items"] = self._convert(child, True)
        for branches in choices.values():
            schema.setdefault("allOf", []).append({"anyOf": branches})
        if any(map(_is_foreign, schema.get("patternProperties", ()))):
            del schema["patternProperties"]
            schema.pop("additionalProperties", None)
        return schema


def _is_foreign(pattern: str) -> bool:
    """To an editor, which reads patterns as JavaScript does in its strict Unicode mode."""
    return bool(_NOT_PORTABLE.search(pattern)) or for_validator(pattern) != pattern


def _any_of(schemas: list[Json]) -> Json:
    distinct = [schema for index, schema in enumerate(schemas) if schema not in schemas[:index]]
    return distinct[0] if len(distinct) == 1 else {"anyOf": distinct}


def _as_javascript(value: Any) -> str:
    return json.dumps(json.loads(json.dumps(value), parse_int=float), sort_keys=True)


def _plain_keywords(source: Json, is_whole: bool) -> Json:
    """Those that hold no subschema."""
    schema = {key: value for key, value in source.items() if key in _ALWAYS}
    schema |= {key: value for key, value in source.items() if key in _WHEN_WHOLE and is_whole}
    if source.get("deprecated") is True:
        schema["deprecationMessage"] = source.get("deprecationMessage", "This is deprecated.")
    allowed = [source["const"]] if "const" in source else source.get("enum")
    if allowed and (is_whole or not any(isinstance(value, dict) for value in allowed)):
        # Editors refuse a whole schema in which an enum repeats a value, and to them 1.0 is 1.
        schema["enum"] = [*{_as_javascript(value): value for value in allowed}.values()]
    for bound, exclusive in (("minimum", "exclusiveMinimum"), ("maximum", "exclusiveMaximum")):
        # In draft 4 it is a boolean that qualifies the bound.
        limit = source.get(bound) if source.get(exclusive) is True else source.get(exclusive)
        if type(limit) in (int, float):
            schema[exclusive] = limit
    if isinstance(source.get("multipleOf"), int):
        schema["multipleOf"] = source["multipleOf"]
    if "pattern" in source and not _is_foreign(source["pattern"]):
        schema["pattern"] = source["pattern"]
    return schema
