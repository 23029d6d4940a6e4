"""CEL expressions. The compiler checks them in the same environment that runs them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from cel_expr_python import cel

from .._errors import ComputedError
from .json_types import Placeholder, as_json, conform_computed, has_type
from .mentions import context_parts, only

# CEL has no memory bound, and comprehensions are what lets a short expression grow without one.
_CONFIG = "stdlib:\n  exclude_macros: [all, exists, exists_one, map, filter]\n"
_MAP = cel.Type.Map(cel.Type.STRING, cel.Type.DYN)
_CEL_TYPES = {
    "string": cel.Type.STRING,
    "integer": cel.Type.INT,
    "number": cel.Type.DOUBLE,
    "boolean": cel.Type.BOOL,
    "array": cel.Type.List(cel.Type.DYN),
    "object": _MAP,
}
_CALLER_VARIABLES = {
    "context": _MAP,
    "user": cel.Type.DYN,
    "company": cel.Type.DYN,
    "env": cel.Type.DYN,
    "now": cel.Type.TIMESTAMP,
}
_MISSING_KEY = re.compile(r'Key not found in map : "?(.*?)"?$|no_such_key|No such key', re.DOTALL)
# Without a plain name after the dot, a mention can reach the whole of `params` or `context`.
_MENTION = re.compile(r"\b(params|context)\b(?=\s*\.\s*(\w+))?")
_UNREADABLE = "is not a value that an expression can read"
MAX_RESULT_BYTES = 1_000_000
_MAX_READ_BYTES = 10_000_000
_ITEM_BYTES = 100  # About what an item of a list or map costs on its way through CEL.


def compile_expression(source: str, parameters: Mapping[str, Mapping[str, Any]]) -> Any:
    """Raises RuntimeError, in CEL's words, when the expression is not valid."""
    variables = dict(_CALLER_VARIABLES)
    for name, spec in parameters.items():
        types = spec.get("types", ())
        variables[f"params.{name}"] = (
            _CEL_TYPES.get(types[0], cel.Type.DYN) if len(types) == 1 else cel.Type.DYN
        )
    return cel.NewEnv(config=cel.NewEnvConfigFromYaml(_CONFIG), variables=variables).compile(source)


def _fits(value: Any, depth: int = 0) -> bool:
    """Whether CEL can hold this JSON value. It fails every read of a map that has one which it cannot."""
    if isinstance(value, dict | list):
        parts = [*value, *value.values()] if isinstance(value, dict) else value
        return depth <= 64 and all(_fits(part, depth + 1) for part in parts)
    if isinstance(value, str):
        return value.isascii() or not re.search("[\ud800-\udfff]", value)
    return not isinstance(value, int) or -(2**63) <= value < 2**63


