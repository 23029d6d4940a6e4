"""An edit to the repository: try it, see what it would break, and write all of it or none."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import sha256
from pathlib import Path

from profile_compiler.diagnostics import OutsideError, Problem, Refusal, RequestError
from profile_compiler.project.project import Project
from profile_compiler.project.writing import STAGING_SUFFIX, write_files
from profile_compiler.sources.tree import EditedTree, PinnedTree, Tree, WorkingTree, is_source

# By path from the repository's root. None removes the file.
Changes = Mapping[str, bytes | None]


class ChangedMeanwhile(OutsideError):
    def __init__(self, path: str) -> None:
        super().__init__(f"{path} was changed while this command ran, so it was left alone; try again")


@dataclass(frozen=True)
class Changeset:
    """Plan the files from what `tree` gives: `write` refuses if one is no longer so."""

    tree: PinnedTree
    files: Changes = field(default_factory=dict)
    dry_run: bool = False

    @classmethod
    def open(cls, root: Path, *, dry_run: bool = False) -> "Changeset":
        return cls(PinnedTree(root), dry_run=dry_run)

    def plus(self, files: Changes) -> "Changeset":
        refuse_links(self.tree.root, files)
        return replace(self, files={**self.files, **files})

    def tried(self, company: str | None = None) -> Project:
        """The repository as it would be. With `company`, no other company's files are read."""
        return Project(EditedTree(self.tree, self.files), company=company)

    @cached_property
    def after(self) -> Project:
        return self.tried()

    def new_problems(self, before: Project, agents: Sequence[str] | None = None) -> list[Problem]:
        """Those in changed files, and those elsewhere that were not there before."""
        found = _problems(self.after, agents)
        if all(problem.place.file in self.files for problem in found):
            return found
        old = set(map(_identity, _problems(before, agents)))
        return [each for each in found if each.place.file in self.files or _identity(each) not in old]

    def found(self, path: str) -> str:
        """The digest of the file that the plan saw there."""
        is_absent = is_source(path) and path not in self.tree.files
        return digest(None) if is_absent else digest_at(self.tree, path)

    def write(self) -> None:
        if not self.dry_run:
            self._refuse_changed()
            apply_changes(self.tree.root, self.files)

    def _refuse_changed(self) -> None:
        disk = WorkingTree(self.tree.root)
        disk.files = {}  # Listing everything is not needed to read a few files.
        # On some disks, a new name that differs from a removed one only by case reads as that file.
        removed = {path.casefold(): path for path, content in self.files.items() if content is None}
        for path in self.files:
            if digest_at(disk, path) not in (
                self.found(path),
                self.found(removed.get(path.casefold(), path)),
            ):
                raise ChangedMeanwhile(path)


def digest(content: bytes | None) -> str:
    return "" if content is None else sha256(content).hexdigest()


def digest_at(tree: Tree, path: str) -> str:
    try:
        return digest(tree.read(path))
    except Refusal as refusal:
        return refusal.problem.code


def _identity(problem: Problem) -> tuple[object, ...]:
    return problem.code, problem.message, problem.place, problem.profile


def _problems(project: Project, agents: Sequence[str] | None) -> list[Problem]:
    names = [name for name in project.agent_names if agents is None or name in agents]
    return [
        *project.common_problems,
        *(problem for name in names for problem in project.agent(name).problems),
    ]


def refuse_links(root: Path, paths: Iterable[str]) -> None:
    """A linked folder would carry a write out of the repository."""
    for folder in sorted({folder for path in paths for folder in Path(path).parents[:-1]}):
        if (root / folder).is_symlink():
            raise RequestError(f"{folder.as_posix()} is a symbolic link, so nothing is written through it")


def apply_changes(root: Path, changes: Changes) -> None:
    """Removals come first, as on some disks a new name differs from an old one only by case."""
    refuse_links(root, changes)
    removed = [path for path, content in changes.items() if content is None]
    set_aside: dict[Path, Path] = {}
    try:
        for path in (root / name for name in removed):
            set_aside[path] = path.rename(path.with_name(f".{os.urandom(8).hex()}{STAGING_SUFFIX}"))
        write_files({root / path: content for path, content in changes.items() if content is not None})
    except BaseException:
        for path, aside in set_aside.items():
            aside.rename(path)
        raise
    for aside in set_aside.values():
        aside.unlink()
    for folder in sorted({folder for path in removed for folder in Path(path).parents[:-2]}, reverse=True):
        with suppress(OSError):  # It is not empty.
            (root / folder).rmdir()
