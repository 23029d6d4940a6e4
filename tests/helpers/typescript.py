"""The TypeScript loader, for tests that hold it against the compiler or the Python loader."""

import fcntl
import subprocess
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[2] / "loaders" / "typescript"


@cache
def built_package():
    """Its folder, with `dist` up to date. `make test` installs what it needs."""
    with open(PACKAGE / "tsconfig.json") as turn:
        fcntl.flock(turn, fcntl.LOCK_EX)
        subprocess.run(["npm", "run", "--silent", "build"], cwd=PACKAGE, check=True)
    return PACKAGE
