"""The agents, the lists of profiles, and the problems."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from werkzeug.wrappers import Response

from profile_compiler.compile.inputs import Document
from profile_compiler.compile.model import Resolved
from profile_compiler.ui import words
from profile_compiler.ui.cards import Card
from profile_compiler.ui.overview import Overview
from profile_compiler.ui.request import (
    asked,
    asked_document,
    asked_environment,
    asked_overview,
    is_checked_soon,
    paged,
    render,
    site,
    snapshot,
    still_checking,
)

_ROWS = 50
_VALUES_SHOWN = 3
# More choices than this make a menu useless, and the filter is typed instead.
MENU_LIMIT = 200


def home() -> Response:
    sources = snapshot()
    names = sources.project.agent_names
    page = paged(names, len(names) + 1 if site().exported else 60)
    return render("home.html", page=page, overviews=[sources.overview(name) for name in page.items])


def profiles() -> Response:
    sources = snapshot()
    overview = asked_overview() if asked("agent") else None
    env = asked_environment()
    overviews = [overview] if overview else [sources.overview(name) for name in sources.project.agent_names]
    rows = [card for each in overviews for card in _matching(each)]
    page = paged(rows, len(rows) + 1 if site().exported else _ROWS)
    return render(
        "profiles.html",
        agent=overview and overview.agent,
        overview=overview,
        env=env,
        page=page,
        own_values=_own_values(overview, page.items, env) if overview else {},
        companies=sources.directory.names,
        customers=_customers_meant(),
        id_of=sources.directory.companies.id_of,
        unread=sorted({path for each in overviews for path in each.unread}),
        tags=sorted({tag for each in overviews for tag in each.tags}),
        menu_limit=MENU_LIMIT,
        is_filtered=any(map(asked, ("q", "company", "tag", "parent", "special"))),
        parent=asked_document(overview, asked("parent")) if overview and asked("parent") else None,
    )


def _matching(overview: Overview) -> list[Card]:
    found = overview.cards
    if parent := asked("parent"):
        children = set(overview.index.children.get(asked_document(overview, parent), ()))
        found = [each for each in found if each.document in children]
    if written := asked("company"):
        names = set(snapshot().directory.meant_by(written))
        found = [each for each in found if each.document.company in names]
    if tag := asked("tag").casefold():
        found = [each for each in found if tag in map(str.casefold, each.document.file.tags)]
    if env := asked("special"):
        found = [each for each in found if env in words.environments_of(each.document)]
    for word in asked("q").casefold().split()[:20]:
        owner = snapshot().directory.companies.find(word) or ""
        found = [each for each in found if word in each.search_text or each.document.company == owner]
    return found


def _customers_meant() -> list[str]:
    """Most get their values by their labels, and have no profile for the list to find."""
    written = asked("company") or asked("q")
    return snapshot().directory.meant_by(written) if written else []


def _own_values(
    overview: Overview, rows: Sequence[Card], env: str | None
) -> dict[Document, list[tuple[str, Any]]]:
    project = overview.subset(row.document for row in rows)
    profiles = project.agent(overview.agent).profiles.get(env, {}).values()
    shown = map(project.redaction(overview.agent).profile, profiles)
    return {profile.document: _highlights(overview, profile) for profile in shown}


def _highlights(overview: Overview, profile: Resolved) -> list[tuple[str, Any]]:
    """What is particular to the environment comes first."""
    sections = reversed(profile.node.sections_in(profile.env))
    names = dict.fromkeys(name for section in sections for name in section.params)
    plain = [name for name in names if not isinstance(profile.params.get(name, {}), dict)]
    return [(words.label(overview.schema, (name,)), profile.params[name]) for name in plain[:_VALUES_SHOWN]]


def problems() -> Response:
    sources = snapshot()
    if not is_checked_soon(sources, insist=True):
        return still_checking()
    diagnostics = sorted(sources.diagnostics, key=lambda each: each.severity != "error")
    page = paged(diagnostics, _ROWS)
    wanted = {each.file for each in page.items}
    owners = {
        path: (name, slug)
        for name, folder in sources.project.layout.agents.items()
        for slug, path in folder.documents.items()
        if path in wanted
    }
    return render(
        "problems.html", page=page, owners=owners, tally=Counter(each.severity for each in diagnostics)
    )
