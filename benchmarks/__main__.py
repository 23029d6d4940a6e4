from dataclasses import replace
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic

import click

from benchmarks.page import PAGE, with_figures
from benchmarks.processes import BenchmarkError
from benchmarks.setting import FULL, SMALL, Setting
from benchmarks.table import HEADER, hardware

# Each is a module of benchmarks/sections/.
SECTIONS = (
    "build",
    "plain",
    "scale",
    "companies",
    "tenants",
    "one_file",
    "prompt",
    "validate",
    "proof",
    "loader",
    "typescript",
    "review",
    "stats",
    "ui",
    "customers",
    "usage",
)


@click.command()
@click.argument("sections", nargs=-1, type=click.Choice(SECTIONS))
@click.option("--small", is_flag=True, help="Tiny inputs, to check the benchmark itself.")
@click.option("--rounds", type=click.IntRange(1), help=f"How often each pair runs. Default: {FULL.rounds}.")
@click.option("--cpu", is_flag=True, help="Go by processor time, which is steadier on a busy machine.")
@click.option("--update-page", is_flag=True, help="Also put the figures into docs/performance.md.")
def main(sections: tuple[str, ...], small: bool, rounds: int | None, cpu: bool, update_page: bool) -> None:
    """Measure these sections, or all, and print a Markdown table. A missed target is not a failure."""
    if update_page and (small or cpu):
        raise click.UsageError("the page has wall-clock times at the full size")
    size = SMALL if small else FULL
    size = replace(size, rounds=rounds or size.rounds)
    click.echo(f"{hardware()}.")
    click.echo(
        f"Times are {'processor' if cpu else 'wall-clock'} medians; a ratio is the median of paired runs."
    )
    if small:
        click.echo("The inputs are tiny, so the verdicts mean nothing.")
    click.echo(f"\n{HEADER}")
    with TemporaryDirectory(prefix="profile-compiler-bench-") as scratch:
        setting = Setting(size, Path(scratch), cpu)
        failed = [
            name for name in dict.fromkeys(sections or SECTIONS) if not _ran(name, setting, update_page)
        ]
    if failed:
        raise click.ClickException(f"these sections failed: {', '.join(failed)}")


def _ran(name: str, setting: Setting, update_page: bool) -> bool:
    """A section that fails does not stop the others."""
    start = monotonic()
    try:
        for row in import_module(f"benchmarks.sections.{name}").rows(setting):
            click.echo(row)
            if update_page:
                PAGE.write_text(with_figures(PAGE.read_text("utf-8"), row, hardware()), "utf-8")
    except BenchmarkError as error:
        click.echo(f"{name}: {error}", err=True)
        return False
    click.echo(f"{name} took {monotonic() - start:.0f} s", err=True)
    return True


if __name__ == "__main__":
    main()
