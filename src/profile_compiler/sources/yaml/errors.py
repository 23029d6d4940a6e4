"""The parser's errors as problems. They quote nothing: a broken file may hold a secret."""

import re

import yaml

from profile_compiler.diagnostics import Place, Problem
from profile_compiler.sources.text import position_of

_GLUED = re.compile(r"[ -]*[\w.-]+:\xa0")
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufffe\uffff]")
# A phrase of libyaml's, whether the fault is where its construct began, and the kind of problem.
_CAUSES = (
    ("mapping values are not allowed", False, "yaml-syntax.stray-colon"),
    ("could not find expected ':'", True, "yaml-syntax.no-colon"),
    ("unknown escape", False, "yaml-syntax.unknown-escape"),
    ("escape", False, "yaml-syntax.bad-escape"),
    ("hexdecimal", False, "yaml-syntax.bad-escape"),
    ("quoted scalar", True, "yaml-syntax.open-quote"),
    ("expected ',' or ']'", True, "yaml-syntax.open-list"),
    ("expected ',' or '}'", True, "yaml-syntax.open-map"),
    ("cannot start any token", False, "yaml-syntax.first-character"),
    ("block sequence entries", False, "yaml-syntax.list-beside-key"),
    ("expected key", False, "yaml-syntax.broken-map"),
    ("expected '-' indicator", False, "yaml-syntax.broken-list"),
    ("expected <document start>", False, "yaml-syntax.outdented"),
    ("node content", False, "yaml-syntax.no-value"),
    ("block scalar", False, "yaml-syntax.text-beside-bar"),
    ("alias", True, "yaml-syntax.star"),
    ("anchor", True, "yaml-syntax.ampersand"),
    ("tag", True, "yaml-syntax.bang"),
)


def _cause_in_line(line: str, column: int) -> tuple[int, str] | None:
    if line.startswith("```"):
        return 0, "yaml-syntax.fence"
    indentation = line[: len(line) - len(line.lstrip())]
    if "\t" in indentation or line[column : column + 1] == "\t":
        return line.index("\t"), "yaml-syntax.tab"
    if "\xa0" in indentation:
        return line.index("\xa0"), "yaml-syntax.no-break-indent"
    if curly := re.search(r"(?:^\s*|: +|- +)([“‘„])", line):
        return curly.start(1), "yaml-syntax.curly-quotes"
    return None


def syntax_problem(path: str, text: str, error: yaml.YAMLError) -> Problem:
    if not isinstance(error, yaml.MarkedYAMLError) or error.problem_mark is None:
        control = _CONTROL_CHARACTER.search(text)
        place = Place(path, at=position_of(text, control.start() if control else 0))
        return place.error("yaml-syntax.control-character")
    if "nesting depth" in str(error.problem):
        place = Place(path, at=(error.problem_mark.line + 1, error.problem_mark.column + 1))
        return place.error("limit-exceeded.depth")
    mark, kind = error.problem_mark, "yaml-syntax.other"
    for phrase, at_start, known_kind in _CAUSES:
        if phrase in f"{error.context} {error.problem}":
            mark = (error.context_mark or mark) if at_start else mark
            kind = known_kind
            break
    lines = text.removesuffix("\n").split("\n")
    line, column = min(mark.line, len(lines) - 1), mark.column
    if cause := _cause_in_line(lines[line], column):
        column, kind = cause
    for near in range(max(line - 1, 0), line + 1):
        if glued := _GLUED.match(lines[near]):
            line, column, kind = near, glued.end() - 1, "yaml-syntax.no-break-colon"
    return Place(path, at=(line + 1, column + 1)).error(kind)
