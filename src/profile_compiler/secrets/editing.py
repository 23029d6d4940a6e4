"""Setting and removing one secret. Whatever is refused or fails leaves the file as it was."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal
from unicodedata import normalize

from profile_compiler.diagnostics import (
    InvalidSources,
    OutsideError,
    Problem,
    Refusal,
    RequestError,
    did_you_mean,
    listing,
)
from profile_compiler.project.changeset import Changeset
from profile_compiler.project.project import Project
from profile_compiler.report import wording
from profile_compiler.secrets.decrypt import GET_A_KEY, Outcome, open_file
from profile_compiler.secrets.repository import SECRETS_SUFFIX, Repository
from profile_compiler.secrets.values import ValueChecker
from profile_compiler.sops import calls as sops_calls
from profile_compiler.sops.files import read_secrets_file
from profile_compiler.sops.model import SecretsFile
from profile_compiler.sources.layout import company_of, stem_of
from profile_compiler.sources.tree import EditedTree, WorkingTree


class NoKeyHere(OutsideError):
    """No private key at hand opens the file."""


@dataclass(frozen=True, slots=True)
class Edit:
    path: str
    name: str
    result: Literal["set", "unchanged", "removed", "deleted"]
    # The other entries of a file that was started afresh.
    dropped: tuple[str, ...] = ()


def set_secret(
    root: Path, path: str, name: str, value: str, *, replace: bool = False, interactive: bool = False
) -> Edit:
    """`path` is from the root. With `interactive`, sops may ask for a key's passphrase."""
    return Setting(root, path, name, replace=replace, interactive=interactive).apply(value)


class Setting:
    """Making one checks all that needs no value, so that nobody types a secret in vain."""

    def __init__(self, root: Path, path: str, name: str, *, replace: bool, interactive: bool) -> None:
        sops_calls.check_name(name)
        self._changeset = Changeset.open(root)
        self._repository, exists = _repository_for(self._changeset.tree, path)
        self._path, self._name, self._interactive = path, name, interactive
        _require_secret_name(self._repository, path, name)
        self._file: SecretsFile | None = None
        self._entries: dict[str, str] = {}
        self._dropped: tuple[str, ...] = ()
        if exists and not replace:
            project, owner = self._repository.project, self._repository.owner_of(path)
            self._file = _editable(project, path, owner)
            self._entries = _open(project, self._file, owner, interactive)
        else:
            sops_calls.require_rule(self._repository.rules, path)
            old = self._repository.read(path)[0].entries
            self._dropped = tuple(other for other, ciphertext in old.items() if ciphertext and other != name)

    def apply(self, value: str) -> Edit:
        path, name = self._path, self._name
        sops_calls.check_value(name, value)
        content = self._encrypt(value)
        self._check(content, value)
        if self._file is not None and content == self._file.text.encode():
            return Edit(path, name, "unchanged")
        self._changeset.plus({path: content}).write()
        return Edit(path, name, "set", self._dropped)

    def _encrypt(self, value: str) -> bytes:
        root, path, name, file = self._repository.root, self._path, self._name, self._file
        if file is None:
            return sops_calls.encrypt_entries(root, path, {name: value}, self._repository.owner_of(path))
        if self._entries.get(name) == value:
            return file.text.encode()
        return sops_calls.with_entry(root, path, file.text, name, value, interactive=self._interactive)

    def _check(self, content: bytes, value: str) -> None:
        repository, path, name = self._repository, self._path, self._name
        after = repository.project.after({path: content})
        agent = repository.homes[path].agent
        problems = _blocking(repository.read(path, content)[1])
        problems += ValueChecker(after, [agent] if agent else None).check(path, {name: value})
        if problems:
            raise _refusal(after, path, problems)


def unset_secret(root: Path, path: str, name: str, *, interactive: bool = False) -> Edit:
    """The file goes with its last entry."""
    sops_calls.check_name(name)
    changeset = Changeset.open(root)
    repository, exists = _repository_for(changeset.tree, path)
    if not exists:
        raise RequestError(f"{path} does not exist")
    project, owner = repository.project, repository.owner_of(path)
    file = _editable(project, path, owner)
    if name not in file.entries:
        names = [other for other, ciphertext in file.entries.items() if ciphertext]
        hint = did_you_mean(name, names) or f"it holds {listing(names) or 'none'}"
        raise RequestError(f"{path} has no entry of that name; {hint}")
    _open(project, file, owner, interactive)
    if len(file.entries) == 1:
        changeset.plus({path: None}).write()
        return Edit(path, name, "deleted")
    content = sops_calls.without_entry(root, path, file.text, name, interactive=interactive)
    changeset.plus({path: content}).write()
    return Edit(path, name, "removed")


