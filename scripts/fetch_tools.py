"""Fetch the named programs from conda-forge into .tools/, unless they are there or on PATH."""

import asyncio
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import rattler

TOOLS = Path(__file__).resolve().parent.parent / ".tools"
PACKAGES = {
    "sops": "go-sops==3.13.1",
    "age-keygen": "age==1.3.1",
    "actionlint": "actionlint==1.7.12",
    "initdb": "postgresql=18",
    "cue": "cue==0.16.1",
    "npm": "nodejs=22",
    "weed": "seaweedfs==4.18",
}
# The program that tells the version, and the oldest that will do.
OLDEST = {"sops": ("sops", (3, 11)), "npm": ("node", (20, 9))}


def is_usable(program: str) -> bool:
    # A system's PostgreSQL is often only a wrapper on PATH, so the tests use their own.
    elsewhere = [] if program == "initdb" else [os.environ["PATH"]]
    path = os.pathsep.join([str(TOOLS / "bin"), *elsewhere])
    if shutil.which(program, path=path) is None:
        return False
    return program not in OLDEST or is_new_enough(*OLDEST[program], path)


def is_new_enough(program: str, oldest: tuple[int, int], path: str) -> bool:
    offline = {**os.environ, "PATH": path, "SOPS_DISABLE_VERSION_CHECK": "1"}
    banner = subprocess.run([program, "--version"], env=offline, capture_output=True, text=True).stdout
    return tuple(map(int, re.findall(r"\d+", banner)[:2])) >= oldest


async def install(programs: list[str]) -> None:
    # Installing replaces the folder's content, so what it holds already is asked for again.
    present = [program for program in PACKAGES if (TOOLS / "bin" / program).exists()]
    specs = sorted({PACKAGES[program] for program in programs + present})
    records = await rattler.solve(["conda-forge"], specs, virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, TOOLS, show_progress=False)


if __name__ == "__main__":
    missing = [program for program in sys.argv[1:] if not is_usable(program)]
    if missing:
        print(f"Fetching {', '.join(missing)} into .tools/", flush=True)
        asyncio.run(install(missing))
