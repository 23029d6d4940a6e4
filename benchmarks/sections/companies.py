"""One agent that many companies each adjust a little, in format 2, beside the first release."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.companies import AGENT, adjusted_files, names
from benchmarks.fleet import Fleet, write
from benchmarks.history import bump, committed
from benchmarks.processes import Command, in_turn, require
from benchmarks.release import COMMIT, as_released, is_in_clone
from benchmarks.setting import Setting
from benchmarks.table import Row, megabytes, ratio

_BUNDLE = f"dist/prod/{AGENT}.json"
_RELOADING = Path(__file__).parent.parent / "peers" / "reloading.py"
_FORMAT_2 = {"loaders": {"format": 2}}
_FIRST_VALUE = """
import json, sys
from profile_loader import load
run = load(sys.argv[1]).resolve(company=sys.argv[2], context={"plan": 3})
print(json.dumps([run.profile.slug, run.profile.version, run.data]))
"""
_PLAIN_RESOLVE = """
import sys, timeit
from profile_loader import load
resolve = load(sys.argv[1]).resolve
print(min(timeit.repeat(lambda: resolve(sys.argv[2]).data, number=2000, repeat=50)) / 2000)
"""


def _start(setting: Setting, root: Path, count: int) -> Command:
    return setting.python(root, "-c", _FIRST_VALUE, _BUNDLE, names(count)[-1])


def _share(measure: str, ours: float, theirs: float, must: float, aim: float) -> Row:
    return Row(measure, ours / theirs, "", must, aim, f"{megabytes(ours)} ÷ {megabytes(theirs)}")


def _builds(setting: Setting, root: Path, old: Path) -> Iterator[Row]:
    builds = setting.build(root), as_released(setting, setting.build(old))
    for build in builds:
        build.run()
    what = f"{setting.size.companies:,} companies"
    yield ratio(f"`build` of {what} ÷ the release's", *setting.race(*builds, rounds=0.6), must=0.5, aim=0.25)
    ours, theirs = ((each / _BUNDLE).stat().st_size / 1e6 for each in (root, old))
    yield _share("Its bundle's size ÷ the release's", ours, theirs, 0.1, 0.05)


def _starts(setting: Setting, root: Path, old: Path) -> Iterator[Row]:
    count = setting.size.companies
    starts = _start(setting, root, count), as_released(setting, _start(setting, old, count))
    require(starts[0].run().output == starts[1].run().output, "the release serves other values")
    yield ratio("Start to first value ÷ the release's", *setting.race(*starts), must=0.4, aim=0.2)
    ours, theirs = (start.peak_megabytes() for start in starts)
    if ours and theirs:
        yield _share("Peak memory of that start ÷ the release's", ours, theirs, 0.4, 0.2)


def _own_file(root: Path) -> Path:
    return root / "profiles" / AGENT / "companies" / names(1)[0] / "default.yaml"


def _diff(setting: Setting, root: Path) -> Iterator[Row]:
    found = json.loads(setting.compiler(root, "diff", "HEAD", "--format", "json").run().output)
    require(len(found["agents"][0]["profiles"]) == 1, "`diff` did not see the one change")
    diffs, builds = setting.race(setting.compiler(root, "diff", "HEAD"), setting.build(root), rounds=0.6)
    yield ratio("`diff` of one company's line ÷ `build`", diffs, builds, must=0.6, aim=0.3)


def _reloading(setting: Setting, root: Path, measure: str, count: int) -> Command:
    return setting.python(root, _RELOADING, measure, str(count), names(1)[0], _BUNDLE, "before.json")


def _reloads(setting: Setting, root: Path, old: Path) -> Iterator[Row]:
    pauses = _reloading(setting, root, "pause", 2), as_released(setting, _reloading(setting, old, "pause", 2))
    ours, theirs = in_turn([_printed(each) for each in pauses], setting.size.rounds)
    yield ratio("Longest pause of another thread in a reload ÷ the release's", ours, theirs, 0.2, 0.05)
    count = setting.size.rounds * 10
    first, last = (
        int(size) / 1e6 for size in _reloading(setting, root, "memory", count).run().output.split()
    )
    yield _share(
        f"Memory after {count} reloads under 8 threads ÷ after the first load", last, first, 2.5, 1.5
    )


def _printed(command: Command) -> Callable[[], float]:
    return lambda: float(command.run().output)


def _scale(setting: Setting, root: Path) -> Iterator[Row]:
    count = setting.size.companies
    large = write(setting.scratch / "adjusted-large", adjusted_files(count * 10, _FORMAT_2))
    what = f"at {count * 10:,} companies ÷ at {count:,}"
    yield ratio(
        f"`build` {what}", *setting.race(setting.build(large), setting.build(root), rounds=0.6), must=11
    )
    starts = _start(setting, large, count * 10), _start(setting, root, count)
    yield ratio(f"Start to first value {what}", *setting.race(*starts), must=11)


def _plain_resolve(setting: Setting) -> Iterator[Row]:
    fleet = Fleet(1, setting.size.fleet.profile_count)
    root = setting.repository(fleet)
    setting.build(root).run()
    timing = setting.python(root, "-c", _PLAIN_RESOLVE, f"dist/{fleet.agents[0]}.json", fleet.slugs[-1])
    ours, theirs = in_turn([_printed(timing), _printed(as_released(setting, timing))], setting.size.rounds)
    yield ratio("A plain `resolve` ÷ the release's", ours, theirs, must=1.1, aim=1)


def _plain_build(setting: Setting) -> Iterator[Row]:
    ours = setting.build(setting.repository(setting.size.fleet))
    seconds = setting.race(ours, as_released(setting, ours))
    yield ratio(f"Cold `build`, {setting.size.fleet}, ÷ the release's", *seconds, must=1.1, aim=1)


def rows(setting: Setting) -> Iterator[Row]:
    if not is_in_clone(setting):
        yield Row("Beside the first release", None, detail=f"this clone lacks the commit {COMMIT}")
        return
    count = setting.size.companies
    root = committed(setting, "adjusted", adjusted_files(count, _FORMAT_2))
    old = write(setting.scratch / "adjusted-released", adjusted_files(count, {}))
    yield from _builds(setting, root, old)
    yield from _starts(setting, root, old)
    for each in (root, old):
        (each / _BUNDLE).rename(each / "before.json")
        bump(_own_file(each), "retries")
    as_released(setting, setting.build(old)).run()
    yield from _diff(setting, root)
    yield from _reloads(setting, root, old)
    yield from _scale(setting, root)
    yield from _plain_build(setting)
    yield from _plain_resolve(setting)
