"""What the logs show, apart from how it is drawn. Importing this needs neither DuckDB nor SciPy."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

Column = Literal["agent", "profile", "version", "company", "reason", "day"]
Verdict = Literal["higher", "lower", "unclear", "too-little-data"]
# What was drawn: `other` is an id of the application's own, or users in some runs and companies in others.
Unit = Literal["user", "company", "other"]
Split = Literal["as-configured", "mismatch", "unchecked"]

# The fewest units that an interval needs in each arm.
MIN_UNITS = 30

# A slug means something only within its agent, and a version within its profile.
GROUPINGS: dict[str, tuple[Column, ...]] = {
    "agent": ("agent",),
    "profile": ("agent", "profile"),
    "version": ("agent", "profile", "version"),
    "company": ("company",),
    "reason": ("reason",),
    "day": ("day",),
}


@dataclass(frozen=True, slots=True)
class Selection:
    """Which runs count. An outcome counts whenever its run does."""

    since: datetime | None = None
    agent: str | None = None
    env: str | None = None
    # What experiments count: the unit that each was drawn by; or the company, whatever the records say.
    unit: Literal["user", "company"] = "user"
    # A period such as the last week has no runs that are dated in the future.
    ends_now: bool = False
    # What to split the runs by.
    labels: tuple[str, ...] = ()
    overlays: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Mean:
    mean: float
    # The units that have the metric.
    count: int


@dataclass(frozen=True, slots=True)
class Total:
    mean: float
    # The runs that reported the metric.
    count: int
    total: float


@dataclass(frozen=True, slots=True)
class Usage:
    # A day is YYYY-MM-DD in UTC. None is a run with no profile, or no company.
    key: dict[str, str | None]
    runs: int
    metrics: dict[str, Total]


@dataclass(frozen=True, slots=True)
class Group(Usage):
    """One side of a split."""

    companies: int


@dataclass(frozen=True, slots=True)
class Effect:
    """A variant's mean less control's, with its 95% interval unless there is too little data."""

    difference: float | None
    low: float | None
    high: float | None
    verdict: Verdict
    # Why there is too little data.
    lacking: str | None = None
    # Whether one of the experiment's warnings could account for the difference.
    is_in_doubt: bool = False


@dataclass(frozen=True, slots=True)
class Arm:
    """A variant, or control."""

    name: str
    units: int
    runs: int
    # In percent; None when the repository does not say.
    configured_share: float | None
    metrics: dict[str, Mean]
    # By metric. Control has none.
    effects: dict[str, Effect]


@dataclass(frozen=True, slots=True)
class Experiment:
    agent: str
    env: str | None
    name: str
    # Control comes first.
    arms: list[Arm]
    split: Split
    # Left out: units seen in more than one arm, and runs with no user or company.
    switched_units: int
    runs_without_unit: int
    warnings: list[str]
    unit: Unit


@dataclass(frozen=True, slots=True)
class LabelSplit:
    label: str
    # The busiest first. The key is None for the runs whose company lacks the label, or that have no company.
    groups: list[Group]
    warnings: list[str]


@dataclass(frozen=True, slots=True)
class OverlaySplit:
    agent: str
    env: str | None
    name: str
    # All the runs with it, and all without.
    groups: list[Group]
    # Of the units that chance put in or out of its share. None if chance did not decide.
    comparison: Experiment | None
    warnings: list[str]


@dataclass(frozen=True, slots=True)
class UnusedProfile:
    agent: str
    profile: str


@dataclass(frozen=True, slots=True)
class Skipped:
    """Of the whole logs, whatever the selection."""

    unreadable_lines: int
    repeated_runs: int
    outcomes_without_run: int


@dataclass(frozen=True, slots=True)
class Stats:
    runs: int
    metrics: list[str]
    # By grouping. Rows that start with a day are in order of time; the others have the busiest first.
    usage: dict[str, list[Usage]]
    experiments: list[Experiment]
    # None when there is no repository to ask.
    unused: list[UnusedProfile] | None
    skipped: Skipped
    # What was left out, and why.
    notes: list[str]
    # Of all the selected runs.
    totals: dict[str, Total]
    # The repository's agents that have no selected run.
    unused_agents: list[str]
    labels: list[LabelSplit]
    overlays: list[OverlaySplit]
