"""JSON that loses nothing: no repeated key, no NaN, no half of a character. Keys keep their order."""

import json
import re
from collections.abc import Iterator
from functools import cache
from itertools import count
from math import inf
from typing import Any, NamedTuple

from profile_compiler.diagnostics import KeyPath, Phrase
from profile_compiler.sources.yaml.values import MAX_DEPTH
from profile_compiler.traversal import entries_of

_SEPARATORS = re.compile(r"[\s,:]*")
_SURROGATE = re.compile("[\ud800-\udfff]")


class Unreadable(ValueError):
    """Its phrase completes "the file …" or "COLUMN …", and repeats nothing of the value."""

    def __init__(self, phrase: Phrase, advice: Phrase | None = None, path: KeyPath = ()) -> None:
        self.phrase, self.advice, self.path = phrase, advice, path


class TooDeep(Unreadable):
    def __init__(self, max_depth: int) -> None:
        super().__init__(Phrase("unreadable.too-deep", depth=max_depth))


class RepeatedKey(Unreadable):
    def __init__(self, path: KeyPath) -> None:
        super().__init__(Phrase("unreadable.repeated-key"), Phrase("advice.keep-one"), path)


class Repeats(dict[str, Any]):
    """An object that had a key twice, and so lost a value."""

    key: str


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    made = dict(pairs)
    if len(made) == len(pairs):
        return made
    repeats = Repeats(made)
    repeats.key = next(key for key, _ in pairs if made.pop(key, made) is made)
    return repeats


def loads(text: str, max_depth: int = MAX_DEPTH) -> Any:
    """A value that is still to be `checked`. Raises JSONDecodeError or Unreadable."""
    try:
        return json.loads(text, object_pairs_hook=_object)
    except json.JSONDecodeError:
        raise
    except RecursionError:
        raise TooDeep(max_depth) from None
    except ValueError:
        raise Unreadable(Phrase("unreadable.large-number")) from None


def checked(value: Any, max_depth: int = MAX_DEPTH, max_integer: float = inf) -> Any:
    """The same value. Raises Unreadable at its first fault."""
    for path, node in walk(value, max_depth, max_integer):
        if isinstance(node, Repeats):
            raise RepeatedKey((*path, node.key))
    return value


def walk(
    value: Any, max_depth: int = MAX_DEPTH, max_integer: float = inf, path: KeyPath = ()
) -> Iterator[tuple[KeyPath, Any]]:
    """Every value with its path. Raises Unreadable at any fault but a repeated key."""
    yield path, value
    if not isinstance(value, dict | list):
        _check_scalar(value, max_integer, path)
        return
    if len(path) >= max_depth:
        raise TooDeep(max_depth)
    for step, item in entries_of(value):
        inner = (*path, step)
        _check_scalar(step, inf, inner)
        yield from walk(item, max_depth, max_integer, inner)


def _check_scalar(value: Any, max_integer: float, path: KeyPath) -> None:
    if isinstance(value, str):
        if not value.isascii() and _SURROGATE.search(value):
            raise Unreadable(Phrase("unreadable.half-character"), Phrase("advice.cut-short"), path)
    elif isinstance(value, int | float) and not abs(value) < (max_integer if isinstance(value, int) else inf):
        raise Unreadable(Phrase("unreadable.not-finite"), path=path)


class Member(NamedTuple):
    """An entry of an object or an item of a list, with where it stands in the text."""

    key: str | int
    start: int
    value_start: int
    end: int


def members(text: str, opening: int) -> Iterator[Member]:
    """Of the object or list whose bracket is at `opening`, in a valid JSON text."""
    read, end = json.JSONDecoder().raw_decode, opening + 1
    for index in count():
        start = _after_separators(text, end)
        if text[start] in "]}":
            return
        key, key_end = read(text, start) if text[opening] == "{" else (index, start)
        value_start = _after_separators(text, key_end)
        end = read(text, value_start)[1]
        yield Member(key, start, value_start, end)


def _after_separators(text: str, offset: int) -> int:
    match = _SEPARATORS.match(text, offset)
    return match.end() if match else offset


class Offsets:
    """Where each value starts in a valid JSON text."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._children = cache(
            lambda opening: {each.key: each.value_start for each in members(text, opening)}
        )

    def of(self, path: KeyPath) -> int:
        """A path that leads into a string gives that string."""
        offset = _after_separators(self._text, 0)
        for step in path:
            if self._text[offset] in "[{":
                offset = self._children(offset).get(step, offset)
        return offset
