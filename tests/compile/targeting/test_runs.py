"""Who gets what, from the sources to a run of the real loader."""

import json
from enum import Enum
from uuid import UUID

import pytest

from helpers.in_memory import project_of
from helpers.plans import FILES, base_with, many_companies, with_overlay, with_plans
from profile_compiler.compile.bundle import bundle_bytes
from profile_compiler.project.preview import preview_loader
from profile_loader import load

SPARE = {"profiles/support/_agent.yaml": {"overlays": {"outage": {"params": {"model": "spare"}}}}}
KEY = "3F2504E0-4F89-41D3-9A0C-0305E82C3301"
Tier = Enum("Tier", {"GOLD": "gold"})


def served(files, env="prod"):
    return preview_loader(project_of(FILES | files), "support", env)


def bundle(files, env="prod"):
    return json.loads(bundle_bytes(project_of(FILES | files).valid_agent("support"), env))


@pytest.mark.parametrize(
    ("written", "inside", "outside"),
    [
        ({"company": "acme"}, {"company": "7001"}, {"company": "globex"}),
        ({"company": [7001, "initech"]}, {"company": "acme"}, {}),
        ({"user": [42, KEY]}, {"user": UUID(KEY)}, {"user": 43}),
        ({"user": 42}, {"user": 42}, {"company": "acme"}),
        ({"labels": {"plan": ["pro", "starter"]}}, {"company": "globex"}, {"company": "acme"}),
        (
            {"labels": {"plan": ["pro", "starter"], "region": "us"}},
            {"company": "initech"},
            {"company": "globex"},
        ),
        ({"not": {"labels": {"region": "eu"}}}, {"company": "stranger"}, {"company": "acme"}),
        ({"context": {"tier": "gold"}}, {"context": {"tier": Tier.GOLD}}, {"context": {"tier": ["gold"]}}),
        ({"context": {"seats": 1}}, {"context": {"seats": 1.0}}, {"context": {"seats": True}}),
        ({"context": {"beta": True}}, {"context": {"beta": True}}, {"context": {"beta": "true"}}),
        ({"context": {"user": 5}}, {"context": {"user": 5}}, {"context": {"user": "5"}}),
        ({"segment": "early", "not": {"user": "u"}}, {"company": "acme"}, {"company": "acme", "user": "u"}),
        ([{"company": "acme"}, {"user": "u"}], {"company": "globex", "user": "u"}, {"company": "globex"}),
        ({"not": [{"user": "u"}, {"env": "dev"}]}, {"user": "v"}, {"user": "u"}),
    ],
)
def test_for(written, inside, outside):
    profiles = served(with_overlay(**{"for": written}))
    assert profiles.resolve(**inside).data["model"] == "large"
    assert profiles.resolve(**outside).data["model"] == "small"


def test_labels_are_text_as_typed():
    settings = "companies: {acme: {labels: {tier: 1.10, beta: true}}, globex: {labels: {tier: 1.1}}}"
    written = "[{not: {not: {labels: {tier: 1.10, beta: true}}}}]"
    base = "default: true\noverlays: {o: {params: {tone: x}, for: " + written + "}}"
    profiles = served({"profile-compiler.yaml": settings, "profiles/support/base.yaml": base}, None)
    assert [profiles.resolve(company=name).record["overlays"] for name in ("acme", "globex")] == [["o"], []]


def test_what_the_compiler_can_decide_stays_format_1_and_needs_no_cel():
    decided = with_overlay(**{"for": {"env": "dev"}, "share": 100, "unit": "company"}) | SPARE
    assert [bundle(decided, env)["format"] for env in ("dev", "prod")] == [1, 1]
    assert [served(decided, env).resolve().record["overlays"] for env in ("dev", "prod")] == [
        ["o", "outage"],
        ["outage"],
    ]
    assert "enterprise" not in json.dumps(bundle(decided))
    assert (bundle({})["format"], bundle({})["cel"]) == (2, False)


def members(share, name="o", **keys):
    overlay = {"share": share, "params": {"model": "large"}, **keys}
    profiles = served(base_with(overlays={name: overlay}))
    return {number for number in range(2000) if profiles.resolve(user=number).record["overlays"]}


def test_raising_a_share_drops_nobody_and_names_are_independent():
    quarter, half, other = members(25), members(50), members(50, "p")
    assert members(0) == set()
    assert quarter < half
    assert 440 < len(quarter) < 560
    assert 440 < len(half & other) < 560


def test_a_run_without_the_unit_is_in_only_at_100():
    assert members(99.999, unit="company") == set()
    assert len(members(100, unit="company")) == 2000


@pytest.mark.parametrize(
    ("unit", "expected"), [("user", "u"), ("company", "acme"), ("context.team", "12"), (None, "passed")]
)
def test_unit_beats_the_callers_and_is_in_the_record(unit, expected):
    experiment = {"variants": {"warm": {"share": 50, "params": {"tone": "warm"}}}} | (
        {"unit": unit} if unit else {}
    )
    long, short = (served(base_with(experiments={"tone": e})) for e in (experiment, experiment["variants"]))
    run = long.resolve(user="u", company=7001, context={"team": 12.0}, unit="passed")
    assert run.record["units"] == {"tone": expected}
    assert run.record["experiments"] == short.resolve(unit=expected).record["experiments"]


