"""Arguments and options that several commands take."""

from functools import partial

import click

from profile_compiler.cli.common import F, JsonObject
from profile_compiler.cli.completion import complete_agent, complete_company, complete_environment

agent_argument = click.argument("agent", shell_complete=complete_agent)
# Each command adds its own help to these three.
agent_option = partial(click.option, "--agent", metavar="A", shell_complete=complete_agent)
company_option = partial(click.option, "--company", metavar="C", shell_complete=complete_company)
environment_option = partial(click.option, "--env", metavar="E", shell_complete=complete_environment)

env_option = environment_option(help="The environment. Default: the first that is declared.")
strict_option = click.option("--strict", is_flag=True, help="Fail on warnings too.")
dry_run_option = click.option("--dry-run", is_flag=True, help="Check everything, and write nothing.")
rev_option = click.option("--rev", metavar="REVISION", help="Read the sources of a git revision.")
data_option = click.option("--data", type=JsonObject(), help="The caller's data, laid over the profile.")


def _check_time(_context: click.Context, _parameter: click.Parameter, value: str | None) -> str | None:
    from profile_loader._shared import to_seconds

    try:
        if value is not None:
            to_seconds(value)
    except (ValueError, OverflowError):
        raise click.BadParameter(
            "it must be a date or a time, such as 2027-01-31 or 2027-01-31T09:00Z"
        ) from None
    return value


def run_options(command: F) -> F:
    """They are passed on under the names that `Profiles.resolve` takes."""
    for option in (
        click.option("--unit", metavar="ID", help="Assign experiments by this, not by the user or company."),
        click.option(
            "--now", metavar="TIME", callback=_check_time, help="The time of the run. Default: now."
        ),
        click.option(
            "--context", type=JsonObject(), help="What conditions and expressions see as `context`."
        ),
        click.option("--user", metavar="ID", help="The caller."),
    ):
        command = option(command)
    return command


def caller_options(command: F) -> F:
    return company_option(help="The caller's company, by folder name or id.")(run_options(command))
