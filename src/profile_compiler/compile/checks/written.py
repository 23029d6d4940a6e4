"""What a section writes that is valid, and probably not wanted: a misspelt key, or a deprecated value."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from profile_compiler.compile.paths import ParamPath
from profile_compiler.compile.schema.parameters import Schema
from profile_compiler.compile.schema.parts import Parts
from profile_compiler.compile.sections import Rule, Section
from profile_compiler.diagnostics import KeyPath, Place, Problem
from profile_compiler.traversal import entries_of, grouped

_HOLDERS = frozenset([dict, list])


def check_written(section: Section, schemas: Sequence[Schema]) -> Iterator[Problem]:
    """Of several agents that could use a shared file, the most lenient counts."""
    found: dict[str, list[list[Problem]]] = {}
    for schema in schemas:
        if _is_as_declared(section, schema):
            continue
        for name, problems in _by_parameter(section, schema).items():
            found.setdefault(name, []).append(problems)
    for name, each in found.items():
        if len(each) >= sum(schema.declares(name) for schema in schemas):
            yield from min(each, key=len)


def _is_as_declared(section: Section, schema: Schema) -> bool:
    """Nearly all are. This tells so in a fraction of the time that a search takes."""
    has_more = section.sources or section.files or section.append or section.rules
    return not (has_more or schema.deprecations.exist or _may_have_strays((), section.params, schema.parts))


def _may_have_strays(path: KeyPath, members: dict[str, Any], parts: Parts) -> bool:
    if (declared := parts.keys_at(path)) and not members.keys() <= declared:
        return True
    for key, part in members.items():
        if type(part) is dict and parts.nodes((*path, key)):
            if _may_have_strays((*path, key), part, parts):
                return True
        elif type(part) is list and _has_parts(part):
            return True
    return False


def _by_parameter(section: Section, schema: Schema) -> dict[str, list[Problem]]:
    problems = (*_misspelt(section, schema), *_deprecated(section, schema))
    return grouped(problems, lambda problem: problem.fields["path"][0])


def _misspelt(section: Section, schema: Schema) -> Iterator[Problem]:
    yield from _misspelt_inside((), section.params, section.place.child("params"), schema)
    for name, source in section.sources.items():
        yield from _misspelt_path((name,), source.place, schema)
    for step in section.files:
        yield from _misspelt_path(step.path, step.place, schema)
        inside = _misspelt_inside(step.path, step.file.value, Place(step.file.path), schema)
        for each in inside:
            yield replace(each, place=step.place, notes=(each.place.note("note.in-the-file"),))
    for addition in section.append:
        yield from _misspelt_path(addition.path, addition.place, schema)
        yield from _misspelt_inside(addition.path, addition.items, addition.place, schema)
    for rule in section.rules:
        yield from misspelt_in_rule(rule, schema)


def _misspelt_inside(path: KeyPath, value: Any, place: Place, schema: Schema) -> Iterator[Problem]:
    """A key is no misspelling of one that stands beside it. In a closed map it is an error already."""
    parts, declared = schema.parts, schema.parts.keys_at(path)
    for step, part in entries_of(value) if _has_parts(value) else ():
        guess = parts.meant_by((*path, step)) if declared and step not in declared else None
        if guess and guess not in value and not parts.is_closed(path):
            yield _near_name((*path, step), guess, place.key_of(step))
        elif type(part) in _HOLDERS and _has_parts(part) and parts.nodes((*path, step)):
            yield from _misspelt_inside((*path, step), part, place.child(step), schema)


def _has_parts(value: Any) -> bool:
    """A map, or a list that may hold one."""
    return type(value) is dict or (type(value) is list and not _HOLDERS.isdisjoint(map(type, value)))


def _misspelt_path(path: ParamPath, place: Place, schema: Schema) -> Iterator[Problem]:
    for end in range(1, len(path) + 1):
        if any(map(schema.parts.declares, _dotted_keys(path, end - 1))):
            return
        if guess := schema.parts.meant_by(path[:end]):
            yield _near_name(path[:end], guess, place.key_of())


def _dotted_keys(path: ParamPath, start: int) -> Iterator[ParamPath]:
    return ((*path[:start], ".".join(path[start:end])) for end in range(start + 2, len(path) + 1))


def misspelt_in_rule(rule: Rule, schema: Schema) -> Iterator[Problem]:
    yield from _misspelt_path(rule.path, rule.place, schema)
    for path, place in _named_keys(rule.schema, rule.path, rule.place):
        if guess := schema.parts.meant_by(path):
            yield _near_name(path, guess, place)


def _named_keys(rule: Any, path: KeyPath, place: Place) -> Iterator[tuple[KeyPath, Place]]:
    if not isinstance(rule, dict):
        return
    for index, key in enumerate(rule.get("required", ())):
        yield (*path, key), place.child("required", index)
    for key, inner in rule.get("properties", {}).items():
        yield (*path, key), place.key_of("properties", key)
        yield from _named_keys(inner, (*path, key), place.child("properties", key))
    for keyword in ("allOf", "anyOf", "oneOf"):
        for index, inner in enumerate(rule.get(keyword, ())):
            yield from _named_keys(inner, path, place.child(keyword, index))
    for keyword in ("if", "then", "else", "not"):
        yield from _named_keys(rule.get(keyword), path, place.child(keyword))
    for keyword in ("items", "contains"):
        yield from _named_keys(rule.get(keyword), (*path, 0), place.child(keyword))


def _near_name(path: KeyPath, guess: str, place: Place) -> Problem:
    return place.warning("unknown-param.near-name", path=path, near=guess)


def _deprecated(section: Section, schema: Schema) -> Iterator[Problem]:
    if not (marks := schema.deprecations).exist:
        return
    for path, mark in marks.inside((), section.params):
        yield _is_deprecated(path, mark, section.place.key_of("params", *path))
    for name, source in section.sources.items():
        yield from (_is_deprecated((name,), mark, source.place.key_of()) for mark in marks.on(name))
    for step in section.files:
        for path, mark in marks.inside(step.path, step.file.value):
            yield _is_deprecated(path, mark, step.place.key_of())
    for addition in section.append:
        for path, mark in marks.inside(addition.path, list(addition.items)):
            yield _is_deprecated(path, mark, addition.place.key_of(*path[len(addition.path) :]))


def _is_deprecated(path: KeyPath, mark: Place, place: Place) -> Problem:
    """An item has no key to point at, and may be deprecated for its value alone."""
    place = place._replace(key=isinstance(place.path[-1], str))
    return place.warning("deprecated.value", mark.note("note.deprecated"), path=path)
