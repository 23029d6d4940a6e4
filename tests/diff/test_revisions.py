import subprocess

import pytest

from helpers.repository import Repo
from helpers.two_customers import (
    ACME,
    BASE,
    EUROPE,
    SCHEMA,
    SCHEMA_FILE,
    SETTINGS,
    append,
    changes,
    edit,
    summaries,
    with_two_customers,
)
from profile_compiler.diagnostics import Refusal
from profile_compiler.diff.comparison import compare
from profile_compiler.project.project import Project
from profile_compiler.sources.git import GitTree
from profile_compiler.sources.tree import MAX_FILE_BYTES, EditedTree, WorkingTree


@pytest.fixture
def bot(repo):
    return with_two_customers(repo)


def outcome(tree, path):
    try:
        return tree.read(path)
    except Refusal as refusal:
        return refusal.problem


def test_a_revision_reads_as_its_checkout_does(bot):
    odd = 'profiles/bot/é "quoted"\n*.yaml'
    bot.write({odd: b"a\r\n", "profiles/bot/empty.yaml": b"", "prompts/a.md": "A"})
    bot.write({"profiles/bot/big.yaml": b"#" * (MAX_FILE_BYTES + 1)})
    (bot.root / "profiles/bot/link.yaml").symlink_to("base.yaml")
    (bot.root / "linked").symlink_to("prompts")
    bot.commit()
    working, committed = WorkingTree(bot.root), GitTree(bot.root, "HEAD")
    assert committed.files == working.files
    for path in (
        *working.files,
        "prompts/a.md",
        "linked/a.md",
        "prompts",
        "prompts/*",
        "none.md",
        "prompts/a.md/x",
    ):
        assert outcome(committed, path) == outcome(working, path), path
    assert outcome(committed, "linked/a.md").code == "symlink"
    assert outcome(committed, "profiles/bot/big.yaml").code == "limit-exceeded"


def test_the_checkout_is_not_touched(bot):
    edit(bot, BASE, "100", "200")
    bot.commit()
    edit(bot, BASE, "200", "250")

    def snapshot():
        return {path: path.stat().st_mtime_ns for path in bot.root.rglob("*")}

    before = snapshot()
    assert summaries(bot, "HEAD~", "HEAD") == summaries(bot, "HEAD~..HEAD") == ["budget: 100 → 200"]
    assert summaries(bot, "HEAD~") == ["budget: 100 → 250"]
    assert bot.json("resolve", "bot", "europe", "--rev", "HEAD~")["data"]["budget"] == 100
    bot.ok("log", "bot", "europe")
    assert snapshot() == before


def test_three_dots_start_from_the_merge_base(bot):
    bot.git("branch", "topic")
    edit(bot, BASE, "daily: 5", "daily: 9")
    bot.commit()
    bot.git("switch", "topic")
    edit(bot, ACME, "Acme", "ACME")
    bot.commit()
    edit(bot, BASE, "hourly: 1", "hourly: 2")
    assert summaries(bot, "main...topic") == ['brand: "Acme" → "ACME"']
    assert summaries(bot, "main...") == ["limits.hourly: 1 → 2", 'brand: "Acme" → "ACME"']
    assert summaries(bot, "main", "topic") == ["limits.daily: 9 → 5", 'brand: "Acme" → "ACME"']
    assert bot.run("diff", "main...topic", "HEAD").exit_code == 2


def test_exit_code(bot):
    edit(bot, BASE, "100", "200")
    assert [bot.run("diff", "HEAD", *flags).exit_code for flags in ([], ["--exit-code"])] == [0, 1]


def test_a_repository_in_a_subfolder_and_a_base_from_before_it(tmp_path, monkeypatch):
    top = Repo(tmp_path / "top")
    top.write({"profiles/bot/decoy.yaml": "", "p.md": "Decoy"}).commit()
    bot = with_two_customers(Repo(top.root / "agent config"))
    result = bot.json("diff", "HEAD~")
    assert [(agent["action"], len(agent["profiles"])) for agent in result["agents"]] == [("added", 3)]
    assert result["base_errors"] == []
    bot.write({"p.md": "Spend {{ budget }}", "profiles/bot/_agent.yaml": "prompts: p.md\n"}).commit()
    edit(bot, BASE, "100", "200")
    bot.commit()
    monkeypatch.setenv("GIT_DIR", ".git")  # As in a hook.
    assert changes(bot, "HEAD~", kind="prompt")[0]["details"] == ["- Spend 100", "+ Spend 200"]
    assert len(bot.json("log", "bot", "europe")["commits"]) == 2


def test_sha256_repositories(repo):
    repo.git("init", "--quiet", "--object-format=sha256")
    edit(with_two_customers(repo), BASE, "100", "200")
    assert summaries(repo) == ["budget: 100 → 200"]


