"""The creation rules of the root's .sops.yaml: which keys each secrets file must have."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from profile_compiler.diagnostics import Place, Problem, Refusal, errors_in
from profile_compiler.sops.keys import PARTIAL_SETTINGS, KeySet, is_partial
from profile_compiler.sops.path_patterns import PathPattern
from profile_compiler.sops.rule_keys import read_rule_keys, read_threshold
from profile_compiler.sops.rule_settings import FILE, ignored_in, ignored_in_rule, items_of
from profile_compiler.sources.documents import read_text
from profile_compiler.sources.layout import SECRETS_ENDINGS
from profile_compiler.sources.text import position_of
from profile_compiler.sources.tree import SOPS_CONFIG, Tree
from profile_compiler.sources.yaml.values import parse_yaml

_NO_KEYS = KeySet((frozenset(),), 1)


@dataclass(frozen=True, slots=True)
class Rule:
    place: Place
    pattern: PathPattern | None
    keys: KeySet
    # Why the rule cannot serve a secrets file. It may still be right for other files of the repository.
    unfit: Problem | None
    # Mistakes that do not keep sops from using the other rules.
    flaws: Sequence[Problem]

    def matches(self, path: str) -> bool:
        return self.pattern is None or self.pattern.matches(path)


class SopsRules:
    def __init__(
        self, rules: Sequence[Rule] = (), *, exists: bool = True, faults: Sequence[Problem] = ()
    ) -> None:
        self.exists = exists
        self.faults = faults
        self._rules = rules
        self._for_windows = [rule for rule in rules if rule.pattern and rule.pattern.is_for_windows]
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
        """The first rule that matches; failing that, the first that does on Windows."""
        return self._first_match(path) or self.windows_rule_for(path)

    def _first_match(self, path: str) -> Rule | None:
        folders = {None, *path.split("/")}
        indexes = sorted(index for folder in folders for index in self._by_folder.get(folder, ()))
        return next((rule for index in indexes if (rule := self._rules[index]).matches(path)), None)

    def windows_rule_for(self, path: str) -> Rule | None:
        """A rule that matches only with backslashes, and comes before any that matches without."""
        rule = next((rule for rule in self._for_windows if rule.matches(path.replace("/", "\\"))), None)
        earlier = rule and self._first_match(path)
        return None if rule and earlier and earlier.place <= rule.place else rule

    def warnings(self, tree: Tree) -> Iterator[Problem]:
        """A flaw that makes a secrets file's rule unfit is left out: it is that file's error."""
        flaws = [flaw for rule in self._rules for flaw in rule.flaws]
        paths = sorted(filter(_is_secrets_file, tree.files)) if flaws or self._for_windows else []
        unfit = {rule.unfit for rule in map(self.rule_for, paths) if rule}
        yield from (flaw.as_warning() for flaw in flaws if flaw not in unfit)
        ambiguous = {rule.place: path for path in paths if (rule := self._rule_that_windows_changes(path))}
        for place, path in ambiguous.items():
            yield place.child("path_regex").warning("invalid-sops-config.windows-only", path=path)

    def _rule_that_windows_changes(self, path: str) -> Rule | None:
        windows, elsewhere = self.windows_rule_for(path), self._first_match(path)
        return windows if windows and elsewhere and windows.keys != elsewhere.keys else None


def _is_secrets_file(path: str) -> bool:
    return path.startswith("profiles/") and path.endswith(SECRETS_ENDINGS)


def read_rules(tree: Tree, problems: list[Problem]) -> SopsRules:
    if SOPS_CONFIG not in tree.files:
        return SopsRules(exists=False)
    found: list[Problem] = []
    listed = []
    try:
        for value, place in _listed_rules(read_text(tree, SOPS_CONFIG), found):
            try:
                listed.append(_read_rule(value, place))
            except Refusal as refusal:
                found.append(refusal.problem)
    except Refusal as refusal:
        found.append(refusal.problem)
    rules = SopsRules(faults=found) if found else SopsRules(listed)
    problems += [*found, *rules.warnings(tree)]
    return rules


def _listed_rules(text: str, problems: list[Problem]) -> list[tuple[Any, Place]]:
    top = Place(SOPS_CONFIG)
    if (start := text.find("AGE-SECRET-KEY-1")) >= 0:
        raise Place(SOPS_CONFIG, at=position_of(text, start)).refusal("plaintext-secret.private-key-in-rules")
    document, found = parse_yaml(SOPS_CONFIG, text, True)
    problems += found
    if not isinstance(document, dict | None):
        raise top.refusal("invalid-sops-config.not-rules")
    if document and "creation_rules" not in document:
        problems += errors_in(ignored_in(FILE, document, top))
    return items_of(document or {}, "creation_rules", top)


def _read_rule(rule: Any, place: Place) -> Rule:
    """sops reads a pattern only when a file gets that far, and keys only when the pattern matches."""
    flaws = list(ignored_in_rule(rule, place))
    threshold = read_threshold(rule, place)
    pattern, keys = None, _NO_KEYS
    try:
        pattern = _pattern(rule.get("path_regex"), place.child("path_regex"))
        keys = read_rule_keys(rule, threshold, place)
    except Refusal as refusal:
        flaws.append(refusal.problem)
    errors = (flaw for flaw in flaws if flaw.severity == "error")
    return Rule(place, pattern, keys, next(errors, None) or _why_unfit(rule, keys, place), flaws)


def _pattern(text: str | None, place: Place) -> PathPattern | None:
    try:
        return PathPattern(text) if text else None
    except ValueError:
        raise place.refusal("invalid-sops-config.regex") from None


def _why_unfit(rule: dict[str, Any], keys: KeySet, place: Place) -> Problem | None:
    if not all(keys.groups):
        return place.error("invalid-sops-config.no-key")
    for name in PARTIAL_SETTINGS:
        if is_partial(name, rule.get(name)):
            return place.key_of(name).error("invalid-sops-config.partial", name=name)
    return None
