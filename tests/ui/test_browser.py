"""In headless Chromium, against the real command."""

import re

import pytest
from playwright.sync_api import expect

from helpers.pages import files_of, serving, small_repository
from profile_loader import JsonLinesLog

ACME = "agent=marketing&slug=companies/acme/default"
PAGES = [
    "",
    "profiles?agent=marketing",
    f"profile?{ACME}",
    f"history?{ACME}",
    "compare?agent=marketing",
    "try?agent=marketing&company=acme",
    f"edit?{ACME}&switch=off",
    "new?agent=marketing",
    f"secret?{ACME}&name=mailerApiKey",
    "usage?agent=marketing",
    "problems",
]
# The text that is too pale by WCAG's measure, and the controls that a screen reader could not name.
HARD_TO_USE = """() => {
  const parts = (colour) => colour.match(/[\\d.]+/g).map(Number);
  const light = (colour) => parts(colour).slice(0, 3).map((v) => v / 255)
    .map((v) => (v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4))
    .reduce((sum, v, i) => sum + v * [0.2126, 0.7152, 0.0722][i], 0.05);
  const ground = (e) => {
    const colour = getComputedStyle(e).backgroundColor;
    return parts(colour)[3] === 0 ? ground(e.parentElement) : colour;
  };
  const pale = [...document.querySelectorAll("body *:not(svg *)")].filter((e) => {
    const ratio = light(getComputedStyle(e).color) / light(ground(e));
    const hasText = [...e.childNodes].some((node) => node.nodeType === 3 && node.data.trim());
    return hasText && Math.max(ratio, 1 / ratio) < 4.5;
  });
  const unnamed = [...document.querySelectorAll("input:not([type=hidden]), select, textarea")]
    .filter((e) => !e.labels.length && !e.ariaLabel);
  return [...pale, ...unnamed].map((e) => e.outerHTML.slice(0, 100));
}"""


def tab_to(page, target):
    for _ in range(80):
        page.keyboard.press("Tab")
        if target.evaluate("(element) => element === document.activeElement"):
            return
    pytest.fail(f"the keyboard does not reach {target}")


def press(page, target):
    tab_to(page, target)
    with page.expect_navigation():
        page.keyboard.press("Enter")


def test_a_value_is_edited_by_keyboard_alone_and_reaches_the_loader(example, page):
    path = "profiles/marketing/companies/globex/default.yaml"
    before = example.read(path)
    example.commit("The first profiles")
    with serving(example) as address:
        page.goto(address)
        for name in ("Marketing", "Globex", "Edit"):
            press(page, page.get_by_role("link", name=name, exact=True))
        tab_to(page, page.get_by_role("textbox", name="Marketing budget"))
        page.keyboard.type("360000")
        expect(page.locator(".field.is-changed")).to_have_count(1)
        page.keyboard.press("Enter")
        expect(page.locator(".review")).to_contain_text("300000 →becomes 360000")
        expect(page.locator(".review")).to_be_focused()
        press(page, page.get_by_role("button", name="Save"))
        expect(page.get_by_role("status")).to_contain_text("Saved.")
        expect(page.locator(".history")).to_contain_text("The first profiles")
    assert example.read(path) == before.replace("300000", "360000")
    assert example.load("marketing", "prod").resolve(company="globex").data["monthlyBudget"] == 30000


def test_the_browser_itself_changes_no_awkward_value(repo, page):
    texts = [
        "\nleading",
        "cr\r\nlf\r",
        " spaces ",
        "nul\0",
        "tab\t",
        "a\u2028b",
        "</textarea>",
        "x" * 200 + "\n",
    ]
    properties = {f"p{n}": {"type": "string"} for n in range(len(texts))} | {
        "pick": {"enum": ["a  b", "c\n"]}
    }
    params = {f"p{n}": text for n, text in enumerate(texts)} | {"pick": "c\n"}
    small_repository(
        repo, properties, {"base": {"params": params}, "child": {"extends": "base", "tags": ["a\nb"]}}
    )
    with serving(repo) as address:
        for slug in ("base", "child"):
            page.goto(f"{address}edit?agent=bot&slug={slug}")
            page.get_by_role("button", name="Review changes").click()
            expect(page.get_by_role("status")).to_contain_text("Nothing has changed")