@pytest.mark.parametrize(
    ("revision", "message"),
    [
        ("nope", "there is no revision `nope`"),
        ("HEAD~5", "there is no revision `HEAD~5`"),
        ("HEAD:profiles", "there is no revision `HEAD:profiles`"),
        ("0" * 40, "there is no revision"),
        ("", "there is no revision"),
        ("--output=x", "cannot start with `-`"),
        ("nope...HEAD", "there is no revision `nope`"),
    ],
)
def test_a_wrong_revision(bot, revision, message):
    result = bot.run("diff", "--", revision)
    assert (result.exit_code, result.stdout) == (1, "")
    assert message in result.stderr


def test_a_shallow_clone(bot, tmp_path):
    bot.git("branch", "old")
    edit(bot, BASE, "100", "200")
    bot.commit()
    options = ["--quiet", "--depth=1", "--no-single-branch"]
    subprocess.run(["git", "clone", *options, bot.root.as_uri(), tmp_path / "clone"], check=True)
    clone = Repo(tmp_path / "clone")
    for revision in ("HEAD~", "origin/old...HEAD"):
        result = clone.run("diff", revision)
        assert result.exit_code == 2
        assert "shallow clone" in result.stderr and "fetch-depth: 0" in result.stderr
    assert "did you mean `origin/old`?" in clone.run("diff", "old").stderr
    assert summaries(clone, "origin/old") == ["budget: 100 → 200"]
    assert "shallow clone" in clone.run("log", "bot", "europe").stderr


def test_without_git(repo, monkeypatch):
    repo.write({SCHEMA_FILE: SCHEMA, EUROPE: ""})
    result = repo.run("diff", "HEAD")
    assert result.exit_code == 2 and "is not in a git repository" in result.stderr
    repo.git("init", "--quiet")
    assert "no commits yet" in repo.run("log", "bot", "europe").stderr
    monkeypatch.setenv("PATH", str(repo.root))
    result = repo.run("diff", "HEAD")
    assert result.exit_code == 2 and "git is not installed" in result.stderr


def test_a_base_with_an_error_is_still_compared(bot):
    edit(bot, BASE, "100", "5000")
    bot.commit()
    edit(bot, BASE, "5000", "500")
    text = bot.ok("diff", "HEAD")
    assert text.startswith("warning: the base does not compile") and f"invalid-value at {BASE}:3" in text
    assert "budget: 5000 → 500" in text


@pytest.mark.parametrize(("path", "count"), [(ACME, 1), (BASE, 3), (SCHEMA_FILE, 3), (SETTINGS, 3)])
def test_what_cannot_be_read_in_the_base_is_not_compared(bot, path, count):
    good = bot.read(path)
    bot.write({path: "{"}).commit()
    bot.write({path: good})
    assert [(change["action"], len(change["profiles"])) for change in changes(bot)] == [
        ("not-compared", count)
    ]
    assert path in [error["file"] for error in bot.json("diff", "HEAD")["base_errors"]]


@pytest.mark.parametrize(
    "path", [ACME, SCHEMA_FILE, SETTINGS, "profiles/stray.yaml", "profiles/bot/_agent.yaml"]
)
def test_a_head_that_does_not_compile_fails(bot, path):
    bot.write({path: "{"})
    result = bot.run("diff", "HEAD")
    assert (result.exit_code, result.stdout) == (1, "")
    assert f"--> {path}:" in result.stderr and "the working tree does not compile" in result.stderr


def test_only_changed_agents_are_compiled_and_only_changed_blobs_read(bot, monkeypatch):
    bot.write(
        {"schemas/other.schema.json": SCHEMA, "profiles/other/one.yaml": "params: {budget: 1}\n"}
    ).commit()
    edit(bot, BASE, "100", "200")
    edit(bot, SCHEMA_FILE, "1000", "2000")
    compiled, read, compile_, git_read = [], set(), Project.resolved, GitTree.read
    monkeypatch.setattr(Project, "resolved", lambda self, name: compiled.append(name) or compile_(self, name))
    monkeypatch.setattr(GitTree, "read", lambda self, path: read.add(path) or git_read(self, path))
    assert len(changes(bot)) == 2
    assert compiled == ["bot", "bot"]
    assert {path for path in read if path.startswith("profiles/")} == {BASE}


def test_many_agents_are_compared_by_workers(bot):
    files = {f"profiles/a{a}/p{p}.yaml": "extends: _shared/all\n" for a in range(2) for p in range(500)}
    files |= {f"schemas/a{a}.schema.json": SCHEMA for a in range(2)}
    bot.write(files | {"profiles/_shared/all.yaml": "params: {tone: a}\n"}).commit()
    edit(bot, "profiles/_shared/all.yaml", "tone: a", "tone: b")
    assert [len(change["profiles"]) for change in changes(bot)] == [500, 500]
    append(bot, "profiles/a1/p7.yaml", "params: {nope: 1}\n")
    assert [found["code"] for found in bot.json("diff", "HEAD")["diagnostics"]] == ["unknown-param"]


def test_an_edit_that_is_not_saved_yet(bot):
    tree = WorkingTree(bot.root)
    edited = EditedTree(tree, {BASE: bot.read(BASE).replace("100", "7").encode()})
    (agent,) = compare(Project(tree), Project(edited), agent="bot", env="prod").agents
    assert [(change.before.data, change.after.data) for change in agent.changes] == [(100, 7)]
