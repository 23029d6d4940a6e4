"""Checking CEL expressions at compile time."""

import re
from collections.abc import Collection, Iterator
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from profile_compiler.compile.model import Resolved
from profile_compiler.compile.schema.parameters import Declarations
from profile_compiler.compile.source_kinds import (
    ExpressionSource,
    FunctionSource,
    Source,
)
from profile_compiler.diagnostics import Note, Place, Problem, did_you_mean
from profile_compiler.sources.wrong_type import TYPE_WORDS

MAX_LENGTH = 1000
_TEXT = re.compile(
    r"""//[^\n]*|\b[bB]?[rR][bB]?(\"\"\"|'''|["']).*?\1|(\"\"\"|'''|["'])(?:\\.|[^\\])*?\2""", re.DOTALL
)
_PARAMS = re.compile(r"(?<![\w.])\.?params\b(?:\s*\.\s*([A-Za-z_]\w*))?")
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


class _Fault(NamedTuple):
    message: str
    offset: int | None = None
    hint: str | None = None
    code: str = "invalid-expression"


class Expressions:
    """The expressions of one agent. Equal ones are compiled once."""

    def __init__(
        self, schema: Declarations, inputs: Collection[str], *, is_for_any_agent: bool = False
    ) -> None:
        self._schema = schema
        self._inputs = inputs
        self._is_for_any_agent = is_for_any_agent
        self._checked: dict[tuple[str, str | None], _Fault | None] = {}

    def check(self, text: str, target: str | None, place: Place) -> Problem | None:
        """`target` is the parameter computed, or None for an overlay's condition."""
        if (text, target) not in self._checked:
            self._checked[text, target] = next(self._faults(text, target), None)
        fault = self._checked[text, target]
        return fault and Problem(fault.code, fault.message, place._replace(offset=fault.offset), fault.hint)

    def _faults(self, text: str, target: str | None) -> Iterator[_Fault]:
        if len(text) > MAX_LENGTH:
            hint = "split it into several computed parameters, or use a function"
            yield _Fault("an expression has at most 1,000 characters", None, hint, "limit-exceeded")
        if not text.strip():
            yield _Fault("the expression is empty")
        code = _without_text(text)
        if macro := _MACRO.search(code):
            hint = "use `in`, or an application function"
            yield _Fault(f"`{macro[1]}` is not available: it has no memory bound", macro.start(1), hint)
        if within_has := _IN_HAS.search(code):
            hint = "give the parameter a default in the schema"
            yield _Fault("`has()` cannot be used on `params`", within_has.start(1), hint)
        for use in _PARAMS.finditer(code):
            yield from self._use_faults(use[1], use.start(), target)
        yield from self._compile_faults(text, target)

    def _use_faults(self, name: str | None, offset: int, target: str | None) -> Iterator[_Fault]:
        if target is None:
            yield _Fault("`when` cannot read `params`", offset, "it sees context, user, company, env and now")
        elif name is None:
            yield _Fault("`params` can be read only as `params.NAME`", offset)
        elif name in self._schema.secret_names:
            yield _Fault(f"an expression cannot read the secret `{name}`", offset)
        elif not (self._schema.allows(name) or name in self._inputs or self._is_for_any_agent):
            hint = did_you_mean(name, sorted([*self._schema.plain_names, *self._inputs]))
            if any(other.startswith(f"{name}-") for other in self._schema.plain_names):
                hint = "an expression cannot read a parameter whose name has a `-`"
            yield _Fault(f"there is no parameter `{name}`", offset, hint)

    def _compile_faults(self, text: str, target: str | None) -> Iterator[_Fault]:
        from profile_loader._shared import compile_expression

        try:
            program = compile_expression(
                text, {name: {"types": self._schema.types_of(name)} for name in reads(text)}
            )
        except RuntimeError as error:
            yield _translate(text, str(error))
            return
        result = program.return_type().name().partition("<")[0]
        given, wanted = (
            _RESULT_TYPES.get(result),
            ["boolean"] if target is None else self._schema.types_of(target),
        )
        if (
            result == "DYN"
            or (given == "integer" and "number" in wanted)
            or (given and given in (wanted or [given]))
        ):
            return
        words = TYPE_WORDS[given] if given else f"a {result.lower()}"
        needed = " or ".join(TYPE_WORDS[name] for name in wanted) or "a JSON value"
        cast = (
            "int"
            if (given, wanted) == ("number", ["integer"])
            else "string"
            if "string" in (wanted or ["string"])
            else None
        )
        hint = f"wrap it in `{cast}(…)`" if cast and given not in ("array", "object", "null") else None
        yield _Fault(f"this gives {words}, but `{target or 'when'}` must be {needed}", None, hint)


