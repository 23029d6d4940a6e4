import click

from profile_compiler.cli.common import Session, echo, echo_json, format_option
from profile_compiler.cli.completion import complete_profile
from profile_compiler.cli.options import agent_argument, company_option, env_option


@click.command("log")
@agent_argument
@click.argument("profile", required=False, shell_complete=complete_profile)
@company_option(help="Also what this company's labels and records change. By folder name or id.")
@env_option
@click.option("--rev", metavar="REVISION", default="HEAD", help="Start from this revision. Default: HEAD.")
@click.option("-n", "--max-count", type=click.IntRange(min=1), metavar="N", help="Only the newest N commits.")
@format_option()
@click.pass_obj
def command(
    session: Session,
    agent: str,
    profile: str | None,
    company: str | None,
    env: str | None,
    rev: str,
    max_count: int | None,
    output_format: str,
) -> None:
    """List the commits that changed a resolved profile, through its parents too. Needs no key.

    Each has the version that audit records name. Give its commit to `resolve --rev` or `explain --rev`
    to see the values of that day. Without PROFILE, it is the default of the company, or of the agent.

    \b
    Examples:
      profile-compiler log marketing europe --env prod
      profile-compiler log marketing companies/acme/default -n 5
      profile-compiler log support --company globex
    """
    from profile_compiler.history.log import history
    from profile_compiler.history.report import SHALLOW, as_json, as_text

    found = history(session.root, agent, profile, company=company, env=env, revision=rev, limit=max_count)
    if output_format == "json":
        echo_json(as_json(found))
        return
    echo(as_text(found))
    if found.is_shallow:
        echo(f"{click.style('warning', fg='yellow', bold=True)}: {SHALLOW}", err=True)
