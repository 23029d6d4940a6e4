"""A planted secret shows in no command's output and on no page, wherever it was written."""

import json
import random

import pytest

from helpers.pages import WebClient, files_of, small_repository

CANARY = "CANARY"
VISIBLE = "plain-to-see"
PLAIN = {
    "note": {"type": "string", "default": VISIBLE},
    "url": {"type": "string", "default": "https://example.com"},
    "settings": {"type": "object", "default": {}},
    "header": {"type": "string", "default": ""},
    "longer": {"type": "string", "default": ""},
    "login": {"type": "string", "format": "password"},
}
TODAY = PLAIN | {"dsn": {"type": "string", "x-secret": True}}
EARLIER = PLAIN | {"dsn": {"type": "string"}, "signingKey": {}, "dns": {}}
DERIVED = {"header": '"To " + params.dsn', "longer": 'params.header + "!"'}
NAMES = ["dsn", "dns", "privatekey", "signingKey", "AUTHORIZATION", "x-api-key", "db_password", "sessionKey"]


def everywhere(params):
    section = {"params": params}
    variants = {"all": {"share": 100, **section}}
    return section | {
        "environments": {"dev": section},
        "overlays": {"o": section},
        "experiments": {"e": variants},
    }


def nested(chance, key, secret):
    entry = {key: secret}
    for _ in range(chance.randrange(3)):
        entry = chance.choice([{"inner": entry}, {"items": [entry]}])
    return entry


def planted(chance, secret):
    """Values that pass `validate`, at most with warnings."""
    texts = [f"postgres://app:{secret}@db", f"Bearer {secret}", f"-----BEGIN PRIVATE KEY-----\n{secret}\n"]
    settings = nested(chance, chance.choice(NAMES[1:]), secret) | {"list": [chance.choice(texts)]}
    return {"settings": settings, "url": chance.choice(texts), "login": secret}


def write(repo, properties, profile):
    small_repository(repo, properties, {"p": {"default": True, **profile}, "q": {"extends": "p"}})
    prompt = "{{ note }} {{ url }} {{ settings }} {{ header }} {{ longer }}"
    case = {"name": "fails", "given": {"user": "u"}, "expect": {"absent": ["url", "settings", "longer"]}}
    return repo.write(
        {
            "profile-compiler.yaml": {"environments": ["dev"]},
            "profiles/bot/_agent.yaml": {"prompts": ["prompts/bot.md"]},
            "profiles/bot/all.test.yaml": [case],
            "prompts/bot.md": prompt,
        }
    )


def searches():
    return [["compare", "bot", "p", "q"], *(["find", name] for name in ("settings", "url", "text", "list"))]


def readers(*options):
    caller = ["bot", "q", "--user", "u", *options]
    return [["resolve", *caller], ["explain", *caller], ["render", *caller], ["list", "bot", *options]]


def outputs(repo, commands):
    for command in commands:
        for form in ("text", "json", *(["markdown"] if command[0] == "diff" else [])):
            yield f"{command} as {form}", repo.run(*command, "--format", form).output


def pages(repo, folder):
    visitor = WebClient(repo)
    yield from ((address, page.html) for address, page in visitor.crawl().items())
    yield "try", visitor.get("try", agent="bot", user="u").html
    repo.run("ui", "--export", folder)
    yield from ((str(path), content.decode()) for path, content in files_of(folder).items())


def leaks(found):
    return [(where, line) for where, text in found for line in text.splitlines() if CANARY in line]


@pytest.mark.parametrize("seed", range(2))
def test_a_secret_among_valid_values(repo, tmp_path, seed):
    chance = random.Random(seed)
    computed = {"computed": {"header": "params.url", "longer": DERIVED["longer"]}}
    write(repo, TODAY, everywhere(planted(chance, f"{CANARY}1")) | computed).commit()
    write(repo, TODAY, everywhere(planted(chance, f"{CANARY}2")) | computed).commit()
    assert set(repo.codes()) == {"looks-secret"}
    commands = [["validate"], ["test"], ["diff", "HEAD~"], ["log", "bot", "q"], *readers()]
    assert leaks([*outputs(repo, commands), *pages(repo, tmp_path / "site")]) == []
    assert VISIBLE in repo.ok("render", "bot", "q")
    assert CANARY not in repo.ok("types", "bot", "--lang", "python")


