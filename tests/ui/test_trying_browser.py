from playwright.sync_api import expect

from helpers.pages import serving
from helpers.trying import application, helpdesk


def fill(page, texts):
    for label, text in texts.items():
        page.get_by_label(label, exact=True).fill(text)


def show(page):
    page.get_by_role("button", name="Show the result").click()


def test_what_is_typed_gives_the_run_of_an_application(repo, page):
    run = application(helpdesk(repo)).resolve(
        "off",
        company="acme",
        unit="t-1",
        fallback=True,
        now="2031-07-01",
        context={"ticket": 1042, "account": {"tier": "gold"}},
        data={"urgent": False, "age": 21, "topics": ["a, b", "c"], "note": 21},
    )
    with serving(repo) as address:
        page.goto(address + "try?agent=bot")
        fill(page, {"Company": "Acme", "Profile asked for": "off", "Time, in UTC": "2031-07-01"})
        fill(page, {"Urgent": "false", "Age": "21", "Topics": "a, b\nc", "Note": "21"})
        fill(page, {"Ticket": "1042", "Account › tier": "gold", "Quarter": "3", "Tax quarter": "2"})
        for label in ("Note", "Ticket"):
            page.get_by_label(f"Type of {label}").select_option("Number")
        page.get_by_text("More that an application can pass").click()
        fill(page, {"Unit": "t-1"})
        page.get_by_label("Use a default").check()
        show(page)
        page.get_by_role("link", name="Did you mean acme?").click()
        fill(page, {"Seats": "12"})
        show(page)
        expect(page.locator(".prompt")).to_have_text(run.render("prompt"))
        names = [each.capitalize().replace("-", " ") for each in run.record["overlays"]]
        expect(page.locator(".on", has_text="Overlay").locator("strong")).to_have_text(names)
        page.get_by_role("link", name="Gold").click()
        expect(page.get_by_role("heading", level=1)).to_contain_text("Gold")


def test_on_a_phone_the_result_or_the_mistake_is_in_view(repo, page):
    page.set_viewport_size({"width": 360, "height": 640})
    with serving(helpdesk(repo)) as address:
        page.goto(address + "try?agent=bot")
        page.get_by_role("link", name="Change the caller").click()
        expect(page.get_by_label("Company", exact=True)).to_be_in_viewport()
        fill(page, {"Company": "acme", "Age": "old"})
        show(page)
        expect(page.get_by_text("Write a number")).to_be_in_viewport()
        fill(page, {"Age": "21"})
        show(page)
        expect(page.get_by_role("heading", name="Acme's own")).to_be_in_viewport(ratio=1)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
