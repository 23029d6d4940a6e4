import re

import pytest
import yaml
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from helpers.pages import WebClient, files_of, small_repository
from helpers.repository import Repo
from profile_compiler.ui.form.controls import Mistyped, parse_number

PROPERTIES = {
    "size": {"type": "integer", "minimum": 1},
    "tone": {"enum": ["warm", "cold"], "default": "warm"},
    "title": {"type": "string"},
    "topics": {"type": "array", "items": {"type": "string"}},
    "days": {"type": "array", "items": {"enum": ["mon", "tue", "wed"]}},
    "limits": {"type": "object", "properties": {"low": {"type": "number"}, "high": {"type": "number"}}},
    "extra": {"type": "object"},
    "double": {"type": "integer"},
}
BASE = """
    abstract: true
    params: {size: 1, title: Hello, limits: {low: 1, high: 9}, extra: {a: 1, b: 2}, days: [wed, mon]}
    computed: {double: params.size * 2}
"""
CHILD = "# Mine.\nextends: base\nparams:\n  size: 2  # Agreed in May.\n"
PATH = "profiles/bot/child.yaml"


@pytest.fixture
def bot(repo):
    small_repository(repo, PROPERTIES, {"base": BASE, "child": CHILD}, required=["size"])
    return repo.write({"profile-compiler.yaml": "environments: [dev, prod]"})


def form(repo, slug="child", **arguments):
    return WebClient(repo).get("edit", agent="bot", slug=slug, **arguments)


def data(repo, slug="child", env="prod"):
    return repo.load("bot", env).resolve(slug).data


def test_a_value_is_saved_with_the_comments_kept(bot):
    review = form(bot).submit({"param-size": "3"})
    assert "Size 2 → becomes 3 Affects Child Also changes Double" in review.text
    assert bot.read(PATH) == CHILD
    assert "Saved." in review.submit(save=True).text
    assert bot.read(PATH) == CHILD.replace("2", "3")


@pytest.mark.parametrize(
    ("changes", "added"),
    [
        ({"param-limits-low": "2.5"}, {"limits": {"low": 2.5}}),
        ({"param-extra": '{"a": 1, "b": 3}'}, {"extra": {"b": 3}}),
        ({"param-tone": '"cold"'}, {"tone": "cold"}),
        ({"param-title": "NO"}, {"title": "NO"}),
        ({"param-topics": " a \r\n\r\n1.10\r\n"}, {"topics": ["a", "1.10"]}),
        ({"param-double": "7"}, {"double": 7}),
    ],
)
def test_only_what_was_touched_is_written(bot, changes, added):
    visitor = WebClient(bot)
    visitor.get("edit", agent="bot", slug="child").save(changes)
    assert visitor.workspace.current().overview("bot").documents["child"].file.params == {"size": 2} | added


def test_a_key_that_is_taken_out_of_an_inherited_map_is_unset_and_can_come_back(bot):
    form(bot).save({"param-extra": '{"a": 1}'})
    assert data(bot)["extra"] == {"a": 1}
    form(bot).save({"reset.param-extra": "on"})
    assert bot.read(PATH) == CHILD


def test_there_is_a_way_back_to_the_inherited_value(bot):
    bot.write({PATH: CHILD + "  limits: {low: 3}\nunset: title\ncomputed: {double: params.size * 4}\n"})
    page = form(bot)
    assert "Go back to 1 from Base" in page.text
    page.save({f"reset.param-{name}": "on" for name in ("limits-low", "title", "double")})
    assert bot.read(PATH) == CHILD


def test_one_environment_is_edited_alone(bot):
    form(bot, env="dev").save({"param-size": "5"})
    assert (data(bot, env="dev")["size"], data(bot)["size"]) == (5, 2)
    assert "In dev it is 5 instead" in form(bot).notes("param-size")
    form(bot, env="dev").save({"reset.param-size": "on"})
    assert bot.read(PATH) == CHILD


