"""Prints the lowest version that pyproject.toml allows of each dependency, as requirements for pip."""

import re
import sys
import tomllib
from pathlib import Path

_LOWER_BOUND = re.compile(r"([\w.-]+(?:\[.*\])?)>=([\w.]+)")


def lowest_versions(path: Path) -> list[str]:
    project = tomllib.loads(path.read_text(encoding="utf-8"))["project"]
    extras = [item for extra in project["optional-dependencies"].values() for item in extra]
    return sorted({_pin(requirement) for requirement in project["dependencies"] + extras})


def _pin(requirement: str) -> str:
    bound = _LOWER_BOUND.match(requirement)
    if bound is None:
        sys.exit(f"{requirement} has no lower bound; write NAME>=VERSION")
    return f"{bound[1]}=={bound[2]}"


if __name__ == "__main__":
    print(*lowest_versions(Path(__file__).parent.parent / "pyproject.toml"), sep="\n")
