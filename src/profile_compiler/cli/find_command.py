import click

from profile_compiler.cli.common import Session, echo, echo_json, format_option
from profile_compiler.cli.options import agent_option, environment_option, rev_option


@click.command("find")
@click.argument("wanted", metavar="PARAM[=VALUE]")
@agent_option(help="Only this agent. Default: all.")
@environment_option(help="Only this environment. Default: all.")
@rev_option
@format_option()
@click.pass_obj
def command(
    session: Session, wanted: str, agent: str | None, env: str | None, rev: str | None, output_format: str
) -> None:
    """Show who is served a parameter or a value, and from which line.

    PARAM may be a dotted path. VALUE is text or JSON; it also matches an item of a list.

    \b
    Examples:
      profile-compiler find model=gpt-4o
      profile-compiler find tools=web_search --agent support --env prod
      profile-compiler find complianceRules.GDPR --format json
    """
    from profile_compiler.find import report
    from profile_compiler.find.query import Query
    from profile_compiler.find.search import search

    project, query = session.project(rev), Query.parse(wanted)
    matches = report.in_order(project, search(project, query, agent, env))
    if output_format == "json":
        echo_json({"parameter": query.name, "matches": [report.as_json(project, each) for each in matches]})
    else:
        echo("\n\n".join(report.paragraphs(project, query, matches)))
