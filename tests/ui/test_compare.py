"""Compare shows what the loader serves."""

import pytest
from playwright.sync_api import expect

from helpers import two_plans
from helpers.pages import WebClient, serving, small_repository
from helpers.plans import many_companies, with_plans


@pytest.fixture
def plans(repo):
    return repo.write(two_plans.FILES)


def cells(page, title):
    rows = page.main.all("tbody")[0].all("tr")
    return next([cell.text for cell in row.all("td")] for row in rows if row.text.startswith(title))


def heads(page):
    return [cell.text for cell in page.main.all("th", scope="col")]


def test_a_formula_is_compared_by_its_result(plans):
    page = WebClient(plans).get("compare", agent="a", slug="base", by="environment")
    assert [plans.load("a", env).resolve().data["budget"] for env in ("dev", "prod")] == [24, 60]
    assert cells(page, "Budget") == ["24", "Differs: 60"]


def test_a_record_is_compared_by_its_fields(example):
    page = WebClient(example).get("compare", agent="sales", company="acme", by="environment", differences=1)
    dev, prod = (example.load("sales", env).resolve(company="acme").data for env in ("dev", "prod"))
    served = {name for name in dev if dev[name] != prod[name]}
    assert served and served <= {each.attributes["title"] for each in page.main.all("th", scope="row")}
    assert "Another secret" in page.text


def test_customers_are_compared_with_the_overlays_in_force(plans):
    page = WebClient(plans).get("compare", agent="a", company=["globex", "acme", "initech"])
    assert cells(page, "Model") == ["small", "Differs: large With the overlay Big", "Differs: pinned"]
    assert cells(page, "Code") == ['"1234"', '"1234"', "Differs: 1234"]


def test_the_summary_counts_every_page(repo):
    profiles = {f"p{n}": {"params": {"x": 1, "y": n // 8}} for n in range(9)}
    visitor = WebClient(small_repository(repo, {"x": {}, "y": {}}, profiles))
    first, second = (visitor.get("compare", agent="bot", differences=1, page=n) for n in (1, 2))
    assert all("1 of 2 settings differs among all 9" in each.text for each in (first, second))
    assert first.row("Y").startswith("Y Differs on another page")
    assert cells(second, "Y") == ["0", "0", "0", "Differs: 1"]


def test_it_says_when_there_are_too_many(repo):
    visitor = WebClient(
        small_repository(repo, {"x": {}}, {f"p{n}": {"params": {"x": 1}} for n in range(101)})
    )
    assert "Only the first 6 of 101 are compared" in visitor.get("compare", agent="bot").text


def test_what_cannot_be_shown_is_named_and_spares_the_rest(plans):
    plans.write({"profiles/a/bad.yaml": "params: {size: many}"})
    page = WebClient(plans).get("compare", agent="a", slug=["bad", "base"], company=["hooli", "acme", "Acme"])
    assert heads(page) == ["Base Everyone", "acme Gets Base"]
    assert "Bad is left out: its files have problems" in page.text
    assert "hooli is left out: it is switched off" in page.text
    assert "There is no customer Acme. Did you mean acme?" in page.text


@pytest.mark.parametrize("settings", ["", "loaders: {format: 2}"])
def test_what_no_run_gets_is_marked(repo, settings):
    profiles = {
        "block": {"abstract": True, "extends": "_shared/s", "params": {"x": 1}},
        "off": {"extends": "block", "active": False, "params": {"x": 2}},
        "companies/hooli/own": {"extends": "block", "params": {"x": 3}},
    }
    settings += "\ncompanies: {hooli: {active: false}}"
    files = {"profile-compiler.yaml": settings, "profiles/_shared/s.yaml": {"params": {"x": 0}}}
    small_repository(repo, {"x": {}}, profiles).write(files)
    page = WebClient(repo).get("compare", agent="bot", slug=["_shared/s", *profiles])
    assert cells(page, "X") == ["0", "Differs: 1", "Differs: 2", "Differs: 3"]
    marks = ["Shared building block", "Building block", "Switched off", "Customer switched off"]
    assert [each.text for each in page.main.all("thead")[0].all(None, "badge")] == marks


def test_a_formula_that_needs_the_caller_spares_the_other_values(repo):
    base = {"params": {"x": 1}, "computed": {"y": "context.seats * 2"}}
    small_repository(repo, {"x": {}, "y": {}}, {"a": base, "b": {"extends": "a", "params": {"x": 2}}})
    page = WebClient(repo).get("compare", agent="bot")
    assert cells(page, "X") == ["1", "Differs: 2"]
    assert cells(page, "Y") == ["Worked out as context.seats * 2"] * 2
    assert "cannot be worked out" in heads(page)[0]


def test_two_of_many_customers_are_picked_by_name(repo, page):
    settings = {"environments": ["dev", "prod"], "companies": many_companies(700)}
    settings["segments"] = {"early": {"company": ["c698"]}}
    with serving(with_plans(repo, {"profile-compiler.yaml": settings})) as address:
        page.goto(address + "compare?agent=support&env=prod")
        expect(page.locator("#all-company option")).to_have_count(700)
        page.get_by_label("Customer 1").fill("c699")
        page.get_by_label("Customer 2").fill("c698")
        page.keyboard.press("Enter")
        expect(page.locator(".differs .value")).to_have_text(["large", "v2"])
        expect(page.get_by_label("Customer 3")).to_be_empty()
