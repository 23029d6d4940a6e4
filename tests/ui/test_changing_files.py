"""The working tree changes under the interface, and may have errors."""

import random
from contextlib import suppress

import pytest

from helpers.pages import WebClient, files_of, small_repository
from profile_compiler.compile.proof.prover import Prover
from profile_compiler.project import checking
from profile_compiler.project.compilation import compile_all
from profile_compiler.project.project import Project
from profile_compiler.sources.tree import EditedTree, WorkingTree
from profile_compiler.ui.workspace import Workspace

SECRET = "hunter2-do-not-show"
PROPERTIES = {"size": {"type": "integer"}, "tone": {"type": "string"}, "apiKey": {"x-secret": True}}


def test_edits_of_each_kind_of_file_show_at_once(example):
    visitor = WebClient(example)
    for path, old, new in [
        ("profiles/marketing/europe.yaml", "Europe/London", "Europe/Lisbon"),
        ("profiles/_shared/companies/acme/brand.yaml", "brandName: Acme", "brandName: Apex"),
        ("schemas/marketing.schema.json", '"default": "detailed"', '"default": "brief"'),
        ("prompts/marketing.md", "You write", "You draft"),
    ]:
        expected = "keep it brief" if "schema" in path else new.rpartition(": ")[2]
        assert expected not in visitor.get("try", agent="marketing", company="acme").text
        example.write({path: example.read(path).replace(old, new)})
        assert expected in visitor.get("try", agent="marketing", company="acme").text


def test_only_what_an_edit_touches_is_read_again(repo, monkeypatch):
    monkeypatch.setattr("profile_compiler.ui.workspace._SETTLING_NS", 0)
    small_repository(repo, PROPERTIES, {f"p{n}": {"params": {"size": n}} for n in range(300)})
    workspace = Workspace(repo.root)
    first = workspace.current()
    assert sum(first.check()) == 300
    assert workspace.current() is first
    repo.write({"profiles/bot/p7.yaml": {"params": {"size": -7000}}})
    second = workspace.current()
    old, new = (each.overview("bot").documents for each in (first, second))
    assert [slug for slug in new if new[slug] is not old[slug]] == ["p7"]
    assert 0 < sum(second.check()) <= 100


def test_a_file_that_is_written_again_unchanged_is_not_parsed_again(example, monkeypatch):
    monkeypatch.setattr("profile_compiler.ui.workspace._SETTLING_NS", 0)
    workspace = Workspace(example.root)
    first = workspace.current()
    assert first.diagnostics == []
    paths = ["profile-compiler.yaml", "profiles/marketing/europe.yaml", "prompts/marketing.md"]
    example.write({path: example.read(path) for path in paths})
    assert workspace.current() is first
    example.write({paths[1]: example.read(paths[1]) + "priority: high\n"})
    assert [each.file for each in workspace.current().diagnostics][:1] == [paths[1]]


@pytest.mark.parametrize(
    "slug", ["companies/new/a", "companies/acme/b", "companies/ACME/b", "companies/acme/A", "z"]
)
def test_a_new_file_is_placed_as_a_whole_reading_would(repo, monkeypatch, slug):
    monkeypatch.setattr("profile_compiler.ui.workspace._SETTLING_NS", 0)
    small_repository(repo, PROPERTIES, {"base": "", "companies/acme/a": "", "companies/zeta/a": ""})
    path = f"profiles/bot/{slug}.yaml"
    found = Workspace(repo.root).current().after({path: b""}).project.layout
    expected = Project(EditedTree(WorkingTree(repo.root), {path: b""})).layout
    assert list(found.agents["bot"].documents.items()) == list(expected.agents["bot"].documents.items())
    assert (found.companies.keys(), found.problems) == (expected.companies.keys(), expected.problems)


