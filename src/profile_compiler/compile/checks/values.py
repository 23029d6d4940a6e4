"""Validating resolved profiles against the agent's schema and their rules."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from profile_compiler.compile.checks.rules import check_rules
from profile_compiler.compile.checks.run_time_values import Certainty
from profile_compiler.compile.layers import Patch, patches_of
from profile_compiler.compile.model import Resolved
from profile_compiler.compile.origins import file_notes, last_origin
from profile_compiler.compile.overlays import Overlay
from profile_compiler.compile.schema.parameters import Schema
from profile_compiler.compile.schema.violations import LACKING, Fault, explain
from profile_compiler.diagnostics import Note, Place, Problem, dotted

_STAND_INS: dict[str, Any] = {
    "integer": 1,
    "number": 1,
    "boolean": True,
    "array": [],
    "object": {},
    "null": None,
}


def check_values(profile: Resolved, schema: Schema) -> list[Problem]:
    """The profile alone, with each overlay and variant alone, and with all its overlays together."""
    problems = _check(profile, (), schema)
    if profile.layers:
        seen = {(problem.message, problem.place) for problem in problems}
        # These would come again at another line with each patch, though the fault is one.
        said = {problem.message for problem in problems if problem.message.endswith(LACKING)}
        for patches in _combinations(profile):
            for problem in _check(profile, patches, schema):
                if (problem.message, problem.place) not in seen and problem.message not in said:
                    seen.add((problem.message, problem.place))
                    said.update([problem.message] if len(patches) > 1 else ())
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
        notes = tuple(Note(layer.place._replace(key=True), f"`{layer.name}` is at") for layer, _ in patches)
        return replace(
            problem,
            message=f"{problem.message}, when its overlays apply together",
            notes=problem.notes + notes,
        )
    if problem.place.file == layer.place.file and problem.place.path[:2] == layer.place.path:
        return problem
    cause = f"the overlay `{layer.name}`" if variant is None else f"the variant `{variant}` of `{layer.name}`"
    notes = (
        (*problem.notes, Note(problem.place, "the value is set at"))
        if problem.code != "missing-param"
        else problem.notes
    )
    return replace(
        problem,
        message=f"{problem.message}, with {cause}",
        place=patches[0].place._replace(key=True),
        notes=notes,
    )


def _check(profile: Resolved, patches: tuple[Patch, ...], schema: Schema) -> list[Problem]:
    params, sources = profile.values_with(patches)
    instance, unknown = params, list(sources)
    if unknown:
        instance = params | {
            name: _STAND_INS.get((schema.types_of(name) or [""])[0], "x") for name in unknown
        }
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
        note = Note(
            fault.keyword._replace(key=True), "required by", ", under an `if`" if is_conditional else ""
        )
        if fault.is_missing and len(fault.path) == 1:
            yield _missing(str(fault.path[0]), profile, schema, place, note)
        else:
            notes = (note, *file_notes(origin))
            yield Problem(fault.code, fault.sentence(dotted(fault.path)), place, fault.hint, notes)


def _missing(name: str, profile: Resolved, schema: Schema, place: Place, note: Note) -> Problem:
    hint = "set it under `params`, here or in a parent"
    if "unset" in place.path:
        hint = "give it another value instead of unsetting it"
    elif name in schema.secret_names:
        hint = "it is a secret: add it with `profile-compiler secrets set`, or take it from an integration"
    return Problem("missing-param", f"`{name}` {LACKING}", place, hint, (note,))


def check_defaults(schema: Schema) -> Iterator[Problem]:
    """A bad default is a fault even while every profile replaces it."""
    errors = schema.validator.iter_errors(schema.defaults)
    for fault in explain(schema.links, schema.root, schema.defaults, errors):
        parameter = schema.parameters.get(str(fault.path[0])) if fault.path else None
        if fault.stands_alone and parameter and parameter.default_place and fault.path[0] in schema.defaults:
            place = parameter.default_place.child(*fault.path[1:])._replace(key=fault.is_about_key)
            note = Note(fault.keyword._replace(key=True), "required by")
            yield Problem(fault.code, fault.sentence(dotted(fault.path)), place, fault.hint, (note,))
