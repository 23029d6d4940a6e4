"""What format 2 does with profiles: each is a base and steps, and each company's are in a part of its own."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from profile_compiler.compile.difference import Difference
from profile_compiler.compile.model import Node, Resolved
from profile_compiler.compile.pool import Pool
from profile_compiler.compile.stack import Stack
from profile_loader._shared import canonical

_VALUES = ("params", "long", "order", "layers")
_SOURCES = ("secrets", "integrations", "computed")
_KEY = re.compile(r'"([0-9a-f]{32})"')
Stored = dict[str, Any]


class _Content(NamedTuple):
    params: dict[str, Any]
    layers: list[str]
    # The parameters that keep their keys' order, where the others do not.
    ordered: frozenset[str]


class _Base(NamedTuple):
    name: str
    content: _Content
    stored: Stored
    company: str | None


class Compactor:
    """`layer_keys` stores a stack's layers, and gives their keys."""

    def __init__(self, pool: Pool, layer_keys: Callable[[Stack], list[str]]) -> None:
        self._pool, self._layer_keys, self._difference = pool, layer_keys, Difference(pool)
        self._bases: dict[tuple[Node, ...], _Base] = {}
        self._profiles: dict[str | None, list[Stored]] = defaultdict(list, {None: []})

    def add_bases(self, profiles: Mapping[str, Resolved]) -> None:
        """Parents must come before their children."""
        for profile in profiles.values():
            parents = profile.node.parents
            if parents in self._bases:
                continue
            above = [profiles[parent.document.slug] for parent in parents]
            for parent in above:
                self._add_base([parent], parent.stack, [parent.node.parents])
            self._add_base(above, profile.inherited, [(parent,) for parent in parents])

    def _add_base(self, above: list[Resolved], stack: Stack, below: list[tuple[Node, ...]]) -> None:
        """What a profile of these parents starts from, stored as its difference from the nearest `below`."""
        if (parents := tuple(parent.node for parent in above)) in self._bases:
            return
        content = _Content(stack.base.params, self._layer_keys(stack), self._ordered(above))
        options = [self._from(self._bases[each], content) for each in below]
        stored = min(options, key=lambda each: len(canonical(each))) if options else self._whole(content)
        name = "//".join(parent.document.slug for parent in parents) or "/"
        company = next(filter(None, (parent.document.company for parent in parents)), None)
        self._bases[parents] = _Base(name, content, stored, company)

    def _ordered(self, profiles: list[Resolved]) -> frozenset[str]:
        if self._pool.in_order is self._pool:
            return frozenset()
        return frozenset().union(*(profile.ordered_names() for profile in profiles))

    def _whole(self, content: _Content) -> Stored:
        packed = self._pool.pack_profile(content.params, content.ordered)
        return packed | ({"layers": content.layers} if content.layers else {})

    def _from(self, base: _Base, new: _Content) -> Stored:
        old = base.content
        if not old.params and not old.layers:
            return self._whole(new)
        reordered = [
            name
            for name in sorted(new.ordered & new.params.keys())
            if name not in old.ordered or old.params.get(name) is not new.params[name]
        ]
        steps = self._difference.of_parameters(old.params, new.params, reordered)
        steps += () if new.layers == old.layers else self._difference.of(old.layers, new.layers, ("layers",))
        return {"base": base.name, "steps": steps}

    def add(self, profile: Resolved, whole: Stored) -> None:
        """`whole` is the profile as format 1 has it."""
        company = whole.pop("company", None)
        self._profiles[company].append(self._compact(profile, whole) if whole.get("active", True) else whole)

    def _compact(self, profile: Resolved, whole: Stored) -> Stored:
        content = _Content(profile.stack.base.params, whole.get("layers", []), self._ordered([profile]))
        stored = self._from(self._bases[profile.node.parents], content)
        if "base" not in stored:
            return whole
        stored["steps"] += (
            self._difference.setting((name,), whole[name]) for name in _SOURCES if name in whole
        )
        return stored | {name: fact for name, fact in whole.items() if name not in _VALUES + _SOURCES}

    def content(self, layers: Stored) -> Stored:
        """What only one company uses goes into its part, and what none uses is dropped."""
        parts: dict[str | None, Stored] = {owner: {"profiles": own} for owner, own in self._profiles.items()}
        for base in self._used_bases():
            parts[base.company].setdefault("bases", {})[base.name] = base.stored
        tables = {"layers": layers, "values": self._pool.values}
        texts = {owner: canonical(part) for owner, part in parts.items()}
        for key, owner in _owners(texts, tables["layers"] | tables["values"]).items():
            table = "layers" if key in layers else "values"
            parts[owner].setdefault(table, {})[key] = tables[table][key]
            texts.pop(owner, None)
        common: Stored = {"layers": {}, "values": {}} | parts.pop(None)
        return common | {
            "parts": {owner: texts.get(owner) or canonical(part) for owner, part in parts.items()}
        }

    def _used_bases(self) -> Iterator[_Base]:
        unseen = {base.name: base for base in self._bases.values()}
        for stored in (stored for own in self._profiles.values() for stored in own):
            while base := unseen.pop(stored.get("base", ""), None):
                yield base
                stored = base.stored


def _owners(texts: Mapping[str | None, str], pooled: Stored) -> dict[str, str | None]:
    """Of each key that the texts lead to. None where they are several, or everyone is one."""
    owners: dict[str, str | None] = {}
    pending = list(texts.items())
    while pending:
        owner, text = pending.pop()
        for key in _KEY.findall(text):
            if key in pooled and (key not in owners or owners[key] not in (None, owner)):
                owners[key] = None if key in owners else owner
                pending.append((owners[key], canonical(pooled[key])))
    return owners