@pytest.mark.parametrize("seed", range(2))
def test_a_secret_among_faulty_values(repo, tmp_path, seed):
    chance = random.Random(seed)
    write(repo, TODAY, {}).commit()
    params = planted(chance, f"{CANARY}1") | dict.fromkeys(NAMES, CANARY)
    params["settings"] |= {"misplaced": nested(chance, "dsn", CANARY)}
    rules = {
        "settings": chance.choice([{"const": 1}, {"enum": [1]}]),
        "url": {"maxLength": 30, "pattern": "^h"},
    }
    write(repo, TODAY, everywhere(params) | {"rules": rules | {"login": {"enum": ["a"]}}}).commit()
    assert {"plaintext-secret", "unknown-param", "rule-violation"} <= set(repo.codes())
    commands = [["validate"], ["build"], ["test"], ["diff", "HEAD~"], ["log", "bot", "q"], ["export", "bot"]]
    assert leaks([*outputs(repo, [*commands, *readers()]), *pages(repo, tmp_path / "site")]) == []


@pytest.mark.parametrize("seed", range(2))
def test_a_secret_that_was_marked_later(repo, tmp_path, seed):
    chance = random.Random(seed)
    earlier = EARLIER | {"dsn": {"type": "string", "default": CANARY}}
    for secret in (f"{CANARY}1", f"{CANARY}2"):
        params = {"dsn": secret, "dns": secret, "signingKey": {secret: 1}}
        params["settings"] = nested(chance, "dsn", secret)
        write(repo, earlier, everywhere(params) | {"computed": DERIVED}).commit()
    write(repo, earlier, everywhere(params) | {"rules": {"dsn": {"maxLength": 2}}}).commit()
    write(repo, TODAY, {}).commit()
    commands = [["diff", "HEAD~3", revision] for revision in ("HEAD~2", "HEAD~", "HEAD")]
    commands += [["diff", "HEAD~2"], ["log", "bot", "q"], ["export", "bot", "--rev", "HEAD~2"]]
    commands += [*readers("--rev", "HEAD~2"), *readers("--rev", "HEAD~")]
    assert leaks([*outputs(repo, commands), *pages(repo, tmp_path / "site")]) == []
    data = repo.json("resolve", "bot", "q", "--rev", "HEAD~2")["data"]
    assert (data["note"], data["header"], data["longer"]) == (VISIBLE, "<hidden>", "<hidden>")


def in_every_step(secret):
    """A token in each kind of step, in each kind of section."""
    token = f"sk-{secret}{'0' * 20}"
    section = {
        "params": {"settings": {"byKey": {token: "acme"}}},
        "files": {"text": "/prompts/text.md", "settings.file": "/prompts/file.json"},
        "append": {"list": [token, {"apiKey": secret}]},
    }
    layers = {"overlays": {"o": section | {"for": {"user": "u"}}, "less": {"remove": {"list": [token]}}}}
    layers["experiments"] = {"e": {"unit": "user", "variants": {"all": {"share": 100, **section}}}}
    case = {"name": "fails", "expect": {"render": {"text": {"contains": [token]}}, "data": {"list": [token]}}}
    return {
        "profiles/bot/p.yaml": {"default": True, "extends": "_shared/all", **section, **layers},
        "profiles/bot/_agent.yaml": {"overlays": {"last": section}},
        "profiles/bot/all.test.yaml": [case],
        "profiles/_shared/all.yaml": {"agents": {"bot": section}},
        "profiles/_shared/companies/acme/default.yaml": {"default": True, **section},
        "prompts/text.md": f"Use\n{token}\n",
        "prompts/file.json": {"Authorization": secret},
    }


STEPPED = TODAY | {"text": {"x-template": "jinja"}, "list": {"type": "array", "default": []}}


def test_a_secret_in_any_step_of_any_section(repo, tmp_path):
    for secret in (f"{CANARY}1", f"{CANARY}2"):
        write(repo, STEPPED, {}).write(in_every_step(secret)).commit()
    assert set(repo.codes()) == {"looks-secret"}
    commands = [["validate"], ["test"], ["diff", "HEAD~"], ["log", "bot", "q"], *searches()]
    commands += readers("--company", "acme")
    assert leaks([*outputs(repo, commands), *pages(repo, tmp_path / "site")]) == []
    assert "settings.byKey" in repo.ok("diff", "HEAD~")


def test_a_secret_where_a_name_belongs(repo):
    token = f"sk-{CANARY}{'0' * 20}"
    slips = [{"for": {key: token}} for key in ("company", "segment", "env")]
    slips += [{"unset": [token]}, {"files": {"text": token}}, {"files": {"dsn": CANARY}}]
    slips += [{"files": {"settings": "/prompts/broken.json"}}]
    write(repo, STEPPED, {}).commit()
    write(repo, STEPPED, {"overlays": {f"o{index}": slip for index, slip in enumerate(slips)}})
    repo.write({"prompts/broken.json": f'{{"dsn":\n"{CANARY}",}}'})
    assert {"unknown-target", "unknown-param", "missing-file", "json-syntax"} <= set(repo.codes())
    assert leaks(outputs(repo, [["validate"], ["diff", "HEAD"]])) == []


