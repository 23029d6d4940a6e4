"""A box for one value that an application passes or gives. Its type is the schema's, or a visible choice."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from profile_compiler.compile.model import ParamPath
from profile_compiler.compile.paths import ABSENT
from profile_compiler.ui.form.controls import Ambiguous, Mistyped, as_sent, parse_json, parse_number
from profile_loader._shared import canonical, has_type, type_name

KINDS = {
    "text": "Text",
    "number": "Number",
    "boolean": "Yes or no",
    "list": "List",
    "json": "JSON",
    "null": "Nothing",
}
_KIND_OF_TYPE = {"string": "text", "integer": "number", "array": "list", "object": "json"}
_TRUTHS = {"true": True, "yes": True, "false": False, "no": False}
_MOST_KEYS = 16
_MOST_SUGGESTIONS = 50


def box_name(group: str, path: ParamPath) -> str:
    """Its argument in the address. A key may itself hold a dot."""
    return ".".join([group, *(key.replace("%", "%25").replace(".", "%2E") for key in path)])


def path_in(name: str) -> ParamPath:
    return tuple(map(unquote, name.split(".", _MOST_KEYS)[1:]))


def _kind_of(json_type: str) -> str:
    return _KIND_OF_TYPE.get(json_type, json_type)


@dataclass(frozen=True)
class Box:
    group: str
    path: ParamPath
    label: str
    # The JSON types that a schema allows. Empty when none says.
    types: Sequence[str] = ()
    item_types: Sequence[str] = ()
    # Values that a schema lists, or that a condition compares it with.
    examples: Sequence[Any] = ()
    help: str | None = None

    @property
    def name(self) -> str:
        return box_name(self.group, self.path)

    @property
    def kinds(self) -> list[str]:
        allowed = set(map(_kind_of, self.types))
        return [kind for kind in KINDS if kind in allowed or not allowed]

    def kind(self, form: Mapping[str, str]) -> str:
        """The one that is chosen; at first, that of its examples."""
        likely = [_kind_of(type_name(each)) for each in self.examples[:1]]
        return next(each for each in [form.get(f"as.{self.name}", ""), *likely, *KINDS] if each in self.kinds)

    @property
    def suggestions(self) -> list[str]:
        examples = [True, False] if self.kinds == ["boolean"] else self.examples[:_MOST_SUGGESTIONS]
        return list(dict.fromkeys(each if isinstance(each, str) else canonical(each) for each in examples))

    def value(self, form: Mapping[str, str]) -> Any:
        """ABSENT if it is empty. Raises Mistyped."""
        kind, text = self.kind(form), as_sent(form.get(self.name, ""))
        if kind == "null" and len(self.kinds) > 1:
            return None
        return _read(text, kind, self.types, self.item_types) if text.strip() else ABSENT

    def doubt(self, form: Mapping[str, str]) -> str | None:
        """For text that reads like a value of another kind, which could have been chosen."""
        try:
            meant = _kind_of(type_name(parse_json(form.get(self.name, ""))))
        except Mistyped:
            return None
        is_doubtful = self.kind(form) == "text" != meant and meant in self.kinds
        return f"This is passed as text. If it is not text, choose {KINDS[meant]}." if is_doubtful else None


def _read(text: str, kind: str, types: Sequence[str], item_types: Sequence[str] = ()) -> Any:
    if kind == "text":
        return text
    if kind == "number":
        return _number(text.strip(), is_whole="integer" in types)
    if kind == "boolean":
        return _truth(text.strip().lower())
    if kind == "list" and not text.lstrip().startswith(("[", "{")):
        return _items(text, item_types)
    if not has_type(value := parse_json(text), ["array"] if kind == "list" else types):
        example = '["a", "b"]' if kind == "list" else '{"name": "value"}'
        raise Mistyped(f"Write it like `{example}`.")
    return value


def _number(text: str, is_whole: bool) -> int | float:
    try:
        number = parse_number(text, is_whole)
    except Ambiguous as doubt:
        raise Mistyped(f"{doubt} Write {' or '.join(map(str, doubt.readings))}.") from None
    if is_whole and number != int(number):
        raise Mistyped("Write a whole number.")
    return int(number) if is_whole else number


def _truth(text: str) -> bool:
    if text not in _TRUTHS:
        raise Mistyped("Write `true` or `false`.")
    return _TRUTHS[text]


def _items(text: str, types: Sequence[str]) -> list[Any]:
    """Each on its line, or else between commas."""
    kind = _kind_of(types[0]) if len(types) == 1 else "text"
    items = text.split("\n" if "\n" in text.strip() else ",")
    return [_read(item.strip(), kind, types) for item in items if item.strip()]
