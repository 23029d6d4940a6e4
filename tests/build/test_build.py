import errno
import gzip
import json
import os
import pty
import resource
import shutil
import signal
import subprocess
import sys

import pytest

from helpers.repository import Repo
from profile_loader import ProfileNotFound, load

COMMAND = [sys.executable, "-m", "profile_compiler"]


def snapshot(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def edit(repo, name, old, new):
    assert old in repo.read(name)
    repo.write({name: repo.read(name).replace(old, new)})


def fleet(repo, agents, profiles, value):
    for agent in range(agents):
        repo.write({f"schemas/a{agent}.schema.json": {"properties": {"n": {"type": "integer"}, "m": {}}}})
        repo.write(
            {
                f"profiles/a{agent}/p{i}.yaml": f"extends: _shared/s\nparams: {{m: {i}}}"
                for i in range(profiles)
            }
        )
    return repo.write({"profiles/_shared/s.yaml": f"params: {{n: {value}}}"})


def test_the_same_sources_give_the_same_bytes(example, tmp_path):
    elsewhere = Repo(tmp_path / "other place").copy_example()
    for repo, seed, zone in ((example, "1", "UTC"), (elsewhere, "2", "Asia/Tokyo")):
        environment = os.environ | {"PYTHONHASHSEED": seed, "TZ": zone, "PATH": "", "LC_ALL": "C"}
        for flags in ([], ["--gzip"]):
            subprocess.run(
                [*COMMAND, "build", *flags], cwd=repo.root / "profiles", env=environment, check=True
            )
    built = snapshot(example.root / "dist")
    assert len(built) == 20
    assert built == snapshot(elsewhere.root / "dist")
    assert gzip.decompress(built["prod/sales.json.gz"]) == built["prod/sales.json"]
    assert not any(b"made-up" in content or os.fsencode(tmp_path) in content for content in built.values())


def test_only_changed_bundles_are_written(example):
    example.ok("build")
    before = {path: path.stat().st_ino for path in (example.root / "dist").rglob("*.json")}
    edit(example, "profiles/marketing/europe.yaml", "800000", "900000  # more")
    assert example.run("build", "--check").exit_code == 1
    assert example.json("build")["written"] == ["dist/prod/marketing.json"]
    assert [path.name for path, inode in before.items() if path.stat().st_ino != inode] == ["marketing.json"]
    example.ok("build", "--check")


def test_a_failed_build_writes_nothing(example):
    example.ok("build")
    before = snapshot(example.root / "dist")
    edit(example, "profiles/marketing/europe.yaml", "800000", "900000")
    edit(example, "profiles/sales/salesforce.yaml", "v58.0", "58")
    assert example.run("build").exit_code == 1
    assert snapshot(example.root / "dist") == before


def test_a_removed_agents_bundle_goes_and_nothing_else(repo):
    fleet(repo, 2, 1, 1).ok("build")
    bundle = repo.read("dist/a1.json")
    others = {
        "dist/notes.json": "{}",
        "dist/a1-backup.json": bundle,
        "dist/old/a1.json": bundle,
        "dist/x.txt": "",
    }
    repo.write(others)
    shutil.rmtree(repo.root / "profiles/a1")
    assert repo.json("build", "--agent", "a0")["removed"] == []
    assert repo.json("build", "--check")["obsolete"] == ["dist/a1.json"]
    assert repo.json("build")["removed"] == ["dist/a1.json"]
    assert {f"dist/{name}" for name in snapshot(repo.root / "dist")} == {"dist/a0.json", *others}


def test_a_stale_bundle_in_the_other_form_goes(repo):
    fleet(repo, 1, 1, 1).ok("build", "--gzip")
    assert repo.json("build")["removed"] == []
    assert fleet(repo, 1, 1, 2).json("build")["removed"] == ["dist/a0.json.gz"]


def test_a_bundle_holds_only_its_environment_and_what_it_uses(example):
    example.ok("build", "--env", "dev")
    built = snapshot(example.root / "dist")
    agents = ("marketing", "reports", "sales", "summarizer", "support")
    assert sorted(built) == [f"dev/{agent}.json" for agent in agents]
    assert not any(b".prod.sops" in content for content in built.values())
    assert b"https://acme.example.com" not in built["dev/sales.json"]
    assert b"salesforce" not in built["dev/marketing.json"].lower()


@pytest.mark.parametrize("company", ["acme", "6f9619ff-8b86-d011-b42d-00c04fc964ff"])
def test_a_companys_build_neither_reads_nor_serves_the_others(example, company):
    example.write({"profiles/marketing/outside.yaml": "company: globex\nextends: base"})
    example.write({"profiles/marketing/companies/globex/default.yaml": "broken: ["})
    example.ok("build", "--company", company, "--out", "mine")
    assert not any(b"globex" in content for content in snapshot(example.root / "mine").values())
    profiles = load(example.root / "mine/prod/marketing.json")
    assert profiles.resolve(company="acme").secret("mailerApiKey") == "mk-made-up-acme"
    with pytest.raises(ProfileNotFound):
        profiles.resolve("outside", company="globex")


def test_a_long_value_is_stored_once_at_any_depth(repo):
    text, table = "long text " * 100, {f"term{i}": i for i in range(100)}
    base = {"params": {"top": text, "nested": {"prompt": text, "table": table, "n": 0}}}
    repo.write({"schemas/a.schema.json": {"additionalProperties": True}, "profiles/a/base.yaml": base})
    repo.write(
        {f"profiles/a/p{i}.yaml": {"extends": "base", "params": {"nested": {"n": i}}} for i in range(5)}
    )
    assert repo.load("a").resolve("p3").data == {
        "top": text,
        "nested": {"prompt": text, "table": table, "n": 3},
    }
    assert (repo.read("dist/a.json").count(text), repo.read("dist/a.json").count("term99")) == (1, 1)


def test_a_version_follows_behaviour_and_nothing_else(example):
    def versions():
        return {
            row["slug"]: row["version"]
            for row in example.json("list", "marketing", "--env", "prod")["profiles"]
        }

    before = versions()
    edit(example, "profiles/marketing/europe.yaml", "  region: EU\n", "")
    edit(
        example,
        "profiles/marketing/europe.yaml",
        "  targetAudience",
        "  # Moved.\n  region: 'EU'\n  targetAudience",
    )
    edit(example, "profiles/marketing/europe.yaml", "priority", "description: New words.\npriority")
    assert versions() == before
    edit(example, "profiles/marketing/europe.yaml", "Europe/London", "Europe/Paris")
    assert {slug for slug, version in versions().items() if version != before[slug]} == {
        "europe",
        "companies/acme/default",
    }


def test_many_agents_on_many_cores_give_the_same_result(repo):
    fleet(repo, 4, 300, 1)
    subprocess.run([*COMMAND, "build"], cwd=repo.root, check=True)
    for agent in range(4):
        repo.ok("build", "--check", "--agent", f"a{agent}")
    repo.write({"profiles/_shared/s.yaml": "params: {n: one}"})
    done = subprocess.run([*COMMAND, "validate", "--format", "json"], cwd=repo.root, capture_output=True)
    [found] = json.loads(done.stdout)["diagnostics"]
    assert (found["file"], len(found["profiles"]), len(found["related"])) == (
        "profiles/_shared/s.yaml",
        1200,
        4,
    )


def served(repo):
    return [load(path).resolve("p0").data["n"] for path in sorted((repo.root / "dist").glob("*.json"))]


@pytest.mark.parametrize(("call", "count"), [("fsync", 1), ("fsync", 3), ("replace", 1), ("replace", 3)])
def test_a_killed_build_leaves_every_bundle_whole(repo, call, count):
    fleet(repo, 4, 2, 1).ok("build")
    fleet(repo, 4, 2, 2)
    script = f"""
import itertools, os, signal
from profile_compiler.cli.main import main
real, calls = os.{call}, itertools.count(1)
os.{call} = lambda *a: os.kill(os.getpid(), signal.SIGKILL) if next(calls) == {count} else real(*a)
main(["build"])"""
    assert subprocess.run([sys.executable, "-c", script], cwd=repo.root).returncode == -signal.SIGKILL
    assert served(repo) == ([2, 2, 1, 1] if (call, count) == ("replace", 3) else [1, 1, 1, 1])
    for leftover in (repo.root / "dist").glob(".*"):
        os.utime(leftover, (0, 0))
    repo.ok("build")
    assert (served(repo), len(snapshot(repo.root / "dist"))) == ([2, 2, 2, 2], 4)


def test_a_full_disk_changes_nothing(repo):
    fleet(repo, 3, 2, 1).ok("build")
    before = snapshot(repo.root / "dist")
    fleet(repo, 3, 2, 2).write({"profiles/a2/big.yaml": {"params": {"m": "x" * 100_000}}})

    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    done = subprocess.run(
        [*COMMAND, "build"], cwd=repo.root, preexec_fn=little_room, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (
        2,
        f"error: cannot write {repo.root}/dist/a2.json: {os.strerror(errno.EFBIG)}\n",
    )
    assert snapshot(repo.root / "dist") == before


def test_a_read_only_folder_changes_nothing(repo):
    fleet(repo, 2, 2, 1).ok("build")
    fleet(repo, 2, 2, 2)
    (repo.root / "dist").chmod(0o555)
    # Root may write anywhere, so it first gives that capability up.
    unprivileged = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-all"] if os.geteuid() == 0 else []
    done = subprocess.run([*unprivileged, *COMMAND, "build"], cwd=repo.root, capture_output=True, text=True)
    assert (done.returncode, done.stderr.endswith("a0.json: Permission denied\n")) == (2, True)
    assert served(repo) == [1, 1]


def test_racing_builds_leave_every_bundle_whole(repo, tmp_path):
    fleet(repo, 30, 2, 0).ok("build")
    rivals = [fleet(Repo(tmp_path / f"rival{n}"), 30, 2, n) for n in (1, 2, 3)]
    builds = [subprocess.Popen([*COMMAND, "build", "--out", repo.root / "dist"], cwd=r.root) for r in rivals]
    while any(build.poll() is None for build in builds):
        assert len(served(repo)) == 30
    assert [build.returncode for build in builds] == [0, 0, 0]
    assert set(served(repo)) <= {1, 2, 3}
    assert len(snapshot(repo.root / "dist")) == 30


def on_a_terminal(command, **options):
    ours, theirs = pty.openpty()
    with subprocess.Popen(command, stdout=theirs, stderr=theirs, **options):
        os.close(theirs)
        shown = b""
        try:
            while chunk := os.read(ours, 4096):
                shown += chunk
        except OSError:  # Linux's way of saying that the other end has closed.
            pass
    os.close(ours)
    return shown.decode()


def test_colour_shows_only_on_a_terminal_and_users_text_cannot_make_any(repo):
    repo.write({"schemas/a.schema.json": {}, "profiles/a/p.yaml": 'params: {"\\e[31m\\nerror": 1}'})
    piped = subprocess.run([*COMMAND, "validate"], cwd=repo.root, capture_output=True, text=True).stdout
    assert "\x1b" not in piped
    assert "`\\x1b[31m\\nerror`" in piped
    assert "\x1b[31m" in on_a_terminal([*COMMAND, "validate"], cwd=repo.root)
    assert "\x1b" not in on_a_terminal(
        [*COMMAND, "validate"], cwd=repo.root, env=os.environ | {"NO_COLOR": "1"}
    )


def test_long_work_shows_a_progress_bar_on_a_terminal():
    script = """
import time
from profile_compiler.cli.common import progress
with progress("Compiling", 2) as advance:
    time.sleep(0.6)
    advance(1)"""
    assert "Compiling" in on_a_terminal([sys.executable, "-c", script], env=os.environ | {"TERM": "xterm"})
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).stderr == b""


def test_outside_a_repository_the_message_says_how_to_start(repo):
    result = repo.run("validate")
    assert (result.exit_code, "profile-compiler init" in result.stderr) == (2, True)


def test_workers_do_not_outlive_a_killed_build():
    script = """
import os, signal, time
from profile_compiler.project.workers import map_agents
os.sched_getaffinity = lambda _: {0, 1}
parent = os.getpid()
def work(name):
    os.kill(parent, signal.SIGKILL)
    time.sleep(600)
list(map_agents(work, ["a", "b"], 5000))"""
    # The output ends only when every worker, which shares it, has gone.
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=120)
    assert done.returncode == -signal.SIGKILL
