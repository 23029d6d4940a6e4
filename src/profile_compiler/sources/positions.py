"""Where in a file each value is. This runs only for files that a message points to."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import Any, NamedTuple

import yaml

from profile_compiler.diagnostics import Place, Refusal
from profile_compiler.sources.documents import json_as_yaml, read_document, read_text
from profile_compiler.sources.tree import Tree
from profile_compiler.sources.yaml.events import events


class Span(NamedTuple):
    line: int
    column: int
    text: str


@dataclass(slots=True)
class _Node:
    start: int
    end: int
    is_block: bool = False
    value: str | None = None
    children: dict[str, tuple["_Node | None", "_Node"]] = field(default_factory=dict)
    # Entries that a duplicate key or a merge hides. They are still on the page.
    hidden: list[tuple["_Node | None", "_Node"]] = field(default_factory=list)
    anchor: "_Node | None" = None


class Positions:
    """One file. If it is missing or does not parse, every path is at its start."""

    def __init__(self, tree: Tree, path: str) -> None:
        self.text = ""
        self._root: _Node | None = None
        try:
            self.text = read_text(tree, path)
            if path.endswith((".json", ".yaml", ".yml")):
                read_document(tree, path, [])
                self._root = _index(json_as_yaml(self.text) if path.endswith(".json") else self.text)
        except (Refusal, yaml.YAMLError):
            pass
        self.lines = self.text.split("\n")
        self._line_starts = [0, *accumulate(len(line) + 1 for line in self.lines[:-1])]

    @property
    def parses(self) -> bool:
        """As entries. A file that is one long text may be a pasted key."""
        return self._root is not None and self._root.value is None

    def span(self, place: Place) -> Span:
        """A path that goes further than the file does gives the nearest key that is there."""
        if place.at is not None:
            line, column = place.at
            rest = self.lines[line - 1][column - 1 :] if line <= len(self.lines) else ""
            return Span(line, column, re.split(r"""(?<=.)[^\w."'-]""", rest)[0])
        key, node, is_exact = None, self._root, True
        for step in place.path:
            if node is None or str(step) not in node.children:
                is_exact = node is not None and node.value is not None and step == 0
                break
            key, node = node.children[str(step)]
        if node is None or node is self._root and node.value is None:
            line, column = self._position(node.start) if node else (1, 1)
            return Span(line, column, self.lines[line - 1][column - 1 :].partition(":")[0].rstrip())
        if key is not None and (place.key or node.is_block or node.start == node.end or not is_exact):
            node = key
        elif place.offset is not None and node.value:
            start = self._inside(node.anchor or node, place.offset)
            return Span(*self._position(start), self.text[start : start + 1])
        return Span(*self._position(node.start), self.text[node.start : node.end].partition("\n")[0])

    def _inside(self, node: _Node, offset: int) -> int:
        """Follows a string's characters through the quotes, escapes and line folds around them."""
        index = node.start
        if self.text[index] in "|>":
            index = self.text.find("\n", index)
        elif self.text[index] in "'\"":
            index += 1
        found = index
        value = node.value or ""
        for character in "".join(value[:offset].split()) + value[offset:].lstrip()[:1]:
            if (at := self.text.find(character, index, node.end)) >= 0:
                found, index = at, at + 1
        return found

    def columns_under(self, is_wanted: Callable[[str], bool]) -> dict[int, list[range]]:
        """By line: each entry whose key passes a test, and whatever shares an anchor with one."""
        found: dict[int, list[range]] = {}

        def add(start: int, end: int) -> None:
            for line in range(self._position(start)[0], self._position(max(start, end - 1))[0] + 1):
                before = self._line_starts[line - 1] - 1
                found.setdefault(line, []).append(range(start - before, end - before))

        for start, end in set(_entries(self._root, is_wanted, False)) if self._root else ():
            add(start, end)
        for alias, anchor in _aliases(self._root) if self._root and found else ():
            line, column = self._position(anchor.start)
            if any(column in columns for columns in found.get(line, ())):
                add(alias.start, alias.end)
        return found

    def _position(self, index: int) -> tuple[int, int]:
        line = bisect_right(self._line_starts, index)
        return line, index - self._line_starts[line - 1] + 1


def _aliases(node: _Node) -> Iterator[tuple[_Node, _Node]]:
    if node.anchor:
        yield node, node.anchor
    else:
        for _, child in (*node.children.values(), *node.hidden):
            yield from _aliases(child)


def _entries(node: _Node, is_wanted: Callable[[str], bool], is_inside: bool) -> Iterator[tuple[int, int]]:
    if is_inside and node.anchor:
        yield node.anchor.start, node.anchor.end
    for key, child in (*node.children.values(), *node.hidden):
        is_hit = key is not None and is_wanted(key.value or "")
        if key is not None and is_hit:
            yield key.start, max(child.end, key.end)
        yield from _entries(child, is_wanted, is_inside or is_hit)


def _index(text: str) -> _Node:
    next_event = events(text)
    anchors: dict[str, _Node] = {}

    def read(event: Any) -> _Node:
        node = _Node(event.start_mark.index, event.end_mark.index)
        if isinstance(event, yaml.AliasEvent):
            target = anchors[event.anchor or ""]
            return replace(target, start=node.start, end=node.end, is_block=False, anchor=target)
        if isinstance(event, yaml.ScalarEvent):
            node.value = event.value
        else:
            node.is_block = not event.flow_style
            while not isinstance(inner := next_event(), yaml.CollectionEndEvent):
                key = read(inner) if isinstance(event, yaml.MappingStartEvent) else None
                child = read(next_event() if key else inner)
                _adopt(node, key, child)
                node.end = child.end
            node.end = node.end if node.is_block or inner.end_mark is None else inner.end_mark.index
        if event.anchor:
            anchors[event.anchor] = node
        return node

    next_event()
    return _Node(0, 0) if isinstance(next_event(), yaml.StreamEndEvent) else read(next_event())


def _adopt(node: _Node, key: _Node | None, child: _Node) -> None:
    name = str(len(node.children)) if key is None else key.value or ""
    if name in node.children:
        node.hidden.append(node.children[name])
    if name == "<<":
        node.hidden.append((key, child))
        items = [item for item_key, item in child.children.values() if item_key is None]
        for source in items or [child]:
            node.children = source.children | node.children
    else:
        node.children[name] = key, child
