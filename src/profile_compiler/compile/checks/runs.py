"""What must hold for every run of a profile: the schema and its rules, policies, derived values."""

from profile_compiler.compile.checks.derived_values import DerivedValues
from profile_compiler.compile.checks.policies import PolicyCheck
from profile_compiler.compile.checks.values import ValuesCheck
from profile_compiler.compile.inputs import AgentSources, Common
from profile_compiler.compile.model import Resolved
from profile_compiler.compile.policies import policies_of
from profile_compiler.compile.proof.companies import Population
from profile_compiler.compile.proof.standby import StandbyProver
from profile_compiler.compile.schema.parameters import Schema
from profile_compiler.diagnostics import Problem


class RunChecks:
    """For one agent."""

    def __init__(self, common: Common, sources: AgentSources, schema: Schema) -> None:
        self._common, population = common, Population(common)
        self._derived = DerivedValues(common, schema, sources.file.inputs)
        self._of_values = StandbyProver(ValuesCheck(schema), population)
        self._of_derived = StandbyProver(self._derived, population)
        policies = policies_of(common, sources.name)
        self._of_policies = [StandbyProver(PolicyCheck(policy, schema), population) for policy in policies]

    def written(self, profile: Resolved) -> list[Problem]:
        """A value that breaks the schema is not held to a policy as well."""
        problems = self._of_values.prove(profile)
        if self._of_policies and self._is_served(profile):
            faulty = {each.place for each in problems if each.severity == "error"}
            found = (problem for prover in self._of_policies for problem in prover.prove(profile))
            return problems + [problem for problem in found if problem.place not in faulty]
        return problems

    def derived(self, profile: Resolved) -> list[Problem]:
        """The profile must have no error in what is written."""
        if not self._is_served(profile):
            return []
        found = self._of_derived.prove(profile) if self._derived.applies_to(profile) else []
        return [*found, *self._derived.unchecked_rules(profile)]

    def _is_served(self, profile: Resolved) -> bool:
        document = profile.document
        is_on = document.file.active and not self._common.is_switched_off(document.company)
        return is_on and profile.node.is_whole and not document.is_abstract
