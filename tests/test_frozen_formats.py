"""What the first release read and wrote. If one of these fails, mend the code; never make the files again."""

import json
import shutil

import pytest

from helpers.repository import PROJECT
from profile_loader import load

FORMAT_1 = PROJECT / "tests" / "frozen" / "format-1"
FORMAT_2 = PROJECT / "tests" / "frozen" / "format-2"


@pytest.fixture
def released(repo, monkeypatch):
    monkeypatch.setenv("SOPS_AGE_KEY_FILE", str(PROJECT / "examples" / "THROWAWAY-age-key.txt"))
    shutil.copytree(FORMAT_1 / "repository", repo.root, dirs_exist_ok=True)
    return repo


def bundles_in(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.glob("*/*.json")}


def test_the_sources_give_the_same_bundles(released):
    released.ok("build")
    assert len(bundles_in(FORMAT_1 / "bundles")) == 6
    assert bundles_in(released.root / "dist") == bundles_in(FORMAT_1 / "bundles")


def test_the_sources_pass_their_own_cases(released):
    assert released.codes() == []
    released.ok("test")


def test_the_secrets_files_open(released):
    released.ok("secrets", "verify")
    run = load(FORMAT_1 / "bundles" / "prod" / "marketing.json").resolve("nordics")
    assert run.secret("mailerApiKey").startswith("mk-")


def test_the_lock_still_guards_its_pack(released):
    released.write({"profiles/_packs/style/calm.yaml": "params: {tone: playful}"})
    assert released.codes() == ["pack-modified"]


def test_the_log_is_read_whole(released):
    stats = released.json("stats", FORMAT_1 / "runs.jsonl")
    cost = stats["usage"]["agent"][0]["metrics"]["cost"]
    assert (stats["runs"], cost["count"], cost["mean"]) == (12, 12, 5.5)


def served_by(path):
    profiles = load(path)
    callers = [{}, {"company": "acme"}, {"company": "acme", "user": "ann"}, {"company": "globex"}]
    runs = [profiles.resolve(**caller, now=now) for caller in callers for now in ("2099-01-01", "2101-01-01")]
    return [json.dumps([run.profile.version, run.data]) for run in runs]


def test_sources_of_format_2_serve_what_their_frozen_bundle_does(repo):
    shutil.copytree(FORMAT_2 / "repository", repo.root, dirs_exist_ok=True)
    repo.ok("build")
    assert served_by(repo.root / "dist" / "crew.json") == served_by(FORMAT_2 / "bundles" / "crew.json")
