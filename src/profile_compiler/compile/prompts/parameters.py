"""Templates that are parameters: the texts inside a value, and where each is written."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from profile_compiler.compile.layers import Patch
from profile_compiler.compile.model import Resolved
from profile_compiler.compile.origins import last_origin
from profile_compiler.compile.prompts.failures import problem_of
from profile_compiler.compile.schema.parameters import Schema
from profile_compiler.diagnostics import KeyPath, Place, Problem
from profile_compiler.traversal import entries_of
from profile_loader import TemplateError
from profile_loader._shared import templates

# A text's path among the parameters, and a problem whose place is a line and column of that text.
Finding = tuple[KeyPath, Problem]


def texts_in(value: Any, path: KeyPath) -> Iterator[tuple[KeyPath, str]]:
    if isinstance(value, str):
        yield path, value
    elif isinstance(value, dict | list):
        for step, item in entries_of(value):
            yield from texts_in(item, (*path, step))


def finding_of(error: TemplateError, params: dict[str, Any]) -> Finding:
    failure = error.__cause__
    assert isinstance(failure, templates.failure.Failure)
    paths = (path for name, value in params.items() for path, _ in texts_in(value, (name,)))
    named = (path for path in paths if templates.filling.name_of(path) == failure.template)
    return next(named, (failure.template,)), problem_of(failure, Place("", at=(failure.line, 1)))


def at_its_line(finding: Finding, profile: Resolved, patches: tuple[Patch, ...], schema: Schema) -> Problem:
    path, problem = finding
    if problem.place.at is None:
        return problem
    origin = last_origin(profile, path, schema, patches)
    assert origin is not None
    place, (line, column) = origin.in_file or origin.place, problem.place.at
    if not place.path:
        return replace(problem, place=place._replace(at=(line, column)))
    lines_before = origin.value.split("\n")[: line - 1] if isinstance(origin.value, str) else []
    offset = sum(len(each) + 1 for each in lines_before) + column - 1
    return replace(problem, place=place._replace(offset=offset))
