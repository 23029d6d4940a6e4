from typing import Any

import click

from profile_compiler.cli.common import Session, echo, echo_json, format_option
from profile_compiler.cli.completion import complete_profile
from profile_compiler.cli.options import (
    agent_argument,
    company_option,
    environment_option,
    rev_option,
    run_options,
)


@click.command("compare")
@agent_argument
@click.argument("profiles", metavar="[PROFILE]...", nargs=-1, shell_complete=complete_profile)
@company_option("companies", multiple=True, help="A company, by name or id. May be repeated.")
@environment_option("envs", multiple=True, help="An environment. May be repeated.")
@run_options
@rev_option
@format_option()
@click.pass_obj
def command(
    session: Session,
    /,
    agent: str,
    profiles: tuple[str, ...],
    companies: tuple[str, ...],
    envs: tuple[str, ...],
    rev: str | None,
    output_format: str,
    **caller: Any,
) -> None:
    """Show served values side by side, differences first.

    There is a column for each PROFILE, company and environment. Without PROFILE, each has the default
    that its caller gets. One profile or company alone is compared across the environments. With nothing
    named, the profiles that are for everyone are compared.

    \b
    Examples:
      profile-compiler compare marketing europe americas
      profile-compiler compare support --company acme --company globex --env prod
      profile-compiler compare support --env dev --env prod
    """
    from profile_compiler.compare import column_of, report, rows_of
    from profile_compiler.compare.columns import wanted_columns

    project = session.project(rev)
    agent = project.agent_named(agent)
    wanted = wanted_columns(project, agent, profiles, companies, envs)
    columns = [column_of(project, agent, each, caller) for each in wanted]
    if output_format == "json":
        echo_json({"agent": agent} | report.as_json(project, columns, rows_of(columns)))
    else:
        echo("\n\n".join(report.paragraphs(columns, rows_of(columns))))
