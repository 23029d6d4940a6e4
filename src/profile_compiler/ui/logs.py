"""The usage logs, summarised again only when they or the agent's files have changed."""

import os
from collections.abc import Sequence
from pathlib import Path

from profile_compiler.stats import GROUPINGS, Column, Selection, Stats, summarise
from profile_compiler.ui.overview import Overview

_GROUPINGS: dict[str, tuple[Column, ...]] = {
    **{name: GROUPINGS[name] for name in ("agent", "profile", "company", "reason")},
    "day and agent": ("day", "agent"),
    "day and profile": ("day", "agent", "profile"),
}
_KEPT = 16


class Logs:
    def __init__(self, paths: Sequence[Path]) -> None:
        self._paths = paths
        self._summaries: dict[Selection, tuple[object, Stats]] = {}

    def summary(self, overview: Overview | None, selection: Selection) -> Stats:
        state = (
            overview,
            [(each.st_size, each.st_mtime_ns) for each in map(os.stat, filter(Path.exists, self._paths))],
        )
        known = self._summaries.pop(selection, None)
        if known is None or known[0] != state:
            project = overview.subset(overview.documents.values()) if overview else None
            known = state, summarise(self._paths, project, selection, groupings=_GROUPINGS)
        self._summaries = dict([*self._summaries.items(), (selection, known)][-_KEPT:])
        return known[1]
