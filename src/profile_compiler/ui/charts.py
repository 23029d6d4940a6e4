"""The geometry of the usage charts. Templates turn it into SVG."""

from collections.abc import Callable, Iterable, Sequence
from datetime import date, timedelta
from math import ceil, floor, log10
from typing import NamedTuple

from profile_compiler.stats import Arm, DayCount

WIDTH, HEIGHT, LEFT, BOTTOM, TOP = 960, 260, 56, 28, 10
_MOST_BARS = 100
_WIDEST_BAR = 64
_DATE_LABELS = 7
OTHERS = "All others"
INTERVAL_WIDTH = 180


class Segment(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    series: int
    title: str


class Timeline(NamedTuple):
    series: list[str]
    segments: list[Segment]
    # Each is a position and a label.
    levels: list[tuple[float, str]]
    dates: list[tuple[float, str]]
    days_a_bar: int
    # By bar: its first day, and the runs of each series.
    table: list[tuple[date, list[int]]]


class Interval(NamedTuple):
    """Positions on an axis that has zero in its middle."""

    low: float
    difference: float
    high: float


def timeline(counts: Sequence[DayCount], title: Callable[[str | None], str]) -> Timeline:
    """Stacked bars, from at least one count. The counts are in order of rank."""
    names = {each.rank: each.name for each in counts}
    series = [OTHERS if rank is None else title(name) for rank, name in names.items()]
    places = {rank: place for place, rank in enumerate(names)}
    first = min(each.day for each in counts)
    span = (max(each.day for each in counts) - first).days + 1
    step = 1 if span <= _MOST_BARS else 7 * ceil(span / 7 / _MOST_BARS)
    table = [(first + timedelta(days), [0] * len(series)) for days in range(0, span, step)]
    for each in counts:
        table[(each.day - first).days // step][1][places[each.rank]] += each.runs
    return _laid_out(series, table, step)


def _laid_out(series: list[str], table: list[tuple[date, list[int]]], step: int) -> Timeline:
    tallest = max(sum(counts) for _, counts in table)
    unit = _round_step(tallest / 4)
    top = unit * ceil(tallest / unit)
    scale, slot = (HEIGHT - BOTTOM - TOP) / top, (WIDTH - LEFT) / len(table)
    width = min(slot * 0.78, _WIDEST_BAR)
    segments = []
    for index, (day, counts) in enumerate(table):
        y = float(HEIGHT - BOTTOM)
        for place, count in enumerate(counts):
            if count:
                y -= count * scale
                title = f"{day.day} {day:%b %Y}, {series[place]}: {count:,}"
                segments.append(
                    Segment(LEFT + (index + 0.5) * slot - width / 2, y, width, count * scale, place, title)
                )
    levels = [(HEIGHT - BOTTOM - level * scale, f"{level:,}") for level in range(0, top + 1, unit)]
    labelled = list(enumerate(table))[:: ceil(len(table) / _DATE_LABELS)]
    dates = [
        (LEFT + (index + 0.5) * slot, f"{day.day} {day:%b}" + (f" {day.year}" if step > 1 else ""))
        for index, (day, _) in labelled
    ]
    return Timeline(series, segments, levels, dates, step, table)


def _round_step(least: float) -> int:
    power: int = 10 ** max(0, floor(log10(least)))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)


def interval(metric: str, arm: Arm, peers: Iterable[Arm]) -> Interval | None:
    """The peers share its scale."""
    effect = arm.effects[metric]
    if effect.low is None or effect.high is None or effect.difference is None:
        return None
    effects = [peer.effects[metric] for peer in (arm, *peers)]
    reach = max(abs(bound or 0) for peer in effects for bound in (peer.low, peer.high)) or 1
    middle = INTERVAL_WIDTH / 2
    return Interval(
        *(
            round(middle + each / reach * (middle - 10), 1)
            for each in (effect.low, effect.difference, effect.high)
        )
    )