def test_a_file_that_becomes_a_link_is_not_followed(repo, tmp_path):
    small_repository(repo, PROPERTIES, {"base": "", "companies/acme/a": ""})
    visitor = WebClient(repo)
    assert "Everything is in order" in visitor.get("problems").text
    (outside := tmp_path / "outside.yaml").write_text("name: Outside")
    (link := repo.root / "profiles/bot/companies/acme/a.yaml").unlink()
    link.symlink_to(outside)
    assert "Symbolic links are not followed" in visitor.get("problems").text
    assert visitor.get("edit", agent="bot", slug="companies/acme/a").status == 404


def _random_edit(chance):
    slugs = [
        "a",
        "b",
        "c",
        "d",
        "e",
        "companies/x/a",
        "companies/x/b",
        "companies/y/a",
        "companies/Y/b",
        "_shared/s",
    ]
    slug = chance.choice(slugs)
    parts = {
        "extends": chance.choice(slugs),
        "default": True,
        "name": chance.choice(["A", "N"]),
        "company": chance.choice(["x", "X"]),
        "params": chance.choice([{"size": 1}, {"size": "big"}, {"tone": "warm"}, {"sise": 1}]),
        "rules": {"size": {"minimum": 2}},
    }
    profile = {
        key: value for key, value in parts.items() if chance.random() < (0.7 if key == "params" else 0.2)
    }
    return chance.choices(
        [
            {
                f"profiles/{'' if '_' in slug else 'bot/'}{slug}.yaml": chance.choice(
                    [profile, profile, profile, None, "a: ["]
                )
            },
            {"prompts/p.md": chance.choice(["{{ size }}", "{{ tone }}", "hello", None])},
            {"profiles/bot/a.test.yaml": chance.choice(["- expect: {data: {sise: 1}}", None])},
            {
                "profile-compiler.yaml": chance.choice(
                    ["environments: [dev, prod]", "companies: {x: {}}", None]
                )
            },
        ],
        [12, 1, 1, 1],
    )[0]


@pytest.mark.parametrize(("seed", "batch"), [(1, 100), (2, 2), (3, 2)])
def test_the_problems_are_those_of_validate_after_any_edits(repo, monkeypatch, seed, batch):
    monkeypatch.setattr(checking, "_BATCH", batch)
    monkeypatch.setattr("profile_compiler.ui.workspace._SETTLING_NS", 5_000_000)
    small_repository(repo, PROPERTIES, {"_agent": "prompts: [prompts/p.md]"}).write({"prompts/p.md": "hello"})
    chance, workspace, codes = random.Random(seed), Workspace(repo.root), set()
    for _ in range(120):
        with suppress(FileNotFoundError):
            repo.write(_random_edit(chance))
        found, expected = (
            workspace.current().diagnostics,
            compile_all(Project(WorkingTree(repo.root))).diagnostics,
        )
        assert [(d.file, d.line, d.message, d.profiles) for d in found] == [
            (d.file, d.line, d.message, d.profiles) for d in expected
        ]
        codes |= {each.code for each in found}
    assert len(codes) >= 6


def test_a_broken_profile_does_not_hide_the_others(example):
    example.write(
        {"profiles/marketing/companies/globex/default.yaml": "params: [", "profiles/_shared/x.yaml": "["}
    )
    visitor = WebClient(example)
    assert "2 errors" in visitor.get().text
    assert "companies/globex/default.yaml , line 1" in visitor.get("problems").text
    assert "120000" in visitor.get("profile", agent="marketing", slug="companies/acme/default").text
    assert "You write marketing copy for Acme" in visitor.get("try", agent="marketing", company="acme").text
    assert "depends on files that have errors" in visitor.get("try", agent="marketing", company="globex").text
    assert "text editor" in visitor.get("edit", agent="marketing", slug="companies/globex/default").text


