"""What runs are served, side by side: of several profiles and customers, or of one in each environment."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from flask import request
from werkzeug.wrappers import Response

from profile_compiler.compare import Column, Wanted, columns_of, rows_of
from profile_compiler.compile.inputs import Document
from profile_compiler.diagnostics import Diagnostic, Failure, InvalidSources
from profile_compiler.ui.overview import Overview
from profile_compiler.ui.pages.browse import MENU_LIMIT
from profile_compiler.ui.request import asked, asked_environment, asked_overview, paged, render, snapshot

_COLUMNS = 6
# Each takes a run of the loader. Of more than this, one page is shown as a sample.
_MOST = 100


class Subject(NamedTuple):
    """A profile, or else what a customer gets without asking."""

    document: Document | None = None
    company: str | None = None

    def wanted(self, env: str | None) -> Wanted:
        return Wanted(self.document.slug if self.document else None, self.company, env)


def show() -> Response:
    overview, env, by_environment = asked_overview(), asked_environment(), asked("by") == "environment"
    chosen, unknown = _chosen(overview)
    candidates = _candidates(overview, chosen)[: 1 if by_environment else None]
    envs = overview.project.environments if by_environment else [env]
    compared = candidates if len(candidates) <= _MOST else candidates[:_COLUMNS]
    subjects = {each.wanted(name): each for each in compared for name in envs}
    found = columns_of(overview.project, overview.agent, list(subjects))
    columns = [(subjects[key], each) for key, each in found.items() if isinstance(each, Column)]
    page = paged(range(1, len(columns)), len(envs) if by_environment else _COLUMNS - 1)
    return render(
        "compare.html",
        agent=overview.agent,
        env=env,
        overview=overview,
        by_environment=by_environment,
        chosen=chosen,
        unknown=unknown,
        candidates=candidates,
        compared=compared,
        menu_limit=MENU_LIMIT,
        companies=snapshot().directory.companies.names,
        columns=columns,
        shown=[0, *page.items] if columns else [],
        page=page,
        rows=rows_of([column for _, column in columns]),
        left_out={subjects[key]: each for key, each in found.items() if isinstance(each, Failure)},
        diagnostics=list(_errors(found)),
    )


def _chosen(overview: Overview) -> tuple[list[Subject], list[str]]:
    """And a sentence for each name that is nobody's."""
    directory = snapshot().directory
    documents = {slug: overview.index.find(slug) for slug in _asked_all("slug")}
    names = {written: directory.companies.find(written) for written in _asked_all("company")}
    chosen = [Subject(each) for each in documents.values() if each]
    chosen += [Subject(company=each) for each in names.values() if each]
    unknown = [f"There is no profile `{slug}`." for slug, each in documents.items() if not each]
    unknown += [directory.no_such(written) for written, each in names.items() if not each]
    return list(dict.fromkeys(chosen)), unknown


def _asked_all(name: str) -> list[str]:
    return list(filter(None, map(str.strip, request.args.getlist(name))))


def _candidates(overview: Overview, chosen: list[Subject]) -> list[Subject]:
    """One that is chosen alone is held against all the profiles."""
    served = (Subject(each) for each in overview.listed if not each.is_abstract)
    return chosen if len(chosen) > 1 else list(dict.fromkeys([*chosen, *served]))


def _errors(found: Mapping[Wanted, Column | Failure]) -> Iterator[Diagnostic]:
    failures = (each for each in found.values() if isinstance(each, InvalidSources))
    yield from {(it.file, it.line, it.code): it for each in failures for it in each.diagnostics}.values()
