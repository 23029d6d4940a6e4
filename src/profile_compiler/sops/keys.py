"""The keys that open a file, in one form for .sops.yaml and for the file's own metadata."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

# By its name in a file's metadata, the fields that say which key it is and how it is reached.
KEY_FIELDS = {
    "age": ("recipient",),
    "pgp": ("fp",),
    "kms": ("arn", "role", "aws_profile", "context"),
    "gcp_kms": ("resource_id",),
    "azure_kv": ("vault_url", "name", "version"),
    "hc_vault": ("vault_address", "engine_path", "key_name"),
    "hckms": ("key_id",),
}
# Opening a file with one of these contacts no service that the file chooses.
LOCAL_KINDS = ("age", "pgp")
# Each of these leaves some values plain, or out of the MAC.
PARTIAL_SETTINGS = (
    "unencrypted_suffix",
    "encrypted_suffix",
    "unencrypted_regex",
    "encrypted_regex",
    "unencrypted_comment_regex",
    "encrypted_comment_regex",
    "mac_only_encrypted",
)
PLAIN_SUFFIX = "_unencrypted"

AGE_RECIPIENT = re.compile(r"age1[a-z0-9._+-]{50,}|ssh-(?:ed25519|rsa) AAAA[A-Za-z0-9+/=]+(?: .*)?")
_PUBLIC_FORMS = {
    "age": AGE_RECIPIENT,
    "pgp": re.compile(r"[0-9A-F]{40}!?"),
    "kms": re.compile(r"arn:aws[\w-]*:kms:[\w:/-]+"),
    "gcp_kms": re.compile(r"projects/[\w./-]+"),
}


class Key(NamedTuple):
    kind: str
    values: tuple[str, ...]

    def __str__(self) -> str:
        first, *rest = self.values
        if self.kind == "age":
            return first
        if self.kind == "azure_kv":
            return f"azure_kv {first}/keys/{'/'.join(rest)}"
        if self.kind == "hc_vault":
            return f"hc_vault {first}/v1/{'/keys/'.join(rest)}"
        fields = zip(KEY_FIELDS[self.kind][1:], rest, strict=True)
        return " ".join([self.kind, first, *(f"{name}={value}" for name, value in fields if value)])

    def safe_name(self) -> str:
        """For a key that only a secrets file names, where any text may be a pasted secret."""
        form = _PUBLIC_FORMS.get(self.kind)
        if form is None or not form.fullmatch(self.values[0]):
            return f"a key under `{self.kind}`"
        if self.kind == "age":
            return " ".join(self.values[0].split()[:2])
        return f"{self.kind} {self.values[0]}"


class KeySet(NamedTuple):
    """One key from each of `threshold` groups opens the file."""

    groups: tuple[frozenset[Key], ...]
    threshold: int

    @property
    def keys(self) -> frozenset[Key]:
        return frozenset().union(*self.groups)

    def names(self) -> tuple[str, ...]:
        return tuple(sorted(map(str, self.keys)))

    def as_named(self, key: Key) -> Key:
        """A rule may leave out an Azure key's version, which sops then writes into the file."""
        if key.kind == "azure_kv" and key.values[2].isalnum():
            unversioned = Key(key.kind, (*key.values[:2], ""))
            if not self.has(key) and self.has(unversioned):
                return unversioned
        return key

    def has(self, key: Key) -> bool:
        return any(key in group for group in self.groups)

    def is_met_by(self, found: "KeySet") -> bool:
        if self == found:
            return True
        groups = Counter(frozenset(map(self.as_named, group)) for group in found.groups)
        return groups == Counter(self.groups) and found.threshold == self.threshold


def key_set(groups: list[frozenset[Key]], threshold: int) -> KeySet:
    """sops asks for every group unless told otherwise, and ignores the threshold of a single group."""
    return KeySet(tuple(groups), (threshold or len(groups)) if len(groups) > 1 else 1)


def make_key(kind: str, fields: Mapping[str, Any]) -> Key:
    values: list[Any] = [fields.get(name) or "" for name in KEY_FIELDS[kind]]
    if kind == "pgp":
        values[0] = values[0].replace(" ", "").upper()
    if kind == "kms" and values[3]:
        values[3] = repr(dict(sorted(values[3].items())))
    return Key(kind, tuple(values))


def is_partial(setting: str, value: Any) -> bool:
    harmless = {"unencrypted_suffix": PLAIN_SUFFIX, "mac_only_encrypted": "false"}
    return bool(value) and value != harmless.get(setting)
