"""The keys that open a file, in one form for .sops.yaml and for the file's own metadata."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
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
# Where it wants a boolean, sops's YAML reader takes those of YAML 1.1.
_FALSE_WORDS = ("false", "no", "n", "off")
_ARN_WITH_ROLE = re.compile(r"(?P<arn>[^+]+)\+(?P<role>arn:aws[\w-]*:iam::.*)")

AGE_RECIPIENT = re.compile(r"age1[a-z0-9._+-]{50,}|ssh-(?:ed25519|rsa)[ \t]+AAAA[A-Za-z0-9+/=]+(?:[ \t].*)?")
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
        return self.values[0] if self.kind == "age" else f"{self.kind} {self.values[0]}"

    def safe_name_beside(self, listed: Iterable["Key"]) -> str:
        """Also names the fields in which it differs from the nearest listed key, but not their values."""
        alike = (key for key in sorted(listed) if (key.kind, key.values[0]) == (self.kind, self.values[0]))
        fields = min(map(self._fields_unlike, alike), key=len, default=None)
        return (
            f"{self.kind} {self.values[0]} with another {' and '.join(fields)}"
            if fields
            else self.safe_name()
        )

    def _fields_unlike(self, other: "Key") -> list[str]:
        pairs = zip(KEY_FIELDS[self.kind], self.values, other.values, strict=True)
        return [f"`{name}`" for name, own, theirs in pairs if own != theirs]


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
    """Spellings that reach the same key give equal keys."""
    values = {name: fields.get(name) or "" for name in KEY_FIELDS[kind]}
    plain = {name: _PLAIN_FORMS.get(name, str)(value) for name, value in values.items()}
    if kind == "kms" and not plain["role"] and (joined := _ARN_WITH_ROLE.fullmatch(plain["arn"])):
        plain |= joined.groupdict()
    return Key(kind, tuple(plain.values()))


def _without_spaces(text: str) -> str:
    return text.replace(" ", "")


def _without_comment(recipient: str) -> str:
    return " ".join(recipient.split()[:2]) if AGE_RECIPIENT.fullmatch(recipient) else recipient


def _plain_address(address: str) -> str:
    scheme, mark, rest = address.rstrip("/").rpartition("://")
    return scheme.lower() + mark + rest


_PLAIN_FORMS: dict[str, Callable[[Any], str]] = {
    "recipient": _without_comment,
    "fp": lambda fingerprint: _without_spaces(fingerprint).upper(),
    "arn": _without_spaces,
    "resource_id": _without_spaces,
    "context": lambda context: repr(dict(sorted(context.items()))) if context else "",
    "vault_address": _plain_address,
    "vault_url": _plain_address,
    "engine_path": lambda path: path.strip("/"),
}


def is_partial(setting: str, value: Any) -> bool:
    if setting == "mac_only_encrypted":
        return bool(value) and str(value).lower() not in _FALSE_WORDS
    return bool(value) and (setting, value) != ("unencrypted_suffix", PLAIN_SUFFIX)
