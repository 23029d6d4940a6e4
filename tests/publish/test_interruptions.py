"""`publish` is killed, or races another, while runs go on."""

import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from helpers.channels import commit_number, fleet_of, publish_number
from profile_compiler.diagnostics import RequestError
from profile_compiler.publish.update import Update
from profile_loader import load
from profile_loader._shared import channel

# The real command, which is killed as it is about to make its Nth file visible, or just after the last.
KILLED_AT_STEP = """
import os, signal, sys
from profile_compiler.cli.main import main
from profile_compiler.publish.stores import WritableBucket
from profile_compiler.publish.update import Update

steps_left = int(sys.argv.pop(1))

def counted(step):
    def call(*arguments):
        global steps_left
        if (steps_left := steps_left - 1) == 0:
            os.kill(os.getpid(), signal.SIGKILL)
        return step(*arguments)
    return call

os.replace = counted(os.replace)
WritableBucket._put = counted(WritableBucket._put)
Update._check_won = counted(Update._check_won)
main()
"""


@pytest.fixture(params=["folder", "bucket"])
def destination(request, tmp_path):
    return str(tmp_path / "channel") if request.param == "folder" else request.getfixturevalue("bucket")


def test_a_publish_that_is_killed_at_any_step_leaves_a_whole_release(repo, destination):
    commits = {1: (publish_number(repo, destination, 1), 1)}
    profiles = load(f"{destination}/prod", reload_every=0.05)
    with fleet_of(profiles, commits) as fleet:
        for live, step in enumerate(("bundle", "archive", "manifest", "report"), start=1):
            commits[live + 1] = commit_number(repo, live + 1), live + 1
            arguments = [str(live), "-C", repo.root, "publish", destination, "--env", "prod"]
            assert (
                subprocess.run([sys.executable, "-c", KILLED_AT_STEP, *arguments]).returncode
                == -signal.SIGKILL
            )
            profiles.refresh()
            fleet.reaches(live + (step == "report"))
            assert repo.json("publish", destination, "--env", "prod")["changed"] == (step != "report")
            fleet.reaches(live + 1)
    listed = repo.json("releases", destination, "--env", "prod")["releases"]
    assert {each["serial"]: each["commit"] for each in listed} == {n: commits[n][0] for n in commits}


def test_of_writers_at_once_exactly_one_wins(repo, destination, tmp_path):
    address, writers = channel.Address.parse(destination).child("prod"), 4
    publish_number(repo, tmp_path / "model", 1)
    model = channel.open_manifest((tmp_path / "model/prod/manifest.json").read_bytes()).release
    together = Barrier(writers)

    def write(index):
        update = Update(address, [], force=False)
        together.wait(30)
        try:
            return update.go_live(model._replace(commit=f"{index:040}"))
        except RequestError as error:
            assert "another release reached" in str(error)

    with ThreadPoolExecutor(writers) as pool:
        rounds = [list(filter(None, pool.map(write, range(writers)))) for _ in range(5)]
    listed = repo.json("releases", destination, "--env", "prod")["releases"]
    assert [[(won.serial, won.commit) for won in winners] for winners in rounds] == [
        [(each["serial"], each["commit"])] for each in reversed(listed)
    ]


def test_a_release_that_arrives_during_the_build_is_not_overwritten(repo, destination, monkeypatch):
    commits = {1: (publish_number(repo, destination, 1), 1)}
    slow, commits[2] = commit_number(repo, 2), (commit_number(repo, 3), 3)
    has = Update.has

    def overtaken(update, ref):
        command = [sys.executable, "-m", "profile_compiler", "publish", destination, "--env", "prod"]
        subprocess.run(command, cwd=repo.root, check=True)
        return has(update, ref)

    monkeypatch.setattr(Update, "has", overtaken)
    with fleet_of(load(f"{destination}/prod", reload_every=0.05), commits) as fleet:
        result = repo.run("publish", destination, "--env", "prod", "--rev", slow)
        assert result.exit_code == 1 and "so this one is not live" in result.stderr
        fleet.reaches(2)
    assert repo.json("releases", destination, "--env", "prod")["releases"][0]["commit"] == commits[2][0]
