from pathlib import Path

from helpers.pages import files_of, parse, small_repository
from profile_compiler.ui.export import MANIFEST
from profile_loader import JsonLinesLog


def test_the_site_is_whole_and_read_only(example, tmp_path):
    example.commit("The first profiles")
    example.load("marketing", "prod", on_event=JsonLinesLog(example.root / "runs.jsonl")).resolve()
    assert "open" in example.ok("ui", "--export", tmp_path / "site", "--logs", "runs.jsonl")
    files = files_of(tmp_path / "site")
    pages = {path: parse(content.decode()) for path, content in files.items() if path.suffix == ".html"}
    for page in pages.values():
        assert not page.all("form") and not page.all("button")
        addresses = [each.attributes.get("href") or each.attributes.get("src") for each in page.all()]
        assert {Path(each) for each in addresses if each and each[0] != "#"} <= files.keys()
    assert not any(str(tmp_path).encode() in content for content in files.values())
    kinds = {path.stem.partition("-")[0] for path in pages}
    assert kinds == {
        "index",
        "home",
        "profiles",
        "profile",
        "compare",
        "customer",
        "customers",
        "rollout",
        "rollouts",
        "problems",
        "usage",
    }
    europe = [page.text for path, page in pages.items() if path.match("profile-marketing-*europe-*")]
    assert sorted("800000 This profile" in text for text in europe) == [False, True]
    assert all("The first profiles" in text for text in europe)


def test_an_export_touches_only_its_own_files(repo):
    small_repository(repo, {}, {"kept": "", "gone": ""})
    repo.write({"site/CNAME": "mine", "site/notes.html": "mine"})
    repo.ok("ui", "--export", "site")
    first = files_of(repo.root / "site")
    repo.ok("ui", "--export", "site")
    assert files_of(repo.root / "site") == first
    repo.write({"profiles/bot/gone.yaml": None}).ok("ui", "--export", "site")
    assert [path.name[:16] for path in first.keys() - files_of(repo.root / "site").keys()] == [
        "profile-bot-gone"
    ]
    assert repo.read("site/CNAME") == repo.read("site/notes.html") == "mine"


def test_a_file_that_is_not_its_own_is_not_replaced(repo):
    small_repository(repo, {}, {"a": ""}).write({"site/index.html": "mine"})
    result = repo.run("ui", "--export", "site")
    assert result.exit_code == 1 and "already holds index.html" in result.stderr
    assert files_of(repo.root / "site") == {Path("index.html"): b"mine"}


def test_the_list_of_its_files_cannot_reach_outside_the_folder(repo):
    small_repository(repo, {}, {"a": ""}).write(
        {"mine.html": "mine", f"site/{MANIFEST}": {"files": ["../mine.html"]}}
    )
    repo.ok("ui", "--export", "site")
    assert repo.read("mine.html") == "mine"
    result = repo.write({f"site/{MANIFEST}": "{"}).run("ui", "--export", "site")
    assert result.exit_code == 2 and "is damaged" in result.stderr
