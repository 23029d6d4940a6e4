"""Releases from a folder, an HTTP address or an object store. docs/channel-format.md has the rules.

The loader enters by `Follower`. The compiler, which writes channels, takes the rest through `_shared`.
"""

from .address import Address
from .bucket import Bucket
from .envelope import MAX_SIGNATURES, Envelope, pem_blocks, trusted_keys
from .follower import Follower
from .manifest import (
    MANIFEST,
    MAX_BUNDLE_BYTES,
    MAX_MANIFEST_BYTES,
    BundleRef,
    Manifest,
    Release,
    open_manifest,
)
from .store import Damaged, Folder, Found, Missing, Store, seconds_for

__all__ = [
    "MANIFEST",
    "MAX_BUNDLE_BYTES",
    "MAX_MANIFEST_BYTES",
    "MAX_SIGNATURES",
    "Address",
    "Bucket",
    "BundleRef",
    "Damaged",
    "Envelope",
    "Folder",
    "Follower",
    "Found",
    "Manifest",
    "Missing",
    "Release",
    "Store",
    "open_manifest",
    "pem_blocks",
    "seconds_for",
    "trusted_keys",
]
