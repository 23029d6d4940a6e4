"""Writing files so that each is always whole: the old one or the new."""

import gzip
import io
import os
import shutil
import signal
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path

from profile_compiler.diagnostics import OutsideError

STAGING_SUFFIX = ".profile-compiler-tmp"
_STOP_SIGNALS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]


def write_files(contents: Mapping[Path, bytes]) -> None:
    """All are written beside their places before any is moved in, so a full disk changes nothing."""
    token, folders = new_token(), missing_folders(contents)
    with signals_held():
        try:
            stage(contents, token)
            for path in contents:
                with naming(path):
                    os.replace(staged_path(path, token), path)
        except BaseException:
            unstage(contents, token)
            remove_empty(folders)
            raise


def new_token() -> str:
    """It keeps the staged files of two writers apart."""
    return os.urandom(8).hex()


def staged_path(path: Path, token: str) -> Path:
    return path.with_name(f".{sha256(os.fsencode(token + path.name)).hexdigest()[:16]}{STAGING_SUFFIX}")


def stage(contents: Mapping[Path, bytes], token: str) -> None:
    for path, content in contents.items():
        if path.is_dir():
            raise OutsideError(f"cannot write {path}: it is a folder")
        with naming(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            _write_new(staged_path(path, token), content, like=path)
    for path in contents:  # Only now, so that the file system can commit them together.
        with naming(path):
            sync(staged_path(path, token))


def unstage(paths: Iterable[Path], token: str) -> None:
    for path in paths:
        with suppress(OSError):
            staged_path(path, token).unlink()


def missing_folders(paths: Iterable[Path]) -> set[Path]:
    return {folder for folder in {folder for path in paths for folder in path.parents} if not folder.exists()}


def remove_empty(folders: Iterable[Path]) -> None:
    for folder in sorted(folders, reverse=True):
        with suppress(OSError):
            folder.rmdir()


@contextmanager
def naming(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OutsideError(f"cannot write {path}: {error.strerror}") from None


@contextmanager
def signals_held() -> Iterator[list[int]]:
    """Ctrl-C and the like take effect after the block. Gives those that have come so far."""
    received: list[int] = []
    is_main = threading.current_thread() is threading.main_thread()  # No other may set a handler.
    heeded = [each for each in _STOP_SIGNALS if is_main and signal.getsignal(each) != signal.SIG_IGN]
    handlers = {each: signal.signal(each, lambda number, _: received.append(number)) for each in heeded}
    try:
        yield received
    finally:
        for each, handler in handlers.items():
            signal.signal(each, handler)
        for number in received:
            signal.raise_signal(number)


def _write_new(path: Path, content: bytes, like: Path) -> None:
    with open(path, "xb") as file:
        with suppress(FileNotFoundError):
            shutil.copymode(like, path)
        file.write(content)


def sync(path: Path) -> None:
    with open(path, "rb" if os.name == "posix" else "rb+") as file:
        os.fsync(file.fileno())


def gzipped(content: bytes) -> bytes:
    buffer = io.BytesIO()
    # gzip.compress would write the platform into the header on some Python versions.
    with gzip.GzipFile(fileobj=buffer, mode="wb", compresslevel=6, mtime=0) as file:
        file.write(content)
    return buffer.getvalue()
