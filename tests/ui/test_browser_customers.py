"""Customers in Chromium, on the multi-tenant template, through to what the loader serves."""

import re

import pytest
from playwright.sync_api import expect

from helpers.browsing import fill, follow, is_saved, press, review, row, save, says
from helpers.pages import files_of, serving
from profile_loader import ProfileUnavailable

SETTINGS = "profile-compiler.yaml"


def run_of(repo, company, agent="support", env="prod"):
    return repo.load(agent, env).resolve(company=company)


def test_a_customer_is_added_moved_to_another_plan_given_a_value_and_switched_off(tenants, site, page):
    before = tenants.read(SETTINGS)
    page.goto(site)
    follow(page, "Customers", "Add a customer")
    fill(page, {"Name": "piper", "Id": "0042", "Plan": "pro"})
    review(page, "Values change for 1 customer: piper.")
    assert tenants.read(SETTINGS) == before
    press(page, "Save")
    expect(row(page, "Refund limit")).to_contain_text(re.compile(r"50\s*Its plan: Pro"))
    assert tenants.read(SETTINGS) == before + '  piper: {id: "0042", labels: {plan: pro}}\n'
    assert run_of(tenants, "0042").data["refundLimit"] == 50

    follow(page, "Change labels")
    fill(page, {"Plan": "enterprise"})
    save(page)
    follow(page, "Own values and keys in Support")
    fill(page, {"Refund limit": "900"})
    press(page, "Review changes")
    says(page, "Refund limit", "500")
    fill(page, {"Refund limit": "450"})
    save(page)
    expect(row(page, "Refund limit")).to_contain_text(re.compile(r"450\s*Its own value"))
    data = run_of(tenants, "piper").data
    assert (data["model"], data["refundLimit"]) == ("large", 450)

    follow(page, "Switch off…")
    press(page, "Save")
    expect(page.get_by_role("heading", level=1)).to_contain_text("Switched off")
    with pytest.raises(ProfileUnavailable):
        run_of(tenants, "piper", "triage")
    follow(page, "Switch on…")
    press(page, "Save")
    assert run_of(tenants, "piper").data == data


def test_a_plan_that_an_own_value_breaks_is_refused_beside_the_label(tenants, site, page):
    before = files_of(tenants.root)
    page.goto(f"{site}customer-edit?company=acme")
    fill(page, {"Plan": "starter"})
    press(page, "Review changes")
    says(page, "Plan", "Refund limit")
    assert files_of(tenants.root) == before


def set_and_remove_a_key(repo, site, page):
    page.goto(f"{site}customer?company=hooli")
    follow(page, "Own values and keys in Support")
    fill(page, {"API key": "hd-hooli-key"})
    save(page)
    expect(row(page, "API key")).to_contain_text("Secret, stored encrypted")
    assert run_of(repo, "hooli").secret("apiKey") == "hd-hooli-key"
    assert "apiKey" not in run_of(repo, "globex").with_secrets()
    assert not any(
        b"hd-hooli-key" in each for each in (page.content().encode(), *files_of(repo.root).values())
    )
    follow(page, "Own values and keys in Support")
    page.get_by_role("checkbox", name=re.compile("Remove it.*API key")).check()
    save(page)
    assert "apiKey" not in run_of(repo, "hooli").with_secrets()
    assert not list(repo.root.glob("profiles/**/*.sops.yaml"))


def test_a_key_is_set_and_removed_with_age(tenants, site, page):
    set_and_remove_a_key(tenants, site, page)


def test_a_key_is_set_and_removed_with_pgp(tenants, pgp_fingerprint, page):
    with serving(tenants.write({".sops.yaml": {"creation_rules": [{"pgp": pgp_fingerprint}]}})) as site:
        set_and_remove_a_key(tenants, site, page)


def test_two_people_add_customers_at_once(tenants, site, page, other):
    def add_both(mine, theirs):
        for each, name, plan in ((page, mine, "pro"), (other, theirs, "enterprise")):
            each.goto(f"{site}customer-add")
            fill(each, {"Name": name, "Plan": plan})
            press(each, "Review changes")
        press(other, "Save")
        press(page, "Save")

    add_both("piper", "aviato")
    expect(page.get_by_role("alert")).to_contain_text("Your changes are kept")
    press(page, "Save")
    add_both("Raviga", "raviga")
    says(page, "Name", "already a customer by this name")
    models = [run_of(tenants, name).data["model"] for name in ("piper", "aviato", "raviga")]
    assert (models, "Raviga" in tenants.read(SETTINGS)) == (["medium", "large", "large"], False)


def test_two_people_change_one_customers_entry(tenants, site, page, other):
    for each in (page, other):
        each.goto(f"{site}customer-edit?company=wonka")
    fill(page, {"Plan": "pro"})
    fill(other, {"Plan": "enterprise", "Id": "77"})
    press(page, "Review changes")
    save(other)
    press(page, "Save")
    expect(page.locator(".clash")).to_contain_text(re.compile(r"Theirs\s*enterprise\s*Yours\s*pro"))
    assert run_of(tenants, "77").data["model"] == "large"
    save(page)
    assert run_of(tenants, "77").data["model"] == "medium"


def test_a_change_of_labels_does_not_switch_a_customer_back_on(tenants, site, page, other):
    page.goto(f"{site}customer-edit?company=wonka")
    other.goto(f"{site}customer-edit?company=wonka&switch=off")
    fill(page, {"Plan": "pro"})
    press(other, "Save")
    save(page)
    assert "wonka: {labels: {plan: pro}, active: false}" in tenants.read(SETTINGS)
    with pytest.raises(ProfileUnavailable):
        run_of(tenants, "wonka")


def test_two_people_give_a_customer_its_first_own_values(tenants, site, page, other):
    page.goto(f"{site}customer-values?company=stark&agent=support")
    other.goto(f"{site}customer-values?company=stark&agent=triage")
    fill(page, {"Brand name": "Stark", "API key": "hd-stark-key"})
    fill(other, {"Queues": "billing\ntechnical\nother\narmour"})
    press(page, "Review changes")
    save(other)
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("Your changes are kept")
    press(page, "Save")
    is_saved(page)
    support = run_of(tenants, "stark").with_secrets()
    assert (support["brandName"], support["apiKey"]) == ("Stark", "hd-stark-key")
    assert run_of(tenants, "stark", "triage").data["queues"][-1] == "armour"


def test_the_exported_pages_are_searched_and_followed_without_a_server(tenants, page):
    tenants.ok("ui", "--export", "site")
    page.goto((tenants.root / "site" / "index.html").as_uri())
    follow(page, "Customers")
    page.get_by_label("Label").select_option("plan: pro")
    page.get_by_label("Search").fill("hoo")
    expect(page.get_by_role("rowheader")).to_have_text(["hooli"])
    follow(page, "hooli", "prod", "Abuse queue")
    expect(page.locator(".members li")).to_have_text(["globex", "hooli"])
    follow(page, "Rollouts")
    page.get_by_label("Search").fill("enterprise")
    expect(page.get_by_role("rowheader")).to_contain_text(["Enterprise"])
    expect(page.get_by_role("status")).to_have_text("1 rollout")
