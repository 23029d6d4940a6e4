"""Values as JavaScript has them, and the filters in which Nunjucks differs from Jinja2."""

import json
import math
import operator
from collections.abc import Callable
from typing import Any

from jinja2 import Undefined

from profile_compiler.traversal import grouped

_ORDER = {"lt": operator.lt, "lteq": operator.le, "gt": operator.gt, "gteq": operator.ge}


def is_nothing(value: Any) -> bool:
    return value is None or isinstance(value, Undefined)


def is_true(value: Any) -> bool:
    return isinstance(value, list | tuple | dict | range) or bool(value)


def text_of(value: Any) -> str:
    if is_nothing(value):
        return "null" if value is None else "undefined"
    if isinstance(value, list | tuple | range):
        return _join(value, ",")
    if isinstance(value, dict):
        return "[object Object]"
    return json.dumps(_whole(value)) if isinstance(value, bool | float) else str(value)


def printed(value: Any) -> str:
    return "" if is_nothing(value) else text_of(value)


def _whole(value: Any) -> Any:
    """JavaScript has one type of number, so 2.0 is 2."""
    if isinstance(value, dict):
        return {key: _whole(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_whole, value))
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 1e21 else value


def _primitive(value: Any) -> Any:
    return text_of(value) if isinstance(value, list | dict) else value


def _number(value: Any) -> float:
    try:
        return math.nan if isinstance(value, Undefined) else float(_primitive(value) or 0)
    except ValueError:
        return math.nan


def add(left: Any, right: Any) -> Any:
    if any(isinstance(side, str | list | dict) for side in (left, right)):
        return text_of(left) + text_of(right)
    return _whole(_number(left) + _number(right))


def on_numbers(operation: Callable[[float, float], float]) -> Callable[[Any, Any], float]:
    return lambda left, right: _whole(operation(_number(left), _number(right)))


def compare(left: Any, name: str, right: Any) -> bool:
    """`name` is Jinja2's for the operator, or `same` for `===`."""
    if name in ("same", "eq"):
        return _is_same(left, right) or name == "eq" and _is_alike(left, right)
    left, right = _primitive(left), _primitive(right)
    are_texts = isinstance(left, str) and isinstance(right, str)
    return bool(_ORDER[name](left, right) if are_texts else _ORDER[name](_number(left), _number(right)))


def _is_same(left: Any, right: Any) -> bool:
    if any(isinstance(side, list | dict | bool) for side in (left, right)):
        return left is right
    return bool(left == right)


def _is_alike(left: Any, right: Any) -> bool:
    if is_nothing(left) or is_nothing(right):
        return is_nothing(left) and is_nothing(right)
    if isinstance(left, list | dict) and isinstance(right, list | dict):
        return False
    left, right = _primitive(left), _primitive(right)
    return (
        left == right if isinstance(left, str) and isinstance(right, str) else _number(left) == _number(right)
    )


def _text(value: Any) -> str:
    return "" if value is False else printed(value)


def _join(items: Any, between: str = "", key: str | None = None) -> str:
    return between.join(printed(item.get(key) if key else item) for item in items)


def _round(number: float, digits: int = 0, method: str = "") -> Any:
    rounded = {"ceil": math.ceil, "floor": math.floor}.get(method, lambda scaled: math.floor(scaled + 0.5))
    return _whole(rounded(number * 10**digits) / 10**digits)


def _truncate(value: Any, length: int = 255, cuts_words: bool = False, end: str = "...") -> str:
    text = _text(value)
    space = -1 if cuts_words else text.rfind(" ", 0, length + 1)
    return text if len(text) <= length else text[: length if space < 0 else space] + end


def _indent(value: Any, width: int = 4, indents_first: bool = False) -> str:
    text, margin = _text(value), " " * width
    return text and (margin if indents_first else "") + text.replace("\n", "\n" + margin)


def _dump(value: Any, spaces: int | str | None = None) -> str:
    separators = None if spaces else (",", ":")
    return json.dumps(_whole(value), ensure_ascii=False, indent=spaces or None, separators=separators)


def _list(value: Any) -> list[Any]:
    return [{"key": k, "value": v} for k, v in value.items()] if isinstance(value, dict) else list(value)


FILTERS: dict[str, Callable[..., Any]] = {
    "capitalize": lambda value: _text(value).capitalize(),
    "default": lambda value, other=None, if_false=False: (
        other if isinstance(value, Undefined) or if_false and not is_true(value) else value
    ),
    "dump": _dump,
    "groupby": lambda items, key: grouped(items, lambda item: text_of(item[key])),
    "indent": _indent,
    "join": _join,
    "length": lambda value: len(value or ""),
    "list": _list,
    "lower": lambda value: _text(value).lower(),
    "rejectattr": lambda items, key: [item for item in items if not is_true(item.get(key))],
    "round": _round,
    "selectattr": lambda items, key: [item for item in items if is_true(item.get(key))],
    "string": text_of,
    "title": lambda value: " ".join(word.capitalize() for word in _text(value).split(" ")),
    "truncate": _truncate,
    "upper": lambda value: _text(value).upper(),
}
FILTERS["d"] = FILTERS["default"]
TESTS: dict[str, Callable[..., Any]] = {
    "falsy": lambda value: not is_true(value),
    "number": lambda value: type(value) in (int, float),
    "truthy": is_true,
}
