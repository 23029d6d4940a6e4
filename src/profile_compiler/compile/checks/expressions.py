"""Checking CEL expressions at compile time."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import lru_cache
from graphlib import CycleError, TopologicalSorter

from profile_compiler.compile.model import Resolved
from profile_compiler.compile.schema.keywords import types_allowed
from profile_compiler.compile.schema.parameters import Declarations
from profile_compiler.compile.source_kinds import (
    ExpressionSource,
    FunctionSource,
    Source,
)
from profile_compiler.diagnostics import Phrase, Place, Problem, closest

MAX_LENGTH = 1000
_TEXT = re.compile(
    r"""//[^\n]*|\b[bB]?[rR][bB]?(\"\"\"|'''|["']).*?\1|(\"\"\"|'''|["'])(?:\\.|[^\\])*?\2""", re.DOTALL
)
_PARAMS = re.compile(r"(?<![\w.])\.?params\b(?:\s*\.\s*([A-Za-z_]\w*))?")
_KEY = re.compile(r"""\s*\.\s*(\w+)|\s*\[\s*(?:"([^"]*)"|'([^']*)')\s*\]""")
_CALLER = re.compile(r"(?<![\w.])\.?(context|user|company|env|now)\b")
_IN_HAS = re.compile(r"\bhas\s*\([\s(.]*(params)\b")
_MACRO = re.compile(r"\.\s*(all|exists|exists_one|map|filter)\s*\(")
_CEL_ERROR = re.compile(r"ERROR: <input>:(-?\d+):(-?\d+): (.*)")
_VARIABLES = ("params", "context", "user", "company", "env", "now")
_FUNCTIONS = (
    *("size", "int", "double", "string", "bool", "timestamp", "duration", "has", "matches", "contains"),
    *("startsWith", "endsWith", "getFullYear", "getMonth", "getDate", "getDayOfWeek", "getHours"),
)
_RESULT_TYPES = {
    "STRING": "string",
    "INT": "integer",
    "UINT": "integer",
    "DOUBLE": "number",
    "BOOL": "boolean",
}
_RESULT_TYPES |= {"LIST": "array", "MAP": "object", "NULL": "null", "NULL_TYPE": "null"}
_PYTHON_WORDS = {"and": "&&", "or": "||", "not": "!", "True": "true", "False": "false", "None": "null"}


def _at(offset: int | None = None) -> Place:
    """A place in an expression, wherever that is written."""
    return Place("", offset=offset)


class Expressions:
    """The expressions of one agent. Equal ones are compiled once."""

    def __init__(
        self, schema: Declarations, inputs: Collection[str], *, is_for_any_agent: bool = False
    ) -> None:
        self._schema = schema
        self._inputs = inputs
        self._is_for_any_agent = is_for_any_agent
        self._checked: dict[tuple[str, str | None], Problem | None] = {}

    def check(self, text: str, target: str | None, place: Place) -> Problem | None:
        """`target` is the parameter computed, or None for an overlay's condition."""
        if (text, target) not in self._checked:
            self._checked[text, target] = next(self._faults(text, target), None)
        fault = self._checked[text, target]
        return fault and replace(fault, place=place._replace(offset=fault.place.offset))

    def _faults(self, text: str, target: str | None) -> Iterator[Problem]:
        if len(text) > MAX_LENGTH:
            yield _at().error("limit-exceeded.expression-length")
        if not text.strip():
            yield _at().error("invalid-expression.empty")
        code = without_text(text)
        if macro := _MACRO.search(code):
            yield _at(macro.start(1)).error("invalid-expression.macro", name=macro[1])
        if within_has := _IN_HAS.search(code):
            yield _at(within_has.start(1)).error("invalid-expression.has-params")
        for use in _PARAMS.finditer(code):
            yield from self._use_faults(use[1], _at(use.start()), target)
            for name in filter(self._schema.secret, _paths_read(text, use)):
                yield _at(use.start()).error("invalid-expression.secret", name=name)
        yield from self._compile_faults(text, target)

    def _use_faults(self, name: str | None, place: Place, target: str | None) -> Iterator[Problem]:
        if target is None:
            yield place.error("invalid-expression.params-in-when")
        elif name is None:
            yield place.error("invalid-expression.bare-params")
        elif name in self._schema.secret_names:
            yield place.error("invalid-expression.secret", name=name)
        elif not (self._schema.allows(name) or name in self._inputs or self._is_for_any_agent):
            if any(other.startswith(f"{name}-") for other in self._schema.plain_names):
                yield place.error(
                    "invalid-expression.no-parameter", name=name, advice=Phrase("advice.no-dash")
                )
            guess = closest(name, [*self._schema.plain_names, *self._inputs])
            yield place.error("invalid-expression.no-parameter", name=name, guess=guess)

    def _compile_faults(self, text: str, target: str | None) -> Iterator[Problem]:
        from profile_loader._shared import compile_expression

        parameters = {name: {"types": self._schema.types_of(name)} for name in reads(text)}
        try:
            result = compile_expression(text, parameters).return_type().name().partition("<")[0]
        except RuntimeError as error:
            yield _translate(text, str(error))
            return
        given = _RESULT_TYPES.get(result)
        wanted = ["boolean"] if target is None else self._schema.types_of(target)
        if result != "DYN" and not _fits(given, wanted):
            yield _at().error(
                "invalid-expression.result",
                result=Phrase("expression.type", types=given and [given], name=result.lower()),
                target=target or "when",
                wanted=wanted or None,
                cast=_cast(given, wanted),
            )


