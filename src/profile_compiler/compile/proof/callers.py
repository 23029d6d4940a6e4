"""A caller who really gets a combination, with ids that the loader would draw for it."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from functools import lru_cache
from typing import Any, NamedTuple

from profile_compiler.compile.layers import Layer, Patch, patches_of
from profile_compiler.compile.model import Resolved
from profile_compiler.compile.proof import conditions as c
from profile_compiler.compile.proof.combinations import Combination
from profile_compiler.compile.proof.companies import Population
from profile_compiler.compile.proof.groups import Group
from profile_compiler.compile.proof.solver import Facts, TooHard
from profile_compiler.compile.targeting.reach import has_share
from profile_loader._shared import targets as t

_MAX_IDS = 20_000
_Draws = tuple[tuple[Layer, Hashable], ...]


class Hit(NamedTuple):
    """A caller, and all that its run gets. An id is left as ANY_ID if its draws are too rare to find one."""

    facts: Facts
    now: datetime
    patches: tuple[Patch, ...]


class CallerSearch:
    """For one profile."""

    def __init__(self, profile: Resolved, population: Population) -> None:
        self._profile, self._population = profile, population

    def find(self, group: Group, wanted: Combination, companies: Iterable[Any]) -> Hit | None:
        """`companies` are alike for the group, apart from their draws."""
        document = self._profile.document
        for company in _one_of_each_draw(companies, group.layers):
            facts = self._population.facts_of(company)
            conditions = group.conditions(facts, company, document.user, document.file.expires)
            if (found := _solved(wanted, conditions)) is not None:
                return self._hit(found | {"company": company}, group, wanted, conditions)
        return None

    def _hit(self, solved: Facts, group: Group, wanted: Combination, conditions: c.Conditions) -> Hit:
        facts = solved | {
            fact: self._id(fact, _draws_by(fact, group.layers, solved), conditions)
            for fact, value in solved.items()
            if value is c.ANY_ID
        }
        hits = (self._run(each, wanted) for each in _without_unit(facts))
        return next((hit for hit in hits if self._is_as_wanted(hit, group, wanted)), self._run(facts, wanted))

    def _id(self, fact: str, draws: _Draws, conditions: c.Conditions) -> Hashable:
        stem = {"company": "unlisted", "user": "user", c.UNIT: "user"}.get(fact, "id")
        number = 0
        while number := _first_drawn(stem, draws, number + 1):
            name = f"{stem}-{number}"
            if name not in conditions.named(fact) and not self._population.is_known(name):
                return name
        return c.ANY_ID

    def _is_as_wanted(self, hit: Hit, group: Group, wanted: Combination) -> bool:
        decided = {*wanted.missed, *(patch.layer for patch in wanted.patches)}
        got = tuple(patch for patch in hit.patches if patch.layer in decided)
        return got == wanted.patches and self._holds(group.target, hit.facts)

    def _run(self, facts: Facts, wanted: Combination) -> Hit:
        """No `when` holds but those that are wanted."""
        now = facts.get(c.NOW)
        now = now if isinstance(now, datetime) else self._before_every_date()
        patches = (
            patch
            for patch in patches_of(self._profile.layers)
            if not c.is_opaque(patch.layer) or patch in wanted.patches
            if c.is_within_dates(patch.layer, now) and self._holds(patch.layer.audience.target, facts)
            if _arm(patch.layer, facts) == c.arm_of(patch)
        )
        return Hit(facts, now, tuple(patches))

    def _holds(self, target: t.Target, facts: Facts) -> bool:
        return target.given(self._population.facts_of(facts["company"])).given(facts.get) is t.EVERYONE

    def _before_every_date(self) -> datetime:
        dates = c.turning_points(self._profile.layers, self._profile.document.file.expires)
        return dates[0] - min(timedelta(days=1), dates[0] - datetime.min) if dates else datetime.min


def _solved(wanted: Combination, conditions: c.Conditions) -> Facts | None:
    try:
        solution = wanted.solve(conditions)
    except TooHard:
        return None
    return solution and solution.facts


def _one_of_each_draw(companies: Iterable[Any], layers: Sequence[Layer]) -> Iterator[Any]:
    drawn = [layer for layer in layers if layer.audience.unit == "company"]
    seen = set()
    for company in companies:
        draws = company if company is c.ANY_ID else tuple(c.draw(layer, company) for layer in drawn)
        if draws not in seen:
            seen.add(draws)
            yield company
        if not drawn:
            return


def _draws_by(fact: str, layers: Sequence[Layer], facts: Facts) -> _Draws:
    drawn = (layer for layer in layers if c.unit_fact(layer) == fact and c.draw_fact(layer) in facts)
    return tuple((layer, facts[c.draw_fact(layer)]) for layer in drawn)


@lru_cache(maxsize=256)
def _first_drawn(stem: str, draws: _Draws, start: int) -> int:
    """0 if none is."""
    for number in range(start, _MAX_IDS):
        if all(c.draw(layer, f"{stem}-{number}") == arm for layer, arm in draws):
            return number
    return 0


def _without_unit(facts: Facts) -> Iterator[Facts]:
    """Few callers pass a unit of their own, so one who needs none is the better example."""
    if isinstance(facts.get(c.UNIT), str):
        rest = {fact: value for fact, value in facts.items() if fact != c.UNIT}
        yield from (rest, {"user": facts[c.UNIT]} | rest)


def _arm(layer: Layer, facts: Facts) -> Hashable:
    fact = c.unit_fact(layer)
    units = (facts.get(each) for each in ((c.UNIT, "user", "company") if fact == c.UNIT else (fact,)))
    unit = next((each for each in units if each is not None), None)
    if unit is c.ANY_ID and has_share(layer):
        return facts.get(c.draw_fact(layer)) or c.draw(layer, "any")
    return c.draw(layer, unit)
