"""A profile's layers, in groups that are proven apart. Profiles that are built alike share them."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import Any, NamedTuple

from profile_compiler.compile.layers import Layer, Patch, patches_of
from profile_compiler.compile.model import Resolved
from profile_compiler.compile.paths import ParamPath, value_at
from profile_compiler.compile.proof.changes import MERGED, Change, Part, Tie, changes_of, keys_of
from profile_compiler.compile.proof.check import RunCheck
from profile_compiler.compile.proof.combinations import Combination, Combinations, Effect, effect_on
from profile_compiler.compile.proof.companies import Alike, Population
from profile_compiler.compile.proof.conditions import ANY_ID, Callers, Conditions
from profile_compiler.compile.stack import Always
from profile_compiler.compile.steps import SetSources
from profile_compiler.compile.targeting.audience import structure
from profile_loader._shared import targets as t


@dataclass(eq=False)
class Case:
    """One group's combinations, for callers that its layers cannot tell apart by their company."""

    group: "Group"
    combinations: list[Combination]
    # False if there were too many, and these are only some.
    is_complete: bool

    @cached_property
    def patches(self) -> set[Patch]:
        return {patch for each in self.combinations for patch in each.patches}


class Group:
    """The layers that change one tie's values, in order."""

    def __init__(self, tie: Tie, effects: dict[Patch, Effect], target: t.Target) -> None:
        self.paths = sorted(set(map(keys_of, tie)))
        # Empty if it ties all.
        self.names = frozenset(path[0] for path in self.paths if () not in self.paths)
        self.layers = tuple(dict.fromkeys(patch.layer for patch in effects))
        self.target, self.targets = target, [target, *(layer.audience.target for layer in self.layers)]
        self._effects = effects
        self._cases: dict[Hashable, Case] = {}

    def conditions(
        self, facts: "t.Facts", company: Hashable, user: Hashable, expires: str | None
    ) -> Conditions:
        target, *rests = (each.given(facts) for each in self.targets)
        return Conditions(list(zip(self.layers, rests, strict=True)), Callers(company, target, user, expires))

    def case(self, facts: "t.Facts", user: Hashable, expires: str | None) -> Case:
        """Shares are taken to split any class of companies, so it may have combinations that none gets."""
        company = None if facts("company") is None else ANY_ID
        key = company, user, expires, *(structure(each.given(facts)) for each in self.targets)
        if key not in self._cases:
            if not (earlier := _cases_like(self._terms, key)):
                earlier.append(self._searched(self.conditions(facts, company, user, expires)))
            self._cases[key] = self._as_own(earlier[0])
        return self._cases[key]

    def _searched(self, conditions: Conditions) -> Case:
        search = Combinations(self.layers, self._effects, conditions)
        every = search.all()
        return Case(self, list(search.some()) if every is None else every, every is not None)

    @cached_property
    def _terms(self) -> Hashable:
        """All that a search asks of the layers, apart from their targets."""
        headings = (repr(layer.stored(lambda _: {}) | {"for": None}) for layer in self.layers)
        return *headings, *((patch.variant, effect) for patch, effect in self._effects.items())

    def _as_own(self, case: Case) -> Case:
        """That of a group with the same terms."""
        if case.group is self:
            return case
        patch_for = dict(zip(case.group._effects, self._effects, strict=True)).__getitem__
        layer_for = dict(zip(case.group.layers, self.layers, strict=True)).__getitem__
        found = (
            Combination(tuple(map(patch_for, patches)), tuple(map(layer_for, missed)))
            for patches, missed in case.combinations
        )
        return Case(self, list(found), case.is_complete)


@lru_cache(maxsize=1024)
def _cases_like(_terms: Hashable, _callers: Hashable) -> list[Case]:
    """A place for one. Each part of an agent that is compiled by itself would search for it again."""
    return []


class Cohort(NamedTuple):
    """A case, and the companies that it is for. None for those of the profile's own."""

    case: Case
    companies: list[Alike] | None


class Plan:
    """The groups of the profiles that have the same layers and ties."""

    def __init__(self, groups: list[Group], population: Population) -> None:
        self._groups, self._population = groups, population
        targets = [target for group in groups for target in group.targets]
        self._likeness = t.Likeness(targets)
        tests = (test for target in targets for test in target.tests())
        self._users = frozenset().union(*(test.values for test in tests if test.fact == "user"))
        self._cohorts: dict[Hashable, list[Cohort]] = {}

    def cohorts(self, profile: Resolved) -> list[Cohort]:
        company, user = profile.document.company, profile.document.user
        owner = user and (user if user in self._users else ANY_ID), profile.document.file.expires
        key = owner, company and self._population.key_of(company, self._likeness), company is None
        if key not in self._cohorts:
            found = self._of_company(company, *owner) if company else self._of_everyone(*owner)
            self._cohorts[key] = list(found)
        return self._cohorts[key]

    def _of_company(self, company: str, user: Hashable, expires: str | None) -> Iterator[Cohort]:
        facts = self._population.facts_of(company)
        return (Cohort(group.case(facts, user, expires), None) for group in self._groups)

    def _of_everyone(self, user: Hashable, expires: str | None) -> Iterator[Cohort]:
        for group in self._groups:
            by_case: dict[Case, list[Alike]] = {}
            for alike in self._population.classes(group.targets):
                facts = self._population.facts_of(next(alike.members()))
                by_case.setdefault(group.case(facts, user, expires), []).append(alike)
            yield from map(Cohort, by_case, by_case.values())


