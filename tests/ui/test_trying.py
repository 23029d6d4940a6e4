import json
import random
from datetime import date

import pytest

from helpers.pages import WebClient, small_repository
from helpers.trying import AIMS, SETTINGS, application, helpdesk, look_up, quarter
from profile_loader import ProfileError

INPUTS = {"urgent": False, "age": 21, "topics": ["a", "b"], "note": "21"}
CHOICES = {
    "profile": [None, None, "base", "BILLED", "off", "nothing", "Acme's own"],
    "company": [None, "acme", "Acme", "globex", "initech", SETTINGS["companies"]["acme"]["id"].lower()],
    "user": [None, "ann", "Ann", "u-1", "u-2"],
    "unit": [None, "t-1", "t-2", "t-3"],
    "now": ["2031-02-28", "2031-07-01"],
    "fallback": [False, True],
    "prefer": ["data", "profile"],
    "context": [{}, {"ticket": 1042}, {"ticket": "1042", "account": {"tier": "gold", "size": 100}}],
    "data": [INPUTS, INPUTS | {"tone": "curt", "quarter": 9}],
}


def tried(visitor, asked=(), /, **more):
    return visitor.get("try", agent="bot", **dict(asked), **more)


def outcome(page):
    return page.main.all(None, "outcome")[0]


def prompt(page):
    return page.main.all("pre", "prompt")[0].text


def applied(page):
    return [each.all("strong")[0].text for each in outcome(page).all("li", "on") if "Overlay" in each.text]


def notes(page, name):
    return page.main.all(id=f"ask-{name}-help")[0].text


def as_typed(caller):
    """With what the application would give for this caller."""
    scope, company = {"now": date.fromisoformat(caller["now"])}, caller["company"] or ""
    seats = look_up("acme" if "-" in company else company, "Billing", "Seats")
    return {
        **{name: json.dumps(each) if isinstance(each, dict) else each or "" for name, each in caller.items()},
        "function.quarter.quarter": quarter(scope, 1),
        "function.quarter.taxQuarter": quarter(scope, 4),
        "lookup.billing.Seats": seats or "",
        "as.lookup.billing.Seats": "number" if seats else "null",
    }


def test_any_caller_gets_what_an_application_would_give_it(repo):
    profiles, visitor, chance = application(helpdesk(repo)), WebClient(repo), random.Random(0)
    seen = set()
    for _ in range(70):
        caller = {name: chance.choice(options) for name, options in CHOICES.items()}
        page = tried(visitor, as_typed(caller))
        try:
            run = profiles.resolve(**caller)
        except ProfileError as error:
            assert type(error).__name__ in outcome(page).text and str(error)[1:] in page.text, caller
            seen.add(type(error).__name__)
            continue
        assert (
            f"slug={run.profile.slug.replace('/', '%2F')}"
            in outcome(page).all("h2")[0].all("a")[0].attributes["href"]
        )
        assert prompt(page) == run.render("prompt"), caller
        assert [each.lower().replace(" ", "-") for each in applied(page)] == run.record["overlays"], caller
        seen |= {run.reason, run.data["tone"], *run.record["overlays"]}
    assert seen >= {
        "IntegrationError",
        "ProfileNotFound",
        "ProfileUnavailable",
        "user-default",
        "warm",
        "curt",
    }
    assert seen >= AIMS.keys() - {"dotted"}


def test_each_layer_has_the_reason_that_resolve_gives_and_the_prompt_is_that_of_render(repo):
    options = ["bot", "--company", "globex", "--unit", "t-1", "--context", '{"ticket": 1042}']
    page = tried(WebClient(helpdesk(repo)), company="globex", unit="t-1", context='{"ticket": 1042}')
    said = repo.ok("resolve", *options).replace("`", "")
    reasons = [each.text.split(" : ", 1)[1] for each in outcome(page).all("ul")[1].all("li")]
    assert len(reasons) == len(AIMS) + 1 and all(each in said for each in reasons)
    assert prompt(page) == repo.ok("render", *options).strip() and "<from the function quarter>" in prompt(
        page
    )


