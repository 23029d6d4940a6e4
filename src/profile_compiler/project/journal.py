"""One writer at a time, and a record from which the next can finish a write that was killed.

The record is a file in the root. While it is named STAGING, no source has changed, and the write can
only be dropped. Once it is named READY, every new file lies beside its place, and it can be finished.
"""

import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path

from pydantic import BaseModel, ValidationError

from profile_compiler.diagnostics import Refusal, RequestError
from profile_compiler.project.pack_lock import LOCK_FILE
from profile_compiler.project.writing import (
    STAGING_SUFFIX,
    missing_folders,
    naming,
    new_token,
    remove_empty,
    stage,
    staged_path,
    sync,
    unstage,
)
from profile_compiler.sources.tree import PROMPTS, SOPS_CONFIG, Tree, WorkingTree, is_source

STAGING, READY = f".staging{STAGING_SUFFIX}", f".ready{STAGING_SUFFIX}"
ABSENT = ""


def digest(content: bytes | None) -> str:
    return ABSENT if content is None else sha256(content).hexdigest()


def digest_at(tree: Tree, path: str) -> str:
    try:
        return digest(tree.read(path))
    except Refusal as refusal:
        return refusal.problem.code


def digest_on_disk(root: Path, path: str) -> str:
    disk = WorkingTree(root)
    disk.files = {}  # Listing everything is not needed to read one file.
    return digest_at(disk, path)


def refuse_links(root: Path, paths: Iterable[str]) -> None:
    """A linked folder would carry a write out of the repository."""
    for folder in sorted({folder for path in paths for folder in Path(path).parents[:-1]}):
        if (root / folder).is_symlink():
            raise RequestError(f"{folder.as_posix()} is a symbolic link, so nothing is written through it")


@contextmanager
def locked(root: Path) -> Iterator[None]:
    """The lock is on the folder itself, so it leaves no file and ends with its process."""
    if sys.platform == "win32":
        yield
        return
    import fcntl

    folder = os.open(root, os.O_RDONLY)
    try:
        with suppress(OSError):  # Some network disks cannot lock a folder.
            fcntl.flock(folder, fcntl.LOCK_EX)
        yield
    finally:
        os.close(folder)


class Journal(BaseModel):
    token: str
    # By path from the root: the digest that each file has, and the one that it is to have.
    old: dict[str, str]
    new: dict[str, str]
    made_folders: list[str]

    @classmethod
    def of(cls, root: Path, files: Mapping[str, bytes | None], old: dict[str, str]) -> "Journal":
        folders = missing_folders(root / path for path, content in files.items() if content is not None)
        made = [folder.relative_to(root).as_posix() for folder in folders]
        new = {path: digest(content) for path, content in files.items()}
        return cls(token=new_token(), old=old, new=new, made_folders=made)

    @classmethod
    def read(cls, root: Path, name: str) -> "Journal | None":
        """Anyone can commit such a file, so it may name only what a command could have written."""
        if not (root / name).is_file():
            return None
        try:
            journal = cls.model_validate_json((root / name).read_bytes())
        except ValidationError:  # Its writer was killed before it had staged anything.
            return None
        paths = [*journal.new, *journal.made_folders]
        refuse_links(root, paths)
        return journal if all(map(_is_writable, paths)) else None

    def stage(self, root: Path, files: Mapping[str, bytes | None]) -> None:
        with naming(root / STAGING):
            with open(root / STAGING, "x", encoding="utf-8") as record:
                record.write(self.model_dump_json())
            sync(root / STAGING)
        stage({root / path: content for path, content in files.items() if content is not None}, self.token)

    def commit(self, root: Path) -> None:
        with naming(root / READY):
            os.replace(root / STAGING, root / READY)

    def finish(self, root: Path) -> list[str]:
        """Gives the paths that it passed over: those that are done already, or were edited since."""
        removed = [path for path, wanted in self.new.items() if wanted == ABSENT]
        # Removals come first, as on some disks a new name differs from an old one only by case.
        passed = [path for path in dict.fromkeys([*removed, *self.new]) if not self._move_in(root, path)]
        remove_empty({root / folder for path in removed for folder in Path(path).parents[:-2]})
        return passed

    def _move_in(self, root: Path, path: str) -> bool:
        staged, is_removal = staged_path(root / path, self.token), self.new[path] == ABSENT
        if digest_on_disk(root, path) != self.old.get(path) or not (is_removal or staged.exists()):
            return False
        with naming(root / path):
            if is_removal:
                (root / path).unlink(missing_ok=True)
            else:
                os.replace(staged, root / path)
        return True

    def clean_up(self, root: Path) -> None:
        unstage((root / path for path in self.new), self.token)
        remove_empty(root / folder for folder in self.made_folders)
        _remove_records(root)

    def written(self, root: Path) -> frozenset[str]:
        return frozenset(path for path, wanted in self.new.items() if digest_on_disk(root, path) == wanted)


def recover(root: Path) -> None:
    """Finishes or drops a write that was killed. The caller holds the lock."""
    if ready := Journal.read(root, READY):
        ready.finish(root)
    if journal := ready or Journal.read(root, STAGING):
        journal.clean_up(root)
    _remove_records(root)


def _remove_records(root: Path) -> None:
    for name in (STAGING, READY):
        with suppress(OSError):
            (root / name).unlink()


def _is_writable(path: str) -> bool:
    is_inside = ".." not in path.split("/") and "\\" not in path
    is_ours = is_source(path) or path == LOCK_FILE or path.partition("/")[0] == PROMPTS
    return is_inside and is_ours and path != SOPS_CONFIG
