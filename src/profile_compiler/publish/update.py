"""One step of a channel: from the manifest that was found to the next, unless another writer comes first."""

from __future__ import annotations

import re
from collections.abc import Sequence
from time import time
from typing import TYPE_CHECKING

from profile_compiler.diagnostics import OutsideError, RequestError
from profile_compiler.publish.keys import KEY_VARIABLE
from profile_compiler.publish.releases import ARCHIVE, archive_name, find
from profile_compiler.publish.stores import writable
from profile_loader import BundleError
from profile_loader._shared import channel, to_text

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey


class Update:
    def __init__(self, address: channel.Address, keys: Sequence[Ed25519PrivateKey], force: bool) -> None:
        self.address, self.store, self._keys = address, writable(address), keys
        self._found = find(self.store, channel.MANIFEST)
        self.live = self._open_live(force)
        if self.live and self.live.envelope.signatures and not keys and not force:
            raise RequestError(
                f"{address} is signed, and its loaders would refuse an unsigned release; "
                f"give --sign, or set {KEY_VARIABLE}"
            )
        self._archived = self._archived_serials()

    def _open_live(self, force: bool) -> channel.Manifest | None:
        try:
            return channel.open_manifest(self._found.content) if self._found else None
        except BundleError as error:
            if force:
                return None
            raise OutsideError(f"{self.address}: {error}; `publish --force` replaces it") from None

    def _archived_serials(self) -> set[int]:
        names = (re.fullmatch(r"([0-9]{1,15})\.json", name) for name in self.store.names_in(ARCHIVE))
        return {int(name[1]) for name in names if name}

    @property
    def _next_serial(self) -> int:
        live, newest = self.live.release.serial if self.live else 0, max(self._archived, default=0)
        if self.live and live >= newest:
            return live + 1
        # The manifest was lost or set back. Loaders may be on the one after the newest that was archived.
        return newest + 2 if self._found or newest else 1

    def is_live(self, release: channel.Release) -> bool:
        """Whether the channel serves just this already, under the same keys."""
        if self.live is None or self._next_serial != self.live.release.serial + 1:
            return False
        live = self.live.release
        is_signed_alike = channel.Envelope.seal(self.live.envelope.payload, self._keys) == self.live.envelope
        return is_signed_alike and (live.commit, live.bundles) == (release.commit, release.bundles)

    def has(self, ref: channel.BundleRef) -> bool:
        try:
            found = self.store.read(ref.name, ref.max_stored_bytes)
            return bool(found and ref.unpack(found.content))
        except (channel.Missing, channel.Damaged):
            return False

    def go_live(self, release: channel.Release) -> channel.Release:
        """Gives it its serial and time. Its bundles must be in the store."""
        release = release._replace(serial=self._next_serial, time=to_text(time()))
        content = channel.Envelope.seal(release.to_payload(), self._keys).to_bytes()
        if len(content) > channel.MAX_MANIFEST_BYTES:
            raise RequestError("the manifest would be larger than 1 MiB; there are too many agents")
        self._archive_live()
        self.store.swap(channel.MANIFEST, content, self._found)
        self._check_won(release, content)
        return release

    def _archive_live(self) -> None:
        if self.live and self._found and self.live.release.serial not in self._archived:
            self.store.put(archive_name(self.live.release.serial), self._found.content)

    def _check_won(self, release: channel.Release, content: bytes) -> None:
        """By reading, because a write whose answer was lost is sent again, and then seems refused."""
        names = (channel.MANIFEST, archive_name(release.serial))
        if not any((found := find(self.store, name)) and found.content == content for name in names):
            raise RequestError(
                f"another release reached {self.address} first, so this one is not live; "
                "see `releases`, and try again"
            )
