import json
import subprocess
import sys
from collections import Counter
from decimal import Decimal

import pytest

from helpers.bundles import bundle_path, load_default, logged_errors
from profile_loader import DataError, JsonLinesLog


def test_the_record_of_a_run(repo):
    events = []
    profile = {
        "environments": {"prod": {"params": {"tone": "calm"}}},
        "overlays": {"sale": {"starts": "2000-01-01", "params": {"seats": 2}}},
        "experiments": {"trial": {"all": {"share": 100, "params": {"budget": 5}}}},
    }
    profiles = load_default(
        repo, profile, settings={"environments": ["prod"]}, env="prod", on_event=events.append
    )
    run = profiles.resolve(
        user="u-1", company="acme", data={"tone": "loud"}, now="2030-01-02T03:04:05.678+01:00"
    )
    assert events == [run.record]
    assert run.record == {
        "event": "run",
        "run": run.id,
        "parent": None,
        "time": "2030-01-02T02:04:05.678Z",
        "agent": "bot",
        "env": "prod",
        "bundle": json.loads(repo.read("dist/prod/bot.json"))["digest"],
        "user": "u-1",
        "company": "acme",
        "reason": "agent-default",
        "profile": "base",
        "version": run.profile.version,
        "overlays": ["sale"],
        "experiments": {"trial": "all"},
        "units": {"trial": "u-1"},
        "overridden": ["tone"],
    }


def test_an_outcome(repo):
    events = []
    profiles = load_default(repo, {}, on_event=events.append)
    event = profiles.report("r-1", success=True, cost=Decimal("0.02"), run_id=3)
    assert events == [event] and list(event) == ["event", "run", "time", "metrics"]
    assert (event["event"], event["run"]) == ("outcome", "r-1")
    assert json.dumps(event["metrics"]) == '{"success": 1, "cost": 0.02, "run_id": 3}'


def test_an_outcome_is_numbers_for_a_runs_id(repo):
    profiles = load_default(repo, {})
    for value in ("1", None, [1], 1j, float("nan"), float("inf"), Decimal("sNaN")):
        with pytest.raises(DataError, match="the metric 'cost' must be a finite number"):
            profiles.report("r-1", cost=value)
    with pytest.raises(DataError, match=r"takes run\.id"):
        profiles.report(profiles.resolve(), cost=1)


def test_a_failing_sink_is_logged_and_the_run_goes_on(repo, tmp_path, caplog):
    profiles = load_default(repo, {"params": {"tone": "calm"}}, on_event=JsonLinesLog(tmp_path))
    run = profiles.resolve()
    profiles.report(run.id, success=1)
    assert run.data == {"tone": "calm"}
    lost = [f"on_event failed, and the {kind} event of run {run.id} is lost" for kind in ("run", "outcome")]
    assert logged_errors(caplog) == lost


def test_the_log_makes_its_folder_and_follows_rotation(repo, tmp_path):
    path = tmp_path / "logs" / "runs.jsonl"
    profiles = load_default(repo, {}, on_event=JsonLinesLog(path))
    profiles.resolve()
    path.rename(tmp_path / "old.jsonl")
    run = profiles.resolve(user="line\nbreak\u2028")
    assert [json.loads(line) for line in path.read_text().splitlines()] == [run.record]


WRITER = """
import sys
from profile_loader import JsonLinesLog, load
profiles = load(sys.argv[1], on_event=JsonLinesLog(sys.argv[2]))
print(flush=True), sys.stdin.read()
for _ in range(300):
    profiles.resolve(user=sys.argv[3] * 20_000)
"""


def test_processes_append_whole_lines(repo, tmp_path):
    load_default(repo, {})
    command = [sys.executable, "-c", WRITER, bundle_path(repo), tmp_path / "runs.jsonl"]
    writers = [
        subprocess.Popen([*command, name], stdin=subprocess.PIPE, stdout=subprocess.PIPE) for name in "abcd"
    ]
    for writer in writers:
        writer.stdout.readline()
    for writer in writers:
        writer.stdin.close()
        writer.stdout.close()
    assert [writer.wait() for writer in writers] == [0] * 4
    events = [json.loads(line) for line in (tmp_path / "runs.jsonl").read_text().splitlines()]
    assert Counter(event["user"] for event in events) == {name * 20_000: 300 for name in "abcd"}
    assert len({event["run"] for event in events}) == 1200


def test_a_full_disk_loses_only_the_torn_event(tmp_path):
    path = tmp_path / "runs.jsonl"
    JsonLinesLog(path)({"n": 1})
    program = f"""
import resource
from profile_loader import JsonLinesLog
resource.setrlimit(resource.RLIMIT_FSIZE, (12, 12))
JsonLinesLog({str(path)!r})({{"n": 2}})
"""
    full = subprocess.run([sys.executable, "-B", "-c", program], capture_output=True, text=True, check=False)
    assert "took only a part of the line" in full.stderr
    JsonLinesLog(path)({"n": 3})
    assert path.read_text() == '{"n":1}\n{"n"\n{"n":3}\n'


def test_the_logs_folder_is_made_again(tmp_path):
    path = tmp_path / "logs" / "today" / "runs.jsonl"
    log = JsonLinesLog(path)
    log({"n": 1})
    (tmp_path / "logs").rename(tmp_path / "gone")
    log({"n": 2})
    assert path.read_text() == '{"n":2}\n'


def test_the_log_can_be_a_pipe():
    program = "from profile_loader import JsonLinesLog; JsonLinesLog('/dev/stdout')({'n': 1})"
    assert subprocess.check_output([sys.executable, "-c", program]) == b'{"n":1}\n'
