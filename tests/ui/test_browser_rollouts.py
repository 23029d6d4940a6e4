"""Rollouts and experiments in Chromium, on the multi-tenant template, through to what the loader serves."""

import re

from playwright.sync_api import expect

from helpers.browsing import box, fill, follow, is_saved, press, review, row, save, says

BASE = "profiles/support/base.yaml"
HOME = f"agent=support&file={BASE}"
STARTERS = {"initech", "soylent", "umbrella", "wonka"}
COMPANIES = STARTERS | {"acme", "globex", "hooli", "stark"}
# Those two have their own name.
UNBRANDED = COMPANIES - {"acme", "globex"}
RUNNING = "overlays:\n  brand: {share: 50, unit: company, params: {brandName: Help}}\n"


def runs(repo):
    profiles = repo.load("support", "prod")
    return {name: profiles.resolve(company=name) for name in COMPANIES}


def branded(repo, brand="Help"):
    return {name for name, run in runs(repo).items() if run.data["brandName"] == brand}


def members(page):
    return set(page.locator(".members li").all_inner_texts())


def start(page, site, kind):
    page.goto(site)
    follow(page, "Rollouts", "Start one")
    page.get_by_label("Agent").select_option("support")
    press(page, "Continue")
    page.get_by_role("radio", name=kind).check()
    press(page, "Continue")


def choose_end(page, way):
    follow(page, "End it…")
    page.get_by_role("radio", name=way).check()


def running(repo):
    return repo.write({BASE: repo.read(BASE) + RUNNING})


def test_a_new_prompt_is_started_widened_and_folded_in(tenants, site, page):
    def getting_it():
        found = runs(tenants).items()
        return {name for name, run in found if "Be brief" in run.render("systemPrompt", message="Hi")}

    start(page, site, "A rollout")
    prompt = box(page, "System prompt").input_value() + "Be brief, as {{ brandName }} is.\n"
    fill(page, {"Name": "Brief", "Share": "30", "System prompt": prompt})
    expect(page.locator("[data-preview]")).to_contain_text("Be brief, as Customer Support is.")
    save(page)
    first = getting_it()
    assert set() < first == members(page) < COMPANIES

    follow(page, "Widen or change")
    fill(page, {"Share": "100"})
    review(page, f"Values change for {len(COMPANIES - first)} customers")
    press(page, "Save")
    assert getting_it() == members(page) == COMPANIES

    choose_end(page, "Fold it in")
    review(page, "Nobody's values change.")
    press(page, "Save")
    expect(page.get_by_role("link", name="Brief")).to_have_count(0)
    assert (getting_it(), tenants.read("prompts/support.md"), tenants.codes()) == (COMPANIES, prompt, [])
    assert not list(tenants.root.glob("profiles/support/*.md"))


def test_a_rollout_for_one_plan_is_dropped_without_a_trace(tenants, site, page):
    before = tenants.read(BASE)
    start(page, site, "A rollout")
    fill(page, {"Name": "Brand", "Share": "100", "Except these customers": "wonka", "Brand name": "Help"})
    page.get_by_role("checkbox", name="starter").check()
    save(page)
    assert branded(tenants) == STARTERS - {"wonka"}
    follow(page, "Rollouts")
    expect(row(page, "Brand")).to_contain_text(re.compile(r"the plan is starter.*Any time\s*3\s*$", re.S))
    follow(page, "Brand")
    choose_end(page, "Drop it")
    review(page, "Values change for 3 customers: initech, soylent, umbrella.")
    press(page, "Save")
    assert (branded(tenants), tenants.read(BASE)) == (set(), before)


def test_an_experiment_is_started_widened_and_its_winner_folded_in(tenants, site, page):
    start(page, site, "An experiment")
    fill(page, {"Name": "Brand", "New variant's name": "short", "Its share": "30", "Brand name": "Help"})
    save(page)
    first = branded(tenants)
    follow(page, "Widen or change")
    fill(page, {"Share of short": "80"})
    save(page)
    assert first < branded(tenants)
    expect(page.get_by_role("main")).to_contain_text(f"In the variant short: {len(branded(tenants))}")
    choose_end(page, "Fold the variant short in")
    save(page)
    assert (branded(tenants), runs(tenants)["wonka"].record["experiments"]) == (UNBRANDED, {})


def test_an_experiment_is_dropped(tenants, site, page):
    before = tenants.read(BASE)
    tenants.write(
        {BASE: before + "experiments:\n  brand: {short: {share: 100, params: {brandName: Help}}}\n"}
    )
    page.goto(f"{site}rollout?{HOME}&kind=experiment&name=brand")
    choose_end(page, "Drop it")
    review(page, "The experiment Brand ends")
    press(page, "Save")
    assert (branded(tenants), tenants.read(BASE)) == (set(), before)


def test_two_people_start_a_rollout_of_one_name(tenants, site, page, other):
    for each, whom, brand in ((page, "hooli", "Mine"), (other, "stark", "Theirs")):
        each.goto(f"{site}rollout-add?{HOME}")
        fill(each, {"Name": "Brand", "Share": "100", "Only these customers": whom, "Brand name": brand})
    press(page, "Review changes")
    save(other)
    press(page, "Save")
    says(page, "Name", "has this name already")
    fill(page, {"Name": "My brand"})
    save(page)
    assert (branded(tenants, "Mine"), branded(tenants, "Theirs")) == ({"hooli"}, {"stark"})


def test_two_people_widen_one_rollout(tenants, site, page, other):
    running(tenants)
    for each in (page, other):
        each.goto(f"{site}rollout-edit?{HOME}&kind=overlay&name=brand")
    fill(page, {"Share": "100", "Except these customers": "hooli"})
    fill(other, {"Share": "75", "Except these customers": "stark"})
    save(other)
    press(page, "Review changes")
    expect(page.locator(".clash")).to_contain_text(re.compile(r"Theirs\s*75\s*Yours\s*100"))
    save(page)
    assert branded(tenants) == UNBRANDED - {"hooli", "stark"}


def test_a_rollout_that_was_dropped_meanwhile_does_not_come_back(tenants, site, page, other):
    running(tenants)
    for each in (page, other):
        each.goto(f"{site}rollout?{HOME}&kind=overlay&name=brand")
    follow(page, "Widen or change")
    fill(page, {"Share": "100"})
    press(page, "Review changes")
    choose_end(other, "Drop it")
    save(other)
    press(page, "Save")
    expect(page.get_by_role("main")).to_contain_text("Someone may have ended it meanwhile")
    assert branded(tenants) == set()


def test_what_changed_since_the_review_is_not_folded_in_unseen(tenants, site, page, other):
    running(tenants)
    for each in (page, other):
        each.goto(f"{site}rollout?{HOME}&kind=overlay&name=brand")
    choose_end(page, "Fold it in")
    press(page, "Review changes")
    follow(other, "Widen or change")
    fill(other, {"Brand name": "Care"})
    save(other)
    press(page, "Save")
    expect(page.locator(".review")).to_contain_text(re.compile("Nothing was saved.*Care", re.S))
    press(page, "Save")
    is_saved(page)
    assert branded(tenants, "Care") == UNBRANDED
