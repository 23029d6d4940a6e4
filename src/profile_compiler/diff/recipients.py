"""Who can decrypt what."""

from collections.abc import Collection, Iterator

from profile_compiler.diagnostics import Place
from profile_compiler.diff.findings import Cause, Finding
from profile_compiler.diff.model import Action, Value
from profile_compiler.project.project import Project
from profile_compiler.sops.files import read_secrets_file
from profile_compiler.sops.model import SecretsFile
from profile_compiler.sops.rules import SopsRules
from profile_compiler.sops.tampering import was_edited_by_hand
from profile_compiler.sources.tree import SOPS_CONFIG


def _secrets_files(project: Project, paths: Collection[str]) -> dict[str, SecretsFile]:
    layout = project.layout
    folders = (*layout.agents.values(), layout.shared, layout.integrations)
    listed = (path for folder in folders for by_env in folder.secrets.values() for path in by_env.values())
    rules = project.reader.sops_rules
    return {path: read_secrets_file(project.tree, path, None, rules, []) for path in listed if path in paths}


def recipient_findings(before: Project, after: Project, changed: Collection[str]) -> Iterator[Finding]:
    """Also files edited by hand. A new file counts against the keys that the base would have given it."""
    olds, news = _secrets_files(before, changed), _secrets_files(after, changed)
    by_ciphertext = {text: file for file in olds.values() for text in file.entries.values()}
    files: dict[tuple[Action, str], list[str]] = {}
    for path, new in sorted(news.items()):
        moved = (by_ciphertext[text] for text in new.entries.values() if text in by_ciphertext)
        old = olds.get(path) or next(moved, None)
        if old is not None and was_edited_by_hand(old, new):
            yield Finding(
                "secret", "changed", path, "mac", cause=Cause(Place(path, at=(1, 1))), is_risky=True
            )
        rule = before.reader.sops_rules.rule_for(path)
        was = set(old.recipients if old else ()) or set(rule.keys.names() if rule else ())
        for key in was ^ set(new.recipients):
            files.setdefault(("removed" if key in was else "added", key), []).append(path)
    if SOPS_CONFIG in changed:
        yield from _thresholds(before, after, sorted(news))
        for was, now in _key_lists(before.reader.sops_rules, after.reader.sops_rules):
            for key in was ^ now:
                files.setdefault(("removed" if key in was else "added", key), [])
    for (action, key), paths in sorted(files.items()):
        holder, other = (after, before) if action == "added" else (before, after)
        cause = _key_line(holder, other, key, is_old=action == "removed")
        yield Finding("recipient", action, key, cause=cause, is_risky=action == "added", others=tuple(paths))


def _key_lists(old: SopsRules, new: SopsRules) -> Iterator[tuple[set[str], set[str]]]:
    """All the keys, and then each rule's: a rule with no file yet decides who opens the first."""
    yield set(old.named_keys.names()), set(new.named_keys.names())
    for pattern in old.keys_by_pattern.keys() & new.keys_by_pattern.keys():
        yield set(old.keys_by_pattern[pattern].names()), set(new.keys_by_pattern[pattern].names())


def _thresholds(before: Project, after: Project, paths: list[str]) -> Iterator[Finding]:
    found: dict[tuple[int, int, Place], list[str]] = {}
    for path in paths:
        old, new = (project.reader.sops_rules.rule_for(path) for project in (before, after))
        if old and new and old.keys.threshold != new.keys.threshold:
            found.setdefault((old.keys.threshold, new.keys.threshold, new.place), []).append(path)
    for (was, now, place), files in found.items():
        values = Value.of(was), Value.of(now)
        cause = Cause(place.key_of("shamir_threshold"))
        yield Finding("setting", "changed", "shamir_threshold", "", *values, cause, now < was, tuple(files))


def _config_lines(project: Project) -> list[bytes]:
    if project.tree.files.get(SOPS_CONFIG) is not False or project.reader.sops_rules.faults:
        return []
    return (project.tree.read(SOPS_CONFIG) or b"").splitlines()


def _key_line(project: Project, other: Project, key: str, *, is_old: bool) -> Cause | None:
    """A rule may name a key inside a longer string, so its line is found by text."""
    lines, unedited = _config_lines(project), set(_config_lines(other))
    if not lines:
        return None
    wanted = max(key.split(), key=len).encode()
    numbers = [number for number, line in enumerate(lines, 1) if wanted in line] or [1]
    number = next((number for number in numbers if lines[number - 1] not in unedited), numbers[0])
    return Cause(Place(SOPS_CONFIG, at=(number, 1)), is_old)
