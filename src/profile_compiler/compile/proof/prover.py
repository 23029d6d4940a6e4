"""Running one check on every run that a profile can give, without going through them all.

Layers are grouped by the values that the check ties together, and each group's combinations are tried by
themselves. That is remembered, so most profiles only look it up. For a combination that fails, a caller is
searched who really gets it, and only the faults of that caller's whole run are reported.
"""

from collections.abc import Hashable, Iterator
from functools import cache
from typing import Any, NamedTuple

from profile_compiler.compile.layers import Patch, patches_of
from profile_compiler.compile.model import Resolved
from profile_compiler.compile.paths import value_at
from profile_compiler.compile.proof.check import RunCheck
from profile_compiler.compile.proof.combinations import LIMIT, Combination
from profile_compiler.compile.proof.companies import Population
from profile_compiler.compile.proof.findings import Findings, Suspect, constraint_of
from profile_compiler.compile.proof.groups import Case, Cohort, Group, Planner
from profile_compiler.compile.targeting.audience import in_environment
from profile_compiler.diagnostics import Problem
from profile_compiler.sources.layout import owner_of
from profile_loader._shared import targets as t


class Prover:
    """For one check."""

    def __init__(self, check: RunCheck, population: Population) -> None:
        self._check, self._population = check, population
        self._planner_in = cache(self._planner)
        # By a case, and all else that decides whether its combinations fail.
        self._suspects: dict[Hashable, list[Suspect]] = {}

    def prove(self, profile: Resolved) -> list[Problem]:
        """The faults of all its runs."""
        if not profile.stack.layers and self._check.target is t.EVERYONE:
            return self._check.problems(profile, (), profile.stack.values)
        if not self._planner_in(profile.env).has_callers(profile):
            return []
        cohorts = self._planner_in(profile.env).cohorts(profile)
        findings = Findings(self._check, profile, cohorts, self._population)
        usual = self._usual_run(profile, findings) if findings.faults_with(()) else ()
        trial = _Trial(profile, findings, usual, frozenset(findings.found))
        for suspect, cohort in sorted(self._suspects_in(cohorts, trial), key=lambda pair: pair[0].rank):
            findings.look_into(suspect, cohort)
        if too_big := dict.fromkeys(case.group for case, _ in cohorts if not case.is_complete):
            return [*findings.found.values(), *map(self._unproven, too_big)]
        findings.warn_of_unserved()
        return list(findings.found.values())

    def _planner(self, env: str | None) -> Planner:
        return Planner(self._check, self._check.target.given(in_environment(env)), self._population)

    def _usual_run(self, profile: Resolved, findings: Findings) -> tuple[Patch, ...]:
        """That of the first caller whom the check binds. A fault that no layer bears on shows in it."""
        cohorts = self._planner_in(profile.env).no_layers.cohorts(profile)
        hits = (findings.confirm(Combination(), cohort) for cohort in cohorts)
        return next((hit.patches for hit in hits if hit), ())

    def _suspects_in(self, cohorts: list[Cohort], trial: "_Trial") -> Iterator[tuple[Suspect, Cohort]]:
        bearing, params = self._check.bearing_on(trial.profile), trial.profile.stack.base.params
        for cohort in cohorts:
            case = cohort.case
            key = case, bearing, trial.known, *[_key_of(value_at(params, path)) for path in case.group.paths]
            if (suspects := self._suspects.get(key)) is None:
                suspects = self._suspects[key] = list(trial.suspects(case))
            for suspect in suspects:
                yield suspect, cohort

    def _unproven(self, group: Group) -> Problem:
        names = [f"`{layer.name}`" for layer in group.layers]
        values = [".".join(path) for path in group.paths if path] or None
        own = [layer for layer in group.layers if owner_of(layer.place.file)]
        place = (own or group.layers)[-1].place.key_of()
        problem = place.error("unproven.too-many", names=names, values=values, limit=LIMIT)
        return problem if own and self._check.binds_companies else problem.as_warning()


class _Trial(NamedTuple):
    """One profile's try at the combinations. Outside a group, it has the layers of its `usual` run."""

    profile: Resolved
    findings: Findings
    usual: tuple[Patch, ...]
    # The faults of that run.
    known: frozenset[Hashable]

    def suspects(self, case: Case) -> Iterator[Suspect]:
        around = {patch for patch in self.usual if patch.layer not in case.group.layers}
        for combination in case.combinations:
            faults = self.findings.faults_with(self._in_order(combination.patches, around))
            if new := frozenset(constraint_of(faults[key]) for key in faults.keys() - self.known):
                yield Suspect(combination, new)

    def _in_order(self, patches: tuple[Patch, ...], around: set[Patch]) -> tuple[Patch, ...]:
        every = around.union(patches)
        return tuple(each for each in patches_of(self.profile.layers) if each in every) if around else patches


def _key_of(value: Any) -> Hashable:
    """A long text is not copied."""
    return (value,) if isinstance(value, str) else repr(value)
