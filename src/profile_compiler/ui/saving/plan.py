"""An edit of some files and secrets, before anything is encrypted or written."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from profile_compiler.diagnostics import RequestError
from profile_compiler.project.changeset import Changeset
from profile_compiler.sources.text import decode
from profile_compiler.sources.tree import PROMPTS, SETTINGS_FILES, existing
from profile_compiler.sources.yaml.edit import edit_yaml
from profile_compiler.sources.yaml.values import TextShape, parse_yaml
from profile_compiler.ui.snapshot import Snapshot
from profile_loader._shared import canonical, clone

_ONLY_COMPANIES = "Of the settings, only `companies` can be changed from here."


class SecretsEdit(NamedTuple):
    owner: str | None
    # None removes one.
    entries: dict[str, str | None]


class Plan:
    """A file that changes on disk after the plan has read it is not overwritten."""

    def __init__(self, root: Path, before: Snapshot) -> None:
        self.root, self.before = root, before
        self.changeset = Changeset.open(root)
        self.changeset.tree.files = before.tree.files  # Listing them again is slow, and could differ.
        self.files: dict[str, bytes | None] = {}
        self.secrets: dict[str, SecretsEdit] = {}

    def read(self, path: str) -> bytes | None:
        return self.files[path] if path in self.files else self.found(path)

    def found(self, path: str) -> bytes | None:
        check_writable(self.root, path)
        return existing(self.changeset.tree, path)

    def write(self, path: str, content: bytes | None) -> None:
        """None removes the file. For a secrets file, that starts it afresh."""
        if path in SETTINGS_FILES:
            raise RequestError(_ONLY_COMPANIES)
        self._put(path, content)

    def _put(self, path: str, content: bytes | None) -> None:
        self.files[path] = content
        if content == self.found(path):
            del self.files[path]

    @contextmanager
    def editing(self, path: str, as_text: TextShape) -> Iterator[dict[str, Any]]:
        """A YAML file's data, to be changed in place. Its other lines stay as they were typed."""
        content = self.read(path) or b""
        original = parse_yaml(path, decode(path, content), as_text)[0] or {}
        yield (data := clone(original))
        if path in SETTINGS_FILES and data | {"companies": None} != original | {"companies": None}:
            raise RequestError(_ONLY_COMPANIES)
        if canonical(data) != canonical(original):
            self._put(path, edit_yaml(path, content, {(): data}, as_text))

    def set_secret(self, path: str, owner: str | None, name: str, value: str | None) -> None:
        """`owner` is the company whose secrets file it is. A value of None removes the secret."""
        self.found(path)
        self.secrets.setdefault(path, SecretsEdit(owner, {})).entries[name] = value

    @property
    def paths(self) -> list[str]:
        return list(self.files | self.secrets)


def check_writable(root: Path, path: str) -> None:
    parts = PurePosixPath(path).parts
    is_ours = parts[:1] in (("profiles",), (PROMPTS,)) or path in SETTINGS_FILES
    if not is_ours or ".." in parts or "\\" in path:
        raise RequestError(f"`{path}` is not under profiles/ or prompts/, so it cannot be written from here.")
    if any(root.joinpath(*parts[: depth + 1]).is_symlink() for depth in range(len(parts))):
        raise RequestError(f"`{path}` lies behind a symbolic link, so it cannot be written from here.")
