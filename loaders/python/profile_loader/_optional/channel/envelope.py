"""DSSE, the envelope that carries a manifest and its Ed25519 signatures."""

from __future__ import annotations

import json
import os
from base64 import b64decode, b64encode
from collections.abc import Iterable, Sequence
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ..._errors import BundleError, DataError

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

    Pem = str | bytes | os.PathLike[str]

PAYLOAD_TYPE = "application/vnd.profile-compiler.release+json"
MAX_SIGNATURES = 16


class Envelope(NamedTuple):
    payload: bytes
    # Each is a key's id, which is only a hint, and the signature.
    signatures: tuple[tuple[str, bytes], ...]

    @classmethod
    def seal(cls, payload: bytes, keys: Iterable[Ed25519PrivateKey]) -> Envelope:
        signatures = {(_key_id(key.public_key()), key.sign(_to_sign(payload))) for key in keys}
        return cls(payload, tuple(sorted(signatures)))

    @classmethod
    def parse(cls, content: bytes) -> Envelope:
        """Raises one of MALFORMED."""
        stored = json.loads(content)
        if stored["payloadType"] != PAYLOAD_TYPE or len(stored["signatures"]) > MAX_SIGNATURES:
            raise ValueError
        signatures = tuple(
            (str(each.get("keyid", "")), _decode(each["sig"])) for each in stored["signatures"]
        )
        return cls(_decode(stored["payload"]), signatures)

    def to_bytes(self) -> bytes:
        """One line."""
        signatures = [{"keyid": name, "sig": b64encode(sig).decode()} for name, sig in self.signatures]
        stored = {"payload": b64encode(self.payload).decode(), "payloadType": PAYLOAD_TYPE}
        return json.dumps(stored | {"signatures": signatures}, separators=(",", ":")).encode() + b"\n"

    def verify(self, keys: Sequence[Ed25519PublicKey]) -> None:
        if not self.signatures:
            raise BundleError("the manifest is not signed")
        message = _to_sign(self.payload)
        if not any(_is_signature(key, sig, message) for key in keys for _, sig in self.signatures):
            raise BundleError("the manifest has no signature of a trusted key: it was altered, or is foreign")


def _decode(text: str) -> bytes:
    """DSSE allows both alphabets of base64."""
    return b64decode(text.replace("-", "+").replace("_", "/"), validate=True)


def _to_sign(payload: bytes) -> bytes:
    return b"DSSEv1 %d %b %d %b" % (len(PAYLOAD_TYPE), PAYLOAD_TYPE.encode(), len(payload), payload)


def _is_signature(key: Ed25519PublicKey, signature: bytes, message: bytes) -> bool:
    from cryptography.exceptions import InvalidSignature

    try:
        key.verify(signature, message)
    except InvalidSignature:
        return False
    return True


def _key_id(key: Ed25519PublicKey) -> str:
    return sha256(key.public_bytes_raw()).hexdigest()


def trusted_keys(trust: Pem | Iterable[Pem]) -> list[Ed25519PublicKey]:
    given = [trust] if isinstance(trust, str | bytes | os.PathLike) else list(trust)
    if not given:
        raise DataError("trust is empty; give at least one public key, or leave it out")
    try:
        return [key for pem in given for key in _public_keys(_pem_bytes(pem))]
    except ImportError:
        raise BundleError("trust needs the library cryptography; install profile-loader[signed]") from None


def _pem_bytes(pem: Pem) -> bytes:
    try:
        content = Path(pem).read_bytes() if isinstance(pem, os.PathLike) else pem
    except OSError as error:
        raise DataError(f"cannot read the public key {pem!s}: {error.strerror}") from None
    return content if isinstance(content, bytes) else str(content).encode()


def pem_blocks(text: bytes) -> list[bytes]:
    """The library would read only the first of several."""
    return [b"-----BEGIN" + block for block in text.split(b"-----BEGIN")[1:]]


def _public_keys(pem: bytes) -> list[Ed25519PublicKey]:
    from cryptography.exceptions import UnsupportedAlgorithm
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
    from cryptography.hazmat.primitives.serialization import load_pem_public_key

    try:
        keys = [load_pem_public_key(block) for block in pem_blocks(pem)]
    except (ValueError, UnsupportedAlgorithm):
        keys = []
    usable = [key for key in keys if isinstance(key, Ed25519PublicKey)]
    if not usable or len(usable) < len(keys):
        raise DataError("a trusted key must be a public Ed25519 key in PEM, as `openssl pkey -pubout` writes")
    return usable
