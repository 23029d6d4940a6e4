"""Releases as text and as JSON."""

from collections.abc import Sequence
from typing import Any

from profile_compiler.publish.publishing import Outcome
from profile_compiler.report.terminal import printable, table
from profile_loader._shared import channel


def release_json(release: channel.Release) -> dict[str, Any]:
    facts = {key: value for key, value in release._asdict().items() if key != "bundles"}
    return facts | {"agents": sorted(release.bundles)}


def outcome_json(outcome: Outcome, address: channel.Address) -> dict[str, Any]:
    return {"channel": str(address), "changed": outcome.changed, **release_json(outcome.live)}


def outcome_text(outcome: Outcome, address: channel.Address) -> str:
    release = outcome.live
    state = "is live" if outcome.changed else "is live already"
    origin = f", as in release {release.restores}" if release.restores else ""
    return printable(f"release {release.serial} {state} at {address}: commit {release.commit[:12]}{origin}")


def history_json(manifests: Sequence[channel.Manifest]) -> list[dict[str, Any]]:
    """The first is the live one."""
    return [
        release_json(release) | {"live": index == 0, "signed": bool(envelope.signatures)}
        for index, (release, envelope) in enumerate(manifests)
    ]


def history_text(manifests: Sequence[channel.Manifest]) -> str:
    return table(("SERIAL", "COMMIT", "TIME", "SIGNED", "NOTE"), list(map(_row, history_json(manifests))))


def _row(item: dict[str, Any]) -> tuple[str, ...]:
    notes = ["live" if item["live"] else "", f"rollback to {item['restores']}" if item["restores"] else ""]
    signed, time = "yes" if item["signed"] else "no", f"{item['time'][:19]}Z"
    return str(item["serial"]), item["commit"][:12], time, signed, ", ".join(filter(None, notes))
