"""The settings that .sops.yaml may have, and their shapes."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from profile_compiler.diagnostics import Place, Problem, closest
from profile_compiler.sops.keys import PARTIAL_SETTINGS

# A rule's setting, and a key group's, to the kind of key that it lists.
RULE_KINDS = {
    "age": "age",
    "pgp": "pgp",
    "kms": "kms",
    "gcp_kms": "gcp_kms",
    "azure_keyvault": "azure_kv",
    "hc_vault_transit_uri": "hc_vault",
    "hckms": "hckms",
}
GROUP_KINDS = {name.removesuffix("_transit_uri"): kind for name, kind in RULE_KINDS.items()}
# In a key group these kinds are maps: each field, to its name in a file's metadata.
GROUP_FIELDS = {
    "kms": {"arn": "arn", "role": "role", "aws_profile": "aws_profile", "context": "context"},
    "gcp_kms": {"resource_id": "resource_id"},
    "azure_kv": {"vaultUrl": "vault_url", "key": "name", "version": "version"},
    "hckms": {"key_id": "key_id"},
}


class Section(NamedTuple):
    what: str
    settings: Sequence[str]


FILE = Section("this file", ["creation_rules", "destination_rules", "stores"])
_RULE = Section(
    "a creation rule",
    ["path_regex", *RULE_KINDS, "key_groups", "shamir_threshold", "aws_profile", *PARTIAL_SETTINGS],
)
_GROUP = Section("a key group", [*GROUP_KINDS, "merge"])


def ignored_in_rule(rule: Any, place: Place) -> Iterator[Problem]:
    """The settings that sops passes over. Raises Refusal for a shape that stops sops for every file."""
    yield from ignored_in(_RULE, rule, place)
    for name in ("path_regex", "aws_profile", "shamir_threshold", *PARTIAL_SETTINGS):
        as_text(rule.get(name), place.child(name))
    for group in items_of(rule, "key_groups", place):
        yield from _ignored_in_group(*group)


def _ignored_in_group(group: Any, place: Place) -> Iterator[Problem]:
    yield from ignored_in(_GROUP, group, place)
    for merged in items_of(group, "merge", place):
        yield from _ignored_in_group(*merged)
    for name, kind in GROUP_KINDS.items():
        for key in items_of(group, name, place):
            if kind in GROUP_FIELDS:
                yield from ignored_in(Section(f"a key group's `{kind}` key", [*GROUP_FIELDS[kind]]), *key)


def ignored_in(section: Section, value: Any, place: Place) -> Iterator[Problem]:
    """A misspelt one is an error, since sops would encrypt to fewer keys, or by the wrong rule."""
    what, known = section
    if not isinstance(value, dict):
        raise place.refusal("invalid-sops-config.not-a-map", what=what, known=known[:4])
    for name in (name for name in value if name not in known):
        guess = closest("path_regex" if name == "filename_regex" else name, known)
        at = place.key_of(name)
        problem = at.error("invalid-sops-config.unknown-setting", what=what, known=known, guess=guess)
        yield problem if guess else problem.as_warning()


def items_of(parent: dict[str, Any], name: str, place: Place) -> list[tuple[Any, Place]]:
    items = parent.get(name) or []
    if not isinstance(items, list):
        raise place.key_of(name).refusal("invalid-sops-config.not-a-list", name=name)
    return [(item, place.child(name, index)) for index, item in enumerate(items) if item is not None]


def as_text(value: Any, place: Place) -> str:
    if not isinstance(value, str | None):
        raise place.refusal("invalid-sops-config.not-text")
    return value or ""
