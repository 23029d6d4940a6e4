"""The table in docs/performance.md. The page chooses its rows, and a run gives them their figures."""

import re

from benchmarks.processes import PROJECT
from benchmarks.table import HEADER, Row

PAGE = PROJECT / "docs" / "performance.md"
_ROW = re.compile(r"^\| (.+?) \|.*$", re.MULTILINE)
_MACHINE = re.compile(r"^Measured on: .*$", re.MULTILINE)


def measures_on(page: str) -> list[str]:
    tables = (rest.partition("\n\n")[0] for rest in page.split(HEADER)[1:])
    return [measure for table in tables for measure in _ROW.findall(table)]


def with_figures(page: str, row: Row, machine: str) -> str:
    page = _ROW.sub(lambda line: str(row) if line[1] == row.measure else line[0], page)
    return _MACHINE.sub(lambda _: f"Measured on: {machine}.", page)
