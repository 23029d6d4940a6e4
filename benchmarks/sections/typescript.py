"""What an application in Node pays: at its start, and on each run."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from benchmarks.fleet import Fleet
from benchmarks.processes import PROJECT, require
from benchmarks.setting import Setting
from benchmarks.table import Row, ratio
from profile_loader import load

PACKAGE = PROJECT / "loaders" / "typescript"
_OURS = """
const [, , folder, bundle, slug] = process.argv;
require(folder).load(bundle).then((all) => all.resolve(slug)).then((run) =>
  console.log(JSON.stringify(run.data.budget)));
"""
_FLOOR = 'console.log(JSON.parse(require("node:fs").readFileSync(process.argv[2], "utf8")).profiles.length);'


def _start(setting: Setting, bundle: Path, fleet: Fleet) -> Row:
    """Both run from files, since `node -e` has work of its own, which would flatter the ratio."""
    (setting.scratch / "ours.cjs").write_text(_OURS)
    (setting.scratch / "floor.cjs").write_text(_FLOOR)
    ours = setting.command(setting.scratch, "node", "ours.cjs", PACKAGE, bundle, fleet.slugs[-1])
    floor = setting.command(setting.scratch, "node", "floor.cjs", bundle)
    expected = load(bundle).resolve(fleet.slugs[-1]).data["budget"]
    require(json.loads(ours.run().output) == expected, "the two loaders' first values differ")
    floor.run()
    measure = (
        f"TypeScript: start to first value, {fleet.total:,} profiles, ÷ a process that only parses the file"
    )
    ours_seconds, floor_seconds = setting.race(ours, floor, rounds=6)
    row = ratio(measure, ours_seconds, floor_seconds, 1.5)
    version = setting.command(setting.scratch, "node", "--version").run().output.strip()
    return replace(row, detail=f"{row.detail}, Node {version}")


def _resolving(setting: Setting, bundle: Path) -> Row:
    script, rounds = PROJECT / "benchmarks" / "peers" / "resolving.cjs", str(setting.size.rounds * 4)
    clock = "cpu" if setting.by_cpu else "wall"
    race = setting.command(setting.scratch, "node", script, PACKAGE, bundle, rounds, clock)
    ours, copying = json.loads(race.run().output)
    return ratio("TypeScript: `resolve` ÷ `structuredClone` of the same data", ours, copying, 1)


def rows(setting: Setting) -> Iterator[Row]:
    setting.command(PACKAGE, "npm", "run", "--silent", "build").run()
    fleet = Fleet(1, setting.size.fleet.profile_count)
    root = setting.repository(fleet)
    setting.build(root).run()
    bundle = root / "dist" / f"{fleet.agents[0]}.json"
    yield _start(setting, bundle, fleet)
    yield _resolving(setting, bundle)
