"""Changes that belong to no one agent: the settings, and who can decrypt what."""

from collections.abc import Collection, Iterator

from pydantic import BaseModel

from profile_compiler.diagnostics import Place
from profile_compiler.diff.findings import Cause, Finding, action_between
from profile_compiler.diff.model import Action, Value
from profile_compiler.project.project import Project
from profile_compiler.sops.files import read_secrets_file
from profile_compiler.sops.model import SecretsFile
from profile_compiler.sops.rules import SopsRules
from profile_compiler.sops.tampering import was_edited_by_hand
from profile_compiler.sources.models import Company
from profile_compiler.sources.tree import SOPS_CONFIG
from profile_loader._shared import identity


def _setting(project: Project, *path: str | int, is_old: bool = False) -> Cause:
    return Cause(Place(project.reader.settings_path or "", path, key=True), is_old)


def _plain(setting: object) -> object:
    return setting.model_dump(exclude_none=True) if isinstance(setting, BaseModel) else setting


def settings_findings(before: Project, after: Project) -> Iterator[Finding]:
    old, new = before.settings, after.settings
    for index, name in enumerate(new.environments):
        if name not in old.environments:
            yield Finding("environment", "added", name, cause=_setting(after, "environments", index))
    for index, name in enumerate(old.environments):
        if name not in new.environments:
            cause = _setting(before, "environments", index, is_old=True)
            yield Finding("environment", "removed", name, cause=cause, is_risky=True)
    for name in (new.companies or {}) | (old.companies or {}):
        yield from company_findings(before, after, name)
    for key in ("only_listed_companies", "key_order", "loaders"):
        if len(set(values := [Value.of(_plain(getattr(each, key))) for each in (old, new)])) > 1:
            cause = (
                _setting(after, key) if key in new.model_fields_set else _setting(before, key, is_old=True)
            )
            yield Finding(
                "setting", "changed", key, "", values[0], values[1], cause, key == "only_listed_companies"
            )
    for name, integration in new.external_integrations.items():
        if (was := old.external_integrations.get(name)) and set(was.public) != set(integration.public):
            is_looser = not set(integration.public) <= set(was.public)
            fields = Value.of(was.public), Value.of(integration.public)
            cause = _setting(after, "external_integrations", name, "public")
            subject = f"external_integrations.{name}.public"
            yield Finding("setting", "changed", subject, "", *fields, cause, is_looser)


def company_findings(before: Project, after: Project, name: str) -> Iterator[Finding]:
    old, new = ((project.settings.companies or {}).get(name) for project in (before, after))

    def cause(key: str) -> Cause:
        if new is not None and (old is None or key in new.model_fields_set):
            return _setting(after, "companies", name, key)
        return _setting(before, "companies", name, key, is_old=True)

    if old is None or new is None:
        is_refused = (old is not None and after.settings.only_listed_companies) or (old and not old.active)
        if old is not new:
            yield Finding(
                "company", action_between(old, new), name, cause=cause(""), is_risky=bool(is_refused)
            )
    if new is not None and (old is None or old.active) != new.active:
        action: Action = "switched-on" if new.active else "switched-off"
        yield Finding("company", action, name, cause=cause("active"), is_risky=True)
    if old is not None and new is not None and identity(old.id or "") != identity(new.id or ""):
        yield Finding("company", "changed", name, "id", _id(old), _id(new), cause("id"), True)


def _id(company: Company) -> Value | None:
    return Value.of(company.id) if company.id else None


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
        was = set(old.recipients if old and old.recipients else rule.keys.names() if rule else ())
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
