from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from profile_compiler.cli.common import Session, echo, echo_diagnostics, echo_json, format_option, progress
from profile_compiler.cli.options import (
    agent_option,
    company_option,
    environment_option,
    rev_option,
    strict_option,
)
from profile_compiler.diagnostics import Diagnostic, InvalidSources, Place, RequestError, counted
from profile_compiler.report.json_report import as_json
from profile_compiler.report.terminal import printable

if TYPE_CHECKING:
    from profile_compiler.build.output import Plan
    from profile_compiler.project.compilation import Compilation
    from profile_compiler.project.project import Project


@click.command("build")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Default: dist/ in the repository.",
)
@environment_option(help="Write only this environment's bundles.")
@agent_option(help="Check and write only this agent.")
@company_option(help="Read and serve only what is global or this company's.")
@rev_option
@click.option("--gzip", "zipped", is_flag=True, help="Write .json.gz files.")
@click.option("--check", is_flag=True, help="Write nothing; fail if the folder is not up to date.")
@strict_option
@format_option("github")
@click.pass_obj
def command(
    session: Session,
    out: Path | None,
    env: str | None,
    agent: str | None,
    company: str | None,
    rev: str | None,
    zipped: bool,
    check: bool,
    strict: bool,
    output_format: str,
) -> None:
    """Validate, then write one bundle per agent and environment.

    \b
    Examples:
      profile-compiler build
      profile-compiler build --env prod --gzip
      profile-compiler build --company acme --out dist-acme
      profile-compiler build --rev v1.4 --out dist-v1.4
    """
    from profile_compiler.build.output import plan_output

    project = session.project(rev, company)
    agent = agent and project.agent_named(agent)
    names = [agent] if agent else project.agent_names
    envs = project.environments if env is None else [project.pick_environment(env)]
    result = compile_or_fail(project, names, envs, strict, output_format)
    # As with git and make, a relative path starts from the folder that -C names.
    folder = session.root / "dist" if out is None else session.start / out
    plan = plan_output(folder, result.agents, zipped=zipped, only_agent=agent, only_env=env)
    warnings = [*result.diagnostics, *_other_callers(session, plan, project.reader.only_company)]
    if strict and warnings:
        raise _refusal(warnings, output_format)
    if not check:
        plan.carry_out()
    _report(session, plan, warnings, check, output_format)


def compile_or_fail(
    project: Project, names: Sequence[str], envs: Sequence[str | None], strict: bool, output_format: str
) -> Compilation:
    from profile_compiler.project.compilation import compile_all, step_count

    with progress("Compiling", step_count(project, names)) as advance:
        result = compile_all(project, names, envs, advance)
    if result.fails(strict=strict):
        raise _refusal(result.diagnostics, output_format)
    return result


def _refusal(diagnostics: list[Diagnostic], output_format: str) -> InvalidSources:
    return InvalidSources(diagnostics, "" if output_format == "json" else "nothing was written")


def _other_callers(session: Session, plan: Plan, company: str | None) -> Iterator[Diagnostic]:
    """Not through the locator, which would parse the whole bundle to find its first line."""
    from profile_compiler.build.output import owners_replaced
    from profile_compiler.report.wording import unquoted
    from profile_loader._shared import owner_of

    for path, owner in owners_replaced(plan, company):
        place = Place(_shown(session, path))
        problem = place.warning("other-callers.replaced", before=owner_of(owner), after=owner_of(company))
        yield unquoted(problem)


def _shown(session: Session, path: Path) -> str:
    return (path.relative_to(session.root) if path.is_relative_to(session.root) else path).as_posix()


def _report(
    session: Session, plan: Plan, warnings: list[Diagnostic], check: bool, output_format: str
) -> None:
    def shown(paths: Iterable[Path]) -> list[str]:
        return [_shown(session, path) for path in paths]

    changed, obsolete = shown(plan.changed), shown(plan.obsolete)
    if output_format == "json":
        lists = {"stale" if check else "written": changed, "obsolete" if check else "removed": obsolete}
        echo_json({"diagnostics": list(map(as_json, warnings)), **lists, "unchanged": shown(plan.unchanged)})
    else:
        echo_diagnostics(warnings, output_format, err=True)
        for verb, paths in (
            ("stale" if check else "wrote", changed),
            ("obsolete" if check else "removed", obsolete),
        ):
            for path in paths:
                echo(f"{verb} {printable(path)}")
        if plan.unchanged or not (changed or obsolete):
            echo(f"{counted(len(plan.unchanged), 'bundle')} up to date")
    if check and (changed or obsolete):
        raise RequestError("the bundles are not up to date; run `profile-compiler build`")
