"""What commands share: the repository, options, and printing."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from math import inf
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

import click

from profile_compiler.diagnostics import Diagnostic, Failure, InvalidSources, OutsideError
from profile_compiler.sources.tree import Tree, WorkingTree, checkout_of, find_root

if TYPE_CHECKING:
    from profile_compiler.project.project import Project

F = TypeVar("F", bound=Callable[..., Any])
_FORMAT_KEY = "profile_compiler.format"


class Session:
    """The object that `click.pass_obj` hands to every command."""

    def __init__(self, directory: Path | None) -> None:
        self.start = (directory or Path()).resolve()

    @cached_property
    def root(self) -> Path:
        if not self.start.is_dir():
            raise OutsideError(f"the folder {self.start} does not exist")
        return find_root(self.start)

    @property
    def path_in_checkout(self) -> str:
        """GitHub wants paths from the top of the git checkout, where the repository may be a subfolder."""
        top = checkout_of(self.root) or self.root
        return "/".join(self.root.relative_to(top).parts)

    def tree(self, revision: str | None = None) -> Tree:
        if revision is None:
            return WorkingTree(self.root)
        from profile_compiler.sources.git import GitTree

        return GitTree(self.root, revision)

    def project(self, revision: str | None = None, company: str | None = None) -> Project:
        from profile_compiler.project.project import Project

        return Project(
            self.tree(revision), company=company, today=None if revision is None else WorkingTree(self.root)
        )


def _remember_format(context: click.Context, _: click.Parameter, value: str) -> str:
    context.meta[_FORMAT_KEY] = value
    return value


def format_option(*more: str) -> Callable[[F], F]:
    """`--format`, passed as `output_format`: text, json, and any more."""
    choices = click.Choice(["text", "json", *more])
    return click.option(
        "--format",
        "output_format",
        type=choices,
        default="text",
        callback=_remember_format,
        help="How to print.",
    )


class JsonObject(click.ParamType[dict[str, Any]]):
    name = "json"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> dict[str, Any]:
        from profile_compiler.sources.strict_json import RepeatedKey, checked, loads

        try:
            parsed = checked(loads(value))
        except RepeatedKey as fault:
            self.fail(f"it has the key {fault.path[-1]!r} twice; keep one", param, ctx)
        except ValueError:
            parsed = None
        if not isinstance(parsed, dict):
            self.fail("""it must be a JSON object, such as '{"topic": "launch"}'""", param, ctx)
        return parsed


def wants_colour(err: bool = False) -> bool:
    return (sys.stderr if err else sys.stdout).isatty() and not os.environ.get("NO_COLOR")


def echo(text: str = "", *, err: bool = False) -> None:
    """Print text in which `report.terminal.printable` has made users' words safe."""
    encoding = (sys.stderr if err else sys.stdout).encoding or "utf-8"
    click.echo(text.encode(encoding, "backslashreplace").decode(encoding), err=err, color=wants_colour(err))


def echo_json(value: Any) -> None:
    click.echo(json.dumps(value, indent=2, ensure_ascii=False).encode(errors="backslashreplace"))


def echo_diagnostics(
    diagnostics: Sequence[Diagnostic], output_format: str = "text", *, err: bool = False
) -> None:
    from profile_compiler.report.json_report import as_json
    from profile_compiler.report.text_report import as_text

    if output_format == "json":
        echo_json({"diagnostics": [as_json(diagnostic) for diagnostic in diagnostics]})
    elif diagnostics and output_format == "github":
        from profile_compiler.report.github_report import as_annotations

        echo(as_annotations(diagnostics, click.get_current_context().obj.path_in_checkout))
    elif diagnostics:
        echo(as_text(diagnostics), err=err)


def fail(context: click.Context, failure: Failure) -> NoReturn:
    from profile_compiler.report.terminal import printable

    if isinstance(failure, InvalidSources):
        echo_diagnostics(failure.diagnostics, context.meta.get(_FORMAT_KEY, "text"), err=True)
    if str(failure):
        message = "\n  ".join(map(printable, str(failure).split("\n")))
        echo(f"{click.style('error', fg='red', bold=True)}: {message}", err=True)
    context.exit(2 if isinstance(failure, OutsideError) else 1)


@contextmanager
def progress(description: str, total: int) -> Iterator[Callable[[int], None]]:
    """Gives `advance(steps)`. The bar shows on a terminal only, once the work has taken half a second."""
    bar: Any = None
    done, due = 0, monotonic() + 0.5 if sys.stderr.isatty() else inf

    def advance(steps: int) -> None:
        nonlocal bar, done, due
        done += steps
        if monotonic() < due:
            return
        due = monotonic() + 0.05
        if bar is None:
            from rich.console import Console
            from rich.progress import Progress

            bar = Progress(console=Console(stderr=True), transient=True)
            bar.add_task(description, total=total)
            bar.start()
        bar.update(bar.task_ids[0], completed=done)

    try:
        yield advance
    finally:
        if bar is not None:
            bar.stop()
