"""YAML text to JSON values, straight from the C parser's events."""

from collections.abc import Mapping
from sys import intern
from typing import Any, NamedTuple, TypeAlias

import yaml
from yaml import AliasEvent, MappingEndEvent, MappingStartEvent, ScalarEvent, SequenceEndEvent

from profile_compiler.diagnostics import Place, Problem, Refusal
from profile_compiler.sources.tree import SETTINGS_FILES
from profile_compiler.sources.yaml.errors import syntax_problem
from profile_compiler.sources.yaml.events import events
from profile_compiler.sources.yaml.scalars import (
    NULL_WORDS,
    SPECIAL_STARTS,
    BadScalar,
    plain_text,
    plain_value,
)
from profile_loader._shared import has_type

MAX_DEPTH = 64
MAX_NODES = 100_000
# They list every company.
MAX_SETTINGS_NODES = 1_000_000
MAX_CHARACTERS = 20 * 1024 * 1024

# Which scalars stay as typed: True for all below here, or a map by key, where "*" is any key or item.
TextShape: TypeAlias = "bool | Mapping[str, TextShape] | None"

_TAG_PREFIX = "tag:yaml.org,2002:"
_SCALAR_TAGS = {"int": "integer", "float": "number", "bool": "boolean", "null": "null"}


def parse_yaml(path: str, text: str, as_text: TextShape = None) -> tuple[Any, list[Problem]]:
    """The document, and the faults that reading could pass over. Raises Refusal for any other."""
    reader = _Reader(path, text)
    try:
        return reader.document(as_text), reader.problems
    except yaml.YAMLError as error:
        raise Refusal(syntax_problem(path, text, error)) from None


def _narrow(shape: Any, key: str) -> Any:
    return True if shape is True else shape.get(key, shape.get("*"))


def _as_typed(text: str) -> str | None:
    return None if text in NULL_WORDS else plain_text(text)


def _measure(value: Any) -> tuple[int, int, int]:
    """Nodes, characters and depth."""
    if not isinstance(value, dict | list):
        return 1, len(value) if isinstance(value, str) else 0, 0
    parts = [_measure(part) for part in ([*value, *value.values()] if isinstance(value, dict) else value)]
    nodes, characters, depths = zip((1, 0, 0), *parts, strict=True)
    return sum(nodes), sum(characters), max(depths) + 1


class _Anchor(NamedTuple):
    value: Any
    shape: Any
    # To read it again where another shape holds: 2027 is text as a tag, and a number as a parameter.
    events: list[Any]


