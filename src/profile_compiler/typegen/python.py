"""Types as a Python module, which needs only the standard library."""

import json
import keyword
import unicodedata
from collections.abc import Iterator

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
    named_in,
    union,
)
from profile_compiler.typegen.names import RESERVED, names_of
from profile_compiler.typegen.text import header, indented, lines_of, quoted

_BASIC = {
    Basic.STRING: "str",
    Basic.INTEGER: "int",
    Basic.NUMBER: "float",
    Basic.BOOLEAN: "bool",
    Basic.NULL: "None",
    Basic.ANY: "Any",
    Basic.NEVER: "Never",
}
_INDENT = "    "


def as_python(data: Record, agent: str) -> str:
    module = _Module(names_of(data, agent), data)
    blocks = ["\n".join(module.definition(named)) for named in reversed(module.names)]
    imports = f"from typing import {', '.join(sorted(module.imports))}"
    return "\n\n\n".join([f"# {header(agent, 'python')}\n# fmt: off\n\n{imports}", *blocks]) + "\n"


class _Module:
    def __init__(self, names: dict[Named, str], data: Record) -> None:
        self.names, self._data = names, data
        self.imports: set[str] = set()
        # The classes so far. An annotation that names anything else is written as text.
        self._defined: set[Named] = set()
        self._in_use = {*names.values(), *RESERVED, *_BASIC.values(), "dict", "list"}

    def definition(self, named: Named) -> Iterator[str]:
        if isinstance(named, Alias):
            yield self._alias(named, named.target)
        elif self._is_dict(named):
            yield from _comment(_with_keys_described(named))
            yield self._alias(named, MapOf(named.any_value))
        else:
            is_plain = all(map(self._is_attribute, named.fields))
            yield from self._class(named) if is_plain else self._call(named)
            self._defined.add(named)

    def _is_dict(self, record: Record) -> bool:
        """A TypedDict has no other keys. Where the schema gives those a type, they matter more."""
        if record.others is Basic.NEVER:
            return False
        return not record.fields or (record.others is not Basic.ANY and record is not self._data)

    def _is_attribute(self, key: str) -> bool:
        """Python changes some names in a class, and one that an annotation uses would be hidden."""
        is_changed = key.startswith("__") or unicodedata.normalize("NFKC", key) != key
        return key.isidentifier() and not (is_changed or keyword.iskeyword(key) or key in self._in_use)

    def _alias(self, named: Named, target: Type) -> str:
        return f"{self.names[named]}: {self._imported('TypeAlias')} = {self._annotation(target)}"

    def _class(self, record: Record) -> Iterator[str]:
        body = [*_docstring(record.description), ""] if record.description else []
        for key, field in record.fields.items():
            body += [f"{key}: {self._field(field)}", *_docstring(_about(field))]
        yield f"class {self.names[record]}({self._imported('TypedDict')}):"
        yield from indented(body if record.fields else body[:-1] or ["pass"], _INDENT)

    def _call(self, record: Record) -> Iterator[str]:
        name = self.names[record]
        yield from _comment(record.description)
        yield f'{name} = {self._imported("TypedDict")}("{name}", {{'
        for key, field in record.fields.items():
            yield from indented([*_comment(_about(field)), f"{quoted(key)}: {self._field(field)},"], _INDENT)
        yield "})"

    def _field(self, field: Field) -> str:
        annotation = self._annotation(field.type)
        return annotation if field.is_required else f"{self._imported('NotRequired')}[{annotation}]"

    def _annotation(self, whole: Type) -> str:
        return (
            self._written(whole)
            if self._defined.issuperset(named_in(whole))
            else quoted(self._written(whole))
        )

    def _written(self, whole: Type) -> str:
        match whole:
            case Basic():
                return self._imported(_BASIC[whole]) if _BASIC[whole] in RESERVED else _BASIC[whole]
            case Constant():
                return self._union((whole,))
            case Union(members):
                return self._union(members)
            case ListOf(rest, first):
                return f"list[{self._written(union([*first, rest]))}]"
            case MapOf(value):
                return f"dict[str, {self._written(value)}]"
        return self.names[whole]

    def _union(self, members: tuple[Type, ...]) -> str:
        """`Literal` cannot hold a float."""
        values = [json.loads(each.text) for each in members if isinstance(each, Constant)]
        literals = [quoted(v) if isinstance(v, str) else repr(v) for v in values if not isinstance(v, float)]
        written = [f"{self._imported('Literal')}[{', '.join(literals)}]"] if literals else []
        written += ["float"] if len(literals) < len(values) else []
        written += (self._written(each) for each in members if not isinstance(each, Constant))
        return " | ".join(dict.fromkeys(written))

    def _imported(self, name: str) -> str:
        self.imports.add(name)
        return name


def _about(field: Field) -> str:
    return f"Deprecated. {field.description}".strip() if field.is_deprecated else field.description


def _with_keys_described(record: Record) -> str:
    keys = (f"{key}: {_about(field)}" for key, field in record.fields.items() if _about(field))
    return "\n".join([record.description, *keys]).strip()


def _docstring(text: str) -> list[str]:
    escaped = "\n".join(lines_of(text)).replace("\\", "\\\\").replace('""', '"\\"')
    closing = '\n"""' if "\n" in escaped or escaped.endswith('"') else '"""'
    return f'"""{escaped}{closing}'.split("\n") if text else []


def _comment(text: str) -> list[str]:
    """After a bare `#`, a line such as `type: ignore` would speak to the checker."""
    return indented(lines_of(text), "#: ")