@pytest.mark.parametrize(
    "files",
    [
        {"profiles/bot/a.yaml": f"params:\n  apiKey: {SECRET}\n  size: 1"},
        {"profiles/bot/a.yaml": f"params: {{apiKey: {SECRET}, size: big}}"},
        {"profiles/bot/a.yaml": f"params:\n  apikey: {SECRET}"},
        {"profiles/bot/a.yaml": f"apiKey: {SECRET}"},
        {"profiles/bot/a.yaml": f"params:\n  apiKey: '{SECRET}"},
        {"profiles/bot/a.yaml": f"computed:\n  apiKey: '\"{SECRET}\"'"},
        {"profiles/bot/a.yaml": f"overlays:\n  o: {{params: {{apiKey: {SECRET}, size: 2}}}}"},
        {"profiles/bot/a.yaml": f"rules:\n  apiKey: {{const: {SECRET}}}"},
        {"profiles/bot/a.sops.yaml": f"apiKey: {SECRET}\n{SECRET}:\n"},
        {"profiles/bot/a.yaml": f"params:\n  apiKey: {SECRET}", "schemas/bot.schema.json": "{"},
        {"schemas/bot.schema.json": {"properties": {"apiKey": {"x-secret": True, "default": SECRET}}}},
        {"profile-compiler.yaml": "environments: {", "profiles/bot/a.yaml": f"params:\n  apiKey: {SECRET}"},
    ],
)
def test_no_page_shows_a_secret_that_is_written_in_plaintext(repo, tmp_path, files):
    small_repository(repo, PROPERTIES, {"a": {}, "b": {"extends": "a", "default": True}}).commit()
    repo.write(files).commit()
    pages = WebClient(repo).crawl()
    assert {page.status for page in pages.values()} <= {200, 422}
    assert [address for address, page in pages.items() if SECRET in page.html] == []
    assert [each["file"] in pages["problems"].text for each in repo.diagnostics()].count(False) == 0
    assert repo.run("ui", "--export", tmp_path / "site").exit_code == 1
    assert not any(SECRET.encode() in content for content in files_of(tmp_path / "site").values())


def test_users_text_stays_text(repo):
    text = "\"'><b id=x>`</textarea></title>{{ 7*7 }}&amp;"
    properties = {text: {"type": "string", "description": text, "title": text}, "pick": {"enum": [text]}}
    layer = {"params": {text: text}}
    profile = {
        "name": text,
        "description": text,
        "tags": [text],
        "user": text,
        "params": {text: text, "pick": text},
    }
    profile |= {"overlays": {text: layer}, "experiments": {text: {text: {"share": 5, **layer}}}}
    profile |= {"rules": {"pick": {"const": text}}}
    small_repository(
        repo, properties, {'<b id=x>&"#?%': profile, "broken": {"params": {f"{text}!": 1}}}
    ).commit(text)
    pages = WebClient(repo).crawl()
    assert {page.status for page in pages.values()} <= {200, 422}
    assert sum(text in page.text for page in pages.values()) > 8
    assert [address for address, page in pages.items() if page.root.all("b")] == []


@pytest.mark.parametrize(("page", "proves"), [("rollouts", False), ("problems", True)])
def test_a_page_that_needs_every_profile_refreshes_until_it_has_them(repo, monkeypatch, page, proves):
    overlays = {"warm": {"params": {"tone": "warm"}}}
    heirs = {f"companies/c{n}/p": {"default": True, "extends": "base"} for n in range(40)}
    small_repository(repo, PROPERTIES, {"base": {"default": True, "overlays": overlays}, **heirs})
    expected, proven, prove = WebClient(repo).get(page).text, [], Prover.prove
    monkeypatch.setattr(Prover, "prove", lambda self, each: proven.append(each) or prove(self, each))
    monkeypatch.setattr(checking, "_BATCH", 2)
    for limit in ("_FEW_FILES", "_QUICK_SECONDS", "_PATIENT_SECONDS"):
        monkeypatch.setattr(f"profile_compiler.ui.request.{limit}", 0)
    visitor = WebClient(repo)
    shown = [visitor.get(page).text for _ in range(15)]
    assert "This page refreshes by itself" in shown[1]
    assert (shown[-1], bool(proven)) == (expected, proves)
