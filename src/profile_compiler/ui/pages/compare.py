"""Parameters against profiles, or against the environments of one profile."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from flask import request
from werkzeug.wrappers import Response

from profile_compiler.compile.model import ParamPath, Resolved
from profile_compiler.compile.paths import ABSENT, value_at
from profile_compiler.compile.schema.parameters import Schema
from profile_compiler.compile.source_kinds import (
    Source,
)
from profile_compiler.explain import leaves
from profile_compiler.redaction import Redaction
from profile_compiler.ui.pages.browse import MENU_LIMIT
from profile_compiler.ui.request import (
    asked,
    asked_document,
    asked_environment,
    asked_overview,
    paged,
    render,
    site,
)
from profile_loader._shared import canonical

_COLUMNS = 6


class Cell(NamedTuple):
    value: Any
    source: Source | None
    # From the first column.
    differs: bool


class Row(NamedTuple):
    path: ParamPath
    cells: list[Cell]

    @property
    def differs(self) -> bool:
        return any(cell.differs for cell in self.cells)


def show() -> Response:
    overview, env = asked_overview(), asked_environment()
    by_environment = asked("by") == "environment"
    served = [document for document in overview.listed if not document.is_abstract]
    chosen = [asked_document(overview, slug) for slug in dict.fromkeys(request.args.getlist("slug")) if slug]
    if by_environment:
        chosen = (chosen or served)[:1]
    elif len(chosen) == 1:  # One profile is held against all the others.
        served = [document for document in served if document is not chosen[0]]
    first = chosen[:1]
    page = paged(chosen[1:] if by_environment or len(chosen) > 1 else served, _COLUMNS - len(first))
    documents = [*first, *page.items]
    project = overview.subset(documents)
    agent = project.agent(overview.agent)
    envs = project.environments if by_environment else [env]
    columns = [agent.profiles[each][document.slug] for each in envs for document in documents if agent.schema]
    rows = _rows(columns, agent.schema, project.redaction(overview.agent)) if agent.schema else []
    offered = [] if site().exported else list(dict.fromkeys([*chosen, *overview.listed[:MENU_LIMIT]]))
    return render(
        "compare.html",
        agent=overview.agent,
        env=env,
        schema=agent.schema,
        by_environment=by_environment,
        chosen=chosen,
        offered=offered,
        is_all_offered=len(overview.listed) <= MENU_LIMIT,
        page=page,
        columns=columns,
        rows=[row for row in rows if row.differs or not asked("differences")],
        differing=sum(row.differs for row in rows),
        total=len(rows),
        diagnostics=[
            each
            for each in project.diagnose([*project.common_problems, *agent.problems])
            if each.severity == "error"
        ],
    )


def _rows(columns: Sequence[Resolved], schema: Schema, redaction: Redaction) -> list[Row]:
    shown = list(map(redaction.profile, columns))
    paths = {path for each in shown for path in (*leaves(each.params), *((name,) for name in each.sources))}
    rank = {name: index for index, name in enumerate(schema.parameters)}
    rows = []
    for path in sorted(paths, key=lambda path: (rank.get(path[0], len(rank)), path)):
        identities = [_identity(*_held(column, path)) for column in columns]
        differences = (identity != identities[0] for identity in identities)
        rows.append(Row(path, [Cell(*_held(each, path), next(differences)) for each in shown]))
    return rows


def _held(profile: Resolved, path: ParamPath) -> tuple[Any, Source | None]:
    return value_at(profile.params, path), profile.sources.get(path[0])


def _identity(value: Any, source: Source | None) -> object:
    if source is not None:
        return source.kind, source.identity
    return None if value is ABSENT else canonical(value)
