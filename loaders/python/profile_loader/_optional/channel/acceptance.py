"""Whether a release is one that this process may serve."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy
from time import time
from typing import TYPE_CHECKING, NamedTuple

from ..._bundle import Bundle, owner_of
from ..._errors import BundleError
from ..._format import parse_document
from .manifest import BundleRef, Manifest, Release, open_manifest

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey


class Served(NamedTuple):
    manifest: Manifest
    # The bundle as the channel stores it, for the cache.
    stored: bytes
    bundle: Bundle

    @property
    def release(self) -> Release:
        return self.manifest.release

    @property
    def ref(self) -> BundleRef:
        return self.release.bundles[self.bundle.agent]

    def under(self, manifest: Manifest) -> Served:
        """The same bundle in another release. Runs that have begun keep the old serial."""
        bundle = copy(self.bundle)
        bundle.release = {"serial": manifest.release.serial, "commit": manifest.release.commit}
        bundle.loaded_at = time()
        return Served(manifest, self.stored, bundle)


class Wanted(NamedTuple):
    """What `load` asked for. None leaves the choice to the first release."""

    agent: str | None
    env: str | None
    company: str | None
    trust: Sequence[Ed25519PublicKey] | None
    # The last part of the channel's address, which `publish` names after the environment.
    folder: str

    def open(self, content: bytes) -> Manifest:
        manifest = open_manifest(content, self.trust)
        self._check_env(manifest.release)
        if self.company not in (None, manifest.release.company):
            raise _for_others(manifest.release, owner_of(manifest.release.company), owner_of(self.company))
        return manifest

    def _check_env(self, release: Release) -> None:
        if self.env is None and release.env not in (None, self.folder):
            raise BundleError(
                f"release {release.serial} is for {_env(release.env)}, but the address does not end in that; "
                "if it is the right one, pass env="
            )
        if self.env not in (None, release.env):
            raise _for_others(release, _env(release.env), _env(self.env))

    def agent_in(self, release: Release, served: Served | None) -> str:
        agents = sorted(release.bundles)
        agent = served.bundle.agent if served else self.agent
        if agent is None and len(agents) == 1:
            return agents[0]
        if agent is None or agent not in agents:
            lack = "needs agent=" if agent is None else f"has no agent {agent!r}"
            raise BundleError(f"release {release.serial} {lack}; it has: {', '.join(agents[:20]) or 'none'}")
        return agent


def check_follows(release: Release, served: Release) -> None:
    if release.env != served.env:
        raise _for_others(release, _env(release.env), _env(served.env))
    if release.company != served.company:
        raise _for_others(release, owner_of(release.company), owner_of(served.company))
    if release.serial < served.serial:
        raise BundleError(
            f"the manifest is old: its serial is {release.serial}, and {served.serial} is served"
        )
    if release.serial == served.serial and release != served:
        raise BundleError(f"the manifest reuses the serial {release.serial} for another release")


def unpack(manifest: Manifest, agent: str, stored: bytes) -> Served:
    release = manifest.release
    ref = release.bundles[agent]
    bundle = Bundle(parse_document(ref.unpack(stored), ref.name))
    if (bundle.agent, bundle.env, bundle.only_company) != (agent, release.env, release.company):
        raise BundleError(f"{ref.name} is the bundle of another agent, environment or company")
    return Served(manifest, stored, bundle).under(manifest)


def _env(name: str | None) -> str:
    return "no environment" if name is None else f"the environment {name!r}"


def _for_others(release: Release, actual: str, wanted: str) -> BundleError:
    return BundleError(f"release {release.serial} is for {actual}, not for {wanted}")
