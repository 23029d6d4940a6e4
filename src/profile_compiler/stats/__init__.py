"""`stats`: usage and experiment results, from the events that the loader logs."""

from profile_compiler.stats.model import GROUPINGS, Arm, Column, Selection, Stats, Usage
from profile_compiler.stats.summary import summarise

__all__ = ["Arm", "Column", "GROUPINGS", "Selection", "Stats", "Usage", "summarise"]
