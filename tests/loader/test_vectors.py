"""What is frozen. If one of these fails, mend the loader; never make the files again."""

import json
from functools import reduce
from pathlib import Path

import pytest

from helpers.bundles import ACME_ID
from helpers.node_loader import APPLICATION
from helpers.repository import PROJECT
from profile_loader import ProfileError, ProfileUnavailable, load
from profile_loader._bundle import Templates
from profile_loader._format import canonical, digest_of
from profile_loader._optional.shares import _draw, assign, is_in
from profile_loader._optional.steps import lay_step
from profile_loader._optional.templates.filling import render

VECTORS = json.loads((PROJECT / "loaders" / "vectors.json").read_bytes())


@pytest.fixture(scope="module")
def profiles(tmp_path_factory):
    path = tmp_path_factory.mktemp("vectors") / "bundle.json"
    path.write_text(json.dumps(VECTORS["bundle"]))
    return load(path)


def test_draws():
    for case in VECTORS["draws"]:
        assert _draw(case["experiment"], case["arm"], case["unit"]) == (case["bits"] + 0.5) / 2**52


@pytest.mark.parametrize("case", VECTORS["assignments"], ids=lambda case: case["name"])
def test_assignments(case):
    assert {unit: assign(case["experiment"], case["shares"], unit) for unit in case["units"]} == case["units"]


def outcome(profiles, given):
    try:
        run = profiles.resolve(**given)
    except ProfileError as error:
        return {"error": type(error).__name__}
    return run.record | {"data": run.data}


@pytest.mark.parametrize("case", VECTORS["selection"] + VECTORS["merging"], ids=lambda case: case["name"])
def test_runs(profiles, case):
    found = outcome(profiles, case["given"])
    assert {key: found.get(key, found) for key in case["expect"]} == case["expect"]


@pytest.mark.parametrize("case", VECTORS["steps"], ids=lambda case: case["name"])
def test_steps(case):
    before = json.dumps(case)
    laid = reduce(lay_step, case["steps"], case["data"])
    assert json.dumps(laid, sort_keys=True) == json.dumps(case["expect"], sort_keys=True)
    assert json.dumps(case) == before


@pytest.mark.parametrize("case", VECTORS["taking_part"]["cases"], ids=lambda case: case["name"])
def test_taking_part(tmp_path, case):
    (tmp_path / "bundle.json").write_text(json.dumps(VECTORS["taking_part"]["bundle"]))
    profiles = load(tmp_path / "bundle.json")
    parent = profiles.resolve(**case["parent"]) if "parent" in case else None
    assert (
        profiles.resolve(**case["given"], parent=parent).record["experiments"]
        == case["expect"]["experiments"]
    )


@pytest.mark.parametrize("case", VECTORS["format_2"]["cases"], ids=lambda case: case["name"])
def test_format_2(tmp_path, case):
    (tmp_path / "bundle.json").write_text(json.dumps(VECTORS["format_2"]["bundle"], sort_keys=True, indent=1))
    found = outcome(load(tmp_path / "bundle.json"), case["given"])
    assert json.dumps({key: found.get(key) for key in case["expect"]}) == json.dumps(case["expect"])


@pytest.mark.parametrize("case", VECTORS["format_2"]["steps"], ids=lambda case: case["name"])
def test_steps_of_format_2(case):
    assert json.dumps(reduce(lay_step, case["steps"], case["data"])) == json.dumps(case["expect"])


@pytest.mark.parametrize("case", VECTORS["templates"], ids=lambda case: case["name"])
def test_templates(case):
    held = case["templates"]
    templates = Templates({name: {"template": case["syntax"]} for name in held}, set(held))
    try:
        found = {"value": render(templates, "t", held | case.get("data", {}), case.get("keywords", {}))}
    except ProfileError as error:
        found = {"error": type(error).__name__}
    assert found == case["expect"]


