"""A secrets file's keys and settings, against its rule in .sops.yaml."""

from typing import Any

from profile_compiler.diagnostics import Place, Problem, listing
from profile_compiler.sops.keys import PARTIAL_SETTINGS, KeySet, is_partial
from profile_compiler.sops.model import METADATA_ENTRY
from profile_compiler.sops.rules import Rule, SopsRules


def no_rule_problem(path: str, rules: SopsRules) -> Problem:
    return Place(path, at=(1, 1)).error(
        "recipient-drift.no-rule" if rules.exists else "recipient-drift.no-rules"
    )


def drift_problem(path: str, section: dict[str, Any], found: KeySet, rules: SopsRules) -> Problem | None:
    if rules.faults:
        return None
    rule = rules.windows_rule_for(path)
    if rule is None or not rule.keys.is_met_by(found):
        rule = rules.rule_for(path)
    if rule is None:
        return no_rule_problem(path, rules)
    if rule.unfit:
        return rule.unfit
    if not rule.keys.is_met_by(found):
        return _other_keys(path, found, rule)
    for name in PARTIAL_SETTINGS:
        if is_partial(name, section.get(name)):
            return Place(path).key_of(METADATA_ENTRY, name).error("recipient-drift.partial", name=name)
    return None


def key_changes(found: KeySet, wanted: KeySet) -> tuple[list[str], list[str]]:
    """The keys that the file lacks, and those that it should not have."""
    present = set(map(wanted.as_named, found.keys))
    missing = sorted(map(str, wanted.keys - present))
    return missing, sorted(key.safe_name_beside(wanted.keys) for key in present - wanted.keys)


def _other_keys(path: str, found: KeySet, rule: Rule) -> Problem:
    missing, extra = (listing(keys, 3) or None for keys in key_changes(found, rule.keys))
    place, note = Place(path).key_of(METADATA_ENTRY), rule.place.note("sops-rules.rule-is-at")
    return place.error("recipient-drift.keys", note, missing=missing, extra=extra)
