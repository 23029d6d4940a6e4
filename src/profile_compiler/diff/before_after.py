"""One agent before and after, and its values in a form that is safe to show."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple, assert_never

from profile_compiler.compile.agent import CompiledAgent
from profile_compiler.compile.model import ParamPath, Resolved
from profile_compiler.compile.paths import ABSENT
from profile_compiler.compile.schema.shapes import Shape
from profile_compiler.compile.source_kinds import (
    ExpressionSource,
    FaultySource,
    FunctionSource,
    IntegrationSource,
    SecretSource,
    Source,
)
from profile_compiler.diagnostics import KeyPath
from profile_compiler.diff.findings import Cause, Finding, action_between
from profile_compiler.diff.list_items import changed_items
from profile_compiler.diff.model import HIDDEN, SECRET, Item, Items, Kind, Value
from profile_compiler.redaction import Redaction
from profile_loader._shared import Placeholder, canonical, fold

# An environment of the base, and the one that it is compared with.
EnvPair = tuple[str | None, str | None]
KEY_ORDER = "key order"


class Pair(NamedTuple):
    """A profile that is served on both sides, in one environment."""

    old: Resolved
    new: Resolved


class Delta(NamedTuple):
    path: ParamPath
    before: Value | None
    after: Value | None
    items: Items | None = None
    # Only the order of a map's keys differs. The two sides are lists of them.
    is_order: bool = False

    def finding(self, kind: Kind, subject: str, aspect: str, cause: Cause | None) -> Finding:
        aspect = ", ".join(filter(None, [aspect, KEY_ORDER if self.is_order else ""]))
        action = action_between(self.before, self.after)
        return Finding(
            kind, action, subject, aspect, self.before, self.after, cause and cause.shown, items=self.items
        )


class Sides:
    def __init__(self, old: CompiledAgent, new: CompiledAgent, later: Redaction) -> None:
        self.old, self.new = old, new
        self.redaction = later.with_earlier(new.schema, old.schema)
        # The parameters whose value changed for some profile, gathered as they are compared.
        self.moved: set[str] = set()
        # By identity, as profiles share their ancestors' values. Each is kept, so that its id stays its own.
        self._deltas: dict[tuple[str, int, int], tuple[list[Delta], Any, Any]] = {}
        self._as_written = [agent.common.settings.key_order == "written" for agent in (old, new)]
        self.reorders_all = len(set(self._as_written)) > 1
        self._shape = Shape(new.schema.links, [new.schema.parts]) if new.schema else None

    def item_key(self, path: ParamPath) -> str | None:
        return self._shape.at(path).item_key if self._shape else None

    def is_same(self, old: Any, new: Any) -> bool:
        """As they are served, so with the order of their keys where that is kept."""
        if not is_same(old, new):
            return False
        if (
            not any(self._as_written)
            or not isinstance(old, dict | list)
            or (old is new and all(self._as_written))
        ):
            return True
        return json.dumps(old, sort_keys=not self._as_written[0]) == json.dumps(
            new, sort_keys=not self._as_written[1]
        )

    def hides_field(self, source: IntegrationSource, company: str) -> bool:
        """Whether the field that a source reads is a secret of the company's record, on either side."""
        integration = fold(source.integration)
        records = (agent.common.records.get(integration, {}).get(company) for agent in (self.old, self.new))
        files = (file for record in records if record for file in record.secrets.values())
        return any(source.field in file.entries for file in files)

    def shown(self, path: KeyPath, held: Any) -> Value | None:
        """`held` is a parameter's value, a part of it, its Source, or ABSENT."""
        if held is ABSENT:
            return None
        if isinstance(held, Source):
            return self._shown_source(self.redaction.masked(path, held))
        return HIDDEN if self.redaction.hides(path, held) else Value.of(self.redaction.masked(path, held))

    def _shown_source(self, source: Source) -> Value:
        match source:
            case SecretSource():
                return SECRET
            case FaultySource():
                return Value("invalid")
            case IntegrationSource():
                return Value.of(source.terms, "integration")
            case ExpressionSource():
                is_hidden = isinstance(source.expression, Placeholder)
                return HIDDEN if is_hidden else Value.of(source.expression, "expression")
            case FunctionSource():
                is_hidden = self.redaction.hides_name(source.name)
                return HIDDEN if is_hidden else Value.of(source.terms, "function")
            case _:
                assert_never(source)

    def deltas(self, name: str, old: Any, new: Any) -> list[Delta]:
        """Where two values of a parameter differ, leaf by leaf."""
        key = name, id(old), id(new)
        if key not in self._deltas:
            found = list(self._leaves((name,), old, new))
            if found and self.redaction.hides_name(name):  # Its keys are part of the secret.
                found = [Delta((name,), self.shown((name,), old), self.shown((name,), new))]
            self._deltas[key] = found, old, new
        return self._deltas[key][0]

    def _leaves(self, path: ParamPath, old: Any, new: Any) -> Iterator[Delta]:
        if self.is_same(old, new):
            return
        olds: Any = {} if old is ABSENT else old
        news: Any = {} if new is ABSENT else new
        if isinstance(olds, dict) and isinstance(news, dict) and (olds or news):
            for key in news | olds:
                yield from self._leaves((*path, key), olds.get(key, ABSENT), news.get(key, ABSENT))
            yield from self._order(path, olds, news)
        else:
            yield self.delta(path, old, new)

    def _order(self, path: ParamPath, old: dict[str, Any], new: dict[str, Any]) -> Iterator[Delta]:
        was, now = (
            list(keys) if kept else sorted(keys)
            for keys, kept in zip((old, new), self._as_written, strict=True)
        )
        if [key for key in was if key in new] != [key for key in now if key in old]:
            yield Delta(path, self.shown(path, was), self.shown(path, now), is_order=True)

    def delta(self, path: ParamPath, old: Any, new: Any) -> Delta:
        before, after = self.shown(path, old), self.shown(path, new)
        are_lists = isinstance(old, list) and isinstance(new, list) and HIDDEN not in (before, after)
        return Delta(path, before, after, self._items(path, old, new) if are_lists else None)

    def _items(self, path: ParamPath, old: list[Any], new: list[Any]) -> Items:
        def item(items: list[Any], index: int | None) -> Value | None:
            return None if index is None else self.shown((*path, index), items[index])

        key = self.item_key(path)
        slots, is_reordered = changed_items(old, new, key, self.is_same)
        changed = tuple(Item(item(old, was), item(new, now)) for was, now in slots)
        return Items(changed, is_reordered, len(old) > sum(now is None for _, now in slots), key)

    def between(self, old: dict[str, Any], new: dict[str, Any]) -> Iterator[Delta]:
        for name, held in new.items():
            if (was := old.get(name, ABSENT)) is not held or self.reorders_all:
                yield from self.deltas(name, was, held)
        for name in sorted(old.keys() - new.keys()):
            yield from self.deltas(name, old[name], ABSENT)


def holdings(profile: Resolved) -> dict[str, Any]:
    """Each parameter's value or Source."""
    return profile.params | profile.sources if profile.sources else profile.params


def is_same(old: Any, new: Any) -> bool:
    """As JSON: Python takes true for 1."""
    if old is new:
        return True
    if isinstance(old, Source) and isinstance(new, Source):
        return old.identity == new.identity
    if type(old) is not type(new) or old != new:
        return False
    return not isinstance(old, dict | list) or canonical(old) == canonical(new)
