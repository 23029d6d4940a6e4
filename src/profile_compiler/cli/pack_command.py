from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from profile_compiler.cli.common import Session, echo, echo_diagnostics, echo_json, format_option
from profile_compiler.cli.options import dry_run_option
from profile_compiler.diagnostics import InvalidSources, counted, errors_in
from profile_compiler.report.json_report import as_json
from profile_compiler.report.terminal import printable

if TYPE_CHECKING:
    from profile_compiler.packs.vendoring import PackChange, Vendoring
    from profile_compiler.project.project import Project

_REF_HELP = "A branch, tag or commit. HEAD follows the default branch."
_PATH_HELP = "The folder to copy, or the one that holds profiles/_shared."
_force = click.option("--force", is_flag=True, help="Go ahead even if that leaves errors to mend.")


@click.group("pack")
def command() -> None:
    """Vendor the shared profiles of other repositories.

    \b
    Examples:
      profile-compiler pack add privacy https://git.example.com/legal/profiles.git
      profile-compiler pack update
    """


@command.command("add")
@click.argument("name")
@click.argument("git_url")
@click.option("--ref", metavar="REF", help=_REF_HELP)
@click.option("--path", metavar="DIR", default="profiles/_shared", help=_PATH_HELP)
@_force
@dry_run_option
@format_option()
@click.pass_obj
def add(
    session: Session, /, name: str, git_url: str, ref: str | None, path: str, dry_run: bool, **options: Any
) -> None:
    """Copy another repository's profiles/_shared into profiles/_packs/NAME.

    The commit and a digest go into profile-compiler.lock. Secrets, company folders and symbolic links are
    never copied, and nothing is run.

    \b
    Examples:
      profile-compiler pack add privacy https://git.example.com/legal/profiles.git --ref v2
    """
    vendoring = _start(session, dry_run)
    vendoring.add(name, git_url, ref, path)
    _finish(vendoring, **options)


@command.command("update")
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option("--ref", metavar="REF", help=_REF_HELP)
@click.option("--url", metavar="GIT_URL", help="Where the repository is now.")
@click.option("--path", metavar="DIR", help=_PATH_HELP)
@_force
@dry_run_option
@format_option()
@click.pass_obj
def update(
    session: Session,
    /,
    names: tuple[str, ...],
    ref: str | None,
    url: str | None,
    path: str | None,
    dry_run: bool,
    **options: Any,
) -> None:
    """Fetch packs again, and show what changes for whom.

    With no NAME, every pack. Edits that were made to a pack's files are discarded.

    \b
    Examples:
      profile-compiler pack update --dry-run
      profile-compiler pack update privacy --ref v3
    """
    vendoring = _start(session, dry_run)
    vendoring.update(names, url, ref, path)
    _finish(vendoring, shows_diff=True, **options)


@command.command("remove")
@click.argument("name")
@_force
@dry_run_option
@format_option()
@click.pass_obj
def remove(session: Session, /, name: str, dry_run: bool, **options: Any) -> None:
    """Remove a pack that no profile extends.

    \b
    Examples:
      profile-compiler pack remove privacy
    """
    vendoring = _start(session, dry_run)
    vendoring.remove(name)
    _finish(vendoring, **options)


def _start(session: Session, dry_run: bool) -> Vendoring:
    from profile_compiler.packs.vendoring import Vendoring
    from profile_compiler.project.changeset import Changeset

    return Vendoring(Changeset.open(session.root, dry_run=dry_run), session.start)


def _finish(vendoring: Vendoring, *, force: bool, output_format: str, shows_diff: bool = False) -> None:
    changeset, diagnostics = vendoring.changeset, vendoring.check()
    if not force and errors_in(diagnostics):
        raise InvalidSources(
            diagnostics, "that would cause these, so nothing was changed; --force goes ahead"
        )
    diff = _diff(vendoring.before, changeset.after, output_format) if shows_diff and changeset.files else None
    changeset.write()
    if output_format == "json":
        report = {"dry_run": changeset.dry_run, "packs": list(map(_as_json, vendoring.packs)), "diff": diff}
        echo_json({"diagnostics": list(map(as_json, diagnostics)), **report})
        return
    echo_diagnostics(diagnostics, err=True)
    for line in [line for pack in vendoring.packs for line in _lines(pack)] or ["there are no packs"]:
        echo(printable(line))
    if diff:
        echo(f"\n{diff}")
    if changeset.dry_run:
        echo("nothing was written, as this is a dry run")


def _diff(before: Project, after: Project, output_format: str) -> Any:
    from profile_compiler.diff import json_form, text
    from profile_compiler.diff.comparison import compare

    try:
        diff = compare(before, after)
    except InvalidSources:
        echo("there is no diff, as the sources have errors; see `profile-compiler validate`", err=True)
        return None
    return json_form.as_json(diff) if output_format == "json" else text.as_text(diff)


def _as_json(pack: PackChange) -> dict[str, Any]:
    return {
        "name": pack.name,
        "before": pack.old and pack.old.model_dump(),
        "after": pack.new and pack.new.model_dump(),
        "skipped": pack.skipped,
        "discarded": pack.discarded,
    }


def _lines(pack: PackChange) -> Iterator[str]:
    name, old, new = pack.name, pack.old, pack.new
    if new is None:
        yield f"removed {name}"
    elif old is None:
        yield f"added {name} at {new.commit[:12]}, with {counted(len(new.files), 'file')}"
        parents = (path.rpartition(".")[0] for path in new.files if path.endswith((".yaml", ".yml")))
        yield from (f"  extends: _packs/{name}/{slug}" for slug in parents)
    elif old.commit == new.commit and old.digest == new.digest:
        yield f"{name} is up to date at {new.commit[:12]}"
    else:
        yield f"updated {name} from {old.commit[:12]} to {new.commit[:12]}"
    if new is not None and new != old:
        yield from (f"  skipped {path}: {reason}" for path, reason in pack.skipped.items())
    yield from (f"  discarded the local changes in {path}" for path in pack.discarded)
