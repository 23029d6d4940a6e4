"""One experiment's result, and what should make a reader doubt it."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from profile_compiler.diagnostics import counted, listing
from profile_compiler.stats.counts import ArmTally, ExperimentKey, ExperimentTally, rounded
from profile_compiler.stats.inference import compare, is_surprising_agreement, is_surprising_split
from profile_compiler.stats.model import MIN_UNITS, Arm, Experiment, Mean, Split
from profile_loader._shared import CONTROL

# Percent by profile, then arm.
Shares = Mapping[str, Mapping[str, float]]
_EMPTY = ArmTally(0, 0, {})


def judge(key: ExperimentKey, tally: ExperimentTally, shares: Shares) -> Experiment:
    seen, expected = _split(tally, shares)
    total = seen.total()
    percents = {arm: rounded(100 * units / total) for arm, units in expected.items()}
    names = [CONTROL, *sorted((tally.arms.keys() | expected.keys()) - {CONTROL})]
    arms = [_arm(name, tally, percents.get(name, 0.0) if total else None) for name in names]
    warnings = []
    split: Split = "as-configured" if total >= MIN_UNITS else "unchecked"
    if total and is_surprising_split(seen, expected):
        split = "mismatch"
        parts = (
            f"{name} has {100 * seen[name] / total:.3g}% of the units, not {percents.get(name, 0):.3g}%"
            for name in names
        )
        warnings.append(
            f"the split is not the configured one ({'; '.join(parts)}). If the shares changed, start after "
            "that with --since; if not, events are being lost and the results are biased"
        )
    warnings += _doubts(tally, shares)
    return Experiment(*key, arms, split, tally.switched_units, tally.runs_without_unit, warnings)


def _split(tally: ExperimentTally, shares: Shares) -> tuple[Counter[str], dict[str, float]]:
    """The units that each arm has and should have, among those whose profile still has the experiment."""
    seen: Counter[str] = Counter()
    expected: dict[str, float] = defaultdict(float)
    for profile, units in tally.units.items():
        if profile is not None and profile in shares:
            seen.update(units)
            for arm, share in shares[profile].items():
                expected[arm] += sum(units.values()) * share / 100
    return seen, dict(expected)


def _arm(name: str, tally: ExperimentTally, share: float | None) -> Arm:
    arm, control = tally.arms.get(name, _EMPTY), tally.arms.get(CONTROL, _EMPTY)
    means = {metric: Mean(rounded(sample.mean), sample.size) for metric, sample in arm.samples.items()}
    metrics = [] if name == CONTROL else sorted(arm.samples.keys() | control.samples.keys())
    effects = {metric: compare(arm.samples.get(metric), control.samples.get(metric)) for metric in metrics}
    return Arm(name, arm.units, arm.runs, share, means, effects)


def _doubts(tally: ExperimentTally, shares: Shares) -> list[str]:
    doubts = []
    if tally.switched_units:
        doubts.append(
            f"left out: {counted(tally.switched_units, 'unit')} seen in more than one arm, as happens when "
            "shares change (use --since) or the application assigns by another `unit=`"
        )
    if tally.runs_without_unit:
        doubts.append(f"left out: {counted(tally.runs_without_unit, 'run')} whose unit is not in the record")
    units_by_arm = {name: arm.units for name, arm in tally.arms.items()}
    if not tally.has_mixed_company and is_surprising_agreement(tally.company_sizes, units_by_arm):
        doubts.append(
            "all users of a company are in the same arm. If the application assigns whole companies, "
            "these intervals are too narrow: use --unit company"
        )
    profiles = sorted(profile for profile in shares if profile in tally.units)
    if any(shares[profile] != shares[profiles[0]] for profile in profiles):
        doubts.append(
            f"the profiles {listing(profiles)} do not all have the same shares, so a difference between "
            "those profiles can pass for an effect; give each split its own experiment name"
        )
    return doubts
