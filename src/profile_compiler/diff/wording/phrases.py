"""What a phrase is made of. Users' own text is kept apart, so that each rendering can make it safe."""

import re
from collections.abc import Sequence

from profile_compiler.diagnostics import counted
from profile_compiler.diff.model import Change, Line, Value
from profile_compiler.diff.value_text import text_lines, value_text

_FEW = 5
_WIDEST_VALUE = 60
# Two values that differ only in one of these would look the same.
_INVISIBLE = re.compile("[\u00a0\u00ad\u200b\u202f\u2060\ufeff]")


class Quoted(str):
    """Text that came from the sources."""


Phrase = list[str]


def some_names(names: Sequence[str], few: int = _FEW) -> Phrase:
    shown = names if len(names) <= few + 1 else names[:few]
    phrase = [part for name in shown for part in (", ", Quoted(name))][1:]
    return [*phrase, f" and {len(names) - few:,} more"] if shown is not names else phrase


def clipped(text: str, width: int, start: int = 0) -> str:
    return ("…" if start else "") + text[start : start + width] + ("…" if len(text) > start + width else "")


def is_long(change: Change) -> bool:
    texts = [value_text(value) for value in (change.before, change.after)]
    return any(len(text) > _WIDEST_VALUE for text in texts) or is_text_edit(change)


def is_text_edit(change: Change) -> bool:
    return text_lines(change.before, change.after) is not None


def shown_value(value: Value | None) -> str:
    text = _INVISIBLE.sub(lambda match: f"\\u{ord(match[0]):04x}", clipped(value_text(value), _WIDEST_VALUE))
    return text if value is None or value.form in ("secret", "hidden", "invalid") else Quoted(text)


def counted_companies(names: Sequence[str]) -> str:
    return counted(len(names), "company", "companies")


def place_phrase(line: Line) -> Phrase:
    return [Quoted(f"{line.file}:{line.line}"), " (removed)" if line.is_old else ""]
