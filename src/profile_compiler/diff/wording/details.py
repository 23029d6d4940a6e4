"""The changed lines of a value that is too long for a headline."""

from os.path import commonprefix

from profile_compiler.diff.line_diff import as_lines, hunks
from profile_compiler.diff.model import Change, Value
from profile_compiler.diff.value_text import item_lines, value_text
from profile_compiler.diff.wording.phrases import clipped, is_long, is_text_edit

_WIDEST_LINE = 200
_MOST_LINES = 40


def detail_lines(change: Change, most: int = _MOST_LINES) -> list[str]:
    """Each starts with "+", "-" or " ". Long lines are cut to the part where they differ."""
    lines = list(change.details)
    if change.items and change.items.changed:
        lines = [line for item in change.items.changed for line in item_lines(item, change.items.key)]
    if not lines and is_long(change) and change.kind != "default" and change.action != "renamed":
        lines = list(as_lines(hunks(_as_lines(change.before), _as_lines(change.after))))
        if not lines:  # They differ only in kind, as 1 does from "1".
            lines = [f"- {value_text(change.before)}", f"+ {value_text(change.after)}"]
    if len(lines) > most + 1:
        lines[most:] = [f"  … and {len(lines) - most:,} more lines"]
    return [_around_the_difference(line, lines) for line in lines]


class ShownTexts:
    """A file that several agents, parameters or overlays name has its edited lines shown once."""

    def __init__(self) -> None:
        self._seen: set[object] = set()

    def lines(self, change: Change, most: int = _MOST_LINES) -> list[str]:
        edit = change.cause, change.before, change.after
        if is_text_edit(change) and change.cause and edit in self._seen:
            return ["  (the same lines as above)"]
        self._seen.add(edit)
        return detail_lines(change, most)


def _as_lines(value: Value | None) -> list[str]:
    if value is None:
        return []
    data = value.data
    if value.form == "value" and isinstance(data, list) and data:
        return [value_text(Value.of(item)) for item in data]
    return data.split("\n") if isinstance(data, str) else [value_text(value)]


def _around_the_difference(line: str, lines: list[str]) -> str:
    if len(line) <= _WIDEST_LINE:
        return line
    alike = max(
        (len(commonprefix([line[2:], other[2:]])) for other in lines if other[0] != line[0]), default=0
    )
    return line[:2] + clipped(line[2:], _WIDEST_LINE, alike - 40 if alike > _WIDEST_LINE - 40 else 0)
