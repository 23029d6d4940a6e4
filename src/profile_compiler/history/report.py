"""A profile's history as text and as JSON."""

from collections.abc import Iterator
from typing import Any

from click import style

from profile_compiler.diff import change_json, change_lines, errors_phrase
from profile_compiler.history.entries import HistoryEntry
from profile_compiler.history.log import History
from profile_compiler.report.terminal import printable
from profile_compiler.sources.git_calls import DEEPEN

SHALLOW = f"this is a shallow clone, so the history may start too late; {DEEPEN}"


def as_text(history: History) -> str:
    title = style(printable(f"{history.profile} of {history.agent}"), bold=True)
    title += printable(f", for {history.company}") if history.company else ""
    title += printable(f", in {history.env}") if history.env else ""
    return "\n\n".join([title, *("\n".join(_lines(entry)) for entry in history.entries)])


def _lines(entry: HistoryEntry) -> Iterator[str]:
    served = f"version {entry.version}" if entry.version else "not served"
    state = "passed over" if entry.errors else served
    when = f"{entry.date[:10]} {entry.date[11:16]} {entry.date[19:]}"
    yield "  ".join(
        [style(entry.commit[:12], fg="yellow"), style(state, bold=True), when, printable(entry.author)]
    )
    yield f"  {printable(entry.subject)}"
    if entry.errors:
        errors = printable("".join(errors_phrase(entry.errors)))
        yield f"  {style('?', fg='red', bold=True)} it does not compile: {errors}"
    elif not entry.changes:
        yield "  ~ the version moves, but no value does"
    for change in entry.changes:
        yield from change_lines(change, with_reach=False)


def as_json(history: History) -> dict[str, Any]:
    return {
        "agent": history.agent,
        "profile": history.profile,
        "company": history.company,
        "env": history.env,
        "shallow": history.is_shallow,
        "commits": [
            {
                "commit": entry.commit,
                "author": entry.author,
                "date": entry.date,
                "subject": entry.subject,
                "agent": entry.agent,
                "profile": entry.slug,
                "version": entry.version,
                "changes": [change_json(change) for change in entry.changes],
                "errors": [error._asdict() for error in entry.errors],
            }
            for entry in history.entries
        ],
    }
