"""The commits that changed what a profile gives."""

from collections.abc import Sequence
from typing import NamedTuple

from flask import request
from werkzeug.wrappers import Response

from profile_compiler.compile.inputs import Document
from profile_compiler.compile.schema.parameters import Schema
from profile_compiler.diagnostics import OutsideError, RequestError
from profile_compiler.diff import Change
from profile_compiler.history import Histories, HistoryEntry, Uncommitted
from profile_compiler.sources.git_calls import Git
from profile_compiler.ui.form.changes import Described, describe
from profile_compiler.ui.overview import Overview
from profile_compiler.ui.request import (
    asked,
    asked_document,
    asked_environment,
    asked_overview,
    render,
    site,
    snapshot,
)

_AT_FIRST, _AT_A_TIME = 5, 25


class Told(NamedTuple):
    note: str | None
    entries: Sequence[tuple[HistoryEntry, list[Described]]] = ()
    # How many to ask for next, if there are more.
    more: int | None = None
    uncommitted: tuple[Uncommitted, list[Described]] | None = None


def _histories(agent: str, schema: Schema) -> Histories:
    """Kept until the next commit."""
    root, known = site().workspace.root, site().histories.get(agent)
    if (
        not known
        or known[0] is not schema
        or not (site().exported or known[1].tip == Git(root).commit("HEAD"))
    ):
        redaction = snapshot().project.redaction(agent)
        known = site().histories[agent] = schema, Histories(root, agent, redaction=redaction)
    return known[1]


def recent(overview: Overview, document: Document, env: str | None, count: int | None = None) -> Told:
    """Without a count, all of it."""
    if document.is_shared and not document.copy_of:
        return Told("Its changes show in the history of each profile that builds on it.")
    if overview.schema is None:
        return Told("It is not shown until the schema can be read, which says what is secret.")
    try:
        return _told(_histories(overview.agent, overview.schema), overview, document.slug, env, count)
    except RequestError:
        return Told("Not committed yet. Its history starts once it is committed to git.")
    except OutsideError:
        return Told("History comes from git, which cannot read this folder's commits.")


def _told(histories: Histories, overview: Overview, slug: str, env: str | None, count: int | None) -> Told:
    def in_words(changes: Sequence[Change]) -> list[Described]:
        return [describe(change, overview, with_reach=False) for change in changes]

    found = histories.of(slug, env, count and count + 1)
    entries = [(entry, in_words(entry.made)) for entry in found.entries[:count]]
    more = count + _AT_A_TIME if count and len(found.entries) > count else None
    note = "This copy of the repository lacks its earlier commits." if found.is_shallow and not more else None
    edits = histories.uncommitted(slug, env, snapshot().tree)
    uncommitted = (edits, in_words(edits.changes)) if edits else None
    return Told(note if entries else "No commit has changed it yet.", entries, more, uncommitted)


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
