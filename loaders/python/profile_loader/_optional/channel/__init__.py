"""Releases from a folder, an HTTP address or an object store. docs/channel-format.md has the rules.

The loader enters by `Follower`. The compiler, which writes channels, takes the rest through `_shared`.
"""

from .address import Address
from .bucket import Bucket
from .envelope import MAX_SIGNATURES, Envelope, key_id, trusted_keys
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
from .store import Folder, Found, Missing, Store

__all__ = [
    "MANIFEST",
    "MAX_BUNDLE_BYTES",
    "MAX_MANIFEST_BYTES",
    "MAX_SIGNATURES",
    "Address",
    "Bucket",
    "BundleRef",
    "Envelope",
    "Folder",
    "Follower",
    "Found",
    "Manifest",
    "Missing",
    "Release",
    "Store",
    "key_id",
    "open_manifest",
    "trusted_keys",
]
