"""Random aimed layers: against the plain interpreter, and between companies."""

import json
from random import Random

import pytest

from helpers.in_memory import errors_of, project_of
from helpers.random_audiences import COMPANIES, USERS, AimedFamily, random_caller, random_overlay
from helpers.random_trees import ENVIRONMENTS
from profile_compiler.compile.bundle import bundle_bytes
from profile_compiler.compile.targeting.reach import Reach
from profile_compiler.explain import run_verdicts
from profile_compiler.project.preview import preview_loader
from profile_compiler.project.project import Project
from profile_loader._optional.shares import assign


def as_text(data):
    return json.dumps({name: value for name, value in data.items() if value != {}}, sort_keys=True)


def requests(random, aimed, count):
    return [(random.choice(list(aimed.family)), random_caller(random)) for _ in range(count)]


@pytest.mark.parametrize("seed", range(15))
def test_every_caller_gets_what_the_interpreter_gives(seed):
    aimed = AimedFamily(random := Random(seed))
    project = project_of(aimed.files)
    for env in ENVIRONMENTS:
        profiles = preview_loader(project, "a", env)
        for slug, caller in requests(random, aimed, 60):
            run, overlays = profiles.resolve(slug, **caller), aimed.overlays(slug, caller | {"env": env})
            experiments = aimed.experiments(slug, caller | {"env": env})
            variants = {name: assign(name, shares, unit) for name, (unit, shares) in experiments.items()}
            assert as_text(run.data) == as_text(aimed.data(slug, env, overlays, variants)), (
                slug,
                env,
                caller,
            )
            # The record leaves out a layer of which a descendant has left nothing.
            live = {layer.name for layer in project.agent("a").profiles[env][slug].layers}
            assert run.record["overlays"] == [name for name in overlays if name in live]
            assert run.record["experiments"].items() <= variants.items()
            assert run.record["units"] == {name: experiments[name][0] for name in run.record["experiments"]}
            verdicts = run_verdicts(project.agent("a"), run)
            assert [v.name for v in verdicts if v.kind == "overlay" and v.applied] == run.record["overlays"]


@pytest.mark.parametrize("seed", range(8))
def test_no_company_outside_a_layers_reach_gets_it_and_all_whom_it_settles_do(seed):
    aimed = AimedFamily(random := Random(seed))
    project = project_of(aimed.files)
    profiles, reach = preview_loader(project, "a", "prod"), Reach(project.common.companies, "prod")
    for slug, caller in requests(random, aimed, 60):
        layers = [each for each in project.agent("a").profiles["prod"][slug].layers if each.kind == "overlay"]
        (found,) = reach.classes(layers, [caller.get("company")])
        certain = {each.layer.name for each in found.layers if each.is_for_all and not each.layer.conditions}
        got = set(profiles.resolve(slug, **caller).record["overlays"])
        assert certain <= got <= {each.layer.name for each in found.layers}


def served(profiles, slug, caller):
    run = profiles.resolve(slug, **caller)
    return run.data, run.profile, run.record["overlays"], run.record["experiments"]


@pytest.mark.parametrize("seed", range(12))
def test_a_companys_own_bundle_serves_it_alike_and_names_no_other(seed):
    aimed, company = AimedFamily(random := Random(seed)), COMPANIES[seed % len(COMPANIES)]
    whole = project_of(aimed.files)
    own = Project(whole.tree, company=company)
    text = bundle_bytes(own.valid_agent("a"), "prod").decode()
    assert [word for word in (*COMPANIES, "labels", "small", "large") if word in text] == [company]
    loaders = [preview_loader(each, "a", "prod") for each in (whole, own)]
    for slug, caller in requests(random, aimed, 40):
        one, other = (served(each, slug, caller | {"company": company}) for each in loaders)
        assert one == other


def tenants_edit(random, aimed):
    """With what a tenant may not write: other companies, their segments, labels, and the agent's overlay."""
    companies = random.choice([["acme"], ["acme"], COMPANIES])
    overlay = random_overlay(random, random.choice([[], [], ["s1"]]), companies) | {
        "append": {"tags": ["EDIT"]}
    }
    file = {"extends": random.choice(list(aimed.family)), "default": True}
    file["overlays"] = {random.choice(["o1", "o2", "own", "last"]): overlay}
    extras = [
        {},
        {},
        {},
        {"user": random.choice(USERS)},
        {"labels": {"plan": "large"}},
        {"segments": {"s1": {}}},
    ]
    return {"profiles/a/companies/acme/own.yaml": file | random.choice(extras)}


def test_a_tenants_edit_fails_or_changes_no_other_company_and_no_label():
    accepted = 0
    for seed in range(30):
        aimed = AimedFamily(random := Random(seed))
        before, after = project_of(aimed.files), project_of(aimed.files | tenants_edit(random, aimed))
        if errors_of(after):
            continue
        accepted += 1
        labels = after.bundle("a", "prod").labels
        assert all(
            own.items() <= aimed.settings["companies"][name]["labels"].items() for name, own in labels.items()
        )
        old, new = (preview_loader(each, "a", "prod") for each in (before, after))
        for slug, caller in requests(random, aimed, 40):
            for request in (slug, None) if caller.get("company") != "acme" else ():
                assert served(old, request, caller) == served(new, request, caller)
    assert 5 < accepted < 25
