"""The statistics. `scipy.special` has all that is needed, and loads far sooner than `scipy.stats`."""

from collections.abc import Mapping
from math import isclose, log, sqrt

from scipy.special import bdtr, bdtrc, stdtrit

from profile_compiler.stats.counts import Sample, rounded
from profile_compiler.stats.model import MIN_UNITS, Effect

# A warning about the assignment should almost never be false.
_SURPRISE = 0.001
# Cochran's rule for one mean, n > 25 skewness², says the same: that the estimate's skewness is under 1/5.
_MAX_SKEWNESS = 0.2


def compare(variant: Sample | None, control: Sample | None) -> Effect:
    """Welch's 95% interval for the difference of the means."""
    if variant is None or control is None:
        return Effect(None, None, None, "too-little-data")
    difference = 0.0 if isclose(variant.mean, control.mean, rel_tol=1e-12) else variant.mean - control.mean
    is_flat = _is_constant(variant) and _is_constant(control)
    if min(variant.size, control.size) < MIN_UNITS or (
        difference == 0 if is_flat else _skewness(variant, control) > _MAX_SKEWNESS
    ):
        return Effect(rounded(difference), None, None, "too-little-data")
    margin = 0.0 if is_flat else _margin(variant, control)
    low, high = rounded(difference - margin), rounded(difference + margin)
    return Effect(rounded(difference), low, high, "higher" if low > 0 else "lower" if high < 0 else "unclear")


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
        if 2 * tail * len(arms) < _SURPRISE:
            return True
    return False


def is_surprising_agreement(company_sizes: Mapping[int, int], units_by_arm: Mapping[str, int]) -> bool:
    """Whether chance could hardly have put the users of every company into one arm."""
    total = sum(units_by_arm.values())
    log_chance = sum(
        companies * log(max(sum((units / total) ** size for units in units_by_arm.values()), 1e-300))
        for size, companies in company_sizes.items()
    )
    return log_chance < log(_SURPRISE)
