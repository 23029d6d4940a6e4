"""The resolved diff, in the words of the web pages."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Any, NamedTuple

from profile_compiler.compile.paths import ABSENT
from profile_compiler.compile.schema.parameters import Schema
from profile_compiler.diagnostics import counted, listing
from profile_compiler.diff import (
    AgentDiff,
    Change,
    Diff,
    Phrase,
    Quoted,
    Value,
    detail_lines,
    headline_phrase,
    remark_phrases,
)
from profile_compiler.ui import words
from profile_compiler.ui.form.change_labels import detail_label, layer_title, part_label
from profile_compiler.ui.overview import Overview
from profile_compiler.ui.snapshot import Snapshot

_NAMED = 5
_CUSTOMERS_NAMED = 12
_LAYERS = ("overlay", "experiment")
_ABOUT_VALUES = {"value", "default", "profile", "company", "prompt", "loader", *_LAYERS}
_ORDER = {"profile": 0, "default": 0, "value": 1, "prompt": 3}


class Described(NamedTuple):
    title: str
    # For a short plain value; the title tells any other change whole.
    transition: tuple[Any, Any] | None
    environments: tuple[str, ...]
    remarks: list[str]
    lines: list[str]
    is_risky: bool
    # Its lines are what it is about, and are shown at once.
    is_value: bool


def described(
    general: Sequence[Change], diffs: Iterable[AgentDiff], sources: Snapshot
) -> dict[str, list[Described]]:
    """By agent, and the settings' under ""."""
    settings = [_of_the_settings(change, sources) for change in general]
    changed = [diff for diff in diffs if diff.changes]
    told = [diff for diff in changed if not _is_bystander(diff)] or changed
    return ({"": settings} if settings else {}) | {
        diff.name: list(_in_order(diff, sources.overview(diff.name))) for diff in told
    }


def _of_the_settings(change: Change, sources: Snapshot) -> Described:
    told = describe(change, sources.overview(sources.project.agent_names[0]))
    if (change.kind, change.action) == ("company", "added"):
        customer = sources.directory.customer(change.subject)
        facts = {"id": customer.id, **customer.labels}
        told.remarks.extend(f"{words.spaced(key)}: {value}" for key, value in facts.items() if value)
    return told


def _is_bystander(diff: AgentDiff) -> bool:
    """A company's new shared file becomes its default there too, with the values that it had."""
    kinds = {(change.kind, change.action) for change in diff.changes}
    return not diff.changes_values and kinds == {("profile", "added"), ("default", "changed")}


def _in_order(diff: AgentDiff, overview: Overview) -> Iterator[Described]:
    """Prompts come last, as they only follow from the rest. Whom a layer reaches is said once."""
    changes = sorted(diff.changes, key=lambda change: _ORDER.get(change.kind, 2))
    for change, following in zip_longest(changes, changes[1:]):
        is_said_next = change.kind in _LAYERS and following and _reach(following) == _reach(change)
        told = describe(change, overview, with_reach=not is_said_next)
        if change.values and change.companies:
            yield told._replace(lines=[])
            yield from (
                describe(each, overview)._replace(environments=told.environments) for each in change.values
            )
        else:
            yield told


def _reach(change: Change) -> object:
    return change.kind, change.subject, change.profiles, change.companies, change.joined, change.left


def reach_of(diff: Diff) -> str:
    if diff.companies:
        return f"Values change for {_customers(diff.companies)}."
    return "Nobody's values change." if not diff.changes_values and _may_change_values(diff) else ""


def _may_change_values(diff: Diff) -> bool:
    """Of a new secret or rule, it would be true and misleading."""
    kinds = {change.kind for change in diff.all_changes}
    return bool(kinds) and kinds <= _ABOUT_VALUES


def _customers(names: Sequence[str]) -> str:
    return f"{counted(len(names), 'customer')}: {listing(names, _CUSTOMERS_NAMED)}"


