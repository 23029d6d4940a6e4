"""Where records land: slugs, owners' folders, and the profiles that they replace."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers.records import imported, param, record, refused, sibling_repo, slugs, snapshot
from profile_compiler.sources.file_names import slugify
from profile_compiler.sources.layout import read_layout
from profile_loader import ProfileNotFound

GUID = "6F9619FF-8B86-D011-B42D-00C04FC964FF"
AWKWARD = [
    "../../out",
    "/abs/path",
    "C:\\x",
    "_agent",
    "a.sops",
    "a.test",
    "CON",
    "companies",
    "...",
    "x" * 900,
]


def test_slugs_are_readable(repo):
    names = ["Ann's Café", "Straße", "日本 支社", "Москва", "हिन्दी", "🚀", "nul", "R&D / EU"]
    assert slugs(imported(repo, list(map(record, names)))) == [
        *("anns-cafe", "strasse", "日本-支社", "москва", "हिन्दी", "profile", "nul-profile", "r-d-eu")
    ]


@given(st.text(max_size=200))
def test_any_name_gives_a_profile_directly_in_the_folder(name):
    slug = slugify(name, "profile")
    layout = read_layout({f"profiles/a/{slug}.yaml": False, "schemas/a.schema.json": False}, [], [])
    assert (layout.problems, list(layout.agents["a"].documents)) == ([], [slug])
    assert "/" not in slug and len(slug.encode()) < 100


@pytest.mark.parametrize("column", ["Name", "CompanyID", "UserID", "ID"])
def test_no_column_steers_a_path(repo, column):
    imported(repo, [record(f"P{i}", param("i", str(i))) | {column: word} for i, word in enumerate(AWKWARD)])
    assert [path.name for path in repo.root.parent.iterdir()] == ["repo"]
    files = {path for path, content in snapshot(repo).items() if content}
    assert len([path for path in files if path.startswith("profiles/bot/")]) == len(AWKWARD)
    profiles = repo.load("bot")
    for i, word in enumerate(AWKWARD):
        owner = {"CompanyID": {"company": word}, "UserID": {"user": word}}.get(column, {})
        assert profiles.resolve(f"P{i}" if owner else word, **owner).data == {"i": str(i)}
        if owner:
            with pytest.raises(ProfileNotFound):
                profiles.resolve(f"P{i - 1}", **owner)


@pytest.mark.parametrize("agent", ["../x", "_shared", "a/b", "", "companies"])
def test_nor_does_the_agents_name(repo, agent):
    assert "cannot name an agent" in refused(repo, record("P"), agent=agent)


def test_nothing_is_written_through_a_link(repo):
    outside = sibling_repo(repo, "outside")
    (repo.root / "profiles").mkdir()
    (repo.root / "profiles/bot").symlink_to(outside.root)
    assert "symbolic link" in refused(repo, record("P"))
    assert snapshot(outside) == {}


def test_names_that_collide_as_slugs_each_find_their_own_profile(repo):
    names = ["A B", "A/B", "a-b", "A B 2", "a-b-3"]
    imported(repo, [record(name, param("name", name)) for name in names])
    assert [repo.load("bot").resolve(name).data["name"] for name in names] == names


def test_a_global_slug_does_not_hide_a_companys_profile_of_that_name(repo):
    imported(repo, [record("Sales", param("x", "all")), record("Sales", param("x", "own"), CompanyID="acme")])
    profiles = repo.load("bot")
    assert [profiles.resolve("Sales", company=c).data["x"] for c in ("acme", "globex")] == ["own", "all"]


def test_listed_companies_are_found_by_id_and_new_ones_are_listed(repo):
    repo.write({"profile-compiler.yaml": f"companies:\n  acme: {{id: {GUID}}}  # first\n"})
    owners = [f"{{{GUID.lower()}}}", "acme", "Globex Inc."]
    report = imported(repo, [record(f"P{i}", CompanyID=owner) for i, owner in enumerate(owners)])
    assert slugs(report) == ["companies/acme/p0", "companies/acme/p1", "companies/globex-inc/p2"]
    assert "# first" in repo.read("profile-compiler.yaml")
    assert repo.load("bot").resolve("P2", company="Globex Inc.").profile.name == "P2"


def test_a_new_id_never_lands_in_another_companys_folder(repo):
    repo.write(
        {
            "schemas/old.schema.json": {},
            "profiles/old/companies/a-b/p.yaml": "",
            "profiles/old/q.yaml": "company: c",
        }
    )
    report = imported(repo, [record("P", CompanyID="a.b"), record("P", CompanyID="a-b-2")])
    assert slugs(report) == ["companies/a-b-3/p", "companies/a-b-2/p"]
    assert repo.diagnostics() == []


def test_an_existing_upper_case_folder_is_used(repo):
    repo.write({"schemas/bot.schema.json": {}, f"profiles/bot/companies/{GUID}/old.yaml": ""})
    assert slugs(imported(repo, record("P", CompanyID=GUID.lower()))) == [f"companies/{GUID}/p"]


def test_company_ids_that_differ_only_by_case_are_refused(repo):
    assert "only by case" in refused(repo, [record("A", CompanyID="Acme"), record("B", CompanyID="acme")])


def test_force_replaces_by_id_or_name_wherever_the_file_is(repo):
    repo.write(
        {
            "schemas/bot.schema.json": {},
            "profiles/bot/x/one.yml": "id: p-1",
            "profiles/bot/two.yaml": "name: B",
        }
    )
    report = imported(repo, [record("Renamed", ID="p-1"), record("b")], "--force")
    assert (report["created"], report["changed"]) == ([], ["profiles/bot/two.yaml", "profiles/bot/x/one.yml"])


@pytest.mark.parametrize("old", ["company: acme", "user: u-1", "abstract: true", "{id: other, name: Other}"])
def test_force_never_replaces_a_different_profile(repo, old):
    repo.write({"schemas/bot.schema.json": {}, "profiles/bot/p.yaml": old})
    assert imported(repo, record("P!", ID="p-1"), "--force")["created"] == ["profiles/bot/p-2.yaml"]
    assert repo.read("profiles/bot/p.yaml") == old


def test_a_replaced_file_outside_its_companys_folder_stays_the_companys(repo):
    repo.write({"schemas/bot.schema.json": {}, "profiles/bot/p.yaml": "company: acme"})
    imported(repo, record("P", CompanyID="acme"), "--force")
    assert repo.read("profiles/bot/p.yaml") == "name: P\ncompany: acme\n"


def test_breaking_an_heir_is_refused(repo):
    imported(repo, record("P", param("x", "1")))
    repo.write({"profiles/bot/heir.yaml": "{extends: p, unset: x}"})
    assert "profiles/bot/heir.yaml:1" in refused(repo, record("P"), "--force")


def test_an_ignored_path_is_refused(repo):
    repo.write({"profile-compiler.yaml": "ignore: ['profiles/*/tasks.yaml']"})
    assert "would not read profiles/bot/tasks.yaml" in refused(repo, record("Tasks"))
