"""`stats`: usage and experiment results, from the events that the loader logs."""

from profile_compiler.stats import wording as stats_wording
from profile_compiler.stats.configured import Configured, read_configured
from profile_compiler.stats.counts import DayCount, Tallies, tally
from profile_compiler.stats.draws import read_draws
from profile_compiler.stats.model import GROUPINGS, Arm, LabelSplit, OverlaySplit, Selection, Stats, Usage
from profile_compiler.stats.summary import interpret

__all__ = [
    "GROUPINGS",
    "Arm",
    "Configured",
    "DayCount",
    "LabelSplit",
    "OverlaySplit",
    "Selection",
    "Stats",
    "Tallies",
    "Usage",
    "interpret",
    "read_configured",
    "read_draws",
    "stats_wording",
    "tally",
]
