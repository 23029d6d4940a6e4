"""Secrets among plain values: a marked one in the wrong place, or one that nobody has marked."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from profile_compiler.compile.schema.parameters import Schema, may_leak
from profile_compiler.compile.schema.templates import template_flags
from profile_compiler.compile.secret_signs import PHRASES, is_harmless, line_of_sign, sign_in_key, sign_of
from profile_compiler.compile.sections import Section
from profile_compiler.compile.source_kinds import ExpressionSource, FunctionSource
from profile_compiler.diagnostics import KeyPath, Place, Problem
from profile_compiler.traversal import entries_of


def check_section(section: Section, schemas: Sequence[Schema]) -> Iterator[Problem]:
    """Of several agents that could use a shared file, the most lenient counts."""
    is_quiet = all(is_harmless(section.params, schema.names_of_secrets) for schema in schemas)
    for name in (*(() if is_quiet else section.params), *section.sources):
        found = [list(_check_parameter(section, name, schema)) for schema in schemas if schema.allows(name)]
        yield from min(found, key=len, default=())
    for step in (*section.remove, *section.append):
        allowing = (schema for schema in schemas if schema.allows(step.path[0]))
        found = [list(check_value(step.path, step.items, step.place, schema)) for schema in allowing]
        yield from min(found, key=len, default=())


def _check_parameter(section: Section, name: str, schema: Schema) -> Iterable[Problem]:
    match source := section.sources.get(name):
        case None:
            return check_value((name,), section.params[name], section.place.child("params", name), schema)
        case ExpressionSource():
            return check_value((name,), source.expression, source.place, schema)
        case FunctionSource():
            return check_value((name,), source.args, source.place.child("args"), schema, is_described=False)
        case _:
            return ()


def check_schema(schema: Schema) -> Iterator[Problem]:
    for name, parameter in schema.parameters.items():
        if name in schema.defaults and parameter.default_place:
            yield from check_value((name,), schema.defaults[name], parameter.default_place, schema)
    for name, is_nested, place in schema.parts.passwords:
        yield place.warning(
            "looks-secret.nested-password" if is_nested else "looks-secret.password", name=name
        )


def check_value(
    start: KeyPath, value: Any, place: Place, schema: Schema, *, is_described: bool = True
) -> Iterator[Problem]:
    """`value` is written at `place`. The schema does not describe a function's arguments."""
    for path, sign in _suspects(start, value, schema, is_described):
        at, name = place.child(*path[len(start) :]), str(path[0])
        if sign and not at.path and isinstance(value, str):
            at = at._replace(at=(line_of_sign(value), 1))  # A whole file of text.
        if sign is None:
            yield at.error("plaintext-secret.nested", name=path[-1], holder=name)
        elif schema.parts.is_called_plain(path):
            continue
        elif name in template_flags(schema):
            yield at.warning("looks-secret.template", name=name, sign=PHRASES[sign])
        elif len(path) > 1:
            yield at.warning("looks-secret.nested", name=name, path=path, sign=PHRASES[sign])
        else:
            yield at.warning("looks-secret.value", name=name, sign=PHRASES[sign])


def _is_misplaced(path: KeyPath, value: Any, schema: Schema) -> bool:
    return may_leak(value) and not isinstance(value, bool) and not schema.parts.declares(path)


def _suspects(
    path: KeyPath, value: Any, schema: Schema, is_described: bool
) -> Iterator[tuple[KeyPath, str | None]]:
    """Each with its sign, or None for a marked secret."""
    key = path[-1] if len(path) > 1 else None
    if key in schema.secret_names and is_described and _is_misplaced(path, value, schema):
        yield path, None
    elif isinstance(value, str):
        is_stray = key in schema.secret_keys and is_described and _is_misplaced(path, value, schema)
        if is_stray and path[0] in schema.secret_keys[str(key)] and not schema.parts.is_called_plain(path):
            yield path, None
        elif sign := sign_of(value, key) or ("name" if is_stray else None):
            yield path, sign
    elif isinstance(value, dict | list):
        if isinstance(value, dict) and (sign := next(filter(None, map(sign_in_key, value)), None)):
            yield path, sign
        for step, part in entries_of(value):
            yield from _suspects((*path, step), part, schema, is_described)
