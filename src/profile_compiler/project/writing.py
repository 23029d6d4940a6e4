"""Writing files so that each is always whole: the old one or the new."""

import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from profile_compiler.diagnostics import OutsideError

STAGING_SUFFIX = ".profile-compiler-tmp"


def write_files(contents: Mapping[Path, bytes]) -> None:
    """All are written beside their places before any is moved in, so a full disk changes nothing."""
    staged: dict[Path, Path] = {}
    made: list[Path] = []
    path = Path()
    try:
        for path, content in contents.items():
            made += reversed([folder for folder in path.parents if not folder.exists()])
            path.parent.mkdir(parents=True, exist_ok=True)
            if path.is_dir():
                raise OutsideError(f"cannot write {path}: it is a folder")
            staged[path] = path.with_name(f".{os.urandom(8).hex()}{STAGING_SUFFIX}")
            _write_new(staged[path], content, like=path)
        for path in staged:  # Only now, so that the file system can commit them together.
            _sync(staged[path])
        for path in list(staged):
            os.replace(staged[path], path)
            del staged[path]
        made.clear()
    except OSError as error:
        raise OutsideError(f"cannot write {path}: {error.strerror}") from None
    finally:
        for leftover in staged.values():
            with suppress(OSError):
                leftover.unlink()
        for folder in reversed(made):
            with suppress(OSError):
                folder.rmdir()


def _write_new(path: Path, content: bytes, like: Path) -> None:
    with open(path, "xb") as file:
        with suppress(FileNotFoundError):
            shutil.copymode(like, path)
        file.write(content)


def _sync(path: Path) -> None:
    with open(path, "rb" if os.name == "posix" else "rb+") as file:
        os.fsync(file.fileno())
