"""Changes to a schema's marks: locks, secrets, templates, and what a parent run may set."""

from collections.abc import Iterator
from typing import NamedTuple

from profile_compiler.compile.schema.from_parent import withheld_from_parents
from profile_compiler.compile.schema.parameters import Schema
from profile_compiler.compile.schema.templates import template_flags
from profile_compiler.diagnostics import Place
from profile_compiler.diff.findings import Cause, Finding
from profile_compiler.diff.model import Action, Value

FROM_PARENT = "x-from-parent"
# Stands for the names that the schema does not declare.
UNDECLARED = "*"
# From the loosest to the strictest.
_LEVELS: dict[str, list[object]] = {
    "x-locked": [False, True],
    "x-secret": [False, "shared", True],
    FROM_PARENT: [True, False],
}


class _Mark(NamedTuple):
    level: object
    place: Place


def lock_findings(old: Schema, new: Schema) -> Iterator[Finding]:
    yield from _template_findings(old, new)
    olds, news = dict(_marks(old)), dict(_marks(new))
    for path, flag in news | olds:
        # A caller can pass a parameter that is no longer declared, so its lock is lost too.
        is_kept = path[0] == UNDECLARED or (path[0] in old.parameters and path[0] in new.parameters)
        if flag == "x-locked" or is_kept:
            was, now = olds.get((path, flag)), news.get((path, flag))
            is_missed = flag == "x-secret" and not was and _is_relied_on(old, ".".join(path))
            for finding in _finding(".".join(path), flag, was, now):
                yield finding.marked("breaks-applications" if is_missed else None)


def _is_relied_on(schema: Schema, name: str) -> bool:
    """To be in `run.data`, which a secret never is."""
    return name in schema.defaults or (name in schema.parameters and schema.parameters[name].is_required)


def _finding(subject: str, flag: str, old: _Mark | None, new: _Mark | None) -> Iterator[Finding]:
    levels = _LEVELS[flag]
    was, now = (mark.level if mark else levels[0] for mark in (old, new))
    if was != now and (written := new or old):
        is_looser = levels.index(now) < levels.index(was)
        action: Action = "loosened" if is_looser else "tightened"
        cause = Cause(written.place, is_old=new is None)
        yield Finding("lock", action, subject, flag, Value.of(was), Value.of(now), cause, is_looser)


_Marks = Iterator[tuple[tuple[tuple[str, ...], str], _Mark]]


def _marks(schema: Schema) -> _Marks:
    """By path and flag."""
    for name, parameter in schema.parameters.items():
        yield from _written(schema, (name,), parameter.described_by)
    for path, part in schema.marked_parts():
        yield from _written(schema, path, schema.links.closure(schema.marks[path[0]].declared_at[part.index]))
    withheld = withheld_from_parents(schema)
    for name, place in (*withheld.parameters.items(), (UNDECLARED, withheld.others)):
        if place:
            yield ((name,), FROM_PARENT), _Mark(False, place)


def _written(schema: Schema, path: tuple[str, ...], nodes: list[Place]) -> _Marks:
    for flag in ("x-locked", "x-secret"):
        for node in [node for node in nodes if schema.links.keywords(node).get(flag)][:1]:
            yield (path, flag), _Mark(schema.links.keywords(node)[flag], node.key_of(flag))


def _template_findings(old: Schema, new: Schema) -> Iterator[Finding]:
    """A template is locked, and its syntax decides what its text means."""
    olds, news = template_flags(old), template_flags(new)
    for name, flag in (olds | news).items():
        was, now = (name in flags and flags[name].syntax for flags in (olds, news))
        if was != now:
            action: Action = "changed" if was and now else "tightened" if now else "loosened"
            cause = Cause(flag.place, is_old=not now)
            yield Finding("lock", action, name, "x-template", Value.of(was), Value.of(now), cause, bool(was))
