"""Adding up a metric over runs."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from math import fsum
from typing import Any

from profile_compiler.stats.events import Events
from profile_compiler.stats.model import Total, Usage
from profile_compiler.stats.samples import rounded


def read_totals(events: Events, cells: Sequence[Any]) -> dict[str, Total]:
    """From a count and a sum for each metric."""
    return {name: _total(count, total) for name, (count, total) in events.by_metric(cells, 2)}


def added(rows: Iterable[Usage]) -> dict[str, Total]:
    parts: dict[str, list[Total]] = defaultdict(list)
    for row in rows:
        for name, part in row.metrics.items():
            parts[name].append(part)
    return {
        name: _total(sum(each.count for each in parts[name]), fsum(each.total for each in parts[name]))
        for name in sorted(parts)
    }


def _total(count: int, total: float) -> Total:
    return Total(rounded(total / count), count, rounded(total))
