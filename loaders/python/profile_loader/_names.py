"""When two names mean the same thing."""

from __future__ import annotations

UUID_LENGTH = 36
_HEX_DIGITS = frozenset("0123456789abcdef")


def fold(name: str) -> str:
    """Names and slugs match ignoring case, outer spaces, and how an accent is encoded."""
    if name.isascii():
        return name.strip().lower()
    from unicodedata import normalize

    return normalize("NFC", normalize("NFD", name.replace("\xa0", " ").strip()).casefold())


def identity(text: str) -> str:
    """Ids match exactly, but UUIDs ignore case."""
    if len(text) == UUID_LENGTH and text[8] == text[13] == text[18] == text[23] == "-":
        lowered = text.lower()
        digits = lowered.replace("-", "")
        if len(digits) == 32 and _HEX_DIGITS.issuperset(digits):
            return lowered
    return text
