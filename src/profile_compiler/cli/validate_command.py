import click

from profile_compiler.cli.common import Session, echo, echo_diagnostics, format_option, progress
from profile_compiler.cli.options import strict_option
from profile_compiler.diagnostics import counted


@click.command("validate")
@format_option("github")
@strict_option
@click.pass_obj
def command(session: Session, output_format: str, strict: bool) -> None:
    """Report every problem in the sources. Needs no key.

    \b
    Examples:
      profile-compiler validate
      profile-compiler validate --strict --format github
    """
    from profile_compiler.project.compilation import compile_all, step_count

    project = session.project()
    with progress("Checking", step_count(project, project.agent_names)) as advance:
        result = compile_all(project, advance=advance)
    echo_diagnostics(result.diagnostics, output_format)
    if result.fails(strict=strict):
        raise click.exceptions.Exit(1)
    if output_format != "json":
        profiles = counted(sum(agent.profile_count for agent in result.agents), "profile")
        verdict = click.style("Valid", fg="green", bold=True)
        echo(f"{verdict}: {profiles} of {counted(len(result.agents), 'agent')}")
