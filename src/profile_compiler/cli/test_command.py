from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from profile_compiler.cli.common import Session, echo, echo_diagnostics, echo_json, format_option
from profile_compiler.cli.completion import complete_agent
from profile_compiler.cli.options import environment_option
from profile_compiler.diagnostics import InvalidSources, counted, errors_in

if TYPE_CHECKING:
    from profile_compiler.cases.running import Outcome
    from profile_compiler.project.project import Project
    from profile_compiler.report.junit_report import Result


@click.command("test")
@click.argument("agents", nargs=-1, metavar="[AGENT]...", shell_complete=complete_agent)
@environment_option(help="Run only in this environment.")
@click.option(
    "--junit", type=click.Path(dir_okay=False, path_type=Path), metavar="FILE", help="Also write JUnit XML."
)
@format_option("github")
@click.pass_obj
def command(
    session: Session, agents: tuple[str, ...], env: str | None, junit: Path | None, output_format: str
) -> None:
    """Run the *.test.yaml cases through the real loader. Needs no key.

    \b
    Examples:
      profile-compiler test
      profile-compiler test marketing --env prod --junit results.xml
    """
    from profile_compiler.cases.reporting import error_results, outcome_result

    project = session.project()
    try:
        outcomes = _run(project, agents, env)
    except InvalidSources as invalid:
        if junit:
            _write_junit(session.start / junit, error_results(invalid.diagnostics))
        raise
    _report(project, outcomes, output_format)
    if junit:
        _write_junit(session.start / junit, [outcome_result(project, outcome) for outcome in outcomes])
    if any(outcome.failures for outcome in outcomes):
        raise click.exceptions.Exit(1)


def _run(project: Project, agents: Sequence[str], env: str | None) -> list[Outcome]:
    from profile_compiler.cases.running import run_cases

    names = sorted(set(map(project.agent_named, agents))) or project.agent_names
    env = None if env is None else project.pick_environment(env)
    # A test file that is misplaced is in no agent's folder, and must not pass by being left out.
    problems = [] if agents else list(project.common_problems)
    for name in names:
        problems += project.agent(name).problems if project.layout.agents[name].tests else []
    if errors := errors_in(project.diagnose(problems)):
        raise InvalidSources(errors)
    return [outcome for name in names for outcome in run_cases(project, name, env)]


def _report(project: Project, outcomes: list[Outcome], output_format: str) -> None:
    from profile_compiler.cases.reporting import outcome_json
    from profile_compiler.report.json_report import as_json

    diagnostics = project.diagnose(failure.problem for outcome in outcomes for failure in outcome.failures)
    cases = {outcome.written.place for outcome in outcomes}
    failed = {outcome.written.place for outcome in outcomes if outcome.failures}
    if output_format == "json":
        counts = {"passed": len(cases - failed), "failed": len(failed)}
        listed = [outcome_json(project, outcome) for outcome in outcomes]
        echo_json({**counts, "cases": listed, "diagnostics": list(map(as_json, diagnostics))})
    elif failed:
        echo_diagnostics(diagnostics, output_format)
        echo(
            f"{click.style('Failed', fg='red', bold=True)}: {len(failed):,} of {counted(len(cases), 'case')}"
        )
    elif cases:
        echo(f"{click.style('Passed', fg='green', bold=True)}: {counted(len(cases), 'case')}")
    else:
        echo("No cases to run. They go in profiles/AGENT/NAME.test.yaml.")


def _write_junit(path: Path, results: list[Result]) -> None:
    from profile_compiler.project.writing import write_files
    from profile_compiler.report.junit_report import as_junit

    write_files({path: as_junit(results)})
