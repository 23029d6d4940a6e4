"""JSON as it comes out of a database: parsing it strictly, and finding a row's line."""

import json
import re
from math import isfinite
from typing import Any

from profile_compiler.diagnostics import KeyPath

# A profile's file adds up to three levels of its own to the 64 that it may have.
_MAX_DEPTH = 60
_MAX_INTEGER = 10**299
_SEPARATORS = re.compile(r"[\s,:]*")
_SURROGATE = re.compile("[\ud800-\udfff]")


class Unreadable(ValueError):
    """Its text completes "COLUMN …", and repeats nothing of the value."""

    def __init__(self, fault: str, hint: str | None = None) -> None:
        super().__init__(fault)
        self.hint = hint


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


def loads(text: str) -> Any:
    """Raises JSONDecodeError or Unreadable."""
    try:
        return json.loads(text, object_pairs_hook=_object)
    except json.JSONDecodeError:
        raise
    except RecursionError:
        raise Unreadable(f"is nested more than {_MAX_DEPTH} deep") from None
    except ValueError:
        raise Unreadable("holds a number that is too large") from None


def embedded(value: Any) -> Any:
    """A JSON column, which an export may hold as text or as the value itself."""
    try:
        return loads(value) if isinstance(value, str) else value
    except json.JSONDecodeError as error:
        hint = "keys and text need straight double quotes, and no comma may come before a closing bracket"
        raise Unreadable(f"is not valid JSON, from its character {error.pos + 1}", hint) from None


def checked(value: Any, depth: int = 0) -> Any:
    """The same value, if a profile's file can hold it."""
    if isinstance(value, dict | list):
        if depth >= _MAX_DEPTH:
            raise Unreadable(f"is nested more than {_MAX_DEPTH} deep")
        if isinstance(value, Repeats):
            raise Unreadable("has an object with the same key twice", "keep one of the two")
        for part in (*value, *value.values()) if isinstance(value, dict) else value:
            checked(part, depth + 1)
    elif isinstance(value, str) and _SURROGATE.search(value):
        raise Unreadable("holds half of a Unicode character", "the column may have been cut short")
    elif (
        isinstance(value, float)
        and not isfinite(value)
        or isinstance(value, int)
        and abs(value) >= _MAX_INTEGER
    ):
        raise Unreadable("holds NaN, or a number that is too large")
    return value


class Offsets:
    """Where each value starts in a valid JSON text."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._skip = json.JSONDecoder().raw_decode
        self._children: dict[int, dict[str | int, int]] = {}

    def of(self, path: KeyPath) -> int:
        """A path that leads into a string gives that string."""
        offset = self._after_separators(0)
        for step in path:
            if self._text[offset] in "[{":
                offset = self._members(offset).get(step, offset)
        return offset

    def _after_separators(self, offset: int) -> int:
        match = _SEPARATORS.match(self._text, offset)
        return match.end() if match else offset

    def _members(self, start: int) -> dict[str | int, int]:
        if start not in self._children:
            members = self._children[start] = {}
            offset = start + 1
            while self._text[offset := self._after_separators(offset)] not in "]}":
                key = len(members)
                if self._text[start] == "{":
                    key, offset = self._skip(self._text, offset)
                members[key] = offset = self._after_separators(offset)
                offset = self._skip(self._text, offset)[1]
        return self._children[start]
