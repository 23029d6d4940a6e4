"""Of the settings, the pages write `companies` and nothing else."""

import pytest
import yaml

from helpers.pages import WebClient, files_of
from helpers.plans import with_plans
from profile_compiler.diagnostics import RequestError
from profile_compiler.sources.models import Settings
from profile_compiler.sources.tree import SETTINGS_FILES
from profile_compiler.ui.saving.plan import Plan
from profile_compiler.ui.workspace import Workspace

SETTINGS = "profile-compiler.yaml"
ALIASED = """
environments: [dev, prod]
companies:
  acme: {labels: &big {plan: enterprise}}
  globex: {labels: {plan: starter}}
  initech: {labels: *big}
segments:
  early: {labels: *big}
"""


def plan_for(repo):
    return Plan(repo.root, Workspace(repo.root).current())


def the_rest(repo):
    return yaml.safe_load(repo.read(SETTINGS)) | {"companies": None}


@pytest.mark.parametrize(
    "change",
    [
        lambda data: data.update(policies={}),
        lambda data: data.pop("segments"),
        lambda data: data["environments"].reverse(),
        lambda data: data["segments"]["early"]["company"].append("globex"),
    ],
)
def test_an_edit_of_another_key_is_refused(repo, change):
    plan = plan_for(with_plans(repo))
    with (
        pytest.raises(RequestError, match="only `companies`"),
        plan.editing(SETTINGS, Settings.as_text) as data,
    ):
        data["companies"]["hooli"] = {}
        change(data)
    assert plan.files == {}


@pytest.mark.parametrize("path", SETTINGS_FILES)
@pytest.mark.parametrize("content", [b"companies: {}\n", None])
def test_the_file_is_never_replaced_or_removed(repo, path, content):
    with pytest.raises(RequestError, match="only `companies`"):
        plan_for(with_plans(repo)).write(path, content)


def test_a_group_that_shares_a_companys_labels_keeps_them(repo):
    before = the_rest(with_plans(repo, {SETTINGS: ALIASED}))
    WebClient(repo).get("customer-edit", company="acme").save({"detail-labels-plan": "starter"})
    profiles = repo.load("support", "prod")
    assert [profiles.resolve(company=name).data["prompt"] for name in ("acme", "initech")] == ["v1", "v2"]
    assert the_rest(repo) == before


@pytest.mark.parametrize("text", ["x}}\npolicies: {}\n#", "*big", "a, active: false", "<<", "null"])
def test_what_is_typed_stays_text_in_its_entry(repo, text):
    before = the_rest(with_plans(repo))
    WebClient(repo).get("customer-add").save(
        {"detail-name": "hooli", "detail-label": "note", "detail-value": text}
    )
    assert yaml.safe_load(repo.read(SETTINGS))["companies"]["hooli"] == {"labels": {"note": text}}
    assert the_rest(repo) == before


@pytest.mark.parametrize("page", ["rollout-add", "rollout-edit", "rollout-end"])
def test_a_rollout_cannot_name_the_settings_as_its_file(repo, page):
    before = files_of(with_plans(repo).root)
    found = WebClient(repo).post(f"{page}?agent=support&file={SETTINGS}&kind=overlay&name=x", {"save": "1"})
    assert (found.status, files_of(repo.root)) == (404, before)


def test_settings_behind_a_link_are_not_written(repo, tmp_path):
    elsewhere = (with_plans(repo).root / SETTINGS).rename(tmp_path / "elsewhere.yaml")
    (repo.root / SETTINGS).symlink_to(elsewhere)
    with (
        pytest.raises(RequestError, match="symbolic link"),
        plan_for(repo).editing(SETTINGS, Settings.as_text),
    ):
        pass
