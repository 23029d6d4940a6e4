from typing import Any

import click

from profile_compiler.cli.common import Session, echo, echo_json, format_option
from profile_compiler.cli.completion import complete_profile
from profile_compiler.cli.options import agent_argument, caller_options, env_option, rev_option


@click.command("explain")
@agent_argument
@click.argument("profile", shell_complete=complete_profile)
@click.argument("param", required=False)
@caller_options
@env_option
@rev_option
@format_option()
@click.pass_obj
def command(
    session: Session,
    /,
    agent: str,
    profile: str,
    param: str | None,
    env: str | None,
    rev: str | None,
    output_format: str,
    **caller: Any,
) -> None:
    """Show each value's file and line, and what it overrode.

    PROFILE is a slug, id or name, whoever owns it. The caller's options decide which overlays apply.

    \b
    Examples:
      profile-compiler explain marketing europe
      profile-compiler explain marketing companies/acme/default complianceRules.GDPR --env prod
    """
    from profile_compiler.explain.report import Explanation
    from profile_compiler.project.project import find_profile

    project = session.project(rev)
    compiled = project.valid_agent(agent)
    resolved = find_profile(compiled.profiles[project.pick_environment(env)], profile)
    explanation = Explanation(project, compiled, resolved, param, caller)
    if output_format == "json":
        echo_json(explanation.as_json())
    else:
        echo("\n\n".join(explanation.paragraphs()))
