from __future__ import annotations

from typing import TYPE_CHECKING

import click

from profile_compiler.cli.common import Session, echo, echo_json, format_option, progress
from profile_compiler.cli.options import agent_option, environment_option
from profile_compiler.diagnostics import InvalidSources

if TYPE_CHECKING:
    from profile_compiler.diff.model import Diff


@click.command("diff")
@click.argument("base")
@click.argument("head", required=False)
@agent_option(help="Only this agent.")
@environment_option(help="Only this environment. Default: all.")
@format_option("markdown")
@click.option("--exit-code", is_flag=True, help="Exit with 1 if anything changes, as `git diff` does.")
@click.pass_obj
def command(
    session: Session,
    base: str,
    head: str | None,
    agent: str | None,
    env: str | None,
    output_format: str,
    exit_code: bool,
) -> None:
    """Show what changes for whom between two git revisions. Needs no key.

    It compares profiles after inheritance. HEAD defaults to the working tree. BASE...HEAD starts from
    the commit where the two part, as a pull request does; BASE... does so for the working tree.

    \b
    Examples:
      profile-compiler diff HEAD
      profile-compiler diff main...
      profile-compiler diff origin/main...HEAD --format markdown
      profile-compiler diff v1.4 v1.5 --agent marketing --env prod
    """
    from profile_compiler.diff import json_form, markdown, text

    diff = _diff(session, *_revisions(session, base, head), agent, env)
    if output_format == "json":
        echo_json(json_form.as_json(diff))
    elif output_format == "markdown":
        click.echo(markdown.as_markdown(diff).encode())
    else:
        echo(text.as_text(diff))
    if exit_code and not diff.is_empty:
        raise click.exceptions.Exit(1)


def _revisions(session: Session, base: str, head: str | None) -> tuple[str, str | None]:
    from profile_compiler.sources.git_calls import Git

    dots = "..." if "..." in base else ".."
    if dots not in base:
        return base, head
    first, _, second = base.partition(dots)
    if head is not None:
        raise click.UsageError(f"give either BASE{dots}HEAD or BASE HEAD, not both")
    if dots == "..":
        return first or "HEAD", second or None
    return Git(session.root).merge_base(first or "HEAD", second or "HEAD"), second or None


def _diff(session: Session, base: str, head: str | None, agent: str | None, env: str | None) -> Diff:
    from profile_compiler.diff.comparison import compare
    from profile_compiler.project.compilation import file_count
    from profile_compiler.project.project import Project
    from profile_compiler.sources.checkout import CheckoutTree

    base_tree = session.tree(base)
    after = session.project(head) if head else Project(CheckoutTree(session.root))
    before = after.at(base_tree)
    try:
        with progress("Comparing", file_count(after, after.agent_names)) as advance:
            return compare(before, after, agent=agent, env=env, advance=advance)
    except InvalidSources as invalid:
        where = f"`{head}`" if head else "the working tree"
        message = f"{where} does not compile, so there is nothing to compare"
        raise InvalidSources(invalid.diagnostics, message) from None