@pytest.mark.parametrize(
    ("asked", "text"),
    [
        ({"data.urgent": "false", "data.age": "21", "data.topics": "a, b"}, "Calm, 22, a+b,"),
        ({"data.urgent": " Yes", "data.age": "1,000", "data.topics": '["a, b"]'}, "Urgent, 1001, a, b,"),
        ({"data.topics": "1, 2\r\n3\r\n"}, "1, 2+3,"),
        ({"data.note": "false"}, '"false".'),
        ({"data.note": " a\r\nb"}, '" a\\nb".'),
        ({"data.note": "false", "as.data.note": "boolean"}, ", false."),
        ({"data.note": "21", "as.data.note": "number"}, ", 21."),
        ({"data.note": "a, 1", "as.data.note": "list"}, '["a", "1"].'),
        ({"data.note": '{"a": 1}', "as.data.note": "json"}, '{"a": 1}.'),
        ({"as.data.note": "null"}, ", null."),
        ({"data.age": "21", "as.data.age": "text"}, ", 22,"),
        ({"data.age": "21", "data": '{"age": 21}'}, ", 22,"),
    ],
)
def test_an_input_has_its_schemas_type_or_the_chosen_one(repo, asked, text):
    assert text in prompt(tried(WebClient(helpdesk(repo)), asked))


@pytest.mark.parametrize(
    ("asked", "overlays"),
    [
        ({"context.ticket": "1042", "as.context.ticket": "text"}, ["Text ticket"]),
        ({"context.ticket": "1042", "as.context.ticket": "number"}, ["Number ticket"]),
        ({"context.account.tier": "gold", "context.account.size": "100"}, ["Gold", "Large"]),
        ({"context.account.tier": "gold", "context": '{"account": {"size": 500}}'}, ["Gold", "Large"]),
        ({"context.app%2Ename": "kiosk"}, ["Dotted"]),
    ],
)
def test_context_is_typed_and_nested(repo, asked, overlays):
    visitor = WebClient(helpdesk(repo))
    offered = {each.attributes.get("name") for each in tried(visitor).main.all()}
    assert offered >= asked.keys() and "context.account" not in offered
    assert applied(tried(visitor, asked, now="2030-01-01")) == overlays


def test_declared_context_has_its_schemas_types(repo):
    account = {"type": "object", "properties": {"seats": {"$ref": "_shared/count.json"}}}
    context = {
        "ticket": {"type": "string"},
        "account": account,
        "via": {"enum": ["sms"], "description": "How."},
    }
    computed = {"x": 'context.ticket + "/" + string(context.account.seats + 1)'}
    profiles = {"_agent": {"context": context}, "p": {"default": True, "computed": computed}}
    small_repository(repo, {"x": {}}, profiles).write({"schemas/_shared/count.json": {"type": "integer"}})
    page = tried(WebClient(repo), {"context.ticket": "1042", "context.account.seats": "7"})
    assert "1042/8" in page.row("X") and notes(page, "context.via") == "How."
    assert [each.attributes["name"] for each in page.main.all("select")] == ["prefer"]


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"data.age": "old"}, "Write a number"),
        ({"data.age": "1.5"}, "Write a whole number"),
        ({"data.urgent": "maybe"}, "Write true or false"),
        ({"data.topics": '{"a": 1}'}, 'Write it like ["a", "b"]'),
        ({"context.account.size": "1,200"}, "Write 1200 or 1.2"),
        ({"function.quarter.quarter": "first"}, "Write a number"),
        ({"data.age": "21", "data": '{"age": "21"}'}, 'The JSON below already gives age as "21"'),
        ({"data.urgent": "true", "data": '{"urgent": 1}'}, "already gives urgent as 1"),
        ({"context.account.tier": "gold", "context": '{"account": 3}'}, "already gives account as 3"),
        ({"data": '{"a": 1, "a": 2}'}, "a is written twice"),
    ],
)
def test_a_mistake_is_said_beside_its_box_and_nothing_is_guessed(repo, asked, message):
    page = tried(WebClient(helpdesk(repo)), asked)
    assert message in notes(page, next(iter(asked))) and not page.main.all(None, "outcome")
    assert all(page.typed(name) == text for name, text in asked.items())


