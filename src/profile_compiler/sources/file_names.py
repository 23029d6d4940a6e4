"""Names for files and folders. Whatever a record says, the result is one plain step of a path."""

import re
from collections.abc import Iterator
from itertools import count
from unicodedata import category, normalize

_MAX_BYTES = 64
_PLAIN = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}")
_DEVICES = {
    "con",
    "prn",
    "aux",
    "nul",
    *(port + digit for port in ("com", "lpt") for digit in "0123456789¹²³"),
}


def is_device(name: str) -> bool:
    """Windows cannot check out a file or a folder with such a name."""
    return name.partition(".")[0].lower() in _DEVICES


def is_reserved(name: str) -> bool:
    return is_device(name) or name.lower() in ("companies", "company")


def is_plain(name: str) -> bool:
    return bool(_PLAIN.fullmatch(name)) and not is_reserved(name)


def slugify(name: str, kind: str) -> str:
    """Latin letters lose their accents. Other scripts stay, so that people can find their files."""
    spelt = re.sub(
        "(?<=[a-z])[\u0300-\u036f]+|['’]", "", normalize("NFKD", normalize("NFKD", name).casefold())
    )
    kept = "".join(c if category(c)[0] in "LNM" else " " for c in normalize("NFC", spelt))
    slug = "-".join(kept.split()).encode()[:_MAX_BYTES].decode(errors="ignore").rstrip("-")
    return f"{slug}-{kind}" if is_reserved(slug) else slug or kind


class Numbering:
    """name, name-2, name-3 and so on. Each is offered once, so many equal names stay cheap."""

    def __init__(self) -> None:
        self._counters: dict[str, Iterator[int]] = {}

    def of(self, name: str) -> Iterator[str]:
        for number in self._counters.setdefault(name, count(1)):
            yield name if number == 1 else f"{name}-{number}"
