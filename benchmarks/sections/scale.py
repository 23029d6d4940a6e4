"""A build of ten times the profiles: as more agents, and as larger ones."""

from collections.abc import Iterator

from benchmarks.fleet import Fleet
from benchmarks.setting import Setting
from benchmarks.table import Row, ratio


def rows(setting: Setting) -> Iterator[Row]:
    fleet = setting.size.fleet
    larger = [
        Fleet(fleet.agent_count * 10, fleet.profile_count),
        Fleet(fleet.agent_count, fleet.profile_count * 10),
    ]
    builds = [setting.build(setting.repository(one)) for one in (fleet, *larger)]
    builds[0].run()
    usual, *others = setting.race(*builds, rounds=0.2)
    for one, seconds in zip(larger, others, strict=True):
        yield ratio(f"`build` of {one.total:,} profiles ({one}) ÷ {fleet.total:,}", seconds, usual, must=11)
