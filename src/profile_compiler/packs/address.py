"""A pack's URL, ref and path: checked before git sees them, and cleaned before they are kept or shown."""

import os
import re
from pathlib import Path
from urllib.parse import unquote

from profile_compiler.diagnostics import RequestError, listing

PROTOCOLS = ("https", "ssh", "git", "http", "file")
_URL = re.compile(
    # A password may hold a slash, but digits before one are a port.
    r"(?P<scheme>[A-Za-z][\w+.-]*)://(?:(?P<login>[^/]*|[^/@:\[]*:(?!\d+/)[^@]*)@)?(?P<rest>[^?#]*)(?P<query>.*)"
)
_SCP_PASSWORD = re.compile(r"(?P<user>[^/@:]+):(?P<password>[^/]*)(?P<rest>@[^/@:]+:.*)")
_REF = re.compile(r"\w[^\s~^:?*\[\\]*")


def check_url(url: str) -> None:
    parts = _URL.fullmatch(url)
    host = parts["rest"] if parts else url.rpartition("@")[2]
    if not url.strip() or not url.isprintable() or url.startswith("-") or host.startswith("-"):
        raise RequestError("a pack's URL cannot be empty, start with `-`, or hold a control character")
    if re.match(r"[\w+.-]*::", url) or (parts and parts["scheme"] not in PROTOCOLS):
        raise RequestError(
            f"a pack's URL must be a path, USER@HOST:PATH, or use one of {listing(PROTOCOLS)}; "
            "git's other transports run programs"
        )


def check_ref(ref: str) -> None:
    if not (_REF.fullmatch(ref) and ref.isprintable()):
        raise RequestError(f"`{ref}` is not the name of a branch or a tag, nor a commit")


def clean_path(path: str) -> str:
    parts = [part for part in path.replace("\\", "/").split("/") if part not in ("", ".")]
    if ".." in parts or not path.isprintable():
        raise RequestError(f"`{path}` is not a folder inside the pack's repository")
    return "/".join(parts) or "."


def without_credentials(url: str) -> str:
    """Over HTTP even the user name may be a token. Over SSH it only says whose account to use."""
    if parts := _URL.fullmatch(url):
        if parts["scheme"] == "file":
            return f"file://{parts['rest']}{parts['query']}"
        user = (parts["login"] or "").partition(":")[0] if parts["scheme"] == "ssh" else ""
        return f"{parts['scheme']}://{user}{'@' if user else ''}{parts['rest']}"
    parts = _SCP_PASSWORD.fullmatch(url)
    return parts["user"] + parts["rest"] if parts else url


def redact(text: str, url: str) -> str:
    """Git's words about a URL, with no part of its credentials."""
    if url == without_credentials(url):
        return text
    parts = _URL.fullmatch(url)
    hidden = f"{parts['login'] or ''}{parts['query']}" if parts else url.partition(":")[2].rpartition("@")[0]
    pieces = {form for piece in re.split("[:@/?#&=]", hidden) for form in (piece, unquote(piece)) if form}
    pattern = "|".join(map(re.escape, sorted(pieces, key=len, reverse=True)))
    return re.sub(rf"(?<![^\W_])(?:{pattern})(?![^\W_])", "***", text) if pieces else text


def _is_relative_path(url: str) -> bool:
    return ":" not in url.partition("/")[0] and not os.path.isabs(url)


def located(url: str, folder: Path) -> str:
    """As git is given it, when a relative path starts from `folder`."""
    return os.path.normpath(folder / url) if _is_relative_path(url) else url


def as_locked(url: str, typed_in: Path, root: Path) -> str:
    """A relative path stays one, so that it holds in every checkout; but it now starts from the root."""
    if not _is_relative_path(url):
        return without_credentials(url)
    relative = Path(os.path.relpath(located(url, typed_in), root)).as_posix()
    return relative if relative.startswith(".") else f"./{relative}"
