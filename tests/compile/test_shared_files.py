"""A shared file's sections for agents, and one file as a company's default in all of them."""

import json

import pytest

from helpers.pages import WebClient
from profile_loader import ProfileUnavailable
from profile_loader._shared import secret_names

TEXT, SECRET = {"type": "string"}, {"type": "string", "x-secret": True}
ACME, SLUG = "profiles/_shared/companies/acme/default.yaml", "companies/acme/default"
SHARED, OWN = f"_shared/{SLUG}", f"profiles/support/{SLUG}.yaml"
BASE = {"default": True, "params": {"tone": "calm", "tools": ["search", "web"]}}
SOURCES = {
    "profile-compiler.yaml": {"environments": ["dev", "prod"], "companies": {"acme": {}, "globex": {}}},
    "schemas/support.schema.json": {"properties": {"brand": TEXT, "tone": TEXT, "tools": {}, "key": SECRET}},
    "schemas/sales.schema.json": {"properties": {"brand": TEXT, "tone": {"type": "integer"}, "quota": {}}},
    "profiles/support/base.yaml": BASE,
    "profiles/sales/base.yaml": {"default": True, "params": {"quota": 1}},
}
SECTIONS = {
    "support": {"params": {"tone": "warm"}, "remove": {"tools": ["web"]}},
    "sales": {"params": {"tone": 3}, "environments": {"prod": {"params": {"quota": 9}}}},
}
FILE = {"default": True, "params": {"brand": "Acme"}, "agents": SECTIONS}
SUPPORT = {"brand": "Acme", "tone": "warm", "tools": ["search"]}


@pytest.fixture
def team(repo):
    return repo.write(SOURCES | {ACME: FILE})


def run_of(repo, agent="support", env="dev", company="acme", **given):
    return repo.load(agent, env).resolve(company=company, **given)


def faults(repo):
    return [(each["code"], each["severity"], each["file"], each["line"]) for each in repo.diagnostics()]


def test_one_file_is_the_default_in_every_agent(team):
    run = run_of(team)
    assert team.codes() == []
    assert (run.data, run.reason, run.profile.slug) == (SUPPORT, "company-default", SLUG)
    assert run_of(team, "sales").data == {"brand": "Acme", "tone": 3, "quota": 1}
    assert run_of(team, "sales", "prod").data["quota"] == 9
    assert run_of(team, company="globex").data == BASE["params"]
    assert json.loads(team.read("dist/dev/support.json"))["format"] == 1


def test_it_builds_what_a_stub_in_each_agent_builds(team):
    team.ok("build", "--out", "one")
    for agent, section in SECTIONS.items():
        team.write(
            {f"profiles/{agent}/{SLUG}.yaml": {"default": True, "extends": ["base", SHARED], **section}}
        )
    team.write({ACME: {"params": FILE["params"]}}).ok("build", "--out", "many")
    for bundle in ("dev/support.json", "prod/sales.json"):
        assert team.read(f"one/{bundle}") == team.read(f"many/{bundle}")


def test_a_section_comes_after_all_of_the_common_part(team):
    sms = {"when": "context.sms", "params": {"brand": "A", "tone": "short"}}
    common = {
        "environments": {"dev": {"params": {"brand": "Dev"}}},
        "overlays": {"sms": sms, "all": {"params": {"tools": []}}},
    }
    own = {"params": {"tone": "warm"}, "overlays": {"all": None, "more": {"append": {"tools": ["crm"]}}}}
    team.write(
        {ACME: {"default": True, **common, "agents": {"support": own, "sales": {"params": {"tone": 1}}}}}
    )
    assert team.codes() == []
    assert run_of(team).data == {"brand": "Dev", "tone": "warm", "tools": ["search", "web", "crm"]}
    assert run_of(team, context={"sms": True}).data["brand"] == "A"
    assert run_of(team, context={"sms": True}).data["tone"] == "warm"


def test_any_shared_file_takes_sections_and_their_rules_bind(repo):
    section = {"params": {"tone": "dry"}, "rules": {"tone": {"maxLength": 3}}, "files": {"brand": "b.md"}}
    repo.write(
        SOURCES
        | {"profiles/_shared/eu.yaml": {"agents": {"support": section}}, "profiles/_shared/b.md": "EU"}
    )
    repo.write({f"profiles/{agent}/eu.yaml": {"extends": "_shared/eu"} for agent in SECTIONS})
    assert run_of(repo, profile="eu").data == {"tone": "dry", "brand": "EU"}
    assert run_of(repo, "sales", profile="eu").data == {}
    repo.write({"profiles/support/eu.yaml": {"extends": "_shared/eu", "params": {"tone": "long"}}})
    assert repo.codes() == ["rule-violation"]


