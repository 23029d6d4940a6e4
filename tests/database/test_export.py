import json
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import example as also
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers.records import imported, refused, sibling_repo
from helpers.repository import Repo

OPEN = {"schemas/bot.schema.json": {"additionalProperties": True}}
TEXT = st.text(max_size=12)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=6,
)
TRICKY = [
    None,
    "",
    "null",
    "NULL",
    "007",
    "1e3",
    "true",
    "[1]",
    " a\n",
    1.0,
    -0.0,
    1e22,
    5e-324,
    0.1 + 0.2,
    10**40,
    {},
]


def export(repo, *arguments):
    return json.loads(repo.ok("export", *arguments))


def moved(repo, agent="bot", *options):
    copy = sibling_repo(repo, f"copy-of-{agent}")
    imported(copy, export(repo, agent, *options), agent=agent)
    return copy


def test_records_hold_resolved_values_in_the_tables_shape(repo):
    properties = {"n": {"description": "N"}, "m": {}, "tone": {"default": "calm"}}
    repo.write(
        {
            "profile-compiler.yaml": "companies: {acme: {id: A-1}}",
            "schemas/bot.schema.json": {"properties": properties},
            "profiles/bot/base.yaml": "{abstract: true, params: {n: 1, m: {a: 1}}, rules: {n: {minimum: 0}}}",
            "profiles/bot/companies/acme/p.yaml": "{extends: base, user: u, tags: t, params: {m: {b: 2}}}",
        }
    )
    (row,) = export(repo, "bot")
    params = row.pop("Params")
    assert row == {
        **dict.fromkeys(("ID", "Name"), "companies/acme/p"),
        "Description": None,
        "IsActive": True,
        "IsDefault": False,
        "Priority": 0,
        "CompanyID": "A-1",
        "UserID": "u",
        "Tags": '["t"]',
        "ExpirationDate": None,
    }
    assert [(p["Name"], p["Value"], p["Type"], p["Description"], p["ValidationRule"]) for p in params] == [
        ("tone", "calm", "string", None, None),
        ("n", "1", "number", "N", '{"minimum": 0}'),
        ("m", '{"a": 1, "b": 2}', "json", None, None),
    ]


# An import trims the other names, or refuses them.
PLAIN_NAMES = TEXT.map(lambda text: "".join(filter(str.isprintable, text)).strip()).filter(bool)


@settings(max_examples=40)
@given(st.dictionaries(PLAIN_NAMES, VALUES, max_size=5))
@also({f"v{index}": value for index, value in enumerate(TRICKY)})
def test_any_values_survive_export_and_import(params):
    with TemporaryDirectory() as folder:
        repo = Repo(Path(folder, "repo")).write(OPEN)
        escaped = json.dumps({"params": params}, ensure_ascii=False)
        text = "".join(c if c.isprintable() else f"\\U{ord(c):08x}" for c in escaped)
        repo.write({"profiles/bot/p.yaml": text.encode()})
        data = moved(repo).load("bot").resolve("p").data
    assert json.dumps(data, sort_keys=True) == json.dumps(params, sort_keys=True)


@pytest.mark.parametrize("agent", ["marketing", "reports", "sales"])
def test_the_example_gives_equal_records_after_a_round_trip(example, agent):
    def comparable(records):
        kept = {r["ID"]: r | {"Params": {p["Name"]: p for p in r["Params"]}} for r in records}
        for row in kept.values():
            row["Params"] = {
                n: p for n, p in row["Params"].items() if not p["IsEncrypted"] or p["SourceMetadata"]
            }
        return kept

    first = export(example, agent, "--env", "prod")
    assert first and comparable(export(moved(example, agent, "--env", "prod"), agent)) == comparable(first)


def test_importing_over_the_source_keeps_its_values_and_secrets(example):
    before = example.load("marketing", "prod").resolve("europe").with_secrets()
    assert (
        imported(example, export(example, "marketing", "--env", "prod"), "--force", agent="marketing")[
            "created"
        ]
        == []
    )
    assert example.load("marketing", "prod").resolve("europe").with_secrets() == before


def test_secrets_are_left_out_and_the_rest_is_said_on_standard_error(example):
    secret = example.load("marketing", "dev").resolve("europe").secret("mailerApiKey")
    result = example.run("export", "marketing")
    assert secret not in result.output and "ENC[" not in result.output
    rows = [p for r in json.loads(result.stdout) for p in r["Params"] if p["Name"] == "mailerApiKey"]
    assert {(p["Value"], p["Type"], p["IsEncrypted"]) for p in rows} == {(None, "secure", True)}
    for words in (
        "secret values: mailerApiKey",
        "overlays: holiday, sms",
        "experiments: ",
        "other than dev: prod",
    ):
        assert words in result.stderr


