"""The usage logs, read again only when they have changed."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from profile_compiler.diagnostics import OutsideError
from profile_compiler.stats import Configured, Selection, Tallies, read_draws, tally

_KEPT = 16


class Logs:
    def __init__(self, paths: Sequence[Path]) -> None:
        self._paths = paths
        self._tallies: dict[Selection, tuple[object, Tallies]] = {}

    def tallies(self, selection: Selection, configured: Configured) -> Tallies:
        selection = replace(selection, labels=())  # They are looked up afterwards.
        state = list(map(_stamp, self._paths)), read_draws(configured, selection)
        known = self._tallies.pop(selection, None)
        if known is None or known[0] != state or _has_lapsed(known[1]):
            try:
                known = state, tally(self._paths, selection, lambda: state[1], skips_unreadable=True)
            except OutsideError:
                if not any(
                    stamp and not _stamp(path) for stamp, path in zip(state[0], self._paths, strict=True)
                ):
                    raise
                return self.tallies(selection, configured)  # A log was rotated away while it was read.
        self._tallies = dict([*self._tallies.items(), (selection, known)][-_KEPT:])
        return known[1]


def _stamp(log: Path) -> tuple[int, ...] | None:
    try:
        found = log.stat()
    except OSError:
        return None
    return found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns


def _has_lapsed(tallies: Tallies) -> bool:
    return tallies.holds_until is not None and tallies.holds_until <= datetime.now(UTC)
