from __future__ import annotations

import os
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import click

from profile_compiler.cli.common import Session, echo, echo_json, format_option
from profile_compiler.cli.options import agent_option, environment_option
from profile_compiler.diagnostics import OutsideError

if TYPE_CHECKING:
    from profile_compiler.project.project import Project

_SPANS = {"h": timedelta(hours=1), "d": timedelta(days=1), "w": timedelta(weeks=1)}


class Period(NamedTuple):
    since: datetime | None
    ends_now: bool = False


class Moment(click.ParamType[Period]):
    name = "time"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Period:
        try:
            if span := re.fullmatch(r"(\d+)([hdw])", value.strip()):
                return Period(datetime.now(UTC) - int(span[1]) * _SPANS[span[2]], ends_now=True)
            moment = datetime.fromisoformat(value.strip())
            return Period((moment if moment.tzinfo else moment.replace(tzinfo=UTC)).astimezone(UTC))
        except (ValueError, OverflowError):
            self.fail(
                "write it as 2027-01-31, 2027-01-31T09:00Z, or 12h, 7d or 4w for that long ago", param, ctx
            )


def _as_typed(context: click.Context, parameter: click.Parameter, name: str | None) -> str | None:
    """Bytes that are not UTF-8 can be typed, but not compared with a log's text."""
    return name and os.fsencode(name).decode(errors="replace")


def _each_once(context: click.Context, parameter: click.Parameter, names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(_as_typed(context, parameter, name) or "" for name in names))


@click.command("stats")
@click.argument(
    "logs", metavar="LOG...", type=click.Path(readable=False, allow_dash=True), nargs=-1, required=True
)
@click.option(
    "--since", type=Moment(), help="Only runs from this date or time (UTC), or the last 12h, 7d, 4w."
)
@agent_option(callback=_as_typed, help="Only this agent's runs.")
@environment_option(callback=_as_typed, help="Only this environment's runs.")
@click.option(
    "--unit",
    type=click.Choice(["user", "company"]),
    default="user",
    help="`company` counts by company. Default: each record's own unit.",
)
@click.option(
    "--by-label",
    "labels",
    metavar="KEY",
    multiple=True,
    callback=_each_once,
    help="Also split the runs by this label of their companies.",
)
@click.option(
    "--by-overlay",
    "overlays",
    metavar="NAME",
    multiple=True,
    callback=_each_once,
    help="Also split them by this overlay, and judge its effect if it has a share.",
)
@format_option()
@click.pass_obj
def command(
    session: Session,
    logs: tuple[str, ...],
    since: Period | None,
    agent: str | None,
    env: str | None,
    unit: Literal["user", "company"],
    labels: tuple[str, ...],
    overlays: tuple[str, ...],
    output_format: str,
) -> None:
    """Show usage and experiment results from the loader's logs.

    A LOG is a file of JSON lines, plain or gzipped, or - for standard input. It needs the extra `stats`.

    \b
    Examples:
      profile-compiler stats logs/*.jsonl logs/*.jsonl.gz
      profile-compiler stats runs.jsonl --agent marketing --env prod --since 7d
      profile-compiler stats runs.jsonl --by-label plan --by-overlay new-model
      profile-compiler stats runs.jsonl --format json
    """
    from dataclasses import asdict

    # SciPy's linear algebra is not used, but its threads would start, and spin on DuckDB's cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

    from profile_compiler.stats.model import Selection
    from profile_compiler.stats.summary import summarise
    from profile_compiler.stats.text import as_text

    def open_project() -> Project | None:
        try:
            tree = session.tree()
        except OutsideError:
            return None
        from profile_compiler.project.project import Project

        return Project(tree)

    # As with git and make, a relative path starts from the folder that -C names.
    paths = [Path("/dev/stdin") if log == "-" else session.start / log for log in logs]
    start, ends_now = since or Period(None)
    stats = summarise(paths, open_project, Selection(start, agent, env, unit, ends_now, labels, overlays))
    if output_format == "json":
        echo_json(asdict(stats))
    else:
        echo(as_text(stats))
