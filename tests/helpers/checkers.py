"""mypy and tsc on files of a test. A line that ends in `WRONG` must be refused, and no other."""

import re
import subprocess
import sys

from helpers.repository import PROJECT
from helpers.typescript import PACKAGE, built_package


def mypy(folder):
    command = [sys.executable, "-m", "mypy", "--strict", "--no-error-summary", "--config-file=", "."]
    environment = {"MYPYPATH": str(PROJECT / "loaders" / "python")}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    _compare(folder, "*.py", r"(.+?):(\d+): error", done)


def tsc(folder):
    (folder / "node_modules").mkdir()
    (folder / "node_modules" / "profile-loader").symlink_to(built_package())
    command = [PACKAGE / "node_modules" / ".bin" / "tsc", "--strict", "--noEmit", "--skipLibCheck"]
    command += ["--module", "node16", "--target", "es2023", "--lib", "es2023"]
    files = [path.name for path in folder.glob("*.ts")]
    done = subprocess.run([*command, *files], cwd=folder, capture_output=True, text=True)
    _compare(folder, "*.ts", r"(.+?)\((\d+),\d+\): error", done)


def _compare(folder, files, error, done):
    refused = {(name, int(line)) for name, line in re.findall(f"(?m)^{error}", done.stdout)}
    wrong = {
        (path.name, number)
        for path in folder.glob(files)
        for number, line in enumerate(path.read_text(encoding="utf-8").split("\n"), 1)
        if line.endswith(" WRONG")
    }
    assert wrong, "a check that refuses nothing proves nothing"
    assert refused == wrong, f"{done.stdout}{done.stderr}\nnot refused: {sorted(wrong - refused)}"
