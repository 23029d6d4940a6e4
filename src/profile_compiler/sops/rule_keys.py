"""The keys of one creation rule, in each of the ways that .sops.yaml can write them."""

import re
from collections.abc import Iterator
from typing import Any, NoReturn

from profile_compiler.diagnostics import Place, Problem, Refusal, did_you_mean
from profile_compiler.sops.keys import AGE_RECIPIENT, Key, KeySet, key_set, make_key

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
_GROUP_KINDS = {name.removesuffix("_transit_uri"): kind for name, kind in RULE_KINDS.items()}
# In a key group these kinds are maps: each field, to its name in a file's metadata.
_GROUP_FIELDS = {
    "kms": {"arn": "arn", "role": "role", "aws_profile": "aws_profile", "context": "context"},
    "gcp_kms": {"resource_id": "resource_id"},
    "azure_kv": {"vaultUrl": "vault_url", "key": "name", "version": "version"},
    "hckms": {"key_id": "key_id"},
}
_TEXT_FORMS = {
    "age": (re.compile(f"(?P<recipient>{AGE_RECIPIENT.pattern})"), "age1…, with commas between keys"),
    "pgp": (re.compile(r"(?P<fp>.+)"), "a fingerprint"),
    "kms": (re.compile(r"(?P<arn>arn:\S+?)(?:\+(?P<role>arn:aws:iam::\S+))?"), "arn:aws:kms:…"),
    "gcp_kms": (re.compile(r"(?P<resource_id>\S+)"), "projects/…/cryptoKeys/NAME"),
    "azure_kv": (
        re.compile(r"(?P<vault_url>https://[^/]+)/keys/(?P<name>[^/]+)(?:/(?P<version>[^/]*))?"),
        "https://VAULT/keys/NAME/VERSION",
    ),
    "hc_vault": (
        re.compile(r"(?P<vault_address>\w+://[^/]+)/v\d+/(?P<engine_path>.+)/keys/(?P<key_name>[^/]+)"),
        "https://HOST/v1/ENGINE/keys/NAME",
    ),
    "hckms": (re.compile(r"(?P<key_id>\S+)"), "REGION:KEY-ID"),
}


def refuse(message: str, place: Place, hint: str | None = None) -> NoReturn:
    raise Refusal(Problem("invalid-sops-config", message, place, hint))


def as_map(value: Any, known: list[str], place: Place, what: str) -> dict[str, Any]:
    """sops passes over a misspelt setting, and would encrypt to fewer keys, or by the wrong rule."""
    if not isinstance(value, dict):
        refuse(f"{what} must be a map", place, f"its settings include {', '.join(known[:4])}")
    for name in value:
        if name not in known:
            hint = did_you_mean(name, known) or f"the settings are {', '.join(known)}"
            refuse(f"sops has no such setting in {what}", place.key_of(name), hint)
    return value


def items_of(parent: dict[str, Any], name: str, place: Place) -> list[tuple[Any, Place]]:
    items = parent.get(name) or []
    if not isinstance(items, list):
        refuse(f"`{name}` must be a list", place.key_of(name), "start each item with `- `")
    return [(item, place.child(name, index)) for index, item in enumerate(items)]


def as_text(value: Any, place: Place) -> str:
    if not isinstance(value, str | None):
        refuse("this must be text", place, "put it in quotes")
    return value or ""


def read_rule_keys(rule: dict[str, Any], place: Place) -> KeySet:
    """As in sops, `key_groups` takes the place of keys that are listed beside it."""
    groups = [frozenset(_group_keys(*group)) for group in items_of(rule, "key_groups", place)]
    groups = groups or [frozenset(_flat_keys(rule, place))]
    threshold = as_text(rule.get("shamir_threshold"), place.child("shamir_threshold")) or "0"
    if not re.fullmatch("[0-9]{1,3}", threshold) or (
        len(groups) > 1 and int(threshold) not in (0, *range(2, len(groups) + 1))
    ):
        message = "`shamir_threshold` must be a number from 2 to the number of key groups"
        refuse(message, place.child("shamir_threshold"), "remove it to require every group")
    return key_set(groups, int(threshold))


def _flat_keys(rule: dict[str, Any], place: Place) -> Iterator[Key]:
    profile = as_text(rule.get("aws_profile"), place.child("aws_profile"))
    for name, kind in RULE_KINDS.items():
        value = rule.get(name)
        items = [(value, place.child(name))] if isinstance(value, str) else items_of(rule, name, place)
        for item, item_place in items:
            yield from _keys_in_text(kind, item, item_place, profile)


def _group_keys(value: Any, place: Place) -> Iterator[Key]:
    group = as_map(value, [*_GROUP_KINDS, "merge"], place, "a key group")
    for merged in items_of(group, "merge", place):
        yield from _group_keys(*merged)
    for name, kind in _GROUP_KINDS.items():
        for item, item_place in items_of(group, name, place):
            if kind in _GROUP_FIELDS:
                yield _key_in_map(kind, item, item_place)
            else:
                yield from _keys_in_text(kind, item, item_place)


def _keys_in_text(kind: str, value: Any, place: Place, aws_profile: str = "") -> Iterator[Key]:
    form, example = _TEXT_FORMS[kind]
    for text in filter(None, map(str.strip, as_text(value, place).split(","))):
        found = form.fullmatch(text)
        if found is None:
            refuse(f"this is not a public key or address for `{kind}`", place, f"write {example}")
        yield make_key(kind, found.groupdict() | {"aws_profile": aws_profile})


def _key_in_map(kind: str, value: Any, place: Place) -> Key:
    names = _GROUP_FIELDS[kind]
    fields: dict[str, Any] = {}
    for name, item in as_map(value, list(names), place, f"a key group's `{kind}` key").items():
        if name != "context":
            fields[names[name]] = as_text(item, place.child(name))
        elif isinstance(item, dict | None):
            fields[name] = item
        else:
            refuse("`context` must be a map", place.child(name))
    if kind == "kms" and not fields.get("role"):
        fields["arn"], plus, role = fields.get("arn", "").partition("+arn:aws:iam::")
        fields["role"] = plus[1:] + role
    return make_key(kind, fields)
