"""Types as a Python module, which needs only the standard library."""

import json
import keyword
import unicodedata
from collections.abc import Callable, Iterator
from typing import Any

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
    members_of,
    union,
)
from profile_compiler.typegen.names import RESERVED, names_of
from profile_compiler.typegen.text import header, indented, lines_of, quoted

_BASIC = {
    Basic.STRING: "str",
    Basic.INTEGER: "int",
    Basic.BIG: "int",
    Basic.NUMBER: "float",
    Basic.BOOLEAN: "bool",
    Basic.NULL: "None",
    Basic.ANY: "Any",
    Basic.NEVER: "Never",
}
_INDENT = "    "


def as_python(data: Record, agent: str) -> str:
    module = _Module(names_of(data, agent), data)
    # An alias may have a record in its union, which must be there by then.
    records = [named for named in reversed(module.names) if isinstance(named, Record)]
    in_order: list[Named] = [*records, *(named for named in module.names if isinstance(named, Alias))]
    blocks = ["\n".join(module.definition(named)) for named in in_order]
    imports = f"from typing import {', '.join(sorted(module.imports))}"
    return "\n\n\n".join([f"# {header(agent, 'python')}\n# fmt: off\n\n{imports}", *blocks]) + "\n"


class _Module:
    def __init__(self, names: dict[Named, str], data: Record) -> None:
        self.names, self._data = names, data
        self.imports: set[str] = set()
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
        """What is not defined yet is named in quotes."""
        if any(isinstance(each, Named) and each not in self._defined for each in members_of(whole)):
            return quoted(self._unquoted(whole))
        return self._union(whole, self._annotation)

    def _unquoted(self, whole: Type) -> str:
        return self._union(whole, self._unquoted)

    def _union(self, whole: Type, inside: Callable[[Type], str]) -> str:
        constants = [json.loads(each.text) for each in members_of(whole) if isinstance(each, Constant)]
        others = (self._member(each, inside) for each in members_of(whole) if not isinstance(each, Constant))
        return " | ".join(dict.fromkeys([*self._constants(constants), *others]))

    def _constants(self, values: list[Any]) -> Iterator[str]:
        """`Literal` cannot hold a float."""
        literals = [quoted(v) if isinstance(v, str) else repr(v) for v in values if not isinstance(v, float)]
        if literals:
            yield f"{self._imported('Literal')}[{', '.join(literals)}]"
        if len(literals) < len(values):
            yield "float"

    def _member(self, member: Type, inside: Callable[[Type], str]) -> str:
        match member:
            case ListOf(rest, first):
                return f"list[{inside(union([*first, rest]))}]"
            case MapOf(value):
                return f"dict[str, {inside(value)}]"
            case Basic():
                return self._imported(_BASIC[member]) if _BASIC[member] in RESERVED else _BASIC[member]
        assert isinstance(member, Named)
        return self.names[member]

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
