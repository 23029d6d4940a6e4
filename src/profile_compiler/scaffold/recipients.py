"""A first .sops.yaml. No message repeats a recipient, which may be a private key given by mistake."""

from collections.abc import Sequence

from profile_compiler.diagnostics import RequestError
from profile_compiler.sops.keys import AGE_RECIPIENT
from profile_compiler.sources.yaml.edit import dump_yaml

_COMMENT = """\
Who can decrypt the secrets. Only public keys belong here. The first rule that matches a file counts.
After changing a rule, run `profile-compiler secrets rekey`."""
_BECH32 = "qpzry9x8gf2tvdw0s3jn54khce6mua7l"
_GENERATORS = (0x3B6A57B2, 0x26508E6D, 0x1EA119FA, 0x3D4233DD, 0x2A1462B3)


def sops_config(recipients: Sequence[str]) -> bytes:
    keys = dict.fromkeys(key for text in recipients for key in _public_keys(text))
    rule = {"path_regex": r"^profiles/.*\.sops\.ya?ml$", "age": [*keys]}
    return dump_yaml({"creation_rules": [rule]}, _COMMENT)


def _public_keys(text: str) -> list[str]:
    if any(mark in text.upper() for mark in ("AGE-SECRET-KEY", "AGE-PLUGIN-", "PRIVATE KEY")):
        raise RequestError(
            "--age-recipient was given a private key, which must never be in a repository. Give its public "
            "key, which `age-keygen -y KEY_FILE` prints, and clear this command from your shell's history"
        )
    # An SSH key's comment is no part of it.
    keys = (
        [" ".join(text.split()[:2])] if text.lstrip().startswith("ssh-") else text.replace(",", " ").split()
    )
    if not keys or not all(map(AGE_RECIPIENT.fullmatch, keys)):
        raise RequestError("--age-recipient needs a public key, age1…; `age-keygen -y KEY_FILE` prints it")
    if any(key.startswith("age1") and not _has_checksum(key) for key in keys):
        raise RequestError("an --age-recipient is mistyped or cut short: its checksum is wrong")
    return keys


def _has_checksum(key: str) -> bool:
    """Bech32, as BIP 173 defines it."""
    prefix, _, data = key.rpartition("1")
    if not set(data) <= set(_BECH32):
        return False
    check = 1
    for value in [
        *(ord(c) >> 5 for c in prefix),
        0,
        *(ord(c) & 31 for c in prefix),
        *map(_BECH32.index, data),
    ]:
        top, check = check >> 25, (check & 0x1FFFFFF) << 5 ^ value
        for bit, generator in enumerate(_GENERATORS):
            check ^= generator if top >> bit & 1 else 0
    return check == 1
