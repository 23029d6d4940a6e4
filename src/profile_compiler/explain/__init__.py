"""`explain` and `resolve`: where each value came from, and why a run got what it did."""

from profile_compiler.explain.company import Given, Served, given_values, served_to
from profile_compiler.explain.reasons import run_verdicts
from profile_compiler.explain.runs import origin_in_run
from profile_compiler.explain.tables import shown, where, where_as_json
from profile_compiler.explain.values import (
    Story,
    changes_of,
    in_schema_order,
    layer_stories,
    leaves,
    value_stories,
)

__all__ = [
    "Given",
    "Served",
    "Story",
    "given_values",
    "shown",
    "where",
    "where_as_json",
    "served_to",
    "in_schema_order",
    "layer_stories",
    "leaves",
    "origin_in_run",
    "run_verdicts",
    "changes_of",
    "value_stories",
]
