"""A release: which bundles are live, for whom, and from which commit."""

from __future__ import annotations

import json
import re
import zlib
from collections.abc import Sequence
from hashlib import sha256
from typing import TYPE_CHECKING, Any, NamedTuple

from ..._bundle import MALFORMED
from ..._errors import BundleError
from ..._format import canonical
from .envelope import Envelope
from .store import Damaged

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

MANIFEST = "manifest.json"
MAX_MANIFEST_BYTES = 1 << 20
MAX_BUNDLE_BYTES = 1 << 29
_FORMAT = 1
_MAX_SERIAL = 2**53 - 1
_NAME = r"[^\x00-\x1f\x7f]{1,255}"


class BundleRef(NamedTuple):
    """Both fields are of the bundle's JSON, so that a CDN may unzip the file."""

    sha256: str
    size: int

    @classmethod
    def of(cls, content: bytes) -> BundleRef:
        return cls(sha256(content).hexdigest(), len(content))

    @property
    def name(self) -> str:
        return f"bundles/{self.sha256}.json.gz"

    @property
    def max_stored_bytes(self) -> int:
        return self.size + 1024

    def unpack(self, stored: bytes) -> bytes:
        try:
            is_zipped = stored.startswith(b"\x1f\x8b")
            content = zlib.decompressobj(wbits=31).decompress(stored, self.size + 1) if is_zipped else stored
        except zlib.error:
            content = b""
        if BundleRef.of(content) != self:
            raise Damaged(f"{self.name} is cut or altered: it does not match the manifest")
        return content


class Release(NamedTuple):
    serial: int
    commit: str
    time: str
    env: str | None
    company: str | None
    # By agent.
    bundles: dict[str, BundleRef]
    # After a rollback: the serial that first served these bundles.
    restores: int | None = None

    def to_payload(self) -> bytes:
        bundles = {agent: ref._asdict() for agent, ref in self.bundles.items()}
        return canonical(self._asdict() | {"format": _FORMAT, "bundles": bundles}).encode()


class Manifest(NamedTuple):
    release: Release
    envelope: Envelope


def open_manifest(content: bytes, trust: Sequence[Ed25519PublicKey] | None = None) -> Manifest:
    """With `trust`, nothing is read from the payload until its signature has passed."""
    try:
        envelope = Envelope.parse(content)
        if trust is not None:
            envelope.verify(trust)
        return Manifest(_release(json.loads(envelope.payload)), envelope)
    except MALFORMED:
        is_page = content.lstrip().startswith(b"<")
        what = "a web page, such as a login page" if is_page else "damaged, or is some other file"
        raise BundleError(f"the manifest is {what}") from None


def _release(stored: dict[str, Any]) -> Release:
    if _number(stored["format"]) > _FORMAT:
        raise BundleError(f"the manifest has format {stored['format']}; upgrade to a version that reads it")
    return Release(
        serial=_number(stored["serial"]),
        commit=_text(stored["commit"], "[0-9a-f]{40}|[0-9a-f]{64}"),
        time=_text(stored["time"], r"[0-9-]{10}T[0-9:.]{8,15}Z"),
        env=None if stored["env"] is None else _text(stored["env"], _NAME),
        company=None if stored["company"] is None else _text(stored["company"], _NAME),
        bundles={_text(agent, _NAME): _bundle_ref(ref) for agent, ref in stored["bundles"].items()},
        restores=None if stored["restores"] is None else _number(stored["restores"]),
    )


def _bundle_ref(stored: dict[str, Any]) -> BundleRef:
    if _number(stored["size"]) > MAX_BUNDLE_BYTES:
        raise BundleError(f"the manifest names a bundle that is larger than {MAX_BUNDLE_BYTES >> 20} MiB")
    return BundleRef(_text(stored["sha256"], "[0-9a-f]{64}"), stored["size"])


def _number(value: Any) -> int:
    if type(value) is not int or not 1 <= value <= _MAX_SERIAL:
        raise ValueError
    return value


def _text(value: str, pattern: str) -> str:
    if not re.fullmatch(pattern, value):
        raise ValueError
    return value
