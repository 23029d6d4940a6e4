"""The compiler and the real loader, against the plain interpreter."""

import json
from itertools import combinations
from random import Random

import pytest

from helpers.in_memory import project_of
from helpers.random_trees import (
    ACME,
    ENVIRONMENTS,
    EXPERIMENTS,
    OVERLAYS,
    interpreter,
    sources,
    valid_family,
    valid_family_with_shared_files,
)
from profile_compiler.compile.bundle import bundle_bytes
from profile_compiler.compile.layers import applied_patches
from profile_compiler.compile.origins import item_origins
from profile_loader import load

SEEDS = range(30)
OVERLAY_SETS = [chosen for count in range(len(OVERLAYS) + 1) for chosen in combinations(OVERLAYS, count)]


def as_text(data):
    """Unsetting the last key of a map that only a layer made leaves no map; the interpreter leaves {}."""
    return json.dumps({name: value for name, value in data.items() if value != {}}, sort_keys=True)


def runs(agent, env, path):
    path.write_bytes(bundle_bytes(agent, env))
    profiles = load(path)
    for slug in agent.profiles[env]:
        for index, overlays in enumerate(OVERLAY_SETS * 2):
            yield (
                slug,
                overlays,
                profiles.resolve(slug, user=f"u{index}", context=dict.fromkeys(overlays, True)),
            )


@pytest.mark.parametrize("seed", SEEDS)
def test_every_run_gets_what_the_interpreter_gives(seed, tmp_path):
    family = valid_family(Random(seed))
    agent, oracle = project_of(sources(family)).valid_agent("a"), interpreter(family)
    for env in ENVIRONMENTS:
        for slug, overlays, run in runs(agent, env, tmp_path / "bundle.json"):
            # An experiment that is not in the record must make no difference, whichever variant it gives.
            variants = dict.fromkeys(EXPERIMENTS, "v1") | run.record["experiments"]
            expected = as_text(oracle.data(slug, env, overlays, variants))
            assert as_text(run.data) == expected, (slug, env, overlays, variants)
            profile = agent.profiles[env][slug]
            patches = applied_patches(profile.layers, run.record)
            assert as_text(profile.values_with(patches).params) == expected
            origins = item_origins(profile, ("tags",), agent.schema, patches)
            assert json.dumps([item[0].value for item in origins]) == json.dumps(run.data.get("tags", []))


@pytest.mark.parametrize("seed", SEEDS[:5])
def test_the_same_sources_give_the_same_bytes_in_any_order(seed):
    files = sources(valid_family(Random(seed)))
    backwards = dict(reversed(files.items()))
    one, other = (bundle_bytes(project_of(each).valid_agent("a"), "dev") for each in (files, backwards))
    assert one == other


@pytest.mark.parametrize("seed", SEEDS[:15])
def test_so_do_agents_sections_and_a_companys_default_file(seed, tmp_path):
    family = valid_family_with_shared_files(Random(seed))
    agent, oracle = project_of(sources(family)).valid_agent("a"), interpreter(family)
    for env in ENVIRONMENTS:
        (tmp_path / "bundle.json").write_bytes(bundle_bytes(agent, env))
        profiles = load(tmp_path / "bundle.json")
        for index, overlays in enumerate(OVERLAY_SETS * 2):
            caller = {"company": "acme", "user": f"u{index}", "context": dict.fromkeys(overlays, True)}
            for asked, slug in (("p0", "p0"), ("p1", "p1"), (None, ACME)):
                run = profiles.resolve(asked, **caller)
                variants = dict.fromkeys(EXPERIMENTS, "v1") | run.record["experiments"]
                assert as_text(run.data) == as_text(oracle.data(slug, env, overlays, variants)), (
                    slug,
                    env,
                    caller,
                )
                profile = agent.profiles[env][run.profile.slug]
                origins = item_origins(
                    profile, ("tags",), agent.schema, applied_patches(profile.layers, run.record)
                )
                assert json.dumps([item[0].value for item in origins]) == json.dumps(run.data.get("tags", []))
