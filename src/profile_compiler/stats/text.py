"""`Stats` for a terminal."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from click import style

from profile_compiler.diagnostics import counted, listing
from profile_compiler.report.terminal import printable, table
from profile_compiler.stats.model import MIN_UNITS, Arm, Effect, Experiment, Mean, Stats, Usage

_MAX_ROWS = 20
_VERDICTS = {
    "higher": "higher",
    "lower": "lower",
    "unclear": "no clear difference",
    "too-little-data": "too little data",
}


def as_text(stats: Stats) -> str:
    blocks = [_headline(stats)]
    blocks += [_usage(name, rows, stats.metrics) for name, rows in stats.usage.items() if rows]
    if stats.unused:
        blocks.append(_unused(stats))
    blocks += map(_experiment, stats.experiments)
    if stats.notes:
        blocks.append("\n".join(f"note: {printable(note)}" for note in stats.notes))
    return "\n\n".join(blocks)


def _title(text: str) -> str:
    return style(printable(text), bold=True, fg="cyan")


def _number(value: float, sign: str = "") -> str:
    return f"{value:{sign},.0f}" if 1000 <= abs(value) < 1e15 else f"{value:{sign}.4g}"


def _mean(mean: Mean | None) -> str:
    return "-" if mean is None else _number(mean.mean)


def _headline(stats: Stats) -> str:
    headline = counted(stats.runs, "run")
    if days := [row.key["day"] for row in stats.usage.get("day", ())]:
        headline += f" on {days[0]}" if len(days) == 1 else f" from {days[0]} to {days[-1]}"
    skipped = [
        counted(count, noun) + ending
        for count, noun, ending in (
            (stats.skipped.unreadable_lines, "torn or unreadable line", ""),
            (stats.skipped.repeated_runs, "repeated run", ""),
            (stats.skipped.outcomes_without_run, "outcome", " with no run"),
        )
        if count
    ]
    return headline + (f"\nSkipped: {', '.join(skipped)}" if skipped else "")


def _usage(name: str, rows: Sequence[Usage], metrics: Sequence[str]) -> str:
    shown = rows[-_MAX_ROWS:] if name == "day" else rows[:_MAX_ROWS]
    header = [*rows[0].key, "runs", *(f"mean {printable(metric)}" for metric in metrics)]
    cells = [
        [
            *("(none)" if part is None else part for part in row.key.values()),
            f"{row.runs:,}",
            *(_mean(row.metrics.get(metric)) for metric in metrics),
        ]
        for row in shown
    ]
    lines = [_title(f"By {name}"), table(header, cells)]
    if hidden := len(rows) - len(shown):
        lines.append(f"and {hidden:,} {'earlier' if name == 'day' else 'more'}; --format json has them all")
    return "\n".join(lines)


def _unused(stats: Stats) -> str:
    by_agent = groupby(stats.unused or (), key=lambda unused: unused.agent)
    rows = [[agent, listing((one.profile for one in group), _MAX_ROWS)] for agent, group in by_agent]
    return f"{_title('Never used')}\n{table([], rows)}"


def _experiment(experiment: Experiment) -> str:
    where = experiment.agent + (f", {experiment.env}" if experiment.env else "")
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
    lines = [
        _title(f"Experiment {experiment.name} ({where})"),
        table(["arm", "units", "runs", "share", "configured"], arms),
        "",
        *_results(experiment),
    ]
    lines += (
        f"{style('warning', fg='yellow', bold=True)}: {printable(text)}" for text in experiment.warnings
    )
    return "\n".join(lines)


def _results(experiment: Experiment) -> Iterator[str]:
    metrics = sorted({metric for arm in experiment.arms for metric in arm.metrics})
    if not metrics:
        yield "No outcome has been reported for it."
        return
    rows = [_result(metric, arm) for metric in metrics for arm in experiment.arms]
    yield table(["metric", "arm", "units", "mean", "difference", "95% interval", "verdict"], rows)
    if any(effect.low is None for arm in experiment.arms for effect in arm.effects.values()):
        yield (
            f"An interval needs {MIN_UNITS} units with the metric in the variant and in control, "
            "and more when its values are rare or lopsided."
        )


def _result(metric: str, arm: Arm) -> list[str]:
    mean = arm.metrics.get(metric)
    effect = _effect(arm.effects[metric]) if metric in arm.effects else ["", "", ""]
    return [metric, arm.name, f"{mean.count if mean else 0:,}", _mean(mean), *effect]


def _effect(effect: Effect) -> list[str]:
    low, high = effect.low, effect.high
    return [
        "-" if effect.difference is None else _number(effect.difference, "+"),
        "-" if low is None or high is None else f"{_number(low, '+')} to {_number(high, '+')}",
        _VERDICTS[effect.verdict],
    ]
