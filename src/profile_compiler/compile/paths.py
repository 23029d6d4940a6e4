"""Paths into nested values."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from profile_compiler.diagnostics import KeyPath
from profile_loader._shared import lay_step

ParamPath = tuple[str, ...]
ABSENT: Any = type("Absent", (), {"__repr__": lambda _: "ABSENT"})()


def value_at(value: Any, path: Iterable[str | int]) -> Any:
    for step in path:
        if isinstance(value, dict) and step in value or isinstance(value, list) and step in range(len(value)):
            value = value[step]  # type: ignore[index]
        else:
            return ABSENT
    return value


def spellings(value: Any, path: ParamPath) -> Iterator[ParamPath]:
    """Each path in a value that a dotted one can mean, since a key may itself hold a dot."""
    if not path:
        yield ()
    for length in range(1, len(path) + 1) if isinstance(value, dict) else ():
        if (key := ".".join(path[:length])) in value:
            yield from ((key, *rest) for rest in spellings(value[key], path[length:]))


def spelt_in(value: Any, path: ParamPath) -> ParamPath:
    return next(spellings(value, path), path) if len(path) > 1 else path


def spelt_so_far(value: Any, path: ParamPath) -> ParamPath:
    """As the value spells the part of the path that it has."""
    known = (
        (*start, *path[end:]) for end in range(len(path), 0, -1) for start in spellings(value, path[:end])
    )
    return next(known, path)


def overlap(one: ParamPath, other: ParamPath) -> bool:
    """Whether they are equal, or one lies under the other."""
    return one[: len(other)] == other[: len(one)]


def non_map_above(value: Any, path: ParamPath) -> ParamPath | None:
    """Where, on the way to a path, there is something other than a map."""
    for depth, key in enumerate(path[:-1], 1):
        if key not in value:
            return None
        if not isinstance(value := value[key], dict):
            return path[:depth]
    return None


def nested(path: ParamPath, value: Any) -> Any:
    return {path[0]: nested(path[1:], value)} if path else value


def without(values: dict[str, Any], path: ParamPath) -> dict[str, Any]:
    """The same object if there is nothing at the path."""
    return lay_step(values, {"op": "unset", "path": path})


def uncovered(patch: dict[str, Any], cover: dict[str, Any]) -> dict[str, Any]:
    """What still shows of a patch once `cover` is laid over it. The same object if all of it does."""
    if patch.keys().isdisjoint(cover):
        return patch
    rest = {}
    for key, value in patch.items():
        if key not in cover:
            rest[key] = value
        elif (
            isinstance(value, dict)
            and isinstance(cover[key], dict)
            and (inner := uncovered(value, cover[key]))
        ):
            rest[key] = inner
    return rest


def _keys_meant(holder: Any, step: str | int) -> list[str | int]:
    """The validator writes the keys "7", "07" and "+7" alike, as the number 7."""
    if isinstance(holder, list):
        is_index = str(step).isdecimal() and len(str(step)) < 9 and int(step) < len(holder)
        return [int(step)] if is_index else []
    if not isinstance(holder, dict):
        return []
    spellings = [str(step)]
    if isinstance(step, int):
        spellings += [sign + "0" * zeros + str(step) for sign in ("", "+") for zeros in range(20)][1:]
    return [key for key in spellings if key in holder]


def matching_step(holder: Any, step: str | int) -> str | int | None:
    return next(iter(_keys_meant(holder, step)), None)


def _readings(value: Any, steps: list[str | int]) -> Iterator[tuple[KeyPath, Any]]:
    if not steps:
        yield (), value
    moves = [(key, steps[1:]) for key in _keys_meant(value, steps[0])] if steps else []
    if isinstance(value, dict) and "" in value:  # The validator leaves an empty key out of its paths.
        moves.append(("", steps))
    for key, rest in moves:
        yield from (((key, *path), found) for path, found in _readings(value[key], rest))


def faulty_path(instance: Any, error: Any) -> tuple[KeyPath, Any]:
    """Where a validator's error is, in the instance's real keys, and the value there."""
    readings = list(islice(_readings(instance, error.instance_path), 100)) or [((), instance)]
    fitting = (found for found in readings[1:] if found[1] == error.instance != readings[0][1])
    return next(fitting, readings[0])
