"""Whom a fault hits, which layers bring it about, and so which line to edit."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import datetime

from profile_compiler.compile.layers import Layer, Patch
from profile_compiler.compile.proof.callers import Hit
from profile_compiler.compile.proof.conditions import ANY_ID, UNIT, is_opaque
from profile_compiler.compile.secret_signs import unless_suspect
from profile_compiler.compile.targeting.audience import key_of
from profile_compiler.compile.targeting.reach import has_share
from profile_compiler.diagnostics import Phrase, Place, Problem
from profile_compiler.sources.layout import owner_of
from profile_loader._shared import targets as t


def with_cause(problem: Problem, culprits: tuple[Patch, ...], *, keeps_place: bool) -> Problem:
    if len(culprits) > 1:
        notes = (layer.place.key_of().note("note.named", name=layer.name) for layer, _ in culprits)
        moved = problem if keeps_place else _at_a_culprit(problem, culprits)
        cause = Phrase("cause.layers", layers=list(map(_named, culprits)))
        return replace(moved, notes=(*moved.notes, *notes)).with_fields(cause=cause)
    if culprits and keeps_place:
        note = culprits[0].place.note("note.with-layer", layer=culprits[0].layer.kind)
        return replace(problem, notes=(note,))
    if not culprits or is_inside(problem.place, culprits[0].layer):
        return problem
    return _at_a_culprit(problem, culprits).with_fields(
        cause=Phrase("cause.layer", layer=_named(culprits[0]))
    )


def if_when_holds(problem: Problem, patches: tuple[Patch, ...]) -> Problem:
    names = [f"`{patch.layer.name}`" for patch in patches if is_opaque(patch.layer)]
    cause = Phrase("cause.when", earlier=problem.fields.get("cause"), overlays=names)
    return problem.as_warning().with_fields(cause=cause)


def is_inside(place: Place, layer: Layer) -> bool:
    return place.file == layer.place.file and place.path[: len(layer.place.path)] == layer.place.path


def _named(patch: Patch) -> Phrase:
    return Phrase("cause.patch", name=patch.layer.name, variant=patch.variant)


def _at_a_culprit(problem: Problem, culprits: tuple[Patch, ...]) -> Problem:
    """The last, and a company's own before any other: it cannot edit what everyone has."""
    editable = [patch for patch in culprits if owner_of(patch.place.file)] or culprits
    if any(is_inside(problem.place, patch.layer) for patch in editable):
        return problem
    has_value = problem.code != "missing-param" and problem.fields.get("subject") != ()
    notes = (problem.place.note("note.value"),) if has_value else ()
    return replace(problem, place=editable[-1].place.key_of(), notes=problem.notes + notes)


def is_for_some(layer: Layer) -> bool:
    """By anything but its `when`."""
    return layer.audience.target is not t.EVERYONE or has_share(layer) or bool(layer.starts or layer.expires)


def caller_phrase(hit: Hit, related: Iterable[Layer], env: str | None) -> Phrase:
    """With the time only if it matters to the related layers."""
    is_timed = any(layer.starts or layer.expires for layer in related)
    facts = [*_facts(hit), *([Phrase("caller.now", now=_time(hit.now))] if is_timed else ())]
    return Phrase("caller.example", facts=facts or None, env=env)


def _facts(hit: Hit) -> Iterator[Phrase]:
    for fact in ("company", "user", UNIT):
        if (value := hit.facts.get(fact)) is not None:
            yield Phrase("caller.id", fact=fact, id=None if value is ANY_ID else value)
    for fact, value in sorted(hit.facts.items()):
        if fact.startswith(t.CONTEXT):
            shown = None if value is ANY_ID else unless_suspect(t.plain(value), key_of(fact))
            yield Phrase("caller.context", fact=fact, value=shown)


def _time(now: datetime) -> str:
    return (
        now.isoformat().removesuffix("T00:00:00")
        if now.time() == datetime.min.time()
        else f"{now.isoformat()}Z"
    )
