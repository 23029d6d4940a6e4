"""Starting the web interface, and timing its pages over loopback."""

import subprocess
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from statistics import median
from urllib.parse import urlsplit

from benchmarks.history import bump
from benchmarks.processes import COMPILER, environment, require
from benchmarks.setting import Setting


@contextmanager
def serving(setting: Setting, root: Path) -> Iterator[str]:
    command = [str(COMPILER), "ui", "--no-browser", "--port", "0"]
    command += ["--logs", "runs.jsonl"] if (root / "runs.jsonl").exists() else []
    with (
        (root / "errors.txt").open("w") as errors,
        subprocess.Popen(
            command,
            cwd=root,
            env=environment(setting.scratch),
            stdout=subprocess.PIPE,
            stderr=errors,
            text=True,
        ) as server,
    ):
        try:
            url = server.stdout.readline().strip() if server.stdout else ""
            require(url.startswith("http://127.0.0.1:"), f"`ui` failed:\n{(root / 'errors.txt').read_text()}")
            yield url
        finally:
            server.terminate()


def fetch(url: str, page: str) -> float:
    """A page that is not ready asks to be fetched again, and that counts too."""
    address = urlsplit(url)
    start = time.perf_counter()
    with closing(HTTPConnection(address.netloc, timeout=120)) as connection:
        connection.request("GET", address.path + page)
        response = connection.getresponse()
        response.read()
    require(response.status == 200, f"the page `{page}` answered {response.status}")
    seconds = time.perf_counter() - start
    return seconds + (fetch(url, page) if response.getheader("Refresh") else 0)


def page_seconds(setting: Setting, url: str, page: str, profile: Path) -> tuple[float, float]:
    """The medians with nothing changed, and straight after this profile's file has changed."""
    unchanged, edited = [], []
    for _ in range(setting.size.rounds):
        unchanged.append(fetch(url, page))
        bump(profile, "daily")
        time.sleep(0.05)  # Nobody gets from an editor to a browser within a tick of the file clock.
        edited.append(fetch(url, page))
    return median(unchanged), median(edited)