class _Reader:
    def __init__(self, path: str, text: str) -> None:
        self._path = path
        self._next: Any = events(text)
        self._nodes = 0
        self._max_nodes = MAX_SETTINGS_NODES if path in SETTINGS_FILES else MAX_NODES
        self._characters = len(text)
        # None while the anchored node is still open.
        self._anchors: dict[str, _Anchor | None] = {}
        # What each alias meant, by its place: a name can be anchored again further down.
        self._meanings: dict[int, _Anchor | None] = {}
        self._is_rereading = False
        self.problems: list[Problem] = []

    def document(self, shape: TextShape) -> Any:
        self._next()
        if type(self._next()) is yaml.StreamEndEvent:
            return None
        value = self._node(self._next(), shape, 1)
        self._next()
        while type(start := self._next()) is not yaml.StreamEndEvent:
            content = self._next()
            if type(content) is not ScalarEvent or content.value:
                raise self._place(start).refusal("yaml-syntax.second-document")
            self._next()
        return value

    def _place(self, event: Any) -> Place:
        return Place(self._path, at=(event.start_mark.line + 1, event.start_mark.column + 1))

    def _count(self, nodes: int, event: Any) -> None:
        self._nodes += nodes
        if self._nodes > self._max_nodes:
            raise self._place(event).refusal("limit-exceeded.yaml-nodes", limit=f"{self._max_nodes:,}")

    def _node(self, event: Any, shape: Any, depth: int) -> Any:
        if type(event) is AliasEvent:
            return self._alias(event, shape, depth)
        if event.anchor and not self._is_rereading:
            return self._anchored(event, shape, depth)
        return self._content(event, shape, depth)

    def _content(self, event: Any, shape: Any, depth: int) -> Any:
        self._count(1, event)
        kind = type(event)
        if kind is ScalarEvent:
            return self._scalar(event, shape)
        if depth > MAX_DEPTH:
            raise self._place(event).refusal("limit-exceeded.depth")
        if event.tag and event.tag not in (
            "!",
            _TAG_PREFIX + ("map" if kind is MappingStartEvent else "seq"),
        ):
            raise self._place(event).refusal("yaml-syntax.custom-tag")
        return self._mapping(event, shape, depth) if kind is MappingStartEvent else self._list(shape, depth)

    def _anchored(self, start: Any, shape: Any, depth: int) -> Any:
        seen, source = [start], self._next

        def remembering() -> Any:
            seen.append(source())
            return seen[-1]

        self._anchors[start.anchor], self._next = None, remembering
        value = self._content(start, shape, depth)
        self._anchors[start.anchor], self._next = _Anchor(value, shape, seen), source
        return value

    def _reread(self, anchor: _Anchor, shape: Any, depth: int) -> Any:
        before = self._next, self._is_rereading
        self._next, self._is_rereading = iter(anchor.events).__next__, True
        value = self._content(self._next(), shape, depth)
        self._next, self._is_rereading = before
        return value

    def _scalar(self, event: Any, shape: Any) -> Any:
        try:
            if event.tag is None:
                if event.style:
                    return event.value
                return _as_typed(event.value) if shape is True else plain_value(event.value)
            if event.tag in ("!", _TAG_PREFIX + "str"):
                return event.value
            wanted = _SCALAR_TAGS.get(event.tag.removeprefix(_TAG_PREFIX))
            if wanted is None:
                raise self._place(event).refusal("yaml-syntax.custom-tag")
            value = plain_value(event.value)
            if not has_type(value, [wanted]):
                raise self._place(event).refusal("yaml-syntax.wrong-tag", type=wanted)
            return value
        except BadScalar as bad:
            raise self._place(event).refusal(bad.args[0]) from None

    def _alias(self, event: Any, shape: Any, depth: int) -> Any:
        if event.anchor not in self._anchors:
            raise self._place(event).refusal("yaml-syntax.no-anchor")
        anchor = self._meanings.setdefault(event.start_mark.index, self._anchors[event.anchor])
        if anchor is None:
            raise self._place(event).refusal("limit-exceeded.alias-loop")
        nodes, characters, height = _measure(anchor.value)
        self._characters += characters
        if self._characters > MAX_CHARACTERS:
            raise self._place(event).refusal("limit-exceeded.alias-size")
        if depth + height - 1 > MAX_DEPTH:
            raise self._place(event).refusal("limit-exceeded.depth")
        if shape != anchor.shape:
            return self._reread(anchor, shape, depth)
        self._count(nodes, event)
        return anchor.value

    def _list(self, shape: Any, depth: int) -> list[Any]:
        items = []
        inner = shape and _narrow(shape, "*")
        while type(event := self._next()) is not SequenceEndEvent:
            items.append(self._node(event, inner, depth + 1))
        return items

    def _key(self, event: Any, start: Any, depth: int) -> str:
        if type(event) is MappingStartEvent and start.flow_style:
            raise self._place(start).refusal("yaml-syntax.double-braces")
        if type(event) is ScalarEvent and not event.style and event.value.startswith("\xa0"):
            raise self._place(event).refusal("yaml-syntax.no-break-indent")
        key = self._node(event, True, depth + 1)
        if isinstance(key, dict | list):
            raise self._place(event).refusal("yaml-syntax.key-not-text")
        return getattr(event, "value", "null") if key is None else str(key)

    def _mapping(self, start: Any, shape: Any, depth: int) -> dict[str, Any]:
        """The hot loop of a build, so the commonest keys and values are read in line."""
        result: dict[str, Any] = {}
        marks: dict[str, Any] = {}
        merged: dict[str, Any] | None = None
        next_event = self._next
        while (kind := type(key_event := next_event())) is not MappingEndEvent:
            if kind is ScalarEvent and key_event.anchor is key_event.tag and key_event.value.isascii():
                key = intern(key_event.value)  # Thousands of files repeat the same few keys.
                self._nodes += 1
            else:
                key = self._key(key_event, start, depth)
            if key in marks:
                self._duplicate(key, key_event, marks[key])
            marks[key] = key_event
            event = next_event()
            if key == "<<" and kind is ScalarEvent and not key_event.style:
                merged = self._merged(event, shape, depth)
            elif type(event) is ScalarEvent and event.anchor is event.tag:
                text = event.value
                is_text = event.style or text[:1] not in SPECIAL_STARTS
                result[key] = text if is_text else self._scalar(event, shape and _narrow(shape, key))
                self._nodes += 1
                if self._nodes > self._max_nodes:
                    self._count(0, event)
            else:
                result[key] = self._node(event, shape and _narrow(shape, key), depth + 1)
        return result if merged is None else merged | result

    def _duplicate(self, key: str, again: Any, first: Any) -> None:
        note = self._place(first).note("note.first-set")
        problem = self._place(again).error(
            "duplicate-key.merge" if key == "<<" else "duplicate-key.key", note, name=key
        )
        self.problems.append(problem)

    def _merged(self, event: Any, shape: Any, depth: int) -> dict[str, Any]:
        is_list = type(event) is yaml.SequenceStartEvent
        value = self._node(event, {"*": shape} if is_list and shape else shape, depth + 1)
        sources = value if isinstance(value, list) else [value]
        if not all(isinstance(source, dict) for source in sources):
            raise self._place(event).refusal("yaml-syntax.merge")
        return {key: item for source in reversed(sources) for key, item in source.items()}
