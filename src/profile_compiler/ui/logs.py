"""The usage logs, read again only when they have changed."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from profile_compiler.diagnostics import OutsideError
from profile_compiler.stats import (
    Configured,
    DayCount,
    Selection,
    Stats,
    Tallies,
    interpret,
    read_draws,
    tally,
)

_KEPT = 16
_Stamp = tuple[int, ...] | None


class Summary(NamedTuple):
    stats: Stats
    daily: list[DayCount]


@dataclass(slots=True)
class _Reading:
    stamps: list[_Stamp]
    draws: object
    tallies: Tallies
    # The repository that these were worked out for, and the results by the labels asked for.
    configured: Configured
    stats: dict[tuple[str, ...], Stats] = field(default_factory=dict)


class Logs:
    def __init__(self, paths: Sequence[Path]) -> None:
        self._paths = paths
        self._readings: dict[Selection, _Reading] = {}

    def summary(self, selection: Selection, configured: Configured) -> Summary:
        reading = self._reading(replace(selection, labels=()), configured)  # Labels need no other reading.
        if reading.configured != configured:
            reading.configured, reading.stats = configured, {}
        if selection.labels not in reading.stats:
            reading.stats[selection.labels] = interpret(reading.tallies, configured, selection)
        return Summary(reading.stats[selection.labels], reading.tallies.daily)

    def _reading(self, selection: Selection, configured: Configured) -> _Reading:
        stamps, draws = list(map(_stamp, self._paths)), read_draws(configured, selection)
        known = self._readings.pop(selection, None)
        if known is None or (known.stamps, known.draws) != (stamps, draws) or _has_lapsed(known.tallies):
            try:
                tallies = tally(self._paths, selection, lambda: draws, skips_unreadable=True)
            except OutsideError:
                if not any(stamp and not _stamp(log) for stamp, log in zip(stamps, self._paths, strict=True)):
                    raise
                return self._reading(selection, configured)  # A log was rotated away while it was read.
            known = _Reading(stamps, draws, tallies, configured)
        self._readings = dict([*self._readings.items(), (selection, known)][-_KEPT:])
        return known


def _stamp(log: Path) -> _Stamp:
    try:
        found = log.stat()
    except OSError:
        return None
    return found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns


def _has_lapsed(tallies: Tallies) -> bool:
    return tallies.holds_until is not None and tallies.holds_until <= datetime.now(UTC)
