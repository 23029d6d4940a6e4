"""One check's faults in one profile. A fault counts only once a caller is found whose run has it."""

from collections.abc import Hashable, Iterable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

from profile_compiler.compile.layers import Layer, Patch, patches_of
from profile_compiler.compile.model import Resolved
from profile_compiler.compile.overlays import Overlay
from profile_compiler.compile.proof.blame import (
    caller_phrase,
    if_when_holds,
    is_for_some,
    is_inside,
    with_cause,
)
from profile_compiler.compile.proof.callers import CallerSearch, Hit
from profile_compiler.compile.proof.check import RunCheck
from profile_compiler.compile.proof.combinations import Combination
from profile_compiler.compile.proof.companies import Alike, Population
from profile_compiler.compile.proof.conditions import is_opaque
from profile_compiler.compile.proof.groups import Case, Cohort
from profile_compiler.compile.schema.violations import is_lack
from profile_compiler.diagnostics import Phrase, Problem
from profile_compiler.sources.layout import owner_of
from profile_loader._shared import targets as t


class Suspect(NamedTuple):
    """A combination that breaks some constraints, whether or not anybody gets it."""

    combination: Combination
    constraints: frozenset[Hashable]

    @property
    def rank(self) -> tuple[bool, int]:
        """The simplest run that has a fault explains it best."""
        return self.needs_a_when, len(self.combination.patches)

    @property
    def needs_a_when(self) -> bool:
        return any(is_opaque(patch.layer) for patch in self.combination.patches)


def constraint_of(problem: Problem) -> Hashable:
    """Equal for faults that break the same demand on the same parameter, by whatever value."""
    return problem.kind, _parameter_of(problem), problem.fields.get("requirement")


