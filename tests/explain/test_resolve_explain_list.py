"""resolve, explain and list, on the example."""

import re

import pytest

from profile_loader import load


@pytest.mark.parametrize(
    "caller",
    [
        {},
        {"company": "acme"},
        {"company": "globex", "user": "u-1"},
        {"user": "u-9", "now": "2030-12-26T23:00"},
    ],
)
def test_resolve_gives_what_the_loader_gives(example, caller):
    flags = [part for name, value in caller.items() for part in (f"--{name}", value)]
    shown = example.json("resolve", "marketing", "--env", "prod", "--data", '{"topic": "x"}', *flags)
    example.ok("build")
    run = load(example.root / "dist/prod/marketing.json").resolve(data={"topic": "x"}, **caller)
    assert list(shown) == ["profile", "reason", "data", "secrets"]
    assert (shown["profile"]["version"], shown["reason"], shown["data"]) == (
        run.profile.version,
        run.reason,
        run.data,
    )
    assert set(shown["secrets"]) == run.with_secrets().keys() - run.data.keys()


@pytest.mark.parametrize("output_format", ["text", "json"])
def test_a_secret_in_the_callers_data_is_masked(example, output_format):
    output = example.ok(
        "resolve", "marketing", "--data", '{"mailerApiKey": "MARKER"}', "--format", output_format
    )
    assert "mailerApiKey" in output
    assert "MARKER" not in output


def test_resolve_needs_no_application(example):
    assert (
        example.json("resolve", "reports", "finance")["data"]["fiscalQuarter"]
        == "<from the function fiscal_quarter>"
    )
    assert (
        example.json("resolve", "sales", "--company", "acme")["data"]["hubspotPortal"]
        == "<from HubSpot.PortalID>"
    )


def test_another_agents_errors_do_not_stop_resolve(example):
    example.write({"profiles/sales/broken.yaml": "[", "schemas/reports.schema.json": "{"})
    assert example.json("resolve", "marketing")["reason"] == "agent-default"
    assert example.json("resolve", "sales")["diagnostics"][0]["code"] == "yaml-syntax"


def test_explain_points_at_the_lines_that_hold_each_value(example):
    explained = example.json("explain", "marketing", "Globex", "--env", "prod")
    values = {value["path"]: value for value in explained["values"]}
    for path, value in values.items():
        for origin in (value, *value["overrides"]):
            assert path.split(".")[-1] in example.read(origin["file"]).splitlines()[origin["line"] - 1] or (
                origin["source"] == "default"
            )
    assert [origin["value"] for origin in values["targetAudience"]["overrides"]] == [
        ["B2B", "Enterprise"],
        ["B2B"],
    ]
    assert [
        origin["source"] for origin in (values["mailerApiKey"], *values["mailerApiKey"]["overrides"])
    ] == [
        "unset",
        "secret",
        "secret",
    ]
    assert (
        explained["version"]
        == example.json("resolve", "marketing", "--company", "globex", "--env", "prod")["profile"]["version"]
    )


@pytest.mark.parametrize(
    ("arguments", "row"),
    [
        (["europe", "--now", "2030-12-02"], "overlay holiday yes it is within its dates"),
        (["europe", "--now", "2031-01-01"], "overlay holiday no it expired on 2030-12-26"),
        (["europe", "--context", '{"channel": "sms"}'], 'overlay sms yes `context.channel == "sms"` holds'),
        (["Acme"], "overlay holiday no everything that it changes is set after it"),
        (["Acme"], "default north-america no a narrower default comes first"),
        (["quiet"], "overlay sms no quiet opts out of it"),
        (["north-america"], "experiment playful-tone no the run has no user, company or unit"),
        (["north-america", "--user", "u-1"], "experiment playful-tone yes u-1 is in `playful`"),
        (["base"], "monthlyBudget <computed: params.marketingBudget / 12.0>"),
    ],
)
def test_explain_says_why(example, arguments, row):
    example.write({"profiles/marketing/quiet.yaml": "extends: europe\noverlays: {sms: null}"})
    assert row in re.sub(" +", " ", example.ok("explain", "marketing", *arguments))


def test_list_shows_agents_and_profiles_by_priority(example):
    assert [(agent["name"], agent["profiles"]) for agent in example.json("list")["agents"]] == [
        ("marketing", 4),
        ("reports", 4),
        ("sales", 2),
        ("summarizer", 1),
        ("support", 2),
    ]
    slugs = [line.split()[0] for line in example.ok("list", "marketing").splitlines()]
    assert slugs == [
        "SLUG",
        "north-america",
        "europe",
        "companies/acme/default",
        "companies/globex/default",
        "base",
    ]


@pytest.mark.parametrize("edit", ["append: {tools.allowed: [sql]}", "remove: {tools.allowed: [web]}"])
def test_resolve_names_who_last_edited_a_list_inside_a_map(repo, edit):
    repo.write(
        {
            "schemas/a.schema.yaml": "properties: {tools: {}}",
            "profiles/a/base.yaml": "params: {tools: {allowed: [web]}}",
            "profiles/a/child.yaml": f"extends: base\n{edit}",
        }
    )
    rows = [line.split()[:2] for line in repo.ok("resolve", "a", "child").splitlines()]
    assert ["tools", "child"] in rows
