"""Whether a value from outside the bundle has the type that its parameter declares."""

from __future__ import annotations

from .._errors import ComputedError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

_TYPE_NAMES = {
    type(None): "null",
    bool: "boolean",
    int: "integer",
    float: "number",
    str: "string",
    list: "array",
    dict: "object",
}
_INFINITY = float("inf")


class Placeholder(str):
    """What previews show for a value that only the application can give. It fits every type."""


def type_name(value: object) -> str:
    return _TYPE_NAMES.get(type(value), type(value).__name__)


def has_type(value: object, types: Sequence[str]) -> bool:
    """Whether JSON Schema would accept the value for `type: types`. No types accept anything."""
    name = type_name(value)
    if not types or name in types:
        return True
    if name == "integer":
        return "number" in types
    return type(value) is float and value.is_integer() and "integer" in types


def as_json(value: Any) -> Any:
    """A copy made of plain JSON types. Raises ValueError, naming only a type, if there is none."""
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, int):
        return int(value)
    if isinstance(value, float):
        if not -_INFINITY < value < _INFINITY:
            raise ValueError("a number that is not finite")
        return float(value)
    if isinstance(value, list | tuple):
        return [as_json(item) for item in value]
    if isinstance(value, dict):
        if not all(isinstance(key, str) for key in value):
            raise ValueError("a map whose keys are not strings")
        return {key: as_json(item) for key, item in value.items()}
    raise ValueError(f"a value of type {type(value).__name__}, which is not JSON")


def conform(value: Any, types: Sequence[str]) -> Any:
    """A run-time value as its parameter declares it. Raises ValueError, naming only types."""
    if type(value) is Placeholder:
        return value
    try:
        value = as_json(value)
    except RecursionError:
        raise ValueError("a value that is nested too deeply") from None
    if not has_type(value, types):
        raise ValueError(f"a value of type {type_name(value)}, not {' or '.join(types)}")
    is_whole = type(value) is float and types and "number" not in types
    return int(value) if is_whole else value


def conform_computed(name: str, value: Any, types: Sequence[str]) -> Any:
    try:
        return conform(value, types)
    except ValueError as error:
        raise ComputedError(f"computing {name!r} gave {error}") from None