def test_nothing_is_said_when_nothing_is_lost(repo):
    repo.write(OPEN | {"profiles/bot/p.yaml": "params: {a: 1}"})
    assert repo.run("export", "bot").stderr == ""


def test_expressions_compute_the_same_after_a_round_trip(repo):
    nested = {"properties": {"max": {"type": "number"}}}
    properties = {
        "n": {"type": "integer"},
        "any": {},
        "limits": nested,
        "a": {"type": "integer"},
        "b": {},
        "c": {},
    }
    repo.write(
        {
            "schemas/bot.schema.json": {"properties": properties},
            "profiles/bot/_agent.yaml": "inputs: [topic]",
            "profiles/bot/p.yaml": """
                params: {n: 7, any: 3, limits: {max: 5}}
                computed:
                  a: params.n / 2 + params.any
                  b: params.limits.max / 2.0 + double(params.a % 4)
                  c: params.topic + "!"
                """,
        }
    )
    runs = [each.load("bot").resolve("p", data={"topic": "t"}).data for each in (repo, moved(repo))]
    assert runs[0] == runs[1] and [runs[1][name] for name in "abc"] == [6, 4.5, "t!"]


def test_rules_travel_with_what_they_refer_to(repo):
    repo.write(
        OPEN
        | {
            "schemas/_shared/max.json": {"$defs": {"s": {"maximum": 9}}},
            "profiles/bot/base.yaml": "{abstract: true, rules: {m.a: {$ref: '_shared/max.json#/$defs/s'}}}",
            "profiles/bot/p.yaml": "{extends: base, params: {m: {a: 1}}, rules: {m: {required: [a]}}}",
        }
    )
    (row,) = export(repo, "bot")
    assert json.loads(row["Params"][0]["ValidationRule"]) == {
        "allOf": [{"properties": {"a": {"maximum": 9}}}, {"required": ["a"]}]
    }
    row["Params"][0]["Value"] = '{"a": 10}'
    assert "rule-violation" in refused(sibling_repo(repo, "copy"), row)


def test_rules_that_cannot_travel_are_named(repo):
    profile = "{params: {t: []}, rules: {t: {$ref: _shared/tree.json}, absent: {minimum: 1}}}"
    repo.write(OPEN | {"schemas/_shared/tree.json": {"items": {"$ref": "#"}}, "profiles/bot/p.yaml": profile})
    assert repo.run("export", "bot").stderr.splitlines() == [
        "not exported: rules on parameters that have no value: absent",
        "not exported: rules that refer to themselves, or to too much: t",
    ]


def test_expiry_and_state_survive(repo):
    repo.write(OPEN | {"profiles/bot/p.yaml": "{expires: 2999-01-31, active: false, priority: -3}"})
    assert export(moved(repo), "bot") == export(repo, "bot")


def test_broken_sources_are_not_exported(repo):
    result = repo.write(OPEN | {"profiles/bot/p.yaml": "extends: nothing"}).run("export", "bot")
    assert (result.exit_code, result.stdout) == (1, "")


def test_a_company_that_travels_by_its_id_is_named(repo):
    settings = "companies: {acme: {id: c-1}, globex: {id: c-2}, initech: {}}"
    profiles = {f"profiles/bot/companies/{name}/p.yaml": "" for name in ("acme", "initech")}
    repo.write(OPEN | profiles | {"profile-compiler.yaml": settings})
    assert repo.run("export", "bot").stderr.splitlines() == [
        "not exported: the names of companies, whose records have only their ids: acme"
    ]


def test_it_names_each_thing_of_a_team_on_plans_that_records_cannot_hold(repo):
    repo.ok("init", "--template", "multi-tenant")
    omitted = repo.run("export", "support").stderr.replace("not exported: ", "").splitlines()
    assert set(omitted) > {
        "overlays: enterprise, outage, pro",
        "`append` and `remove`, whose lists are written whole: guardrails",
        "`files`, whose contents are written as values: prompts/support.md",
        "`x-template`: systemPrompt",
        "companies' labels: plan",
        "segments: early",
        "the agent's `context`: drill",
        "policies: privacy, starter",
        "settings: key_order, loaders",
    }
