import pytest

from helpers.in_memory import project_of
from profile_compiler.project.compilation import compile_all
from profile_compiler.project.edits import SMALL, Edits

SCHEMA = {
    "properties": {
        "model": {"type": ["string", "null"], "default": "small"},
        "guardrails": {"type": "array"},
        "limits": {"type": "object", "default": {"rate": 1}},
        "apiKey": {"type": "string", "x-secret": True},
    }
}
COMPANIES = {"acme": {"labels": {"plan": "enterprise"}}, "globex": {"labels": {"plan": "starter"}}}
STARTER = {"for": {"labels": {"plan": "starter"}}, "rules": {"model": {"enum": ["small"]}}}
GUARDRAILS = {"rules": {"guardrails": {"contains": {"const": "no-pii"}}}}
BASE, GLOBEX = "profiles/support/base.yaml", "profiles/support/companies/globex/own.yaml"
LARGE = {"params": {"model": "large"}}


def sources(files=(), base=(), companies=COMPANIES, **policies):
    return {
        "profile-compiler.yaml": {"companies": companies, "policies": policies},
        "schemas/support.schema.json": SCHEMA,
        BASE: {"default": True, "params": {"guardrails": ["no-pii"]}, **dict(base)},
        **dict(files),
    }


def found(*arguments, **keys):
    return compile_all(project_of(sources(*arguments, **keys))).diagnostics


def verdicts(*arguments, **keys):
    return [(each.severity, each.code, each.file) for each in found(*arguments, **keys)]


@pytest.mark.parametrize(
    "own",
    [
        {},
        {"params": {"guardrails": []}},
        {"extends": "base", "unset": ["guardrails"]},
        {"extends": "base", "remove": {"guardrails": ["no-pii"]}},
        {"extends": "base", "computed": {"guardrails": "context.guardrails"}},
        {"extends": "base", "overlays": {"o": {"when": "context.x == 1", "params": {"guardrails": []}}}},
        {"extends": "base", "experiments": {"e": {"v": {"share": 1, "unset": ["guardrails"]}}}},
    ],
    ids=str,
)
def test_a_company_cannot_escape(own):
    assert verdicts({GLOBEX: own}, guardrails=GUARDRAILS) == [("error", "rule-violation", GLOBEX)]


@pytest.mark.parametrize("own", [{"params": {"model": None}}, {"overlays": {"o": {"when": "true", **LARGE}}}])
def test_nor_from_a_policy_for_some_of_its_runs(own):
    policy = {"for": {"context": {"channel": "sms"}}, "rules": {"model": {"pattern": "^small$"}}}
    assert verdicts({GLOBEX: own}, sms=policy) == [("error", "rule-violation", GLOBEX)]


def test_nor_by_more_layers_than_can_be_proven():
    overlays = {f"o{n}": {"for": {"context": {f"k{n}": 1}}, "append": {"guardrails": [n]}} for n in range(13)}
    policy = {"rules": {"guardrails": {"maxItems": 20}}}
    assert verdicts({GLOBEX: {"extends": "base", "overlays": overlays}}, few=policy) == [
        ("error", "unproven", GLOBEX)
    ]
    assert verdicts(base={"overlays": overlays}, few=policy) == [("warning", "unproven", BASE)]


def test_a_rule_on_a_map_binds_the_keys_that_it_names():
    policy = {"rules": {"limits": {"properties": {"rate": {"maximum": 1}, "burst": {"maximum": 1}}}}}
    assert verdicts(rate=policy) == []
    assert verdicts({GLOBEX: {"unset": ["limits.rate"]}}, rate=policy) == [
        ("error", "rule-violation", GLOBEX)
    ]


def test_it_binds_a_global_profile_that_a_matching_caller_can_ask_for():
    [fault] = found({"profiles/support/big.yaml": LARGE}, starter=STARTER)
    assert fault.message == (
        'model must be "small", not "large", under the policy `starter`; it hits a run with company `globex`'
    )


@pytest.mark.parametrize(
    "files",
    [
        {"profiles/support/companies/acme/own.yaml": LARGE},
        {"profiles/support/big.yaml": {"abstract": True, **LARGE}},
        {GLOBEX: {"active": False, **LARGE}},
        {"profiles/support/big.yaml": {"overlays": {"o": {"for": {"company": "acme"}, **LARGE}}}},
    ],
    ids=str,
)
def test_it_leaves_alone_what_no_matching_caller_is_served(files):
    assert verdicts(files, starter=STARTER) == []


def test_a_company_that_is_switched_off_has_no_callers():
    companies = COMPANIES | {"globex": {"active": False, **COMPANIES["globex"]}}
    assert verdicts(base=LARGE, companies=companies, starter=STARTER) == []


def test_it_binds_the_agents_own_overlays():
    path = "profiles/support/_agent.yaml"
    assert verdicts({path: {"overlays": {"outage": LARGE}}}, starter=STARTER) == [
        ("error", "rule-violation", path)
    ]


