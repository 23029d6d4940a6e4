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
    summaries,
    with_two_customers,
)

ANN = "profiles/bot/companies/acme/ann.yaml"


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


def set_key(repo, profile):
    owner = {} if profile == BASE else {"_company": "acme"}
    repo.encrypt(profile.replace(".yaml", ".sops.yaml"), {"apiKey": "CANARY"} | owner)


@pytest.fixture
def with_keys(bot, age_key):
    bot.write(schema_with(apiKey={"type": "string", "x-secret": "shared"})).allow(age_key.public)
    bot.write({ANN: "default: true\nuser: ann\nextends: companies/acme/default\n"})
    for profile in (BASE, ACME, ANN):
        set_key(bot, profile)
    bot.commit()
    return bot


@pytest.mark.parametrize(
    ("deleted", "words"),
    [
        (["default.sops.yaml"], "it now runs on the platform's key"),
        (["default.sops.yaml", "default.yaml", "ann.sops.yaml", "ann.yaml"], "runs on the platform's key"),
        (["ann.sops.yaml"], "it now runs on the company's key"),
    ],
)
def test_one_whose_own_key_is_deleted_runs_on_a_wider_one(with_keys, deleted, words):
    for name in deleted:
        (with_keys.root / ACME).with_name(name).unlink()
    assert words in with_keys.ok("diff", "HEAD")
    assert any(hazard in ("platform-key", "company-key") for _, hazard in hazards(with_keys))


def test_a_key_that_is_only_replaced_is_not_marked(with_keys):
    set_key(with_keys, ACME)
    assert summaries(with_keys) == ["secret apiKey is changed, or encrypted again"]
    assert hazards(with_keys) == []


def test_a_required_parameter_that_becomes_a_secret_breaks_applications(repo, age_key):
    schema = {"required": ["dsn"], "properties": {"dsn": {"type": "string"}}}
    repo.write({SCHEMA_FILE: schema, BASE: {"params": {"dsn": "a"}}}).commit()
    repo.write(
        {SCHEMA_FILE: schema | {"properties": {"dsn": {"type": "string", "x-secret": True}}}, BASE: {}}
    )
    repo.allow(age_key.public).encrypt("profiles/bot/base.sops.yaml", {"dsn": "a"})
    assert ("dsn", "breaks-applications") in hazards(repo)


@pytest.mark.parametrize(
    ("section", "needed"),
    [
        ({"computed": {"tone": {"function": "pick"}}}, ["pick"]),
        ({"integrations": {"tone": {"integration": "Crm", "field": "Tone"}}}, ["Crm"]),
        ({"integrations": {"tone": {"integration": "Crm", "field": "Tone", "optional": True}}}, []),
        ({"params": {"prompt": "{{ question }} {{ history }}"}}, ["history"]),
        ({"overlays": {"next": {"params": {"prompt": "{{ history }}"}}}}, ["history"]),
        ({"params": {"prompt": "{{ question }} {{ history | default('') }}"}}, []),
    ],
)
def test_what_the_application_must_newly_pass_is_marked(repo, section, needed):
    schema = {"properties": {"tone": {}, "prompt": {"x-template": "jinja", "default": "{{ question }}"}}}
    repo.write(
        {SCHEMA_FILE: schema, BASE: {}, "profiles/bot/_agent.yaml": {"inputs": ["question", "history"]}}
    )
    repo.write({SETTINGS: {"external_integrations": {"Crm": {"public": ["Tone"]}}}}).commit()
    assert hazards(repo.write({BASE: section})) == [(name, "needs-passing") for name in needed]
    assert ("does not pass it" in repo.ok("diff", "HEAD")) == bool(needed)
