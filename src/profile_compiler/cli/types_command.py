from pathlib import Path

import click

from profile_compiler.cli.common import Session, echo
from profile_compiler.cli.options import agent_argument
from profile_compiler.diagnostics import RequestError
from profile_compiler.report.terminal import printable


@click.command("types")
@agent_argument
@click.option("--lang", type=click.Choice(["python", "typescript"]), required=True, help="The language.")
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Write to this file. Default: print.",
)
@click.option("--check", is_flag=True, help="Write nothing, and fail if FILE is out of date.")
@click.pass_obj
def command(session: Session, agent: str, lang: str, out: Path | None, check: bool) -> None:
    """Write the type of an agent's `run.data`, for mypy or tsc. Needs no key.

    The type of the agent `support` is SupportData. It holds no secret, and requires what every run has.

    \b
    Examples:
      profile-compiler types support --lang python --out app/support_data.py
      profile-compiler types support --lang typescript --out src/support-data.ts --check
    """
    from profile_compiler.project.writing import write_files
    from profile_compiler.typegen.data_type import data_type
    from profile_compiler.typegen.python import as_python
    from profile_compiler.typegen.typescript import as_typescript

    if check and out is None:
        raise click.UsageError("--check needs --out, the file to check")
    compiled = session.project().valid_agent(agent)
    content = (as_python if lang == "python" else as_typescript)(data_type(compiled), compiled.name).encode()
    if out is None:
        click.echo(content, nl=False)
    elif _holds(session.start / out, content):
        echo(f"{printable(str(out))} is up to date")
    elif check:
        state = "is out of date" if (session.start / out).exists() else "does not exist"
        raise RequestError(f"{out} {state}; run this command without --check")
    else:
        write_files({session.start / out: content})
        echo(f"wrote {printable(str(out))}")


def _holds(file: Path, content: bytes) -> bool:
    """An editor or git may have added a byte order mark, or changed the line ends."""
    held = file.read_bytes() if file.exists() else b""
    return held.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n") == content
