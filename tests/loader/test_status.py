"""`status`, `refresh`, `close` and `check_secrets` for a plain file, and whose a bundle is."""

import json

import pytest

from helpers.channels import commit_number
from helpers.repository import new_age_key
from profile_loader import BundleError, SecretError, load


@pytest.fixture
def path(repo):
    commit_number(repo, 1)
    repo.ok("build")
    return repo.root / "dist/prod/a.json"


def test_a_plain_file_has_a_status_and_can_be_refreshed(repo, path):
    profiles = load(path)
    first = profiles.status
    assert (first.digest, first.serial, first.commit, first.error) == (
        profiles.resolve().record["bundle"],
        None,
        None,
        None,
    )
    path.touch()
    assert not profiles.refresh() and profiles.status.loaded_at == first.loaded_at
    path.write_text("{")
    assert not profiles.refresh() and "is damaged" in str(profiles.status.error)
    commit_number(repo, 2)
    repo.ok("build")
    assert profiles.resolve().data["n"] == 1
    assert profiles.refresh() and profiles.resolve().data["n"] == 2
    assert profiles.status.error is None and profiles.status.checked_at > first.checked_at


def test_a_closed_loader_serves_on_and_looks_no_more(repo, path):
    profiles = load(path, reload_every=0)
    profiles.close()
    path.unlink()
    assert profiles.resolve().data["n"] == 1 and profiles.status.error is None


@pytest.mark.parametrize("zipped", [(), ("--gzip",)])
@pytest.mark.parametrize(("before", "after"), [(None, "acme"), ("acme", None), ("acme", "globex")])
def test_a_bundle_for_other_callers_is_warned_of_and_refused(repo, before, after, zipped):
    def build(company):
        report = repo.json("build", "--env", "prod", *zipped, *(("--company", company) if company else ()))
        return [each["code"] for each in report["diagnostics"]]

    commit_number(repo, 1)
    assert build(before) == []
    profiles = load(next(repo.root.glob("dist/prod/*")), reload_every=0)
    commit_number(repo, 2)
    assert build(after) == ["other-callers"]
    assert profiles.resolve().data["n"] == 1 and "is now the bundle for" in str(profiles.status.error)
    commit_number(repo, 3)
    assert build(after) == []
    build(before)
    assert profiles.resolve().data["n"] == 3 and profiles.status.error is None


def test_only_a_companys_bundle_names_one_and_load_can_insist(repo, path):
    assert "only_company" not in json.loads(path.read_bytes())
    with pytest.raises(BundleError, match="built for every company, not for the company 'acme' alone"):
        load(path, company="acme")
    with pytest.raises(BundleError, match="built for the agent 'a', not for 'b'"):
        load(path, agent="b")
    repo.ok("build", "--company", "acme")
    assert load(path, agent="a", company="acme").resolve().data["n"] == 1


def test_check_secrets_names_each_file_that_fails_and_opens_the_rest(repo, age_key, monkeypatch):
    other = new_age_key()
    repo.write({"schemas/a.schema.json": {"properties": {"key": {"type": "string", "x-secret": True}}}})
    rules = [{"path_regex": "theirs", "age": other.public}, {"age": age_key.public}]
    repo.write({".sops.yaml": {"creation_rules": rules}})
    for name in ("ours", "theirs-1", "theirs-2"):
        repo.write({f"profiles/a/{name}.yaml": {}}).encrypt(
            f"profiles/a/{name}.sops.yaml", {"key": f"sk-{name}"}
        )
    profiles = repo.load("a")
    with pytest.raises(
        SecretError, match=r"(?s)2 of 3 .*theirs-1\.sops\.yaml.*theirs-2\.sops\.yaml"
    ) as raised:
        profiles.check_secrets()
    assert "ours" not in str(raised.value) and "sk-" not in str(raised.value)
    monkeypatch.setenv("SOPS_AGE_KEY", other.private)
    profiles.check_secrets()
    assert profiles.resolve("ours").secret("key") == "sk-ours"
