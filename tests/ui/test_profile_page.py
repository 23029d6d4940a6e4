"""A profile's page shows what a run gets now, and why; and the lists find it."""

import pytest

from helpers import two_plans
from helpers.pages import WebClient, files_of, parse, small_repository

INITECH = {"agent": "a", "slug": "companies/initech/own"}
OUTAGE = {"profiles/a/_agent.yaml": "overlays: {outage: {starts: 2001-01-01, params: {size: 1}}}"}


@pytest.fixture
def plans(repo):
    return repo.write(two_plans.FILES)


def test_an_overlay_in_force_gives_the_value_and_feeds_the_formula(plans):
    page = WebClient(plans.write(OUTAGE)).get("profile", **INITECH)
    data = plans.load("a", "dev").resolve(company="initech").data
    assert (data["size"], data["budget"]) == (1, 2)
    assert page.row("Size").startswith("Size 1 instead of 12 from Base Overlay Outage _agent.yaml, line 1")
    assert page.row("Budget").startswith("Budget 2 Worked out as params.size * 2.0")
    assert page.row("Outage").startswith("Outage In force now From the agent, for every profile")


def test_each_overlay_says_where_it_stands(plans):
    page = WebClient(plans).get("profile", agent="a", slug="base")
    assert page.row("Model").startswith("Model small Differs from run to run, by Big Built-in default")
    assert page.row("Big").startswith("Big For some runs") and "When the plan is big" in page.row("Big")
    assert page.row("Gone").startswith("Gone Over") and page.row("Later").startswith("Later Not started")


def test_a_share_is_drawn_as_the_loader_draws_it(repo):
    half = {"share": 50, "unit": "company", "params": {"x": "new"}}
    profiles = {"base": {"params": {"x": "old"}, "overlays": {"half": half}}}
    profiles |= {f"companies/c{n}/own": {"extends": "base", "default": True} for n in range(6)}
    visitor = WebClient(small_repository(repo, {"x": {}}, profiles))
    pages = [visitor.get("profile", agent="bot", slug=f"companies/c{n}/own") for n in range(6)]
    loaded = repo.load("bot")
    served = [loaded.resolve(company=f"c{n}").data["x"] for n in range(6)]
    assert [page.row("X").split()[1] for page in pages] == served and set(served) == {"old", "new"}
    assert ["In force now" in page.row("Half") for page in pages] == [each == "new" for each in served]
    assert "50% of customers" in pages[0].row("Half")


def test_a_list_names_who_gave_each_item(repo):
    child = {"extends": "base", "append": {"tools": ["crm"]}, "remove": {"tools": ["web"]}}
    base = {"params": {"tools": ["web", "docs"]}, "overlays": {"more": {"append": {"tools": ["sql"]}}}}
    small_repository(repo, {"tools": {"type": "array"}}, {"base": base, "child": child})
    assert repo.load("bot").resolve("child").data["tools"] == ["docs", "sql", "crm"]
    row = WebClient(repo).get("profile", agent="bot", slug="child").row("Tools")
    assert "docs from Base sql from the overlay More crm from this profile" in row
    assert "without web, taken out by this profile" in row


def test_files_records_and_a_nested_secret(example):
    page = WebClient(example).get("profile", agent="support", slug="companies/acme/default")
    assert "Written in system.md" in page.row("System prompt")
    keys = example.load("support", "dev").resolve(company="acme").data["answerSchema"]["properties"]
    places = [page.text.index(f"properties › {key} ›") for key in keys]
    assert places == sorted(places) and list(keys) != sorted(keys)
    assert "name: find_order" in page.row("Tools")
    assert "Secret, stored encrypted" in page.row("MCP servers › orders › Headers › Authorization")


def test_a_companys_shared_default_is_served_also_in_the_export(plans, tmp_path):
    shared = {"default": True, "params": {"region": "eu"}, "agents": {"a": {"params": {"code": "x"}}}}
    plans.write({"profiles/_shared/companies/acme/default.yaml": shared} | OUTAGE)
    plans.ok("ui", "--export", tmp_path / "site")
    files = files_of(tmp_path / "site").items()
    texts = [parse(text.decode()).text for path, text in files if path.match("profile-a-*acme-default-*")]
    assert len(texts) == 2
    for text in texts:
        assert "Default Shared with other agents" in text and "Model large instead of small" in text
        assert 'Code x instead of "1234" from Base This profile This agent only' in text
        assert "Size 1 instead of" in text


def test_a_switched_off_company_is_said_on_each_of_its_pages(plans):
    plans.write({"profiles/a/companies/hooli/own.yaml": {"extends": "base", "default": True}})
    visitor, own = WebClient(plans), {"agent": "a", "slug": "companies/hooli/own"}
    pages = [visitor.get(name, **own) for name in ("profile", "history", "edit")]
    pages += [visitor.get(name, agent="a", company="hooli") for name in ("profiles", "try", "new")]
    assert all("The customer hooli is switched off" in page.text for page in pages)
    assert "Customer switched off" in visitor.get("profiles").row("Own (hooli)")
    assert "switched off" not in visitor.get("profile", **INITECH).text


@pytest.mark.parametrize(
    "asked", [{"company": "ACME"}, {"company": "cme"}, {"company": "7001"}, {"q": "7001"}]
)
def test_a_company_is_found_by_any_of_its_names(repo, asked):
    small_repository(repo, {}, {f"companies/{name}/own": {"name": "Mine"} for name in ("acme", "acre")})
    repo.write({"profile-compiler.yaml": "companies: {acme: {id: 7001}, acre: {}}"})
    page = WebClient(repo).get("profiles", **asked)
    assert [row.all("td")[1].text for row in page.main.all("tbody")[0].all("tr")] == ["acme"]


@pytest.mark.parametrize("name", ["q", "company"])
def test_a_company_without_a_profile_leads_to_its_page(plans, name):
    [notice] = WebClient(plans).get("profiles", **{name: "globex"}).main.all("p", "notice")
    assert notice.all("a")[0].attributes["href"] == "customer?company=globex"


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("profiles/a/europe.yaml", "name: Europe\ntags: [x"),
        ("profiles/a/europe.yaml", b"name: Europ\xe9"),
        ("profiles/a/europe.v2.yaml", "name: Europe"),
        ("profiles/_shared/companies/acme/default.yaml", "default: true\nparams: {"),
    ],
)
def test_a_broken_file_is_named_where_its_profile_would_be(plans, path, content):
    visitor = WebClient(plans.write({path: content}))
    pages = [visitor.get("profiles", agent="a", tag="x"), visitor.get("profiles")]
    for page in [*pages, visitor.get("compare", agent="a")]:
        assert path in page.main.all("div", "notice")[0].text
