"""The run-time values known before a run: records' fields in git, and expressions over known values."""

from collections.abc import Collection, Mapping, Set
from typing import Any, NamedTuple

from profile_compiler.compile.checks.expressions import caller_reads, in_order
from profile_compiler.compile.evaluator import LazyEvaluator
from profile_compiler.compile.inputs import Common
from profile_compiler.compile.integrations import Field, field_in, records_for
from profile_compiler.compile.model import Resolved
from profile_compiler.compile.schema.parameters import Schema
from profile_compiler.compile.source_kinds import ExpressionSource, IntegrationSource, Source
from profile_compiler.compile.steps import Values
from profile_compiler.traversal import reach
from profile_loader import ComputedError
from profile_loader._shared import identity


class Derived(NamedTuple):
    # What was worked out has moved from their sources to their params.
    values: Values
    # Why an expression fails, by its parameter.
    failures: dict[str, str]


class Deriver:
    """For one agent. `inputs` are the names that its callers supply."""

    def __init__(self, common: Common, schema: Schema, inputs: frozenset[str]) -> None:
        self._common, self._schema, self._inputs = common, schema, inputs
        self._evaluator = LazyEvaluator(schema)
        # A value or a failure, by all that decides it: most profiles inherit the same.
        self._results: dict[tuple[str, str, str], tuple[Any, str | None]] = {}

    def fed_from_git(self, sources: Mapping[str, Source]) -> list[IntegrationSource]:
        return [
            source
            for source in sources.values()
            if isinstance(source, IntegrationSource)
            and not (source.is_external or source.name in self._schema.secret_names)
        ]

    def depends_on_owner(self, source: Source) -> bool:
        """Whether two companies or users may get different values from it, and these be known."""
        if isinstance(source, ExpressionSource):
            return not caller_reads(source.expression).isdisjoint(("company", "user"))
        return source.may_give_nothing or bool(self.fed_from_git({source.name: source}))

    def fields(self, profile: Resolved, fed: list[IntegrationSource]) -> dict[str, dict[str, Field]]:
        """By each company that can call the profile, and then by parameter."""
        found: dict[str, dict[str, Field]] = {}
        for source in fed:
            for record in records_for(source, profile.document.company, self._common):
                field = field_in(record, source.field, profile.env)
                if field and not self._common.is_switched_off(record.company):
                    found.setdefault(record.company, {})[source.name] = field
        return found

    def derive(self, profile: Resolved, values: Values, fields: Mapping[str, Field]) -> Derived:
        params = values.params | {name: field.value for name, field in fields.items()}
        sources = {name: source for name, source in values.sources.items() if name not in fields}
        caller, failures = _known_of_caller(profile), {}
        for source in _expressions(sources):
            awaited = (
                name in sources or (name in self._inputs and name not in params) for name in source.reads
            )
            if caller_reads(source.expression) <= caller.keys() and not any(awaited):
                value, failure = self._result(source, params, caller)
                if failure:
                    failures[source.name] = failure
                else:
                    params[source.name] = value
                    del sources[source.name]
        return Derived(Values(params, sources), failures)

    def knowable(self, profile: Resolved) -> set[str]:
        """The parameters whose values are known for each caller."""
        names = {*profile.params, *(source.name for source in self.fed_from_git(profile.sources))}
        caller = _known_of_caller(profile)
        for source in _expressions(profile.sources):
            if names.issuperset(source.reads) and caller_reads(source.expression) <= caller.keys():
                names.add(source.name)
        return names

    def _result(
        self, source: ExpressionSource, params: dict[str, Any], caller: dict[str, Any]
    ) -> tuple[Any, str | None]:
        read = {name: params[name] for name in source.reads if name in params}
        seen = {name: caller[name] for name in sorted(caller_reads(source.expression))}
        key = source.name, source.expression, repr((read, seen))
        if key not in self._results:
            try:
                evaluator = self._evaluator.ready_for(source)
                self._results[key] = evaluator.value(source.stored, read, seen | {"context": {}}), None
            except ComputedError as error:
                self._results[key] = None, str(error)
        return self._results[key]


def _expressions(sources: dict[str, Source]) -> list[ExpressionSource]:
    found = [source for source in sources.values() if isinstance(source, ExpressionSource)]
    if any(name in sources for source in found for name in source.reads):
        return [source for source in in_order(sources) if isinstance(source, ExpressionSource)]
    return found


def _known_of_caller(profile: Resolved) -> dict[str, Any]:
    """Only its owner can call a profile."""
    document = profile.document
    owners = {"company": document.company, "user": document.user and identity(document.user)}
    return {"env": profile.env} | {name: owner for name, owner in owners.items() if owner}


def inputs_of(name: str, sources: Mapping[str, Source]) -> list[str]:
    """The parameter, and all that its expression reads at any remove."""
    return reach([name], lambda each: sources[each].reads if each in sources else ())


def readers_of(names: Set[str], sources: Collection[Source]) -> set[str]:
    """The expressions that read any of these parameters, directly or through each other."""
    found: set[str] = set()
    while names := {each.name for each in sources if not names.isdisjoint(each.reads)} - found:
        found |= names
    return found