def marked_inside(chance, secret):
    """A schema, a value and the path to its secret. No name sounds like one, so only the mark hides it."""
    value = chance.choice([secret, [secret], {"part": secret}])
    schema, path = {"x-secret": True}, []
    for key in chance.sample(["first", "second", "third"], chance.randint(1, 3)):
        schema = chance.choice([{"properties": {key: schema}}, {"additionalProperties": schema}])
        value, path = {key: value}, [key, *path]
    return PLAIN | {"settings": schema | {"default": {}}}, value, ".".join(["settings", *path])


@pytest.mark.parametrize("seed", range(2))
def test_a_nested_secret_in_plaintext(repo, tmp_path, seed):
    properties, value, name = marked_inside(random.Random(seed), CANARY)
    write(repo, properties, {}).commit()
    edits = {"append": {name: [CANARY]}, "remove": {name: [CANARY]}}
    write(repo, properties, everywhere({"settings": value}) | edits).commit()
    assert repo.codes().count("plaintext-secret") == 6
    commands = [["validate"], ["build"], ["test"], ["diff", "HEAD~"], ["log", "bot", "q"], ["export", "bot"]]
    assert leaks([*outputs(repo, [*commands, *readers()]), *pages(repo, tmp_path / "site")]) == []


@pytest.mark.parametrize("seed", range(3))
def test_a_nested_secret_that_was_marked_later(repo, tmp_path, seed):
    for secret in (f"{CANARY}1", f"{CANARY}2"):
        properties, value, _ = marked_inside(random.Random(seed), secret)
        computed = {"computed": {"header": "string(size(params.settings))"}}
        write(repo, PLAIN, everywhere({"settings": value}) | computed).commit()
    write(repo, properties, {}).commit()
    commands = [["diff", "HEAD~2", "HEAD~"], ["diff", "HEAD~"], ["log", "bot", "q"]]
    commands += [["export", "bot", "--rev", "HEAD~"], *readers("--rev", "HEAD~")]
    assert leaks([*outputs(repo, commands), *pages(repo, tmp_path / "site")]) == []
    assert repo.json("resolve", "bot", "q", "--rev", "HEAD~")["data"]["note"] == VISIBLE


def test_a_callers_nested_secret_is_not_shown(repo):
    properties, value, _ = marked_inside(random.Random(0), CANARY)
    write(repo, properties, {})
    data = ["--data", json.dumps({"settings": value})]
    assert leaks(outputs(repo, [command + data for command in readers()[:3]])) == []
    assert VISIBLE in repo.ok("resolve", "bot", *data)


def test_a_half_edited_schema_shows_nothing_more(repo):
    write(repo, EARLIER, {"params": {"dsn": CANARY}}).commit()
    write(repo, TODAY, {}).commit()
    repo.write({"schemas/bot.schema.json": "{"})
    assert repo.json("resolve", "bot", "q", "--rev", "HEAD~")["secrets"] == ["dsn"]


def test_what_the_schema_calls_plain_is_shown(repo):
    properties = {
        "order": {"properties": {"sortKey": {}}},
        "tokens": {"x-secret": False},
        "cacheKey": {},
        "costs": {},
    }
    params = {
        "order": {"sortKey": "a"},
        "tokens": {"stopToken": "b"},
        "cacheKey": "c",
        "costs": {"perToken": 2},
    }
    small_repository(repo, properties, {"p": {"params": params}})
    assert repo.json("resolve", "bot", "p")["data"] == params


def test_a_password_that_is_a_number_is_hidden(repo):
    properties = {"login": {"properties": {"pin": {"writeOnly": True}}}}
    small_repository(repo, properties, {"p": {"params": {"login": {"pin": 1, "password": 2, "tries": 3}}}})
    shown = {"pin": "<hidden>", "password": "<hidden>", "tries": 3}
    assert repo.json("resolve", "bot", "p")["data"] == {"login": shown}


def test_the_form_keeps_what_it_hides(repo):
    params = {"map": {"apiKey": CANARY, "size": 1}, "list": [{"apiKey": CANARY}]}
    small_repository(repo, {"map": {}, "list": {}}, {"p": {"params": params}})
    form = WebClient(repo).get("edit", agent="bot", slug="p")
    assert "would lose" in form.submit({"param-list": '[{"apiKey": "<hidden>"}, 2]'}).notes("param-list")
    form.save({"param-map": '{"apiKey": "<hidden>", "size": 2}'})
    assert repo.load("bot").resolve("p").data == params | {"map": {"apiKey": CANARY, "size": 2}}
