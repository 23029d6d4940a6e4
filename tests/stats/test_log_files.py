import gzip
import json
import subprocess
import sys

import pytest

from helpers.logs import lines, outcome, run, stats
from profile_compiler.stats.events import read_events
from profile_compiler.stats.model import Selection

TWO = lines(run(1), run(2))


@pytest.mark.parametrize(
    "content",
    [
        gzip.compress(TWO),
        gzip.compress(lines(run(1))) + gzip.compress(lines(run(2))),
        b"\xef\xbb\xbf" + TWO,
        TWO.replace(b"\n", b"\r\n"),
        TWO.replace(b"\n", b"  \n\n"),
        TWO.rstrip(),
        lines(run(1, host="web-1"), run(2, user=7)),
    ],
    ids=[
        "gzip",
        "joined gzips",
        "BOM",
        "CRLF",
        "blank lines",
        "no last line feed",
        "passed through a shipper",
    ],
)
def test_logs_as_they_are_kept(repo, content):
    found = stats(repo, content)
    assert (found["runs"], found["skipped"]["unreadable_lines"]) == (2, 0)


def test_a_line_torn_anywhere_is_counted_and_spares_the_next(repo):
    whole = json.dumps(run("torn", user="zoë"), ensure_ascii=False).encode()
    torn = [whole[:end] + b"\n" + lines(run(end)) for end in range(1, len(whole))]
    found = stats(repo, b"".join(torn))
    assert (found["runs"], found["skipped"]["unreadable_lines"]) == (len(torn), len(torn))


def test_what_is_not_an_event_is_counted(repo):
    others = [[1], 3, {}, {"event": "login"}, run(3, time="soon"), run(4, time="infinity"), outcome(1, 5)]
    found = stats(repo, TWO + lines(*others, run(5, agent=None)) + b"\0\0\xff\n")
    assert (found["runs"], found["skipped"]["unreadable_lines"]) == (2, 9)


def test_a_gzip_that_is_still_being_written_is_read_so_far(repo):
    found = stats(repo, gzip.compress(TWO)[:-8])
    assert found["runs"] == 2
    assert "log.jsonl is cut short" in found["notes"][0]


def test_an_empty_log_has_no_runs(repo):
    assert repo.write({"log.jsonl": b""}).ok("stats", "log.jsonl").startswith("0 runs\n")


@pytest.mark.parametrize(
    "name", ["*.jsonl", "[o]ther.jsonl", "it's", "agent=b/x", "a\\b", "plain.gz", "\udcff"]
)
def test_a_name_is_only_a_name(repo, name):
    found = repo.write({name: TWO, "other.jsonl": lines(run(3))}).json("stats", name)
    assert [(row["key"], row["runs"]) for row in found["usage"]["agent"]] == [({"agent": "a"}, 2)]


def test_duckdb_fetches_no_extension(repo):
    with read_events([repo.write({"log": TWO}).root / "log"], Selection()) as events:
        settings = events.rows("SELECT value FROM duckdb_settings() WHERE name LIKE 'auto%known_extensions'")
    assert settings == [("false",), ("false",)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (gzip.compress(TWO)[:-8] + bytes(8), "log is a damaged gzip file"),
        (TWO.decode().encode("utf-16"), "log is UTF-16"),
        (json.dumps(run(1), indent=2).encode(), "one JSON object a line"),
        (b"x" * 40_000_000, "log has a line of over 16 MB"),
    ],
    ids=["damaged", "UTF-16", "indented", "long line"],
)
def test_a_file_that_is_no_log_is_refused(repo, content, message):
    result = repo.write({"log": content, "empty": b""}).run("stats", "empty", "log")
    assert result.exit_code == 1
    assert message in result.stderr


def test_a_missing_file_and_a_folder_are_named(repo):
    missing, folder = repo.run("stats", "gone.jsonl"), repo.run("stats", ".")
    assert (missing.exit_code, folder.exit_code) == (2, 1)
    assert "gone.jsonl: No such file" in missing.stderr
    assert "is a folder" in folder.stderr


def test_standard_input_in_another_time_zone(repo, monkeypatch):
    monkeypatch.setenv("TZ", "Pacific/Kiritimati")
    command = ["profile-compiler", "stats", "-", "--since", "2027-01-31T12:00"]
    log = lines(run(1), run(2, time="2027-01-31T12:00:00+00:00"), run(3, time="2027-01-31T11:59:00"))
    done = subprocess.run(command, input=log, cwd=repo.root, capture_output=True, check=True)
    assert done.stdout.startswith(b"2 runs on 2027-01-31\n")


@pytest.mark.parametrize("module", ["duckdb", "scipy"])
def test_without_the_extra_it_says_what_to_install(repo, monkeypatch, module):
    monkeypatch.setitem(sys.modules, module, None)
    result = repo.write({"log": TWO}).run("stats", "log")
    assert result.exit_code == 2
    assert result.stderr.endswith(f" -m pip install {module}\n")
