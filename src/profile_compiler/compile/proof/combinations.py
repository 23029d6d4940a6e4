"""Every way in which the layers that touch one tie can meet in a run."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import islice
from typing import NamedTuple

from profile_compiler.compile.layers import Layer, Patch, patches_of
from profile_compiler.compile.paths import ABSENT
from profile_compiler.compile.proof.changes import MERGED, Change, Item, Path, Tie, is_under
from profile_compiler.compile.proof.conditions import Conditions
from profile_compiler.compile.proof.solver import Solution, TooHard

LIMIT = 4096


class Combination(NamedTuple):
    """Any other layer of the tie may apply or not, since later ones replace all that it changes there."""

    patches: tuple[Patch, ...] = ()
    missed: tuple[Layer, ...] = ()

    def solve(self, conditions: Conditions) -> Solution | None:
        solution = Solution().also(conditions.of_all)
        for target in (*map(conditions.to_get, self.patches), *map(conditions.to_miss, self.missed)):
            solution = solution and solution.also(target)
        return solution


class Effect(NamedTuple):
    """Within a tie: where a patch changes something, and where it leaves nothing of earlier layers."""

    changed: frozenset[Path]
    replaced: frozenset[Path]


def effect_on(tie: Tie, changes: Iterable[Change]) -> Effect:
    changed, replaced = set(), set()
    for change in changes:
        for watched in tie:
            is_above = is_under(watched, change.path)
            if is_above or is_under(change.path, watched):
                changed.add(watched if is_above else change.path)
                if change.value is not MERGED and (is_above or _leaves_no_trace(change)):
                    replaced.add(watched if is_above else change.path)
    return Effect(frozenset(changed), frozenset(replaced))


def _leaves_no_trace(change: Change) -> bool:
    """What is removed may have made the map that held it, and an earlier item keeps its position."""
    return change.value is not ABSENT and not isinstance(change.path[-1], Item)


class _Partial(NamedTuple):
    """The layers from `left` on are decided."""

    left: int
    chosen: Combination
    solution: Solution
    replaced: frozenset[Path]


class Combinations:
    """The last layer is decided first, so that fifty overlays of one value give 51 combinations."""

    def __init__(
        self, layers: Sequence[Layer], effects: Mapping[Patch, Effect], conditions: Conditions
    ) -> None:
        self._layers, self._effects, self._conditions = layers, effects, conditions
        self._patches = {layer: list(patches_of([layer])) for layer in layers}
        # Those of a layer that later ones always hide are never asked for.
        self._to_get, self._to_miss = cache(conditions.to_get), cache(conditions.to_miss)

    def all(self) -> list[Combination] | None:
        """None if they are too many."""
        try:
            found = list(islice(self._walk(), LIMIT + 1))
        except TooHard:
            return None
        return found if len(found) <= LIMIT else None

    def some(self) -> Iterator[Combination]:
        """One with as few layers as can be, and one with as many."""
        for is_greedy in (False, True):
            try:
                yield from islice(self._walk(is_greedy), 1)
            except TooHard:
                continue

    def _walk(self, is_greedy: bool = False) -> Iterator[Combination]:
        start = Solution().also(self._conditions.of_all)
        pending = [_Partial(len(self._layers), Combination(), start, frozenset())] if start else []
        while pending:
            partial = pending.pop()
            if partial.left:
                choices = list(self._choices(partial))
                pending += choices if is_greedy else reversed(choices)
            else:
                yield partial.chosen

    def _choices(self, partial: _Partial) -> Iterator[_Partial]:
        """For the last layer that is not decided."""
        undecided, (patches, missed), solution, replaced = partial
        layer = self._layers[left := undecided - 1]
        if all(self._is_hidden(patch, replaced) for patch in self._patches[layer]):
            yield partial._replace(left=left)
            return
        if without := solution.also(self._to_miss(layer)):
            yield _Partial(left, Combination(patches, (layer, *missed)), without, replaced)
        for patch in self._patches[layer]:
            if given := solution.also(self._to_get(patch)):
                hidden = replaced | self._effects[patch].replaced
                yield _Partial(left, Combination((patch, *patches), missed), given, hidden)

    def _is_hidden(self, patch: Patch, replaced: frozenset[Path]) -> bool:
        paths = self._effects[patch].changed
        return all(any(path[:end] in replaced for end in range(1, len(path) + 1)) for path in paths)
