from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from profile_compiler.cli.build_command import compile_or_fail
from profile_compiler.cli.channel_options import (
    channel_address,
    channel_env_option,
    destination_argument,
    sign_option,
)
from profile_compiler.cli.common import Session, echo, echo_diagnostics, echo_json, format_option
from profile_compiler.cli.options import company_option, rev_option, strict_option
from profile_compiler.diagnostics import RequestError, listing
from profile_compiler.report.json_report import as_json

if TYPE_CHECKING:
    from profile_compiler.project.project import Project


@click.command("publish")
@destination_argument
@channel_env_option
@sign_option
@company_option(help="Publish only what is global or this company's. Give it a DEST of its own.")
@rev_option
@click.option(
    "--force", is_flag=True, help="Publish an older commit, or replace a signed or damaged manifest."
)
@strict_option
@format_option("github")
@click.pass_obj
def command(
    session: Session,
    destination: str,
    env: str | None,
    key_files: tuple[Path, ...],
    company: str | None,
    rev: str | None,
    force: bool,
    strict: bool,
    output_format: str,
) -> None:
    """Validate and build the current commit, and make it the live release of a channel.

    DEST is a folder, or starts with s3://, gs:// or az://.

    \b
    Examples:
      profile-compiler publish s3://bucket/profiles --env prod --sign key.pem
      profile-compiler publish /srv/www/acme --env prod --company acme
    """
    from profile_compiler.publish import report
    from profile_compiler.publish.commits import check_committed, check_not_behind
    from profile_compiler.publish.keys import signing_keys
    from profile_compiler.publish.publishing import check_same_callers, publish
    from profile_compiler.publish.releases import as_failures
    from profile_compiler.publish.update import Update
    from profile_compiler.sources.git_calls import Git

    keys, git = signing_keys([session.start / file for file in key_files]), Git(session.root)
    commit = git.commit(rev or "HEAD")
    if rev is None:
        check_committed(git)
    project = session.project(commit, company)
    env, company = _environment(project, env), project.reader.only_company
    address = channel_address(session, destination, env)
    with as_failures(address):
        # Before the build, so that a release that arrives meanwhile is noticed.
        update = Update(address, keys, force)
        check_same_callers(update, env, company)
        if update.live and not force:
            check_not_behind(git, commit, update.live.release.commit)
        result = compile_or_fail(project, project.agent_names, [env], strict, output_format)
        if not result.agents:
            raise RequestError(f"the commit {commit[:12]} has no agent, so there is nothing to publish")
        outcome = publish(
            update, {each.name: each.bundles[env] for each in result.agents}, commit, env, company
        )
    if output_format == "json":
        echo_json(
            {"diagnostics": list(map(as_json, result.diagnostics)), **report.outcome_json(outcome, address)}
        )
    else:
        echo_diagnostics(result.diagnostics, output_format, err=True)
        echo(report.outcome_text(outcome, address))


def _environment(project: Project, env: str | None) -> str | None:
    declared = project.settings.environments
    if env is None and len(declared) > 1:
        raise RequestError(f"say which environment to publish with --env: {listing(declared)}")
    return project.pick_environment(env)