class _Changes(NamedTuple):
    """Those of one row of layers."""

    every: list[Change]
    # By parameter, then by patch.
    of_patches: dict[Any, dict[Patch, list[Change]]]
    # By parameter: each nameless layer's steps, and how many of the parameter's patches come before it.
    always: dict[Any, list[tuple[int, str]]]
    # The maps and lists that are changed in part.
    holders: list[ParamPath]


class Planner:
    """For one check."""

    def __init__(self, check: RunCheck, target: t.Target, population: Population) -> None:
        self._check, self._target, self._population = check, target, population
        self.no_layers = Plan([Group(frozenset(), {}, target)], population)
        self._changes_of = cache(lambda section: list(changes_of(section)))
        self._rows: dict[Hashable, tuple[_Changes, dict[Hashable, Plan]]] = {}
        self._groups: dict[Hashable, Group] = {}

    def has_callers(self, profile: Resolved) -> bool:
        """False if the check binds none of its company's."""
        company = profile.document.company
        if not company or self._target is t.EVERYONE:
            return True
        return self._target.given(self._population.facts_of(company)) is not t.NOBODY

    def cohorts(self, profile: Resolved, layers: tuple[Layer | Always, ...]) -> list[Cohort]:
        return self._plan(profile, layers).cohorts(profile) if layers else []

    def _plan(self, profile: Resolved, layers: tuple[Layer | Always, ...]) -> Plan:
        row = tuple(map(_layer_key, layers)) if Always in map(type, layers) else layers
        if row not in self._rows:
            self._rows[row] = self._changes(layers), {}
        changes, plans = self._rows[row]
        kind, shape = self._check.kind_of(profile), _shape(profile, changes.holders)
        if (kind, shape) not in plans:
            plans[kind, shape] = Plan(list(self._groups_of(profile, changes, kind)), self._population)
        return plans[kind, shape]

    def _changes(self, layers: Iterable[Layer | Always]) -> _Changes:
        found = _Changes([], {}, {}, [])
        for layer in layers:
            for variant, section in layer.sections.items():
                for change in self._changes_of(section):
                    _note(found, change, layer, variant)
        paths = (change.path for change in found.every)
        found.holders.extend({keys_of(path[:end]): None for path in paths for end in range(1, len(path))})
        return found

    def _groups_of(self, profile: Resolved, changes: _Changes, kind: Hashable) -> Iterator[Group]:
        if not profile.layers:
            return
        params, sources = profile.stack.base
        starts = [each | dict.fromkeys(sources, MERGED) for each in (params, profile.params)]
        root = Part((), starts, changes.every)
        order = {patch: index for index, patch in enumerate(patches_of(profile.layers))}
        for tie in dict.fromkeys(self._check.ties(profile, root)):
            names = sorted(changes.of_patches if () in tie else {path[0] for path in tie}, key=str)
            if effects := _effects(tie, names, changes, order):
                holders = [path for path in changes.holders if path[0] in names]
                always = tuple(tuple(changes.always.get(name, ())) for name in names)
                key = kind, tie, tuple(effects), always, tuple(holders), _shape(profile, holders)
                yield self._groups.setdefault(key, Group(tie, effects, self._target))


def _note(found: _Changes, change: Change, layer: Layer | Always, variant: str | None) -> None:
    found.every.append(change)
    of_name = found.of_patches.setdefault(change.path[0], {})
    if isinstance(layer, Always):
        found.always.setdefault(change.path[0], []).append((len(of_name), _steps_of(layer)))
    else:
        of_name.setdefault(Patch(layer, variant), []).append(change)


def _effects(tie: Tie, names: list[Any], changes: _Changes, order: dict[Patch, int]) -> dict[Patch, Effect]:
    """For each patch of each layer that changes the tie."""
    near: dict[Patch, list[Change]] = {}
    for name in names:
        for patch, own in changes.of_patches.get(name, {}).items():
            near.setdefault(patch, []).extend(own)
    layers = {patch.layer for patch, own in near.items() if effect_on(tie, own).changed}
    patches = sorted(patches_of(layers), key=order.__getitem__)
    return {patch: effect_on(tie, near.get(patch, ())) for patch in patches}


def _layer_key(layer: Layer | Always) -> Hashable:
    return _steps_of(layer) if isinstance(layer, Always) else layer


def _steps_of(layer: Always) -> str:
    return repr([step.stored for step in layer.section.steps() if not isinstance(step, SetSources)])


def _shape(profile: Resolved, holders: list[ParamPath]) -> Hashable:
    """All that a `Part` and its ties ask of the profile's own values."""
    params, sources = profile.stack.base
    values = [value_at(each, path) for path in holders for each in (params, profile.params)]
    return *((type(value), bool(value)) for value in values), *sources
