"""One agent that many companies each adjust a little, in format 2, beside the first release."""

import json
from collections.abc import Iterator
from pathlib import Path

from benchmarks.companies import AGENT, adjusted_files, names
from benchmarks.fleet import write
from benchmarks.history import bump, committed
from benchmarks.processes import Command, require
from benchmarks.release import as_released, needs_release
from benchmarks.setting import Setting
from benchmarks.table import Row, megabytes, ratio

_BUNDLE, _BEFORE = f"dist/prod/{AGENT}.json", "before.json"
_RELOADING = Path(__file__).parent.parent / "peers" / "reloading.py"
_FORMAT_2 = {"loaders": {"format": 2}}
_FIRST_VALUE = """
import json, sys
from profile_loader import load
run = load(sys.argv[1]).resolve(company=sys.argv[2], context={"plan": 3})
print(json.dumps([run.profile.slug, run.profile.version, run.data]))
"""
_EVERY_COMPANY = """
import sys
from profile_loader import load
profiles = load(sys.argv[1])
assert all(profiles.available(company=f"company{number:05}") for number in range(int(sys.argv[2])))
"""
_REFRESH = """
import shutil, sys, time
from profile_loader import load
profiles = load(shutil.copy(sys.argv[1], "refreshed.json"))
profiles.refresh()
shutil.copy(sys.argv[2], "refreshed.json")
start = time.perf_counter()
assert profiles.refresh() == (sys.argv[1] != sys.argv[2])
print(time.perf_counter() - start)
"""


def _start(setting: Setting, root: Path, count: int) -> Command:
    return setting.python(root, "-c", _FIRST_VALUE, _BUNDLE, names(count)[-1])


def _share(
    measure: str,
    ours: float | None,
    theirs: float | None,
    must: float | None = None,
    aim: float | None = None,
) -> Row:
    value = ours / theirs if ours and theirs else None
    return Row(measure, value, "", must, aim, f"{megabytes(ours)} ÷ {megabytes(theirs)}")


def _builds(setting: Setting, root: Path, old: Path) -> Iterator[Row]:
    builds = setting.build(root), as_released(setting, setting.build(old))
    for build in builds:
        build.run()
    what = f"one agent with {setting.size.companies:,} companies"
    yield ratio(f"`build` of {what} ÷ the release's", *setting.race(*builds, rounds=0.6), must=0.5, aim=0.25)
    ours, theirs = ((each / _BUNDLE).stat().st_size / 1e6 for each in (root, old))
    yield _share("Its bundle's size ÷ the release's", ours, theirs, 0.1, 0.05)


def _starts(setting: Setting, root: Path, old: Path) -> Iterator[Row]:
    count = setting.size.companies
    starts = _start(setting, root, count), as_released(setting, _start(setting, old, count))
    require(starts[0].run().output == starts[1].run().output, "the release serves other values")
    yield ratio("Start to first value from it ÷ the release's", *setting.race(*starts), must=0.4, aim=0.2)
    ours, theirs = (start.peak_megabytes() for start in starts)
    yield _share("Peak memory of that start ÷ the release's", ours, theirs, 0.4, 0.2)
    calls = [setting.python(each, "-c", _EVERY_COMPANY, _BUNDLE, str(count)) for each in (root, old)]
    ours, theirs = calls[0].peak_megabytes(), as_released(setting, calls[1]).peak_megabytes()
    yield _share("Peak memory once every company has called ÷ the release's", ours, theirs)


def _own_file(root: Path) -> Path:
    return root / "profiles" / AGENT / "companies" / names(1)[0] / "default.yaml"


def _diff(setting: Setting, root: Path) -> Iterator[Row]:
    found = json.loads(setting.compiler(root, "diff", "HEAD", "--format", "json").run().output)
    require(len(found["agents"][0]["profiles"]) == 1, "`diff` did not see the one change")
    diffs, builds = setting.race(setting.compiler(root, "diff", "HEAD"), setting.build(root), rounds=0.6)
    yield ratio("`diff` of one company's line ÷ `build`", diffs, builds, must=0.6, aim=0.3)


def _reloading(setting: Setting, root: Path, measure: str, count: int) -> Command:
    return setting.python(root, _RELOADING, measure, str(count), names(1)[0], _BUNDLE, _BEFORE)


def _pauses(setting: Setting, root: Path, old: Path) -> Iterator[Row]:
    for measure, what in (("thread", "another thread"), ("loop", "the event loop")):
        ours, theirs = (_reloading(setting, each, measure, 2) for each in (root, old))
        seconds = setting.ask(ours, as_released(setting, theirs), rounds=0.6)
        yield ratio(f"Longest pause of {what} in a reload ÷ the release's", *seconds, must=0.2, aim=0.05)


def _reloads(setting: Setting, root: Path) -> Iterator[Row]:
    count = setting.size.rounds * 10
    first, last = map(int, _reloading(setting, root, "memory", count).run().output.split())
    measure = f"Memory after {count} reloads under 8 threads ÷ after the first load"
    yield _share(measure, last / 1e6, first / 1e6, 2.5, 1.5)
    touched, changed = (setting.python(root, "-c", _REFRESH, _BUNDLE, new) for new in (_BUNDLE, _BEFORE))
    seconds = setting.ask(touched, changed)
    yield ratio("Reload of a bundle that was only touched ÷ of one that changed", *seconds, must=0.25)


def _scale(setting: Setting, root: Path) -> Iterator[Row]:
    count = setting.size.companies
    large = write(setting.scratch / "adjusted-large", adjusted_files(count * 10, _FORMAT_2))
    what = f"at {count * 10:,} companies ÷ at {count:,}"
    builds = setting.race(setting.build(large), setting.build(root), rounds=0.4)
    yield ratio(f"`build` {what}", *builds, must=11)
    starts = _start(setting, large, count * 10), _start(setting, root, count)
    yield ratio(f"Start to first value {what}", *setting.race(*starts), must=11)


@needs_release
def rows(setting: Setting) -> Iterator[Row]:
    count = setting.size.companies
    root = committed(setting, "adjusted", adjusted_files(count, _FORMAT_2))
    old = write(setting.scratch / "adjusted-released", adjusted_files(count, {}))
    yield from _builds(setting, root, old)
    yield from _starts(setting, root, old)
    for each in (root, old):
        (each / _BUNDLE).rename(each / _BEFORE)
        bump(_own_file(each), "retries")
    as_released(setting, setting.compiler(old, "build", "--env", "prod")).run()
    yield from _diff(setting, root)
    yield from _pauses(setting, root, old)
    yield from _reloads(setting, root)
    yield from _scale(setting, root)
