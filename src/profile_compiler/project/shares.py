"""Dividing a large agent by company, so that every core can compile a share of it."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from profile_compiler.compile.company_defaults import slugs_served
from profile_compiler.compile.inputs import Document
from profile_compiler.diagnostics import Problem
from profile_compiler.project.subset import part_of
from profile_compiler.sources.layout import Folder, company_of

_SMALLEST = 250


class Share(NamedTuple):
    agent: str
    # Some companies' files, and all that are outside companies' folders.
    folder: Folder
    # The agent's files that it puts into the bundles. No other share has them among its own.
    own: Sequence[str]
    is_first: bool = True


def whole(agent: str, folder: Folder) -> Share:
    return Share(agent, folder, list(folder.documents))


def shares_of(agent: str, folder: Folder, at_most: int, shared: Sequence[Document] = ()) -> list[Share]:
    """Each share compiles the files outside companies' folders again, so none is smaller than those.

    `shared` are the files that are compiled with the agent though none of its own extends them.
    """
    if at_most < 2:
        return [whole(agent, folder)]
    groups: dict[str | None, list[str]] = {}
    for slug in chain(folder.documents, *((each.slug, *slugs_served(each.slug)) for each in shared)):
        groups.setdefault(company_of(slug), []).append(slug)
    outside, companies = groups.pop(None, []), list(groups.values())
    size = len(folder.documents) + len(shared) - len(outside)
    count = min(at_most, len(companies), size // max(len(outside), _SMALLEST))
    if count < 2:
        return [whole(agent, folder)]
    return [
        _share(agent, folder, outside, _nth(companies, index, count), index, count) for index in range(count)
    ]


def _nth(companies: list[list[str]], index: int, count: int) -> list[str]:
    start, end = (len(companies) * each // count for each in (index, index + 1))
    return [slug for slugs in companies[start:end] for slug in slugs]


def _share(
    agent: str, folder: Folder, outside: list[str], inside: list[str], index: int, count: int
) -> Share:
    tests = dict(list(folder.tests.items())[index::count])
    part = replace(part_of(folder, [*outside, *inside]), tests=tests)
    own = dict.fromkeys(inside if index else [*outside, *inside])
    return Share(agent, part, [slug for slug in own if slug in folder.documents], is_first=not index)


def joined_problems(found: Sequence[list[Problem]], agent_file: str | None) -> list[Problem]:
    """What the agent's own overlay removes need only be there for some share."""
    idle = [{each.place for each in problems if _is_idle(each, agent_file)} for problems in found]
    everywhere = set.intersection(*idle)
    every = (problem for problems in found for problem in problems)
    return [each for each in every if each.place in everywhere or not _is_idle(each, agent_file)]


def _is_idle(problem: Problem, agent_file: str | None) -> bool:
    return problem.place.file == agent_file and problem.code == "nothing-to-unset"
