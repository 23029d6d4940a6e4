"""An edit to the repository: try it, see what it would break, and write all of it or none."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from profile_compiler.diagnostics import OutsideError, Problem, Refusal
from profile_compiler.project.edits import Edits
from profile_compiler.project.journal import (
    ABSENT,
    READY,
    Journal,
    digest_at,
    digest_on_disk,
    locked,
    recover,
    refuse_links,
)
from profile_compiler.project.project import Project
from profile_compiler.project.writing import signals_held, write_files
from profile_compiler.sources.tree import PinnedTree, is_source

# By path from the repository's root. None removes the file.
Changes = Mapping[str, bytes | None]


class ChangedMeanwhile(OutsideError):
    def __init__(self, path: str) -> None:
        super().__init__(f"{path} was changed while this command ran, so it was left alone; try again")


class _Original(PinnedTree):
    @cached_property
    def project(self) -> Project:
        return Project(self)


@dataclass(frozen=True)
class Changeset:
    """Plan the files from what `tree` or `before` gives: `write` refuses if one is no longer so."""

    tree: _Original
    files: Changes = field(default_factory=dict)
    dry_run: bool = False
    # What a killed command wrote. Its rerun need not ask before it writes these again.
    resumed: frozenset[str] = frozenset()

    @classmethod
    def open(cls, root: Path, *, dry_run: bool = False) -> "Changeset":
        with locked(root):
            killed = Journal.read(root, READY)
            if not dry_run:
                recover(root)
            resumed = killed.written(root) if killed else frozenset()
        return cls(_Original(root), dry_run=dry_run, resumed=resumed)

    def plus(self, files: Changes) -> "Changeset":
        refuse_links(self.tree.root, files)
        return replace(self, files={**self.files, **files})

    @property
    def before(self) -> Project:
        return self.tree.project

    @cached_property
    def after(self) -> Project:
        return self.before.after(self.files)

    def new_problems(self, agents: Sequence[str] | None = None) -> list[Problem]:
        return Edits(self.before, self.after).new_problems(agents or self.after.agent_names)

    def found(self, path: str) -> str:
        """The digest of the file that the plan saw there."""
        is_absent = is_source(path) and path not in self.tree.files
        return ABSENT if is_absent else digest_at(self.tree, path)

    def write(self) -> None:
        """A signal that comes before the first file has changed leaves all as they were."""
        if self.dry_run or not self.files:
            return
        root = self.tree.root
        with locked(root), signals_held() as signals:
            recover(root)
            refuse_links(root, self.files)
            self._refuse_changed()
            journal = Journal.of(root, self.files, {path: self.found(path) for path in self.files})
            try:
                journal.stage(root, self.files)
                if not signals:
                    self._carry_out(journal)
            finally:
                journal.clean_up(root)

    def _refuse_changed(self) -> None:
        # On some disks, a new name that differs from a removed one only by case reads as that file.
        removed = {path.casefold(): path for path, content in self.files.items() if content is None}
        for path in self.files:
            expected = self.found(path), self.found(removed.get(path.casefold(), path))
            if digest_on_disk(self.tree.root, path) not in expected:
                raise ChangedMeanwhile(path)

    def _carry_out(self, journal: Journal) -> None:
        root = self.tree.root
        journal.commit(root)
        try:
            if passed := journal.finish(root):
                raise ChangedMeanwhile(passed[0])
        except OutsideError:
            for path in journal.written(root):
                self._put_back(path)
            raise

    def _put_back(self, path: str) -> None:
        with suppress(OutsideError, OSError, Refusal):
            if self.found(path) == ABSENT:
                (self.tree.root / path).unlink()
            else:
                write_files({self.tree.root / path: self.tree.read(path) or b""})
