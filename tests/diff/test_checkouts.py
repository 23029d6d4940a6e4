"""Files that git knows of and the disk lacks, or that another repository holds."""

import shutil

import pytest

from helpers.repository import Repo
from helpers.two_customers import ACME, BASE, changes, edit, with_two_customers

LOCAL = "-c", "protocol.file.allow=always"


@pytest.fixture
def with_submodule(repo, tmp_path_factory):
    texts = Repo(tmp_path_factory.mktemp("texts")).write({"p.md": "Spend {{ budget }}.\n"})
    texts.commit()
    with_two_customers(repo).write({"profiles/bot/_agent.yaml": "prompts: [prompts/p.md]"})
    shutil.rmtree(repo.root / "prompts", ignore_errors=True)
    repo.commit()
    repo.git(*LOCAL, "submodule", "add", "--force", str(texts.root), "prompts")
    repo.commit()
    return repo


def test_a_prompt_in_a_submodule_is_compared_like_any_other(with_submodule):
    repo = with_submodule
    assert repo.json("diff", "HEAD")["agents"] == []
    Repo(repo.root / "prompts").write({"p.md": "Save {{ budget }}.\n"}).commit()
    assert {change["kind"] for change in changes(repo)} == {"prompt"}
    repo.commit()
    assert "+ Save 100." in repo.ok("diff", "HEAD~", "HEAD")


@pytest.mark.parametrize("revisions", [["HEAD"], ["HEAD", "HEAD"]])
def test_a_submodule_that_is_not_checked_out_is_named(with_submodule, revisions):
    with_submodule.git("submodule", "deinit", "--force", "prompts")
    result = with_submodule.run("diff", *revisions)
    assert (result.exit_code, "prompts is a git submodule that is not" in result.stderr) == (2, True)


def test_what_a_sparse_checkout_leaves_out_has_not_changed(repo):
    files = {"profiles/bot/_agent.yaml": "prompts: [prompts/p.md]", "prompts/p.md": "Spend {{ budget }}.\n"}
    with_two_customers(repo).write(files).commit()
    repo.git("sparse-checkout", "set", "--no-cone", "/*", "!/prompts/", "!/profiles/bot/companies/")
    assert not (repo.root / ACME).exists() and not (repo.root / "prompts").exists()
    assert repo.json("diff", "HEAD")["agents"] == []
    edit(repo, BASE, "100", "200")
    assert {change["kind"] for change in changes(repo)} == {"value", "prompt"}


def test_log_follows_a_file_into_a_submodule(with_submodule):
    repo = with_submodule
    repo.write({"profiles/bot/own.yaml": {"files": {"brand": "/prompts/p.md"}}}).commit("Read it")
    Repo(repo.root / "prompts").write({"p.md": "Save.\n"}).commit()
    repo.commit("Move the submodule")
    commits = repo.json("log", "bot", "own")["commits"]
    assert [commit["subject"] for commit in commits] == ["Move the submodule", "Read it"]
    assert commits[0]["changes"][0]["after"] == {"value": "Save.\n"}


def test_log_needs_a_submodule_only_for_a_profile_that_reads_it(with_submodule):
    with_submodule.write({"profiles/bot/own.yaml": {"files": {"brand": "/prompts/p.md"}}}).commit()
    with_submodule.git("submodule", "deinit", "--force", "prompts")
    assert with_submodule.run("log", "bot", "base").exit_code == 0
    assert "prompts is a git submodule that is not" in with_submodule.run("log", "bot", "own").stderr
