"""The keys that say who gets an overlay or an experiment, and from when to when."""

from collections.abc import Iterator

from profile_compiler.compile.prepare.context import Context
from profile_compiler.compile.targeting.audience import ANYONE, Audience
from profile_compiler.compile.targeting.segments import Reading
from profile_compiler.diagnostics import Place, Problem
from profile_compiler.sources import models
from profile_loader._shared import targets, to_seconds


def prepare_audience(context: Context, written: models.Aimed, place: Place, *, has_share: bool) -> Audience:
    context.problems += _check_dates(written, place)
    if written.unit is not None:
        context.problems += context.keys.check_unit(written.unit, place.child("unit"))
    unit = written.unit if has_share else None
    if written.for_ is None:
        return Audience(unit=unit) if unit else ANYONE
    return Audience(prepare_target(context, written.for_, place.child("for")), unit)


def prepare_target(context: Context, written: models.For, place: Place) -> targets.Target:
    reading = Reading([], context.document.company, context.is_in_pack)
    target = context.common.segments.target_of(written, place, reading)
    # A pack's file that nothing extends may aim at what this repository does not have.
    if not (context.is_in_pack and context.is_for_any_agent):
        context.problems += reading.problems
    context.problems += (fault for use in reading.tests for fault in context.keys.check_test(*use))
    return target


def _check_dates(written: models.Aimed, place: Place) -> Iterator[Problem]:
    if written.starts and written.expires and to_seconds(written.starts) > to_seconds(written.expires):
        kind, name = place.path[-2:]
        yield place.child("expires").error("invalid-value.layer-dates", layer=str(kind)[:-1], name=name)


def percent(share: float) -> float:
    """So that 25 and 25.0 give the same bytes."""
    return int(share) if share.is_integer() else share
