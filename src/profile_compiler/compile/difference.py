"""The steps that turn a base's values into a profile's, down to the order that a loader serves."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import Any

from profile_compiler.compile.map_text import changed_names, is_plain
from profile_compiler.compile.paths import ABSENT, ParamPath
from profile_compiler.compile.pool import Pool

Steps = list[dict[str, Any]]


class Difference:
    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._orders: dict[int, tuple[list[str], object]] = {}

    def of_parameters(self, old: dict[str, Any], new: dict[str, Any], reordered: list[str]) -> Steps:
        """Those named in `reordered` are set whole, with their keys in the order written."""
        if not reordered and (patch := self._patch(old, new)) is not None:
            return [{"op": "merge", "path": ("params",), "value": patch}] if patch else []
        whole = {name: new[name] for name in reordered}
        steps = self._of_maps(old | whole if whole else old, new, ("params",))
        in_order = self._pool.in_order
        return steps + [{"op": "set", "path": ("params", name), **in_order.hold(new[name])} for name in whole]

    def _patch(self, old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any] | None:
        """Most profiles only change a few plain values. None if a key comes, goes or moves."""
        if list(old) != list(new):
            return None
        patch = {}
        for name in changed_names(old, new):
            before, after = old[name], new[name]
            if _are_same(before, after):
                continue
            if is_plain(before) and is_plain(after):
                patch[name] = after
            elif self._are_alike_maps(before, after) and (inner := self._patch(before, after)) is not None:
                patch[name] = inner
            else:
                return None
        return patch

    def _are_alike_maps(self, old: Any, new: Any) -> bool:
        return type(old) is type(new) is dict and self._pool.is_long(old) == self._pool.is_long(new)

    def of(self, old: Any, new: Any, path: ParamPath) -> Steps:
        if old is new:
            return []
        if type(old) is type(new) is dict:
            steps = self._of_maps(old, new, path)
        elif type(old) is type(new) is list:
            steps = list(self._of_lists(old, new, path))
        else:
            return [] if _are_same(old, new) else [self.setting(path, new)]
        return steps if len(steps) < 2 or len(repr(steps)) < len(repr(new)) else [self.setting(path, new)]

    def setting(self, path: ParamPath, value: Any) -> dict[str, Any]:
        return {"op": "set", "path": path, **self._pool.hold(value)}

    def _of_maps(self, old: dict[str, Any], new: dict[str, Any], path: ParamPath) -> Steps:
        before = self._order_of_base(old, path)
        after = self._pool.served_order(new, are_parameters=len(path) == 1)
        gaps = list(_gaps(before, after))
        added = {after[index]: index for _, arriving in gaps for index in arriving}
        steps: Steps = [
            {"op": "unset", "path": (*path, before[index])} for leaving, _ in gaps for index in leaving
        ]
        steps += (self.setting((*path, name), new[name]) | {"at": index} for name, index in added.items())
        for name in [name for name in after if old.get(name, ABSENT) is not new[name] and name not in added]:
            steps += self.of(old[name], new[name], (*path, name))
        return steps

    def _order_of_base(self, members: dict[str, Any], path: ParamPath) -> list[str]:
        if id(members) not in self._orders:
            self._orders[id(members)] = (
                self._pool.served_order(members, are_parameters=len(path) == 1),
                members,
            )
        return self._orders[id(members)][0]

    def _of_lists(self, old: list[Any], new: list[Any], path: ParamPath) -> Iterator[dict[str, Any]]:
        for leaving, arriving in _gaps(old, new):
            items = self._pool.hold(new[arriving.start : arriving.stop])
            yield {"op": "splice", "path": path, "at": arriving.start, "count": len(leaving), **items}


def _are_same(one: Any, other: Any) -> bool:
    """By repr, since 1 == 1.0 == True. Whether they are one object depends on what was parsed before."""
    return one is other or (one == other and repr(one) == repr(other))


def _gaps(old: Sequence[Any], new: Sequence[Any]) -> Iterator[tuple[range, range]]:
    """Where the two differ: the indexes that leave `old`, and those of `new` that arrive."""
    start = _shared_start(old, new)
    end = _shared_start(old[start:][::-1], new[start:][::-1])
    before, after = (range(start, len(items) - end) for items in (old, new))
    if before and after:
        matcher = SequenceMatcher(None, [repr(old[i]) for i in before], [repr(new[i]) for i in after])
        changes = (change for change in matcher.get_opcodes() if change[0] != "equal")
        yield from ((before[i:j], after[k:m]) for _, i, j, k, m in changes)
    elif before or after:
        yield before, after


def _shared_start(old: Sequence[Any], new: Sequence[Any]) -> int:
    differing = (index for index, is_same in enumerate(map(_are_same, old, new)) if not is_same)
    return next(differing, min(len(old), len(new)))
