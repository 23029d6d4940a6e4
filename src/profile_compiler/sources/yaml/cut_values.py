"""Unquoted values that lose their end, or all of themselves, to a `#` that was not meant as a comment."""

import re
from collections.abc import Iterator
from typing import Any

from yaml import ScalarEvent

from profile_compiler.diagnostics import Place, Problem
from profile_compiler.sources.yaml.events import events
from profile_compiler.sources.yaml.scalars import BadScalar, plain_value

# People put a space after the `#` of a comment, or set it off from the value by more than one.
_AFTER_TEXT = re.compile(r" #+[^\s#]")
_AFTER_NOTHING = re.compile(r"[ \t]+#+[^\s#]")
_SUSPECT = re.compile(r"#(?<=[ \t]#)#*[^\s#]")


def cut_values(path: str, text: str) -> Iterator[Problem]:
    """The text must be valid YAML."""
    if not _SUSPECT.search(text):
        return
    lines = text.split("\n")
    for event in iter(events(text), None):
        if type(event) is ScalarEvent and not event.style:
            yield from _cut(path, event, lines)


def _cut(path: str, event: Any, lines: list[str]) -> Iterator[Problem]:
    end = event.end_mark
    form = _AFTER_TEXT if event.value else _AFTER_NOTHING
    if end.line < len(lines) and form.match(lines[end.line], end.column) and _may_be_text(event.value):
        place = Place(path, at=(end.line + 1, lines[end.line].index("#", end.column) + 1))
        yield place.warning("cut-value.end" if event.value else "cut-value.all")


def _may_be_text(value: str) -> bool:
    """`30 #seconds` is a comment."""
    try:
        return not value or isinstance(plain_value(value), str)
    except BadScalar:
        return True
