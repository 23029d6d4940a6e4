"""What every kind of store has in common, and the plainest: a folder."""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import suppress
from ipaddress import ip_address
from typing import NamedTuple
from urllib.parse import urlsplit

from ..._errors import BundleError

TIMEOUT_SECONDS = 10.0
_SLOWEST_BYTES_PER_SECOND = 1 << 20
CHUNK_BYTES = 1 << 16


class Found(NamedTuple):
    content: bytes
    etag: str | None = None
    # Some stores update a file by this, and not by its ETag.
    version: str | None = None


class Missing(BundleError):
    """The store answered that it has no such file."""

    @classmethod
    def named(cls, name: str) -> Missing:
        return cls(f"{name} is missing")


class Damaged(BundleError):
    """The store gave a file that cannot be the right one."""


class Store:
    """No error holds a credential, or words that a server chose, for it may echo one."""

    def read(self, name: str, limit: int, etag: str | None = None) -> Found | None:
        """None if the file still has this ETag."""
        raise NotImplementedError

    def close(self) -> None:
        """A later `read` still works."""


class Folder(Store):
    def __init__(self, path: str) -> None:
        self.path = path

    def read(self, name: str, limit: int, etag: str | None = None) -> Found:
        try:
            with open(os.path.join(self.path, name), "rb") as file:
                return Found(gather(iter(lambda: file.read(CHUNK_BYTES), b""), name, limit))
        except FileNotFoundError:
            raise Missing.named(name) from None
        except OSError as error:
            raise unreadable(name, error.strerror) from None


def unreadable(name: str, cause: str | None) -> BundleError:
    return BundleError(f"cannot read {name}: {cause}")


def seconds_for(size: int) -> float:
    """How long a whole transfer may take, however its bytes trickle."""
    return TIMEOUT_SECONDS * (1 + size // (10 * _SLOWEST_BYTES_PER_SECOND))


def gather(chunks: Iterable[bytes], name: str, limit: int) -> bytes:
    content = bytearray()
    for chunk in chunks:
        content += chunk
        if len(content) > limit:
            raise Damaged(f"{name} is too large: it has more than {limit:,} bytes")
    return bytes(content)


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host == "localhost"


def is_exposed(url: str) -> bool:
    """Whether someone on the network could change what comes from there."""
    return urlsplit(url).scheme == "http" and not is_loopback(url)
