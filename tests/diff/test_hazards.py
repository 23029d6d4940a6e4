import pytest

from helpers.two_customers import (
    ACME,
    BASE,
    SCHEMA,
    SCHEMA_FILE,
    SETTINGS,
    append,
    changes,
    edit,
    schema_with,
    with_two_customers,
)


@pytest.fixture
def bot(repo):
    return with_two_customers(repo)


def hazards(repo):
    return [(change["subject"], change["hazard"]) for change in changes(repo) if change["risky"]]


def test_a_required_parameter_that_is_renamed_breaks_applications(bot):
    bot.write({SCHEMA_FILE: SCHEMA | {"required": ["limits"]}}).commit()
    edit(bot, SCHEMA_FILE, '"limits"', '"quotas"')
    edit(bot, BASE, "limits", "quotas")
    assert ("limits", "breaks-applications") in hazards(bot)
    assert "running applications that read it will break" in bot.ok("diff", "HEAD")


def test_so_does_one_that_loses_its_value_or_gets_another_type(bot):
    bot.write({SCHEMA_FILE: SCHEMA | {"required": ["limits"]}}).commit()
    bot.write(schema_with(url={"type": "integer"}))
    append(bot, ACME, "unset: [limits]\n")
    subjects = ["limits.daily", "limits.hourly", "url"]
    assert hazards(bot) == [(subject, "breaks-applications") for subject in subjects]


def test_an_optional_parameter_that_is_removed_is_not_marked(bot):
    edit(bot, SCHEMA_FILE, '"url"', '"address"')
    assert hazards(bot) == []


@pytest.mark.parametrize(
    ("files", "needs"),
    [
        ({ACME: "overlays: {o: {when: context.x, params: {tone: a}}}"}, ["cel"]),
        ({ACME: "overlays: {o: {starts: 2030-01-01, append: {anything: [a]}}}"}, ["format 2"]),
        (
            schema_with(tone={"type": "string", "default": "plain", "x-template": "jinja"}),
            ["format 2", "jinja"],
        ),
    ],
)
def test_what_a_bundle_newly_needs_is_marked(bot, files, needs):
    bot.write({path: bot.read(path) + more if path == ACME else more for path, more in files.items()})
    assert [subject for subject, hazard in hazards(bot) if hazard == "stops-loaders"] == needs


def test_a_need_that_another_profile_had_is_not_new_though_that_one_is_not_compared(bot):
    overlay = "overlays: {o: {when: context.x, params: {tone: a}}}\n"
    bot.write({f"profiles/bot/companies/globex/p{n}.yaml": overlay for n in range(201)}).commit()
    append(bot, ACME, overlay)
    assert [change["kind"] for change in changes(bot)] == ["overlay"]


def test_an_extra_that_production_is_said_to_have_is_not_marked(bot):
    append(bot, SETTINGS, "loaders: {extras: [cel]}\n")
    bot.commit()
    append(bot, ACME, "overlays: {o: {when: context.x, params: {tone: a}}}\n")
    assert [change["risky"] for change in changes(bot, kind="loader")] == [False]
