"""The environment that a visitor looks at stays until they switch it."""

from urllib.parse import parse_qs, urlsplit

import pytest

from helpers import two_plans
from helpers.pages import WebClient


def addresses_on(page):
    """Of its links, and of its forms as they would be sent; but not those that switch."""
    switchers = page.root.all(None, "switcher") + page.root.all("thead")
    switching = [link for each in switchers for link in each.all("a")]
    links = (link.attributes["href"] for link in page.root.all("a") if link not in switching)
    yield from (each for each in links if each[0] != "#")
    for form in page.root.all("form"):
        if form.attributes.get("method") != "post":
            hidden = (each.attributes for each in form.all("input", type="hidden"))
            query = "&".join(f"{each['name']}={each['value']}" for each in hidden)
            yield f"{urlsplit(form.attributes['action']).path}?{query}"


def test_every_link_and_form_keeps_it(repo):
    visitor = WebClient(repo.write(two_plans.FILES | {"profiles/a/odd.yaml": "params: {typo: 1}"}))
    pending = ["./?env=prod"]
    for address in pending:
        for found in addresses_on(visitor.get(address.removeprefix("./"))):
            query = parse_qs(urlsplit(found).query)
            assert ["prod"] in (query.get("env"), query.get("seen")), (address, found)
            pending += [] if found in pending else [found]
    visited = {urlsplit(each).path for each in pending}
    assert visited >= {"profiles", "profile", "history", "compare", "edit", "create", "customer", "problems"}


@pytest.mark.parametrize("env", ["dev", "prod"])
def test_edit_stays_in_the_environment_of_the_last_save(repo, env):
    visitor = WebClient(repo.write(two_plans.FILES))
    saved = visitor.get("edit", agent="a", slug="base", env=env).save({"param-size": "77"})
    [edit] = saved.main.all("a", "primary")
    assert edit.text == f"Edit in {env}"
    assert f"in {env} only" in visitor.get(edit.attributes["href"]).text
