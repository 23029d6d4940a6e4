"""The commits that touched some folders, and the files of each, from three calls to git."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from hashlib import sha256
from typing import NamedTuple

from profile_compiler.diagnostics import Refusal
from profile_compiler.project.dependencies import family_of
from profile_compiler.sources.git import Entry, content_of, list_entries, submodule_tree
from profile_compiler.sources.git_calls import Git
from profile_compiler.sources.tree import SETTINGS_FILES, Tree

# By path: the file in the parent and in the child. None where it is absent.
Step = Mapping[str, tuple[Entry | None, Entry | None]]


class Commit(NamedTuple):
    id: str
    # The nearest ancestors that touched the folders too.
    parents: tuple[str, ...]
    author: str
    date: str
    subject: str


class Listing:
    """The files of one commit, by family. It is moved from commit to commit, never built again."""

    def __init__(self, base: "Listing | None" = None) -> None:
        self._base = base
        self._families: dict[str, dict[str, Entry]] = {}
        self.submodules: dict[str, Entry] = dict(base.submodules) if base else {}

    def update(self, entries: Iterable[tuple[str, Entry | None]]) -> None:
        for path, entry in entries:
            self.submodules.pop(path, None)
            if entry and entry.is_submodule:
                self.submodules[path], entry = entry, None
            if (name := family_of(path)) not in self._families:
                self._families[name] = dict(self.family(path))
            if entry is None:
                self._families[name].pop(path, None)
            else:
                self._families[name][path] = entry

    def family(self, path: str) -> Mapping[str, Entry]:
        if (name := family_of(path)) in self._families:
            return self._families[name]
        return self._base.family(path) if self._base else {}


class _WorkingListing(Listing):
    """Reads only the files asked for, as `git status` would not. New content goes into `blobs`."""

    def __init__(self, tip: Listing, tree: Tree, blobs: dict[str, bytes | None]) -> None:
        super().__init__(tip)
        self._tree, self._blobs = tree, blobs

    def family(self, path: str) -> Mapping[str, Entry]:
        name, committed = family_of(path), super().family(path)
        near = (each for each in self._tree.files if name in each.casefold()) if name else SETTINGS_FILES
        listed = (each for each in near if family_of(each) == name)
        entries = {each: self._entry(each, committed.get(each)) for each in {path, *committed, *listed}}
        return {each: entry for each, entry in sorted(entries.items()) if entry}

    def _entry(self, path: str, committed: Entry | None) -> Entry | None:
        try:
            content = self._tree.read(path)
        except Refusal:
            return committed
        if content is None:
            return None
        if committed and committed.holds(content):
            return committed
        self._blobs[name := f"uncommitted {sha256(content).hexdigest()}"] = content
        return Entry("100644", name)


class Commits:
    def __init__(self, git: Git, tip: str, paths: Sequence[str]) -> None:
        self._git, self._paths = git, paths
        # Newest first, and no parent before its children.
        self.by_id = {commit.id: commit for commit in self._list(tip)}
        self._steps = dict(self._read_steps())
        newest = list_entries(git, tip, paths)
        self._tip, self._at_tip = Listing(), set(newest)
        self._tip.update(newest.items())
        self._versions: dict[str, set[str]] = {}
        for step in self._steps.values():
            for path, entries in step.items():
                ids = (entry.id for entry in entries if entry and not entry.is_submodule)
                self._versions.setdefault(path, set()).update(ids)
        self._blobs: dict[str, bytes | None] = {}
        self._in_submodule = cache(self._read_submodule)

    def _list(self, tip: str) -> Iterator[Commit]:
        options = "--date-order", "--parents", "--full-history", "--encoding=UTF-8", "--format=%aN%n%aI%n%s."
        lines = (
            self._git.run("rev-list", *options, tip, "--", *self._paths).decode(errors="replace").split("\n")
        )
        for header, author, date, subject in zip(*[iter(lines)] * 4, strict=False):
            _, name, *parents = header.split()
            yield Commit(name, tuple(parents), author, date, subject[:-1])

    def _read_steps(self) -> Iterator[tuple[tuple[str, str], Step]]:
        edges = [(commit.id, parent) for commit in self.by_id.values() for parent in commit.parents]
        given = "".join(f"{child} {parent}\n" for child, parent in edges).encode()
        options = "--stdin", "--always", "-r", "-z", "--raw", "--no-renames", "--no-abbrev", "--relative"
        fields = iter(
            os.fsdecode(self._git.run("diff-tree", *options, "--", *self._paths, given=given)).split("\0")
        )
        steps: list[dict[str, tuple[Entry | None, Entry | None]]] = []
        for field in filter(None, fields):
            if field.startswith(":"):
                old_mode, new_mode, old, new, _ = field[1:].split()
                steps[-1][next(fields)] = _entry(old_mode, old), _entry(new_mode, new)
            else:
                steps.append({})
        return zip(edges, steps, strict=True)

    def at_tip(self) -> Listing:
        return Listing(self._tip)

    def in_working_tree(self, tree: Tree) -> Listing:
        return _WorkingListing(self._tip, tree, self._blobs)

    def every_path(self) -> list[str]:
        """The files of all the commits."""
        return sorted(self._at_tip | self._versions.keys())

    def ever_had(self, path: str) -> bool:
        family = family_of(path)
        return any(family_of(known) == family for known in self._versions)

    def removed(self) -> list[str]:
        """The files that some commit had, and the tip has not."""
        return [path for path in self._versions if path not in self._tip.family(path)]

    def walk(self) -> Iterator[tuple[str, str | None, Step, Listing]]:
        """Each commit once: the child that it was reached from, how the two differ, and its own files."""
        listing, tip = self.at_tip(), next(iter(self.by_id), None)
        if tip is None:
            return
        yield tip, None, {}, listing
        seen = {tip}
        trail: list[tuple[str, Iterator[str], Step]] = [(tip, iter(self.by_id[tip].parents), {})]
        while trail:
            child, parents, step = trail[-1]
            if (parent := next((parent for parent in parents if parent not in seen), None)) is None:
                listing.update((path, new) for path, (_, new) in step.items())
                trail.pop()
                continue
            step = self._steps[child, parent]
            listing.update((path, old) for path, (old, _) in step.items())
            seen.add(parent)
            trail.append((parent, iter(self.by_id[parent].parents), step))
            yield parent, child, step, listing

    def entry(self, listing: Listing, path: str) -> Entry | None:
        """Of a file that a profile names, which may lie in a submodule."""
        for folder, commit in listing.submodules.items():
            if path.startswith(f"{folder}/"):
                return self._in_submodule(folder, commit, path.removeprefix(f"{folder}/"))
        return listing.family(path).get(path)

    def _read_submodule(self, folder: str, commit: Entry, path: str) -> Entry | None:
        tree = submodule_tree(self._git.root, folder, commit)
        if (entry := tree.entry(path)) and not entry.is_link:
            self._blobs |= Git(self._git.root / folder).blobs([entry.id])
        return entry

    def read(self, path: str, entry: Entry) -> bytes:
        """The first read of a path fetches all its versions, since a history needs them all."""
        if entry.id not in self._blobs:
            self.fetch([entry.id, *self._versions.get(path, ())])
        return content_of(path, entry, self._blobs)

    def fetch(self, ids: Iterable[str]) -> None:
        if missing := set(ids).difference(self._blobs):
            self._blobs |= self._git.blobs(missing)


def _entry(mode: str, name: str) -> Entry | None:
    return None if mode == "000000" else Entry(mode, name)
