"""A `for`, as a tree of tests on facts about the caller. The compiler decides its own with the same code.

The facts are `company`, `user`, `env`, `labels.KEY` and `context.KEY`.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
    from typing import Any

    # Gives a fact's value as `comparable` makes it; None if the caller has none; or UNKNOWN.
    Facts = Callable[[str], Hashable]

UNKNOWN = object()
LABELS, CONTEXT = "labels.", "context."


def comparable(value: object) -> Hashable:
    """Equal for scalars that are the same as JSON, where 1 is 1.0 but not true. None for anything else."""
    if isinstance(value, bool):
        return (value,)
    if isinstance(value, str):
        return str.__str__(value)
    return value if isinstance(value, int | float) else None


def plain(value: Hashable) -> Any:
    """The scalar that `comparable` was given."""
    return value[0] if isinstance(value, tuple) else value


class Target:
    """Never changed once made. `all_of`, `any_of` and `negation` give EVERYONE or NOBODY where they can."""

    __slots__ = ()
    parts: tuple[Target, ...] = ()

    def given(self, facts: Facts) -> Target:
        """What is left to decide once the known facts are put in. EVERYONE or NOBODY if nothing is."""
        raise NotImplementedError

    def tests(self) -> Iterator[Test]:
        for part in self.parts:
            yield from part.tests()


class Test(Target):
    """Holds if the caller has the fact, with one of the values."""

    __slots__ = ("fact", "values")

    def __init__(self, fact: str, values: frozenset[Hashable]) -> None:
        self.fact, self.values = fact, values

    def given(self, facts: Facts) -> Target:
        value = facts(self.fact)
        return self if value is UNKNOWN else EVERYONE if value in self.values else NOBODY

    def tests(self) -> Iterator[Test]:
        yield self


class _Compound(Target):
    __slots__ = ("parts",)

    def __init__(self, *parts: Target) -> None:
        self.parts = parts


class AllOf(_Compound):
    __slots__ = ()

    def given(self, facts: Facts) -> Target:
        return all_of(part.given(facts) for part in self.parts)


class AnyOf(_Compound):
    __slots__ = ()

    def given(self, facts: Facts) -> Target:
        return any_of(part.given(facts) for part in self.parts)


class Not(_Compound):
    __slots__ = ()

    def given(self, facts: Facts) -> Target:
        return negation(self.parts[0].given(facts))


EVERYONE: Target = AllOf()
NOBODY: Target = AnyOf()


def all_of(parts: Iterable[Target]) -> Target:
    return _joined(AllOf, parts, EVERYONE, NOBODY)


def any_of(parts: Iterable[Target]) -> Target:
    return _joined(AnyOf, parts, NOBODY, EVERYONE)


def negation(part: Target) -> Target:
    return NOBODY if part is EVERYONE else EVERYONE if part is NOBODY else Not(part)


def _joined(kind: type[_Compound], parts: Iterable[Target], neutral: Target, decisive: Target) -> Target:
    kept = []
    for part in parts:
        if part is decisive:
            return decisive
        if part is not neutral:
            kept.append(part)
    return kind(*kept) if len(kept) > 1 else kept[0] if kept else neutral


def read_target(stored: dict[str, Any], values_of: Callable[[dict[str, Any]], frozenset[Hashable]]) -> Target:
    if "fact" in stored:
        if stored["fact"] not in ("company", "user") and not stored["fact"].startswith((LABELS, CONTEXT)):
            raise ValueError("an unknown fact")
        return Test(stored["fact"], values_of(stored))
    if "not" in stored:
        return negation(read_target(stored["not"], values_of))
    join, parts = (all_of, stored["all"]) if "all" in stored else (any_of, stored["any"])
    return join([read_target(part, values_of) for part in parts])


def company_facts(company: str | None, labels: Mapping[str, str]) -> Facts:
    """All that follows from the caller's company."""

    def facts(fact: str) -> Hashable:
        if fact.startswith(LABELS):
            return labels.get(fact.removeprefix(LABELS))
        return company if fact == "company" else UNKNOWN

    return facts


class Likeness:
    """Tells which companies these targets cannot tell apart."""

    def __init__(self, targets: Iterable[Target]) -> None:
        tests = [test for target in targets for test in target.tests()]
        self._labels = sorted({t.fact.removeprefix(LABELS) for t in tests if t.fact.startswith(LABELS)})
        self._lists = list(dict.fromkeys(test.values for test in tests if test.fact == "company"))

    def key(self, company: str | None, labels: Mapping[str, str]) -> Hashable:
        """Equal for companies that are alike."""
        return (*map(labels.get, self._labels), *[company in names for names in self._lists])
