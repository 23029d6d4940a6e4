"""Going through things: by group, along their links, and into a nested value."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

T = TypeVar("T")
K = TypeVar("K")


def grouped(items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    """The groups, and the items of each, keep the order in which they came."""
    groups: dict[K, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def reach(start: Iterable[T], step: Callable[[T], Iterable[T]]) -> list[T]:
    """These, and all that some steps lead to: each once, the nearest first."""
    found = list(dict.fromkeys(start))
    seen = set(found)
    for item in found:
        for other in step(item):
            if other not in seen:
                seen.add(other)
                found.append(other)
    return found


def entries_of(value: Any) -> Iterable[tuple[Any, Any]]:
    """A map's values by key, or a list's items by index. Any other value has none."""
    if isinstance(value, dict):
        return value.items()
    return enumerate(value) if isinstance(value, list) else ()
