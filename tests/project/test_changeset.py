"""Writes that race, or are interrupted, in real processes."""

import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from helpers.records import param, record, snapshot
from helpers.secrets_files import BASE, plaintext, with_secrets_agent
from profile_compiler.project.changeset import ChangedMeanwhile, Changeset
from profile_compiler.project.edits import SMALL
from profile_compiler.project.journal import READY, digest
from profile_compiler.secrets.editing import Setting

# The command line, which sends itself a signal at the nth call of a function of `os`.
INTERRUPTED = """
import itertools, os, signal, sys
from profile_compiler.cli.main import run

signal.signal(signal.SIGINT, signal.default_int_handler)
function, nth, name = (sys.argv.pop(1) for _ in range(3))
real, calls = getattr(os, function), itertools.count(1)

def interrupting(*arguments):
    if next(calls) == int(nth):
        os.kill(os.getpid(), signal.Signals[name])
    return real(*arguments)

setattr(os, function, interrupting)
run()
"""
WHILE_STAGING, WHILE_RENAMING = ("fsync", "5"), ("replace", "5")
IMPORT = ("import", "../records.json", "--agent", "bot")
NAMES = [f"p{index}" for index in range(8)]


def interrupt(repo, moment, name, *arguments):
    command = [sys.executable, "-c", INTERRUPTED, *moment, name, "-C", repo.root, *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == (1 if name == "SIGINT" else -signal.Signals[name]), done.stderr


def leftovers(repo):
    return list(repo.root.rglob("*.profile-compiler-tmp"))


@pytest.fixture
def records(repo, age_key):
    rows = [record(name, param("tone", name), param("token", f"of-{name}", "secure")) for name in NAMES]
    (repo.root.parent / "records.json").write_text(json.dumps(rows))
    return repo.allow(age_key.public)


def assert_imported(repo):
    assert repo.codes() == [] and leftovers(repo) == []
    assert len(list((repo.root / "profiles/bot").iterdir())) == 2 * len(NAMES)
    assert plaintext(repo, "profiles/bot/p7.sops.yaml") == {"token": "of-p7"}


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_a_signal_while_staging_changes_nothing(records, name):
    before = snapshot(records)
    interrupt(records, WHILE_STAGING, name, *IMPORT)
    assert snapshot(records) == before


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_while_renaming_waits_for_the_last_file(records, name):
    interrupt(records, WHILE_RENAMING, name, *IMPORT)
    assert_imported(records)


@pytest.mark.parametrize("moment", [WHILE_STAGING, WHILE_RENAMING])
def test_a_rerun_finishes_a_killed_import(records, moment):
    interrupt(records, moment, "SIGKILL", *IMPORT)
    killed = snapshot(records)
    assert leftovers(records)
    records.ok(*IMPORT, "--dry-run")
    assert snapshot(records) == killed
    records.ok(*IMPORT)
    assert_imported(records)


def test_a_rerun_keeps_what_was_edited_since_the_kill(records):
    interrupt(records, WHILE_RENAMING, "SIGKILL", *IMPORT)
    edits = {f"profiles/bot/{name}.yaml": "description: mine\n" for name in ("p0", "p7")}
    records.write(edits)
    assert "would overwrite profiles/bot/p0.yaml, profiles/bot/p7.yaml\n" in records.run(*IMPORT).output
    assert {path: records.read(path) for path in edits} == edits
    assert leftovers(records) == []


def test_a_terminated_build_writes_every_bundle(example):
    interrupt(example, ("replace", "2"), "SIGTERM", "build")
    terminated = snapshot(example)
    example.ok("build")
    assert snapshot(example) == terminated


@pytest.mark.parametrize("path", ["../outside", "profiles/../../outside", "README.md"])
def test_a_committed_record_reaches_only_sources(repo, path):
    repo.write({"profiles/bot/base.yaml": "", "../outside": "x", "README.md": "x"})
    repo.write({READY: {"token": "t", "old": {path: digest(b"x")}, "new": {path: ""}, "made_folders": []}})
    Changeset.open(repo.root)
    assert repo.read(path) == "x"


def test_no_secret_is_lost_when_processes_start_one_file(repo, age_key):
    with_secrets_agent(repo, age_key.public)

    def set_secret(name):
        command = [sys.executable, "-m", "profile_compiler", "-C", repo.root, "secrets", "set", BASE, name]
        return subprocess.run(command, input="1234", capture_output=True, text=True)

    with ThreadPoolExecutor() as pool:
        results = dict(zip(names := ["apiKey", "token", "pin"], pool.map(set_secret, names), strict=True))
    assert plaintext(repo, BASE).keys() == {name for name, done in results.items() if done.returncode == 0}
    assert all("was changed while" in done.stderr for done in results.values() if done.returncode)


@pytest.mark.parametrize("replace", [False, True])
def test_a_file_that_appears_during_the_prompt_is_kept(repo, age_key, replace):
    with_secrets_agent(repo, age_key.public)
    waiting = Setting(repo.root, BASE, "apiKey", replace=replace, interactive=False)
    repo.ok("secrets", "set", BASE, "token", input="first")
    with pytest.raises(ChangedMeanwhile):
        waiting.apply("second")
    assert plaintext(repo, BASE) == {"token": "first"}


def test_of_writers_that_saw_the_same_file_one_wins(repo):
    repo.write({"profile-compiler.yaml": ""})
    changesets = [Changeset.open(repo.root) for _ in range(8)]
    for changeset in changesets:
        changeset.tree.read("profile-compiler.yaml")

    def write(index):
        try:
            changesets[index].plus({"profile-compiler.yaml": b"# %d" % index}).write()
        except ChangedMeanwhile:
            return None
        return f"# {index}"

    with ThreadPoolExecutor(8) as pool:
        assert list(filter(None, pool.map(write, range(8)))) == [repo.read("profile-compiler.yaml")]
    assert os.listdir(repo.root) == ["profile-compiler.yaml"]


def test_an_edit_during_the_write_undoes_it(repo, monkeypatch):
    repo.write(
        {"profiles/bot/a.yaml": "# old", "profiles/bot/b.yaml": "# old", "profiles/bot/c.yaml": "# old"}
    )
    before = snapshot(repo)
    changes = {"profiles/bot/a.yaml": b"# new", "profiles/bot/b.yaml": b"# new", "profiles/bot/c.yaml": None}
    monkeypatch.setattr(os, "fsync", lambda _: repo.write({"profiles/bot/b.yaml": "# typed"}))
    with pytest.raises(ChangedMeanwhile, match="b.yaml"):
        Changeset.open(repo.root).plus(changes | {"profiles/bot/new/d.yaml": b""}).write()
    assert snapshot(repo) == before | {"profiles/bot/b.yaml": b"# typed"}


@pytest.mark.parametrize("count", [3, SMALL + 50])
def test_new_problems_are_those_that_the_edit_causes(repo, count):
    heirs = {f"profiles/bot/companies/c{index}/own.yaml": {"extends": "base"} for index in range(count)}
    repo.write(heirs | {"schemas/bot.schema.json": {"properties": {"n": {"type": "integer"}}}})
    repo.write({"profiles/bot/base.yaml": "", "profiles/bot/broken.yaml": "params: {n: x}"})
    repo.write({"profiles/bot/companies/c1/own.yaml": "{extends: base, name: Mine, params: {n: 9}}"})

    def caused(path, content):
        problems = Changeset.open(repo.root).plus({f"profiles/bot/{path}": content}).new_problems()
        return {(problem.code, problem.profile) for problem in problems}

    assert caused("base.yaml", b"params: {n: 1}") == set()
    assert caused("base.yaml", b"rules: {n: {maximum: 5}}") == {("rule-violation", "companies/c1/own")}
    assert {code for code, _ in caused("companies/c1/two.yaml", b"name: Mine")} == {"duplicate-name"}
    assert {code for code, _ in caused("base.yaml", None)} == {"unknown-parent"}
