"""Counting the runs: all that DuckDB does, and nothing that needs the repository or statistics."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, get_args

from profile_compiler.stats.events import Events, read_events
from profile_compiler.stats.model import Column, Mean, Selection, Skipped, Usage

# An agent, an environment, and an experiment's name.
ExperimentKey = tuple[str, str | None, str]


class Sample(NamedTuple):
    """One metric in one arm, with one value a unit. `squares` and `cubes` sum distances from the mean."""

    size: int
    mean: float
    squares: float
    cubes: float


@dataclass(slots=True)
class ArmTally:
    units: int
    runs: int
    samples: dict[str, Sample]


@dataclass(slots=True)
class ExperimentTally:
    arms: dict[str, ArmTally] = field(default_factory=dict)
    # By profile, then arm: profiles can give one experiment different shares.
    units: dict[str | None, dict[str, int]] = field(default_factory=dict)
    switched_units: int = 0
    runs_without_unit: int = 0
    # How many companies have each number of units above one, and whether any has units in two arms.
    company_sizes: dict[int, int] = field(default_factory=dict)
    has_mixed_company: bool = False


@dataclass(frozen=True, slots=True)
class Tallies:
    metrics: list[str]
    usage: dict[str, list[Usage]]
    # The runs of each agent and profile.
    profiles: dict[tuple[str, str | None], int]
    experiments: dict[ExperimentKey, ExperimentTally]
    sources: list[tuple[str, str | None]]
    skipped: Skipped
    notes: list[str]


def tally(logs: Sequence[Path], selection: Selection, groupings: Mapping[str, tuple[Column, ...]]) -> Tallies:
    with read_events(logs, selection) as events:
        _make_cells(events)
        usage = {name: _usage(events, columns) for name, columns in groupings.items()}
        rows = events.rows("SELECT agent, profile, sum(runs) FROM cells GROUP BY ALL")
        profiles = {(agent, profile): runs for agent, profile, runs in rows}
        experiments = _experiments(events)
    reported = {name for rows_of in usage.values() for row in rows_of for name in row.metrics}
    metrics = [name for name in events.metrics if name in reported]
    return Tallies(metrics, usage, profiles, experiments, events.sources, events.skipped, events.notes)


def rounded(number: float) -> float:
    """Threads add in any order, which moves the last digits."""
    return float(f"{number:.12g}")


def _by_metric(events: Events, cells: Sequence[Any], width: int) -> Iterable[tuple[str, Sequence[Any]]]:
    """Each metric has `width` cells, of which the first is a count."""
    groups = ((name, cells[at * width : (at + 1) * width]) for at, name in enumerate(events.metrics))
    return ((name, group) for name, group in groups if group[0])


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
    if not columns or not set(columns) <= set(get_args(Column)):
        raise ValueError(f"cannot group by {columns}")
    keys = ", ".join(columns)
    order = keys if columns[0] == "day" else f"sum(runs) DESC, {keys}"
    rows = events.rows(
        f"SELECT {keys}, sum(runs) {events.per_metric('sum(count#), fsum(sum#) / sum(count#)')}"
        f" FROM cells GROUP BY {keys} ORDER BY {order}"
    )
    at = len(columns)
    return [
        Usage(
            {column: None if cell is None else str(cell) for column, cell in zip(columns, row, strict=False)},
            row[at],
            {
                name: Mean(rounded(mean), count)
                for name, (count, mean) in _by_metric(events, row[at + 1 :], 2)
            },
        )
        for row in rows
    ]


def _experiments(events: Events) -> dict[ExperimentKey, ExperimentTally]:
    _make_units(events)
    found: dict[ExperimentKey, ExperimentTally] = defaultdict(ExperimentTally)
    for agent, env, name, arm, units, runs, *cells in _arm_rows(events):
        samples = {metric: Sample(*group) for metric, group in _by_metric(events, cells, 4)}
        found[agent, env, name].arms[arm] = ArmTally(units, runs, samples)
    for agent, env, name, profile, arm, units in events.rows(
        "SELECT agent, env, name, profile, arm, count(*) FROM units WHERE counts GROUP BY ALL"
    ):
        found[agent, env, name].units.setdefault(profile, {})[arm] = units
    for agent, env, name, switched, without_unit in events.rows(
        """SELECT agent, env, name, count(*) FILTER (has_unit), coalesce(sum(runs) FILTER (NOT has_unit), 0)
        FROM units WHERE NOT counts GROUP BY ALL"""
    ):
        found[agent, env, name].switched_units = switched
        found[agent, env, name].runs_without_unit = without_unit
    for agent, env, name, size, companies, is_mixed in events.rows(
        """SELECT agent, env, name, size, count(*), bool_or(is_mixed) FROM (
            SELECT agent, env, name, company, count(*) AS size, min(arm) <> max(arm) AS is_mixed
            FROM units WHERE counts AND company IS NOT NULL GROUP BY ALL HAVING size > 1
        ) GROUP BY ALL"""
    ):
        found[agent, env, name].company_sizes[size] = companies
        found[agent, env, name].has_mixed_company |= is_mixed
    return dict(found)


def _make_units(events: Events) -> None:
    """One row for each experiment and unit, with the mean of each metric over the unit's runs.

    The unit is the one in the record's `units`; an older record has only the user and the company.
    """
    each = events.per_metric
    events.rows(
        f"""
        CREATE TABLE units AS
        WITH alike AS (
            SELECT agent, env, experiments, profile, company, unit, unit_ids, count(*) AS runs
                {each("sum(m#) AS sum#, count(m#) AS count#")}
            FROM runs WHERE starts_with(experiments, '{{') AND experiments <> '{{}}' GROUP BY ALL
        ),
        named AS (
            SELECT *, unnest(json_keys(experiments)) AS name,
                unnest(json_extract_string(experiments, '$.*')) AS given
            FROM alike
        ),
        exposures AS (
            SELECT * REPLACE (CASE WHEN id IS NULL THEN unit ELSE hash(id) END AS unit)
            FROM (
                SELECT *, unit_ids ->> ('/' || replace(replace(name, '~', '~0'), '/', '~1')) AS id
                FROM named
            )
        )
        SELECT agent, env, name, min(given) AS arm, min(profile) AS profile, min(company) AS company,
            unit IS NOT NULL AS has_unit, unit IS NOT NULL AND min(given) = max(given) AS counts,
            sum(runs)::BIGINT AS runs {each("sum(sum#) / sum(count#) AS m#")}
        FROM exposures WHERE given IS NOT NULL GROUP BY agent, env, name, unit
        """
    )


def _arm_rows(events: Events) -> list[tuple[Any, ...]]:
    """In two passes, since sums of raw powers lose every digit when a metric is large and steady."""
    each = events.per_metric
    return events.rows(
        f"""
        WITH means AS (
            SELECT agent, env, name, arm {each("favg(m#) AS mean#")} FROM units WHERE counts GROUP BY ALL
        ),
        distances AS (
            SELECT means.*, runs {each("m# - mean# AS d#")}
            FROM units JOIN means ON units.agent = means.agent AND units.name = means.name
                AND units.arm = means.arm AND units.env IS NOT DISTINCT FROM means.env
            WHERE counts
        )
        SELECT agent, env, name, arm, count(*), sum(runs)
            {each("count(d#), any_value(mean#), sum(d# * d#), sum(d# * d# * d#)")}
        FROM distances GROUP BY ALL
        """
    )
