"""Handing logs to DuckDB under names of our own, since it would take theirs for patterns or URLs."""

import gzip
import os
import shutil
import sys
import zlib
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Sequence
from io import BufferedReader
from pathlib import Path

from profile_compiler.diagnostics import OutsideError, RequestError

_GZIP = b"\x1f\x8b"


def stage(logs: Sequence[Path], folder: Path, *, skips_unreadable: bool) -> list[str]:
    """Makes `folder` hold each log as plain text: 0.jsonl, 1.jsonl and so on. Returns notes."""
    notes: list[str] = []
    for number, (log, name) in enumerate(zip(logs, _short_names(logs), strict=True)):
        target = folder / f"{number}.jsonl"
        try:
            if not _stage_whole(log, target, name if skips_unreadable else str(log)):
                notes.append(f"{name} is cut short; it was read as far as it goes")
        except (RequestError, OutsideError) as error:
            if not skips_unreadable:
                raise
            target.unlink(missing_ok=True)
            target.touch()
            notes.append(f"a log is left out: {error}")
    return notes


def _short_names(logs: Sequence[Path]) -> list[str]:
    """A note may be published, so it has no more of a path than tells the logs apart."""
    shared = os.path.commonpath([log.absolute().parent for log in logs])
    return [str(log.absolute().relative_to(shared)) for log in logs]


def _stage_whole(log: Path, target: Path, name: str) -> bool:
    """False if the log is cut short."""
    if log.is_dir():
        raise RequestError(f"{name} is a folder; name the logs in it, as in {Path(name, '*.jsonl')}")
    try:
        with log.open("rb") as file:
            _stage(log, file, target, name)
    except EOFError:
        return False
    except (gzip.BadGzipFile, zlib.error):
        raise RequestError(f"{name} is a damaged gzip file") from None
    except OSError as error:
        raise OutsideError(f"cannot read {name}: {error.strerror}") from None
    return True


def _stage(log: Path, file: BufferedReader, target: Path, name: str) -> None:
    start = file.peek(2)
    if start.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        raise RequestError(f"{name} is UTF-16; save it as UTF-8")
    if start.startswith(_GZIP):
        # DuckDB can unzip too, but it loses the rest of a damaged file without a word.
        with gzip.GzipFile(fileobj=file) as unzipped, target.open("wb") as copy:
            while block := unzipped.read1(1 << 20):
                copy.write(block)
    elif sys.platform != "win32" and log.resolve().is_file():
        target.symlink_to(log.resolve())
    else:
        with target.open("wb") as copy:
            shutil.copyfileobj(file, copy)
