"""Counting each experiment's units, arm by arm."""

from collections import defaultdict
from dataclasses import replace
from math import log
from typing import Any

from profile_compiler.stats.events import Events
from profile_compiler.stats.samples import (
    SURPRISE,
    ArmTally,
    Coverage,
    ExperimentTally,
    LayerKey,
    Sample,
    unit_kind,
)

_Tallies = dict[LayerKey, ExperimentTally]
# The one in the record's `units`; an older record has only the user and the company.
_OWN_UNIT = "CASE WHEN id IS NULL THEN unit ELSE hash(id) END"
_COMPANY = "CASE WHEN company IS NOT NULL THEN hash(company) END"
_SAMPLE = "count(d#), any_value(mean#), sum(d# * d#), sum(d# * d# * d#)"
_COVERAGE = "avg(rate#), var_pop(rate#)"
_BY_PROFILE = "SELECT agent, env, name, arm, profile, count(*) FROM units WHERE counts GROUP BY ALL"
_KINDS_AND_LEFT_OUT = """
SELECT agent, env, name, bool_and(is_company), bool_and(is_user), count(*) FILTER (has_unit AND NOT counts),
    coalesce(sum(runs) FILTER (NOT has_unit), 0)
FROM units GROUP BY ALL
"""
# Where no company has units in two arms: how many units each company has, if it has several.
_UNMIXED_COMPANIES = """
SELECT agent, env, name, list(size) FROM (
    SELECT agent, env, name, company, count(*) AS size, min(arm) <> max(arm) AS is_mixed
    FROM units WHERE counts AND company IS NOT NULL GROUP BY ALL HAVING size > 1
) GROUP BY ALL HAVING NOT bool_or(is_mixed)
"""


def count_experiments(events: Events, *, by_company: bool) -> _Tallies:
    """One that turns out to draw whole companies is counted by company."""
    found = _count(events, _COMPANY if by_company else _OWN_UNIT)
    unmixed = (((agent, env, name), sizes) for agent, env, name, sizes in events.rows(_UNMIXED_COMPANIES))
    if whole := [key for key, sizes in unmixed if _is_surprising_agreement(sizes, found[key])]:
        again = _count(events, _COMPANY)
        found |= {key: replace(again[key], is_unit_inferred=True) for key in whole}
    return found


def _is_surprising_agreement(company_sizes: list[int], tally: ExperimentTally) -> bool:
    """Whether chance could hardly have put the users of every company into one arm."""
    units = [arm.units for arm in tally.arms.values()]
    chances = (sum((each / sum(units)) ** size for each in units) for size in company_sizes)
    return sum(log(max(chance, 1e-300)) for chance in chances) < log(SURPRISE)


def _count(events: Events, unit: str) -> _Tallies:
    _make_units(events, unit)
    found: _Tallies = defaultdict(ExperimentTally)
    for agent, env, name, arm, units, runs, *cells in _arm_rows(events):
        found[agent, env, name].arms[arm] = _arm(events, units, runs, cells)
    for agent, env, name, arm, profile, units in events.rows(_BY_PROFILE):
        found[agent, env, name].arms[arm].units_by_profile[profile] = units
    for agent, env, name, are_companies, are_users, *left_out in events.rows(_KINDS_AND_LEFT_OUT):
        tally = found[agent, env, name]
        tally.unit = unit_kind(are_companies=are_companies, are_users=are_users)
        tally.switched_units, tally.runs_without_unit = left_out
    return dict(found)


def _arm(events: Events, units: int, runs: int, cells: list[Any]) -> ArmTally:
    groups = dict(events.by_metric(cells, 6))
    samples = {metric: Sample(*group[:4]) for metric, group in groups.items()}
    coverage = {metric: Coverage(units, *group[4:]) for metric, group in groups.items()}
    return ArmTally(units, runs, samples, coverage)


def _make_units(events: Events, unit: str) -> None:
    """One row for each experiment and unit, with the mean of each metric over the unit's runs."""
    each = events.per_metric
    events.rows(
        f"""
        CREATE OR REPLACE TABLE units AS
        WITH alike AS (
            SELECT agent, env, experiments, profile, company, unit, unit_ids, count(*) AS runs
                {each("sum(m#) AS sum#, count(m#) AS count#")}
            FROM runs WHERE starts_with(experiments, '{{') AND experiments <> '{{}}' GROUP BY ALL
        ),
        named AS (
            SELECT *, unnest(json_keys(experiments)) AS name,
                unnest(json_extract_string(experiments, '$.*')) AS given
            FROM alike
        ),
        exposures AS (
            SELECT *, {unit} AS drawn
            FROM (
                SELECT *, unit_ids ->> ('/' || replace(replace(name, '~', '~0'), '/', '~1')) AS id
                FROM named
            )
        )
        SELECT agent, env, name, min(given) AS arm, min(profile) AS profile, min(company) AS company,
            drawn IS NOT NULL AS has_unit, drawn IS NOT NULL AND min(given) = max(given) AS counts,
            bool_and(drawn = hash(company)) AS is_company,
            bool_and(drawn = coalesce(unit, 0) AND drawn <> hash(company)) AS is_user,
            sum(runs)::BIGINT AS runs
            {each("sum(sum#) / sum(count#) AS m#, sum(count#) / sum(runs) AS rate#")}
        FROM exposures WHERE given IS NOT NULL GROUP BY agent, env, name, drawn
        """
    )


def _arm_rows(events: Events) -> list[tuple[Any, ...]]:
    """In two passes, since sums of raw powers lose every digit when a metric is large and steady."""
    each = events.per_metric
    return events.rows(
        f"""
        WITH means AS (
            SELECT agent, env, name, arm {each("favg(m#) AS mean#")} FROM units WHERE counts GROUP BY ALL
        ),
        distances AS (
            SELECT means.*, runs {each("m# - mean# AS d#, rate#")}
            FROM units JOIN means ON units.agent = means.agent AND units.name = means.name
                AND units.arm = means.arm AND units.env IS NOT DISTINCT FROM means.env
            WHERE counts
        )
        SELECT agent, env, name, arm, count(*), sum(runs)
            {each(f"{_SAMPLE}, {_COVERAGE}")}
        FROM distances GROUP BY ALL
        """
    )
