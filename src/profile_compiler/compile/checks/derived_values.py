"""Holding computed values and records' fields to the schema and the rules, where they are known."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from profile_compiler.compile.checks.values import check_run
from profile_compiler.compile.derived import Deriver, inputs_of
from profile_compiler.compile.inputs import Common
from profile_compiler.compile.integrations import Field, field_in, records_for
from profile_compiler.compile.layers import Patch
from profile_compiler.compile.model import Resolved
from profile_compiler.compile.origins import Origin, last_origin
from profile_compiler.compile.places import is_for_one_agent, is_in_environment
from profile_compiler.compile.proof.changes import Part, Tie
from profile_compiler.compile.proof.check import RunCheck
from profile_compiler.compile.schema.links import IN_PLACE
from profile_compiler.compile.schema.parameters import Schema
from profile_compiler.compile.source_kinds import ExpressionSource, FaultySource, IntegrationSource, Source
from profile_compiler.compile.steps import Values
from profile_compiler.diagnostics import KeyPath, Note, Problem, UserValue

_BY_NAME = ("dependentSchemas", "dependentRequired", "dependencies")
_DERIVABLE = ExpressionSource, IntegrationSource


class _Case(NamedTuple):
    """A profile under some overlays and variants, for a company whose records have these fields."""

    profile: Resolved
    patches: tuple[Patch, ...]
    values: Values
    fields: Mapping[str, Field]


class DerivedValues(RunCheck):
    """For one agent. The profile must be whole, and have no error in what is written."""

    is_thorough = True

    def __init__(self, common: Common, schema: Schema, inputs: Iterable[str]) -> None:
        self._common, self._schema, self._inputs = common, schema, frozenset(inputs)
        self._deriver = Deriver(common, schema, self._inputs)
        self._faulty_records: dict[Hashable, list[dict[str, Field]]] = {}

    def problems(self, profile: Resolved, patches: tuple[Patch, ...], values: Values) -> list[Problem]:
        case = _Case(profile, patches, values, {})
        found = [problem for each in self._with_records(case) for problem in self._faults(each)]
        found += self._without_optional(case)
        return list({(problem.gist, problem.place): problem for problem in found}.values())

    def ties(self, profile: Resolved, root: Part) -> Iterator[Tie]:
        conditions, sources = self._named_in_conditions, profile.sources
        for source in self._derivable(profile):
            is_tied = source.name in conditions or source.may_give_nothing
            names = {source.path[0], *(conditions if is_tied else ())}
            yield frozenset((read,) for name in names for read in inputs_of(name, sources))

    def kind_of(self, profile: Resolved) -> Hashable:
        return tuple((source.name, source.identity) for source in self._derivable(profile))

    def bearing_on(self, profile: Resolved) -> Hashable:
        is_personal = any(map(self._deriver.depends_on_owner, self._derivable(profile)))
        owner = is_personal and (profile.document.company, profile.document.user)
        return profile.env, profile.rules, owner, self.kind_of(profile)

    def applies_to(self, profile: Resolved) -> bool:
        return any(self._derivable(profile))

    def _derivable(self, profile: Resolved) -> Iterator[Source]:
        return (each for each in profile.sources.values() if isinstance(each, _DERIVABLE))

    def unchecked_rules(self, profile: Resolved) -> Iterator[Problem]:
        knowable = self._deriver.knowable(profile) if profile.rules else ()
        for rule in profile.rules:
            source = profile.sources.get(rule.path[0])
            if source and source.name not in knowable and not isinstance(source, FaultySource):
                note = source.place.key_of().note("note.set")
                yield rule.place.key_of().warning("unchecked-rule.run-time", note, name=source.name)

    def _with_records(self, case: _Case) -> list[_Case]:
        fed = self._deriver.fed_from_git(case.values.sources)
        if case.profile.document.company or not fed:
            own = self._deriver.fields(case.profile, fed).values()
            return [case._replace(fields=fields) for fields in own] or [case]
        if (key := self._all_that_records_meet(case, fed)) not in self._faulty_records:
            every = self._deriver.fields(case.profile, fed).values()
            self._faulty_records[key] = [
                each for each in every if any(self._faults(case._replace(fields=each)))
            ]
        return [case, *(case._replace(fields=fields) for fields in self._faulty_records[key])]

    def _all_that_records_meet(self, case: _Case, fed: list[IntegrationSource]) -> Hashable:
        """Every company can call a global profile, so their records are gone through once for all like it."""
        params, sources = case.values
        names = {source.name for source in fed}
        readers = [name for name in sources if not names.isdisjoint(inputs_of(name, sources))]
        involved = {*self._named_in_conditions, *(n for name in readers for n in inputs_of(name, sources))}
        return (
            case.profile.env,
            tuple(rule for rule in case.profile.rules if rule.path[0] in readers),
            frozenset((name, sources[name].identity) for name in involved & sources.keys()),
            frozenset((name, repr(params[name])) for name in involved & params.keys()),
        )

    @cached_property
    def _named_in_conditions(self) -> set[str]:
        """The parameters that may decide what the schema asks of another."""
        links, root = self._schema.links, self._schema.root
        always = links.closure([root])
        names: set[str] = set()
        for part in links.closure([root], IN_PLACE):
            keywords = links.keywords(part)
            names.update(*(keywords.get(keyword, ()) for keyword in _BY_NAME))
            if part not in always:
                names.update(keywords.get("properties", ()), keywords.get("required", ()))
        return names

    def _faults(self, case: _Case) -> Iterator[Problem]:
        values, failures = self._deriver.derive(case.profile, case.values, case.fields)
        for name, failure in failures.items():
            place = case.values.sources[name].place
            problem = place.warning("invalid-expression.always-fails", failure=UserValue(failure, (name,)))
            yield self._explained(problem, (name,), case, values)
        if len(values.sources) < len(case.values.sources):
            for problem in check_run(case.profile, case.patches, self._schema, values):
                yield self._explained(problem, problem.fields.get("subject") or (), case, values)

    def _explained(self, problem: Problem, path: KeyPath, case: _Case, known: Values) -> Problem:
        """Redaction hides a value that is made from a hidden one."""
        names = inputs_of(str(path[0]), case.values.sources)[1:] if path else []
        made_from = {name: known.params[name] for name in names if name in known.params}
        return self._at_its_cause(problem, path, case).with_fields(made_from=made_from)

    def _at_its_cause(self, problem: Problem, path: KeyPath, case: _Case) -> Problem:
        """The line to mend is a record's; else the last that gave the expression something to read."""
        source = case.values.sources.get(str(path[0])) if path else None
        if source is None:
            notes = (field.place.note("note.with-field") for field in case.fields.values())
            return replace(problem, notes=(*problem.notes, *notes))
        names = inputs_of(source.name, case.values.sources)
        # A company's rule on a global value is reported at the rule.
        is_at_rule = problem.place.file != source.place.file
        if field := next((case.fields[name] for name in names if name in case.fields), None):
            place = field.place.child(*path[1:]) if source.name in case.fields else field.place
        else:
            origin = self._latest(names, case)
            is_global = not (origin.node and origin.node.document.company)
            if origin.source is source or (is_at_rule and is_global):
                return problem
            place = origin.place
        required = (problem.place.note("note.required"),) if is_at_rule else problem.notes
        return replace(problem, place=place, notes=(*required, _note_on(source)))

    def _latest(self, names: list[str], case: _Case) -> Origin:
        """Of those in one section, the first name's."""
        turns: list[object] = [(node, patch) for node, _, patch in case.profile.history(case.patches)]
        origins = (last_origin(case.profile, (name,), self._schema, case.patches) for name in names)
        written = [origin for origin in origins if origin and origin.node]
        return max(
            written,
            key=lambda o: (
                turns.index((o.node, o.patch)),
                is_for_one_agent(o.place),
                is_in_environment(o.place),
            ),
        )

    def _without_optional(self, case: _Case) -> Iterator[Problem]:
        params, sources = case.values
        absent = {name: s for name, s in sources.items() if self._may_lack(case.profile, s)}
        if not absent:
            return
        left = Values(params, {name: source for name, source in sources.items() if name not in absent})
        values = self._deriver.derive(case.profile, left, {}).values
        for source in values.sources.values():
            for name in filter(absent.__contains__, source.reads):
                note = absent[name].place.note("note.set")
                yield source.place.warning("invalid-expression.reads-optional", note, name=name)
        for problem in check_run(case.profile, case.patches, self._schema, values):
            if problem.code == "missing-param" and (name := problem.fields["name"]) in absent:
                place = absent[name].place.child("optional")
                yield place.warning("missing-param.optional", *problem.notes, name=name)

    def _may_lack(self, profile: Resolved, source: Source) -> bool:
        if not isinstance(source, IntegrationSource) or not source.is_optional or source.name in self._inputs:
            return False
        company = profile.document.company
        own = records_for(source, company, self._common) if company else []
        return not any(field_in(record, source.field, profile.env) for record in own)


def _note_on(source: Source) -> Note:
    if isinstance(source, ExpressionSource):
        return source.place.note("note.computed", name=source.name)
    return source.place.note("note.feeds", name=source.name)
