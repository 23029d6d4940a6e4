"""Reading logs into one view, `runs`: each selected run once, with its metrics as m0, m1 and so on."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from profile_compiler.diagnostics import OutsideError, RequestError, counted, listing
from profile_compiler.stats.log_files import stage
from profile_compiler.stats.model import Selection, Skipped

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

MAX_METRICS = 50
# Each thread holds its own buffers, and more of them gain little.
_MAX_THREADS = 8

# A line that does not parse becomes a row of nulls, and so has no `is_run`. Runs and units are kept as
# 64-bit hashes, which store, join and group several times faster than their text.
_READ = """
CREATE TABLE events AS
SELECT
    CASE WHEN run IS NULL THEN NULL
         WHEN event = 'run' AND isfinite(moment) AND agent IS NOT NULL THEN true
         WHEN event = 'outcome' AND time IS NOT NULL AND starts_with(metrics, '{') THEN false END AS is_run,
    ($since::TIMESTAMP IS NULL OR moment >= $since::TIMESTAMP)
        AND ($agent::VARCHAR IS NULL OR lower(agent) = lower($agent::VARCHAR))
        AND ($env::VARCHAR IS NULL OR env = $env::VARCHAR) AS is_selected,
    CASE WHEN unit IS NOT NULL THEN hash(unit) END AS unit,
    hash(run) AS run, moment, agent, env, company, reason, profile, version, experiments, metrics,
    units AS unit_ids, CASE WHEN $by_overlay THEN nullif("user", '') END AS user_id,
    CASE WHEN $by_overlay THEN try_cast(overlays AS VARCHAR[]) END AS overlays
