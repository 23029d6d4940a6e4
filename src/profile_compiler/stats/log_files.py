"""Handing logs to DuckDB under names of our own, since it would take theirs for patterns or URLs."""

import gzip
import shutil
import sys
import zlib
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Sequence
from io import BufferedReader
from pathlib import Path

from profile_compiler.diagnostics import OutsideError, RequestError

_GZIP = b"\x1f\x8b"


def stage(logs: Sequence[Path], folder: Path, notes: list[str]) -> None:
    """Makes `folder` hold each log as plain text: 0.jsonl, 1.jsonl and so on."""
    for number, log in enumerate(logs):
        if log.is_dir():
            raise RequestError(f"{log} is a folder; name the logs in it, as in {log / '*.jsonl'}")
        try:
            with log.open("rb") as file:
                _stage(log, file, folder / f"{number}.jsonl", notes)
        except (gzip.BadGzipFile, zlib.error):
            raise RequestError(f"{log} is a damaged gzip file") from None
        except OSError as error:
            raise OutsideError(f"cannot read {log}: {error.strerror}") from None


def _stage(log: Path, file: BufferedReader, target: Path, notes: list[str]) -> None:
    start = file.peek(2)
    if start.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        raise RequestError(f"{log} is UTF-16; save it as UTF-8")
    if start.startswith(_GZIP):
        # DuckDB can unzip too, but it loses the rest of a damaged file without a word.
        with gzip.GzipFile(fileobj=file) as unzipped, target.open("wb") as copy:
            try:
                while block := unzipped.read1(1 << 20):
                    copy.write(block)
            except EOFError:
                notes.append(f"{log} is cut short; it was read as far as it goes")
    elif sys.platform != "win32" and log.resolve().is_file():
        target.symlink_to(log.resolve())
    else:
        with target.open("wb") as copy:
            shutil.copyfileobj(file, copy)
