import pytest

from helpers.two_plans import FILES


@pytest.fixture
def team(repo):
    repo.write(FILES)
    return repo


def differences(repo, *arguments):
    rows = repo.json("compare", "a", *arguments)["rows"]
    return {
        row["path"]: [cell and cell.get("value") for cell in row["cells"]] for row in rows if row["differs"]
    }


def test_two_companies_side_by_side_with_the_differences_first(team):
    assert team.ok("compare", "a", "--company", "acme", "--company", "globex") == (
        "profile         base                                   base\n"
        "company         acme                                   globex\n"
        "environment     dev                                    dev\n"
        "overlays        big                                    -\n"
        "\n"
        "DIFFERENT\n"
        'model           "large"                                "small"\n'
        'tools           [{"name": "search"}, {"name": "sql"}]  [{"name": "search"}]\n'
        "\n"
        "SAME\n"
        "size            12                                     12\n"
        'code            "1234"                                 "1234"\n'
        "budget          24.0                                   24.0\n"
        "limits.rate     1                                      1\n"
        "limits.gpt-4.1  2                                      2\n"
        "\n"
        "2 of 7 values differ.\n"
    )


def test_one_formula_is_compared_by_what_it_gives(team):
    assert differences(team, "base") == {"size": [12, 30], "budget": [24, 60]}


def test_text_and_a_number_differ(team):
    assert differences(team, "--company", "acme", "--company", "initech")["code"] == ["1234", 1234]


def test_the_time_decides_which_overlays_apply(team):
    arguments = ("--company", "acme", "--company", "globex", "--now", "3000-01-01")
    assert "model" not in differences(team, *arguments)


def test_with_nothing_named_it_takes_the_profiles_for_everyone(team):
    team.write({"profiles/a/another.yaml": "{extends: base, active: false}"})
    columns = team.json("compare", "a")["columns"]
    assert [(each["profile"], each["served"]) for each in columns] == [("base", True), ("another", False)]


def test_the_order_of_keys_counts_where_it_is_kept(team):
    team.write(
        {"profiles/a/b.yaml": "{extends: base, unset: [limits], params: {limits: {gpt-4.1: 2, rate: 1}}}"}
    )
    assert differences(team, "base", "b") == {"limits": [["rate", "gpt-4.1"], ["gpt-4.1", "rate"]]}
    team.write({"profile-compiler.yaml": team.read("profile-compiler.yaml").replace("written", "sorted")})
    assert differences(team, "base", "b") == {}


def test_long_texts_are_shown_where_they_differ(team):
    start = "Be kind. " * 30
    team.write({f"profiles/a/{end}.yaml": {"params": {"region": start + end}} for end in ("north", "south")})
    [line] = (each for each in team.ok("compare", "a", "north", "south").splitlines() if "region" in each)
    assert line.split() == ["region", "…", "Be", "kind.", 'north"', "…", "Be", "kind.", 'south"']


def test_records_are_compared_by_their_fields_and_secrets_by_what_is_stored(team, age_key):
    team.allow(age_key.public)
    fields = {"region": "Region", "token": "Key"}
    sources = {name: {"integration": "CRM", "field": field} for name, field in fields.items()}
    team.write({"profiles/a/crm.yaml": {"integrations": sources}})
    for company in ("acme", "globex", "initech"):
        team.write(
            {f"profiles/_integrations/companies/{company}/CRM.yaml": {"fields": {"Region": company[:2]}}}
        )
        team.ok(
            "secrets",
            "set",
            f"profiles/_integrations/companies/{company}/CRM.sops.yaml",
            "Key",
            input="canary-value",
        )
    arguments = ("crm", "--company", "acme", "--company", "globex")
    assert differences(team, *arguments) == {"region": ["ac", "gl"], "token": [None, None]}
    assert differences(team, "crm", "--company", "acme") == {}
    assert "canary" not in team.ok("compare", "a", *arguments)


def test_hidden_values_are_told_apart_but_not_shown(team):
    for name in ("one", "two"):
        team.write({f"profiles/a/{name}.yaml": {"params": {"limits": {"password": f"canary-{name}"}}}})
    assert differences(team, "one", "two") == {"limits.password": ["<hidden>", "<hidden>"]}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--company", "Acme"], "did you mean `acme`?"),
        (["--company", "hooli"], "switched off"),
        (["bsae", "base"], "did you mean `base`?"),
        (["companies/initech/own", "--company", "acme"], "there is no profile"),
        (["--env", "prd"], "there is no environment `prd`"),
    ],
)
def test_a_request_that_cannot_be_served_says_why(team, arguments, message):
    result = team.run("compare", "a", *arguments)
    assert (result.exit_code, message in result.output) == (1, True), result.output
