"""A misspelt time zone compiles, and then fails in every run that reads it."""

import re
from collections.abc import Iterator
from functools import cache

from profile_compiler.compile.checks.expressions import without_text
from profile_compiler.diagnostics import Place, Problem, closest

# An offset, such as "+02:00", starts with no letter.
_NAMED_ZONE = re.compile(r"""\.\s*get[A-Z]\w*\s*\(\s*["']([A-Za-z][^"'\\]*)["']\s*\)""")


def check_time_zones(text: str, place: Place) -> Iterator[Problem]:
    """Warnings, since production may know zones that this machine does not."""
    for use in _NAMED_ZONE.finditer(text):
        is_code = without_text(text)[use.start()] == "."
        if is_code and _known_zones() and use[1] not in _known_zones():
            at, guess = place._replace(offset=use.start(1)), closest(use[1], _known_zones())
            yield at.warning("invalid-expression.time-zone", name=use[1], guess=guess)


@cache
def _known_zones() -> set[str]:
    from zoneinfo import available_timezones

    return available_timezones()
