from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from profile_compiler.cli.common import Session, echo, echo_json, format_option
from profile_compiler.cli.completion import complete_profile
from profile_compiler.cli.options import agent_argument, caller_options, data_option, env_option, rev_option
from profile_compiler.report.terminal import printable, table

if TYPE_CHECKING:
    from profile_compiler.compile.agent import CompiledAgent
    from profile_compiler.project.project import Project
    from profile_loader import Run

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
    from profile_compiler.project.preview import preview
    from profile_loader._shared import secret_names

    project = session.project(rev)
    compiled = project.valid_agent(agent)
    run = preview(project, compiled.name, project.pick_environment(env), profile, **caller)
    hidden = project.redaction(compiled.name).secret_names & run.data.keys()
    run.data = {name: value for name, value in run.data.items() if name not in hidden}
    secrets = sorted(hidden.union(secret_names(run)))
    if output_format == "json":
        chosen = run.profile and {name: getattr(run.profile, name) for name in _PROFILE_FIELDS}
        echo_json({"profile": chosen, "reason": run.reason, "data": run.data, "secrets": secrets})
    else:
        echo("\n\n".join(_paragraphs(project, compiled, run, secrets)))


def _paragraphs(project: Project, agent: CompiledAgent, run: Run, secrets: list[str]) -> Iterator[str]:
    from profile_compiler.explain.reasons import run_verdicts
    from profile_compiler.explain.tables import shown, verdict_table

    chosen, env = run.profile, run.record["env"]
    facts = [run.reason, *([f"in {env}"] if env else []), *([f"version {chosen.version}"] if chosen else [])]
    title = (
        "No profile"
        if chosen is None
        else chosen.name + (f" ({chosen.slug})" if chosen.name != chosen.slug else "")
    )
    yield f"{click.style(printable(title), bold=True)}: {', '.join(facts)}"
    values = {name: shown(value, whole=True) for name, value in run.data.items()}
    values |= dict.fromkeys(secrets, "<secret>")
    if values:
        yield table(
            ("PARAMETER", "FROM", "VALUE"), [(n, _source(agent, run, n), values[n]) for n in sorted(values)]
        )
    yield verdict_table(project, run_verdicts(agent, run))


def _source(agent: CompiledAgent, run: Run, name: str) -> str:
    from profile_compiler.compile.layers import applied_patches
    from profile_compiler.compile.origins import last_origin

    record = run.record
    if run.profile is None or agent.schema is None or name in record["overridden"]:
        return "the caller"
    profile = agent.profiles[record["env"]][run.profile.slug]
    origin = last_origin(profile, (name,), agent.schema, applied_patches(profile.layers, record))
    if origin is None or origin.action == "unset":
        return "the caller"
    if origin.patch is not None:
        return f"{origin.patch.layer.kind} {origin.patch.layer.name}"
    if origin.source is not None:
        return origin.source.label
    return origin.node.document.slug if origin.node else "the schema"
