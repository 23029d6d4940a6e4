"""Both loaders give the same answers on random repositories. SEEDS=1000 tries more of them."""

import json
import os
from random import Random

import pytest

import profile_loader
from helpers.node_loader import APPLICATION, NodeRun
from helpers.random_agents import caller, passed, repository
from profile_loader import ProfileError

SEEDS = int(os.environ.get("SEEDS", "12"))
RUNS = 40
DESCRIPTION = ("id", "slug", "name", "description", "tags", "priority", "version")


def outcome(call, *arguments, **options):
    try:
        return call(*arguments, **options)
    except ProfileError as error:
        return f"raises {type(error).__name__}"


def described(profile):
    return (
        profile if isinstance(profile, dict | None) else {key: getattr(profile, key) for key in DESCRIPTION}
    )


def answers(run, topic):
    """As JSON, in which the order of keys counts, and 1 is neither 1.0 nor true."""
    if isinstance(run, str):
        return run
    record = run.record | {"run": None, "parent": bool(run.record["parent"])}
    found = {name: outcome(run.render, name, topic=topic) for name in ("jinja", "braces", "adk")}
    found |= {"data": run.data, "with_secrets": outcome(run.with_secrets), "key": outcome(run.secret, "key")}
    found |= {"record": json.dumps(record, sort_keys=True), "profile": described(run.profile)}
    return {name: json.dumps(each) for name, each in found.items()}


def offered(profiles, arguments):
    who = {key: arguments.get(key) for key in ("user", "company", "now")}
    return json.dumps(outcome(lambda: list(map(described, profiles.available(**who)))))


@pytest.mark.parametrize("seed", range(SEEDS))
def test_random_callers_get_the_same_from_both(node, repo, seed):
    random, is_new = Random(seed), seed % 3 > 0
    files = repository(random, is_new)
    repo.write(files).ok("build")
    path = repo.root / "dist" / random.choice(["dev", "prod"]) / "a.json"
    is_format_2 = is_new or "loaders" in files["profile-compiler.yaml"]
    assert json.loads(path.read_bytes())["format"] == 1 + is_format_2
    loaders, parents, served = (profile_loader.load(path, **APPLICATION), node.load(path)), (None, None), 0
    for _ in range(RUNS):
        arguments, topic = caller(random), passed(random)
        parents = parents if random.random() < 0.25 else (None, None)
        python, typescript = (
            outcome(profiles.resolve, **arguments, parent=parent)
            for profiles, parent in zip(loaders, parents, strict=True)
        )
        assert answers(typescript, topic) == answers(python, topic), arguments
        assert offered(loaders[1], arguments) == offered(loaders[0], arguments), arguments
        if isinstance(typescript, NodeRun):
            parents, served = (python, typescript), served + 1
    assert served > 0