def _fits(given: str | None, wanted: list[str]) -> bool:
    """With none wanted, any type of JSON does."""
    return given is not None and (not wanted or given in types_allowed(wanted))


def _cast(given: str | None, wanted: list[str]) -> str | None:
    """The function that would make it fit."""
    if (given, wanted) == ("number", ["integer"]):
        return "int"
    takes_text = not wanted or "string" in wanted
    return "string" if takes_text and given not in ("array", "object", "null") else None


def without_text(text: str) -> str:
    """The expression with its strings and comments blanked, and every position kept."""
    return _TEXT.sub(lambda match: " " * len(match[0]), text)


def _paths_read(text: str, use: re.Match[str]) -> Iterator[str]:
    """The ever longer dotted paths into a parameter, as far as their keys are written out."""
    name, end = use[1], use.end()
    while name and (key := _KEY.match(text, end)):
        name, end = f"{name}.{''.join(filter(None, key.groups()))}", key.end()
        yield name


def reads(text: str) -> list[str]:
    return sorted({use[1] for use in _PARAMS.finditer(without_text(text)) if use[1]})


@lru_cache(maxsize=4096)
def caller_reads(text: str) -> frozenset[str]:
    """The variables besides `params` that it reads."""
    return frozenset(_CALLER.findall(without_text(text)))


def _translate(text: str, error: str) -> Problem:
    if "recursion" in error.lower():
        return _at().error("limit-exceeded.expression-depth")
    found = _CEL_ERROR.search(error)
    if found is None:
        return _at().error("invalid-expression.unreadable")
    line, column, cause = max(int(found[1]), 1), max(int(found[2]), 1), found[3]
    offset = sum(len(earlier) + 1 for earlier in text.split("\n")[: line - 1]) + column - 1
    if overload := re.search(r"no matching overload for '(.*?)' applied to '(.*)'", cause):
        operator, operands = overload[1].replace("_", "").lstrip("@"), overload[2].replace(".(", "(")
        kinds = set(re.findall(r"\w+", operands))
        advice = Phrase("advice.int-and-double" if {"int", "double"} <= kinds else "advice.convert")
        problem = _at(offset).error("invalid-expression.operands", operator=operator, operands=operands)
        return problem.with_fields(advice=advice) if len(kinds) > 1 else problem
    if unknown := re.search(r"undeclared reference to '([\w.]+)'", cause):
        name = unknown[1].partition(".")[0]
        offset = text.rfind(name, 0, offset + len(name)) if name in text[: offset + len(name)] else offset
        spelling = _PYTHON_WORDS.get(name)
        guess = None if spelling else closest(name, _VARIABLES + _FUNCTIONS)
        problem = _at(offset).error("invalid-expression.undefined", name=name, spelling=spelling, guess=guess)
        return problem.with_fields(advice=Phrase("advice.labels-in-for")) if name == "labels" else problem
    if "Syntax error" not in cause:
        return _at(offset).error("invalid-expression.types")
    word = re.match(r"\w+|=(?!=)", text[offset:])
    spelling = (_PYTHON_WORDS | {"=": "=="}).get(word[0]) if word else None
    if offset >= len(text.rstrip()):
        return _at(offset).error("invalid-expression.cut-short")
    return _at(offset).error("invalid-expression.syntax", spelling=spelling)


def in_order(sources: dict[str, Source]) -> list[Source]:
    """Expressions, each after those that it reads; then functions. Raises CycleError."""
    expressions = {
        name: sources[name] for name in sorted(sources) if isinstance(sources[name], ExpressionSource)
    }
    graph = {
        name: [read for read in source.reads if read in expressions] for name, source in expressions.items()
    }
    functions = [sources[name] for name in sorted(sources) if isinstance(sources[name], FunctionSource)]
    return [expressions[name] for name in TopologicalSorter(graph).static_order()] + functions


def check_dependencies(profile: Resolved, inputs: Collection[str]) -> Iterator[Problem]:
    sources = profile.sources
    has_edges = False
    for source in sources.values():
        for name in source.reads:
            has_edges |= name in sources
            if isinstance(sources.get(name), FunctionSource):
                note = sources[name].place.note("note.set")
                yield source.place.error("invalid-expression.reads-function", note, subject=(name,))
            elif not (
                name in profile.params or name in sources or name in inputs or name in profile.node.excused
            ):
                yield source.place.error("invalid-expression.reads-nothing", name=name)
    try:
        if has_edges:
            in_order(sources)
    except CycleError as error:
        names = list(reversed(error.args[1]))[:-1]
        start = names.index(min(names))
        chain = [*names[start:], *names[: start + 1]]
        notes = (sources[name].place.note("note.computed", name=name) for name in chain[1:-1])
        yield sources[chain[0]].place.error("invalid-expression.cycle", *notes, names=chain)
