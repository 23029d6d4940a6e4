"""The words and numbers that the terminal and the web interface share."""

from math import floor, log10

from profile_compiler.diagnostics import counted
from profile_compiler.stats.model import Effect, Experiment, Stats, Unit

UNITS: dict[Unit, str] = {"user": "users", "company": "companies", "other": "units"}
ABOUT_SHARES = "Those totals are of all runs. Its effect is judged among those that chance put in or out."
_VERDICTS = {
    "higher": "higher",
    "lower": "lower",
    "unclear": "no clear difference",
    "too-little-data": "too little data",
}


def counted_units(count: int, unit: Unit) -> str:
    return counted(count, "unit" if unit == "other" else unit, UNITS[unit])


def number(value: float, sign: str = "") -> str:
    """Four digits that count, with no exponent unless the number is extreme."""
    if not 1e-9 <= abs(value) < 1e15:
        return f"{value:{sign}.4g}"
    text = f"{value:{sign},.{max(0, 3 - floor(log10(abs(value))))}f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def amount(total: float) -> str:
    """A total may be money, so it keeps its cents."""
    return f"{total:,.2f}".removesuffix(".00") if 1 <= abs(total) < 1e15 else number(total)


def interval(effect: Effect) -> str | None:
    low, high = effect.low, effect.high
    return None if low is None or high is None else f"{number(low, '+')} to {number(high, '+')}"


def verdict(effect: Effect) -> str:
    return _VERDICTS[effect.verdict] + (", but in doubt" if effect.is_in_doubt and not effect.lacking else "")


def no_results(experiment: Experiment) -> str:
    has_units = any(arm.units for arm in experiment.arms)
    return "No outcome has been reported for it." if has_units else "No run fits the comparison."


def headline(stats: Stats) -> str:
    days = [row.key["day"] for row in stats.usage["day"]]
    runs = counted(stats.runs, "run")
    if len(days) > 1:
        return f"{runs} from {days[0]} to {days[-1]}"
    return f"{runs} on {days[0]}" if days else runs


def skipped(stats: Stats) -> str | None:
    parts = [
        counted(count, noun) + ending
        for count, noun, ending in (
            (stats.skipped.unreadable_lines, "torn or unreadable line", ""),
            (stats.skipped.repeated_runs, "repeated run", ""),
            (stats.skipped.outcomes_without_run, "outcome", " with no run"),
        )
        if count
    ]
    return f"Skipped: {', '.join(parts)}" if parts else None
