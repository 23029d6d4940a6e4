"""Use over time, and the results of experiments."""

from datetime import UTC, date, datetime, time, timedelta

from werkzeug.wrappers import Response

from profile_compiler.stats import Selection, Usage
from profile_compiler.ui import charts, words
from profile_compiler.ui.overview import Overview
from profile_compiler.ui.request import asked, asked_overview, named_environment, render, site, snapshot

PERIODS = {"7": "7 days", "30": "30 days", "90": "90 days"}


def show() -> Response:
    logs, overview, env = site().logs, asked_overview() if asked("agent") else None, named_environment()
    context = {"agent": overview and overview.agent, "overview": overview, "env": env, "periods": PERIODS}
    if logs is None:
        return render("usage.html", **context, stats=None)
    days = asked("days") if asked("days") in PERIODS else None
    today = datetime.combine(datetime.now(UTC), time(), UTC)
    since = today - timedelta(int(days) - 1) if days else None
    stats = logs.summary(overview, Selection(since, overview.agent if overview else None, env))
    by_day = stats.usage.get("day and profile" if overview else "day and agent", [])
    runs = [(date.fromisoformat(row.key["day"] or ""), _title(overview, row), row.runs) for row in by_day]
    return render(
        "usage.html",
        **context,
        days=days,
        stats=stats,
        timeline=charts.timeline(runs) if runs else None,
        charts=charts,
        title_of=lambda row: _title(overview, row),
        agents=snapshot().project.layout.agents,
    )


def _title(overview: Overview | None, row: Usage) -> str:
    if overview is None:
        return words.spaced(row.key["agent"] or "")
    slug = row.key["profile"]
    document = overview.documents.get(slug or "")
    return words.full_name(document) if document else slug or "No profile"
