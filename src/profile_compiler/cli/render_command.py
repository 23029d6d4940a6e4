from typing import Any

import click

from profile_compiler.cli.common import Session, echo, echo_json, format_option
from profile_compiler.cli.completion import complete_profile
from profile_compiler.cli.options import agent_argument, caller_options, data_option, env_option, rev_option
from profile_compiler.diagnostics import InvalidSources, RequestError
from profile_compiler.report.terminal import printable


@click.command("render")
@agent_argument
@click.argument("profile", required=False, shell_complete=complete_profile)
@data_option
@caller_options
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
    """Show the agent's templates and prompts, filled in. Needs no key.

    PROFILE is a slug, id or name, whoever owns it; without one, the caller's default is used. An input
    that --data does not give shows as <name>.

    \b
    Examples:
      profile-compiler render marketing europe --data '{"topic": "spring launch"}'
      profile-compiler render sales --company globex --env prod
    """
    from profile_compiler.compile.schema.templates import template_flags
    from profile_compiler.project.preview import preview_any
    from profile_compiler.project.rendering import rendered

    project = session.project(rev)
    compiled = project.valid_agent(agent)
    env = project.pick_environment(env)
    if not (compiled.sources.file.prompts or compiled.schema and template_flags(compiled.schema)):
        raise RequestError(
            f"`{compiled.name}` has no prompts; give a parameter `x-template` in the schema, "
            f"or list files under `prompts` in profiles/{compiled.name}/_agent.yaml"
        )
    run = preview_any(compiled, env, profile, caller)
    results = list(rendered(project, compiled, run))
    if problems := [each.problem for each in results if each.problem]:
        raise InvalidSources(project.diagnose(problems))
    if output_format == "json":
        listed = [{"path": each.path, "text": each.text} for each in results]
        echo_json({"profile": run.profile and run.profile.slug, "env": env, "prompts": listed})
    elif len(results) == 1:
        echo(_shown(results[0].text))
    else:
        echo("\n\n".join(f"{_title(each.path)}\n{_shown(each.text)}" for each in results))


def _title(path: str) -> str:
    return click.style(f"==> {printable(path)} <==", bold=True)


def _shown(text: str) -> str:
    lines = text.removesuffix("\n").split("\n")
    return "\n".join("\t".join(map(printable, line.split("\t"))) for line in lines)