def _without_text(text: str) -> str:
    """The expression with its strings and comments blanked, and every position kept."""
    return _TEXT.sub(lambda match: " " * len(match[0]), text)


def reads(text: str) -> list[str]:
    return sorted({use[1] for use in _PARAMS.finditer(_without_text(text)) if use[1]})


def _translate(text: str, error: str) -> _Fault:
    if "recursion" in error.lower():
        return _Fault("the expression is nested more than 32 deep", None, None, "limit-exceeded")
    found = _CEL_ERROR.search(error)
    if found is None:
        return _Fault("this is not a valid expression")
    line, column, cause = max(int(found[1]), 1), max(int(found[2]), 1), found[3]
    offset = sum(len(earlier) + 1 for earlier in text.split("\n")[: line - 1]) + column - 1
    if overload := re.search(r"no matching overload for '(.*?)' applied to '(.*)'", cause):
        operator, operands = overload[1].replace("_", "").lstrip("@"), overload[2].replace(".(", "(")
        kinds = re.findall(r"\w+", operands)
        hint = "CEL does not mix int and double: write 12.0 for 12, or convert with double(…) or int(…)"
        is_mixed = {"int", "double"} <= set(kinds)
        other = "convert with string(…), int(…) or double(…)" if len(set(kinds)) > 1 else None
        return _Fault(f"`{operator}` does not work on {operands}", offset, hint if is_mixed else other)
    if unknown := re.search(r"undeclared reference to '([\w.]+)'", cause):
        name = unknown[1].partition(".")[0]
        offset = text.rfind(name, 0, offset + len(name)) if name in text[: offset + len(name)] else offset
        guess = (
            f"write `{_PYTHON_WORDS[name]}`"
            if name in _PYTHON_WORDS
            else did_you_mean(name, _VARIABLES + _FUNCTIONS)
        )
        return _Fault(
            f"`{name}` is not defined",
            offset,
            guess or f'write `params.{name}` for a parameter, or "{name}" for text',
        )
    if "Syntax error" not in cause:
        return _Fault("the types in this expression do not fit together", offset)
    word = re.match(r"\w+|=(?!=)", text[offset:])
    spelling = (_PYTHON_WORDS | {"=": "=="}).get(word[0]) if word else None
    message = (
        "the expression ends too soon"
        if offset >= len(text.rstrip())
        else "the expression cannot go on like this"
    )
    return _Fault(
        message, offset, f"write `{spelling}`" if spelling else "check its quotes, brackets and operators"
    )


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
                message = f"`{name}` comes from a function, and functions run after expressions"
                yield Problem(
                    "invalid-expression", message, source.place, None, (Note(sources[name].place, "set at"),)
                )
            elif not (
                name in profile.params or name in sources or name in inputs or name in profile.node.excused
            ):
                hint = "set it, give it a default in the schema, or list it under `inputs` in _agent.yaml"
                yield Problem(
                    "invalid-expression", f"this reads `{name}`, which has no value", source.place, hint
                )
    try:
        if has_edges:
            in_order(sources)
    except CycleError as error:
        names = list(reversed(error.args[1]))[:-1]
        start = names.index(min(names))
        chain = [*names[start:], *names[: start + 1]]
        notes = tuple(Note(sources[name].place, f"`{name}` is computed at") for name in chain[1:-1])
        message = f"computed values need each other: {' -> '.join(chain)}"
        yield Problem("invalid-expression", message, sources[chain[0]].place, None, notes)
