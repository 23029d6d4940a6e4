"""What uses nothing new should cost what it did in the first release."""

from collections.abc import Iterator

from benchmarks.companies import AGENT, plain_files
from benchmarks.fleet import Fleet, write
from benchmarks.release import as_released, needs_release
from benchmarks.setting import Setting
from benchmarks.table import Row, ratio

_RESOLVE = """
import sys, timeit
from profile_loader import load
resolve, slug = load(sys.argv[1]).resolve, sys.argv[2]
print(min(timeit.repeat(lambda: resolve(slug).data, number=2000, repeat=50)) / 2000)
"""
_RESOLVE_FOR_EACH = """
import random, sys, timeit
from profile_loader import load
resolve, count = load(sys.argv[1]).resolve, int(sys.argv[2])
callers = [f"company{number:05}" for number in random.Random(0).sample(range(count), count)]
print(min(timeit.repeat(lambda: all(resolve(company=c).data for c in callers), number=1, repeat=10)) / count)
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


def _resolve_for_each(setting: Setting) -> Row:
    count = setting.size.companies
    root = write(setting.scratch / f"companies-{count}", plain_files(count))
    setting.build(root).run()
    ours = setting.python(root, "-c", _RESOLVE_FOR_EACH, f"dist/{AGENT}.json", str(count))
    measure = f"`resolve`, each call for another of {count:,} companies, ÷ the release's"
    return ratio(measure, *setting.ask(ours, as_released(setting, ours), rounds=0.6), 1.1, 1)


@needs_release
def rows(setting: Setting) -> Iterator[Row]:
    yield _build(setting)
    yield _resolve(setting)
    yield _resolve_for_each(setting)
