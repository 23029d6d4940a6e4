"""The benchmark runs, and its checks can fail. Nothing here judges a speed."""

import re
import subprocess
import sys

import pytest
from benchmarks.fleet import PARAMETERS, Fleet, own_values
from benchmarks.history import bump
from benchmarks.page import PAGE, measures_on, with_figures
from benchmarks.processes import BenchmarkError, in_turn, paired_ratio
from benchmarks.sections.build import check_equal, peers
from benchmarks.setting import SMALL, Setting
from benchmarks.table import HEADER, Row

from helpers.repository import PROJECT

FLEET = Fleet(1, 3)


@pytest.fixture
def setting(tmp_path):
    return Setting(SMALL, tmp_path)


def test_every_section_runs_at_a_small_size():
    command = [sys.executable, "-m", "benchmarks", "--small"]
    done = subprocess.run(command, cwd=PROJECT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    rows = [line.split("|")[1:-1] for line in done.stdout.splitlines() if line.startswith("| ")][1:]
    assert {len(row) for row in rows} == {6}
    assert all(float(row[1].split()[0].replace(",", "")) > 0 for row in rows if "not measured" not in row[4])
    for measure in (
        "÷ CUE",
        "(20 × 5)",
        "with secrets",
        "release",
        "`validate`",
        "Dynaconf",
        "`structuredClone`",
        "`log`",
        "`stats`",
        "`ui` page",
    ):
        assert any(measure in row[0] for row in rows), measure
    on_page = set(map(without_sizes, measures_on(PAGE.read_text())))
    assert len(on_page) > 20 and on_page - {without_sizes(row[0].strip()) for row in rows} == set()


def test_the_page_has_each_row_once():
    measures = measures_on(PAGE.read_text())
    assert len(measures) == len(set(measures)) > 20


def without_sizes(measure):
    return re.sub(r"\d[\d,]*", "N", measure)


def test_a_run_gives_figures_to_the_pages_rows_and_adds_none():
    page = f"Measured on: old.\n\n{HEADER}\n| `a` ÷ b | 9 |  |  |  |  |\n| c | 8 |  |  |  |  |\n\nText.\n"
    for row in (Row("`a` ÷ b", 1, must=2), Row("d", 3)):
        page = with_figures(page, row, "new")
    assert page == (
        f"Measured on: new.\n\n{HEADER}\n| `a` ÷ b | 1 | 2 |  | met |  |\n| c | 8 |  |  |  |  |\n\nText.\n"
    )


def test_a_profile_overrides_eight_of_twenty_parameters():
    assert (len(PARAMETERS), {len(own_values("a", slug)) for slug in FLEET.slugs}) == (20, {8})


def test_a_contender_with_one_other_value_stops_the_benchmark(setting):
    ours, others = setting.build(setting.repository(FLEET)), peers(setting, FLEET)
    for command in (ours, *others.values()):
        command.run()
    check_equal(FLEET, ours, others)
    bump(ours.folder / "profiles/agent0000/profile0002.yaml", "daily")
    others["the plain script"].run()
    with pytest.raises(BenchmarkError, match="the plain script gives other values"):
        check_equal(FLEET, ours, others)


@pytest.mark.parametrize(("peer", "file"), [("the plain script", "profiles/{}.yaml"), ("CUE", "{}.cue")])
def test_the_peers_that_validate_really_do(setting, peer, file):
    command = peers(setting, FLEET)[peer]
    path = command.folder / file.format("agent0000/profile0002")
    path.write_text(path.read_text().replace('daily": ', 'daily": -').replace("daily: ", "daily: -"))
    with pytest.raises(BenchmarkError, match="daily"):
        command.run()


@pytest.mark.skipif(sys.platform != "linux", reason="memory is read from /proc")
def test_peak_memory_adds_up_the_workers_and_counts_shared_pages_once(setting):
    code = "import os, time; a = b'a' * 10**8; os.fork(); b = b'b' * 10**8; time.sleep(3)"
    assert 290 < setting.python(setting.scratch, "-c", code).peak_megabytes() < 360


def test_contenders_run_with_compiled_modules(setting, monkeypatch):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    setting.python(setting.scratch, "-c", "import profile_loader").run()
    assert list(setting.scratch.rglob("profile_loader/__init__.*.pyc"))


def test_contenders_take_turns_and_ratios_are_paired():
    ticks = iter(range(6))
    assert in_turn([ticks.__next__, ticks.__next__], 3) == [[0, 3, 4], [1, 2, 5]]
    assert paired_ratio([1, 10, 9], [2, 20, 1]) == 0.5


@pytest.mark.parametrize(
    ("value", "must", "aim", "verdict"),
    [
        (3, 2, 1, "**missed**"),
        (2, 2, 1, "must met"),
        (1, 2, 1, "aim met"),
        (2, 2, None, "met"),
        (2, None, 1, "short of aim"),
        (2, None, None, ""),
        (None, 2, 1, "not measured"),
    ],
)
def test_verdicts(value, must, aim, verdict):
    assert Row("measure", value, must=must, aim=aim).verdict == verdict
