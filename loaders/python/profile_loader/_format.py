"""The bundle as a file: its format number, its digest, and reading it."""

from __future__ import annotations

import json
import sys

from ._errors import BundleError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FORMAT = 2
_SMALL_BYTES = 250_000

canonical = json.JSONEncoder(
    sort_keys=True, separators=(",", ":"), ensure_ascii=False, allow_nan=False, check_circular=False
).encode


class Unreadable(BundleError):
    """The system would not give the file's bytes."""


def _whole_as_integer(text: str) -> float:
    number = float(text)
    return int(number) if number.is_integer() and abs(number) < 1e21 else number


def digest_of(text: str) -> str:
    """The SHA-256 of canonical JSON. 1.0 counts as 1, because JSON formatters rewrite it so."""
    from hashlib import sha256

    if ".0," in text or ".0}" in text or ".0]" in text or "e+" in text:
        text = canonical(json.loads(text, parse_float=_whole_as_integer))
    return sha256(text.encode()).hexdigest()


def _quick_sha256(content: bytes) -> str:
    """Loading OpenSSL, as hashlib does, takes longer than hashing a small file without it."""
    built_in = "_sha2" if sys.version_info >= (3, 12) else "_sha256"
    try:
        module = __import__(built_in if len(content) < _SMALL_BYTES else "hashlib")
    except ImportError:
        module = __import__("hashlib")
    return str(module.sha256(content).hexdigest())


def _is_as_written(content: bytes, digest: str, whole_floats: int) -> bool:
    """The compiler's own bytes are canonical but for line ends and 1.0, and need no encoding again."""
    member = f'"digest":"{digest}"'.encode()
    text = content.replace(b"\n", b"").replace(member + b",", b"", 1).replace(b"," + member, b"", 1)
    short = text.replace(b".0,", b",").replace(b".0}", b"}").replace(b".0]", b"]") if whole_floats else text
    spared_strings = len(text) - len(short) == 2 * whole_floats
    return spared_strings and digest == f"sha256:{_quick_sha256(short)}"


def _is_whole(document: dict[str, Any], content: bytes, whole_floats: int) -> bool:
    digest = document.get("digest")
    if isinstance(digest, str) and _is_as_written(content, digest, whole_floats):
        return True
    rest = {key: value for key, value in document.items() if key != "digest"}
    return digest == f"sha256:{digest_of(canonical(rest))}"


def _parse(content: bytes) -> tuple[Any, int]:
    """The document, and how many of its numbers end in .0."""
    whole_floats = 0

    def read_float(text: str) -> float:
        nonlocal whole_floats
        whole_floats += text.endswith(".0")
        return float(text)

    return json.loads(content, parse_float=read_float), whole_floats


def _unzipped(content: bytes) -> bytes:
    if content.startswith(b"\x1f\x8b"):
        import gzip
        import zlib

        try:
            content = gzip.decompress(content)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise ValueError(error) from None
    return content


def read_content(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError as error:
        raise Unreadable(f"cannot read the bundle {path}: {error.strerror}") from None


def read_document(path: str) -> dict[str, Any]:
    return parse_document(read_content(path), path)


def parse_document(content: bytes, path: str) -> dict[str, Any]:
    try:
        content = _unzipped(content)
        document, whole_floats = _parse(content)
        if isinstance(document, dict) and type(document.get("format")) is float:
            document = json.loads(content, parse_float=_whole_as_integer)  # A formatter wrote every 1 as 1.0.
        if not isinstance(document, dict) or type(document.get("format")) is not int:
            raise BundleError(f"{path} is not a profile bundle; make one with `profile-compiler build`")
        if document["format"] > FORMAT:
            raise BundleError(
                f"{path} has format {document['format']}, and this loader reads up to {FORMAT}; "
                "upgrade profile-loader"
            )
        is_whole = _is_whole(document, content, whole_floats)
    except (ValueError, RecursionError):
        raise BundleError(f"{path} is damaged: it is not whole JSON; build or copy it again") from None
    if not is_whole:
        raise BundleError(f"{path} is damaged: its content does not match its digest; build or copy it again")
    return document
