from typing import Any

import click

from profile_compiler.cli.common import Session, echo, echo_json, format_option
from profile_compiler.cli.completion import complete_profile
from profile_compiler.cli.options import agent_argument, caller_options, data_option, env_option, rev_option

_PROFILE_FIELDS = ("id", "slug", "name", "description", "tags", "priority", "version")


@click.command("resolve")
@agent_argument
@click.argument("profile", shell_complete=complete_profile, required=False)
@caller_options
@data_option
@click.option(
    "--prefer", type=click.Choice(["data", "profile"]), default="data", help="Which of the two wins."
)
@click.option("--fallback", is_flag=True, help="Use a default if PROFILE is unknown or unavailable.")
@env_option
@rev_option
@format_option()
@click.pass_obj
def command(
    session: Session,
    /,
    agent: str,
    profile: str | None,
    env: str | None,
    rev: str | None,
    output_format: str,
    **caller: Any,
) -> None:
    """Show what a run gets, and why. Secrets are masked.

    \b
    Examples:
      profile-compiler resolve marketing "Europe Division" --env prod
      profile-compiler resolve marketing --company acme --context '{"channel": "sms"}'
    """
    from profile_compiler.explain.runs import run_paragraphs
    from profile_compiler.project.preview import preview
    from profile_loader._shared import secret_names

    project = session.project(rev)
    compiled = project.valid_agent(agent)
    run = preview(project, compiled.name, project.pick_environment(env), profile, **caller)
    redaction = project.redaction(compiled.name)
    hidden = redaction.secret_names & run.data.keys()
    run.data = {
        name: value for name, value in redaction.run_data(compiled, run).items() if name not in hidden
    }
    secrets = sorted(hidden.union(secret_names(run)))
    if output_format == "json":
        chosen = run.profile and {name: getattr(run.profile, name) for name in _PROFILE_FIELDS}
        echo_json({"profile": chosen, "reason": run.reason, "data": run.data, "secrets": secrets})
    else:
        echo("\n\n".join(run_paragraphs(project, compiled, run, secrets)))