def test_a_profile_is_created_with_its_secret_without_scripts(example, browser):
    page = browser.new_page(java_script_enabled=False)
    with serving(example) as address:
        page.goto(f"{address}new?agent=marketing")
        page.get_by_label("Name").fill("Retail")
        page.get_by_label("Builds on").select_option(label="Europe Division")
        page.get_by_label("Company").select_option("acme")
        page.get_by_role("button", name="Continue").click()
        page.get_by_role("combobox", name="GDPR").select_option(label="No")
        page.get_by_role("textbox", name="Mailer API key").fill("mk-retail")
        page.get_by_role("button", name="Review changes").click()
        expect(page.get_by_role("combobox", name="GDPR")).to_have_accessible_description(
            re.compile("must be Yes")
        )
        page.get_by_role("combobox", name="GDPR").select_option(label="Yes")
        page.get_by_role("button", name="Review changes").click()
        page.get_by_role("button", name="Save").click()
        expect(page.get_by_role("status")).to_contain_text("Saved.")
    page.close()
    assert (
        example.load("marketing", "prod").resolve("Retail", company="acme").secret("mailerApiKey")
        == "mk-retail"
    )
    assert not any(b"mk-retail" in content for content in files_of(example.root).values())


def test_two_people_edit_at_once_and_nothing_typed_is_lost(repo, page, browser):
    properties = {
        "title": {"type": "string"},
        "topics": {"type": "array", "items": {"type": "string"}},
        "prompt": {"type": "string", "x-template": "braces"},
    }
    base = {"params": {"title": "Hi", "topics": ["a"], "prompt": "Old"}}
    small_repository(repo, properties, {"base": base, "child": "extends: base"})
    repo.write({"profile-compiler.yaml": "environments: [dev, prod]"})
    other = browser.new_page(java_script_enabled=False)
    with serving(repo) as address:
        for each, item in ((page, "mine"), (other, "theirs")):
            each.goto(f"{address}edit?agent=bot&slug=child")
            each.get_by_role("textbox", name="Topics").fill(f"a\n{item}")
        page.get_by_role("textbox", name="Title").fill("Two\nlines")
        page.get_by_role("textbox", name="Prompt").fill("Say {title}.")
        expect(page.locator("[data-preview]")).to_have_text("Say Two lines.")
        for each in (page, other):
            each.get_by_role("button", name="Review changes").click()
            expect(each.locator(".review")).to_be_visible()
            each.go_back()
            expect(each.get_by_role("textbox", name="Topics")).to_have_value(re.compile("mine|theirs"))
        for each in (other, page):
            each.get_by_role("button", name="Only prod").click()
            each.get_by_role("button", name="Review changes").click()
            each.get_by_role("button", name="Save").dblclick()
            expect(each.get_by_role("status")).to_contain_text("Saved.")
    other.close()
    run = repo.load("bot", "prod").resolve("child")
    assert (run.data["topics"], run.render("prompt")) == (["a", "theirs", "mine"], "Say Two\nlines.")
    assert repo.load("bot", "dev").resolve("child").data == base["params"]


def test_every_page_is_legible_in_light_and_dark_and_fits_a_phone(example, page):
    example.commit()
    example.load("marketing", "prod", on_event=JsonLinesLog(example.root / "runs.jsonl")).resolve(user="u-1")
    example.write({"profiles/sales/broken.yaml": "params: {typo: 1}"})
    page.set_viewport_size({"width": 360, "height": 700})
    grounds = set()
    with serving(example, "--logs", "runs.jsonl") as address:
        for path in PAGES:
            assert page.goto(address + path).ok
            assert page.evaluate("document.documentElement.scrollWidth") <= 360, path
            for scheme in ("light", "dark"):
                page.emulate_media(color_scheme=scheme)
                assert page.evaluate(HARD_TO_USE) == [], (path, scheme)
                grounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(grounds) == 2


def test_the_exported_site_works_from_a_folder(example, page, tmp_path):
    example.ok("ui", "--export", tmp_path / "site")
    page.goto((tmp_path / "site" / "index.html").as_uri())
    expect(page.locator(".cards")).to_have_css("display", "grid")
    page.get_by_role("link", name="Marketing").click()
    page.get_by_label("Tag").select_option("region")
    page.get_by_label("Search").fill("EUROPE")
    expect(page.locator("tbody tr:visible")).to_have_count(1)
    page.get_by_role("link", name="Europe Division").click()
    page.get_by_role("link", name="prod").click()
    expect(page.get_by_role("row", name="Marketing budget")).to_contain_text("800000")


def test_back_in_the_exported_site_finds_the_list_as_it_was_filtered(repo, page, tmp_path):
    tags = {"one": ["x"], "two": ["x"], "three": ["y"]}
    small_repository(repo, {}, {name: {"tags": own} for name, own in tags.items()})
    repo.ok("ui", "--export", tmp_path / "site")
    page.goto((tmp_path / "site" / "index.html").as_uri())
    page.get_by_role("link", name="Bot").click()
    page.get_by_label("Tag").select_option("x")
    page.get_by_label("Search").fill("t w")
    page.get_by_role("link", name="Two").click()
    page.go_back()
    expect(page.locator("tbody tr:visible a")).to_have_text(["Two"])
    expect(page.get_by_label("Search")).to_have_value("t w")
    expect(page.get_by_label("Tag")).to_have_value("x")
    expect(page.get_by_role("status")).to_have_text("1 profile")
