"""Bytes to text."""

import codecs
import json
import re

from profile_compiler.diagnostics import Place

# Prompts for coding agents hold `<<<<<<< SEARCH` on purpose.
_CONFLICT_MARKER = re.compile(r"^<{7} (?!SEARCH$)", re.MULTILINE)


def decode(path: str, content: bytes) -> str:
    """UTF-8, UTF-16 or UTF-32, with line ends made \\n. YAML and JSON tell these apart alike."""
    try:
        text = content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        before = error.object[: error.start]
        at = before.count(b"\n") + 1, len(before.rpartition(b"\n")[2].decode(errors="replace")) + 1
        raise Place(path, at=at).refusal("encoding.not-utf8") from None
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if "<<<<<<< " in text and (marker := _CONFLICT_MARKER.search(text)):
        raise Place(path, at=position_of(text, marker.start())).refusal("yaml-syntax.conflict")
    return text


def encoding_of(content: bytes) -> tuple[bytes, str]:
    """The byte order mark, and the codec of what follows it."""
    for name in ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be", "utf-8"):
        if content.startswith(mark := codecs.encode("\ufeff", name)):
            return mark, name
    return b"", json.detect_encoding(content)


def position_of(text: str, index: int) -> tuple[int, int]:
    """The line and column, from 1, of a character."""
    return text.count("\n", 0, index) + 1, index - text.rfind("\n", 0, index)
