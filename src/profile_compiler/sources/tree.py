"""Where files come from: the working tree, or a view of another tree with some files changed."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Protocol

from profile_compiler.diagnostics import OutsideError, Place, Problem, Refusal, RequestError
from profile_compiler.report import wording

MAX_FILE_BYTES = 10 * 1024 * 1024
_FIRST_READ_BYTES = 64 * 1024
SOURCE_FOLDERS = ("profiles", "schemas")
# Its files are listed so that a change to one is seen, but only those that a source names are read.
PROMPTS = "prompts"
LISTED_FOLDERS = (*SOURCE_FOLDERS, PROMPTS)
SETTINGS_FILES = ("profile-compiler.yaml", "profile-compiler.yml")
SOPS_CONFIG = ".sops.yaml"
ROOT_FILES = (*SETTINGS_FILES, SOPS_CONFIG)


class Tree(Protocol):
    """Paths are from the repository's root, with forward slashes."""

    @property
    def files(self) -> Mapping[str, bool]:
        """Each of ROOT_FILES and each file under LISTED_FOLDERS, with whether it is a symbolic link."""

    def read(self, path: str) -> bytes | None:
        """Any file of the repository, or None. Raises Refusal for a link or a file over the limit."""


def link_problem(path: str) -> Problem:
    return Place(path, at=(1, 1)).error("symlink.link")


def size_problem(path: str) -> Problem:
    return Place(path, at=(1, 1)).error("limit-exceeded.file-size")


class WorkingTree:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._prefix = f"{root}{os.sep}"

    @cached_property
    def files(self) -> Mapping[str, bool]:
        found: dict[str, bool] = {}
        folders = [""]
        while folders:
            folder = folders.pop()
            try:
                entries = list(os.scandir(self._prefix + folder))
            except OSError as error:
                raise OutsideError(f"cannot list {folder or self.root}: {error.strerror}") from None
            for entry in entries:
                if not folder and entry.name not in LISTED_FOLDERS + ROOT_FILES:
                    continue
                if entry.is_dir(follow_symlinks=False):
                    folders.append(f"{folder}{entry.name}/")
                elif entry.is_symlink() or entry.is_file():
                    found[folder + entry.name] = entry.is_symlink()
        return found

    def read(self, path: str) -> bytes | None:
        is_link = self.files.get(path)
        if is_link is None:
            inside = Path(path)
            is_link = any((self.root / part).is_symlink() for part in (inside, *inside.parents[:-1]))
        if is_link:
            raise Refusal(link_problem(path))
        try:
            if path not in self.files and not os.path.isfile(self._prefix + path):
                return None
            return _read_within_limit(self._prefix + path, path)
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise OutsideError(f"cannot read {path}: {error.strerror}") from None


def _read_within_limit(file: str, path: str) -> bytes:
    """Not with `open`, which makes twice as many system calls."""
    descriptor = os.open(file, os.O_RDONLY | getattr(os, "O_BINARY", 0))
    try:
        content = b""
        while more := os.read(descriptor, len(content) + _FIRST_READ_BYTES):
            if len(content := content + more) > MAX_FILE_BYTES:
                raise Refusal(size_problem(path))
        return content
    finally:
        os.close(descriptor)


class PinnedTree(WorkingTree):
    """Gives each file as it was when first read, whatever happens on the disk afterwards."""

    def __init__(self, root: Path) -> None:
        super().__init__(root)
        self._contents: dict[str, bytes | None] = {}

    def read(self, path: str) -> bytes | None:
        if path not in self._contents:
            self._contents[path] = super().read(path)
        return self._contents[path]


class ReadAhead:
    """Another tree, with some of its files in memory until they are asked for."""

    def __init__(self, base: Tree, paths: Iterable[str]) -> None:
        self._base, self.files = base, base.files
        self._contents: dict[str, bytes | None] = {}
        for path in paths:
            with suppress(Refusal):  # It comes again when the file is asked for.
                self._contents[path] = base.read(path)

    def read(self, path: str) -> bytes | None:
        return self._contents.pop(path) if path in self._contents else self._base.read(path)


class EditedTree:
    """Another tree as it would be after some writes. A content of None removes the file."""

    def __init__(self, base: Tree, changes: Mapping[str, bytes | None]) -> None:
        self._base = base
        self._changes = changes

    @cached_property
    def files(self) -> Mapping[str, bool]:
        files = dict(self._base.files)
        for path, content in self._changes.items():
            if content is None:
                files.pop(path, None)
            elif is_source(path) or path.startswith(f"{PROMPTS}/"):
                files[path] = False
        return files

    def read(self, path: str) -> bytes | None:
        if path not in self._changes:
            return self._base.read(path)
        if len(self._changes[path] or b"") > MAX_FILE_BYTES:
            raise Refusal(size_problem(path))
        return self._changes[path]


def existing(tree: Tree, path: str) -> bytes | None:
    """What a file holds that may be about to be written. No write may go through a symbolic link."""
    try:
        return tree.read(path)
    except Refusal as refusal:
        raise RequestError(f"cannot write {path}: {wording.message(refusal.problem)}") from None


def is_source(path: str) -> bool:
    """Whether it lies where the compiler looks for sources."""
    return path in ROOT_FILES or path.partition("/")[0] in SOURCE_FOLDERS


def is_root(folder: Path) -> bool:
    has_settings = any((folder / name).is_file() for name in SETTINGS_FILES)
    return has_settings or all((folder / name).is_dir() for name in SOURCE_FOLDERS)


def checkout_of(root: Path) -> Path | None:
    """The top of the git checkout that holds a folder."""
    return next((folder for folder in (root, *root.parents) if (folder / ".git").exists()), None)


def find_root(start: Path) -> Path:
    """The nearest repository at or above a folder. One that lacks its schemas is still found."""
    folders = [start, *start.parents]
    for folder in folders:
        if is_root(folder):
            return folder
    for folder in folders:
        if any(
            (folder / name).is_dir() and (folder == start or start.is_relative_to(folder / name))
            for name in SOURCE_FOLDERS
        ):
            return folder
    raise OutsideError(
        f"{start} is not in a profiles repository: it has no profiles/ and schemas/ folders, nor does any "
        "folder above it. Start one with `profile-compiler init`, or name one with -C"
    )
