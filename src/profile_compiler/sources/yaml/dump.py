"""JSON values as YAML text that our own reader, and a YAML 1.1 reader too, takes for the same values."""

import io
import re
import textwrap
from dataclasses import dataclass
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode
from ruamel.yaml.representer import SafeRepresenter
from ruamel.yaml.tag import Tag

_MAY_BE_MISREAD = re.compile(r"[-+.]?[0-9].*|[“‘„”’?:].*|y|n|yes|no|on|off", re.IGNORECASE | re.DOTALL)
_SHORT_LIST = 70


@dataclass(frozen=True, slots=True)
class Style:
    indent: int = 2
    # How far a list's dashes stand to the right of its key.
    dash_offset: int = 2
    # Whether text with line breaks may be written as a `|` block.
    literals: bool = True


def block_lines(value: Any, style: Style) -> list[str]:
    """A map or a list that is not empty, from column 0."""
    node = _node(value, style.literals)
    node.flow_style = False  # type: ignore[attr-defined]
    return textwrap.dedent(_emit(node, style)).removesuffix("\n").split("\n")


def inline(value: Any, quote: str | None = None) -> str:
    """Any value on one line, fit to stand inside brackets too. `quote` is preferred for a string."""
    wrapper = SequenceNode(_tag("seq"), [_node(value, False, quote, in_brackets=True)], flow_style=True)
    text = _emit(wrapper, Style()).strip()
    return text[1:-1]


def _emit(node: Node, style: Style) -> str:
    yaml = YAML(typ="safe", pure=True)
    yaml.width = 2**31
    yaml.brace_single_entry_mapping_in_flow_sequence = True
    yaml.indent(mapping=style.indent, sequence=style.dash_offset + 2, offset=style.dash_offset)
    stream = io.StringIO()
    yaml.serialize(node, stream)
    return stream.getvalue()


def _tag(name: str) -> Tag:
    return Tag(suffix=f"tag:yaml.org,2002:{name}")


def _node(value: Any, literals: bool, quote: str | None = None, *, in_brackets: bool = False) -> Node:
    if isinstance(value, dict):
        pairs = [
            (_node(key, False, in_brackets=in_brackets), _node(item, literals, in_brackets=in_brackets))
            for key, item in value.items()
        ]
        return MappingNode(_tag("map"), pairs, flow_style=in_brackets)
    if isinstance(value, list):
        flow = in_brackets or _is_short(value)
        items = [_node(item, literals and not flow, in_brackets=flow) for item in value]
        return SequenceNode(_tag("seq"), items, flow_style=flow)
    if isinstance(value, str):
        return ScalarNode(_tag("str"), value, style=_string_style(value, literals, quote, in_brackets))
    node: Node = SafeRepresenter().represent_data(value) if not isinstance(value, float) else _float(value)
    return node


def _float(value: float) -> Node:
    # YAML 1.1 needs the dot in 1.0e+16.
    return ScalarNode(_tag("float"), re.sub(r"^(-?\d+)e", r"\1.0e", repr(value)))


def _is_short(items: list[Any]) -> bool:
    if any(isinstance(item, dict | list) or "\n" in str(item) for item in items):
        return False
    return sum(len(str(item)) + 2 for item in items) <= _SHORT_LIST


def _string_style(text: str, literals: bool, quote: str | None, in_brackets: bool) -> str | None:
    if not text.isprintable():
        lines = text.removesuffix("\n").split("\n")
        tidy = all(line.isprintable() and not line.endswith(" ") for line in lines)
        return "|" if literals and tidy and lines[0][:1].strip() and lines[-1] else '"'
    doubtful = _MAY_BE_MISREAD.fullmatch(text) or (in_brackets and ("?" in text or text.endswith(":")))
    return quote or ('"' if doubtful else None)
