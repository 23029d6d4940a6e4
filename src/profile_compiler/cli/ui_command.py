from __future__ import annotations

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from profile_compiler.cli.common import Session, echo, progress
from profile_compiler.diagnostics import InvalidSources, OutsideError, counted, errors_in
from profile_compiler.extras import require_extras
from profile_compiler.report.terminal import printable

if TYPE_CHECKING:
    from profile_compiler.ui.workspace import Workspace


@click.command("ui")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="N",
    help="Default: 7878, or any free one if that is taken.",
)
@click.option(
    "--logs",
    multiple=True,
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="The loader's logs, for the Usage pages. More files may follow.",
)
@click.option(
    "--export",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Write the read-only pages as a static site, and exit.",
)
@click.option("--no-browser", is_flag=True, help="Only print the address, even on a terminal.")
@click.argument("more_logs", nargs=-1, type=click.Path(path_type=Path), metavar="")
@click.pass_obj
def command(
    session: Session,
    port: int | None,
    logs: Sequence[Path],
    folder: Path | None,
    no_browser: bool,
    more_logs: Sequence[Path],
) -> None:
    """Browse, compare, try and edit profiles in a web browser.

    It serves this machine only. It writes profiles, prompts and the list of companies, and commits nothing.

    \b
    Examples:
      profile-compiler ui
      profile-compiler ui --logs runs/*.jsonl
      profile-compiler ui --export site
    """
    if more_logs and not logs:
        raise click.UsageError("name log files after --logs, and a repository with -C")
    if folder is not None and port is not None:
        raise click.UsageError("--export writes files and serves nothing, so it takes no --port")
    paths = [session.start / path for path in (*logs, *more_logs)]
    _require(paths)
    from profile_compiler.ui.workspace import Workspace

    workspace = Workspace(session.root)
    if folder is None:
        _serve(workspace, port, paths, opens_browser=not no_browser and _has_terminal())
    else:
        pages = _export(workspace, session.start / folder, paths)
        echo(f"wrote {counted(pages, 'page')}; open {printable(str(folder / 'index.html'))}")
        if errors := errors_in(workspace.current().diagnostics):
            raise InvalidSources(errors, "the site lacks what these errors hide")


def _has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def _require(logs: Sequence[Path]) -> None:
    require_extras("the web interface", "ui", *(["stats"] if logs else []))
    for log in logs:
        if not log.is_file():
            raise OutsideError(f"the log {log} {'is not a file' if log.exists() else 'does not exist'}")


def _profile_count(workspace: Workspace) -> int:
    return sum(len(folder.documents) for folder in workspace.current().project.layout.agents.values())


def _export(workspace: Workspace, folder: Path, logs: Sequence[Path]) -> int:
    from profile_compiler.ui.export import export

    steps = _profile_count(workspace) * len(workspace.current().project.environments)
    with progress("Exporting", steps) as advance:
        return export(workspace, folder, logs, advance)


def _serve(workspace: Workspace, port: int | None, logs: Sequence[Path], *, opens_browser: bool) -> None:
    from profile_compiler.ui.server import Server

    server = Server(workspace, port, logs)
    with progress("Reading profiles", _profile_count(workspace)) as advance:
        workspace.warm(advance)
    echo(server.url)
    echo("Open this address in a browser, and keep it to yourself. Ctrl-C stops.", err=True)
    if opens_browser:
        import webbrowser
        from threading import Thread

        # Opening may wait for the browser, which waits for the server.
        Thread(target=webbrowser.open, args=[server.url], daemon=True).start()
    server.run()
