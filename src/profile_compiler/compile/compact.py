"""What format 2 does with profiles: each is a base and steps, and each company's are in a part of its own."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from profile_compiler.compile.bundle_text import Entry, Tables
from profile_compiler.compile.difference import Difference
from profile_compiler.compile.model import Node, Resolved
from profile_compiler.compile.pool import Pool
from profile_compiler.compile.stack import Stack
from profile_loader._shared import canonical

_SOURCES = ("secrets", "integrations", "computed")
_IN_STEPS = frozenset(["params", "long", "order", "layers", *_SOURCES])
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
        self._profiles: dict[str, Entry] = {}
        self._bases_named: set[str] = set()

    def add_bases(self, profiles: Mapping[str, Resolved]) -> None:
        """Parents must come before their children."""
        for profile in profiles.values():
            parents = profile.node.parents
            if parents in self._bases:
                continue
            above = [profiles[parent.document.slug] for parent in parents]
            for node, parent in zip(parents, above, strict=True):
                self._add_base((node,), [parent], parent.stack, [node.parents])
            self._add_base(parents, above, profile.inherited, [(parent,) for parent in parents])

    def _add_base(
        self, parents: tuple[Node, ...], above: list[Resolved], stack: Stack, below: list[tuple[Node, ...]]
    ) -> None:
        """What a profile of these parents starts from, stored as its difference from the nearest `below`."""
        if parents in self._bases:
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
        return frozenset([step.path[0] for profile in profiles for step in profile.ordered_files])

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
        stored = self._compact(profile, whole) if whole.get("active", True) else whole
        self._profiles[profile.slug] = company, canonical(stored)
        self._bases_named.add(stored.get("base", ""))

    def _compact(self, profile: Resolved, whole: Stored) -> Stored:
        content = _Content(profile.stack.base.params, whole.get("layers", []), self._ordered([profile]))
        stored = self._from(self._bases[profile.node.parents], content)
        if "base" not in stored:
            return whole
        stored["steps"] += [
            self._difference.setting((name,), whole[name]) for name in _SOURCES if name in whole
        ]
        return stored | {name: fact for name, fact in whole.items() if name not in _IN_STEPS}

    def tables(self, layers: dict[str, str]) -> Tables:
        """What only one company uses goes into its part, and what none uses is dropped."""
        bases = {base.name: (base.company, canonical(base.stored)) for base in self._used_bases()}
        tables: Tables = {"profiles": self._profiles, "bases": bases, "layers": {}, "values": {}}
        pooled = layers | self._pool.texts
        for key, owner in _owners([*self._profiles.values(), *bases.values()], pooled).items():
            # A nameless layer and a long map can have the same text, and so the same key.
            if key in layers:
                tables["layers"][key] = owner, pooled[key]
            if key in self._pool.texts:
                tables["values"][key] = owner, pooled[key]
        return tables

    def _used_bases(self) -> Iterator[_Base]:
        unseen = {base.name: base for base in self._bases.values()}
        for name in self._bases_named:
            while base := unseen.pop(name, None):
                yield base
                name = base.stored.get("base", "")


def _owners(entries: Iterable[Entry], pooled: dict[str, str]) -> dict[str, str | None]:
    """Of each key that the entries lead to. None where they are several, or everyone is one."""
    owners: dict[str, str | None] = {}
    pending = list(entries)
    while pending:
        owner, text = pending.pop()
        for key in _KEY.findall(text):
            if key in pooled and (key not in owners or owners[key] not in (None, owner)):
                owners[key] = None if key in owners else owner
                pending.append((owners[key], pooled[key]))
    return owners
