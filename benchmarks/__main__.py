from dataclasses import replace
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.processes import BenchmarkError
from benchmarks.setting import FULL, SMALL, Setting
from benchmarks.table import HEADER, hardware

# Each is a module of benchmarks/sections/.
SECTIONS = (
    "build",
    "scale",
    "companies",
    "tenants",
    "one_file",
    "validate",
    "proof",
    "loader",
    "typescript",
    "review",
    "stats",
    "ui",
)


@click.command()
@click.argument("sections", nargs=-1, type=click.Choice(SECTIONS))
@click.option("--small", is_flag=True, help="Tiny inputs, to check the benchmark itself.")
@click.option("--rounds", type=click.IntRange(1), help=f"How often each pair runs. Default: {FULL.rounds}.")
@click.option("--cpu", is_flag=True, help="Go by processor time, which is steadier on a busy machine.")
def main(sections: tuple[str, ...], small: bool, rounds: int | None, cpu: bool) -> None:
    """Measure these sections, or all, and print a Markdown table. A missed target is not a failure."""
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
        try:
            for name in dict.fromkeys(sections or SECTIONS):
                for row in import_module(f"benchmarks.sections.{name}").rows(setting):
                    click.echo(row)
        except BenchmarkError as error:
            raise click.ClickException(str(error)) from None


if __name__ == "__main__":
    main()