FROM (
    SELECT *,
        CASE WHEN ends_with(time, 'Z') THEN try_cast(time AS TIMESTAMP)
             ELSE try_cast(time AS TIMESTAMPTZ)::TIMESTAMP END AS moment,
        CASE WHEN "user" <> '' THEN "user" ELSE company END AS unit
    FROM read_json(
        $files, format = 'newline_delimited', compression = 'uncompressed', ignore_errors = true,
        hive_partitioning = false,
        columns = {
            event: 'VARCHAR', run: 'VARCHAR', time: 'VARCHAR', agent: 'VARCHAR', env: 'VARCHAR',
            "user": 'VARCHAR', company: 'VARCHAR', reason: 'VARCHAR', profile: 'VARCHAR',
            version: 'VARCHAR', experiments: 'JSON', units: 'JSON', overlays: 'JSON', metrics: 'JSON'
        }
    )
)
"""
# Nearly every id has one run and at most one outcome. Only the others need care.
_IRREGULAR = """
CREATE TABLE irregular AS
SELECT run, count_if(is_run) AS runs, count(*) - runs AS outcomes
FROM events WHERE is_run IS NOT NULL GROUP BY run HAVING runs <> 1 OR outcomes > 1
"""
_DROP_REPEATED_RUNS = """
DELETE FROM events WHERE rowid IN (
    SELECT rowid FROM events WHERE is_run AND run IN (SELECT run FROM irregular WHERE runs > 1)
    QUALIFY rowid > min(rowid) OVER (PARTITION BY run)
)
"""
_FUTURE = "is_run AND is_selected AND moment > $now"
_RUNS = """
CREATE VIEW runs AS
SELECT moment::DATE AS day, * FROM events LEFT JOIN outcomes USING (run) WHERE is_run AND is_selected
"""
_METRIC_NAMES = """
SELECT name FROM (SELECT unnest(json_keys(metrics)) AS name FROM events WHERE NOT is_run)
GROUP BY name ORDER BY count(*) DESC, name
"""


@dataclass(frozen=True, slots=True)
class Events:
    """Only numbered columns and fixed words go into the text of a query. All else is a parameter."""

    database: DuckDBPyConnection
    metrics: list[str]
    skipped: Skipped
    # Each agent and environment in the logs, selected or not.
    sources: list[tuple[str, str | None]]
    notes: list[str]
    # When the first run that was left out for its date will no longer be in the future.
    holds_until: datetime | None

    def rows(self, query: str, **parameters: Any) -> list[tuple[Any, ...]]:
        return self.database.execute(query, parameters).fetchall()

    def per_metric(self, template: str) -> str:
        return _per_metric(template, len(self.metrics))

    def by_metric(self, cells: Sequence[Any], width: int) -> Iterator[tuple[str, Sequence[Any]]]:
        """Reads such columns back. Each metric has `width` cells, of which the first is a count."""
        groups = ((name, cells[at * width : (at + 1) * width]) for at, name in enumerate(self.metrics))
        return ((name, group) for name, group in groups if group[0])


def as_moment(time: datetime) -> datetime:
    """As the column `moment` has it."""
    return time.astimezone(UTC).replace(tzinfo=None)


def _per_metric(template: str, count: int) -> str:
    """More columns for a SELECT: the template once for each metric, with its number for `#`."""
    return "".join(", " + template.replace("#", str(number)) for number in range(count))


@contextmanager
def read_events(
    logs: Sequence[Path], selection: Selection, *, skips_unreadable: bool = False
) -> Iterator[Events]:
    import duckdb

    with TemporaryDirectory(prefix="profile-compiler-") as scratch:
        notes = stage(logs, Path(scratch), skips_unreadable=skips_unreadable)
        settings: dict[str, Any] = {
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "temp_directory": os.path.join(scratch, "spill"),
            "threads": min(os.cpu_count() or 1, _MAX_THREADS),
        }
        with duckdb.connect(config=settings) as database:
            try:
                database.execute("SET TimeZone = 'UTC'; SET enable_progress_bar = false")
                _read(database, [os.path.join(scratch, f"{at}.jsonl") for at in range(len(logs))], selection)
                yield _tidy(database, selection, notes)
            except duckdb.InvalidInputException as error:
                if "maximum_object_size" not in str(error):
                    raise
                log = logs[int(re.findall(r"(\d+)\.jsonl", str(error))[-1])]
                raise RequestError(f"{log} has a line of over 16 MB; a log has one event a line") from None
            except (duckdb.IOException, duckdb.OutOfMemoryException):
                room = Path(scratch).parent
                raise OutsideError(f"a log went away while it was read, or {room} is full") from None
            except RuntimeError as error:  # This is how DuckDB passes on Ctrl-C.
                if "interrupted" in str(error):
                    raise KeyboardInterrupt from None
                raise


def _read(database: DuckDBPyConnection, files: list[str], selection: Selection) -> None:
    database.execute(
        _READ,
        {
            "files": list(map(glob.escape, files)),
            "since": selection.since and as_moment(selection.since),
            "agent": selection.agent,
            "env": selection.env,
            "by_overlay": bool(selection.overlays),
        },
    )


def _tidy(database: DuckDBPyConnection, selection: Selection, notes: list[str]) -> Events:
    def count(query: str) -> int:
        return int(database.execute(query).fetchall()[0][0])

    unreadable = count("SELECT count(*) FROM events WHERE is_run IS NULL")
    if unreadable and unreadable == count("SELECT count(*) FROM events"):
        raise RequestError(
            "no line of the logs is an event; a log has one JSON object a line, from `on_event`"
        )
    database.execute(_IRREGULAR)
    repeated = count(_DROP_REPEATED_RUNS)
    holds_until = _leave_out_future(database, notes) if selection.ends_now else None
    metrics = _metric_names(database, notes)
    _merge_outcomes(database, metrics)
    database.execute(_RUNS)
    orphans = count("SELECT coalesce(sum(outcomes), 0) FROM irregular WHERE runs = 0")
    sources = database.execute("SELECT DISTINCT agent, env FROM events WHERE is_run ORDER BY ALL").fetchall()
    return Events(database, metrics, Skipped(unreadable, repeated, orphans), sources, notes, holds_until)


def _leave_out_future(database: DuckDBPyConnection, notes: list[str]) -> datetime | None:
    now = {"now": as_moment(datetime.now(UTC))}
    query = f"SELECT count(*), min(moment) FROM events WHERE {_FUTURE}"
    ((runs, first),) = database.execute(query, now).fetchall()
    if runs:
        database.execute(f"UPDATE events SET is_selected = false WHERE {_FUTURE}", now)
        notes.append(f"left out: {counted(runs, 'run')} dated in the future")
    return first.replace(tzinfo=UTC) if isinstance(first, datetime) else None


def _metric_names(database: DuckDBPyConnection, notes: list[str]) -> list[str]:
    names = [name for (name,) in database.execute(_METRIC_NAMES).fetchall()]
    if rare := names[MAX_METRICS:]:
        notes.append(f"only the {MAX_METRICS} commonest metrics are shown; left out: {listing(rare)}")
    return sorted(names[:MAX_METRICS])


def _reports(metric_count: int, join: str) -> str:
    """A query for the outcomes of runs that have several (SEMI), or just one (ANTI) and need no merging."""
    # The bound drops NaN and infinity, and whatever would overflow when it is cubed.
    finite = "CASE WHEN abs(numbers[# + 1]) < 1e90 THEN numbers[# + 1] END AS m#"
    return f"""
        SELECT run, moment, line {_per_metric(finite, metric_count)}
        FROM (
            SELECT run, moment, line, try_cast(json_extract(metrics, $pointers) AS DOUBLE[]) AS numbers
            FROM (SELECT run, moment, rowid AS line, metrics FROM events WHERE NOT is_run)
            {join} JOIN (FROM irregular WHERE outcomes > 1) USING (run)
        )
    """


def _merge_outcomes(database: DuckDBPyConnection, metrics: list[str]) -> None:
    count = len(metrics)
    pointers = ["/" + name.replace("~", "~0").replace("/", "~1") for name in metrics]
    database.execute(
        f"""
        CREATE TABLE outcomes AS
        SELECT run {_per_metric("m#", count)} FROM ({_reports(count, "ANTI")})
        UNION ALL
        SELECT run {_per_metric("arg_max(m#, (moment, line))", count)}
        FROM ({_reports(count, "SEMI")}) GROUP BY run
        """,
        {"pointers": pointers or ["/"]},
    )
