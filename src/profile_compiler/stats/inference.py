"""The statistics. `scipy.special` has all that is needed, and loads far sooner than `scipy.stats`."""

from collections.abc import Mapping
from math import ceil, isclose, sqrt

from scipy.special import bdtr, bdtrc, stdtrit

from profile_compiler.stats.model import MIN_UNITS, Effect
from profile_compiler.stats.samples import SURPRISE, Coverage, Sample, rounded

# In standard errors. It is passed by chance once in 10,000 times, since each metric is tried.
_SURPRISING_DISTANCE = 3.9
# Cochran's rule for one mean, n > 25 skewness², says the same: that the estimate's skewness is under 1/5.
_MAX_SKEWNESS = 0.2


def compare(variant: Sample | None, control: Sample | None, units: str) -> Effect:
    """Welch's 95% interval for the difference of the means. `units` is what to call them."""
    if variant is None or control is None:
        return Effect(None, None, None, "too-little-data", _too_few(variant, control, units))
    difference = 0.0 if isclose(variant.mean, control.mean, rel_tol=1e-12) else variant.mean - control.mean
    if lacking := _lacking(variant, control, difference, units):
        return Effect(rounded(difference), None, None, "too-little-data", lacking)
    margin = 0.0 if _is_constant(variant) and _is_constant(control) else _margin(variant, control)
    low, high = rounded(difference - margin), rounded(difference + margin)
    return Effect(rounded(difference), low, high, "higher" if low > 0 else "lower" if high < 0 else "unclear")


def _lacking(variant: Sample, control: Sample, difference: float, units: str) -> str | None:
    if min(variant.size, control.size) < MIN_UNITS:
        return _too_few(variant, control, units)
    if _is_constant(variant) and _is_constant(control):
        return None if difference else f"all the {units} have the same value"
    if (skewness := _skewness(variant, control)) <= _MAX_SKEWNESS:
        return None
    times = ceil((skewness / _MAX_SKEWNESS) ** 2)
    return f"its values are rare or lopsided, so it needs about {times:,} times as many {units}"


def _too_few(variant: Sample | None, control: Sample | None, units: str) -> str:
    one, other = (sample.size if sample else 0 for sample in (control, variant))
    return f"each group needs {MIN_UNITS} {units} that reported it, and they have {one:,} and {other:,}"


def _is_constant(sample: Sample) -> bool:
    return sqrt(sample.squares / sample.size) <= max(1e-13 * abs(sample.mean), 1e-90)


def _margin(*samples: Sample) -> float:
    variances = [sample.squares / (sample.size - 1) / sample.size for sample in samples]
    total = sum(variances)
    freedom = 1 / sum((part / total) ** 2 / (s.size - 1) for part, s in zip(variances, samples, strict=True))
    return float(stdtrit(freedom, 0.975)) * sqrt(total)


def _skewness(one: Sample, other: Sample) -> float:
    """Of the difference of the means. A rare event in a small arm makes it large, and the interval wrong."""
    size = one.size + other.size
    spread = sqrt((one.squares + other.squares) / size)
    of_a_unit = (one.cubes + other.cubes) / size / spread**3
    imbalance = 1 / one.size - 1 / other.size
    return abs(of_a_unit * imbalance) / sqrt(1 / one.size + 1 / other.size)


def is_surprising_split(seen: Mapping[str, int], expected: Mapping[str, float]) -> bool:
    """An exact binomial test of each arm, which unlike chi-squared holds for small counts too."""
    total = sum(seen.values())
    arms = seen.keys() | expected.keys()
    for arm in arms:
        count, chance = seen.get(arm, 0), min(expected.get(arm, 0) / total, 1)
        tail = min(bdtr(count, total, chance), bdtrc(count - 1, total, chance) if count else 1)
        if 2 * tail * len(arms) < SURPRISE:
            return True
    return False


def is_surprising_gap(one: Coverage, other: Coverage) -> bool:
    """Whether two arms report a metric at rates that chance could hardly have set so far apart."""
    if min(one.units, other.units) < MIN_UNITS:
        return False
    # Either estimate alone is far too small when one arm is small and nearly every run reports.
    apart = one.variance / one.units + other.variance / other.units
    pooled = one.variance / other.units + other.variance / one.units
    return abs(one.rate - other.rate) > max(_SURPRISING_DISTANCE * sqrt(max(apart, pooled)), 1e-9)
