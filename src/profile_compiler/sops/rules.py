"""The creation rules of the root's .sops.yaml: which keys each secrets file must have."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from profile_compiler.diagnostics import Place, Problem, Refusal
from profile_compiler.sops.keys import PARTIAL_SETTINGS, KeySet, is_partial
from profile_compiler.sops.path_patterns import PathPattern
from profile_compiler.sops.rule_keys import RULE_KINDS, as_map, as_text, items_of, read_rule_keys, refuse
from profile_compiler.sources.documents import read_text
from profile_compiler.sources.text import position_of
from profile_compiler.sources.tree import SOPS_CONFIG, Tree
from profile_compiler.sources.yaml.values import parse_yaml

_RULE_SETTINGS = [
    "path_regex",
    *RULE_KINDS,
    "key_groups",
    "shamir_threshold",
    "aws_profile",
    *PARTIAL_SETTINGS,
]


@dataclass(frozen=True, slots=True)
class Rule:
    place: Place
    pattern: PathPattern | None
    keys: KeySet
    # Why the rule cannot serve a secrets file. It may still be right for other files of the repository.
    unfit: Problem | None


class SopsRules:
    def __init__(
        self, rules: Sequence[Rule] = (), *, exists: bool = True, faults: Sequence[Problem] = ()
    ) -> None:
        self.exists = exists
        self.faults = faults
        self._rules = rules
        self._by_folder: dict[str | None, list[int]] = defaultdict(list)
        for index, rule in enumerate(rules):
            self._by_folder[rule.pattern.folder if rule.pattern else None].append(index)

    @cached_property
    def named_keys(self) -> KeySet:
        """Every key of every rule."""
        return KeySet((frozenset().union(*(rule.keys.keys for rule in self._rules)),), 1)

    @cached_property
    def keys_by_pattern(self) -> dict[str | None, KeySet]:
        """Of two rules with one `path_regex`, only the first is ever used."""
        return {rule.pattern.text if rule.pattern else None: rule.keys for rule in reversed(self._rules)}

    def rule_for(self, path: str) -> Rule | None:
        """The first rule that matches."""
        folders = {None, *path.split("/")}
        for index in sorted(index for folder in folders for index in self._by_folder.get(folder, ())):
            rule = self._rules[index]
            if rule.pattern is None or rule.pattern.matches(path):
                return rule
        return None


def read_rules(tree: Tree, problems: list[Problem]) -> SopsRules:
    if SOPS_CONFIG not in tree.files:
        return SopsRules(exists=False)
    found: list[Problem] = []
    rules = []
    try:
        for value, place in _listed_rules(read_text(tree, SOPS_CONFIG), found):
            try:
                rules.append(_read_rule(value, place))
            except Refusal as refusal:
                found.append(refusal.problem)
    except Refusal as refusal:
        found.append(refusal.problem)
    problems += found
    return SopsRules(faults=found) if found else SopsRules(rules)


def _listed_rules(text: str, problems: list[Problem]) -> list[tuple[Any, Place]]:
    if (start := text.find("AGE-SECRET-KEY-1")) >= 0:
        place = Place(SOPS_CONFIG, at=position_of(text, start))
        hint = "list its public key (age1…) instead; if this was ever pushed, make a new key"
        raise Refusal(Problem("plaintext-secret", "this is a private key", place, hint))
    document, found = parse_yaml(SOPS_CONFIG, text, True)
    problems += found
    if not isinstance(document, dict | None):
        refuse("the file must be a map", Place(SOPS_CONFIG), "list the rules under `creation_rules:`")
    if document and "creation_rules" not in document:
        as_map(document, ["creation_rules", "destination_rules", "stores"], Place(SOPS_CONFIG), "this file")
    return items_of(document or {}, "creation_rules", Place(SOPS_CONFIG))


def _read_rule(value: Any, place: Place) -> Rule:
    rule = as_map(value, _RULE_SETTINGS, place, "a creation rule")
    keys = read_rule_keys(rule, place)
    return Rule(place, _pattern(rule, place.child("path_regex")), keys, _why_unfit(rule, keys, place))


def _pattern(rule: dict[str, Any], place: Place) -> PathPattern | None:
    text = as_text(rule.get("path_regex"), place)
    try:
        return PathPattern(text) if text else None
    except ValueError:
        hint = r"sops reads it as RE2, which has no look-around; for the glob *.sops.yaml write \.sops\.yaml$"
        refuse("`path_regex` is not a valid regular expression", place, hint)


def _why_unfit(rule: dict[str, Any], keys: KeySet, place: Place) -> Problem | None:
    if not all(keys.groups):
        message = "this rule covers a secrets file, but it or one of its key groups lists no key"
        return Problem("invalid-sops-config", message, place, "add a public key, such as `age: age1…`")
    for name in PARTIAL_SETTINGS:
        if is_partial(name, rule.get(name)):
            message = f"this rule covers a secrets file, and `{name}` can leave values unprotected"
            hint = "remove it, or put a rule without it first; then run `profile-compiler secrets rekey`"
            return Problem("invalid-sops-config", message, place.key_of(name), hint)
    return None
