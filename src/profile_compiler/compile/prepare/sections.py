"""A section's keys: values, sources, what it unsets, and rules."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from profile_compiler.compile.checks.items import item_faults
from profile_compiler.compile.checks.nested_secrets import secrets_in_rule, secrets_written
from profile_compiler.compile.paths import ParamPath, value_at, without
from profile_compiler.compile.prepare.context import Context
from profile_compiler.compile.prepare.edits import edits_of_sources, known_path, with_edits
from profile_compiler.compile.prepare.sources import prepare_sources
from profile_compiler.compile.schema.parameters import Schema
from profile_compiler.compile.sections import Rule, Section
from profile_compiler.diagnostics import Place
from profile_compiler.sources import models


def prepare_section(context: Context, written: models.Section, place: Place, env: str | None) -> Section:
    """A file's top level, or with `env` one of its environments."""
    section = prepare_patch(context, written, place, env)
    if not (written.integrations or written.computed or written.rules or context.secrets):
        return section
    sources = prepare_sources(context, written, section.params, place, env)
    rules = tuple(_rules(context, written.rules, place))
    context.problems += edits_of_sources(section, sources) if sources else ()
    return replace(section, sources=sources, rules=rules)


def prepare_patch(context: Context, written: models.Steps, place: Place, env: str | None = None) -> Section:
    """The keys that every kind of section has, and all that an overlay or a variant has."""
    params = _params(context, written.params, place, env)
    if context.secret_holders:
        params = _without_nested_secrets(context, params, place, env)
    section = Section(place, params, shape=context.shape)
    if written.unset or written.remove or written.files or written.append:
        section = with_edits(context, section, written, env)
    if context.shape.has_item_keys and not context.is_for_any_agent:
        context.problems += item_faults(section, context.shape)
    return section


def _params(context: Context, params: dict[str, Any], section: Place, env: str | None) -> dict[str, Any]:
    schema = context.schema
    if params.keys() <= schema.plain_names:
        return schema.with_integers(params)
    kept = {}
    for name, value in params.items():
        is_secret = name in schema.secret_names or context.spot_of(name)
        if is_secret and value is None:
            context.report_null_secret(name, section.child("params", name))
        elif is_secret:
            context.report_plaintext(name, section.child("params", name), env)
        elif context.is_known(name, section.key_of("params", name)):
            kept[name] = value
    return schema.with_integers(kept)


def _without_nested_secrets(
    context: Context, params: dict[str, Any], section: Place, env: str | None
) -> dict[str, Any]:
    for name in sorted(context.secret_holders & params.keys()):
        for path in secrets_written((name,), params[name], context.schemas):
            if value_at(params, path) is None:
                context.report_null_secret(".".join(path), section.child("params", *path))
                context.excused.add(name)
            else:
                context.report_nested_plaintext(path, section.child("params", *path), env)
            params = without(params, path)
    return params


def _rules(context: Context, rules: dict[str, Any], section: Place) -> Iterator[Rule]:
    for text, schema in rules.items():
        path, place = _rule_path(context, text, schema, section), section.child("rules", text)
        if path and (rule := context.rules.make(path, schema, place, context.document, context.problems)):
            yield rule


def _rule_path(context: Context, text: str, rule: Any, section: Place) -> ParamPath | None:
    schema, place = context.schema, section.key_of("rules", text)
    path = known_path(context, text, place)
    found = secrets_in_rule(text, rule, place, lambda at: at in schema.secret_names or context.spot_of(at))
    if path and (exposed := list(found)):
        context.problems += exposed
        return None
    if path and isinstance(schema, Schema) and (fault := schema.path_fault(path, place)):
        if not context.is_in_pack:
            context.problems.append(fault)
        return None
    return path