def test_a_bundle_of_format_1_still_serves(monkeypatch):
    monkeypatch.setenv("SOPS_AGE_KEY_FILE", str(PROJECT / "examples" / "THROWAWAY-age-key.txt"))
    profiles = load(
        PROJECT / "tests" / "loader" / "format-1.bundle.json",
        env="prod",
        integrations=lambda company, integration, field: f"{company.id} {integration} {field}",
        functions={"double": lambda scope, of: 2 * of},
    )
    run = profiles.resolve(user="u-1", company=ACME_ID, context={"channel": "sms"}, now="2098-12-24")
    assert (run.profile.slug, run.reason) == ("companies/acme/main", "company-default")
    assert run.with_secrets() == {
        "tone": "brief",
        "budget": 24,
        "monthly": 2,
        "seats": 6,
        "url": "https://acme.example.com",
        "portal": f"{ACME_ID} Mail Portal",
        "rules": {"text": "long " * 100, "sale": True, "acme": True},
        "channels": ["mail"],
        "apiKey": "made-up-key",
        "pin": 1234,
    }
    with pytest.raises(ProfileUnavailable):
        profiles.resolve(company="globex")


@pytest.mark.parametrize("case", VECTORS["nested"]["cases"], ids=lambda case: case["name"])
def test_nested(tmp_path, case):
    (tmp_path / "bundle.json").write_text(json.dumps(VECTORS["nested"][case.get("bundle", "bundle")]))
    profiles, parent = load(tmp_path / "bundle.json"), None
    if "parent_data" in case:
        parent = profiles.resolve()
        parent.data = case["parent_data"]
    found = outcome(profiles, given := case["given"] | {"parent": parent})
    if "error" not in found:
        found["with_secrets"] = profiles.resolve(**given).with_secrets()
    assert {key: found.get(key) for key in case["expect"]} == case["expect"]


@pytest.mark.parametrize("case", VECTORS["targeting"]["shares"])
def test_shares(case):
    assert {unit: is_in(case["overlay"], case["share"], unit) for unit in case["units"]} == case["units"]


def test_targeting(tmp_path):
    (tmp_path / "bundle.json").write_text(json.dumps(VECTORS["targeting"]["bundle"]))
    profiles = load(tmp_path / "bundle.json")
    for case in VECTORS["targeting"]["cases"]:
        found = outcome(profiles, case["given"])
        assert {key: found.get(key) for key in case["expect"]} == case["expect"], case["name"]


@pytest.mark.parametrize("case", VECTORS["digests"], ids=lambda case: case["name"])
def test_digests(case):
    assert digest_of(canonical(json.loads(case["json"]))) == case["sha256"]


@pytest.fixture
def run_time(tmp_path, monkeypatch):
    monkeypatch.setenv("SOPS_AGE_KEY_FILE", str(PROJECT / "examples" / "THROWAWAY-age-key.txt"))
    (tmp_path / "bundle.json").write_text(json.dumps(VECTORS["run_time"]["bundle"]))
    return load(tmp_path / "bundle.json", **APPLICATION)


@pytest.mark.parametrize("case", VECTORS["run_time"]["cases"], ids=lambda case: case["name"])
def test_run_time(run_time, case):
    given = case["given"] | {"parent": run_time.resolve(**case["parent"]) if "parent" in case else None}
    found = outcome(run_time, given)
    if "with_secrets" in case["expect"]:
        found["with_secrets"] = run_time.resolve(**given).with_secrets()
    assert {key: found.get(key, found) for key in case["expect"]} == case["expect"]


def test_available(run_time):
    for case in VECTORS["run_time"]["available"]:
        assert [profile.slug for profile in run_time.available(**case["given"])] == case["expect"]


def test_both_loaders_name_every_group():
    ours = Path(__file__).read_text()
    theirs = "".join(path.read_text() for path in (PROJECT / "loaders/typescript/test").glob("*.test.ts"))
    groups = VECTORS.keys() - {"about"}
    assert {name for name in groups if f'VECTORS["{name}"]' in ours} == groups
    assert {name for name in groups if f"VECTORS.{name}" in theirs} == groups
