"""Running one check on every run that a profile can give, without going through them all.

Layers are grouped by the values that the check ties together, and each group's combinations are tried by
themselves. That is remembered, so most profiles only look it up. For a combination that fails, a caller is
searched who really gets it, and only the faults of that caller's whole run are reported.
"""

from collections.abc import Hashable, Iterator
from functools import cache
from typing import NamedTuple

from profile_compiler.compile.layers import Layer, Patch, patches_of
from profile_compiler.compile.model import Resolved
from profile_compiler.compile.proof.check import RunCheck
from profile_compiler.compile.proof.combinations import LIMIT, Combination
from profile_compiler.compile.proof.companies import Population
from profile_compiler.compile.proof.docket import Docket
from profile_compiler.compile.proof.findings import Findings, Suspect, constraint_of
from profile_compiler.compile.proof.groups import Case, Cohort, Group, Planner
from profile_compiler.compile.proof.late_steps import AsWritten, as_written
from profile_compiler.compile.stack import Always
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
        self._dockets: dict[Hashable, Docket] = {}
        # The kinds of profile in which no layer can bring a fault, each with the first that was.
        self._harmless: dict[Hashable, Resolved] = {}
        self._likeness_under = cache(self._likeness)

    def prove(self, profile: Resolved) -> list[Problem]:
        """The faults of all its runs."""
        if not profile.stack.layers and self._check.target is t.EVERYONE:
            return self._check.problems(profile, (), profile.stack.values)
        if not self._planner_in(profile.env).has_callers(profile):
            return []
        kind = self._kind_of(written := as_written(profile))
        if kind in self._harmless and not self._check.problems(profile, (), profile.stack.values):
            return []
        return self._prove(written, kind)

    def _kind_of(self, written: AsWritten) -> Hashable:
        """Equal for companies' profiles where the layers do the same to all that the check looks at."""
        profile, document = written.profile, written.profile.document
        if self._check.paths is None or not document.company:
            return None
        own = [
            path[0] in written.touched and (path[0] in written.final or written.effects_at(path))
            for path in self._check.paths
        ]
        company = self._population.key_of(document.company, self._likeness_under(written.layers))
        callers = company, document.user, document.file.expires, profile.env
        return written.layers, id(profile.stack.base.params), callers, self._check.bearing_on(profile), *own

    def _likeness(self, layers: tuple[Layer | Always, ...]) -> t.Likeness:
        targets = (layer.audience.target for layer in layers if not isinstance(layer, Always))
        return t.Likeness([self._check.target, *targets])

    def _prove(self, written: AsWritten, kind: Hashable) -> list[Problem]:
        profile = written.profile
        every = self._planner_in(profile.env).cohorts(profile, written.layers)
        cases = (case for case, _ in every if not written.overrides(case.group))
        findings = Findings(self._check, profile, cases, self._population)
        usual = self._usual_run(profile, findings) if findings.faults_with(()) else ()
        trial = _Trial(written, findings, usual, frozenset(findings.found))
        tried = list(self._tried(every, trial)) if every else []
        suspects = [(suspect, cohort) for cohort, found in tried for suspect in found]
        for suspect, cohort in sorted(suspects, key=lambda pair: pair[0].rank):
            findings.look_into(suspect, cohort)
        if too_big := dict.fromkeys(case.group for (case, _), _ in tried if not case.is_complete):
            return [*findings.found.values(), *map(self._unproven, too_big)]
        if kind and not suspects and not findings.faults_with(()):
            self._harmless.setdefault(kind, profile)
        findings.warn_of_unserved()
        return list(findings.found.values())

    def _planner(self, env: str | None) -> Planner:
        return Planner(self._check, self._check.target.given(in_environment(env)), self._population)

    def _usual_run(self, profile: Resolved, findings: Findings) -> tuple[Patch, ...]:
        """That of the first caller whom the check binds. A fault that no layer bears on shows in it."""
        cohorts = self._planner_in(profile.env).no_layers.cohorts(profile)
        hits = (findings.confirm(Combination(), cohort) for cohort in cohorts)
        return next((hit.patches for hit in hits if hit), ())

    def _tried(self, every: list[Cohort], trial: "_Trial") -> Iterator[tuple[Cohort, list[Suspect]]]:
        profile = trial.written.profile
        setting = self._check.bearing_on(profile), trial.known
        if (key := (setting, id(every), id(profile.stack.base.params))) not in self._dockets:
            self._dockets[key] = Docket(every, profile)
        docket = self._dockets[key]
        for index, cohort in docket.to_try(trial.written).items():
            if not (suspects := self._suspects_of(cohort.case, setting, trial)):
                docket.note_harmless(index, trial.written)
            yield cohort, suspects

    def _suspects_of(self, case: Case, setting: Hashable, trial: "_Trial") -> list[Suspect]:
        if (key := (case, setting, *trial.written.key_at(case.group.paths))) not in self._suspects:
            self._suspects[key] = list(trial.suspects(case))
        return self._suspects[key]

    def _unproven(self, group: Group) -> Problem:
        names = [f"`{layer.name}`" for layer in group.layers]
        values = [".".join(path) for path in group.paths if path] or None
        own = [layer for layer in group.layers if owner_of(layer.place.file)]
        place = (own or group.layers)[-1].place.key_of()
        problem = place.error("unproven.too-many", names=names, values=values, limit=LIMIT)
        return problem if own and self._check.binds_companies else problem.as_warning()


class _Trial(NamedTuple):
    """One profile's try at the combinations. Outside a group, it has the layers of its `usual` run."""

    written: AsWritten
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
        if not around:
            return patches
        every = around.union(patches)
        return tuple(patch for patch in patches_of(self.written.profile.layers) if patch in every)