@pytest.mark.parametrize("path", [ACME, "profiles/_shared/unused.yaml"])
@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("params: {quota: 1}", "unknown-param"),
        ("params: {tone: 3}", "invalid-value"),
        ("params: {key: CANARY}", "plaintext-secret"),
        ("extends: base", "unknown-key"),
        ("default: true", "invalid-value"),
        ("remove: {tools: [wbe]}", "nothing-to-unset"),
        ("overlays: {gone: null}", "nothing-to-unset"),
        ("overlays: {o: {params: {tone: 3}}}", "invalid-value"),
        ("overlays: {o: {for: {company: nobody}, params: {tone: a}}}", None),
        ("experiments: {e: {variants: {v: {share: 101}}}}", "invalid-value"),
        ("environments: {prdo: {}}", "unknown-environment"),
        ("environments: {dev: {computed: {tone: {funtion: f}}}}", "unknown-key"),
        ("files: {tone: /prompts/companies/globex/x.md}", "isolation"),
    ],
)
def test_a_section_is_checked_against_its_agent_alone(repo, path, text, code):
    head = "default: true" if path == ACME else ""
    repo.write(SOURCES | {path: f"description: x\n{head}\nagents:\n  support:\n    {text}\n"})
    [(found, *place)] = faults(repo)
    assert found in ([code] if code else ["unknown-target", "isolation"])
    assert place == ["error", path, 5] and "CANARY" not in repo.run("validate").output


def test_what_the_common_part_gets_wrong(team):
    assert team.write({ACME: {"default": True, "params": {"barnd": "A"}}}).codes() == ["unknown-param"]
    assert team.write({ACME: {"default": True, "params": {"tone": "a"}}}).codes() == ["invalid-value"]
    team.write({ACME: "default: true\nremove: {tools: [wbe]}"})
    assert faults(team) == [("nothing-to-unset", "warning", ACME, 2)]
    assert run_of(team.write({ACME: "default: true\nremove: {tools: [web]}"})).data["tools"] == ["search"]
    assert team.codes() == []


def test_an_own_default_goes_first_and_should_extend_it(team):
    team.write({OWN: "default: true\nextends: base"})
    assert faults(team) == [("duplicate-default", "warning", OWN, 2)]
    assert run_of(team).data == BASE["params"] and run_of(team, "sales").data["brand"] == "Acme"
    team.write({OWN: {"default": True, "extends": ["base", SHARED], "params": {"brand": "Own"}}})
    assert team.codes() == [] and run_of(team).data == SUPPORT | {"brand": "Own"}


def test_an_agent_can_be_left_out(team):
    team.write({ACME: FILE | {"agents": {"support": {"default": False}}}})
    assert run_of(team).reason == "agent-default"
    assert team.write({OWN: {"default": True}}).codes() == []


def test_it_steps_in_for_an_own_default_that_is_switched_off(team):
    run = run_of(team.write({OWN: {"default": True, "active": False, "extends": SHARED}}))
    assert (run.data, run.profile.slug) == (SUPPORT, f"{SLUG}.shared")
    assert "Acme" in team.commit() + team.ok("log", "support", run.profile.slug)


def test_in_an_agent_without_a_default_it_stands_alone(team):
    team.write({"profiles/sales/base.yaml": {}}).commit()
    assert run_of(team, "sales").data == {"brand": "Acme", "tone": 3}
    assert run_of(team, "sales", company="globex").reason == "none"
    assert "Acme" in team.ok("log", "sales", SLUG)


def test_what_it_lacks_there_names_the_way_out(team):
    team.write({"profiles/sales/base.yaml": {"params": {"seats": 1}}})
    schema = {"properties": {"tone": {}, "quota": {}, "seats": {}}, "required": ["seats"]}
    assert team.write({"schemas/sales.schema.json": schema}).codes() == ["missing-param"]
    assert "`default: false` under `agents.sales`" in team.run("validate").output


def test_an_import_never_replaces_it(team):
    rows = team.root.parent / "rows.json"
    rows.write_text(team.ok("export", "support"))
    before = team.read(ACME)
    team.ok("import", rows, "--agent", "support", "--force")
    assert team.read(ACME) == before and run_of(team).data == SUPPORT


def test_an_unreadable_default_of_the_agent_is_the_only_fault(team):
    schema = SOURCES["schemas/support.schema.json"] | {"required": ["tools"]}
    team.write({"schemas/support.schema.json": schema, "profiles/support/base.yaml": "default: ["})
    assert {each["file"] for each in team.diagnostics()} == {"profiles/support/base.yaml"}


def test_a_users_profile_goes_on_top(team):
    team.ok("new", "support", "ann", "--company", "acme", "--user", "ann", "--default")
    run = run_of(team, user="ann")
    assert (run.reason, run.data) == ("user-default", SUPPORT)
    team.ok("new", "support", "default", "--company", "acme")
    assert team.codes() == [] and SHARED in team.read(OWN)
    assert run_of(team, user="ann").data == SUPPORT


