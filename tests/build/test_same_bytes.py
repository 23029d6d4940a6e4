"""Generated sources that use every key give the same bytes, however and whenever they are built."""

import json
import os
import subprocess
import sys
from functools import cache
from random import Random

import pytest

from helpers import random_agents, random_teams, random_trees
from helpers.in_memory import as_bytes, project_of
from helpers.random_audiences import AimedFamily
from helpers.repository import PROJECT
from profile_compiler.project.compilation import compile_all

MAKERS = [
    lambda random: random_agents.repository(random, is_new=True),
    lambda random: AimedFamily(random).files,
    lambda random: random_teams.files(random_teams.valid_team(random)),
    lambda random: random_trees.sources(random_trees.valid_family_with_shared_files(random)),
]
SETTINGS = [{}, {"loaders": {"format": 2}, "key_order": "written"}]
IN_ANOTHER_PROCESS = """
import json, sys
from test_same_bytes import outcome
json.dump([outcome(files) for files in json.load(sys.stdin)], sys.stdout)
"""


@cache
def repositories():
    made = [(make(Random(seed)), more) for make in MAKERS for seed, more in enumerate(SETTINGS * 2)]
    settled = (
        files | {"profile-compiler.yaml": files["profile-compiler.yaml"] | more} for files, more in made
    )
    return [{path: as_bytes(content).decode() for path, content in files.items()} for files in settled]


def outcome(files):
    project = project_of(files)
    result = compile_all(project, bundle_envs=project.environments)
    bundles = [content.decode() for agent in result.agents for content in agent.bundles.values()]
    return [bundles, [[each.file, each.line, each.message] for each in result.diagnostics]]


@pytest.fixture(scope="module")
def expected():
    outcomes = list(map(outcome, repositories()))
    assert sum(bool(bundles) for bundles, _ in outcomes) > 12
    return outcomes


def test_under_another_hash_seed_time_zone_and_locale(expected):
    folders = os.pathsep.join([str(PROJECT / "tests"), os.path.dirname(__file__), *sys.path])
    environment = os.environ | {
        "PYTHONHASHSEED": "7",
        "TZ": "Asia/Tokyo",
        "LC_ALL": "C",
        "PYTHONPATH": folders,
    }
    command, given = [sys.executable, "-c", IN_ANOTHER_PROCESS], json.dumps(repositories()).encode()
    assert json.loads(subprocess.check_output(command, input=given, env=environment)) == expected


def test_with_crlf_and_the_files_in_another_order(expected):
    for files, wanted in zip(repositories(), expected, strict=True):
        assert outcome({path: files[path].replace("\n", "\r\n") for path in reversed(files)}) == wanted


def test_once_every_date_has_passed(expected, monkeypatch):
    monkeypatch.setattr("profile_compiler.project.project.time", lambda: 4e9)
    assert [outcome(files)[0] for files in repositories()] == [bundles for bundles, _ in expected]
