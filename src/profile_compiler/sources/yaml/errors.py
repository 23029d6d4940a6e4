"""The parser's errors in a user's words. They quote nothing: a broken file may hold a secret."""

import re

import yaml

from profile_compiler.diagnostics import Place, Problem
from profile_compiler.sources.text import position_of

_GLUED = re.compile(r"[ -]*[\w.-]+:\xa0")
_NO_BREAK_SPACE = (
    "a no-break space follows this colon, so YAML sees no key",
    "type a plain space in its place",
)
_QUOTE_IT = "put the whole value in quotes"
_ALIGN_IT = "line it up with the entries beside it; if a value holds special characters, put it all in quotes"
_CONTROL_CHARACTER = re.compile("[^\t\n\x20-\x7e\x85\xa0-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
# A phrase of libyaml's, whether the fault is where its construct began, the message, and the hint.
_CAUSES = (
    (
        "mapping values are not allowed",
        False,
        "a `: ` is not allowed here",
        f"check the indentation, or {_QUOTE_IT}",
    ),
    ("could not find expected ':'", True, "this line is not a `key: value` entry", "put `: ` after the key"),
    ("unknown escape", False, "this `\\` starts no known escape", "use single quotes, or write `\\\\`"),
    ("escape", False, "this `\\` escape is not a valid character", "use single quotes, or write `\\\\`"),
    ("hexdecimal", False, "this `\\` escape is not a valid character", "use single quotes, or write `\\\\`"),
    ("quoted scalar", True, "this quote is never closed", "add the closing quote"),
    (
        "expected ',' or ']'",
        True,
        "this `[` is not closed, or its items lack a comma",
        f"close it, or {_QUOTE_IT}",
    ),
    (
        "expected ',' or '}'",
        True,
        "this `{` is not closed, or its entries lack a comma",
        f"close it, or {_QUOTE_IT}",
    ),
    ("cannot start any token", False, "an unquoted value cannot start with this character", _QUOTE_IT),
    (
        "block sequence entries",
        False,
        "a list cannot start on the line of its key",
        "start it on the next line",
    ),
    ("expected key", False, "this does not continue the map above it", _ALIGN_IT),
    ("expected '-' indicator", False, "this does not continue the list above it", _ALIGN_IT),
    ("expected <document start>", False, "this is indented less than the first entry of the file", _ALIGN_IT),
    ("node content", False, "a value is missing here", f"check the brackets and commas, or {_QUOTE_IT}"),
    (
        "block scalar",
        False,
        "text cannot follow `|` or `>` on the same line",
        f"indent it below, or {_QUOTE_IT}",
    ),
    ("alias", True, "an unquoted value cannot start with `*`", _QUOTE_IT),
    ("anchor", True, "an unquoted value cannot start with `&`", _QUOTE_IT),
    ("tag", True, "an unquoted value cannot start with `!`", _QUOTE_IT),
)


def _cause_in_line(line: str, column: int) -> tuple[int, str, str] | None:
    if line.startswith("```"):
        return 0, "this is a Markdown code fence, not YAML", "delete the lines that start with ```"
    indentation = line[: len(line) - len(line.lstrip())]
    if "\t" in indentation or line[column : column + 1] == "\t":
        return line.index("\t"), "YAML does not allow a tab for indentation", "indent with spaces"
    if "\xa0" in indentation:
        return line.index("\xa0"), "this line is indented with a no-break space", "indent with plain spaces"
    if curly := re.search(r"(?:^\s*|: +|- +)([“‘„])", line):
        return curly.start(1), "curly quotes do not quote in YAML", 'write straight quotes (")'
    return None


def syntax_problem(path: str, text: str, error: yaml.YAMLError) -> Problem:
    if not isinstance(error, yaml.MarkedYAMLError) or error.problem_mark is None:
        control = _CONTROL_CHARACTER.search(text)
        place = Place(path, at=position_of(text, control.start() if control else 0))
        return Problem("yaml-syntax", "the file holds a control character", place, "delete it")
    if "nesting depth" in str(error.problem):
        place = Place(path, at=(error.problem_mark.line + 1, error.problem_mark.column + 1))
        return Problem("limit-exceeded", "values are nested more than 64 deep", place)
    mark, message, hint = error.problem_mark, "this is not valid YAML", None
    for phrase, at_start, known_message, known_hint in _CAUSES:
        if phrase in f"{error.context} {error.problem}":
            mark = (error.context_mark or mark) if at_start else mark
            message, hint = known_message, known_hint
            break
    lines = text.removesuffix("\n").split("\n")
    line, column = min(mark.line, len(lines) - 1), mark.column
    if cause := _cause_in_line(lines[line], column):
        column, message, hint = cause
    for near in range(max(line - 1, 0), line + 1):
        if glued := _GLUED.match(lines[near]):
            line, column, (message, hint) = near, glued.end() - 1, _NO_BREAK_SPACE
    return Problem("yaml-syntax", message, Place(path, at=(line + 1, column + 1)), hint)