class Findings:
    def __init__(
        self, check: RunCheck, profile: Resolved, cases: Iterable[Case], population: Population
    ) -> None:
        self._check, self._profile, self._given_cases, self._population = check, profile, cases, population
        self._faults: dict[tuple[Patch, ...], dict[Hashable, Problem]] = {}
        self.found: dict[Hashable, Problem] = {}
        # Those that were found only in runs that need a `when`.
        self._unsure: set[Hashable] = set()
        # The faulty patches that some companies would get by their labels, but none does by its share.
        self._undrawn: set[Patch] = set()

    @cached_property
    def _cases(self) -> list[Case]:
        """Few profiles need them."""
        return list(self._given_cases)

    def faults_with(self, patches: tuple[Patch, ...]) -> dict[Hashable, Problem]:
        if patches not in self._faults:
            values = self._profile.values_with(patches) if patches else self._profile.stack.values
            problems = self._check.problems(self._profile, patches, values)
            self._faults[patches] = {_signature(problem): problem for problem in problems}
        return self._faults[patches]

    def look_into(self, suspect: Suspect, cohort: Cohort) -> None:
        """Layers can break one constraint together in thousands of ways, and one is enough to tell."""
        patches = suspect.combination.patches
        if len(patches) < 2:
            self._undrawn.update(() if self.confirm(suspect.combination, cohort) else patches)
        elif not (self._profile.document.is_abstract or self._is_told(suspect)):
            self.confirm(suspect.combination, cohort)

    def _is_told(self, suspect: Suspect) -> bool:
        may_be_unsure = suspect.needs_a_when and not self._is_companys(suspect.combination.patches)
        told = (self.found[key] for key in self.found if may_be_unsure or key not in self._unsure)
        return suspect.constraints <= set(map(constraint_of, told))

    def confirm(self, wanted: Combination, cohort: Cohort) -> Hit | None:
        """Adds the faults of a run that has this combination, if any caller's does."""
        hit = self._caller(wanted, cohort)
        for key, problem in self.faults_with(hit.patches).items() if hit else ():
            if key not in self.found or key in self._unsure:
                # A fault in a company's record reaches only that company's runs.
                owner = None if self._profile.document.company else owner_of(problem.place.file)
                own = self._caller(wanted, Cohort(cohort.case, [Alike([owner])])) if owner else hit
                if own and key in self.faults_with(own.patches):
                    self._add(key, own, wanted)
        return hit

    def _caller(self, wanted: Combination, cohort: Cohort) -> Hit | None:
        classes = cohort.companies or [Alike([self._profile.document.company])]
        companies = (company for alike in classes for company in alike.members())
        return CallerSearch(self._profile, self._population).find(cohort.case.group, wanted, companies)

    def _add(self, key: Hashable, hit: Hit, wanted: Combination) -> None:
        is_sure = self._is_sure(key, hit.patches)
        if is_sure or key not in self.found:
            patches = wanted.patches if key in self.faults_with(wanted.patches) else hit.patches
            culprits = self._culprits(key, patches)
            problem = self._with_caller(self.faults_with(culprits)[key], hit)
            problem = with_cause(problem, culprits, keeps_place=self._check.keeps_places)
            self.found[key] = problem if is_sure else if_when_holds(problem, hit.patches)
            (self._unsure.discard if is_sure else self._unsure.add)(key)

    def _is_sure(self, key: Hashable, patches: tuple[Patch, ...]) -> bool:
        """A `when` may never hold. It is taken to if its overlay is enough, or all overlays are together."""
        opaque = tuple(patch for patch in patches if is_opaque(patch.layer))
        if not opaque or self._is_companys(opaque):
            return True
        if self._check.target is not t.EVERYONE or key in self.faults_with(()):
            return False
        overlays = tuple(patches_of(filter(_is_plain_overlay, self._profile.layers)))
        is_together = self._check.is_thorough and set(self._culprits(key, patches)) <= set(overlays)
        tried = [*((patch,) for patch in opaque), *([overlays] if is_together else ())]
        return any(key in self.faults_with(each) for each in tried)

    def _is_companys(self, patches: Iterable[Patch]) -> bool:
        """Whether each `when` is a company's own, which must not get it past a policy."""
        files = (patch.layer.place.file for patch in patches if is_opaque(patch.layer))
        return self._check.binds_companies and all(map(owner_of, files))

    def _culprits(self, key: Hashable, patches: tuple[Patch, ...]) -> tuple[Patch, ...]:
        """Without any one of them, the fault is gone."""
        if key in self.faults_with(()):
            return ()
        for patch in patches:
            rest = tuple(other for other in patches if other != patch)
            patches = rest if key in self.faults_with(rest) else patches
        return patches

    def _with_caller(self, problem: Problem, hit: Hit) -> Problem:
        related = list(self._related(problem))
        is_everyone = self._check.target is t.EVERYONE and not any(map(is_for_some, related))
        if is_everyone or self._profile.document.is_abstract:
            return problem
        return problem.with_fields(caller=caller_phrase(hit, related, self._profile.env))

    def _related(self, problem: Problem) -> Iterator[Layer]:
        """The layers that may have a say in a fault."""
        name = _parameter_of(problem)
        for group in (case.group for case in self._cases):
            if name is None or any(path[:1] in ((), (name,)) for path in group.paths):
                yield from group.layers

    def warn_of_unserved(self) -> None:
        """What is wrong in a layer's own lines, though no run has it yet."""
        for patch in filter(self._is_unserved, self._own_patches()):
            for key, problem in self.faults_with((patch,)).items():
                if is_inside(problem.place, patch.layer):
                    self.found.setdefault(
                        key, problem.as_warning().with_fields(cause=Phrase("cause.unserved"))
                    )

    def _own_patches(self) -> Iterable[Patch]:
        """An agent's overlays count as each global profile's."""
        profile = self._profile
        nodes = profile.node, None if profile.document.company else profile.last
        files = [node.document.path for node in nodes if node and node.layers and self._check.is_thorough]
        return patches_of(layer for layer in profile.layers if layer.place.file in files) if files else ()

    def _is_unserved(self, patch: Patch) -> bool:
        return patch in self._undrawn or not any(patch in case.patches for case in self._cases)


def _signature(problem: Problem) -> Hashable:
    """A lack would come again at another line with each patch, though the fault is one."""
    return problem.gist if is_lack(problem) else (problem.gist, problem.place)


def _is_plain_overlay(layer: Layer) -> bool:
    return isinstance(layer, Overlay) and layer.audience.target is t.EVERYONE and layer.share is None


def _parameter_of(problem: Problem) -> Any:
    fields = problem.fields
    path = fields.get("subject") or [fields.get("variable") or fields.get("name")]
    return path[0]
