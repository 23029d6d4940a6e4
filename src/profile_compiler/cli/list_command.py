from __future__ import annotations

from time import time
from typing import TYPE_CHECKING, Any

import click

from profile_compiler.cli.common import Session, echo, echo_json, format_option
from profile_compiler.cli.completion import complete_agent
from profile_compiler.cli.options import env_option, rev_option
from profile_compiler.report.terminal import table

if TYPE_CHECKING:
    from profile_compiler.compile.inputs import Document
    from profile_compiler.project.project import Project


@click.command("list")
@click.argument("agent", required=False, shell_complete=complete_agent)
@env_option
@rev_option
@format_option()
@click.pass_obj
def command(
    session: Session, agent: str | None, env: str | None, rev: str | None, output_format: str
) -> None:
    """List the agents, or one agent's profiles.

    \b
    Examples:
      profile-compiler list
      profile-compiler list marketing --env prod --format json
    """
    project = session.project(rev)
    env = project.pick_environment(env)
    items = _agents(project) if agent is None else _profiles(project, agent, env)
    if output_format == "json":
        echo_json({"agents" if agent is None else "profiles": items})
    elif not items:
        echo("There are no agents yet." if agent is None else "The agent has no profiles yet.")
    elif agent is None:
        rows = [(item["name"], str(item["profiles"]), item["description"] or "") for item in items]
        echo(table(("AGENT", "PROFILES", "DESCRIPTION"), rows))
    else:
        echo(table(("SLUG", "NAME", "FOR", "STATE", "TAGS", "VERSION"), list(map(_profile_row, items))))


def _agents(project: Project) -> list[dict[str, Any]]:
    """Nothing is compiled, so this works while the sources have errors."""
    everyone = (project.reader.agent(name, []) for name in project.agent_names)
    return [
        {
            "name": agent.name,
            "description": agent.file.description,
            "profiles": sum(not document.is_abstract for document in agent.documents.values()),
        }
        for agent in everyone
    ]


def _profiles(project: Project, name: str, env: str | None) -> list[dict[str, Any]]:
    from profile_compiler.compile.bundle import versions_of

    agent = project.valid_agent(name)
    versions = versions_of(agent, env)
    documents = sorted(
        agent.sources.documents.values(), key=lambda d: (d.is_abstract, -d.file.priority, d.slug)
    )
    return [_describe(document) | {"version": versions.get(document.slug)} for document in documents]


def _describe(document: Document) -> dict[str, Any]:
    file, slug = document.file, document.slug
    names = {"slug": slug, "id": file.id or slug, "name": file.name or slug}
    keys = ("description", "tags", "priority", "active", "abstract", "default", "expires")
    return (
        names
        | {key: getattr(file, key) for key in keys}
        | {"company": document.company, "user": document.user}
    )


def _profile_row(item: dict[str, Any]) -> tuple[str, ...]:
    from profile_loader._shared import to_seconds

    states = {
        "abstract": item["abstract"],
        "default": item["default"],
        "off": not item["active"],
        "expired": item["expires"] and to_seconds(item["expires"]) < time(),
    }
    audience = " in ".join(filter(None, (item["user"], item["company"]))) or "everyone"
    state = ", ".join(word for word, holds in states.items() if holds)
    return item["slug"], item["name"], audience, state, ", ".join(item["tags"]), item["version"] or ""
