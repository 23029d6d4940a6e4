"""Comparing two compiled versions of one agent."""

from collections.abc import Sequence

from profile_compiler.diff.before_after import EnvPair, Pair, Sides
from profile_compiler.diff.callers import Callers
from profile_compiler.diff.causes import Causes
from profile_compiler.diff.cohorts import Cohorts
from profile_compiler.diff.companies import name_companies
from profile_compiler.diff.defaults import compare_defaults
from profile_compiler.diff.findings import Finding, Findings
from profile_compiler.diff.layers import compare_layers
from profile_compiler.diff.locks import lock_findings
from profile_compiler.diff.profiles import Match, roster_findings
from profile_compiler.diff.records import compare_records
from profile_compiler.diff.relabelled import Relabelled
from profile_compiler.diff.safeguards import compare_rules, schema_findings
from profile_compiler.diff.values import compare_values


def compare_profiles(
    sides: Sides,
    matches: list[Match],
    environments: Sequence[EnvPair],
    findings: Findings,
    *,
    is_alone: bool = False,
) -> dict[str | None, list[Pair]]:
    """Returns the profiles that are served on both sides. `is_alone`: other profiles were not read."""
    kept = _compare_rosters(sides, matches, environments, findings)
    pairs = {
        env: [Pair(sides.old.profiles[old_env][old], sides.new.profiles[env][new]) for old, new in kept]
        for old_env, env in environments
    }
    for served in filter(None, pairs.values()):
        causes = Causes(sides, served)
        compare_values(sides, served, causes, findings)
        compare_layers(sides, served, causes, findings)
        compare_rules(sides, served, findings)
        compare_records(sides, served, findings, owned_only=is_alone)
    old_schema, new_schema = sides.old.schema, sides.new.schema
    if old_schema and new_schema and (kept or not is_alone):
        for finding in lock_findings(old_schema, new_schema):
            findings.add_everywhere(finding, [slug for _, slug in kept])
        for finding in () if is_alone else schema_findings(sides, old_schema, new_schema):
            findings.add_everywhere(finding)
    return pairs


def _compare_rosters(
    sides: Sides, matches: list[Match], environments: Sequence[EnvPair], findings: Findings
) -> list[tuple[str, str]]:
    """Gives the old slug and the new one of each profile that is switched on, before and after."""
    envs, kept = [env for _, env in environments], []
    for old, new in matches:
        if old and new and not _is_readable(sides, old.slug, environments):
            findings.add_everywhere(Finding("profile", "not-compared", ""), [new.slug])
            continue
        for finding in roster_findings(sides, (old, new), envs):
            findings.add_everywhere(finding, [finding.subject])
        if old and new and old.file.active and new.file.active:
            kept.append((old.slug, new.slug))
    return kept


def compare_callers(
    sides: Sides,
    callers: Callers,
    environments: Sequence[EnvPair],
    pairs: dict[str | None, list[Pair]],
    findings: Findings,
    settings: tuple[str, str],
    *,
    is_alone: bool = False,
) -> None:
    """Names the companies of what was found, and adds what only they get. `settings` are the two paths."""
    for envs in environments:
        cohorts, served = Cohorts(sides, callers, envs), pairs[envs[1]]
        name_companies(cohorts, sides, callers, served, findings, envs[1])
        if callers.relabelled:
            moved = callers.among(callers.relabelled)
            Relabelled(sides, moved, findings, settings).compare(Cohorts(sides, moved, envs), served)
        if not is_alone:
            compare_defaults(cohorts, sides, callers, envs, findings)


def _is_readable(sides: Sides, slug: str, environments: Sequence[EnvPair]) -> bool:
    profile = sides.old.profiles.get(environments[0][0], {}).get(slug)
    return profile is not None and profile.node.is_whole
