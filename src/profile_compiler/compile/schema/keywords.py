"""Keywords of JSON Schema that can be written in two ways."""

from typing import Any

OTHER_KEYS = ("additionalProperties", "unevaluatedProperties")


def type_names(written: str | list[str]) -> list[str]:
    """Of a `type`."""
    return [written] if isinstance(written, str) else written


def types_allowed(written: str | list[str]) -> set[str]:
    """An integer is a number too."""
    names = set(type_names(written))
    return names | {"integer"} if "number" in names else names


def listed_values(schema: dict[str, Any]) -> list[Any] | None:
    """Those of its `enum`, or else its `const`. None if it has neither."""
    return schema.get("enum", [schema["const"]] if "const" in schema else None)
