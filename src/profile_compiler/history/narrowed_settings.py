"""The settings without the companies that have no bearing on a profile, which come and go all the time."""

import json
from collections.abc import Iterator
from typing import Any

from profile_compiler.diagnostics import Problem, Refusal
from profile_compiler.project.dependencies import entries_for
from profile_compiler.sources.documents import read_document
from profile_compiler.sources.models import Settings
from profile_compiler.sources.tree import Tree
from profile_compiler.traversal import entries_of


def narrowed_settings(tree: Tree, path: str, owners: frozenset[str], named: frozenset[str]) -> bytes | None:
    """None if the file has a fault, which must then be found in the file itself."""
    problems: list[Problem] = []
    try:
        settings = read_document(tree, path, problems, Settings.as_text)
    except Refusal:
        return None
    if problems or not isinstance(settings, dict):
        return None
    if isinstance(listed := settings.get("companies"), dict):
        aimed_at = companies_named([settings.get("segments"), settings.get("policies")])
        others = {name: _id_of(entry) for name, entry in entries_for(listed, [*named, *aimed_at]).items()}
        settings["companies"] = others | _one_for_each_label(listed) | entries_for(listed, owners)
    return json.dumps(settings, ensure_ascii=False).encode()


def companies_named(written: Any) -> Iterator[str]:
    """By any `for` in it. A few too many do no harm."""
    for key, part in entries_of(written):
        if key == "company":
            names = part if isinstance(part, list) else [part]
            yield from (name for name in names if isinstance(name, str))
        yield from companies_named(part)


def _id_of(entry: Any) -> Any:
    return {key: entry[key] for key in entry.keys() & {"id"}} if isinstance(entry, dict) else entry


def _one_for_each_label(listed: dict[str, Any]) -> dict[str, Any]:
    """A `for` may name only a label that some company has."""
    holders: dict[str, str] = {}
    for name, entry in listed.items():
        labels = entry.get("labels") if isinstance(entry, dict) else None
        for label in labels if isinstance(labels, dict) else ():
            holders.setdefault(label, name)
    return {name: listed[name] for name in holders.values()}