def with_entries(
    root: Path, project: Project, path: str, owner: str | None, entries: Mapping[str, str | None]
) -> bytes | None:
    """What a secrets file would hold with these set, or with None removed. No file is left empty."""
    values = {name: value for name, value in entries.items() if value is not None}
    if path not in project.tree.files:
        return sops_calls.encrypt_new(root, path, values, owner) if values else None
    file = _editable(project, path, owner)
    if not values and file.entries.keys() <= entries.keys():
        return None
    held, text = _open(project, file, owner, False), file.text
    for name, value in values.items():
        sops_calls.check_name(name)
        sops_calls.check_value(name, value)
        text = sops_calls.with_entry(root, path, text, name, value, interactive=False).decode()
    for name in (entries.keys() - values.keys()) & held.keys():
        text = sops_calls.without_entry(root, path, text, name, interactive=False).decode()
    return text.encode()


def _repository_for(tree: WorkingTree, path: str) -> tuple[Repository, bool]:
    """A repository in which the file has its place, even if it is new; and whether it exists."""
    parts = path.split("/")
    if parts[0] != "profiles" or ".." in parts:
        raise RequestError(f"{path} is not under profiles/; a secrets file lies beside its profile")
    if not SECRETS_SUFFIX.search(path):
        stem = stem_of(path)
        raise RequestError(
            f"name the secrets file: {stem}.sops.yaml, or {stem}.ENV.sops.yaml for one environment"
        )
    try:
        exists = tree.read(path) is not None
    except Refusal as refusal:
        raise RequestError(f"cannot use {path}: {wording.message(refusal.problem)}") from None
    company = company_of(normalize("NFC", "/".join(parts[2:])))
    repository = Repository(tree.root, tree if exists else EditedTree(tree, {path: b""}), company)
    if problem := repository.misplaced.get(path):
        raise RequestError(f"cannot use {path}: {wording.with_hint(problem)}")
    if path not in repository.homes:
        raise RequestError(f"cannot use {path}: it is ignored, or its folder is one that `validate` refuses")
    return repository, exists


def _require_secret_name(repository: Repository, path: str, name: str) -> None:
    """A name that nothing declares is not repeated: it may be the value."""
    project, (agent, folder, _) = repository.project, repository.homes[path]
    if "=" in name:
        raise RequestError("give only the name, and then the value at the prompt or on standard input")
    if folder is project.layout.integrations:
        return
    found = [project.common.schemas[agent]] if agent else list(project.common.schemas.values())
    schemas = [schema for schema in found if schema is not None]
    names = sorted({secret for schema in schemas for secret in schema.secret_patterns})
    if any(schema.secret(name) for schema in schemas):
        return
    if len(schemas) < len(found):
        raise RequestError("a schema is missing or broken, so the value cannot be checked; see `validate`")
    if any(name in schema.parameters for schema in schemas):
        raise RequestError(f"`{name}` is not a secret; add `x-secret: true` to it in the schema")
    hint = did_you_mean(name, names) or f"the parameters marked `x-secret` are: {listing(names) or 'none'}"
    raise RequestError(f"no schema for this file declares a secret of that name; {hint}")


def _blocking(problems: list[Problem]) -> list[Problem]:
    """An empty, nested or retyped value is what `set` and `unset` are the cure for."""
    return [problem for problem in problems if problem.code != "invalid-value"]


def _editable(project: Project, path: str, owner: str | None) -> SecretsFile:
    """A drifted file could send sops to any key service, and give the new value to a key that was removed."""
    rules = project.reader.sops_rules
    problems = list(rules.faults)
    file = read_secrets_file(project.tree, path, owner, rules, problems)
    if blocking := _blocking(problems):
        raise _refusal(project, path, blocking)
    return file


def _refusal(project: Project, path: str, problems: Iterable[Problem]) -> InvalidSources:
    diagnostics = project.locator.diagnose(problems, project.settings.environments)
    return InvalidSources(diagnostics, f"{path} was not changed")


def _open(project: Project, file: SecretsFile, owner: str | None, interactive: bool) -> dict[str, str]:
    opened = open_file(file.path, file.text, owner, interactive=interactive)
    if not isinstance(opened, Outcome):
        return opened
    if opened.problems:
        raise _refusal(project, file.path, opened.problems)
    afresh = "`secrets set --replace` needs no private key, and drops the file's other entries"
    raise NoKeyHere(f"no key here opens {file.path}\nhint: {GET_A_KEY}\nhint: {afresh}")
