"""The TypeScript loader gives a `bigint` where a `number` would lose digits, so the types allow one there."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from profile_compiler.diagnostics import KeyPath
from profile_compiler.typegen.model import Alias, Basic, ListOf, MapOf, Record, Type, members_of, union


def is_big(value: Any) -> bool:
    return isinstance(value, int) and abs(value) >= 2**53


def allow_big_integers(data: Record, written: Iterable[tuple[KeyPath, Any]]) -> None:
    for path in dict.fromkeys(found for start, value in written for found in _big_in(value, start)):
        _widened(data, path)


def _big_in(value: Any, path: KeyPath) -> Iterator[KeyPath]:
    """A list's items all count as its first, since edits move them."""
    if isinstance(value, dict):
        yield from (found for key, inner in value.items() for found in _big_in(inner, (*path, key)))
    elif isinstance(value, list):
        yield from (found for item in value for found in _big_in(item, (*path, 0)))
    elif is_big(value):
        yield path


def _widened(whole: Type, path: KeyPath) -> Type:
    return union(_widened_member(member, path) for member in members_of(whole))


def _widened_member(whole: Type, path: KeyPath) -> Type:
    """Records and aliases are changed in place."""
    match whole, path:
        case Alias(target=target), _:
            if (widened := _widened(target, path)) != target:
                # It holds itself, so it may have changed on the way.
                whole.target = widened if whole.target is target else union([widened, whole.target])
        case Basic.INTEGER | Basic.NUMBER, ():
            return union([whole, Basic.BIG])
        case ListOf(rest, first), (int(), *inner):
            first = tuple(_widened(each, tuple(inner)) for each in first)
            return replace(whole, rest=_widened(rest, tuple(inner)), first=first)
        case MapOf(value), (str(), *inner):
            return MapOf(_widened(value, tuple(inner)))
        case Record(fields=fields), (str(key), *inner) if key in fields:
            fields[key] = fields[key]._replace(type=_widened(fields[key].type, tuple(inner)))
        case Record(), (str(), *inner):
            whole.others = _widened(whole.others, tuple(inner))
    return whole
