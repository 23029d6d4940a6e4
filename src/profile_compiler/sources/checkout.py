"""The working tree as git sees it: a file that a sparse checkout leaves out is not removed."""

import os
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from profile_compiler.sources.git import Entry, content_of, no_submodule
from profile_compiler.sources.git_calls import Git
from profile_compiler.sources.tree import WorkingTree, is_source


class CheckoutTree(WorkingTree):
    def __init__(self, root: Path) -> None:
        super().__init__(root)
        self._git = Git(root)
        self._left_out = dict(self._read_index())

    def _read_index(self) -> list[tuple[str, Entry]]:
        """The files that git skips and the disk lacks, and the submodules that are not checked out."""
        found = []
        for line in os.fsdecode(self._git.run("ls-files", "-z", "-t", "--stage")).split("\0")[:-1]:
            facts, _, path = line.partition("\t")
            tag, mode, name, _ = facts.split()
            entry = Entry(mode, name)
            if tag == "S" or entry.is_submodule:
                found.append((path, entry))
        return [(path, entry) for path, entry in found if self._is_absent(path, entry)]

    def _is_absent(self, path: str, entry: Entry) -> bool:
        return not os.path.lexists(self.root / path / (".git" if entry.is_submodule else ""))

    @cached_property
    def files(self) -> Mapping[str, bool]:
        left_out = ((path, entry) for path, entry in self._left_out.items() if not entry.is_submodule)
        listed = {path: entry.is_link for path, entry in left_out if is_source(path)}
        return {**listed, **WorkingTree(self.root).files}

    @cached_property
    def _source_blobs(self) -> Mapping[str, bytes | None]:
        return self._git.blobs(entry.id for path, entry in self._left_out.items() if path in self.files)

    def read(self, path: str) -> bytes | None:
        entry = self._left_out.get(path)
        if entry and not entry.is_submodule:
            blobs = self._source_blobs if path in self.files else self._git.blobs([entry.id])
            return content_of(path, entry, blobs)
        if (content := super().read(path)) is None:
            for folder in map(Path.as_posix, Path(path).parents):
                if folder in self._left_out:
                    raise no_submodule(folder)
        return content
