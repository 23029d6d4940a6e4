"""A profile's `rules`: more JSON Schema that binds every descendant."""

import json
from collections.abc import Iterator
from dataclasses import replace
from hashlib import sha256
from itertools import islice
from typing import Any

from profile_compiler.compile.checks.defaults import with_default_advice
from profile_compiler.compile.inputs import Document
from profile_compiler.compile.layers import Patch
from profile_compiler.compile.model import ParamPath, Resolved, Rule
from profile_compiler.compile.origins import Origin, file_notes, last_origin, origins
from profile_compiler.compile.paths import ABSENT, spellings, value_at
from profile_compiler.compile.proof.changes import Part, Tie
from profile_compiler.compile.proof.ties import SchemaTies
from profile_compiler.compile.schema.links import SchemaLinks
from profile_compiler.compile.schema.parameters import Schema
from profile_compiler.compile.schema.violations import explain
from profile_compiler.compile.source_kinds import (
    FaultySource,
    SecretSource,
)
from profile_compiler.diagnostics import Note, Phrase, Place, Problem, errors_in


class RuleMaker:
    """Equal rules share one validator."""

    def __init__(self, links: SchemaLinks) -> None:
        self._links = links
        self._faults: dict[str, list[Problem]] = {}

    def make(
        self, path: ParamPath, schema: Any, place: Place, document: Document | None, problems: list[Problem]
    ) -> Rule | None:
        # Named as a file in schemas/, so that its `$ref`s start from there.
        name = "schemas/rule-" + sha256(json.dumps(schema, sort_keys=True).encode()).hexdigest()
        if name not in self._faults:
            self._faults[name] = self._links.open(name, schema)
        for fault in self._faults[name]:
            is_inside = fault.place.file == name
            moved = fault.place._replace(file=place.file, path=place.path + fault.place.path)
            problems.append(replace(fault, place=moved) if is_inside else fault)
        if errors_in(self._faults[name]):
            return None
        return Rule(path, place, document, schema, Place(name))


def check_rules(
    profile: Resolved, params: dict[str, Any], patches: tuple[Patch, ...], schema: Schema
) -> Iterator[Problem]:
    """`params` are the profile's values with `patches` laid over them."""
    for rule in profile.rules:
        yield from check_rule(profile, rule, params, patches, schema)


def check_rule(
    profile: Resolved, rule: Rule, params: dict[str, Any], patches: tuple[Patch, ...], schema: Schema
) -> Iterator[Problem]:
    for path in list(spellings(params, rule.path)) or [rule.path]:
        value = value_at(params, path)
        is_gone = value is ABSENT or value is None
        evasion = _evasion(profile, rule, path, patches, schema) if is_gone else None
        if evasion is not None:
            yield evasion
        elif value is not ABSENT and not schema.links.validator(rule.node).is_valid(value):
            yield from _violations(profile, rule, path, value, patches, schema)
        elif isinstance(value, dict):
            gone = (part for part in _named_parts(rule.schema, path) if value_at(params, part) is ABSENT)
            yield from islice(filter(None, (_evasion(profile, rule, p, patches, schema) for p in gone)), 1)


def rule_ties(rule: Rule, root: Part, schema: Schema) -> Iterator[Tie]:
    """Where a key holds a dot, the rule's path can mean several, so each is tied."""
    part = root
    for depth, key in enumerate(rule.path):
        rest = ".".join(rule.path[depth:]) + "."
        dotted = (name for name in part.inside if isinstance(name, str) and "." in name)
        yield from (part.at(name).whole for name in dotted if rest.startswith(f"{name}."))
        part = part.at(key)
    yield part.presence
    yield from SchemaTies(schema.links).of(rule.node, part)


def _violations(
    profile: Resolved, rule: Rule, path: ParamPath, value: Any, patches: tuple[Patch, ...], schema: Schema
) -> Iterator[Problem]:
    errors = schema.links.validator(rule.node).iter_errors(value)
    for fault in explain(schema.links, rule.node, value, errors, under=path):
        origin = last_origin(profile, fault.path, schema, patches)
        place = origin.place._replace(key=fault.is_about_key) if origin else rule.place
        note = _required_by(profile, rule)
        is_own = rule.document and rule.document.company
        if is_own and origin and not (origin.node and origin.node.document.company):
            # The value is fine for everyone else, and the company could not edit it.
            place, note = note.place, place.note("note.value")
        yield with_default_advice(fault, schema).problem(place, note, *file_notes(origin), is_rule=True)


def _named_parts(rule: Any, path: ParamPath) -> Iterator[ParamPath]:
    """A rule on a map rules each key that it names, just as a dotted path would."""
    for key, inner in rule.get("properties", {}).items() if isinstance(rule, dict) else ():
        if inner is not False:
            yield (*path, key)
            yield from _named_parts(inner, (*path, key))


def _evasion(
    profile: Resolved, rule: Rule, path: ParamPath, patches: tuple[Patch, ...], schema: Schema
) -> Problem | None:
    """A value that no rule can be checked on, made so by a file that the rule's author did not build on."""
    history = list(origins(profile, path, schema, patches))
    if not history or history[-1].action in ("default", "append", "remove"):
        return None
    origin, source = history[-1], history[-1].source
    if origin.action == "set" and origin.value is not None:  # It went with its branch of a choice.
        return None
    had_value = any(
        old.source or (old.action in ("default", "set", "append") and old.value is not None)
        for old in history
    )
    if not had_value or (isinstance(source, SecretSource | FaultySource)):
        return None
    if any(origin.node in node.lineage for node in profile.node.lineage if node.document is rule.document):
        return None
    note = _required_by(profile, rule)
    return origin.place.error("rule-violation.evaded", note, subject=path, deed=_deed_of(origin))


def _deed_of(origin: Origin) -> Phrase:
    if origin.action == "replace" and origin.value is not None:
        return Phrase("deed.removed")
    if origin.source:
        return Phrase("deed.run-time")
    return Phrase("deed.unset" if origin.action == "unset" else "deed.null")


def _required_by(profile: Resolved, rule: Rule) -> Note:
    for parent in profile.node.parents:
        if any(node.document is rule.document for node in parent.ancestors):
            return rule.place.key_of().note("note.inherited-rule", parent=parent.document.slug)
    return rule.place.key_of().note("note.required")
