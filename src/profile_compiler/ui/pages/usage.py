"""What `stats` computes: use over time, totals, and the results of experiments and rollouts."""

from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta
from functools import partial
from typing import Any

from flask import abort
from werkzeug.wrappers import Response

from profile_compiler.stats import (
    GROUPINGS,
    Configured,
    DayCount,
    Selection,
    read_configured,
    stats_wording,
)
from profile_compiler.ui import charts, words
from profile_compiler.ui.request import (
    asked,
    asked_overview,
    is_checked_soon,
    named_environment,
    paged,
    render,
    site,
    snapshot,
    still_checking,
)
from profile_compiler.ui.tables import Table
from profile_compiler.ui.usage_tables import UNUSED, UsageTables

PERIODS = {"7": "7 days", "30": "30 days", "90": "90 days"}
_ROWS_A_PAGE = 50
# Each page keeps these in its links.
_CHOICES = ("agent", "env", "days", "since")


def show() -> Response:
    logs, agent, env = site().logs, asked_overview().agent if asked("agent") else None, named_environment()
    if logs is None:
        return render("usage.html", agent=agent, env=env, stats=None)
    if not is_checked_soon(sources := snapshot(), insist=True):
        return still_checking()
    configured = read_configured(sources.project, agent, lambda name: sources.overview(name).check)
    stats, daily = logs.summary(_selection(agent, env, configured), configured)
    tables = UsageTables(stats, sources, agent, lambda name: _link(agent=name), partial(_profile_link, env))
    context = _shared(configured) | {"agent": agent, "env": env, "stats": stats, "tables": tables}
    if asked("overlay") or asked("by") == "overlay":
        splits = [split for split in stats.overlays if split.name == asked("overlay")]
        return render("usage_overlay.html", **context, splits=splits)
    if stats.labels:
        return _table_page(tables.of_label(stats.labels[0]), stats.labels[0].warnings, context)
    if asked("by"):
        return _table_page(_asked_table(tables), [], context)
    return render("usage.html", **context, timeline=_timeline(daily, tables))


def _selection(agent: str | None, env: str | None, configured: Configured) -> Selection:
    overlays = [asked("overlay")] if asked("overlay") else []
    if overlays and site().exported:  # It shows each in turn, and so reads the logs once for all.
        overlays = sorted({*overlays, *configured.overlay_names()})
    labels = (asked("label"),) if asked("label") else ()
    ends_now = not asked("since") and asked("days") in PERIODS
    return Selection(_since(), agent, env, "user", ends_now, labels, tuple(overlays))


def _since() -> datetime | None:
    """Periods are of whole days, as the chart's bars are."""
    if asked("since"):
        try:
            return datetime.combine(date.fromisoformat(asked("since")), time(), UTC)
        except ValueError:
            abort(422, f"`{asked('since')}` is not a date. Write it as 2027-01-31.")
    today = datetime.combine(datetime.now(UTC), time(), UTC)
    return today - timedelta(int(asked("days")) - 1) if asked("days") in PERIODS else None


def _link(**changes: Any) -> str:
    return site().link("usage", **{name: asked(name) for name in _CHOICES} | changes)


def _profile_link(env: str | None, agent: str, slug: str) -> str:
    return site().link("profile", agent=agent, slug=slug, env=env)


def _shared(configured: Configured) -> dict[str, Any]:
    return {
        "periods": PERIODS,
        "days": asked("days") if asked("days") in PERIODS and not asked("since") else None,
        "usage_link": _link,
        "labels": sorted(configured.companies.label_values) if configured.companies else [],
        "overlays": configured.overlay_names(),
        "charts": charts,
        "wording": stats_wording,
    }


def _asked_table(tables: UsageTables) -> Table:
    if asked("by") not in (*GROUPINGS, UNUSED):
        abort(404, f"Runs are not counted by `{asked('by')}`.")
    table = tables.by(asked("by"))
    if asked("by") == "company" and asked("company"):
        return replace(table, rows=[row for row in table.rows if row.key["company"] == asked("company")])
    return table


def _table_page(whole: Table, warnings: list[str], context: dict[str, Any]) -> Response:
    table = whole.searched(asked("q")).sorted_by(asked("sort"), is_falling=asked("order") != "up")
    if asked("download"):
        headers = {"Content-Disposition": "attachment; filename=usage.csv", "Cache-Control": "no-store"}
        return Response(table.as_csv(), headers=headers, mimetype="text/csv")
    # An export has no server to sort and search for it, so its page has every row.
    page = paged(table.rows, len(table.rows) + 1 if site().exported else _ROWS_A_PAGE)
    return render("usage_table.html", **context, table=table, page=page, warnings=warnings)


def _timeline(daily: list[DayCount], tables: UsageTables) -> charts.Timeline | None:
    def title(name: str | None) -> str:
        return tables.profile_name(tables.agent, name) if tables.agent else words.spaced(name or "")

    return charts.timeline(daily, title) if daily else None
