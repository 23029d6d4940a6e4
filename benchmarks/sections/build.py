"""A cold build against its peers."""

import json
from collections.abc import Iterator
from pathlib import Path

from benchmarks.fleet import Fleet, write
from benchmarks.processes import Command, require
from benchmarks.setting import Setting
from benchmarks.table import Row, megabytes, ratio
from benchmarks.translations import cue_files, jsonnet_files
from profile_loader import load

_PEERS = Path(__file__).parent.parent / "peers"
# The must and the aim.
_TARGETS = {"the plain script": (0.5, 0.25), "CUE": (0.4, 0.15), "rjsonnet": (1.7, 1.0)}


def peers(setting: Setting, fleet: Fleet) -> dict[str, Command]:
    cue = write(setting.scratch / "cue", cue_files(fleet))
    jsonnet = write(setting.scratch / "jsonnet", jsonnet_files(fleet))
    return {
        "the plain script": setting.python(
            setting.repository(fleet), _PEERS / "plain_script.py", writes="out"
        ),
        "CUE": setting.command(cue, "sh", _PEERS / "cue_export.sh", writes="out"),
        "rjsonnet": setting.python(jsonnet, _PEERS / "jsonnet_export.py", writes="out"),
    }


def check_equal(fleet: Fleet, ours: Command, others: dict[str, Command]) -> None:
    """Every value of every profile, as JSON text, in which true is not 1."""
    for agent in fleet.agents:
        profiles = load(ours.folder / "dist" / f"{agent}.json")
        values = json.dumps({slug: profiles.resolve(slug).data for slug in fleet.slugs}, sort_keys=True)
        for name, peer in others.items():
            theirs = json.loads((peer.folder / "out" / f"{agent}.json").read_bytes())
            require(json.dumps(theirs, sort_keys=True) == values, f"{name} gives other values for {agent}")


def rows(setting: Setting) -> Iterator[Row]:
    fleet = setting.size.fleet
    ours, others = setting.build(setting.repository(fleet)), peers(setting, fleet)
    for command in (ours, *others.values()):
        command.run()
    check_equal(fleet, ours, others)
    our_seconds, *their_seconds = setting.race(ours, *others.values())
    for name, seconds in zip(others, their_seconds, strict=True):
        yield ratio(f"Cold `build`, {fleet}, ÷ {name}", our_seconds, seconds, *_TARGETS[name])
    detail = ", ".join(f"{name} {megabytes(peer.peak_megabytes())}" for name, peer in others.items())
    yield Row(
        f"Peak memory of `build`, {fleet.total:,} profiles", ours.peak_megabytes(), "MB", 200, 80, detail
    )
