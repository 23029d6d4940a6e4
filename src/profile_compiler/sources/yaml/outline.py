"""Where each key and value of a YAML text stands, as offsets into the text."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

import yaml

from profile_compiler.sources.yaml.events import events

_LINE_BREAK = re.compile("\r\n|\r|\n")
# The scanner would break lines at these; to the compiler they are ordinary characters.
_OLD_BREAK = re.compile("[\x85\u2028\u2029]")


@dataclass(slots=True)
class Entry:
    """A key with its value, or an item of a list."""

    key: str | None
    is_merge: bool
    start: int
    column: int
    # Just after the `:` or the `-`.
    lead: int
    value: "Node"
    # Inside brackets: the comma that follows.
    comma: int | None = None


@dataclass(slots=True)
class Node:
    kind: Literal["scalar", "alias", "map", "list"]
    start: int
    end: int
    # A scalar's quote, `|` or `>`; "flow" for a map or a list in brackets.
    style: str = ""
    anchor: str | None = None
    text: str = ""
    target: "Node | None" = None
    entries: list[Entry] = field(default_factory=list)

    @property
    def is_block(self) -> bool:
        return self.style != "flow" if self.kind in ("map", "list") else self.style in ("|", ">")

    def walk(self) -> Iterator["Node"]:
        yield self
        for entry in self.entries:
            yield from entry.value.walk()


def outline(text: str) -> Node | None:
    """The first document of a text that is known to parse."""
    return _Outliner(text).document()


class _Outliner:
    def __init__(self, text: str) -> None:
        self._text = text
        self._line_starts = [0, *(found.end() for found in _LINE_BREAK.finditer(text))]
        self._anchors: dict[str, Node] = {}
        self._leads: list[int] = []
        self._commas: list[int] = []
        for token in yaml.scan(_OLD_BREAK.sub("x", text), yaml.CBaseLoader):
            if isinstance(token, yaml.ValueToken | yaml.BlockEntryToken):
                self._leads.append(self._offset(token.end_mark))
            elif isinstance(token, yaml.FlowEntryToken):
                self._commas.append(self._offset(token.start_mark))
        self._events: Iterator[Any] = iter(events(text), None)

    def document(self) -> Node | None:
        first = next((event for event in self._events if isinstance(event, yaml.NodeEvent)), None)
        return None if first is None else self._node(first)

    def _offset(self, mark: Any) -> int:
        if mark.line >= len(self._line_starts):
            return len(self._text)
        return int(self._line_starts[mark.line] + mark.column)

    def _column(self, offset: int) -> int:
        return offset - self._line_starts[bisect_right(self._line_starts, offset) - 1]

    def _node(self, event: Any) -> Node:
        start, end = self._offset(event.start_mark), self._offset(event.end_mark)
        if isinstance(event, yaml.AliasEvent):
            target = self._anchors[str(event.anchor)]
            return Node("alias", start, end, text=target.text, target=target)
        if isinstance(event, yaml.ScalarEvent):
            node = Node("scalar", start, end, event.style or "", event.anchor, event.value)
            if node.is_block:
                node.end = self._end_of_block_scalar(node)
        else:
            node = self._collection(event, start)
        if event.anchor:
            self._anchors[event.anchor] = node
        return node

    def _end_of_block_scalar(self, node: Node) -> int:
        """The parser counts the blank lines after it in, and only `|+` has a use for them."""
        source = self._text[node.start : node.end]
        if node.text.endswith("\n\n") or node.text == "\n":
            return node.start + len(re.sub(r"(\r\n|\r|\n) *\Z", "", source))
        return node.start + len(source.rstrip())

    def _collection(self, opening: Any, start: int) -> Node:
        is_map = isinstance(opening, yaml.MappingStartEvent)
        style = "flow" if opening.flow_style else ""
        node = Node("map" if is_map else "list", start, start, style, opening.anchor)
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            node.entries.append(self._pair(event) if is_map else self._item(event, node.is_block))
        if node.is_block or self._offset(event.start_mark) == self._offset(event.end_mark):
            # The second is `[a: 1]`, a map with no brackets of its own.
            node.end = node.entries[-1].value.end
        else:
            node.end = self._offset(event.end_mark)
        if not node.is_block:
            for entry in node.entries:
                index = bisect_left(self._commas, entry.value.end)
                if index < len(self._commas) and self._commas[index] < node.end:
                    entry.comma = self._commas[index]
        return node

    def _lead(self, value: Node) -> int:
        index = bisect_right(self._leads, value.start)
        return self._leads[index - 1] if index else 0

    def _pair(self, event: Any) -> Entry:
        key = self._node(event)
        value = self._node(next(self._events))
        is_merge = key.kind == "scalar" and key.text == "<<" and not key.style
        start = key.start
        before = self._text[start - min(self._column(start), 2) : start]
        if before == "? ":
            start -= 2
        return Entry(key.text, is_merge, start, self._column(start), self._lead(value), value)

    def _item(self, event: Any, is_block: bool) -> Entry:
        value = self._node(event)
        lead = self._lead(value) if is_block else value.start
        start = lead - 1 if is_block else lead
        return Entry(None, False, start, self._column(start), lead, value)