def test_an_experiment_has_for_and_dates():
    experiment = {"for": {"not": {"company": "acme"}}, "starts": "2030-01-01", "expires": "2030-01-31"}
    experiment["variants"] = {"warm": {"share": 100, "params": {"tone": "warm"}}}
    profiles = served(base_with(experiments={"tone": experiment}))
    assert profiles.resolve(company="globex", now="2030-01-31T23:00Z").data["tone"] == "warm"
    for company, now in (("acme", "2030-01-15"), ("globex", "2029-12-31"), ("globex", "2030-02-01")):
        run = profiles.resolve(company=company, now=now)
        assert (run.data["tone"], run.record["experiments"], run.record["units"]) == ("plain", {}, {})


@pytest.mark.parametrize("name", ["variants", "for", "unit", "starts", "description"])
def test_a_variant_of_the_short_form_can_have_any_name(name):
    profiles = served(base_with(experiments={"e": {name: {"share": 100, "params": {"tone": "warm"}}}}))
    assert profiles.resolve(user="u").record["experiments"] == {"e": name}


def test_the_agents_overlays_beat_pinned_values_sources_and_variants(repo):
    variant = {"v": {"share": 100, "params": {"model": "tried"}}}
    outage = {"params": {"model": "spare"}, "remove": {"tools": ["sql"]}, "files": {"prompt": "spare.md"}}
    files = {
        "profiles/support/_agent.yaml": {"overlays": {"outage": outage}},
        "profiles/support/spare.md": "Sorry.",
        "profiles/support/companies/acme/own.yaml": {"extends": "base", "params": {"model": "pinned"}},
        "profiles/support/companies/globex/own.yaml": {"computed": {"model": {"function": "never_passed"}}},
        "profiles/support/companies/initech/own.yaml": {"experiments": {"e": variant}},
    }
    with_plans(repo, files).ok("build", "--strict")
    profiles = load(repo.root / "dist/prod/support.json")
    for company in ("acme", "globex", "initech"):
        run = profiles.resolve(f"companies/{company}/own", company=company)
        assert run.data == {"model": "spare", "prompt": "Sorry.", "tone": "plain", "tools": ["search"]}
        assert (run.record["overlays"][-1], run.record["experiments"]) == ("outage", {})


def test_a_companys_bundle_holds_nothing_that_is_aimed_at_others(repo):
    overlays = {
        "both": {"for": {"company": ["acme", "globex"]}, "params": {"tone": "shared"}},
        "theirs": {"for": {"labels": {"plan": "starter"}}, "params": {"prompt": "CANARY " * 50}},
        "all-but": {"for": {"not": {"company": "acme"}}, "params": {"prompt": "CANARY"}},
        "their-user": {
            "for": [{"company": "globex", "user": "CANARY"}, {"user": "u"}],
            "params": {"model": "m"},
        },
        "undrawn": {"share": 0.001, "unit": "company", "params": {"prompt": "CANARY"}},
    }
    experiments = {"e": {"for": {"company": "initech"}, "variants": {"CANARY": {"share": 50}}}}
    last = {"overlays": {"last": {"for": {"not": {"segment": "early"}}, "params": {"model": "CANARY"}}}}
    with_plans(
        repo, base_with(overlays=overlays, experiments=experiments) | {"profiles/support/_agent.yaml": last}
    )
    repo.ok("build")
    repo.ok("build", "--company", "acme", "--out", repo.root / "acme")
    text = repo.read("acme/prod/support.json")
    assert [word for word in ("CANARY", "globex", "initech", "7002", "starter", 'pro"') if word in text] == []
    whole, own = (load(repo.root / folder / "prod/support.json") for folder in ("dist", "acme"))
    for user in ("u", "v"):
        one, other = (each.resolve(company="acme", user=user) for each in (whole, own))
        assert (one.data, one.record["overlays"], one.profile) == (
            other.data,
            other.record["overlays"],
            other.profile,
        )
    assert own.resolve(company="globex").data["tone"] == "plain"


def test_a_long_list_is_stored_once_and_many_maps_become_one_test():
    companies = many_companies(300)
    settings = {"companies": companies, "segments": {"some": [{"company": name} for name in companies][:200]}}
    overlays = {f"o{n}": {"for": {"segment": "some"}, "params": {"model": f"m{n}"}} for n in range(5)}
    files = base_with(overlays=overlays) | {"profile-compiler.yaml": settings}
    assert json.dumps(bundle(files, None)).count("c199") == 2
    assert [served(files, None).resolve(company=name).data["model"] for name in ("c199", "c200")] == [
        "m4",
        "small",
    ]


def test_the_settings_hold_50000_labelled_companies(repo):
    line = "  customer-{0:05}: {{id: 3f2504e0-4f89-41d3-9a0c-0305e82{0:05},"
    line += " labels: {{plan: {1}, region: eu, tier: 2}}}}\n"
    lines = (line.format(number, "enterprise" if number % 2 else "starter") for number in range(50_000))
    files = with_overlay(**{"for": {"labels": {"plan": "enterprise"}}})
    with_plans(repo, files | {"profile-compiler.yaml": "companies:\n" + "".join(lines)}).ok("build")
    profiles = load(repo.root / "dist/support.json")
    assert [profiles.resolve(company=f"customer-{n}").data["model"] for n in (49_998, 49_999)] == [
        "small",
        "large",
    ]
