"""Reading a channel's releases. A manifest is copied to releases/ just before the next one replaces it."""

from collections.abc import Iterator
from contextlib import contextmanager

from profile_compiler.diagnostics import OutsideError, RequestError
from profile_compiler.publish.stores import Writable
from profile_loader import BundleError, DataError
from profile_loader._shared import channel

ARCHIVE = "releases"
# A store's lifecycle rule may have removed the oldest.
_MOST_MISSING_IN_A_ROW = 20

Readable = Writable | channel.Store


def archive_name(serial: int) -> str:
    return f"{ARCHIVE}/{serial}.json"


@contextmanager
def as_failures(address: channel.Address | None = None) -> Iterator[None]:
    """The loader's errors as a command's."""
    try:
        yield
    except DataError as error:
        raise RequestError(str(error)) from None
    except BundleError as error:
        raise OutsideError(f"{address}: {error}" if address else str(error)) from None


def find(store: Readable, name: str, limit: int = channel.MAX_MANIFEST_BYTES) -> channel.Found | None:
    try:
        return store.read(name, limit)
    except channel.Missing:
        return None


def live_release(store: Readable, address: channel.Address) -> channel.Manifest:
    if (found := find(store, channel.MANIFEST)) is None:
        raise RequestError(f"nothing has been published to {address}; is the address right, and --env?")
    return channel.open_manifest(found.content)


def archived(store: Readable, serial: int) -> channel.Manifest | None:
    if (found := find(store, archive_name(serial))) is None:
        return None
    try:
        manifest = channel.open_manifest(found.content)
    except BundleError as error:
        raise BundleError(f"{archive_name(serial)}: {error}") from None
    if manifest.release.serial != serial:
        raise BundleError(f"{archive_name(serial)} holds release {manifest.release.serial}")
    return manifest


def releases_before(store: Readable, serial: int) -> Iterator[channel.Manifest]:
    """Newest first. It lists no folder, so it works over HTTP too."""
    last_seen = serial
    while (serial := serial - 1) >= max(1, last_seen - _MOST_MISSING_IN_A_ROW):
        if manifest := archived(store, serial):
            last_seen = serial
            yield manifest
