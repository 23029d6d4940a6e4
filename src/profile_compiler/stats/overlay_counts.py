"""Counting the runs with an overlay and without it, and the units that its share was drawn among."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from math import fsum
from typing import Any, NamedTuple

from profile_compiler.stats.draws import UNKNOWN_OVERLAY, Draw, Draws
from profile_compiler.stats.events import Events, as_moment
from profile_compiler.stats.model import Group
from profile_compiler.stats.samples import ArmTally, Coverage, ExperimentTally, LayerKey, Sample, unit_kind
from profile_compiler.stats.totals import read_totals
from profile_compiler.traversal import grouped
from profile_loader._shared import shares

WITH, WITHOUT = "with", "without"
_HAS_IT = "coalesce(list_contains(overlays, $name), false)"


@dataclass(frozen=True, slots=True)
class OverlayTally:
    groups: list[Group]
    draw: Draw | str
    compared: ExperimentTally | None = None
    # The time of the last run that today's draw does not explain. Only later ones are compared.
    after: datetime | None = None


class _Runs(NamedTuple):
    """One caller's, on one profile, that all had the overlay or all lacked it."""

    profile: str | None
    company: str | None
    user: str | None
    has_it: bool
    last: datetime
    runs: int
    # A count and a sum for each metric.
    cells: Sequence[Any]

    def id_of(self, unit: str | None) -> str | None:
        if unit is None:
            return self.user or self.company
        return self.user if unit == "user" else self.company


def count_overlays(events: Events, names: Sequence[str], draws: Draws) -> dict[LayerKey, OverlayTally]:
    """For each agent and environment that has runs, and has the overlay or had it."""
    return {
        key: _tally(events, key, groups, draws.get(key, UNKNOWN_OVERLAY))
        for name in names
        for key, groups in _groups(events, name).items()
        if key in draws or groups[0].key["overlay"] == WITH
    }


def _groups(events: Events, name: str) -> dict[LayerKey, list[Group]]:
    query = f"""
        SELECT agent, env, {_HAS_IT} AS has_it, count(*), count(DISTINCT company)
            {events.per_metric("count(m#), fsum(m#)")}
        FROM runs GROUP BY ALL ORDER BY agent, env, has_it DESC
    """
    found: dict[LayerKey, list[Group]] = defaultdict(list)
    for agent, env, has_it, runs, companies, *cells in events.rows(query, name=name):
        side = WITH if has_it else WITHOUT
        found[agent, env, name].append(Group({"overlay": side}, runs, read_totals(events, cells), companies))
    return found


def _tally(events: Events, key: LayerKey, groups: list[Group], draw: Draw | str) -> OverlayTally:
    if isinstance(draw, str):
        return OverlayTally(groups, draw)
    callers = _callers(events, key, draw, None)
    misfits = {unit: _last_misfit(key[2], draw, unit, callers) for unit in draw.units}
    unit = min(misfits, key=lambda each: misfits[each] or datetime.min)
    if after := misfits[unit]:
        callers = _callers(events, key, draw, after)
    return OverlayTally(groups, draw, _compared(events, callers, unit), after)


def _callers(events: Events, key: LayerKey, draw: Draw, after: datetime | None) -> list[_Runs]:
    """Those that the overlay was open to, within its dates."""
    query = f"""
        SELECT profile, company, user_id, {_HAS_IT}, max(moment), count(*)
            {events.per_metric("count(m#), fsum(m#)")}
        FROM runs WHERE agent = $agent AND env IS NOT DISTINCT FROM $env::VARCHAR
            AND moment >= coalesce($starts::TIMESTAMP, '0001-01-01')
            AND moment <= coalesce($ends::TIMESTAMP, '9999-12-31')
            AND moment > coalesce($after::TIMESTAMP, '-infinity')
        GROUP BY ALL
    """
    starts, ends = (as_moment(datetime.fromisoformat(x)) if x else None for x in (draw.starts, draw.expires))
    rows = events.rows(query, agent=key[0], env=key[1], name=key[2], starts=starts, ends=ends, after=after)
    return [_Runs._make((*row[:6], row[6:])) for row in rows if draw.is_open_to(*row[:3])]


def _last_misfit(name: str, draw: Draw, unit: str | None, callers: list[_Runs]) -> datetime | None:
    """A run from before the overlay began or was widened got another answer than the loader gives today."""
    misfits = (each for each in callers if each.has_it != shares.is_in(name, draw.share, each.id_of(unit)))
    return max((each.last for each in misfits), default=None)


def _compared(events: Events, callers: list[_Runs], unit: str | None) -> ExperimentTally:
    drawn = [each for each in callers if each.id_of(unit)]
    sides = {WITHOUT: False, WITH: True}
    return ExperimentTally(
        {side: _arm(events, [each for each in drawn if each.has_it == sides[side]], unit) for side in sides},
        unit_kind(
            are_companies=unit != "user" and all(each.id_of(unit) == each.company for each in drawn),
            are_users=all(each.id_of(unit) == each.user for each in drawn),
        ),
        runs_without_unit=sum(each.runs for each in callers if not each.id_of(unit)),
    )


def _arm(events: Events, callers: list[_Runs], unit: str | None) -> ArmTally:
    units = grouped(callers, lambda each: each.id_of(unit))
    arm = ArmTally(len(units), sum(each.runs for each in callers))
    arm.units_by_profile = Counter(parts[0].profile for parts in units.values())
    for at, metric in enumerate(events.metrics):
        _add_metric(arm, metric, [tuple(_sums(parts, at)) for parts in units.values()])
    return arm


def _sums(parts: list[_Runs], at: int) -> Iterator[float]:
    """A unit's runs, how many of them have this metric, and its sum."""
    yield sum(each.runs for each in parts)
    yield sum(each.cells[2 * at] for each in parts)
    yield fsum(each.cells[2 * at + 1] or 0 for each in parts)


def _add_metric(arm: ArmTally, metric: str, sums: list[tuple[float, ...]]) -> None:
    if means := [total / count for _, count, total in sums if count]:
        rates = Sample.of([count / runs for runs, count, _ in sums])
        arm.samples[metric] = Sample.of(means)
        arm.coverage[metric] = Coverage(rates.size, rates.mean, rates.squares / rates.size)
