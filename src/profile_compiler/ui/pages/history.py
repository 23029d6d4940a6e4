"""The commits that changed what a profile gives."""

from typing import NamedTuple

from flask import request
from werkzeug.wrappers import Response

from profile_compiler.compile.inputs import Document
from profile_compiler.compile.schema.parameters import Schema
from profile_compiler.diagnostics import OutsideError, RequestError
from profile_compiler.history import Histories, HistoryEntry
from profile_compiler.redaction import Redaction
from profile_compiler.sources.git_calls import Git
from profile_compiler.ui.form.changes import Described, describe
from profile_compiler.ui.overview import Overview
from profile_compiler.ui.request import asked, asked_document, asked_environment, asked_overview, render, site

_AT_FIRST, _AT_A_TIME = 5, 25


class Told(NamedTuple):
    entries: list[tuple[HistoryEntry, list[Described]]]
    # How many to ask for next, if there are more.
    more: int | None
    note: str | None


def _histories(agent: str, schema: Schema) -> Histories:
    """Kept until the next commit."""
    root, known = site().workspace.root, site().histories.get(agent)
    if (
        not known
        or known[0] is not schema
        or not (site().exported or known[1].tip == Git(root).commit("HEAD"))
    ):
        known = site().histories[agent] = schema, Histories(root, agent, redaction=Redaction([schema]))
    return known[1]


def recent(overview: Overview, document: Document, env: str | None, count: int = _AT_A_TIME) -> Told:
    if document.is_shared and not document.copy_of:
        return Told([], None, "Its changes show in the history of each profile that builds on it.")
    if overview.schema is None:
        return Told([], None, "It is not shown until the schema can be read, which says what is secret.")
    try:
        found = _histories(overview.agent, overview.schema).of(document.slug, env, count + 1)
    except RequestError:
        return Told([], None, "No history yet. It starts once this profile is committed to git.")
    except OutsideError:
        return Told([], None, "History comes from git, which cannot read this folder's commits.")
    entries = [
        (entry, [describe(change, overview, with_reach=False) for change in entry.changes])
        for entry in found.entries[:count]
    ]
    more = count + _AT_A_TIME if len(found.entries) > count else None
    note = "This copy of the repository lacks its earlier commits." if found.is_shallow and not more else None
    return Told(entries, more, note if entries else "No commit has changed it yet.")


def show() -> Response:
    overview, env = asked_overview(), asked_environment()
    document = asked_document(overview)
    count = _AT_FIRST if asked("part") else max(1, min(request.args.get("count", _AT_A_TIME, int), 100_000))
    context = {
        "agent": overview.agent,
        "env": env,
        "document": document,
        "history": recent(overview, document, env, count),
    }
    return render("history_part.html" if asked("part") else "history.html", 200, **context)
