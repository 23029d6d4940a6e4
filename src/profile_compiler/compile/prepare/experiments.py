"""An experiment's keys: its variants and their shares."""

from collections.abc import Iterator
from math import fsum

from profile_compiler.compile.experiments import Experiment
from profile_compiler.compile.prepare.audiences import percent, prepare_audience
from profile_compiler.compile.prepare.context import Context
from profile_compiler.compile.prepare.sections import prepare_patch
from profile_compiler.compile.sections import Section
from profile_compiler.diagnostics import Place, Problem
from profile_compiler.sources import models


def prepare_experiment(context: Context, name: str, either_form: models.WrittenExperiment) -> Experiment:
    place = context.top.child("experiments", name)
    written, within = models.long_form(either_form)
    shares = {label: percent(variant.share) for label, variant in written.variants.items()}
    context.problems += _check_shares(name, shares, place.child(*within))
    sections: dict[str | None, Section] = {
        label: prepare_patch(context, variant, place.child(*within, label))
        for label, variant in written.variants.items()
    }
    audience = prepare_audience(context, written, place, has_share=True)
    return Experiment(name, place, sections, shares, written.starts, written.expires, audience)


def _check_shares(name: str, shares: dict[str, float], place: Place) -> Iterator[Problem]:
    if "control" in shares:
        yield place.key_of("control").error("invalid-value.control-variant")
    elif (total := round(fsum(shares.values()), 9)) > 100:
        yield place.key_of().error("invalid-value.shares", name=name, total=total)
