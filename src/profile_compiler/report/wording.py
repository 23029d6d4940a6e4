"""A problem's sentences, from the files in catalogue/.

The kind `code.name` is the entry `name` of the table `[code]`: one sentence, or `says` and `hint`. In a
sentence, `{field}` or `{field:form}` is a field, `{field?}` one that may be absent, and `{table.name}`
another entry. Of a list of sentences, the first that has all its fields is used; None and what redaction
removed are absent. Any problem may also have a `guess` (a name) or else `advice` (a Phrase), in the
place of its hint, and a `cause` and a `caller` (Phrases), which follow its message.
"""

import tomllib
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from string import Formatter
from typing import Any

from profile_compiler.diagnostics import Diagnostic, Phrase, Problem, UserValue, brief, dotted, listing
from profile_loader._shared import type_name

TYPE_WORDS = {
    "string": "text",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "array": "a list",
    "object": "a map",
    "null": "null",
}


def describe(value: Any) -> str:
    kind = type_name(value)
    if kind in ("array", "object"):
        return TYPE_WORDS[kind]
    noun = {"string": "the text ", "integer": "the number ", "number": "the number "}.get(kind, "")
    return noun + brief(value)


FORMS: dict[str, Callable[[Any], str]] = {
    "": str,
    "thousands": "{:,}".format,
    "whole-json": lambda value: brief(value, 200),
    "short": "{:g}".format,
    "json": brief,
    "long-json": lambda value: brief(value, 100),
    "some-json": lambda values: listing(map(brief, values), 12),
    "or-json": lambda values: " or ".join(map(brief, values)),
    "described": describe,
    "path": dotted,
    "quoted-path": lambda path: f"`{dotted(path)}`",
    "types": lambda types: " or ".join(TYPE_WORDS[name] for name in types),
    "some": listing,
    "few": lambda names: listing(names, 3),
    "many": lambda names: listing(names, 20),
    "all": ", ".join,
    "either": ", or ".join,
    "and": " and ".join,
    "or": " or ".join,
    "chain": " -> ".join,
}


@cache
def catalogue() -> dict[str, dict[str, Any]]:
    return {
        f"{table}.{name}": entry if isinstance(entry, dict) else {"says": entry}
        for file in Path(__file__).with_name("catalogue").glob("*.toml")
        for table, entries in tomllib.loads(file.read_text("utf-8")).items()
        for name, entry in entries.items()
    }


def message(problem: Problem) -> str:
    return _say(problem.kind, problem.fields) + _say("frame.after-message", problem.fields)


def hint(problem: Problem) -> str | None:
    fields = {"written": "…", **problem.fields}
    return _say("frame.hint", fields) or _say(problem.kind, fields, "hint") or None


def said(phrase: Phrase) -> str:
    return _say(phrase.kind, phrase.fields)


def with_hint(problem: Problem, between: str = "\nhint: ") -> str:
    """For a failure that has no line to point at."""
    return between.join(filter(None, (message(problem), hint(problem))))


def unquoted(problem: Problem) -> Diagnostic:
    """For a problem whose line is known, and whose file is not to be read again."""
    place = problem.place
    return Diagnostic(problem, message(problem), place.file, *(place.at or (1, 1)), hint(problem))


def around_place(note: Phrase) -> tuple[str, str]:
    """What a note says before its file and line, and after them."""
    return _say(note.kind, note.fields), _say(note.kind, note.fields, "after")


def _say(kind: str, fields: Mapping[str, Any], part: str = "says") -> str:
    choices = catalogue()[kind].get(part, [])
    filled = (_fill(choice, fields) for choice in ([choices] if isinstance(choices, str) else choices))
    return next(filter(None, filled), "")


def _fill(sentence: str, fields: Mapping[str, Any]) -> str | None:
    filled = ""
    for text, name, form, _ in Formatter().parse(sentence):
        key = (name or "").removesuffix("?")
        shown = _show(Phrase(key) if "." in key else fields.get(key), form or "", fields)
        if shown is None and name and not name.endswith("?"):
            return None
        filled += text + (shown or "")
    return filled


def _show(value: Any, form: str, outer: Mapping[str, Any]) -> str | None:
    if isinstance(value, UserValue):
        return FORMS[form](value.value)
    if isinstance(value, Phrase):
        return _say(value.kind, {**outer, **value.fields}) or None
    if isinstance(value, list):
        value = [_show(item, "", outer) if isinstance(item, Phrase) else item for item in value]
    return None if value is None else FORMS[form](value)
