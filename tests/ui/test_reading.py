"""Browse, Compare and Try."""

import pytest

from helpers.pages import WebClient, small_repository

ACME = {"agent": "marketing", "slug": "companies/acme/default"}


def names(page):
    return [cell.all("a")[0].text for cell in page.main.all("th", scope="row")]


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"q": "DIVISION eur"}, ["Europe Division"]),
        ({"company": "globex"}, ["Globex"]),
        ({"tag": "customer"}, ["Acme", "Globex"]),
        ({"special": "prod"}, ["North America Division", "Europe Division"]),
        ({"parent": "europe"}, ["Acme"]),
        ({"tag": "region", "company": "acme"}, []),
    ],
)
def test_the_list_is_filtered(example, filters, expected):
    page = WebClient(example).get("profiles", agent="marketing", **filters)
    assert names(page) == expected
    assert ("No profile matches" in page.text) == (not expected)


def test_search_covers_every_agent(example):
    assert names(WebClient(example).get("profiles", q="u-123")) == ["John's Preferences"]


def test_a_long_list_is_paged(repo):
    visitor = WebClient(small_repository(repo, {}, {f"p{n:03}": {"name": f"P{n:03}"} for n in range(120)}))
    pages = [names(visitor.get("profiles", agent="bot", page=number)) for number in (1, 2, 3)]
    assert sum(pages, []) == [f"P{n:03}" for n in range(120)]
    assert len(pages[0]) == 50
    assert names(visitor.get("profiles", agent="bot", page="99")) == pages[2]
    assert names(visitor.get("profiles", agent="bot", page="x")) == pages[0]


def test_a_profile_shows_where_each_value_came_from(example):
    page = WebClient(example).get("profile", **ACME, env="prod")
    assert "120000 instead of 800000 from Europe Division This profile default.yaml, line" in page.row(
        "Marketing budget"
    )
    assert "Europe/London Europe Division europe.yaml, line" in page.row("Timezone")
    assert "detailed Differs from run to run, by SMS Built-in default" in page.row("Output format")
    assert "Secret, stored encrypted" in page.row("Mailer API key")
    assert "Must be Yes From EU compliance" in page.text
    assert 'When context.channel == "sms"' in page.row("SMS")
    assert "Plays no part here" in page.row("Holiday")
    assert example.load("marketing", "prod").resolve(company="acme").profile.version in page.text


def test_the_picture_has_parents_above_their_children(example):
    picture = WebClient(example).get("profile", **ACME).main.all("svg")[0]
    heights = {box.all("text")[0].text: float(box.all("rect")[0].attributes["y"]) for box in picture.all("a")}
    assert heights["Base"] == heights["EU compliance"] < heights["Europe Division"] < heights["Acme"]
    assert len(picture.all("path", "arrow")) == 4


def test_history_shows_a_change_that_came_through_a_parent(example):
    visitor = WebClient(example)
    assert "git" in visitor.get("history", **ACME).text
    example.commit("Start")
    europe = "profiles/marketing/europe.yaml"
    example.write({europe: example.read(europe).replace("Europe/London", "Europe/Paris")}).commit("Move")
    assert "Move" in (text := visitor.get("history", **ACME, part=1).text)
    assert "Timezone Europe/London → becomes Europe/Paris" in text
    example.write({europe: example.read(europe).replace("Europe/Paris", "Europe/Rome")}).commit("Move again")
    assert "Europe/Rome" in visitor.get("history", **ACME).text
    assert (
        "that builds on it"
        in visitor.get("history", agent="marketing", slug="_shared/eu-compliance", part=1).text
    )


def marked(page):
    rows = page.main.all("tbody")[0].all("tr")
    return {row.all("th")[0].text: [cell.text for cell in row.all("td", "differs")] for row in rows}


def test_profiles_are_compared_with_the_first(example):
    rows = marked(WebClient(example).get("compare", agent="marketing", slug=["europe", ACME["slug"]]))
    assert rows["Region"] == ["Differs: UK"]
    assert rows["Monthly budget"] == ["Differs: 10000"]
    assert rows["Timezone"] == rows["Compliance rules › GDPR"] == []


def test_environments_are_compared(example):
    page = WebClient(example).get(
        "compare", agent="marketing", slug="europe", by="environment", differences=1
    )
    assert list(marked(page)) == ["Marketing budget", "Monthly budget", "Mailer API key"]


def test_true_differs_from_one_and_null_from_nothing(repo):
    profiles = {"a": {"params": {"x": 1, "y": None}}, "b": {"params": {"x": True}}}
    page = WebClient(small_repository(repo, {"x": {}, "y": {}}, profiles)).get("compare", agent="bot")
    assert marked(page) == {"X": ["Differs: Yes"], "Y": ["Differs: Not set"]}


@pytest.mark.parametrize(
    "caller",
    [
        {},
        {"company": "acme"},
        {"company": "6f9619ff-8b86-d011-b42d-00c04fc964ff", "user": "u-1"},
        {"company": "acme", "profile": " europe DIVISION"},
        {"company": "elsewhere"},
    ],
)
def test_try_chooses_what_the_loader_does(example, caller):
    page = WebClient(example).get("try", agent="marketing", env="prod", **caller)
    run = example.load("marketing", "prod").resolve(**caller)
    assert page.main.all(None, "outcome")[0].all("h2")[0].text == run.profile.name
    assert str(run.data["marketingBudget"]) in page.row("Marketing budget")


def test_try_explains_and_renders_the_prompt(example):
    asked = {
        "now": "2030-12-24",
        "context.channel": "sms",
        "data.topic": "spring",
        "data": '{"region": "Mars"}',
    }
    page = WebClient(example).get("try", agent="marketing", profile="europe", **asked)
    assert "Because it was asked for" in page.text
    assert "Be festive, and keep it brief" in page.text and "The topic is: spring" in page.text
    assert page.row("Tone") == "Tone festive The overlay holiday"
    assert page.row("Region") == "Region Mars The caller"
    assert page.row("Mailer API key") == "Mailer API key Secret, never shown Secret, stored encrypted"


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"profile": "companies/acme/default", "company": "globex"}, "ProfileNotFound"),
        ({"data": '{"complianceRules": {}}'}, "is locked by the schema"),
        ({"now": "tomorrow"}, "Write a date such as"),
        ({"context": "[1"}, "Write names and values as JSON"),
    ],
)
def test_try_says_why_there_is_no_run(example, asked, message):
    page = WebClient(example).get("try", agent="marketing", **asked)
    assert message in page.text
    assert "You write marketing copy" not in page.text


@pytest.mark.parametrize(
    "address",
    ["profile?agent=x&slug=a", "edit?agent=sales&slug=../x", "compare?agent=sales&env=qa", "nothing"],
)
def test_what_does_not_exist_gets_a_page_that_says_so(example, address):
    page = WebClient(example).get(address)
    assert (page.status, page.text[:12]) == (404, "Nothing here")


def test_an_empty_repository_says_how_to_start(repo):
    assert "profile-compiler init" in WebClient(repo.write({"profile-compiler.yaml": ""})).get().text


def test_a_replaced_value_says_which_environment_it_was_for(example):
    page = WebClient(example).get("profile", agent="marketing", slug="companies/acme/default", env="dev")
    assert "instead of 1200 from Europe Division, for dev instead of 800000" in page.row("Marketing budget")
