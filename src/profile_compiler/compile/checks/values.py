"""Validating resolved profiles against the agent's schema and their rules."""

from collections.abc import Hashable, Iterator
from itertools import filterfalse

from profile_compiler.compile.checks.defaults import lacks_parameter, with_default_advice
from profile_compiler.compile.checks.rules import check_rules, rule_ties
from profile_compiler.compile.checks.run_time_values import Certainty, with_stand_ins
from profile_compiler.compile.layers import Patch
from profile_compiler.compile.model import Resolved
from profile_compiler.compile.origins import file_notes, last_origin
from profile_compiler.compile.proof.changes import Part, Tie
from profile_compiler.compile.proof.check import RunCheck
from profile_compiler.compile.proof.ties import SchemaTies
from profile_compiler.compile.schema.parameters import Schema
from profile_compiler.compile.schema.violations import Fault, explain
from profile_compiler.compile.steps import Values
from profile_compiler.diagnostics import Note, Phrase, Place, Problem


class ValuesCheck(RunCheck):
    """For one agent."""

    is_thorough = True

    def __init__(self, schema: Schema) -> None:
        self._schema = schema

    def problems(self, profile: Resolved, patches: tuple[Patch, ...], values: Values) -> list[Problem]:
        return check_run(profile, patches, self._schema, values)

    def ties(self, profile: Resolved, root: Part) -> Iterator[Tie]:
        yield from SchemaTies(self._schema.links).of(self._schema.root, root)
        yield from (tie for rule in profile.rules for tie in rule_ties(rule, root, self._schema))

    def kind_of(self, profile: Resolved) -> Hashable:
        return tuple((rule.path, rule.node) for rule in profile.rules)

    def bearing_on(self, profile: Resolved) -> Hashable:
        return profile.rules, profile.node.excused, _is_complete(profile) or profile.node


def check_run(profile: Resolved, patches: tuple[Patch, ...], schema: Schema, values: Values) -> list[Problem]:
    """`values` are those of a run that gets these overlays and variants."""
    params, sources = values
    if patches:  # A layer takes no nested secret away: it goes wherever its map is.
        sources = sources | {name: source for name, source in profile.sources.items() if source.spot}
    instance, unknown = with_stand_ins(params, sources.values(), schema)
    problems: list[Problem] = []
    if not schema.validator.is_valid(instance):
        errors = schema.validator.iter_errors(instance)
        if not _is_complete(profile):  # A descendant may set it, and explaining is slow.
            errors = filterfalse(lacks_parameter, errors)
        is_certain = Certainty(schema, instance, unknown).is_certain if unknown else bool
        problems += _problems(
            profile, patches, schema, explain(schema.links, schema.root, instance, errors, is_certain)
        )
    if profile.rules:
        faulty = {problem.place for problem in problems}
        problems += [
            problem
            for problem in check_rules(profile, params, patches, schema)
            if problem.place not in faulty
        ]
    if problems and not _is_complete(profile):
        # Descendants, or the part that could not be read, may yet replace what this file only inherits.
        return [problem for problem in problems if problem.place.file == profile.document.path]
    return problems


def _is_complete(profile: Resolved) -> bool:
    return profile.node.is_whole and not profile.document.is_abstract


def _problems(
    profile: Resolved, patches: tuple[Patch, ...], schema: Schema, faults: list[Fault]
) -> Iterator[Problem]:
    excused = profile.node.excused
    for fault in faults:
        if not fault.stands_alone and not _is_complete(profile):
            continue
        if fault.is_missing and fault.path[0] in excused:
            continue
        if not fault.path and not excused.isdisjoint(schema.parameters):
            continue
        origin = last_origin(profile, fault.path, schema, patches) if fault.path else None
        if origin is None and len(fault.path) > 1:
            origin = last_origin(profile, fault.path[:-1], schema, patches)
        place = origin.place if origin else Place(profile.document.path).key_of("params")
        place = place._replace(key=True) if fault.is_about_key else place
        is_conditional = not {"then", "else"}.isdisjoint(fault.keyword.path)
        note = fault.keyword.key_of().note("note.required-if" if is_conditional else "note.required")
        fault = fault if "unset" in place.path else with_default_advice(fault, schema)
        if fault.is_missing and (len(fault.path) == 1 or schema.secret(_dotted(fault))):
            yield _missing(fault, schema, place, note)
        else:
            yield fault.problem(place, note, *file_notes(origin))


def _dotted(fault: Fault) -> str:
    return ".".join(map(str, fault.path))


def _missing(fault: Fault, schema: Schema, place: Place, note: Note) -> Problem:
    name = _dotted(fault)
    if "unset" in place.path:
        advice = Phrase("advice.replace-not-unset")
    elif fault.advice and not schema.secret(name):
        advice = fault.advice
    else:
        advice = Phrase("advice.add-secret" if schema.secret(name) else "advice.set-it")
    return place.error("missing-param.required", note, name=name, advice=advice)
