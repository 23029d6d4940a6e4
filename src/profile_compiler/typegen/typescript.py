"""Types as a TypeScript module, which imports nothing."""

import json
import re
from collections.abc import Iterator

from profile_compiler.typegen.big_integers import is_big
from profile_compiler.typegen.model import (
    Alias,
    Basic,
    Constant,
    Field,
    ListOf,
    MapOf,
    Named,
    Record,
    Type,
    Union,
)
from profile_compiler.typegen.names import names_of
from profile_compiler.typegen.text import header, indented, lines_of, quoted

_BASIC = {Basic.INTEGER: "number", Basic.ANY: "unknown"}
_ESCAPE = "\\u{{{:x}}}"


def as_typescript(data: Record, agent: str) -> str:
    module = _Module(names_of(data, agent))
    blocks = ["\n".join(module.definition(named)) for named in module.names]
    return "\n\n".join([f"// {header(agent, 'typescript')}", *blocks]) + "\n"


class _Module:
    """An interface would not fit `Record<string, unknown>`, which libraries ask for. A `type` does."""

    def __init__(self, names: dict[Named, str]) -> None:
        self.names = names

    def definition(self, named: Named) -> Iterator[str]:
        if isinstance(named, Alias):
            yield f"export type {self.names[named]} = {self._written(named.target)};"
        else:
            yield from _comment(named.description)
            yield f"export type {self.names[named]} = {self._record(named)};"

    def _record(self, record: Record) -> str:
        lines = [line for key, field in record.fields.items() for line in self._field(key, field)]
        parts = ["\n".join(["{", *indented(lines, "  "), "}"])] if lines else []
        parts += [] if record.others is Basic.NEVER else [self._written(MapOf(record.any_value))]
        return " & ".join(parts) or "Record<never, never>"

    def _field(self, key: str, field: Field) -> Iterator[str]:
        name = key if re.fullmatch(r"[A-Za-z_$][A-Za-z0-9_$]*", key) else quoted(key, _ESCAPE)
        yield from _comment(field.description, ["@deprecated"] if field.is_deprecated else [])
        yield f"{name}{'' if field.is_required else '?'}: {self._written(field.type)};"

    def _written(self, whole: Type) -> str:
        match whole:
            case Basic():
                return _BASIC.get(whole, whole.value)
            case Constant():
                return _constant(whole)
            case Union(members):
                return " | ".join(dict.fromkeys(map(self._written, members)))
            case ListOf():
                return self._tuple(whole) if whole.first else f"{self._grouped(whole.rest)}[]"
            case MapOf(value):
                return f"{{ [key: string]: {self._written(value)} }}"
        return self.names[whole]

    def _tuple(self, whole: ListOf) -> str:
        items = [*map(self._written, whole.first[: whole.least])]
        items += (f"{self._grouped(each)}?" for each in whole.first[whole.least :])
        items += [] if whole.rest is Basic.NEVER else [f"...{self._grouped(whole.rest)}[]"]
        return f"[{', '.join(items)}]"

    def _grouped(self, whole: Type) -> str:
        return f"({self._written(whole)})" if isinstance(whole, Union) else self._written(whole)


def _constant(constant: Constant) -> str:
    value = json.loads(constant.text)
    if isinstance(value, str):
        return quoted(value, _ESCAPE)
    return f"{value}n" if is_big(value) else constant.text


def _comment(text: str, tags: list[str] | None = None) -> list[str]:
    """`*/` would end it, and a word such as `@ts-ignore` would speak to the checker."""
    lines = [re.sub(r"(?<!\w)@", r"\\@", line.replace("*/", "*\\/")) for line in lines_of(text)] + (
        tags or []
    )
    if len(lines) > 1:
        return ["/**", *indented(lines, " * "), " */"]
    return [f"/** {line} */" for line in lines]
