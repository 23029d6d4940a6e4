"""What uses nothing new should cost what it did in the first release."""

from collections.abc import Iterator

from benchmarks.fleet import Fleet
from benchmarks.release import as_released, needs_release
from benchmarks.setting import Setting
from benchmarks.table import Row, ratio

_RESOLVE = """
import sys, timeit
from profile_loader import load
resolve, slug = load(sys.argv[1]).resolve, sys.argv[2]
print(min(timeit.repeat(lambda: resolve(slug).data, number=2000, repeat=50)) / 2000)
"""


def _build(setting: Setting) -> Row:
    ours = setting.build(setting.repository(setting.size.fleet))
    builds = ours, as_released(setting, ours)
    for build in builds:
        build.run()
    return ratio(f"Cold `build`, {setting.size.fleet}, ÷ the release's", *setting.race(*builds), 1.1, 1)


def _resolve(setting: Setting) -> Row:
    fleet = Fleet(1, setting.size.fleet.profile_count)
    root = setting.repository(fleet)
    setting.build(root).run()
    ours = setting.python(root, "-c", _RESOLVE, f"dist/{fleet.agents[0]}.json", fleet.slugs[-1])
    return ratio("A plain `resolve` ÷ the release's", *setting.ask(ours, as_released(setting, ours)), 1.1, 1)


@needs_release
def rows(setting: Setting) -> Iterator[Row]:
    yield _build(setting)
    yield _resolve(setting)
