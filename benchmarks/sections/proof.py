"""What it costs to prove every run of many companies."""

from collections.abc import Iterator

from benchmarks import plans
from benchmarks.fleet import write
from benchmarks.processes import Command
from benchmarks.setting import Setting
from benchmarks.table import Row, ratio


def _validate(setting: Setting, *, has_layers: bool, has_own_files: bool) -> Command:
    """It is strict, so that nothing may be left unproven."""
    files = plans.files(setting.size.companies, has_layers=has_layers, has_own_files=has_own_files)
    root = write(setting.scratch / f"plans-{has_layers}-{has_own_files}", files)
    command = setting.compiler(root, "validate", "--strict")
    command.run()
    return command


def rows(setting: Setting) -> Iterator[Row]:
    layers = f"{plans.OVERLAY_COUNT} overlays, {plans.EXPERIMENT_COUNT} experiments and 3 policies"
    for has_own_files, each in ((False, "one line"), (True, "a profile")):
        pair = (_validate(setting, has_layers=has, has_own_files=has_own_files) for has in (True, False))
        measure = f"`validate` of {setting.size.companies:,} companies, {each} each, with {layers} ÷ without"
        ours, plain = setting.race(*pair)
        yield ratio(measure, ours, plain, must=2)
