"""The TypeScript loader, for tests that hold it against the compiler or the Python loader."""

import fcntl
import subprocess
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[2] / "loaders" / "typescript"


@cache
def built_package():
    """Its folder, with `lib` up to date. `make test` installs what it needs."""
    return _built(PACKAGE)


@cache
def built_examples():
    """The folder of the examples that use it, with `build` up to date."""
    return _built(PACKAGE.parents[1] / "examples" / "typescript")


def _built(folder):
    with open(PACKAGE / "tsconfig.json") as turn:
        fcntl.flock(turn, fcntl.LOCK_EX)
        subprocess.run(["npm", "run", "--silent", "build"], cwd=folder, check=True)
    return folder
