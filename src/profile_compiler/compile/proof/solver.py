"""Finding facts about a caller for which several targets hold at once."""

from collections.abc import Hashable, Iterator
from functools import lru_cache
from typing import NamedTuple

from profile_loader._shared import targets as t

# A fact that is left out is one that the caller does not have.
Facts = dict[str, Hashable]
_MAX_TRIES = 10_000


class TooHard(Exception):
    """The search was given up."""


class _Condition(NamedTuple):
    target: t.Target
    facts: frozenset[str]


class Solution(NamedTuple):
    """Some conditions, and a caller who meets them all."""

    conditions: tuple[_Condition, ...] = ()
    facts: Facts = {}

    def also(self, target: t.Target) -> "Solution | None":
        """With one more condition. None if no caller meets them all."""
        if target is t.EVERYONE or target is t.NOBODY:
            return self if target is t.EVERYONE else None
        new = _Condition(target, frozenset(test.fact for test in target.tests()))
        conditions = (*self.conditions, new)
        if target.given(self.facts.get) is t.EVERYONE:
            return Solution(conditions, self.facts)
        linked, open_facts = _linked(new, self.conditions)
        found = _meeting(*linked)
        kept = {fact: value for fact, value in self.facts.items() if fact not in open_facts}
        return None if found is None else Solution(conditions, kept | found)


def _linked(new: _Condition, others: tuple[_Condition, ...]) -> tuple[list[t.Target], set[str]]:
    """The conditions that share a fact with the new one, at any remove, and their facts."""
    linked, facts, rest = [new], set(new.facts), list(others)
    while near := [each for each in rest if not facts.isdisjoint(each.facts)]:
        rest = [each for each in rest if facts.isdisjoint(each.facts)]
        linked += near
        facts.update(*(each.facts for each in near))
    return [each.target for each in linked], facts


@lru_cache(maxsize=256)  # The combinations of a group have many conditions in common.
def _meeting(*targets: t.Target) -> Facts | None:
    return _search(t.all_of(targets), iter(range(_MAX_TRIES)))


def _search(target: t.Target, tries: Iterator[int]) -> Facts | None:
    """It leaves out as many facts as it can."""
    pending: list[tuple[t.Target, Facts]] = [(target, {})]
    while pending:
        target, facts = pending.pop()
        if next(tries, None) is None:
            raise TooHard
        if target.given(lambda _: None) is t.EVERYONE:
            return {fact: value for fact, value in facts.items() if value is not None}
        if target is not t.NOBODY:
            pending += reversed([(rest, facts | choice) for rest, choice in _branches(target)])
    return None


def _branches(target: t.Target) -> Iterator[tuple[t.Target, Facts]]:
    fact = next(target.tests()).fact
    for value in _values(frozenset(test.values for test in target.tests() if test.fact == fact)):
        rest = target.given(lambda name, value=value: value if name == fact else t.UNKNOWN)  # type: ignore[misc]
        if rest is not t.NOBODY:
            yield rest, {fact: value}


@lru_cache(maxsize=1024)
def _values(lists: frozenset[frozenset[Hashable]]) -> list[Hashable]:
    """None, and one of each group of values that the lists cannot tell apart."""
    groups: dict[tuple[bool, ...], Hashable] = {}
    for value in sorted(frozenset().union(*lists), key=repr):
        groups.setdefault(tuple(value in each for each in lists), value)
    return [None, *groups.values()]
