"""What the statistics need to know of the units in each arm."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import fsum
from typing import NamedTuple, Self

from profile_compiler.stats.model import Unit

# An agent, an environment, and the name of an experiment or an overlay.
LayerKey = tuple[str, str | None, str]
# A warning about the assignment should almost never be false.
SURPRISE = 0.001


class Sample(NamedTuple):
    """One metric in one arm, with one value a unit. `squares` and `cubes` sum distances from the mean."""

    size: int
    mean: float
    squares: float
    cubes: float

    @classmethod
    def of(cls, values: Sequence[float]) -> Self:
        mean = fsum(values) / len(values)
        return cls(len(values), mean, *(fsum((each - mean) ** power for each in values) for power in (2, 3)))


class Coverage(NamedTuple):
    """The part of its runs for which a unit reported a metric, over all the units of an arm."""

    units: int
    rate: float = 0
    variance: float = 0


@dataclass(slots=True)
class ArmTally:
    units: int = 0
    runs: int = 0
    samples: dict[str, Sample] = field(default_factory=dict)
    coverage: dict[str, Coverage] = field(default_factory=dict)
    # Profiles can give one experiment different shares.
    units_by_profile: dict[str | None, int] = field(default_factory=dict)


@dataclass(slots=True)
class ExperimentTally:
    arms: dict[str, ArmTally] = field(default_factory=dict)
    unit: Unit = "other"
    # Whether the records do not say that whole companies were drawn, but the arms do.
    is_unit_inferred: bool = False
    switched_units: int = 0
    runs_without_unit: int = 0


def unit_kind(*, are_companies: bool, are_users: bool) -> Unit:
    return "company" if are_companies else "user" if are_users else "other"


def rounded(number: float) -> float:
    """Threads add in any order, which moves the last digits."""
    return float(f"{number:.12g}")