def test_every_form_of_the_example_is_unchanged_when_untouched(example):
    visitor, before = WebClient(example), files_of(example.root)
    sources = visitor.workspace.current()
    for agent in sources.project.agent_names:
        for document in sources.overview(agent).listed:
            for env in ("", "dev"):
                page = visitor.get("edit", agent=agent, slug=document.slug, env=env).submit()
                assert "Nothing has changed" in page.text
    assert files_of(example.root) == before


TEXT = st.text(st.sampled_from("a ,\n\r\t\"'<&#:é\u00a0\u2028"), max_size=5)
SCALARS = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | TEXT
VALUES = st.recursive(
    SCALARS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=2),
    max_leaves=4,
)


@settings(max_examples=40, phases=[Phase.generate])
@given(
    params=st.dictionaries(st.sampled_from(sorted(PROPERTIES)), VALUES),
    name=TEXT,
    tags=st.lists(TEXT, max_size=2),
)
def test_any_untouched_form_changes_nothing(tmp_path_factory, params, name, tags):
    profile = {"name": f"n{name}", "description": name, "tags": [f"t{tag}" for tag in tags], "params": params}
    repo = small_repository(Repo(tmp_path_factory.mktemp("any")), PROPERTIES, {"child": profile})
    assert "Nothing has changed" in form(repo).submit().text


def test_a_parent_that_changes_meanwhile_is_not_copied_into_the_child(bot):
    page = form(bot)
    bot.write({"profiles/bot/base.yaml": BASE.replace("Hello", "Goodbye")})
    page.save({"param-size": "3"})
    assert bot.read(PATH) == CHILD.replace("2", "3")


@pytest.mark.parametrize(
    "save_as",
    [
        lambda t: t.replace("\n", "\r\n").encode(),
        lambda t: t.encode("utf-8-sig"),
        lambda t: t.encode("utf-16"),
    ],
)
def test_a_file_keeps_its_encoding_and_line_ends(bot, save_as):
    form(bot.write({PATH: save_as(CHILD)})).save({"param-size": "3"})
    assert (bot.root / PATH).read_bytes() == save_as(CHILD.replace("2", "3"))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("param-size", "0", "This must be at least 1"),
        ("param-size", "1.5", "whole number"),
        ("param-size", "many", "Write a number"),
        ("param-limits-low", "1,5", "without commas"),
        ("param-extra", "{a: 1}", "not valid JSON at line 1"),
        ("param-extra", '{"a": 1, "a": 2}', "a is written twice"),
        ("param-extra", "[" * 5000, "nested too deeply"),
        ("detail-expires", "2027-02-30", "must be a date or a time that exists"),
        ("detail-extends", "bass", "There is no profile bass"),
        ("detail-extends", "child", "goes round in a circle"),
        ("detail-priority", "1.5", "whole number"),
    ],
    ids=lambda value: value[:20],
)
def test_an_error_is_shown_beside_its_field_and_nothing_can_be_saved(bot, name, text, message):
    page = form(bot).submit({name: text, "param-title": "Kept"})
    assert page.status == 422
    assert message in page.notes(name)
    assert page.typed("param-title") == "Kept"
    assert not page.main.all("button", name="save")


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("130,000", 130000),
        ("130 000", 130000),
        ("007", 7),
        ("-1.50", -1.5),
        ("1e3", 1000.0),
        ("1,200,000", 1200000),
        ("1,200.5", 1200.5),
    ],
)
def test_numbers_are_read_as_people_type_them(text, number):
    assert repr(parse_number(text)) == repr(number)


@pytest.mark.parametrize("text", ["1,5", "1,200", "130.000", "nan", "1e999", "1_000", "٣", "9" * 5000])
def test_a_doubtful_number_is_refused(text):
    with pytest.raises(Mistyped):
        parse_number(text)


def test_a_change_that_breaks_a_descendant_is_refused(bot):
    bot.write({"profiles/bot/heir.yaml": "extends: child\nrules: {size: {maximum: 2}}"})
    assert "The rule is in profiles/bot/heir.yaml" in form(bot).submit({"param-size": "3"}).notes(
        "param-size"
    )


