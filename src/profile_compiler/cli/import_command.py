from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from profile_compiler.cli.common import Session, echo, echo_json, format_option, progress
from profile_compiler.cli.options import agent_option, dry_run_option
from profile_compiler.diagnostics import OutsideError, RequestError, counted
from profile_compiler.report.terminal import printable

if TYPE_CHECKING:
    from profile_compiler.database.importing import ImportPlan
    from profile_compiler.database.input_file import InputFile


@click.command("import")
@click.argument("file", type=click.Path(allow_dash=True, readable=False))
@agent_option(required=True, help="The agent to add them to.")
@click.option("--agent-id", metavar="ID", help="Take only the records with this AgentID.")
@click.option(
    "--ignore-column", multiple=True, metavar="NAME", help="Pass over a column of your own. Repeatable."
)
@click.option("--force", is_flag=True, help="Overwrite profiles that are there already.")
@dry_run_option
@format_option()
@click.pass_obj
def command(
    session: Session,
    file: str,
    agent: str,
    agent_id: str | None,
    ignore_column: tuple[str, ...],
    force: bool,
    dry_run: bool,
    output_format: str,
) -> None:
    """Turn database records into profiles.

    FILE is JSON, or - for standard input: one AIAgentProfile record, or a list, each with its Params.
    Secure values go straight into SOPS files. Either every file is written, or none.

    \b
    Examples:
      profile-compiler import records.json --agent marketing --dry-run
      profile-compiler import records.json --agent marketing
    """
    from profile_compiler.database.importing import ImportRequest, plan_import
    from profile_compiler.project.changeset import Changeset

    changeset = Changeset.open(_root(session), dry_run=dry_run)
    request = ImportRequest(agent, agent_id, ignore_column, force)
    plan = plan_import(changeset, _read(session.start, file), request, progress)
    existing = set(filter(changeset.found, plan.files))
    changeset.plus(plan.files).write()
    if output_format == "json":
        _print_json(plan, existing, dry_run)
    else:
        _print_text(plan, existing, dry_run)


def _root(session: Session) -> Path:
    try:
        return session.root
    except OutsideError:
        if not session.start.is_dir():
            raise
        return session.start  # The import starts a repository here.


def _read(start: Path, file: str) -> InputFile:
    from profile_compiler.database.input_file import InputFile

    if file == "-":
        return InputFile("<standard input>", sys.stdin.buffer)
    try:
        with open(start / file, "rb") as stream:
            return InputFile(file, stream)
    except (FileNotFoundError, IsADirectoryError):
        raise RequestError(f"there is no file {start / file}") from None


def _print_json(plan: ImportPlan, existing: set[str], dry_run: bool) -> None:
    echo_json(
        {
            "agent": plan.agent,
            "dry_run": dry_run,
            "profiles": [{"name": p.row.name, "slug": p.slug, "file": p.path} for p in plan.profiles],
            "created": sorted(plan.files.keys() - existing),
            "changed": sorted(existing),
            "deleted_rows": {
                "profiles": plan.records.deleted_profiles,
                "params": plan.records.deleted_params,
            },
            "notes": plan.notes,
        }
    )


def _print_text(plan: ImportPlan, existing: set[str], dry_run: bool) -> None:
    def did(verb: str, past: str) -> str:
        return f"would {verb}" if dry_run else past

    for path in sorted(plan.files):
        deed = did("change", "changed") if path in existing else did("create", "created")
        echo(f"{deed} {printable(path)}")
    for note in plan.notes:
        echo(f"note: {printable(note)}")
    deleted = ((plan.records.deleted_profiles, "profile"), (plan.records.deleted_params, "parameter"))
    skipped = " and ".join(counted(count, f"deleted {noun}") for count, noun in deleted if count)
    total = (
        f"{did('import', 'imported')} {counted(len(plan.profiles), 'profile')} into {printable(plan.agent)}"
    )
    echo(f"{total}; skipped {skipped}" if skipped else total)
