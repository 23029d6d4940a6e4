"""An overlay's keys: its condition and its share."""

import re
from collections.abc import Iterator

from profile_compiler.compile.checks.secrets_in_conditions import check_condition
from profile_compiler.compile.checks.time_zones import check_time_zones
from profile_compiler.compile.overlays import Overlay
from profile_compiler.compile.prepare.audiences import percent, prepare_audience
from profile_compiler.compile.prepare.context import Context
from profile_compiler.compile.prepare.sections import prepare_patch
from profile_compiler.diagnostics import Place, Problem
from profile_compiler.sources import models
from profile_compiler.sources.layout import unknown_environment

_COMPARED_ENVIRONMENT = re.compile(r"""(?<![\w.])env\s*[=!]=\s*["']([\w-]*)["']""")


def prepare_overlay(context: Context, name: str, written: models.Overlay) -> Overlay:
    place = context.top.child("overlays", name)
    if written.when is not None:
        context.problems += _check_condition(context, written.when, place.child("when"))
    share = percent(written.share) if written.share < 100 else None
    audience = prepare_audience(context, written, place, has_share=share is not None)
    section = prepare_patch(context, written, place)
    return Overlay(
        name,
        place,
        section,
        written.starts,
        written.expires,
        written.when and written.when.strip(),
        audience,
        share,
    )


def _check_condition(context: Context, when: str, place: Place) -> Iterator[Problem]:
    if problem := context.expressions.check(when, None, place):
        yield problem
    else:
        yield from context.keys.check_expression(when, place)
        yield from check_time_zones(when, place)
        yield from check_condition([when], place)
    declared = context.common.settings.environments
    for env in _COMPARED_ENVIRONMENT.findall(when[:1000]):
        if env not in declared and not context.is_in_pack:
            yield unknown_environment(env, declared, place).as_warning()
