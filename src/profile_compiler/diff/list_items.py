"""How two lists differ, item by item, and whether a profile stops getting an ancestor's items."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from typing import Any

from profile_compiler.compile.model import ParamPath, Resolved
from profile_compiler.compile.paths import value_at
from profile_loader._shared import item_identity

# An item's index in the old list and in the new one. None where that list lacks it.
Slots = tuple[int | None, int | None]


def _indexes(items: list[Any], key: str | None) -> dict[Hashable, int]:
    """By identity, and how often it came before."""
    seen: Counter[Hashable] = Counter()
    found: dict[Hashable, int] = {}
    for index, item in enumerate(items):
        name = item_identity(item, key)
        found[name, seen[name]] = index
        seen[name] += 1
    return found


def changed_items(
    old: list[Any], new: list[Any], key: str | None, is_same: Callable[[Any, Any], bool]
) -> tuple[list[Slots], bool]:
    """Those that went, changed or came; and whether the rest are in another order."""
    olds, news = _indexes(old, key), _indexes(new, key)
    kept = [(olds[name], index) for name, index in news.items() if name in olds]
    slots: list[Slots] = [(index, None) for name, index in olds.items() if name not in news]
    slots += ((was, now) for was, now in kept if not is_same(old[was], new[now]))
    slots += ((None, index) for name, index in news.items() if name not in olds)
    return slots, kept != sorted(kept)


def identities(profile: Resolved, path: ParamPath, key: str | None) -> set[Hashable]:
    items = value_at(profile.params, path)
    return {item_identity(item, key) for item in items} if isinstance(items, list) else set()


def list_paths(values: dict[str, Any], above: ParamPath = ()) -> Iterable[ParamPath]:
    for name, value in values.items():
        if isinstance(value, list):
            yield (*above, name)
        elif isinstance(value, dict):
            yield from list_paths(value, (*above, name))
