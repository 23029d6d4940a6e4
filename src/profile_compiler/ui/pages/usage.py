"""Use over time, and the results of experiments."""

from datetime import UTC, date, datetime, time, timedelta

from werkzeug.wrappers import Response

from profile_compiler.stats import Selection, Usage
from profile_compiler.ui import charts, words
from profile_compiler.ui.request import asked, asked_shelf, named_environment, render, site, snapshot
from profile_compiler.ui.shelf import Shelf

PERIODS = {"7": "7 days", "30": "30 days", "90": "90 days"}


def show() -> Response:
    logs, shelf, env = site().logs, asked_shelf() if asked("agent") else None, named_environment()
    context = {"agent": shelf and shelf.agent, "shelf": shelf, "env": env, "periods": PERIODS}
    if logs is None:
        return render("usage.html", **context, stats=None)
    days = asked("days") if asked("days") in PERIODS else None
    today = datetime.combine(datetime.now(UTC), time(), UTC)
    since = today - timedelta(int(days) - 1) if days else None
    stats = logs.summary(shelf, Selection(since, shelf.agent if shelf else None, env))
    by_day = stats.usage.get("day and profile" if shelf else "day and agent", [])
    runs = [(date.fromisoformat(row.key["day"] or ""), _title(shelf, row), row.runs) for row in by_day]
    return render(
        "usage.html",
        **context,
        days=days,
        stats=stats,
        timeline=charts.timeline(runs) if runs else None,
        charts=charts,
        title_of=lambda row: _title(shelf, row),
        agents=snapshot().project.layout.agents,
    )


def _title(shelf: Shelf | None, row: Usage) -> str:
    if shelf is None:
        return words.spaced(row.key["agent"] or "")
    slug = row.key["profile"]
    document = shelf.documents.get(slug or "")
    return words.full_name(document) if document else slug or "No profile"