def _readable(values: Mapping[str, Any], specs: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
    """The values that CEL can read, as plain JSON of their declared types."""
    readable: dict[str, Any] = {}
    for name, value in values.items():
        with suppress(ValueError, RecursionError):
            plain = as_json({name: value})
            if name in specs:
                plain[name] = _as_declared(plain[name], specs[name])
            if _fits(plain):
                readable |= plain
    return readable


def _as_declared(value: Any, spec: Mapping[str, Any]) -> Any:
    """CEL has no int × double, so a `number` is a double even where it was written as 5."""
    types = spec.get("types", ())
    if type(value) is int and "number" in types and abs(value) < 1e308:
        return float(value)
    if type(value) is float and "integer" in types and "number" not in types and value.is_integer():
        return int(value)
    if isinstance(value, list):
        return [_as_declared(item, spec.get("items", {})) for item in value]
    if isinstance(value, dict):
        known, others = spec.get("properties", {}), spec.get("others", {})
        return {key: _as_declared(item, known.get(key, others)) for key, item in value.items()}
    return value


def _size(value: Any, item_bytes: int = 1) -> int:
    """With one byte an item, a lower bound on a value's length as JSON."""
    if isinstance(value, dict):
        return 1 + sum(item_bytes + _size(part, item_bytes) for item in value.items() for part in item)
    if isinstance(value, list):
        return 1 + sum(item_bytes + _size(item, item_bytes) for item in value)
    return len(value.encode(errors="replace")) if isinstance(value, str) else 1


def _with_sorted_keys(value: Any) -> Any:
    """CEL's maps have another order in each process, and a template would show it."""
    if isinstance(value, dict):
        return {key: _with_sorted_keys(value[key]) for key in sorted(value, key=str)}
    return list(map(_with_sorted_keys, value)) if isinstance(value, list) else value


def _reads_too_much(source: str, variables: dict[str, dict[str, Any]]) -> bool:
    """Every mention can copy its value into the result, and nothing stops CEL once it has begun."""
    total = 0
    for (variable, key), count in Counter(_MENTION.findall(source)).items():
        total += count * _size(variables[variable].get(key) if key else variables[variable], _ITEM_BYTES)
        if total > _MAX_READ_BYTES:
            return True
    return False


def _in_our_words(failure: str) -> str:
    """CEL says the same of a misspelt time zone as of a system that has none."""
    if failure != "Invalid timezone":
        return failure
    if compile_expression('timestamp(0).getHours("Europe/Paris")', {}).eval().type().name() != "ERROR":
        return 'there is no such time zone; write one like "Europe/Paris" or "+02:00"'
    return "this system has no time zone data; install its tzdata package, or set TZDIR to a zoneinfo folder"


class Evaluator:
    def __init__(self, parameters: Mapping[str, Mapping[str, Any]]) -> None:
        self._parameters = parameters
        self._programs: dict[str, Any] = {}

    def holds(self, overlay: str, condition: str, caller: dict[str, Any]) -> bool:
        what = f"the condition of the overlay {overlay!r}"
        value, failure = self._run(what, condition, (), caller, {})
        if _MISSING_KEY.search(failure or ""):
            return False
        if failure or type(value) is not bool:
            raise ComputedError(f"{what} failed: {failure or 'it is not true or false'}")
        return value

    def value(self, source: dict[str, Any], params: dict[str, Any], caller: dict[str, Any]) -> Any:
        """The result, as its parameter declares it. A placeholder, if it reads one."""
        if any(type(params.get(name)) is Placeholder for name in source["reads"]):
            return Placeholder("<computed at run time>")
        types = self._parameters.get(source["name"], {}).get("types", ())
        return conform_computed(source["name"], self.compute(source, params, caller), types)

    def compute(self, source: dict[str, Any], params: dict[str, Any], caller: dict[str, Any]) -> Any:
        what = f"the expression for {source['name']!r}"
        inputs = self._inputs(what, {name: params[name] for name in source["reads"] if name in params})
        value, failure = self._run(what, source["expression"], source["reads"], caller, inputs)
        if failure:
            absent = [name for name in source["reads"] if name not in params]
            raise ComputedError(f"{what} failed: {f'this run has no {absent[0]!r}' if absent else failure}")
        if _size(value) > MAX_RESULT_BYTES:
            raise ComputedError(f"{what} gave more than 1 MB")
        return _with_sorted_keys(value)

    def _inputs(self, what: str, params: dict[str, Any]) -> dict[str, Any]:
        inputs = _readable(params, self._parameters)
        for name in params:
            if name not in inputs:
                raise ComputedError(f"{what} failed: params.{name} {_UNREADABLE}")
            types = self._parameters.get(name, {}).get("types", ())
            if not has_type(inputs[name], types):
                raise ComputedError(f"{what} needs {name!r} to be of type {' or '.join(types)}")
        return inputs

    def _run(
        self, what: str, source: str, reads: Iterable[str], caller: dict[str, Any], inputs: dict[str, Any]
    ) -> tuple[Any, str | None]:
        """The value, or why there is none."""
        mentioned = only(context_parts(source), caller["context"])
        context = _readable(mentioned, {})
        if _reads_too_much(source, {"params": inputs, "context": context}):
            raise ComputedError(f"{what} reads more than 10 MB")
        named = {f"params.{name}": value for name, value in inputs.items()}
        try:
            result = self._program(source, reads).eval(data=caller | named | {"context": context})
            value = result.plain_value()
        except (RuntimeError, ValueError, OverflowError) as error:
            raise ComputedError(f"{what} failed: {error}") from None
        if result.type().name() != "ERROR":
            return value, None
        missing = _MISSING_KEY.search(str(value))
        if missing and missing[1] in mentioned.keys() - context.keys():
            return None, f"context.{missing[1]} {_UNREADABLE}"
        return None, _in_our_words(re.sub(r"^[A-Z_]+: ", "", str(value)))

    def _program(self, source: str, reads: Iterable[str]) -> Any:
        if source not in self._programs:
            declared = {name: self._parameters.get(name, {}) for name in reads}
            self._programs[source] = compile_expression(source, declared)
        return self._programs[source]
