"""Outcomes as JSON and as JUnit's results."""

from collections.abc import Sequence
from typing import Any

from click import unstyle

from profile_compiler.cases.running import Failure, Outcome
from profile_compiler.compile.paths import ABSENT
from profile_compiler.diagnostics import Diagnostic
from profile_compiler.project.project import Project
from profile_compiler.report import wording
from profile_compiler.report.junit_report import Result
from profile_compiler.report.text_report import as_text


def outcome_json(project: Project, outcome: Outcome) -> dict[str, Any]:
    place = outcome.written.place
    return {
        "agent": outcome.agent,
        "name": outcome.written.name,
        "env": outcome.env,
        "file": place.file,
        "line": project.locator.span(place).line,
        "passed": not outcome.failures,
        "failures": [_failure_json(project, failure) for failure in outcome.failures],
    }


def _failure_json(project: Project, failure: Failure) -> dict[str, Any]:
    """A side that has no value has no key, since null is a value."""
    sides = {"expected": failure.mismatch.expected, "actual": failure.mismatch.actual}
    return {
        "subject": failure.mismatch.subject,
        "line": project.locator.span(failure.problem.place).line,
        **{side: value for side, value in sides.items() if value is not ABSENT},
    }


def outcome_result(project: Project, outcome: Outcome) -> Result:
    place = outcome.written.place
    name = outcome.written.name + (f" [{outcome.env}]" if outcome.env else "")
    result = Result(place.file, name, project.locator.span(place).line)
    if not outcome.failures:
        return result
    first = project.diagnose([outcome.failures[0].problem])[0].problem
    details = as_text(project.diagnose(failure.problem for failure in outcome.failures))
    return result._replace(
        kind="failure", message=wording.said(first.fields["mismatch"]), details=unstyle(details)
    )


def error_results(diagnostics: Sequence[Diagnostic]) -> list[Result]:
    """For when no case could run, so that a report of an earlier success does not stand."""
    return [
        Result(
            found.file,
            f"{found.code} at line {found.line}",
            found.line,
            "error",
            found.message,
            unstyle(as_text([found])),
        )
        for found in diagnostics
    ]
