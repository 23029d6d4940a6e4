"""One experiment's result, and what should make a reader doubt it. An overlay's share is judged alike."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from profile_compiler.diagnostics import counted, listing
from profile_compiler.stats.inference import compare, is_surprising_gap, is_surprising_split
from profile_compiler.stats.model import MIN_UNITS, Arm, Effect, Experiment, Mean, Split
from profile_compiler.stats.samples import ArmTally, Coverage, ExperimentTally, LayerKey, rounded
from profile_compiler.stats.wording import UNITS, counted_units

_LATER = "choose a period that starts after that"


class Shares(NamedTuple):
    """Percent by arm, and the profiles that have it so."""

    percents: Mapping[str, float]
    profiles: Collection[str]


def judge(key: LayerKey, tally: ExperimentTally, shares: Sequence[Shares], control: str) -> Experiment:
    seen, expected = _split(tally, shares)
    total = seen.total()
    percents = {arm: rounded(100 * units / total) for arm, units in expected.items()}
    names = [control, *sorted((tally.arms.keys() | expected.keys()) - {control})]
    arms = {name: tally.arms.get(name, ArmTally()) for name in names}
    is_mismatch = total > 0 and is_surprising_split(seen, expected)
    split: Split = "mismatch" if is_mismatch else "as-configured" if total >= MIN_UNITS else "unchecked"
    doubts = [_mismatch(tally, names, seen, percents)] if is_mismatch else []
    doubts += _doubts(tally, shares)
    results = [
        Arm(
            name,
            arm.units,
            arm.runs,
            percents.get(name, 0.0) if total else None,
            {metric: Mean(rounded(sample.mean), sample.size) for metric, sample in arm.samples.items()},
            {} if name == control else _effects(arm, arms[control], UNITS[tally.unit], bool(doubts)),
        )
        for name, arm in arms.items()
    ]
    warnings = [*doubts, *_uneven_reports(arms, control), *_remarks(tally)]
    return Experiment(
        *key, results, split, tally.switched_units, tally.runs_without_unit, warnings, tally.unit
    )


def _units_among(arm: ArmTally, profiles: Collection[str]) -> int:
    return sum(units for profile, units in arm.units_by_profile.items() if profile in profiles)


def _split(tally: ExperimentTally, shares: Sequence[Shares]) -> tuple[Counter[str], dict[str, float]]:
    """The units that each arm has and should have, among those whose profile still has the experiment."""
    seen: Counter[str] = Counter()
    expected: dict[str, float] = defaultdict(float)
    for percents, profiles in shares:
        units = +Counter({name: _units_among(arm, profiles) for name, arm in tally.arms.items()})
        seen += units
        for name in percents if units else ():
            expected[name] += units.total() * percents[name] / 100
    return seen, dict(expected)


def _effects(arm: ArmTally, control: ArmTally, units: str, has_doubts: bool) -> dict[str, Effect]:
    uneven = _uneven(arm, control)
    return {
        metric: replace(
            compare(arm.samples.get(metric), control.samples.get(metric), units),
            is_in_doubt=has_doubts or metric in uneven,
        )
        for metric in sorted(arm.samples.keys() | control.samples.keys())
    }


def _uneven(arm: ArmTally, control: ArmTally) -> dict[str, tuple[float, float]]:
    """The metrics that one of the two reports more often, with both rates."""
    pairs = {
        metric: [each.coverage.get(metric, Coverage(each.units)) for each in (arm, control)]
        for metric in sorted(arm.coverage.keys() | control.coverage.keys())
    }
    return {metric: (a.rate, b.rate) for metric, (a, b) in pairs.items() if is_surprising_gap(a, b)}


def _uneven_reports(arms: Mapping[str, ArmTally], control: str) -> Iterator[str]:
    for name, arm in arms.items():
        rates = _uneven(arm, arms[control])
        if parts := [
            f"`{metric}` in {a:.0%} of its runs, against {b:.0%}" for metric, (a, b) in rates.items()
        ]:
            yield (
                f"the group `{name}` does not report as often as `{control}` ({'; '.join(parts)}). "
                "If outcomes are being lost, the results are biased"
            )


def _mismatch(
    tally: ExperimentTally, names: list[str], seen: Counter[str], percents: Mapping[str, float]
) -> str:
    parts = (
        f"{name} has {100 * seen[name] / seen.total():.3g}% of the {UNITS[tally.unit]}, "
        f"not {percents.get(name, 0):.3g}%"
        for name in names
    )
    return (
        f"the split is not the configured one ({'; '.join(parts)}). If the shares changed, {_LATER}; "
        "if not, events are being lost and the results are biased"
    )


def _doubts(tally: ExperimentTally, shares: Sequence[Shares]) -> Iterator[str]:
    if tally.switched_units:
        yield (
            f"left out: {counted_units(tally.switched_units, tally.unit)} seen in more than one group. "
            f"If the shares changed, {_LATER}; if not, the application draws by something that the logs "
            "do not hold"
        )
    seen = {profile for arm in tally.arms.values() for profile in arm.units_by_profile}
    if len(used := [each for each in shares if not seen.isdisjoint(each.profiles)]) > 1:
        profiles = sorted(profile for each in used for profile in each.profiles if profile in seen)
        yield (
            f"the profiles {listing(profiles)} do not all have the same shares, so a difference between "
            "those profiles can pass for an effect; give each split its own experiment name"
        )


def _remarks(tally: ExperimentTally) -> Iterator[str]:
    """These bias nothing."""
    if tally.runs_without_unit:
        yield f"left out: {counted(tally.runs_without_unit, 'run')} without the user or company to count"
    if tally.is_unit_inferred:
        yield "all users of a company are in the same group, so companies are counted, and not users"
