"""Validating resolved profiles against the agent's schema and their rules."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from profile_compiler.compile.checks.defaults import with_default_advice
from profile_compiler.compile.checks.rules import check_rules
from profile_compiler.compile.checks.run_time_values import Certainty, with_stand_ins
from profile_compiler.compile.layers import Patch, patches_of
from profile_compiler.compile.model import Resolved
from profile_compiler.compile.origins import file_notes, last_origin
from profile_compiler.compile.overlays import Overlay
from profile_compiler.compile.schema.parameters import Schema
from profile_compiler.compile.schema.violations import Fault, explain, is_lack
from profile_compiler.compile.steps import Values
from profile_compiler.diagnostics import Note, Phrase, Place, Problem


def check_values(profile: Resolved, schema: Schema) -> list[Problem]:
    return check_combinations(
        profile, lambda profile, patches: check_run(profile, patches, schema, profile.values_with(patches))
    )


def check_combinations(
    profile: Resolved, check: Callable[[Resolved, tuple[Patch, ...]], list[Problem]]
) -> list[Problem]:
    """The profile alone, with each overlay and variant alone, and with all its overlays together."""
    problems = check(profile, ())
    if profile.layers:
        seen = {(problem.gist, problem.place) for problem in problems}
        # These would come again at another line with each patch, though the fault is one.
        said = {problem.gist for problem in problems if is_lack(problem)}
        for patches in _combinations(profile):
            for problem in check(profile, patches):
                if (problem.gist, problem.place) not in seen and problem.gist not in said:
                    seen.add((problem.gist, problem.place))
                    said.update([problem.gist] if len(patches) > 1 else ())
                    problems.append(_with_cause(problem, patches))
    return problems


def _combinations(profile: Resolved) -> list[tuple[Patch, ...]]:
    alone = [(patch,) for patch in patches_of(profile.layers)]
    layers = [layer for layer in profile.layers if isinstance(layer, Overlay)]
    overlays = tuple(patches_of(layers))
    # A last overlay whose condition never holds would otherwise hide a clash between the ones before it.
    constant = tuple(patches_of(layer for layer in layers if not layer.conditions))
    return [*alone, *(group for group in dict.fromkeys([overlays, constant]) if len(group) > 1)]


def _with_cause(problem: Problem, patches: tuple[Patch, ...]) -> Problem:
    (layer, variant), *others = patches
    if others:
        notes = tuple(layer.place.key_of().note("note.named", name=layer.name) for layer, _ in patches)
        return replace(problem, notes=problem.notes + notes).with_fields(cause=Phrase("cause.overlays"))
    if problem.place.file == layer.place.file and problem.place.path[:2] == layer.place.path:
        return problem
    notes = () if problem.code == "missing-param" else (problem.place.note("note.value"),)
    moved = replace(problem, place=patches[0].place.key_of(), notes=problem.notes + notes)
    return moved.with_fields(cause=Phrase("cause.layer", layer=layer.name, variant=variant))


def check_run(profile: Resolved, patches: tuple[Patch, ...], schema: Schema, values: Values) -> list[Problem]:
    """`values` are those of a run that gets these overlays and variants."""
    params, sources = values
    if patches:  # A layer takes no nested secret away: it goes wherever its map is.
        sources = sources | {name: source for name, source in profile.sources.items() if source.spot}
    instance, unknown = with_stand_ins(params, sources.values(), schema)
    problems: list[Problem] = []
    if not schema.validator.is_valid(instance):
        errors = schema.validator.iter_errors(instance)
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
