"""`Stats` for a terminal."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from click import style

from profile_compiler.diagnostics import counted, listing
from profile_compiler.report.terminal import printable, table
from profile_compiler.stats import wording
from profile_compiler.stats.model import (
    Arm,
    Effect,
    Experiment,
    Group,
    LabelSplit,
    OverlaySplit,
    Stats,
    Usage,
)
from profile_compiler.stats.wording import amount, number

_MAX_ROWS = 20


def as_text(stats: Stats) -> str:
    blocks = [_headline(stats)]
    blocks += [_usage(name, rows, stats.metrics) for name, rows in stats.usage.items() if rows]
    blocks += [_unused(stats)] if stats.unused or stats.unused_agents else []
    blocks += map(_experiment, stats.experiments)
    blocks += [_label(split, stats.metrics) for split in stats.labels if split.groups]
    blocks += [_overlay(split, stats.metrics) for split in stats.overlays]
    if stats.notes:
        blocks.append("\n".join(f"note: {printable(note)}" for note in stats.notes))
    return "\n\n".join(blocks)


def _title(text: str) -> str:
    return style(printable(text), bold=True, fg="cyan")


def _warnings(texts: Iterable[str]) -> Iterator[str]:
    return (f"{style('warning', fg='yellow', bold=True)}: {printable(text)}" for text in texts)


def _headline(stats: Stats) -> str:
    totals = (
        f"{printable(name)}: {amount(each.total)} in all, over {counted(each.count, 'run')}"
        for name, each in stats.totals.items()
    )
    return "\n".join(filter(None, [wording.headline(stats), wording.skipped(stats), *totals]))


def _usage(name: str, rows: Sequence[Usage], metrics: Sequence[str]) -> str:
    shown = rows[-_MAX_ROWS:] if name == "day" else rows[:_MAX_ROWS]
    lines = [_title(f"By {name}"), _table(shown, metrics)]
    if hidden := len(rows) - len(shown):
        lines.append(f"and {hidden:,} {'earlier' if name == 'day' else 'more'}; --format json has them all")
    return "\n".join(lines)


def _table(rows: Sequence[Usage], metrics: Sequence[str]) -> str:
    columns = [(key, [_key(row.key[key]) for row in rows]) for key in rows[0].key]
    if companies := [f"{row.companies:,}" for row in rows if isinstance(row, Group)]:
        columns.append(("companies", companies))
    columns.append(("runs", [f"{row.runs:,}" for row in rows]))
    columns += (column for metric in metrics for column in _metric_columns(metric, rows))
    return table([printable(title) for title, _ in columns], [*zip(*(c for _, c in columns), strict=True)])


def _key(part: str | None) -> str:
    return "(none)" if part is None else part


def _metric_columns(metric: str, rows: Sequence[Usage]) -> Iterator[tuple[str, list[str]]]:
    """The runs that have the metric are shown unless all do."""
    totals = [row.metrics.get(metric) for row in rows]
    yield f"total {metric}", [amount(each.total) if each else "-" for each in totals]
    yield f"mean {metric}", [number(each.mean) if each else "-" for each in totals]
    if any(each and each.count < row.runs for each, row in zip(totals, rows, strict=True)):
        yield f"runs with {metric}", [f"{each.count if each else 0:,}" for each in totals]


def _unused(stats: Stats) -> str:
    by_agent = groupby(stats.unused or (), key=lambda unused: unused.agent)
    rows = [[agent, listing((one.profile for one in group), _MAX_ROWS)] for agent, group in by_agent]
    idle = (
        [f"Agents with no runs: {printable(', '.join(stats.unused_agents))}"] if stats.unused_agents else []
    )
    return "\n".join(filter(None, [_title("Never used"), table([], rows), *idle]))


def _label(split: LabelSplit, metrics: Sequence[str]) -> str:
    return "\n".join([_usage(f"label {split.label}", split.groups, metrics), *_warnings(split.warnings)])


def _where(found: Experiment | OverlaySplit) -> str:
    return f"{found.name} ({found.agent}, {found.env})" if found.env else f"{found.name} ({found.agent})"


def _overlay(split: OverlaySplit, metrics: Sequence[str]) -> str:
    lines = [_title(f"Overlay {_where(split)}"), _table(split.groups, metrics), *_warnings(split.warnings)]
    if split.comparison:
        lines += ["", wording.ABOUT_SHARES, *_comparison(split.comparison)]
    return "\n".join(lines)


def _experiment(experiment: Experiment) -> str:
    return "\n".join([_title(f"Experiment {_where(experiment)}"), *_comparison(experiment)])


def _comparison(experiment: Experiment) -> list[str]:
    total = sum(arm.units for arm in experiment.arms)
    arms = [
        [
            arm.name,
            f"{arm.units:,}",
            f"{arm.runs:,}",
            f"{100 * arm.units / total:.3g}%" if total else "-",
            "-" if arm.configured_share is None else f"{arm.configured_share:.3g}%",
        ]
        for arm in experiment.arms
    ]
    header = ["arm", wording.UNITS[experiment.unit], "runs", "share", "configured"]
    return [table(header, arms), "", *_results(experiment), *_warnings(experiment.warnings)]


def _results(experiment: Experiment) -> Iterator[str]:
    metrics = sorted({metric for arm in experiment.arms for metric in arm.metrics})
    if not metrics:
        yield wording.no_results(experiment)
        return
    header = [
        "metric",
        "arm",
        wording.UNITS[experiment.unit],
        "mean",
        "difference",
        "95% interval",
        "verdict",
    ]
    yield table(header, [_result(metric, arm) for metric in metrics for arm in experiment.arms])
    for arm in experiment.arms:
        lacks = ((metric, effect.lacking) for metric, effect in arm.effects.items() if effect.lacking)
        yield from (printable(f"Too little data for {metric} in {arm.name}: {why}.") for metric, why in lacks)


def _result(metric: str, arm: Arm) -> list[str]:
    mean = arm.metrics.get(metric)
    effect = _effect(arm.effects[metric]) if metric in arm.effects else ["", "", ""]
    return [metric, arm.name, f"{mean.count if mean else 0:,}", number(mean.mean) if mean else "-", *effect]


def _effect(effect: Effect) -> list[str]:
    difference = "-" if effect.difference is None else number(effect.difference, "+")
    return [difference, wording.interval(effect) or "-", wording.verdict(effect)]
