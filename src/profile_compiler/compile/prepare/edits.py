"""A section's keys that take dotted paths: `unset`, `remove`, `files` and `append`."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import combinations
from typing import Any, TypeVar

from profile_compiler.compile.checks.items import keyless_items
from profile_compiler.compile.checks.nested_secrets import secrets_written
from profile_compiler.compile.checks.secrets import check_value
from profile_compiler.compile.paths import ABSENT, ParamPath, value_at
from profile_compiler.compile.prepare.context import Context
from profile_compiler.compile.schema.parameters import Schema
from profile_compiler.compile.sections import Section
from profile_compiler.compile.source_kinds import Source
from profile_compiler.compile.steps import Append, Remove, SetFile, Unset
from profile_compiler.diagnostics import Place, Problem
from profile_compiler.sources import models
from profile_compiler.sources.value_files import FileValue
from profile_compiler.sources.yaml.values import MAX_DEPTH

T = TypeVar("T")


def with_edits(context: Context, section: Section, written: models.Steps, env: str | None) -> Section:
    place, shape = section.place, context.shape
    removals = _entries(context, written.remove, place.child("remove"), env)
    additions = _entries(context, written.append, place.child("append"), env)
    section = replace(
        section,
        unset=tuple(_unset(context, written.unset, place)),
        remove=tuple(Remove(*entry, shape) for entry in removals),
        files=tuple(_files(context, written.files, place.child("files"), env)),
        append=tuple(Append(*entry, shape) for entry in additions),
    )
    context.problems += _set_twice(section)
    return section


def known_path(context: Context, text: str, place: Place, *, is_set_here: bool = False) -> ParamPath | None:
    path = context.schema.path_of(text)
    return path if context.is_known(path[0], place, is_set_here=is_set_here) else None


def _unset(context: Context, texts: list[str], section: Place) -> Iterator[Unset]:
    for index, text in enumerate(texts):
        place = section.child("unset", index)
        if path := known_path(context, text, place):
            yield Unset(path, place)


def _entries(
    context: Context, written: Mapping[str, T], holder: Place, env: str | None
) -> Iterator[tuple[ParamPath, Place, T]]:
    for text, value in written.items():
        spelt = context.shape.spelt(tuple(text.split(".", MAX_DEPTH)))
        if spelt[0] in context.schema.secret_names:
            context.report_plaintext(spelt[0], holder.child(text), env)
        elif not _sets_no_secret(context, spelt, None, holder.child(text), env):
            continue
        elif _can_hold_a_value(context, spelt, holder.key_of(text)):
            yield spelt, holder.child(text), value


def _sets_no_secret(context: Context, path: ParamPath, value: Any, place: Place, env: str | None) -> bool:
    """Reports a nested one that it does set."""
    secrets = secrets_written(path, value, context.schemas) if path[0] in context.secret_holders else []
    for secret in secrets:
        context.report_nested_plaintext(secret, place, env)
    return not secrets


def _can_hold_a_value(context: Context, path: ParamPath, place: Place) -> bool:
    if not context.is_known(path[0], place):
        return False
    fault = context.schema.path_fault(path, place) if isinstance(context.schema, Schema) else None
    if fault and not context.is_in_pack:
        context.problems.append(fault)
        context.excused.add(path[0])
    return not fault


def _files(context: Context, written: dict[str, str], holder: Place, env: str | None) -> Iterator[SetFile]:
    for path, place, named in _entries(context, written, holder, env):
        file = context.document.files.get(named)
        if file and _sets_no_secret(context, path, file.value, place, env):
            context.problems += _file_faults(context, file, path, place)
            yield SetFile(path, place, file, context.shape)
        else:
            context.excused.add(path[0])


def _file_faults(context: Context, file: FileValue, path: ParamPath, place: Place) -> Iterator[Problem]:
    if (file.path, path) not in context.file_faults and isinstance(context.schema, Schema):
        whole = Place(file.path)
        context.file_faults[file.path, path] = [
            *keyless_items(file.value, context.shape.at(path), path, whole),
            *check_value(path, file.value, whole, context.schema),
        ]
    for fault in context.file_faults.get((file.path, path), ()):
        yield replace(fault, place=place, notes=(fault.place.note("note.in-the-file"),))


def _set_twice(section: Section) -> Iterator[Problem]:
    """A file would silently undo what the section itself has set."""
    for step in section.files:
        if value_at(section.params, step.path) is not ABSENT:
            yield _conflict(step, section.place.key_of("params", *step.path))
    for first, second in combinations(section.files, 2):
        if first.path[: len(second.path)] == second.path:
            yield _conflict(second, first.place)


def edits_of_sources(section: Section, sources: Mapping[str, Source]) -> Iterator[Problem]:
    for step in section.edits:
        if not isinstance(step, Unset) and (source := sources.get(step.path[0])):
            yield _conflict(step, source.place)


def _conflict(step: Remove | SetFile | Append, other: Place) -> Problem:
    place = step.place._replace(key=True)
    return place.error("conflicting-source.file-and-value", other.note("note.also-set"), path=step.path)
