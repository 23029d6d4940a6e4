"""What a person does on a page in Chromium, by the words that they see."""

import re

from playwright.sync_api import expect


def box(page, label):
    return page.get_by_role("textbox", name=label, exact=True)


def fill(page, texts):
    for label, text in texts.items():
        box(page, label).fill(text)


def paste(page, label, text):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.evaluate("(text) => navigator.clipboard.writeText(text)", text)
    box(page, label).press("ControlOrMeta+a")
    box(page, label).press("ControlOrMeta+v")


def press(page, title):
    with page.expect_navigation():
        page.get_by_role("button", name=title, exact=True).click()


def says(page, label, text):
    expect(box(page, label)).to_have_accessible_description(re.compile(re.escape(text)))


def is_saved(page):
    expect(page.get_by_role("status").first).to_contain_text(re.compile("Saved|is saved"))


def save(page):
    press(page, "Review changes")
    press(page, "Save")
    is_saved(page)


def review(page, said):
    press(page, "Review changes")
    expect(page.locator(".review")).to_contain_text(said)


def follow(page, *titles):
    for title in titles:
        with page.expect_navigation():
            page.get_by_role("link", name=title, exact=True).first.click()


def row(page, title):
    """The first one of any table."""
    return page.get_by_role("row").filter(has=page.get_by_role("rowheader", name=title)).first
