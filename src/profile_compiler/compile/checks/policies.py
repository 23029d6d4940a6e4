"""Holding a run to a policy."""

from collections.abc import Hashable, Iterator
from dataclasses import replace
from typing import Any

from profile_compiler.compile.checks.rules import check_rule, rule_ties
from profile_compiler.compile.layers import Patch
from profile_compiler.compile.model import Resolved, Rule
from profile_compiler.compile.origins import last_origin
from profile_compiler.compile.paths import ABSENT, spelt_in, value_at
from profile_compiler.compile.policies import Policy
from profile_compiler.compile.proof.changes import Part, Tie
from profile_compiler.compile.proof.check import RunCheck
from profile_compiler.compile.schema.parameters import Schema
from profile_compiler.compile.source_kinds import FaultySource, Source
from profile_compiler.compile.steps import Values
from profile_compiler.diagnostics import Phrase, Place, Problem


class PolicyCheck(RunCheck):
    """For profiles that are served. Unlike under a profile's rule, a ruled parameter must have a value."""

    binds_companies = True

    def __init__(self, policy: Policy, schema: Schema) -> None:
        self._policy, self._schema, self.target = policy, schema, policy.target
        self.paths = [rule.path for rule in policy.rules]

    def problems(self, profile: Resolved, patches: tuple[Patch, ...], values: Values) -> list[Problem]:
        return [
            self._as_policys(problem, rule)
            for rule in self._policy.rules
            if rule.path[0] not in profile.node.excused
            for problem in self._faults(profile, rule, patches, values)
        ]

    def ties(self, profile: Resolved, root: Part) -> Iterator[Tie]:
        return (tie for rule in self._policy.rules for tie in rule_ties(rule, root, self._schema))

    def bearing_on(self, profile: Resolved) -> Hashable:
        run_time = ((name, type(source), source.may_give_nothing) for name, source in profile.sources.items())
        return profile.node.excused, tuple(run_time)

    def _faults(
        self, profile: Resolved, rule: Rule, patches: tuple[Patch, ...], values: Values
    ) -> Iterator[Problem]:
        value = value_at(values.params, spelt_in(values.params, rule.path))
        if value is not ABSENT and (value is not None or _speaks_of_null(rule.schema)):
            yield from check_rule(profile, rule, values.params, patches, self._schema)
        elif source := values.sources.get(rule.path[0]) or _secret_at(rule, profile, values):
            yield from self._unknowable(source, rule)
        elif rule.schema is not False:
            yield self._lack(profile, rule, patches)

    def _unknowable(self, source: Source, rule: Rule) -> Iterator[Problem]:
        """Without a key, all that can be told of a secret is that it has a value."""
        if not isinstance(source, FaultySource) and not self._schema.secret(source.name):
            yield source.place.error("rule-violation.evaded", subject=rule.path, deed=Phrase("deed.run-time"))
        elif source.may_give_nothing:
            yield source.place.error("rule-violation.evaded", subject=rule.path, deed=Phrase("deed.optional"))

    def _lack(self, profile: Resolved, rule: Rule, patches: tuple[Patch, ...]) -> Problem:
        origin = last_origin(profile, rule.path, self._schema, patches)
        place = origin.place if origin else Place(profile.document.path).key_of("params")
        to_give = "advice.add-secret" if self._schema.secret(".".join(rule.path)) else "advice.set-it"
        advice = Phrase("advice.replace-not-unset" if "unset" in place.path else to_give)
        requirement = Phrase("must.have-a-value")
        return place.error(
            "rule-violation.value", subject=rule.path, requirement=requirement, given=None, advice=advice
        )

    def _as_policys(self, problem: Problem, rule: Rule) -> Problem:
        others = (note for note in problem.notes if note.place.file != rule.place.file)
        notes = (rule.place.key_of().note("note.required"), *others)
        return replace(problem, notes=notes).with_fields(policy=self._policy.name)


def _secret_at(rule: Rule, profile: Resolved, values: Values) -> Source | None:
    """A nested one, which a run has wherever it has the map."""
    source = profile.sources.get(".".join(rule.path))
    return source if source and source.spot and source.spot.fits(values.params) else None


def _speaks_of_null(rule: Any) -> bool:
    """Most keywords let null through, so it counts as a value only for a rule that lists what it takes."""
    return rule is False or (isinstance(rule, dict) and not {"type", "const", "enum"}.isdisjoint(rule))
