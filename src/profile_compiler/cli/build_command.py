from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from profile_compiler.cli.common import Session, echo, echo_diagnostics, echo_json, format_option, progress
from profile_compiler.cli.completion import complete_agent, complete_company, complete_environment
from profile_compiler.diagnostics import Diagnostic, InvalidSources, RequestError, counted
from profile_compiler.report.json_report import as_json
from profile_compiler.report.terminal import printable

if TYPE_CHECKING:
    from profile_compiler.build.output import Plan


@click.command("build")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Default: dist/ in the repository.",
)
@click.option(
    "--env", metavar="E", shell_complete=complete_environment, help="Write only this environment's bundles."
)
@click.option("--agent", metavar="A", shell_complete=complete_agent, help="Check and write only this agent.")
@click.option(
    "--company",
    metavar="C",
    shell_complete=complete_company,
    help="Read and serve only what is global or this company's.",
)
@click.option("--gzip", "zipped", is_flag=True, help="Write .json.gz files.")
@click.option("--check", is_flag=True, help="Write nothing; fail if the folder is not up to date.")
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@format_option("github")
@click.pass_obj
def command(
    session: Session,
    out: Path | None,
    env: str | None,
    agent: str | None,
    company: str | None,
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
    """
    from profile_compiler.build.output import plan_output
    from profile_compiler.project.compilation import compile_all, step_count
    from profile_compiler.project.project import Project

    project = Project(session.tree(), company=company)
    agent = agent and project.agent_named(agent)
    names = [agent] if agent else project.agent_names
    envs = project.environments if env is None else [project.pick_environment(env)]
    with progress("Compiling", step_count(project, names)) as advance:
        result = compile_all(project, names, envs, advance)
    if result.fails(strict=strict):
        raise InvalidSources(result.diagnostics, "" if output_format == "json" else "nothing was written")
    # As with git and make, a relative path starts from the folder that -C names.
    folder = session.root / "dist" if out is None else session.start / out
    plan = plan_output(folder, result.agents, zipped=zipped, only_agent=agent, only_env=env)
    if not check:
        plan.carry_out()
    _report(session, plan, result.diagnostics, check, output_format)


def _report(
    session: Session, plan: Plan, warnings: list[Diagnostic], check: bool, output_format: str
) -> None:
    def shown(paths: Iterable[Path]) -> list[str]:
        return [
            (p.relative_to(session.root) if p.is_relative_to(session.root) else p).as_posix() for p in paths
        ]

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