@pytest.mark.parametrize(
    ("files", "code"),
    [
        ({ACME.replace("default", "second"): {"default": True}}, "duplicate-default"),
        ({ACME: {"default": True, "user": "ann"}}, "invalid-value"),
        ({ACME: {"default": True, "abstract": True}}, "invalid-value"),
        ({ACME: FILE | {"id": "base"}}, "duplicate-name"),
        ({ACME: FILE | {"extends": "base"}}, "unknown-parent"),
        ({"profiles/_shared/x.yaml": {"default": True, "company": "acme"}}, "invalid-value"),
        ({"profiles/support/x.yaml": {"extends": SLUG}}, "isolation"),
        ({"profiles/support/companies/globex/x.yaml": {"extends": SLUG}}, "isolation"),
        ({"profiles/support/x.yaml": {"agents": {"support": {}}}}, "unknown-key"),
    ],
)
def test_what_is_refused(team, files, code):
    assert set(team.write(files).codes()) == {code}


def test_its_secrets_reach_the_agents_that_declare_them(team, age_key):
    team.allow(age_key.public).encrypt("profiles/support/base.sops.yaml", {"key": "platform"})
    team.write({ACME: "params: {brand: Acme}\ndefault: true"})
    assert faults(team) == [("isolation", "error", ACME, 2)]
    team.ok("secrets", "set", ACME.replace(".yaml", ".sops.yaml"), "key", input="all")
    team.ok("secrets", "set", ACME.replace(".yaml", ".prod.sops.yaml"), "key", input="prod")
    assert [run_of(team, env=env).secret("key") for env in ("dev", "prod")] == ["all", "prod"]
    assert run_of(team, company="globex").secret("key") == "platform"
    assert secret_names(run_of(team, "sales")) == [] and "ENC[" not in team.read("dist/dev/sales.json")
    team.ok("secrets", "verify")


def test_its_secrets_in_an_agents_folder_are_sent_to_it(team):
    result = team.write({"profiles/support/companies/acme/default.sops.yaml": "{}"}).run("validate")
    assert "put the secrets beside profiles/_shared/companies/acme/default.yaml" in result.output


def test_no_bundle_holds_it_for_another_company_or_a_switched_off_one(team):
    team.ok("build", "--company", "globex", "--out", "one")
    team.ok("build", "--company", "acme", "--out", "own")
    assert "acme" not in team.read("one/dev/support.json").lower() and "Acme" in team.read(
        "own/dev/support.json"
    )
    team.write(
        {"profile-compiler.yaml": {"environments": ["dev", "prod"], "companies": {"acme": {"active": False}}}}
    )
    with pytest.raises(ProfileUnavailable):
        run_of(team)
    assert "Acme" not in team.read("dist/dev/support.json")


def test_every_command_knows_it(team):
    case = {"given": {"company": "acme"}, "expect": {"profile": SLUG, "data": {"tone": "warm"}}}
    team.write({"profiles/support/a.test.yaml": [case]}).commit("First")
    team.write({ACME: FILE | {"agents": SECTIONS | {"support": {"params": {"tone": "loud"}}}}}).commit(
        "Louder"
    )
    team.write({"profiles/support/base.yaml": BASE | {"append": {"tools": ["sql"]}}}).commit("Tool")
    team.write({ACME: FILE | {"agents": {"support": {"params": {"tone": "loud"}}}}}).commit("Sales only")
    line = team.read(ACME).splitlines().index('        "tone": "loud"') + 1
    assert f"{ACME}:{line}" in team.ok("explain", "support", SLUG, "tone")
    assert "loud" in team.run("test").output and "loud" in team.ok("export", "support")
    assert SLUG in team.ok("list", "support")
    change = team.ok("diff", "HEAD~3", "HEAD~2")
    assert "loud" in change and SLUG in change and "sales" not in change
    history = team.json("log", "support", SLUG)["commits"]
    assert [entry["subject"] for entry in history] == ["Tool", "Louder", "First"]
    assert team.json("log", "support", SHARED)["commits"] == history
    pages = WebClient(team).crawl()
    assert "loud" in WebClient(team).get("profile", agent="support", slug=SLUG).html and len(pages) > 5


def test_folding_the_stubs_into_it_changes_nothing(team):
    team.write(
        {
            f"profiles/{agent}/{SLUG}.yaml": {"default": True, "extends": ["base", SHARED]}
            for agent in SECTIONS
        }
    )
    team.write({ACME: {"params": FILE["params"]}}).commit()
    team.write({f"profiles/{agent}/{SLUG}.yaml": None for agent in SECTIONS})
    team.write({ACME: {"default": True, "params": FILE["params"]}}).commit()
    assert "No behaviour changes" in team.ok("diff", "HEAD~")
    assert len(team.json("log", "support", SLUG)["commits"]) == 1


def test_a_pack_may_know_other_agents(repo):
    pack = {"agents": {"support": {"params": {"tone": "dry", "theirs": 1}}, "theirs": {"params": {"x": 1}}}}
    repo.write(
        SOURCES | {"profiles/_packs/p/eu.yaml": pack, "profiles/support/eu.yaml": {"extends": "_packs/p/eu"}}
    )
    assert repo.json("resolve", "support", "eu")["data"] == {"tone": "dry"}
