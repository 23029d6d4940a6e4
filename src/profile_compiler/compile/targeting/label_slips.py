"""A company whose label is misspelt matches no `for`, so it would lose its plan and escape its policies."""

import re
from collections.abc import Collection, Iterator, Mapping
from functools import cache, cached_property
from itertools import chain, takewhile

from profile_compiler.diagnostics import Place, Problem
from profile_compiler.sources.models import Settings
from profile_compiler.sources.models.targets import matches_in

# A label with more values than this holds ids, where near ones are usual.
_MOST_SPELLINGS = 200
_SHORTEST_WORD = 4

# By spelling, the companies that have it.
_Holders = Mapping[str, list[str]]


class LabelSlips:
    def __init__(self, settings: Settings, path: str) -> None:
        self._settings, self._path = settings, path
        self.near = cache(self._near)

    def _near(self, key: str, value: str) -> tuple[Problem, ...]:
        """Those that look like what a `for` names."""
        return (*self._in_keys(key), *self._in_values(key, value))

    def _in_keys(self, key: str) -> Iterator[Problem]:
        companies = self._settings.companies or {}
        for written in _slips_of(key, self._by_key):
            lacking = (name for name in self._by_key[written] if key not in companies[name].labels)
            if written not in self._meant and (company := next(lacking, None)):
                yield _slip(self._labels_of(company).key_of(written), written, key)

    def _in_values(self, key: str, value: str) -> Iterator[Problem]:
        holders = self._by_value.get(key, {})
        for written in _slips_of(value, holders):
            if written not in self._meant.get(key, ()):
                yield _slip(self._labels_of(holders[written][0]).child(key), written, value)

    def _labels_of(self, company: str) -> Place:
        return Place(self._path, ("companies", company, "labels"))

    @cached_property
    def _by_value(self) -> Mapping[str, _Holders]:
        found: dict[str, dict[str, list[str]]] = {}
        for name, company in (self._settings.companies or {}).items():
            for key, value in company.labels.items():
                found.setdefault(key, {}).setdefault(value, []).append(name)
        return found

    @cached_property
    def _by_key(self) -> _Holders:
        return {key: [*chain(*holders.values())] for key, holders in self._by_value.items()}

    @cached_property
    def _meant(self) -> Mapping[str, Collection[str]]:
        """What a segment or a policy names is no slip."""
        found: dict[str, set[str]] = {}
        policies = (policy.for_ for policy in self._settings.policies.values())
        for match in chain(*map(matches_in, [*self._settings.segments.values(), *policies])):
            for key, values in (match.labels or {}).items():
                found.setdefault(key, set()).update(values)
        return found


def _slip(place: Place, written: str, meant: str) -> Problem:
    return place.warning("unknown-target.label-slip", written=written, meant=meant)


def _slips_of(meant: str, holders: _Holders) -> Iterator[str]:
    """A slip is no more common than what was meant."""
    for written in holders if meant in holders and len(holders) <= _MOST_SPELLINGS else ():
        if written != meant and len(holders[written]) <= len(holders[meant]) and _is_slip(written, meant):
            yield written


def _is_slip(written: str, meant: str) -> bool:
    """By case, by punctuation, or by one letter of a word. `us-east-2` and `tier-b` are others."""
    one, other = (re.findall(r"[^\W\d_]+|\d+|\+", each.casefold()) for each in (written, meant))
    if "".join(one) == "".join(other) or len(one) != len(other):
        return "".join(one) == "".join(other) != ""
    differing = [pair for pair in zip(one, other, strict=True) if pair[0] != pair[1]]
    return len(differing) == 1 and _is_one_edit(*differing[0])


def _is_one_edit(one: str, other: str) -> bool:
    if max(len(one), len(other)) < _SHORTEST_WORD or not (one + other).isalpha():
        return False
    for _ in ("start", "end"):
        same = len([*takewhile(bool, map(str.__eq__, one, other))])
        one, other = one[same:][::-1], other[same:][::-1]
    return max(len(one), len(other)) == 1 or (len(one) == 2 and one == other[::-1])
