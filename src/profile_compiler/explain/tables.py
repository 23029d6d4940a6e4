"""How `resolve` and `explain` show places and verdicts."""

import json
from collections.abc import Iterable
from typing import Any

from profile_compiler.diagnostics import Place, shortened
from profile_compiler.explain.reasons import Verdict
from profile_compiler.project.project import Project
from profile_compiler.report.terminal import table
from profile_loader._shared import Placeholder

_LONG = 70


def shown(value: Any, *, whole: bool = False) -> str:
    text = value if isinstance(value, Placeholder) else json.dumps(value, ensure_ascii=False)
    return text if whole else shortened(text, _LONG)


def where(project: Project, place: Place | None) -> str:
    return "" if place is None else f"{place.file}:{project.locator.span(place).line}"


def where_as_json(project: Project, place: Place | None) -> dict[str, Any]:
    return {"file": place and place.file, "line": place and project.locator.span(place).line}


def verdict_table(project: Project, verdicts: Iterable[Verdict]) -> str:
    rows = [(v.kind, v.name, "yes" if v.applied else "no", v.why, where(project, v.place)) for v in verdicts]
    return table(("KIND", "NAME", "APPLIED", "WHY", "AT"), rows)
