from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from profile_compiler.cli.common import Session, echo, echo_json, format_option
from profile_compiler.cli.completion import complete_parent
from profile_compiler.cli.options import agent_argument, company_option
from profile_compiler.report.terminal import printable

if TYPE_CHECKING:
    from profile_compiler.scaffold.new import NewProfile


@click.command("new")
@agent_argument
@click.argument("slug")
@click.option(
    "--extends",
    multiple=True,
    metavar="SLUG",
    shell_complete=complete_parent,
    help="A parent. Repeat it for several; later ones win.",
)
@click.option("--no-extends", is_flag=True, help="No parent, not even the company's default.")
@company_option(help="Put it in this company's folder. If the settings list companies, a new one is added.")
@click.option("--user", metavar="ID", help="Only this user sees it.")
@click.option(
    "--default/--no-default",
    default=None,
    help="Whether its callers get it without asking. Default: only a first one that is named `default`.",
)
@format_option()
@click.pass_obj
def command(
    session: Session,
    /,
    agent: str,
    slug: str,
    extends: tuple[str, ...],
    no_extends: bool,
    output_format: str,
    **scope: Any,
) -> None:
    """Start a profile, with comments for the parameters that it still needs.

    A user's profile in a company extends that company's default, unless told otherwise.

    \b
    Examples:
      profile-compiler new marketing asia --extends base
      profile-compiler new marketing default --company initech --extends base
      profile-compiler new marketing users/u-123 --company acme --user u-123 --default
    """
    from profile_compiler.project.changeset import Changeset
    from profile_compiler.scaffold.new import plan_profile

    if extends and no_extends:
        raise click.UsageError("--extends and --no-extends contradict each other")
    parents = extends if extends or no_extends else None
    changeset = Changeset.open(session.root)
    profile = plan_profile(changeset, agent, slug, extends=parents, **scope)
    changeset.plus(profile.files).write()
    if output_format == "json":
        echo_json(_as_json(profile))
    else:
        echo("\n".join(map(printable, _as_lines(profile))))
    for warning in profile.warnings:
        echo(f"warning: {printable(warning)}", err=True)


def _as_json(profile: NewProfile) -> dict[str, Any]:
    required = [
        {"name": lack.name, "description": lack.description, "secret": lack.is_secret}
        for lack in profile.lacks
    ]
    return {
        "file": profile.path,
        "slug": profile.slug,
        "extends": profile.extends,
        "required": required,
        "written": [*profile.files],
    }


def _as_lines(profile: NewProfile) -> list[str]:
    from profile_compiler.scaffold.profile_text import secret_commands

    parents = f", which extends {', '.join(profile.extends)}" if profile.extends else ""
    lines = [f"Wrote {profile.path}{parents}"]
    if profile.listed_company:
        lines.append(f"Listed the company {profile.listed_company} in {[*profile.files][-1]}")
    if plain := [lack.name for lack in profile.lacks if not lack.is_secret]:
        lines.append(f"Fill in: {', '.join(plain)}")
    for lack in profile.lacks:
        if lack.is_secret:
            lines += [f"Set a secret: {command}" for command in secret_commands(profile.path, lack)]
    return lines
