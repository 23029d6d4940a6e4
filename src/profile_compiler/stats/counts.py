"""Counting the runs: all that needs the logs, so that it can be kept for as long as they stay the same."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path
from typing import NamedTuple, get_args

from profile_compiler.stats.draws import Draws
from profile_compiler.stats.events import Events, read_events
from profile_compiler.stats.experiment_counts import count_experiments
from profile_compiler.stats.model import GROUPINGS, Column, Selection, Skipped, Usage
from profile_compiler.stats.overlay_counts import OverlayTally, count_overlays
from profile_compiler.stats.samples import ExperimentTally, LayerKey
from profile_compiler.stats.totals import read_totals

_LEADERS = 5


class DayCount(NamedTuple):
    """The runs of one of the busiest agents; or profiles, if an agent is selected."""

    day: date
    # The busiest is 0. None stands for all the others.
    rank: int | None
    name: str | None
    runs: int


@dataclass(frozen=True, slots=True)
class Tallies:
    usage: dict[str, list[Usage]]
    daily: list[DayCount]
    # Each agent and profile that has a run.
    profiles: set[tuple[str | None, ...]]
    experiments: dict[LayerKey, ExperimentTally]
    overlays: dict[LayerKey, OverlayTally]
    sources: list[tuple[str, str | None]]
    skipped: Skipped
    notes: list[str]
    holds_until: datetime | None


def tally(
    logs: Sequence[Path], selection: Selection, draws: Callable[[], Draws], *, skips_unreadable: bool = False
) -> Tallies:
    """`draws` is called last, so that it can be worked out while the logs are read."""
    with read_events(logs, selection, skips_unreadable=skips_unreadable) as events:
        _make_cells(events)
        usage = {name: _usage(events, columns) for name, columns in GROUPINGS.items()}
        return Tallies(
            usage=usage,
            daily=_daily(events, "profile" if selection.agent else "agent"),
            profiles={tuple(row.key.values()) for row in usage["profile"]},
            experiments=count_experiments(events, by_company=selection.unit == "company"),
            overlays=count_overlays(events, selection.overlays, draws()),
            sources=events.sources,
            skipped=events.skipped,
            notes=events.notes,
            holds_until=events.holds_until,
        )


def _make_cells(events: Events) -> None:
    """The finest grouping, in one pass over the runs. Every other adds its cells up."""
    events.rows(
        f"""
        CREATE TABLE cells AS
        SELECT {", ".join(get_args(Column))}, count(*) AS runs
            {events.per_metric("count(m#) AS count#, fsum(m#) AS sum#")}
        FROM runs GROUP BY ALL
        """
    )


def _usage(events: Events, columns: tuple[Column, ...]) -> list[Usage]:
    keys, at = ", ".join(columns), len(columns)
    order = keys if columns[0] == "day" else f"sum(runs) DESC, {keys}"
    rows = events.rows(
        f"SELECT {', '.join(f'{column}::VARCHAR' for column in columns)}, sum(runs)"
        f" {events.per_metric('sum(count#), fsum(sum#)')} FROM cells GROUP BY {keys} ORDER BY {order}"
    )
    return [
        Usage(dict(zip(columns, row, strict=False)), row[at], read_totals(events, row[at + 1 :]))
        for row in rows
    ]


def _daily(events: Events, column: Column) -> list[DayCount]:
    rows = events.rows(
        f"""
        WITH leaders AS (
            SELECT {column} AS name, row_number() OVER (ORDER BY sum(runs) DESC, {column}) - 1 AS rank
            FROM cells GROUP BY {column} QUALIFY rank < {_LEADERS}
        )
        SELECT day, rank, name, sum(runs)
        FROM cells LEFT JOIN leaders ON {column} IS NOT DISTINCT FROM name
        WHERE day BETWEEN '0001-01-01' AND '9999-12-31' GROUP BY ALL ORDER BY rank, day
        """
    )
    return list(map(DayCount._make, rows))