def test_text_that_reads_like_another_type_is_pointed_out(repo):
    page = tried(WebClient(helpdesk(repo)), {"data.note": "false", "data.tone": "21"})
    assert "choose Yes or no" in notes(page, "data.note") and not notes(page, "data.tone")


@pytest.mark.parametrize(
    ("asked", "offer", "name"),
    [
        ({"company": "Acme"}, "Did you mean acme?", "Acme's own"),
        ({"company": "acmee"}, "Did you mean acme?", "Acme's own"),
        ({"user": "ANN"}, "Did you mean ann?", "Ann"),
        ({"company": "globex", "profile": "biled"}, "Did you mean billed?", "Billed"),
        ({"company": "globex", "profile": "acme's own"}, "Try it as its owner", "Acme's own"),
    ],
)
def test_a_name_that_means_nothing_leads_to_the_one_that_was_meant(repo, asked, offer, name):
    visitor = WebClient(helpdesk(repo))
    page = tried(visitor, asked)
    [link] = page.main.all("p", "notice")[0].all("a")
    assert link.text == offer and "has no default" not in page.text
    meant = visitor.get(link.attributes["href"])
    assert outcome(meant).all("h2")[0].text.startswith(name) and not meant.main.all("p", "notice")


def test_a_fallback_and_a_value_that_beat_the_callers_are_said(repo):
    page = tried(WebClient(helpdesk(repo)), profile="off", fallback=1, prefer="profile", data='{"budget": 7}')
    assert "off cannot be given to this caller" in outcome(page).text
    assert page.row("Budget") == "Budget 0 Base, instead of the caller's"


def test_only_the_chosen_profiles_lookups_are_asked_for_and_never_a_secret(repo):
    keyed = {"extends": "base", "integrations": {"apiKey": {"integration": "Billing", "field": "Key"}}}
    visitor = WebClient(helpdesk(repo, keyed=keyed))
    page = tried(visitor, {"data.apiKey": "hunter2"}, company="acme", profile="keyed")
    assert "lookup." not in page.html and "hunter2" not in page.text and "never shown" in page.row("API key")
    assert "<computed at run time>" in tried(visitor, company="acme").row("Budget")


@pytest.mark.parametrize(
    "asked",
    [{"prefer": "x"}, {"context" + ".a" * 5000: "1"}, {"data.": "1"}, {"data.age.x": "1"}, {"unit": "<b>\0"}],
)
def test_an_odd_address_gets_an_answer(repo, asked):
    page = tried(WebClient(helpdesk(repo)), asked)
    assert page.status == 200 and outcome(page) and not page.main.all("b")


@pytest.mark.parametrize(
    "file", ["schemas/bot.schema.json", "profiles/bot/_agent.yaml", "profiles/bot/base.yaml"]
)
def test_a_broken_file_is_named(repo, file):
    page = tried(WebClient(helpdesk(repo).write({file: "{a: ["})), company="acme")
    assert "depends on files that have errors" in page.text and file in page.text


def test_a_hidden_formula_suggests_none_of_its_constants(repo):
    computed = {"password": 'context.pin == "hunter2" ? "a" : "b"', "x": 'context.via == "sms"'}
    properties = {"password": {"type": "string", "format": "password"}, "x": {}}
    small_repository(repo, properties, {"p": {"default": True, "computed": computed}})
    page = tried(WebClient(repo), context='{"pin": "", "via": ""}')
    assert page.row("X") and '<option value="sms">' in page.html and "hunter2" not in page.html