def test_a_shared_file_is_checked_for_every_agent_that_uses_it(example):
    visitor, brand = WebClient(example), {"agent": "marketing", "slug": "_shared/companies/acme/brand"}
    review = visitor.get("edit", **brand).submit({"param-brandName": "Apex"})
    assert [heading.text for heading in review.main.all("h3")] == ["Marketing", "Sales", "Support"]
    schema = example.read("schemas/sales.schema.yaml")
    example.write({"schemas/sales.schema.yaml": schema.replace("default: Example Co", "maxLength: 4")})
    refused = visitor.get("edit", **brand).submit({"param-brandName": "Apex Ltd"})
    assert refused.status == 422 and refused.notes("param-brandName").startswith("In Sales: ")


def test_broken_files_are_mended_one_at_a_time(bot):
    bot.write(
        {PATH: CHILD.replace("2", "0"), "profiles/bot/heir.yaml": "extends: child\nparams: {tone: hot}"}
    )
    assert form(bot).submit({"param-title": "Still broken"}).status == 422
    form(bot).save({"param-size": "2"})
    form(bot, "heir").save({"param-tone": '"cold"'})
    assert bot.codes() == []


@pytest.mark.parametrize("others", [0, 250])
def test_a_second_default_is_refused_however_large_the_agent(bot, others):
    bot.write({f"profiles/bot/p{n}.yaml": "extends: base" for n in range(others)})
    bot.write({"profiles/bot/other.yaml": "extends: base\ndefault: true"})
    refused = form(bot).submit({"detail-default": "true"})
    assert "“Other” is already the default" in refused.notes("detail-default")
    reach = f"and {others + 1 - 5} more" if others else "Affects Other"
    assert reach in form(bot, "base").submit({"param-size": "4"}).text


def test_a_file_that_changed_on_disk_is_not_overwritten(bot):
    review = form(bot).submit({"param-size": "3"})
    bot.write({PATH: CHILD + "  title: Theirs\n"})
    refused = review.submit(save=True)
    assert refused.status == 409 and "the file changed while you were editing" in refused.text
    assert bot.read(PATH) == CHILD + "  title: Theirs\n"
    refused.save({})
    assert bot.read(PATH) == CHILD.replace("2", "3") + "  title: Theirs\n"


def test_what_was_not_reviewed_is_not_saved(bot):
    again = form(bot).submit({"param-size": "3"}).submit({"param-size": "4"}, save=True)
    assert "Check again before saving" in again.text
    assert bot.read(PATH) == CHILD


def test_a_profile_is_switched_off_and_on(bot):
    review = form(bot, switch="off")
    assert "is switched off" in review.text and bot.read(PATH) == CHILD
    review.submit(save=True)
    assert bot.load("bot", "dev").available() == []
    form(bot, switch="on").submit(save=True)
    assert bot.read(PATH) == CHILD


@pytest.mark.parametrize(
    ("schema", "value"),
    [
        (True, {"a": [1]}),
        (
            {
                "$ref": "#/properties/x/$defs/n",
                "$defs": {"n": {"properties": {"next": {"$ref": "#/properties/x/$defs/n"}}}},
            },
            {"next": {"next": {"next": {"next": 1}}}},
        ),
        ({"type": ["string", "null"]}, None),
        ({"anyOf": [{"enum": ["a", "b"]}, {"type": "null"}]}, "b"),
        ({"oneOf": [{"type": "string"}, {"type": "integer"}]}, 3),
        ({"type": "array", "items": {"$ref": "#/properties/x"}}, [[], [[]]]),
        ({"type": "array", "items": True, "prefixItems": [{"const": 1}]}, [1, "a"]),
        ({"enum": [{"a": 1}, [1], 1.5]}, {"a": 1}),
        (
            {
                "type": "object",
                "properties": {"a.b": {"type": "integer"}, "a": {"properties": {"b": {}}}, "": False},
            },
            {"a.b": 1, "a": {"b": 2}},
        ),
        ({"type": "number"}, 10**30),
    ],
)
def test_any_schema_makes_pages_and_a_form_that_keeps_its_value(repo, schema, value):
    small_repository(
        repo, {"x": schema, "n": {"type": "integer"}}, {"child": {"default": True, "params": {"x": value}}}
    )
    assert {page.status for page in WebClient(repo).crawl().values()} == {200}
    form(repo).save({"param-n": "1"})
    assert data(repo, env=None) == {"x": value, "n": 1}


