import click

from profile_compiler.cli.common import Session, echo, echo_json, format_option
from profile_compiler.report.terminal import printable


@click.command("editor")
@click.option("--check", is_flag=True, help="Write nothing, and fail if the editor's files are out of date.")
@format_option()
@click.pass_obj
def command(session: Session, check: bool, output_format: str) -> None:
    """Write JSON Schemas that give an editor completion, hover text and errors.

    They go in .vscode/profile-compiler/, and are mapped in .vscode/settings.json for
    yaml-language-server. Run it again after changing a schema or the environments.

    \b
    Examples:
      profile-compiler editor
      profile-compiler editor --check
    """
    from profile_compiler.editor.files import pending_changes
    from profile_compiler.project.writing import write_files

    root = session.root
    changes = pending_changes(root, session.project())
    written = {path: content for path, content in changes.items() if content is not None}
    removed = [path for path in changes if path not in written]
    if not check:
        write_files({root / path: content for path, content in written.items()})
        for path in removed:
            (root / path).unlink()
    if output_format == "json":
        echo_json({"stale": [*changes]} if check else {"written": [*written], "removed": removed})
    elif not changes:
        echo("The editor's files are up to date")
    else:
        for path in changes:
            deed = "Wrote" if path in written else "Removed"
            echo(f"{'Stale:' if check else deed} {printable(path)}")
        if check:
            echo("Run `profile-compiler editor` to bring them up to date")
    if check and changes:
        raise click.exceptions.Exit(1)
