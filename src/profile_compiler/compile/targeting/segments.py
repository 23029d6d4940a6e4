"""From a `for` as written to a `Target`, with its segments put in and its names checked."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from profile_compiler.compile.checks.secrets_in_conditions import check_condition, check_labels
from profile_compiler.compile.targeting.audience import key_of
from profile_compiler.compile.targeting.label_slips import LabelSlips
from profile_compiler.diagnostics import Guesser, Place, Problem
from profile_compiler.sources.companies import Companies
from profile_compiler.sources.models import For, Match, Settings
from profile_compiler.traversal import grouped
from profile_loader._shared import context_value, identity
from profile_loader._shared import targets as t

MAX_DEPTH = 32
MAX_PARTS = 50_000


@dataclass(slots=True)
class Reading:
    """One `for`, or one segment, being read."""

    problems: list[Problem]
    # The company whose file it is in.
    owner: str | None = None
    # A pack is written for many repositories, whose environments and labels' values differ.
    is_in_pack: bool = False
    # Each test, with the line that brought it in: its own, or that which names its segment.
    tests: list[tuple[t.Test, Place]] = field(default_factory=list)
    depth: int = 0


class Segments:
    """Those of the settings. `problems` has their own faults."""

    def __init__(self, settings: Settings, path: str, companies: Companies, only_company: str | None) -> None:
        self._written, self._environments = settings.segments, settings.environments
        self.path, self._companies = path, companies
        # Without a list, companies are known by their folders, and a build for one reads no other's.
        self._knows_companies = companies.are_listed or only_company is None
        self._guess, self._slips = Guesser(), LabelSlips(settings, path)
        self._open: list[str] = []
        self.problems = list(check_labels(settings, path))
        self.targets: dict[str, t.Target] = {}
        for name in self._written:
            self._segment(name, 0)

    def target_of(self, written: For, place: Place, reading: Reading) -> t.Target:
        """After a fault, what could be read of it."""
        target = self._for(written, place, reading)
        if _is_too_big(target):
            reading.problems.append(place.key_of().error("limit-exceeded.target"))
            return t.NOBODY
        return target

    def _segment(self, name: str, depth: int) -> t.Target:
        if name not in self.targets:
            self._open.append(name)
            place, reading = Place(self.path, ("segments", name)), Reading(self.problems, depth=depth)
            self.targets[name] = self.target_of(self._written[name], place, reading)
            self._open.pop()
        return self.targets[name]

    def _for(self, written: For, place: Place, reading: Reading) -> t.Target:
        if reading.depth > MAX_DEPTH:
            reading.problems.append(place.key_of().error("limit-exceeded.target"))
            return t.NOBODY
        reading.depth += 1
        listed = enumerate(written) if isinstance(written, list) else ()
        maps = [(written, place)] if isinstance(written, Match) else [(m, place.child(i)) for i, m in listed]
        target = _either([t.all_of(list(self._keys(match, at, reading))) for match, at in maps])
        reading.depth -= 1
        return target

    def _keys(self, match: Match, place: Place, reading: Reading) -> Iterator[t.Target]:
        for fact, values, at in self._tests(match, place, reading):
            test = t.Test(fact, frozenset(values))
            reading.tests.append((test, at))
            reading.problems += check_condition(values, at, key_of(fact))
            yield test if test.values else t.NOBODY
        if match.segment is not None:
            yield _either([self._named(*each, reading) for each in _items(match.segment, place, "segment")])
        if match.not_ is not None:
            yield t.negation(self._for(match.not_, place.child("not"), reading))

    def _tests(self, match: Match, place: Place, reading: Reading) -> Iterator[tuple[str, list[Any], Place]]:
        if match.env is not None:
            envs = [self._environment(*each, reading) for each in _items(match.env, place, "env")]
            yield "env", envs, place.child("env")
        if match.company is not None:
            names = [self._company(*each, reading) for each in _items(match.company, place, "company")]
            yield "company", names, place.child("company")
        for key, values in (match.labels or {}).items():
            checked = [] if reading.is_in_pack else values
            reading.problems += self._label_faults(key, checked, place.child("labels"))
            yield t.LABELS + key, values, place.child("labels", key)
        if match.user is not None:
            yield "user", list(map(identity, match.user)), place.child("user")
        for key, scalars in (match.context or {}).items():
            yield t.CONTEXT + key, list(map(_context_value, scalars)), place.child("context", key)

    def _environment(self, name: str, place: Place, reading: Reading) -> str:
        if name not in self._environments and not reading.is_in_pack:
            guess = self._guess(name, self._environments, "env")
            reading.problems.append(place.error("unknown-target.environment", name=name, guess=guess))
        return name

    def _company(self, written: str, place: Place, reading: Reading) -> str:
        companies = self._companies
        name = companies.name_of(written)
        if reading.owner is not None:
            if name != reading.owner:
                reading.problems.append(place.error("isolation.target", owner=reading.owner, name=written))
        elif name not in companies.names and self._knows_companies:
            problem = place.error("unknown-target.company", name=written, guess=companies.closest(written))
            is_certain = companies.are_listed or companies.case_twin(written)
            reading.problems.append(problem if is_certain else problem.as_warning())
        return name

    def _label_faults(self, key: str, values: list[str], labels: Place) -> Iterator[Problem]:
        known = self._companies.label_values
        if key not in known:
            guess = self._guess(key, known, "labels")
            yield labels.key_of(key).error("unknown-target.label", name=key, guess=guess)
            return
        for value, place in _items(values, labels, key):
            if value not in known[key]:
                guess = self._guess(value, known[key], (key,))
                yield place.warning("unknown-target.label-value", name=key, value=value, guess=guess)
            yield from self._slips.near(key, value)

    def _named(self, name: str, place: Place, reading: Reading) -> t.Target:
        if name not in self._written:
            guess = self._guess(name, self._written, "segment")
            reading.problems.append(place.error("unknown-target.segment", name=name, guess=guess))
        elif name in self._open:
            names = [*self._open[self._open.index(name) :], name]
            reading.problems.append(place.error("invalid-value.segment-cycle", names=names))
        else:
            return self._used(name, self._segment(name, reading.depth), place, reading)
        return t.NOBODY

    def _used(self, name: str, target: t.Target, place: Place, reading: Reading) -> t.Target:
        tests = [] if self._open else list(target.tests())
        reading.tests += ((test, place) for test in tests)
        if reading.owner and any(test.fact == "company" and test.values != {reading.owner} for test in tests):
            note = Place(self.path).key_of("segments", name).note("note.segment")
            reading.problems.append(place.error("isolation.segment", note, owner=reading.owner, name=name))
        return target


def _context_value(value: Any) -> Hashable:
    return context_value(int(value) if isinstance(value, float) and value.is_integer() else value)


def _items(values: list[str], holder: Place, key: str) -> Iterator[tuple[str, Place]]:
    return ((value, holder.child(key, index)) for index, value in enumerate(values))


def _either(choices: Iterable[t.Target]) -> t.Target:
    """Tests of one fact become one, so that a list of maps costs no more than a list of values."""
    by_fact = grouped(choices, lambda choice: choice.fact if isinstance(choice, t.Test) else choice)
    return t.any_of(map(_united, by_fact.values()))


def _united(alike: list[t.Target]) -> t.Target:
    tests = [each for each in dict.fromkeys(alike) if isinstance(each, t.Test)]
    if len(tests) < 2:
        return alike[0]
    return t.Test(tests[0].fact, frozenset().union(*(test.values for test in tests)))


def _is_too_big(target: t.Target) -> bool:
    """Segments that each name another twice would double at every step."""
    level, count = [target], 0
    for _ in range(MAX_DEPTH):
        count += sum(len(each.parts) for each in level)
        if count > MAX_PARTS:
            return True
        level = [part for each in level for part in each.parts]
    return bool(level)
