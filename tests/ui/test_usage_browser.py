import csv

from playwright.sync_api import expect

from helpers.logs import serve, with_plans
from helpers.pages import serving

OVERLAYS = {"big": {"for": {"labels": {"plan": "pro"}}}, "new": {"share": 50, "unit": "company"}}


def logged(repo):
    def metrics(served, company):
        return {"cost": company + 0.25, "score": company % 2 + 3 * ("new" in served.record["overlays"])}

    return serve(with_plans(repo, OVERLAYS), metrics, runs=240)


def follow(page, *names):
    for name in names:
        page.get_by_role("link", name=name, exact=True).first.click()


def test_costs_are_sorted_searched_and_downloaded_and_a_rollout_is_read(repo, page):
    with serving(logged(repo), "--logs", "log.jsonl") as address:
        page.goto(address)
        follow(page, "Usage", "By company", "Cost: Total")
        expect(page.get_by_role("rowheader").first).to_have_text("c119")
        page.get_by_role("searchbox").fill("c10")
        page.keyboard.press("Enter")
        expect(page.get_by_role("rowheader").first).to_have_text("c109")
        with page.expect_download() as download:
            follow(page, "Download for a spreadsheet")
        rows = list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))
        assert (len(rows), rows[0]["company"], rows[0]["total cost"]) == (11, "c109", "218.5")
        follow(page, "By plan")
        expect(page.get_by_role("row", name="pro")).to_contain_text("4,700")
        follow(page, "By rollout", "new")
        expect(page.locator(".results tr", has_text="Score")).to_contain_text("Higher")
        follow(page, "big")
        expect(page.locator(".notice")).to_contain_text("not a fair comparison")
        page.get_by_label("From").fill("2027-01-11")
        page.get_by_role("button", name="Show").click()
        expect(page.get_by_role("heading", name="No runs")).to_be_visible()


def test_an_exported_table_has_every_row_and_is_sorted_and_searched(repo, page, tmp_path):
    logged(repo).ok("ui", "--export", tmp_path / "site", "--logs", "log.jsonl")
    page.goto((tmp_path / "site" / "index.html").as_uri())
    follow(page, "Usage", "By company")
    names = page.get_by_role("rowheader")
    expect(names).to_have_count(120)
    for first in ("c119", "c0"):
        page.get_by_role("button", name="Cost: Total").click()
        expect(names.first).to_have_text(first)
    page.get_by_role("searchbox").fill("C10")
    expect(page.get_by_role("status")).to_have_text("11 rows")
    file = page.get_by_role("link", name="Download").get_attribute("href")
    assert file.endswith(".csv") and len((tmp_path / "site" / file).read_text().splitlines()) == 121
    follow(page, "By rollout")
    page.go_back()
    expect(names).to_have_count(11 if page.get_by_role("searchbox").input_value() else 120)
    follow(page, "By rollout", "new")
    expect(page.locator(".results tr", has_text="Score")).to_contain_text("Higher")
