"""Copying JSON values, and laying one over another. The compiler lays values down with the same code."""

from __future__ import annotations

TYPE_CHECKING = False  # Importing `typing` would be a tenth of the start-up time.
if TYPE_CHECKING:
    from typing import Any


def clone(value: Any) -> Any:
    if type(value) is dict:
        return {key: clone(item) for key, item in value.items()}
    if type(value) is list:
        return [clone(item) for item in value]
    return value


def merge(below: dict[str, Any], above: dict[str, Any]) -> dict[str, Any]:
    """Maps merge deeply; everything else replaces. Neither argument is changed."""
    merged = below | above
    for key, value in above.items():
        if type(value) is dict and type(below.get(key)) is dict:
            merged[key] = merge(below[key], value)
    return merged