def test_a_pack_is_not_edited(bot):
    assert form(bot.write({"profiles/_packs/p/x.yaml": ""}), "_packs/p/x").status == 403


def test_a_parent_can_be_typed_by_its_name(bot):
    own = "{name: Loud, abstract: true, params: {title: HELLO}}"
    bot.write({"profiles/bot/upper.yaml": own, "profiles/bot/companies/acme/upper.yaml": own})
    form(bot).save({"detail-extends": "base, loud"})
    assert bot.read(PATH) == CHILD.replace("base", "[base, upper]")


def test_an_expiry_at_midnight_is_not_shown_as_that_whole_day(bot):
    bot.write({PATH: f"{CHILD}expires: 2999-01-31T00:00:00Z\n"})
    assert "Last day 31 Jan 2999, 00:00 UTC" in WebClient(bot).get("profile", agent="bot", slug="child").text
    saved = form(bot).save({"detail-expires": "2999-01-31"})
    assert "Last day 31 Jan 2999 Id" in saved.text
    assert bot.load("bot", "dev").resolve("child", now="2999-01-31T12:00:00Z").reason == "explicit"


def test_a_stray_space_shows_in_the_review(bot):
    assert 'Hello → becomes "Hello "' in form(bot).submit({"param-title": "Hello "}).text


@pytest.mark.parametrize(
    ("changes", "own", "left"),
    [
        (
            {"reset.param-title": "on"},
            "params:\n  # Ask legal first.\n  title: |\n    # A heading\n  # size: 4\n",
            "# Ask legal first.\n# size: 4\n",
        ),
        (
            {"param-days": []},
            "params:\n  days:\n    # Never Fridays.\n    - mon\n",
            "params:\n  days: []\n  # Never Fridays.\n",
        ),
    ],
)
def test_comments_outlive_the_section_that_held_them(bot, changes, own, left):
    head = "extends: base\ndescription: |\n  Mine.\n"
    bot.write({PATH: head + own})
    form(bot).save(changes)
    assert bot.read(PATH) == head + left


@pytest.mark.parametrize(
    ("answer", "title"),
    [("inherit", "Hello"), ("none", None), ("empty", "")],
    ids=["inherit", "none", "empty"],
)
def test_an_emptied_text_asks_what_was_meant(bot, answer, title):
    asked = form(bot.write({PATH: f"{CHILD}  title: Mine\n"})).submit({"param-title": ""})
    assert "What should hold? What Base has No value at all An empty text" in asked.notes("param-title")
    asked.save({"answer.param-title": answer})
    assert data(bot).get("title") == title


def test_a_value_is_pinned_at_what_it_inherits(bot):
    form(bot).save({"pin.param-title": "on", "pin.param-days": "on"})
    bot.write({"profiles/bot/base.yaml": BASE.replace("Hello", "Goodbye").replace("wed, mon", "tue")})
    assert (data(bot)["title"], data(bot)["days"]) == ("Hello", ["wed", "mon"])


def test_a_doubtful_number_is_asked_about(bot):
    asked = form(bot).submit(
        {"param-size": "1,200", "param-limits-low": "1,200", "param-limits-high": "130,000"}
    )
    assert asked.notes("param-limits-low") == "Which number do you mean? 1200 1.2"
    asked.save({"answer.param-limits-low": "1.2"})
    assert (data(bot)["size"], data(bot)["limits"]) == (1200, {"low": 1.2, "high": 130000})


def test_the_review_has_the_warnings_that_a_change_brings(repo):
    small_repository(repo, {"old": {"type": "string", "deprecated": True}}, {"child": "{}"})
    assert "deprecated" in form(repo).submit({"param-old": "x"}).main.all("p", "warn")[0].text


