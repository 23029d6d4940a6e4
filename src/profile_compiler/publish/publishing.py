"""Putting a commit's bundles into a channel, and then the manifest that names them."""

from collections.abc import Mapping
from typing import NamedTuple

from profile_compiler.diagnostics import RequestError
from profile_compiler.project.writing import gzipped
from profile_compiler.publish.update import Update
from profile_loader._shared import channel, owner_of


class Outcome(NamedTuple):
    live: channel.Release
    changed: bool


def check_same_callers(update: Update, env: str | None, company: str | None) -> None:
    """Not even --force passes this: running loaders would refuse the release, and new ones would serve it."""
    live = update.live.release if update.live else None
    if live and (live.env, live.company) != (env, company):
        raise RequestError(
            f"{update.address} is the channel for {_callers(live.env, live.company)}, "
            f"not for {_callers(env, company)}; publish to another address"
        )


def _callers(env: str | None, company: str | None) -> str:
    return owner_of(company) + (f" in {env}" if env else "")


def publish(
    update: Update, bundles: Mapping[str, bytes], commit: str, env: str | None, company: str | None
) -> Outcome:
    refs = {agent: _upload(update, agent, content) for agent, content in bundles.items()}
    release = channel.Release(serial=0, commit=commit, time="", env=env, company=company, bundles=refs)
    if update.live and update.is_live(release):
        return Outcome(update.live.release, changed=False)
    return Outcome(update.go_live(release), changed=True)


def _upload(update: Update, agent: str, content: bytes) -> channel.BundleRef:
    if len(content) > channel.MAX_BUNDLE_BYTES:
        raise RequestError(f"the bundle of `{agent}` is larger than {channel.MAX_BUNDLE_BYTES >> 20} MiB")
    ref = channel.BundleRef.of(content)
    if not update.has(ref):
        update.store.put(ref.name, gzipped(content))
    return ref
