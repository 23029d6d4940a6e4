"""The `sops:` section of a secrets file.

It goes into the bundle and tells sops whom to contact, so only what sops itself writes may be there.
"""

import re
from collections.abc import Iterator
from typing import Any, NoReturn

from profile_compiler.diagnostics import Place
from profile_compiler.sops.keys import KEY_FIELDS, PARTIAL_SETTINGS, Key, KeySet, key_set, make_key

_BASE64 = "[A-Za-z0-9+/]"
CIPHERTEXT = re.compile(
    rf"ENC\[AES256_GCM,data:{_BASE64}+={{0,2}},iv:{_BASE64}{{43}}=,tag:{_BASE64}{{22}}==,type:([a-z]{{3,7}})\]"
)
_TIME = re.compile(r"\d{4}-\d\d-\d\dT[\d:.]{8,18}(?:Z|[+-]\d\d:\d\d)")
_REQUIRED = {"mac": CIPHERTEXT, "lastmodified": _TIME, "version": re.compile(r"\d+\.\d+\.\d+(?:-[\w.]+)?")}
_KNOWN = {*_REQUIRED, *KEY_FIELDS, *PARTIAL_SETTINGS, "key_groups", "shamir_threshold"}
# gpg on Windows ends its lines with CRLF, and sops keeps them.
_ARMOUR = r"-----BEGIN {0}-----\r?\n{1}(?:[A-Za-z0-9+/=]+\r?\n)+-----END {0}-----[\r\n]*"
_WRAPPED_KEYS = {
    "age": re.compile(_ARMOUR.format("AGE ENCRYPTED FILE", "")),
    "pgp": re.compile(_ARMOUR.format("PGP MESSAGE", r"(?:(?:Version|Comment|Charset): .*\n)*\r?\n")),
}
_WRAPPED_BY_SERVICE = re.compile(r"(?:vault:v\d+:)?[A-Za-z0-9+/=_-]{40,}")


def read_key_set(section: dict[str, Any], place: Place) -> KeySet:
    """Raises Refusal for a section that sops did not write."""
    _allow_only(_KNOWN, section, place)
    for name, form in _REQUIRED.items():
        _require(form, section, name, place)
    threshold = section.get("shamir_threshold") or "0"
    if not isinstance(threshold, str) or not re.fullmatch("[0-9]{1,3}", threshold):
        _damaged(place.child("shamir_threshold"))
    flat = frozenset(_keys(section, place))
    groups = []
    for group, group_place in _maps(section, "key_groups", place):
        _allow_only(set(KEY_FIELDS), group, group_place)
        groups.append(frozenset(_keys(group, group_place)))
    if flat and groups:
        _damaged(place.key_of("key_groups"))
    return key_set(groups or [flat], int(threshold))


def _keys(group: dict[str, Any], place: Place) -> Iterator[Key]:
    for kind in filter(group.get, KEY_FIELDS):
        for fields, key_place in _maps(group, kind, place):
            _allow_only({"enc", "created_at", *KEY_FIELDS[kind]}, fields, key_place)
            _require(_WRAPPED_KEYS.get(kind, _WRAPPED_BY_SERVICE), fields, "enc", key_place)
            if "created_at" in fields:
                _require(_TIME, fields, "created_at", key_place)
            for name in KEY_FIELDS[kind]:
                if not isinstance(fields.get(name), (dict if name == "context" else str) | None):
                    _damaged(key_place.child(name))
            yield make_key(kind, fields)


def _maps(parent: dict[str, Any], name: str, place: Place) -> Iterator[tuple[dict[str, Any], Place]]:
    items = parent.get(name) or []
    if not isinstance(items, list):
        _damaged(place.key_of(name))
    for index, item in enumerate(items):
        if not isinstance(item, dict):
            _damaged(place.child(name, index))
        yield item, place.child(name, index)


def _allow_only(known: set[str], fields: dict[str, Any], place: Place) -> None:
    for name in fields:
        if name not in known:
            raise place.key_of(name).refusal("plaintext-secret.metadata")


def _require(form: re.Pattern[str], fields: dict[str, Any], name: str, place: Place) -> None:
    if name not in fields:
        raise place.refusal("damaged-secrets.lacking", name=name)
    if not isinstance(fields[name], str) or not form.fullmatch(fields[name]):
        if " \n" in str(fields[name]):
            raise place.child(name).refusal("damaged-secrets.spaces")
        _damaged(place.child(name))


def _damaged(place: Place) -> NoReturn:
    raise place.refusal("damaged-secrets.metadata")
