import pytest

from helpers.two_plans import FILES


@pytest.fixture
def team(repo):
    repo.write(FILES)
    return repo


def found(repo, *arguments, keys=("line", "companies")):
    matches = repo.json("find", *arguments)["matches"]
    return [tuple(match.get(key) for key in keys) for match in matches]


def test_a_value_from_a_plan_names_its_line_and_its_companies(team):
    assert team.ok("find", "model=large") == (
        'a: model: "large"\n'
        "  from        overlay big, at profiles/a/base.yaml:14\n"
        "  only        for labels.plan = big\n"
        "  in          dev, prod\n"
        "  profiles    base\n"
        "  companies   acme\n"
        "  on request  initech\n"
    )


def test_a_value_that_a_plan_always_replaces_is_not_served_on_that_plan(team):
    assert found(team, "model=small", keys=("file", "companies", "on_request")) == [
        ("schemas/a.schema.json", ["globex"], [])
    ]


def test_an_overlay_counts_until_it_has_expired(team):
    assert found(team, "model=old") == []
    assert found(team, "model=next", keys=("starts", "companies")) == [
        ("2999-01-01T00:00:00Z", ["acme", "globex"])
    ]


def test_environments_that_differ_are_told_apart(team):
    keys = ("value", "environments")
    assert found(team, "size", keys=keys) == [(12, ["dev"]), (30, ["prod"])]
    assert found(team, "size=30.0", "--env", "prod", keys=keys) == [(30, ["prod"])]


def test_a_value_is_looked_for_as_text_and_as_json(team):
    assert found(team, "code=1234", keys=("value",)) == [("1234",), (1234,)]
    assert found(team, 'code="1234"', keys=("value",)) == [("1234",)]


def test_an_item_is_found_by_its_key_at_the_line_that_added_it(team):
    assert found(team, "tools=sql") == [(15, ["acme", "initech"])]
    assert found(team, "tools=search") == [(5, ["acme", "globex", "initech"])]


def test_a_key_may_hold_a_dot(team):
    assert found(team, "limits.gpt-4.1=2", keys=("line",)) == [(6,)]


def test_what_is_worked_out_at_run_time_is_listed_as_not_searched(team):
    text = team.ok("find", "budget=7")
    assert text.startswith("Nobody is served that.\n\nThese get their value at run time")
    assert "<computed: params.size * 2.0>" in text


def test_a_secret_is_found_but_its_value_cannot_be_searched(team, age_key):
    team.allow(age_key.public)
    team.ok("secrets", "set", "profiles/a/base.sops.yaml", "token", input="canary-value")
    assert found(team, "token", keys=("source", "file")) == [("secret", "profiles/a/base.sops.yaml")]
    refusal = team.run("find", "token=canary-value")
    assert refusal.exit_code == 1
    assert "cannot be searched" in refusal.output
    assert "canary" not in refusal.output


def test_a_hidden_part_of_a_value_matches_no_guess(team):
    team.write({"profiles/a/other.yaml": "params: {limits: {password: hunter2}}"})
    assert found(team, "limits.password=hunter2") == []
    assert found(team, 'limits={"password": "hunter2"}') == []
    assert "hunter2" not in team.ok("find", "limits")


def test_a_misspelt_parameter_gets_a_guess(team):
    assert "did you mean `model`?" in team.run("find", "modle=large").output


def test_sources_with_errors_are_refused(team):
    team.write({"profiles/a/other.yaml": "params: {size: many}"})
    assert team.run("find", "model").exit_code == 1
