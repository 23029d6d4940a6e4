"""The read-only pages as a static site: one flat folder, whose links are all relative."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from hashlib import sha256
from itertools import islice
from pathlib import Path
from typing import Any

from profile_compiler.diagnostics import OutsideError, RequestError, listing
from profile_compiler.project.writing import write_files
from profile_compiler.ui.app import address, pages_of
from profile_compiler.ui.logs import Logs
from profile_compiler.ui.request import Site
from profile_compiler.ui.workspace import Workspace

# Lists the files of the last export, which are the only ones that the next may replace or remove.
MANIFEST = ".profile-compiler-site.json"
_ASSETS = Path(__file__).parent / "static"
_OWN_NAME = re.compile(r"[a-z0-9-]+\.(html|css|js|svg|csv)")
_FILES_AT_ONCE = 200


class _Links:
    """Gives each page that is linked to a file's name, and so finds all the pages."""

    def __init__(self, first_environment: str | None) -> None:
        self._first_environment = first_environment
        self._names = {"./": "index.html"}
        self.pending = [("./", "index.html")]

    def __call__(self, page: str, /, **arguments: Any) -> str:
        if page.startswith("static/"):
            return page.removeprefix("static/")
        usual = {"page": "1", "env": None if page == "usage" else self._first_environment}
        kept = {
            key: value for key, value in sorted(arguments.items()) if value and str(value) != usual.get(key)
        }
        url = address(page, **kept)
        if url not in self._names:
            # The digest keeps apart what differs only by case or by a character that a file cannot have.
            readable = re.sub(r"[^a-z0-9]+", "-", " ".join(map(str, [page, *kept.values()])).lower())[
                :80
            ].strip("-")
            digest = sha256(url.encode()).hexdigest()[:12]
            self._names[url] = f"{readable}-{digest}.{kept.get('download', 'html')}"
            self.pending.append((url, self._names[url]))
        return self._names[url]


def export(workspace: Workspace, folder: Path, logs: Sequence[Path], advance: Callable[[int], None]) -> int:
    """Returns the number of pages. Nothing is written until all of them are made."""
    earlier = _earlier_files(folder)
    files = {asset.name: asset.read_bytes() for asset in _ASSETS.iterdir()}
    _refuse_others(folder, [*files, "index.html"], earlier)
    pages = dict(_pages(workspace, logs, advance))
    files |= pages
    _refuse_others(folder, list(pages), earlier)
    # Listed first, so that an export that is cut short leaves no file that the next would take for another's.
    _write_manifest(folder, earlier | files.keys())
    stale = (name for name in files if name not in earlier or not _holds(folder / name, files[name]))
    while some := list(islice(stale, _FILES_AT_ONCE)):
        write_files({folder / name: files[name] for name in some})
    for name in earlier - files.keys():
        (folder / name).unlink(missing_ok=True)
    _write_manifest(folder, set(files))
    return len(pages)


def _pages(
    workspace: Workspace, logs: Sequence[Path], advance: Callable[[int], None]
) -> Iterator[tuple[str, bytes]]:
    snapshot = workspace.current()
    snapshot.check_until(float("inf"))
    links = _Links(snapshot.project.environments[0])
    app = pages_of(Site(workspace, Logs(logs) if logs else None, links, snapshot))
    for url, name in links.pending:
        with app.test_request_context("/" + url.removeprefix("./")):
            response = app.dispatch_request()
            yield name, app.make_response(response).get_data()
        advance(url.startswith("profile?"))


def _holds(path: Path, content: bytes) -> bool:
    return path.is_file() and not path.is_symlink() and path.read_bytes() == content


def _refuse_others(folder: Path, names: list[str], earlier: set[str]) -> None:
    others = [
        name
        for name in names
        if name not in earlier and ((folder / name).exists() or (folder / name).is_symlink())
    ]
    if others:
        raise RequestError(
            f"{folder} already holds {listing(others)}, which no export wrote; choose another folder"
        )


def _earlier_files(folder: Path) -> set[str]:
    try:
        names = json.loads((folder / MANIFEST).read_bytes())["files"]
        return {name for name in names if _OWN_NAME.fullmatch(name)}
    except FileNotFoundError:
        return set()
    except (ValueError, LookupError, TypeError):
        raise OutsideError(f"{folder / MANIFEST} is damaged; empty the folder, or choose another") from None


def _write_manifest(folder: Path, names: set[str]) -> None:
    write_files({folder / MANIFEST: json.dumps({"files": sorted(names)}, indent=0).encode() + b"\n"})
