import click

from profile_compiler.cli.common import Session, echo, echo_json, format_option
from profile_compiler.cli.options import agent_argument, env_option, rev_option
from profile_compiler.diagnostics import RequestError
from profile_compiler.report.terminal import printable


@click.command("export")
@agent_argument
@env_option
@rev_option
@format_option()
@click.pass_obj
def command(session: Session, agent: str, env: str | None, rev: str | None, output_format: str) -> None:
    """Print an agent's profiles as database records, which `import` reads.

    The records are JSON in either format. Inheritance is resolved, and secret values are left out.
    Whatever else records cannot hold is listed on standard error.

    \b
    Examples:
      profile-compiler export marketing --env prod > marketing.json
    """
    from profile_compiler.database.exporting import export_agent

    project = session.project(rev)
    env = project.pick_environment(env)
    compiled = project.valid_agent(agent)
    if names := project.redaction(compiled.name).newly_hidden(compiled, env):
        raise RequestError(f"`{names[0]}` may hold a secret in plaintext at {rev}; export a later revision")
    export = export_agent(compiled, env)
    echo_json(export.records)
    for omission in export.omissions:
        echo(f"not exported: {printable(omission)}", err=True)
