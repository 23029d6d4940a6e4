"""Serving an earlier release again, under a new serial."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from profile_compiler.diagnostics import OutsideError, RequestError
from profile_compiler.publish.publishing import Outcome, check_same_callers
from profile_compiler.publish.releases import archived, live_release, releases_before
from profile_compiler.publish.update import Update
from profile_loader import BundleError
from profile_loader._shared import channel

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey


def roll_back(update: Update, serial: int | None, trust: Sequence[Ed25519PublicKey]) -> Outcome:
    live = update.live or live_release(update.store, update.address)
    target = _previous(update, live.release) if serial is None else _named(update, live, serial)
    release = target.release
    check_same_callers(update, release.env, release.company)
    _check_genuine(target, trust)
    if lost := [agent for agent, ref in release.bundles.items() if not update.has(ref)]:
        raise OutsideError(f"the bundle of `{lost[0]}` is missing or damaged; {_build_again(release)}")
    if update.is_live(release):
        return Outcome(live.release, changed=False)
    return Outcome(update.go_live(release._replace(restores=release.restores or release.serial)), True)


def _previous(update: Update, live: channel.Release) -> channel.Manifest:
    """The last that served something else. A second rollback goes further back."""
    start = live.restores or live.serial
    for manifest in releases_before(update.store, start):
        if manifest.release.serial >= start:
            continue
        if manifest.release.bundles != live.bundles:
            return manifest
        start = manifest.release.restores or manifest.release.serial
    raise RequestError(f"{update.address} has no earlier release with other bundles; see `releases`")


def _named(update: Update, live: channel.Manifest, serial: int) -> channel.Manifest:
    if manifest := live if serial == live.release.serial else archived(update.store, serial):
        return manifest
    raise RequestError(f"{update.address} has no release {serial}; see `releases`")


def _check_genuine(target: channel.Manifest, trust: Sequence[Ed25519PublicKey]) -> None:
    """Or whoever can write to the store could plant a release, and have it signed here."""
    try:
        if trust:
            target.envelope.verify(trust)
    except BundleError:
        raise RequestError(
            f"release {target.release.serial} has no signature of your key. If an earlier key signed it, "
            f"give that one's public half with --trust; or {_build_again(target.release)}"
        ) from None


def _build_again(release: channel.Release) -> str:
    return f"build it again with `publish --rev {release.commit[:12]} --force`"
