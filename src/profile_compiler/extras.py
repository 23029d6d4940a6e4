"""The libraries that only some commands need."""

import shlex
import sys
from importlib.util import find_spec

from profile_compiler.diagnostics import OutsideError

_LIBRARIES = {
    "publish": ("cryptography", "obstore"),
    "stats": ("duckdb", "scipy"),
    "ui": ("flask", "waitress"),
}


def require_extras(purpose: str, *extras: str) -> None:
    """The advice names the libraries, because a package index has no `profile-compiler`, or a stranger's."""
    missing = [name for extra in extras for name in _LIBRARIES[extra] if not find_spec(name)]
    if missing:
        command = shlex.join([sys.executable, "-m", "pip", "install", *missing])
        raise OutsideError(
            f"{purpose} needs the libraries of profile-compiler[{','.join(extras)}]: {command}"
        )
