"""A first schema, from the rows' types and descriptions. It requires nothing."""

import json
from collections.abc import Collection, Sequence
from typing import Any

from profile_compiler.database.model import ParamRow, ProfileRow
from profile_compiler.diagnostics import listing
from profile_compiler.traversal import grouped
from profile_loader._shared import has_type, type_name

_TYPE_ORDER = ("string", "number", "boolean", "array", "object", "null")
_SHAPE_KEYWORDS = ("type", "properties", "items", "additionalProperties")


def rows_by_name(profiles: Sequence[ProfileRow]) -> dict[str, list[ParamRow]]:
    """Global profiles come first, since every tenant can read the schema that their words go into."""
    in_order = sorted(profiles, key=lambda profile: bool(profile.company or profile.user))
    return grouped((row for profile in in_order for row in profile.params), lambda row: row.name)


def new_schema(profiles: Sequence[ProfileRow], secret_names: Collection[str], notes: list[str]) -> bytes:
    by_name = rows_by_name(profiles)
    shapes = {
        name: shape for rows in by_name.values() for row in rows for name, shape in row.read_types.items()
    }
    properties = {
        name: _parameter(rows, name in secret_names, shapes.get(name)) for name, rows in by_name.items()
    }
    if mixed := [name for name, rows in by_name.items() if len({row.type for row in rows}) > 1]:
        notes.append(f"the schema allows several types, since the rows' Types differ, for: {listing(mixed)}")
    if varied := [name for name, rows in by_name.items() if len({r.description for r in rows} - {None}) > 1]:
        notes.append(f"the schema keeps the first of several Descriptions for: {listing(varied)}")
    schema = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "type": "object",
        "properties": properties,
    }
    return (json.dumps(schema, indent=2, ensure_ascii=False) + "\n").encode()


def _parameter(rows: list[ParamRow], is_secret: bool, shape: Any) -> dict[str, Any]:
    description = next((row.description for row in rows if row.description), None)
    schema: dict[str, Any] = {"description": description} if description else {}
    if isinstance(shape, dict) and not is_secret and _fits(rows, shape):
        return schema | {keyword: shape[keyword] for keyword in _SHAPE_KEYWORDS if keyword in shape}
    choices = [_types_of(row, is_secret) for row in rows]
    if all(choices):
        types = sorted({name for choice in choices for name in choice}, key=_TYPE_ORDER.index)
        schema["type"] = types[0] if len(types) == 1 else types
    return schema | ({"x-secret": True} if is_secret else {})


def _fits(rows: list[ParamRow], shape: dict[str, Any]) -> bool:
    types = shape.get("type", [])
    types = types if isinstance(types, list) else [types]
    return all(has_type(row.value, types) for row in rows if row.source == "manual")


def _types_of(row: ParamRow, is_secret: bool) -> list[str]:
    """Empty when any will do."""
    has_value = row.source == "manual" and row.value is not None
    null = ["null"] if row.source == "manual" and row.value is None and not is_secret else []
    if row.type != "json":
        return [row.type, *null]
    if has_value:
        return [type_name(row.value).replace("integer", "number")]
    return ["array", "object", *null] if is_secret or null else []
