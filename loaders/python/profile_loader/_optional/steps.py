"""Laying one step on data. The compiler lays its own with the same function."""

from __future__ import annotations

from .._values import merge

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Hashable, Sequence
    from typing import Any

OPERATIONS = ("unset", "remove", "merge", "set", "append", "splice")


def lay_step(data: dict[str, Any], step: dict[str, Any]) -> dict[str, Any]:
    """It never fails, and changes neither argument. The same object if it finds nothing to take away."""
    return _lay_at(data, step["path"], step) if step["path"] else merge(data, step["value"])


def _lay_at(holder: dict[str, Any], path: Sequence[str], step: dict[str, Any]) -> dict[str, Any]:
    name, rest = path[0], path[1:]
    if not rest:
        return _lay_member(holder, name, step)
    inner = holder[name] if type(holder.get(name)) is dict else {}
    laid = _lay_at(inner, rest, step)
    return holder if laid is inner else holder | {name: laid}


def _lay_member(holder: dict[str, Any], name: str, step: dict[str, Any]) -> dict[str, Any]:
    operation = step["op"]
    if operation == "unset":
        return {key: value for key, value in holder.items() if key != name} if name in holder else holder
    if operation == "merge":
        return merge(holder, {name: step["value"]})
    if operation == "set":
        return _inserted(holder, name, step) if "at" in step else holder | {name: step["value"]}
    items = holder[name] if type(holder.get(name)) is list else []
    if operation == "splice":
        return holder | {name: [*items[: step["at"]], *step["value"], *items[step["at"] + step["count"] :]]}
    laid = _appended(items, step) if operation == "append" else _removed(items, step)
    return holder if laid is items else holder | {name: laid}


def _inserted(holder: dict[str, Any], name: str, step: dict[str, Any]) -> dict[str, Any]:
    members = list(holder.items())
    members.insert(step["at"], (name, step["value"]))
    return dict(members)


def _removed(items: list[Any], step: dict[str, Any]) -> list[Any]:
    key = step.get("key")
    unwanted = {item_identity(item, key) for item in step["value"]}
    kept = [item for item in items if item_identity(item, key) not in unwanted]
    return items if len(kept) == len(items) else kept


def _appended(below: list[Any], step: dict[str, Any]) -> list[Any]:
    key, items = step.get("key"), below.copy()
    indexes = {item_identity(item, key): index for index, item in reversed([*enumerate(items)])}
    for position, item in enumerate(step["value"]):
        index = indexes.setdefault(item_identity(item, key), len(items))
        if index == len(items):
            items.append(item)
        elif key is not None and type(item) is type(items[index]) is dict:
            items[index] = _merged(items[index], item, step["drop"][position] if "drop" in step else ())
    return items


def _merged(old: dict[str, Any], new: dict[str, Any], dropped: Sequence[Sequence[str]]) -> dict[str, Any]:
    for path in dropped:
        old = _lay_at(old, path, {"op": "unset"})
    return merge(old, new)


def item_identity(item: Any, key: str | None = None) -> Hashable:
    """Equal for items that are the same as JSON, where 1 is 1.0 but not true, or that have the same key."""
    if type(item) is dict:
        if key in item:
            return item_identity(item[key])
        return frozenset((name, item_identity(value)) for name, value in item.items())
    if type(item) is list:
        return tuple(map(item_identity, item))
    return (bool, item) if type(item) is bool else item
