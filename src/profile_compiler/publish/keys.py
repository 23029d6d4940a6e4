"""The private keys that sign a release."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from profile_compiler.diagnostics import RequestError
from profile_compiler.extras import require_extras
from profile_loader._shared import channel

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

KEY_VARIABLE = "PROFILE_COMPILER_SIGNING_KEY"
_MAKE_ONE = "make one with `openssl genpkey -algorithm ed25519`"


def signing_keys(files: Sequence[Path]) -> list[Ed25519PrivateKey]:
    """From the files, or else from the environment. Each can hold several."""
    texts = {str(file): _read(file) for file in files}
    if not files and KEY_VARIABLE in os.environ:
        texts[KEY_VARIABLE] = os.fsencode(os.environ[KEY_VARIABLE])
    keys = [key for source, text in texts.items() for key in _keys_in(source, text)]
    if len(keys) > channel.MAX_SIGNATURES:
        raise RequestError(f"a release takes at most {channel.MAX_SIGNATURES} signatures")
    return keys


def _read(file: Path) -> bytes:
    if re.search("-----|PRIVATE KEY|MC4CAQAw", str(file)):  # An error about the file would print the key.
        raise RequestError(f"--sign takes a file; to give the key itself, put it in {KEY_VARIABLE}")
    return file.read_bytes()


def _keys_in(source: str, text: bytes) -> list[Ed25519PrivateKey]:
    # CI gives an empty variable for a secret that is not set. That must not publish unsigned.
    if not (blocks := channel.pem_blocks(text)):
        raise RequestError(f"{source} {'holds no key in PEM' if text.strip() else 'is empty'}; {_MAKE_ONE}")
    require_extras("signing", "publish")
    return [_key(source, block) for block in blocks]


def _key(source: str, block: bytes) -> Ed25519PrivateKey:
    from cryptography.exceptions import UnsupportedAlgorithm
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
    from cryptography.hazmat.primitives.serialization import load_pem_private_key

    try:
        key = load_pem_private_key(block, password=None)
    except TypeError:
        raise RequestError(f"the key in {source} has a passphrase; `openssl pkey` removes it") from None
    except (ValueError, UnsupportedAlgorithm):
        key = None
    if not isinstance(key, Ed25519PrivateKey):
        what = "is a public key" if b"PUBLIC KEY" in block else "is something else, or is damaged"
        raise RequestError(f"signing needs a private Ed25519 key, and {source} {what}; {_MAKE_ONE}")
    return key
