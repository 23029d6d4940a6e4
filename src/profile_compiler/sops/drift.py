"""A secrets file's keys and settings, against its rule in .sops.yaml."""

from typing import Any

from profile_compiler.diagnostics import Note, Place, Problem, listing
from profile_compiler.sops.keys import PARTIAL_SETTINGS, KeySet, is_partial
from profile_compiler.sops.model import METADATA_ENTRY
from profile_compiler.sops.rules import Rule, SopsRules
from profile_compiler.sources.tree import SOPS_CONFIG

_REKEY = "run `profile-compiler secrets rekey`, with a key that opens the file"


def no_rule_problem(path: str, rules: SopsRules) -> Problem:
    if rules.exists:
        message = f"no rule in {SOPS_CONFIG} covers this file"
        hint = "add one under `creation_rules`; its `path_regex` is matched against the path from the root"
    else:
        message = f"there is no {SOPS_CONFIG} at the repository's root to say who may open this file"
        hint = "write one, such as `creation_rules: [{age: YOUR_PUBLIC_KEY}]`"
    return Problem("recipient-drift", message, Place(path, at=(1, 1)), hint)


def drift_problem(path: str, section: dict[str, Any], found: KeySet, rules: SopsRules) -> Problem | None:
    if rules.faults:
        return None
    rule = rules.rule_for(path)
    if rule is None:
        return no_rule_problem(path, rules)
    if rule.unfit:
        return rule.unfit
    if not rule.keys.is_met_by(found):
        place = Place(path, (METADATA_ENTRY,), key=True)
        notes = (Note(rule.place, "the rule is at"),)
        return Problem("recipient-drift", _difference(found, rule), place, _REKEY, notes)
    for name in PARTIAL_SETTINGS:
        if name in section and is_partial(name, section[name]):
            message = f"`{name}` can leave values unprotected, and the rule in {SOPS_CONFIG} does not set it"
            return Problem("recipient-drift", message, Place(path, (METADATA_ENTRY, name), key=True), _REKEY)
    return None


def key_changes(found: KeySet, wanted: KeySet) -> tuple[list[str], list[str]]:
    """The keys that the file lacks, and those that it should not have."""
    present = set(map(wanted.as_named, found.keys))
    missing = sorted(map(str, wanted.keys - present))
    return missing, sorted(key.safe_name() for key in present - wanted.keys)


def _difference(found: KeySet, rule: Rule) -> str:
    missing, extra = key_changes(found, rule.keys)
    parts = [f"it lacks {listing(missing, 3)}"] if missing else []
    if extra:
        parts.append(f"it has {listing(extra, 3)}, which the rule does not give it")
    detail = "; ".join(parts) or "the key groups or `shamir_threshold` differ"
    return f"this file's keys are not those of its rule in {SOPS_CONFIG}: {detail}"