def describe(change: Change, overview: Overview, *, with_reach: bool = True) -> Described:
    lines = detail_lines(change)
    sides = change.before, change.after
    is_plain = all(side is None or side.form in _plain_forms(change) for side in sides)
    label = _label_of(change, overview)
    is_value = is_plain and label is not None and not layer_title(change, overview.schema)
    return Described(
        label if label and is_value else _title(change, overview),
        (_data(change.before), _data(change.after)) if is_value and not lines else None,
        change.environments,
        list(_remarks(change, overview, with_reach)),
        lines,
        change.is_risky,
        is_value or (change.kind in _LAYERS and change.action == "added"),
    )


def _label_of(change: Change, overview: Overview) -> str | None:
    if change.kind == "value":
        return _label(change.subject, overview.schema)
    if change.kind == "profile":
        return detail_label(change, _names([change.subject], overview))
    return part_label(change, overview.schema)


def _is_new_layer(change: Change) -> bool:
    return change.kind in _LAYERS and change.action == "added" and not change.aspect


def _plain_forms(change: Change) -> tuple[str, ...]:
    return ("value", "expression") if change.aspect in ("for", "unit", "when") else ("value",)


def _data(value: Value | None) -> Any:
    return ABSENT if value is None else value.data


def _label(subject: str, schema: Schema | None) -> str:
    is_whole = schema and subject in schema.parameters
    return words.label(schema, (subject,) if is_whole else tuple(subject.split(".")))


def _title(change: Change, overview: Overview) -> str:
    if title := layer_title(change, overview.schema):
        return title
    if change.kind == "prompt":
        return f"The prompt `{change.subject}` reads differently"
    if change.kind == "secret":
        return _in_prose(
            [
                _label(part, overview.schema) if part == change.subject else part
                for part in headline_phrase(change)
            ]
        )
    if (change.kind, change.action) == ("default", "changed") and change.subject and not change.aspect:
        before, after = (_names([_data(side)], overview) for side in (change.before, change.after))
        return f"The {change.subject} now gets “{after}”, and not “{before}”"
    is_about_profiles = change.kind in ("profile", "default") and change.action != "renamed"
    return _in_prose(headline_phrase(change), overview if is_about_profiles else None)


def _in_prose(phrase: Phrase, overview: Overview | None = None) -> str:
    """With an overview, slugs become names."""

    def quoted(text: str) -> str:
        return f"“{_names([text], overview)}”" if overview and text in overview.documents else f"`{text}`"

    return words.sentence("".join(quoted(p) if isinstance(p, Quoted) else p for p in phrase))


def _names(slugs: Sequence[str], overview: Overview) -> str:
    found = ((slug, overview.documents.get(slug)) for slug in slugs[:_NAMED])
    names = ", ".join(words.full_name(document) if document else slug for slug, document in found)
    return names + (f" and {len(slugs) - _NAMED:,} more" if len(slugs) > _NAMED else "")


def _remarks(change: Change, overview: Overview, with_reach: bool) -> Iterator[str]:
    # A layer is in more profiles than it reaches, and a customer's profile would be read as the customer.
    is_by_companies = change.is_by_labels or (change.kind in _LAYERS and change.companies)
    if with_reach and change.profiles and change.kind != "profile" and not is_by_companies:
        yield f"Affects {_names(change.profiles, overview)}"
    yield from _companies(change) if with_reach and change.kind != "company" else ()
    if with_reach and _is_new_layer(change) and not change.companies and overview.project.settings.companies:
        yield "It gives none of the listed customers another value yet"
    if blocked := [each.profile for each in change.blocked]:
        which = "has its" if len(blocked) == 1 else "have their"
        yield f"Does not affect {_names(blocked, overview)}, which {which} own value"
    if change.feeds:
        yield "Also changes " + ", ".join(_label(name, overview.schema) for name in change.feeds)
    rest = replace(change, blocked=(), feeds=())
    if change.hazard == "drops-inherited-items" and change.kind == "value":
        yield "Leaves out an item that its parent has"
        rest = replace(rest, hazard=None, is_risky=False)
    yield from map(_in_prose, remark_phrases(rest, with_reach=False))


def _companies(change: Change) -> Iterator[str]:
    rest = sorted({*change.companies} - {*change.joined, *change.left})
    for said, names in (("Takes in", change.joined), ("Leaves out", change.left), ("Reaches", rest)):
        if names:
            yield f"{said} {_customers(names)}"
