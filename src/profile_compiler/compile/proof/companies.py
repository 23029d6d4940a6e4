"""The companies that can call a profile, in classes that some targets cannot tell apart."""

from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from profile_compiler.compile.inputs import Common
from profile_compiler.compile.proof.conditions import ANY_ID
from profile_loader._shared import targets as t


class Alike(NamedTuple):
    """None stands for callers without a company, and ANY_ID for the companies that are not listed."""

    pool: Sequence[Any]
    but_for: Collection[Any] = ()

    def members(self) -> Iterator[Any]:
        return (company for company in self.pool if company not in self.but_for)


class Population:
    def __init__(self, common: Common) -> None:
        self._common, self._companies = common, common.companies
        self._by_labels: dict[tuple[str, ...], list[list[Any]]] = {}

    def facts_of(self, company: Any) -> "t.Facts":
        return t.company_facts(company, self._companies.labels_of(company))

    def key_of(self, company: Any, likeness: t.Likeness) -> Hashable:
        return likeness.key(company, self._companies.labels_of(company))

    def is_known(self, name: str) -> bool:
        return self._companies.find(name) is not None

    def classes(self, targets: list[t.Target]) -> Iterator[Alike]:
        """Of those that can call a global profile. All are gone through only once for each set of labels."""
        tests = [test for target in targets for test in target.tests()]
        named = set().union(*(test.values for test in tests if test.fact == "company"))
        yield Alike([None])
        yield from map(Alike, self._grouped(sorted(filter(self._can_call, named)), t.Likeness(targets)))
        others = (Alike(pool, named) for pool in self._with_same_labels(tests))
        yield from (alike for alike in others if next(alike.members(), None))

    def _can_call(self, name: Any) -> bool:
        is_refused = self._common.settings.only_listed_companies and not self.is_known(name)
        is_in_build = self._common.only_company in (None, name)
        return is_in_build and not is_refused and not self._common.is_switched_off(name)

    def _with_same_labels(self, tests: list[t.Test]) -> list[list[Any]]:
        on_labels = [test for test in tests if test.fact.startswith(t.LABELS)]
        if (labels := tuple(sorted({test.fact for test in on_labels}))) not in self._by_labels:
            self._by_labels[labels] = self._grouped(self._everyone(), t.Likeness(on_labels))
        return self._by_labels[labels]

    def _everyone(self) -> Iterator[Any]:
        only = self._common.only_company
        yield from filter(self._can_call, [only]) if only else self._companies.active_names
        yield from () if self._common.settings.only_listed_companies else (ANY_ID,)

    def _grouped(self, companies: Iterable[Any], likeness: t.Likeness) -> list[list[Any]]:
        groups: dict[Hashable, list[Any]] = {}
        for company in companies:
            groups.setdefault(self.key_of(company, likeness), []).append(company)
        return list(groups.values())
