"""A section's keys: values, sources, what it unsets, and rules."""

from collections.abc import Iterator
from typing import Any

from profile_compiler.compile.paths import ParamPath
from profile_compiler.compile.prepare.context import Context
from profile_compiler.compile.prepare.sources import prepare_sources
from profile_compiler.compile.schema.parameters import Schema, plaintext_secret
from profile_compiler.compile.sections import Rule, Section, Unset
from profile_compiler.diagnostics import Place, Problem
from profile_compiler.sources import models
from profile_compiler.sources.yaml.values import MAX_DEPTH


def prepare_section(context: Context, written: models.Section, place: Place, env: str | None) -> Section:
    """A file's top level, or with `env` one of its environments."""
    params = _params(context, written.params, place, env)
    sources = prepare_sources(context, written, params, place, env)
    unset = tuple(_unset(context, written.unset, place)) if written.unset else ()
    rules = tuple(_rules(context, written.rules, place)) if written.rules else ()
    return Section(place, params, sources, unset, rules)


def prepare_patch(context: Context, written: models.Overlay | models.Variant, place: Place) -> Section:
    """The section of an overlay or a variant."""
    return Section(place, _params(context, written.params, place, None))


def _params(context: Context, params: dict[str, Any], section: Place, env: str | None) -> dict[str, Any]:
    schema = context.schema
    if params.keys() <= schema.plain_names:
        return schema.with_integers(params)
    kept = {}
    for name, value in params.items():
        if name in schema.secret_names:
            context.report_plaintext(name, section.child("params", name), env)
        elif context.is_known(name, section.key_of("params", name)):
            kept[name] = value
    return schema.with_integers(kept)


def _unset(context: Context, texts: list[str], section: Place) -> Iterator[Unset]:
    for index, text in enumerate(texts):
        place = section.child("unset", index)
        if path := _path(context, text, place):
            yield Unset(path, place)


def _rules(context: Context, rules: dict[str, Any], section: Place) -> Iterator[Rule]:
    for text, schema in rules.items():
        path, place = _rule_path(context, text, schema, section), section.child("rules", text)
        if path and (rule := context.rules.make(path, schema, place, context.document, context.problems)):
            yield rule


def _path(context: Context, text: str, place: Place) -> ParamPath | None:
    path = (text,) if text in context.schema.parameters else tuple(text.split(".", MAX_DEPTH))
    return path if context.is_known(path[0], place, is_set_here=False) else None


def _rule_path(context: Context, text: str, rule: Any, section: Place) -> ParamPath | None:
    schema, place = context.schema, section.key_of("rules", text)
    path = _path(context, text, place)
    if path and text in schema.secret_names and isinstance(rule, dict) and "const" in rule:
        context.problems.append(plaintext_secret(path[0], place.child("const"), "use `pattern` instead"))
        return None
    if path and isinstance(schema, Schema) and (fault := schema.path_fault(path)):
        if not context.is_in_pack:
            context.problems.append(Problem("unknown-param", fault[0], place, fault[1]))
        return None
    return path