def test_a_companys_one_file_is_edited_for_one_agent_or_for_all(bot):
    path, slug = "profiles/_shared/companies/acme/all.yaml", "companies/acme/all"
    bot.write(
        {
            path: "default: true\nparams: {title: Acme}\n",
            "profiles/bot/main.yaml": "{default: true, extends: base}",
        }
    )
    page = form(bot, slug)
    assert "Inherited from all agents" in page.text
    page.save({"param-title": "Acme bot", "param-days": ['"mon"']})
    form(bot, slug).press("All agents", {"param-size": "4"}).save({})
    assert yaml.safe_load(bot.read(path)) == {
        "default": True,
        "params": {"title": "Acme", "size": 4},
        "agents": {"bot": {"params": {"title": "Acme bot"}, "remove": {"days": ["wed"]}}},
    }
    served = bot.load("bot", "dev").resolve(company="acme").data
    assert (served["title"], served["size"], served["days"]) == ("Acme bot", 4, ["mon"])


def test_pasted_lines_are_kept(bot):
    form(bot).save({"param-title": "One\r\ntwo", "detail-tags": "a\r\nb, c"})
    assert (data(bot)["title"], form(bot).typed("detail-tags")) == ("One\ntwo", "a, b, c")


@pytest.mark.parametrize("innocent", [{"param-title": "Hi"}, {"param-size": "3"}])
def test_an_heirs_error_is_beside_the_field_that_caused_it(repo, innocent):
    condition = {
        "if": {"properties": {"tone": {"const": "cold"}}},
        "then": {"properties": {"size": {"maximum": 5}}},
    }
    child = {"extends": "base", "params": {"size": 9}}
    small_repository(repo, PROPERTIES, {"base": BASE, "child": child}, **condition)
    page = form(repo, "base").submit(innocent | {"param-tone": '"cold"', "param-topics": "a"})
    assert page.notes("param-tone").startswith("This would break “Child”. Size must be at most 5")
    assert "Have another look at Tone." in page.text and not page.main.all("li", "bad")


@pytest.mark.parametrize(
    ("slug", "changes", "name", "said"),
    [
        (
            "base",
            {"reset.param-complianceRules-GDPR": "on"},
            "param-complianceRules-GDPR",
            "This would break “",
        ),
        (
            "europe",
            {"detail-default": "true"},
            "detail-default",
            "is already the default for the same people",
        ),
        (
            "north-america",
            {"detail-name": "europe division"},
            "detail-name",
            "by this name: “Europe Division”",
        ),
        ("europe", {"detail-name": "North America Division"}, "detail-name", "by this name: “North America"),
    ],
)
def test_the_examples_errors_are_in_the_forms_words(example, slug, changes, name, said):
    page = WebClient(example).get("edit", agent="marketing", slug=slug).submit(changes | {"detail-tags": "x"})
    assert said in page.notes(name) and not page.main.all("li", "bad")


def test_a_default_cannot_become_a_building_block(example):
    page = WebClient(example).get("edit", agent="support", slug="base").submit({"detail-abstract": "true"})
    assert "A building block cannot be the default" in page.notes("detail-default")


@pytest.fixture
def acme(repo):
    repo.ok("init", "--template", "multi-tenant")
    return WebClient(repo).get("edit", agent="support", slug="companies/acme/default", agents="all")


def test_a_field_says_what_the_companys_plan_makes_of_it(acme):
    assert acme.typed("param-model") == '"small"'
    assert "With Enterprise, it now gets: large." in acme.notes("param-model")


def test_a_prompt_that_another_agent_cannot_fill_in_is_the_one_blamed(acme):
    page = acme.submit({"param-systemPrompt": "From {{ brandName }}", "param-tone": '"formal"'})
    assert re.search(r"In Tr\w+: The prompt reads brandName", page.notes("param-systemPrompt"))
    assert "Have another look at System prompt." in page.text


def test_the_review_speaks_of_secrets_and_lists_in_the_forms_words(example):
    page = WebClient(example).get("edit", agent="support", slug="companies/acme/default")
    review = page.submit({"reset.param-mcpServers-orders": "on", "param-tools": "[]"}).main.all("section")[0]
    assert "Secret MCP servers › orders › Headers › Authorization is removed" in review.text
    assert "Leaves out an item that its parent has" in review.text and "params" not in review.text
