"""The entry point. A command's module is imported only when it is used."""

import atexit
import errno
import gc
import os
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from profile_compiler.cli.common import Session, fail
from profile_compiler.cli.repeats import refuse_repeats
from profile_compiler.diagnostics import Failure, OutsideError

# Each is the `command` of the module cli/NAME_command.py.
COMMANDS = (
    "validate",
    "build",
    "publish",
    "releases",
    "rollback",
    "resolve",
    "explain",
    "find",
    "compare",
    "list",
    "secrets",
    "diff",
    "log",
    "test",
    "render",
    "init",
    "new",
    "import",
    "export",
    "editor",
    "types",
    "pack",
    "stats",
    "ui",
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"profile_compiler.cli.{cmd_name}_command").command
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        given = list(args)
        rest = super().parse_args(ctx, args)
        if not ctx.resilient_parsing:
            refuse_repeats(self, ctx, given)
        return rest

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except Failure as failure:
            fail(ctx, failure)
        except OSError as error:
            if error.errno == errno.EPIPE:
                raise
            where = f"{error.filename}: " if error.filename else ""
            fail(ctx, OutsideError(f"{where}{error.strerror or error}"))


@click.group("profile-compiler", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.option(
    "-C",
    "directory",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Run in this repository. Default: the one that holds the current folder.",
)
@click.version_option(package_name="profile-compiler", message="profile-compiler %(version)s")
@click.pass_context
def main(context: click.Context, directory: Path | None) -> None:
    """Compile AI agent profiles, kept as YAML in git, into validated bundles.

    \b
    Examples:
      profile-compiler validate
      profile-compiler build
      profile-compiler resolve marketing --company acme --env prod
    """
    context.obj = Session(directory)


def run() -> None:
    """`main` as a process of its own."""
    # A pydantic plugin, such as a tracer, would be handed every file; and looking for one is slow.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    # Little here becomes cyclic garbage. Collecting it often, and again at exit, costs a sixth of the time.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    main()
