"""How a bundle holds values: long ones once, under a key, and maps with their order if that counts."""

from collections.abc import Collection, Iterator
from hashlib import sha256
from typing import Any

from profile_compiler.compile.map_text import LONG, MapText
from profile_compiler.diagnostics import KeyPath
from profile_loader._shared import canonical

# JSON is at most twice as long as a value's repr, which is far quicker to make.
_SURELY_SHORT = 90
_MANY_KEYS = 16
_Order = tuple[KeyPath, list[str]]


def key_of(text: str) -> str:
    """Long enough that no tenant can craft a value with the key of another's."""
    return sha256(text.encode()).hexdigest()[:32]


def add_text(table: dict[str, str], text: str) -> str:
    key = key_of(text)
    table[key] = text
    return key


class Pool:
    def __init__(self, keeps_order: bool) -> None:
        # Canonical JSON, by key.
        self.texts: dict[str, str] = {}
        self._keeps_order = keeps_order
        # Stores into the same `texts`, and keeps order.
        self.in_order: Pool = self if keeps_order else Pool(keeps_order=True)
        self.in_order.texts = self.texts
        # By identity, since profiles share their ancestors' objects. Each is kept, so that no id comes twice.
        self._keys: dict[int, tuple[str | None, Any]] = {}
        # By their keys, the first of the large maps.
        self._firsts: dict[tuple[str, ...], MapText] = {}

    def pack(self, params: dict[str, Any]) -> dict[str, Any]:
        """The order of the parameters themselves never counts."""
        long = self._long_members(params)
        short = {name: value for name, value in params.items() if name not in long} if long else params
        packed = {"params": short, "long": long} if long else {"params": short}
        return packed | self.order_within(short) if self._keeps_order else packed

    def pack_profile(self, params: dict[str, Any], ordered: Collection[str]) -> dict[str, Any]:
        """The parameters named in `ordered` keep their order, even if the others do not."""
        if not ordered or self._keeps_order:
            return self.pack(params)
        others = self.pack({name: value for name, value in params.items() if name not in ordered})
        kept = self.in_order.pack({name: value for name, value in params.items() if name in ordered})
        return others | kept | {key: others[key] | kept[key] for key in others.keys() & kept.keys()}

    def hold(self, value: Any) -> dict[str, Any]:
        """A step's value."""
        key = self._long_key(value)
        return {"long": key} if key else self._whole(value)

    def order_within(self, members: dict[str, Any]) -> dict[str, Any]:
        order = list(_unsorted_within(members, ())) if self._keeps_order else ()
        return {"order": order} if order else {}

    def served_order(self, members: dict[str, Any], *, are_parameters: bool) -> list[str]:
        if self._keeps_order and not are_parameters:
            return list(members)
        return _unpacked_order(members, self._long_members(members))

    def is_long(self, value: Any) -> bool:
        return self._long_key(value) is not None

    def _long_members(self, members: dict[str, Any]) -> dict[str, str]:
        return {
            name: key
            for name, value in members.items()
            if (len(value) > LONG if type(value) is str else type(value) in (dict, list))
            and (key := self._long_key(value))
        }

    def _long_key(self, value: Any) -> str | None:
        if id(value) not in self._keys:
            self._keys[id(value)] = None if _is_surely_short(value) else self._add(value), value
        return self._keys[id(value)][0]

    def _add(self, value: Any) -> str | None:
        # A map goes by its parts, so that a long part is kept once though its neighbours vary.
        text = self._map_text(value) if type(value) is dict else canonical(self._whole(value))
        return add_text(self.texts, text) if len(text) > LONG or text.startswith('{"long"') else None

    def _map_text(self, members: dict[str, Any]) -> str:
        if len(members) < _MANY_KEYS:
            return canonical(self._map(members))
        names = tuple(members)
        if names in self._firsts and (text := self._firsts[names].of_copy(members)):
            return text
        stored = self._map(members)
        self._firsts.setdefault(names, MapText(members, stored))
        return canonical(stored)

    def _map(self, members: dict[str, Any]) -> dict[str, Any]:
        packed = self.pack(members)
        if self._keeps_order and list(members) != _unpacked_order(members, packed.get("long", {})):
            packed["order"] = [*packed.get("order", ()), ((), list(members))]
        return packed

    def _whole(self, value: Any) -> dict[str, Any]:
        order = list(_unsorted(value, ())) if self._keeps_order else ()
        return {"value": value, "order": order} if order else {"value": value}


def _is_surely_short(value: Any) -> bool:
    has_many_parts = type(value) in (dict, list) and len(value) > _SURELY_SHORT // 3
    return not has_many_parts and len(repr(value)) < _SURELY_SHORT


def _unpacked_order(members: dict[str, Any], long: dict[str, str]) -> list[str]:
    return [*sorted(members.keys() - long.keys()), *sorted(long)] if long else sorted(members)


def _unsorted(value: Any, path: KeyPath) -> Iterator[_Order]:
    if type(value) is dict:
        yield from _unsorted_within(value, path)
        if (names := list(value)) != sorted(names):
            yield path, names
    elif type(value) is list:
        for index, item in enumerate(value):
            if type(item) in (dict, list):
                yield from _unsorted(item, (*path, index))


def _unsorted_within(members: dict[str, Any], path: KeyPath) -> Iterator[_Order]:
    for name in sorted(name for name, value in members.items() if type(value) in (dict, list)):
        yield from _unsorted(members[name], (*path, name))
