"""The keys of one creation rule, in each of the ways that .sops.yaml can write them."""

import re
from collections.abc import Iterator
from typing import Any

from profile_compiler.diagnostics import Place
from profile_compiler.sops.keys import AGE_RECIPIENT, Key, KeySet, key_set, make_key
from profile_compiler.sops.rule_settings import GROUP_FIELDS, GROUP_KINDS, RULE_KINDS, as_text, items_of

_TEXT_FORMS = {
    "age": (re.compile(f"(?P<recipient>{AGE_RECIPIENT.pattern})"), "age1…, with commas between keys"),
    "pgp": (re.compile(r"(?P<fp>.+)"), "a fingerprint"),
    "kms": (re.compile(r"(?P<arn>arn:[\S ]+)"), "arn:aws:kms:…"),
    "gcp_kms": (re.compile(r"(?P<resource_id>[\S ]+)"), "projects/…/cryptoKeys/NAME"),
    "azure_kv": (
        re.compile(r"(?P<vault_url>https://[^/]+)/keys/(?P<name>[^/]+)(?:/(?P<version>[^/]*))?"),
        "https://VAULT/keys/NAME/VERSION",
    ),
    "hc_vault": (
        re.compile(r"(?P<vault_address>\w+://[^/]+)/+v\d+/(?P<engine_path>.+)/keys/(?P<key_name>[^/]+)/*"),
        "https://HOST/v1/ENGINE/keys/NAME",
    ),
    "hckms": (re.compile(r"(?P<key_id>\S+)"), "REGION:KEY-ID"),
}


def read_threshold(rule: dict[str, Any], place: Place) -> int:
    threshold = rule.get("shamir_threshold") or "0"
    if not re.fullmatch("[0-9]{1,3}", threshold):
        raise place.child("shamir_threshold").refusal("invalid-sops-config.threshold")
    return int(threshold)


def read_rule_keys(rule: dict[str, Any], threshold: int, place: Place) -> KeySet:
    """As in sops, `key_groups` takes the place of keys that are listed beside it."""
    groups = [frozenset(_group_keys(*group)) for group in items_of(rule, "key_groups", place)]
    groups = groups or [frozenset(_flat_keys(rule, place))]
    if len(groups) > 1 and threshold not in (0, *range(2, len(groups) + 1)):
        raise place.child("shamir_threshold").refusal("invalid-sops-config.threshold")
    return key_set(groups, threshold)


def _flat_keys(rule: dict[str, Any], place: Place) -> Iterator[Key]:
    profile = as_text(rule.get("aws_profile"), place.child("aws_profile"))
    for name, kind in RULE_KINDS.items():
        value = rule.get(name)
        items = [(value, place.child(name))] if isinstance(value, str) else items_of(rule, name, place)
        for item, item_place in items:
            yield from _keys_in_text(kind, item, item_place, profile)


def _group_keys(group: dict[str, Any], place: Place) -> Iterator[Key]:
    for merged in items_of(group, "merge", place):
        yield from _group_keys(*merged)
    for name, kind in GROUP_KINDS.items():
        for item, item_place in items_of(group, name, place):
            if kind in GROUP_FIELDS:
                yield _key_in_map(kind, item, item_place)
            else:
                yield from _keys_in_text(kind, item, item_place)


def _keys_in_text(kind: str, value: Any, place: Place, aws_profile: str = "") -> Iterator[Key]:
    form, example = _TEXT_FORMS[kind]
    for text in filter(None, map(str.strip, as_text(value, place).split(","))):
        found = form.fullmatch(text)
        if found is None:
            raise place.refusal("invalid-sops-config.key", key_kind=kind, example=example)
        yield make_key(kind, found.groupdict() | {"aws_profile": aws_profile})


def _key_in_map(kind: str, key: dict[str, Any], place: Place) -> Key:
    fields: dict[str, Any] = {}
    for name, field in GROUP_FIELDS[kind].items():
        if name == "context" and not isinstance(key.get(name), dict | None):
            raise place.child(name).refusal("invalid-sops-config.context")
        fields[field] = key.get(name) if name == "context" else as_text(key.get(name), place.child(name))
    return make_key(kind, fields)