def test_the_platforms_when_may_keep_a_plan_out():
    overlays = {"o": {"when": 'company == "acme"', **LARGE}}
    assert verdicts({GLOBEX: {"extends": "base"}}, {"overlays": overlays}, starter=STARTER) == [
        ("warning", "rule-violation", BASE)
    ]


def test_one_line_that_hits_many_companies_is_one_error():
    companies = {f"c{n}": COMPANIES["globex"] for n in range(5)}
    files = {f"profiles/support/companies/{name}/own.yaml": {"extends": "base"} for name in companies}
    [fault] = found(files, LARGE, companies, starter=STARTER)
    assert len(fault.profiles) == 6


SALES = {"schemas/sales.schema.json": {"properties": {"model": {}}}, "profiles/sales/base.yaml": LARGE}


def test_an_agent_that_does_not_declare_the_parameter_is_skipped():
    assert verdicts(SALES, guardrails=GUARDRAILS) == []


def test_agents_narrows_it():
    assert verdicts(SALES, starter=STARTER) == [("error", "rule-violation", "profiles/sales/base.yaml")]
    assert verdicts(SALES, starter=STARTER | {"agents": "support"}) == []


@pytest.mark.parametrize(
    ("policy", "code", "hint"),
    [
        ({"rules": {"modle": {}}}, "unknown-param", "did you mean `model`?"),
        ({"rules": {"model.size": {}}}, "unknown-param", None),
        (STARTER | {"agents": ["suport"]}, "unknown-target", "did you mean `support`?"),
        (STARTER | {"for": {"company": "acmee"}}, "unknown-target", "did you mean `acme`?"),
        ({"rules": {"model": {"type": "strin"}}}, "invalid-schema", ...),
        ({"for": {"company": "acme"}}, "missing-key", ...),
        (STARTER | {"agents": []}, "invalid-value", ...),
        ({"rules": {"apiKey": {"const": "hunter2"}}}, "plaintext-secret", ...),
    ],
    ids=str,
)
def test_a_fault_in_a_policy_is_reported_in_the_settings(policy, code, hint):
    [fault] = found(p=policy)
    assert (fault.severity, fault.code, fault.file) == ("error", code, "profile-compiler.yaml")
    assert hint in (fault.hint, ...)
    assert "hunter2" not in f"{fault.message}{fault.source}"


def test_a_ruled_secret_must_be_there_for_every_run():
    policy = {"rules": {"apiKey": {}}}
    assert verdicts(keyed=policy) == [("error", "rule-violation", BASE)]
    files = sources(keyed=policy)
    files["profile-compiler.yaml"]["external_integrations"] = {"vault": {}}
    for is_optional in (False, True):
        files[BASE]["integrations"] = {
            "apiKey": {"integration": "vault", "field": "k", "optional": is_optional}
        }
        assert compile_all(project_of(files)).fails() == is_optional


MANY = {f"c{n}": COMPANIES["acme"] for n in range(SMALL + 1)} | COMPANIES
OWN = {f"profiles/support/companies/{name}/own.yaml": {"extends": "base"} for name in MANY}
BY_REFERENCE = {"for": STARTER["for"], "rules": {"model": {"$ref": "cheap.json"}}}


def large(companies=MANY):
    files = OWN | {"profiles/support/companies/c7/own.yaml": LARGE, "schemas/cheap.json": {"const": "small"}}
    return sources(files, companies=companies, starter=BY_REFERENCE)


@pytest.mark.parametrize(
    "edit",
    [
        {GLOBEX: LARGE},
        {BASE: {"default": True, "overlays": {"o": {"share": 1, **LARGE}}}},
        {"profile-compiler.yaml": large(MANY | {"c7": COMPANIES["globex"]})["profile-compiler.yaml"]},
        {"schemas/cheap.json": {"const": "tiny"}},
    ],
    ids=lambda edit: next(iter(edit)),
)
def test_the_part_that_an_edit_reaches_has_the_faults_of_the_whole(edit):
    before = project_of(large())
    changed = project_of(edit).tree
    after = before.after({path: changed.read(path) for path in edit})
    whole = {problem.identity for problem in after.agent("support").problems}
    assert whole
    assert {problem.identity for problem in Edits(before, after).new_problems(["support"])} == whole


@pytest.mark.parametrize("unit", ["user", "company", "context.session"])
def test_a_switch_at_share_0_is_held_to_the_policies_ahead(unit):
    agent, own = "profiles/support/_agent.yaml", {GLOBEX: {"extends": "base", "params": {"model": "small"}}}
    switch = {"share": 0, "unit": unit, **LARGE}
    files = own | {agent: {"overlays": {"outage": switch}}}
    assert verdicts(files, starter=STARTER) == [("warning", "rule-violation", agent)]
    files = own | {agent: {"overlays": {"outage": switch | {"for": {"company": "acme"}}}}}
    assert verdicts(files, starter=STARTER) == []


def test_a_secret_that_a_policy_wants_is_not_asked_for_in_plaintext():
    [fault] = found(keyed={"rules": {"apiKey": {"minLength": 3}}})
    assert "secrets set" in fault.hint
