"""The sources as they were at a git revision."""

import hashlib
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from profile_compiler.diagnostics import Failure, OutsideError, Refusal
from profile_compiler.sources.git_calls import Git
from profile_compiler.sources.tree import LISTED_FOLDERS, ROOT_FILES, is_source, link_problem, size_problem
from profile_compiler.traversal import grouped

_SOURCE_EXTENSIONS = (".yaml", ".yml", ".json")


class Entry(NamedTuple):
    mode: str
    id: str

    @property
    def is_link(self) -> bool:
        return self.mode == "120000"

    @property
    def is_submodule(self) -> bool:
        return self.mode == "160000"

    def holds(self, content: bytes) -> bool:
        digest = hashlib.sha1 if len(self.id) == 40 else hashlib.sha256
        return digest(b"blob %d\0%b" % (len(content), content)).hexdigest() == self.id


def list_entries(git: Git, commit: str, paths: Iterable[str]) -> dict[str, Entry]:
    entries = {}
    for line in os.fsdecode(git.run("ls-tree", "-z", "-r", commit, "--", *paths)).split("\0")[:-1]:
        facts, _, path = line.partition("\t")
        mode, _, name = facts.split()
        entries[path] = Entry(mode, name)
    return entries


def content_of(path: str, entry: Entry, blobs: Mapping[str, bytes | None]) -> bytes:
    if entry.is_link:
        raise Refusal(link_problem(path))
    if (content := blobs[entry.id]) is None:
        raise Refusal(size_problem(path))
    return content


def no_submodule(folder: str) -> OutsideError:
    cause = f"{folder} is a git submodule that is not checked out, or lacks the commit that is needed"
    return OutsideError(f"{cause}; run `git submodule update --init`, and fetch it")


def submodule_tree(root: Path, folder: str, entry: Entry) -> "GitTree":
    try:
        return GitTree(root / folder, entry.id)
    except Failure:
        raise no_submodule(folder) from None


def _batch_of(path: str) -> str:
    """An agent's profiles are needed together or not at all."""
    top, _, rest = path.partition("/")
    folder, _, name = rest.partition("/")
    is_profile = top == "profiles" and not folder.startswith("_") and not name.startswith("_agent.")
    return folder if is_profile else ""


class GitTree:
    """It is empty at a revision from before `root` existed. It holds no process, so it survives a fork."""

    def __init__(self, root: Path, revision: str) -> None:
        self._git = Git(root)
        self.commit = self._git.commit(revision)
        self._blobs: dict[str, bytes | None] = {}
        self._submodules: dict[str, GitTree] = {}

    @cached_property
    def _listed(self) -> Mapping[str, Entry]:
        return list_entries(self._git, self.commit, (*LISTED_FOLDERS, *ROOT_FILES))

    @cached_property
    def entries(self) -> Mapping[str, Entry]:
        entries = self._listed
        for path, entry in entries.items():
            if entry.is_submodule and is_source(path):
                raise OutsideError(f"{path} is a git submodule, whose files cannot be read at a revision")
        return {path: entry for path, entry in entries.items() if not entry.is_submodule}

    @cached_property
    def files(self) -> Mapping[str, bool]:
        files = {path: entry.is_link for path, entry in self.entries.items()}
        for folder in self._listed.keys() - self.entries.keys():
            with suppress(Failure):  # That it is not checked out matters only once a file of it is read.
                inside = self._submodule(folder, self._listed[folder])._everything
                files |= {f"{folder}/{path}": entry.is_link for path, entry in inside.items()}
        return files

    @cached_property
    def _batches(self) -> Mapping[str, list[str]]:
        sources = (path for path in self.entries if path.endswith(_SOURCE_EXTENSIONS) and is_source(path))
        return grouped(sources, _batch_of)

    @cached_property
    def _everything(self) -> Mapping[str, Entry]:
        return list_entries(self._git, self.commit, ["."])

    def entry(self, path: str) -> Entry | None:
        """Of any file, such as a prompt; or of the link that is on the way to it."""
        if path in self.entries or path in ROOT_FILES:
            return self.entries.get(path)
        inside = PurePosixPath(path)
        for folder in inside.parents:
            if (entry := self._everything.get(str(folder))) and entry.is_link:
                return entry
        if within := self._within_submodule(path):
            return within[0].entry(within[1])
        entry = self._everything.get(str(inside))
        return None if entry is None or entry.is_submodule else entry

    def _within_submodule(self, path: str) -> "tuple[GitTree, str] | None":
        """The submodule that holds a file, at the commit that this revision names, and the path there."""
        for folder in () if is_source(path) else map(str, PurePosixPath(path).parents):
            if (entry := self._everything.get(folder)) and entry.is_submodule:
                return self._submodule(folder, entry), path.removeprefix(f"{folder}/")
        return None

    def _submodule(self, folder: str, entry: Entry) -> "GitTree":
        if folder not in self._submodules:
            self._submodules[folder] = submodule_tree(self._git.root, folder, entry)
        return self._submodules[folder]

    def read(self, path: str) -> bytes | None:
        if within := self._within_submodule(path):
            return within[0].read(within[1])
        if (entry := self.entry(path)) is None:
            return None
        if entry.id not in self._blobs:
            self.fetch([path, *(self._batches.get(_batch_of(path), ()) if path in self.entries else ())])
        return content_of(path, entry, self._blobs)

    def fetch(self, paths: Iterable[str]) -> None:
        """Reads these files now, so that reading them later does not bring their neighbours too."""
        own = (path for path in paths if path in self.entries or not self._within_submodule(path))
        ids = {entry.id for path in own if (entry := self.entry(path)) and entry.id not in self._blobs}
        if ids:
            self._blobs |= self._git.blobs(ids)
