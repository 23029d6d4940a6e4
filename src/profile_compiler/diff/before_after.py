"""One agent before and after, and its values in a form that is safe to show."""

import json
from collections.abc import Iterator
from functools import cache, partial
from typing import Any, NamedTuple, assert_never

from profile_compiler.compile.agent import CompiledAgent
from profile_compiler.compile.layers import Layer, patches_of
from profile_compiler.compile.model import ParamPath, Resolved
from profile_compiler.compile.paths import ABSENT
from profile_compiler.compile.source_kinds import (
    ExpressionSource,
    FaultySource,
    FunctionSource,
    IntegrationSource,
    SecretSource,
    Source,
)
from profile_compiler.compile.stack import Always
from profile_compiler.diagnostics import KeyPath
from profile_compiler.diff.findings import Cause, Finding, action_between
from profile_compiler.diff.list_items import changed_items
from profile_compiler.diff.model import HIDDEN, SECRET, Item, Items, Kind, Value
from profile_compiler.redaction import Redaction
from profile_loader._shared import Placeholder, canonical, fold

# An environment of the base, and the one that it is compared with.
EnvPair = tuple[str | None, str | None]
# For each side, whether maps are served with their keys in the order written.
Order = tuple[bool, bool]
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
        finding = Finding(kind, action, subject, aspect, self.before, self.after, cause and cause.shown)
        return finding._replace(items=self.items, path=self.path)


class Sides:
    def __init__(self, old: CompiledAgent, new: CompiledAgent, later: Redaction) -> None:
        self.old, self.new = old, new
        self.redaction = later.with_earlier(new.schema, old.schema)
        # The parameters whose value changed for some profile, gathered as they are compared.
        self.moved: set[str] = set()
        # By identity, as profiles share their ancestors' values. Each is kept, so that its id stays its own.
        self._deltas: dict[tuple[str, int, int, Order], tuple[list[Delta], Any, Any]] = {}
        self._order: Order = old.common.settings.keeps_order, new.common.settings.keeps_order
        self.reorders_all = len(set(self._order)) > 1
        self._ordered_names = cache(_ordered_names)
        self.names_in = cache(_names_in)
        self._shape = new.schema.shape if new.schema else None

    def item_key(self, path: ParamPath) -> str | None:
        return self._shape.at(path).item_key if self._shape else None

    def is_same(self, old: Any, new: Any, order: Order | None = None) -> bool:
        """As they are served, so with the order of their keys where that is kept."""
        was_kept, is_kept = order or self._order
        if not is_same(old, new):
            return False
        if not (was_kept or is_kept) or not isinstance(old, dict | list):
            return True
        if old is new and was_kept and is_kept:
            return True
        return json.dumps(old, sort_keys=not was_kept) == json.dumps(new, sort_keys=not is_kept)

    def order_of(self, pair: Pair, name: str) -> Order:
        was, now = (name in self._ordered_names(profile) for profile in pair)
        return was or self._order[0], now or self._order[1]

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

    def deltas(self, name: str, old: Any, new: Any, pair: Pair | None = None) -> list[Delta]:
        """Where two values of a parameter differ, leaf by leaf."""
        order = self.order_of(pair, name) if pair and isinstance(new, dict | list) else self._order
        key = name, id(old), id(new), order
        if key not in self._deltas:
            path = next((held.path for held in (new, old) if isinstance(held, Source)), (name,))
            found = list(self._leaves(path, old, new, order))
            if found and self.redaction.hides_name(name):  # Its keys are part of the secret.
                found = [self.delta(path, old, new)]
            self._deltas[key] = found, old, new
        return self._deltas[key][0]

    def _leaves(self, path: ParamPath, old: Any, new: Any, order: Order) -> Iterator[Delta]:
        if self.is_same(old, new, order):
            return
        olds: Any = {} if old is ABSENT else old
        news: Any = {} if new is ABSENT else new
        are_maps = isinstance(olds, dict) and isinstance(news, dict) and (olds or news)
        hides_keys = any(self.redaction.hides_keys(path, side) for side in (old, new))
        if are_maps and not hides_keys and not self.redaction.is_in_nested_secret(path):
            for key in news | olds:
                yield from self._leaves((*path, key), olds.get(key, ABSENT), news.get(key, ABSENT), order)
            yield from self._reordered(path, olds, news, order)
        else:
            yield self.delta(path, old, new, order)

    def _reordered(
        self, path: ParamPath, old: dict[str, Any], new: dict[str, Any], order: Order
    ) -> Iterator[Delta]:
        was, now = (
            list(keys) if kept else sorted(keys) for keys, kept in zip((old, new), order, strict=True)
        )
        if [key for key in was if key in new] != [key for key in now if key in old]:
            yield Delta(path, self.shown(path, was), self.shown(path, now), is_order=True)

    def delta(self, path: ParamPath, old: Any, new: Any, order: Order | None = None) -> Delta:
        before, after = self.shown(path, old), self.shown(path, new)
        are_lists = isinstance(old, list) and isinstance(new, list) and HIDDEN not in (before, after)
        return Delta(path, before, after, self._items(path, old, new, order) if are_lists else None)

    def _items(self, path: ParamPath, old: list[Any], new: list[Any], order: Order | None) -> Items:
        def item(items: list[Any], index: int | None) -> Value | None:
            return None if index is None else self.shown((*path, index), items[index])

        key = self.item_key(path)
        slots, is_reordered = changed_items(old, new, key, partial(self.is_same, order=order))
        changed = tuple(Item(item(old, was), item(new, now)) for was, now in slots)
        return Items(changed, is_reordered, len(old) > sum(now is None for _, now in slots), key)

    def between(self, old: dict[str, Any], new: dict[str, Any], pair: Pair | None = None) -> Iterator[Delta]:
        """`pair` has the profiles that they belong to."""
        for name, held in new.items():
            if (was := old.get(name, ABSENT)) is not held or self.reorders_all:
                yield from self.deltas(name, was, held, pair)
        for name in sorted(old.keys() - new.keys()):
            yield from self.deltas(name, old[name], ABSENT)

    def of_pair(self, pair: Pair) -> Iterator[Delta]:
        """For a run that gets no overlay or variant."""
        return self.between(holdings(pair.old), holdings(pair.new), pair)


def _names_in(layer: Layer | Always) -> frozenset[str]:
    return frozenset(name for section in layer.sections.values() for name in section.names)


def _ordered_names(profile: Resolved) -> frozenset[str]:
    """Those that a JSON file feeds, in any run."""
    files = (step for patch in patches_of(profile.layers) for step in patch.section.files)
    return profile.ordered_names().union(step.path[0] for step in files if step.file.has_order)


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
