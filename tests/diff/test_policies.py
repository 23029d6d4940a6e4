import pytest

from helpers.plans import SCHEMA, SETTINGS, with_plans
from helpers.two_customers import changes, edit, place

FILE = "profile-compiler.yaml"
POLICIES = """policies:
  starter:
    for: {labels: {plan: starter}}
    agents: [support, desk]
    rules:
      model: {$ref: small.json}
      tone: {}
      tools: {maxItems: 2}
"""


@pytest.fixture
def team(repo):
    desk = {"schemas/desk.schema.json": SCHEMA, "profiles/desk/base.yaml": "default: true"}
    with_plans(
        repo, {FILE: SETTINGS + POLICIES, "schemas/small.json": '{"enum": ["small"]}', **desk}
    ).commit()
    return repo


@pytest.mark.parametrize(
    ("old", "new", "summary", "at"),
    [
        (POLICIES, "", " is removed", "9 (removed)"),
        ("maxItems: 2", "maxItems: 3", ": rule for tools is loosened: maxItems 2 → 3", "15"),
        ("      tone: {}\n", "", ": rule for tone is loosened: no longer required", "14 (removed)"),
        ("[support, desk]", "[desk]", ' is loosened, in agents: ["desk", "support"] → ["desk"]', "11"),
        (
            "for: {labels: {plan: starter}}",
            "for: {labels: {plan: starter}, env: prod}",
            " is loosened, in for: labels.plan = starter → env = prod and labels.plan = starter",
            "10",
        ),
    ],
)
def test_a_policy_that_binds_less_is_marked_once_and_one_that_binds_more_is_not(team, old, new, summary, at):
    edit(team, FILE, old, new)
    (change,) = changes(team)
    assert (change["summary"], change["risky"]) == (f"policy starter{summary}", True)
    assert place(change) == f"{FILE}:{at}"
    assert "a safeguard is weakened" in team.ok("diff", "HEAD", "--format", "markdown")
    team.commit()
    team.write({FILE: SETTINGS + POLICIES})
    assert [change["risky"] for change in changes(team)] == [False]


def test_a_schema_that_a_policy_refers_to_counts(team):
    team.write({"schemas/small.json": '{"enum": ["small", "large"]}'})
    assert [(change["action"], place(change)) for change in changes(team)] == [
        ("loosened", "schemas/small.json:1")
    ]


def test_a_segment_that_shrinks_frees_a_company(team):
    edit(team, FILE, "for: {labels: {plan: starter}}", "for: {segment: bound}")
    edit(team, FILE, "segments:\n", "segments:\n  bound: {company: [globex, initech]}\n")
    team.commit()
    edit(team, FILE, "[globex, initech]", "[globex]")
    assert [(each["risky"], each["others"]) for each in changes(team, kind="policy")] == [(True, ["initech"])]


def test_a_move_says_which_policy_no_longer_binds(team):
    edit(team, FILE, "{plan: pro, region: us}", "{plan: starter}")
    edit(team, FILE, "7002, labels: {plan: starter}", "7002, labels: {plan: pro}")
    assert [change["summary"] for change in changes(team, kind="policy")] == [
        "policy starter no longer binds globex",
        "policy starter now binds initech",
    ]
