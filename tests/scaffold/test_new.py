import pytest

SCHEMA = """
required: [region, limits, key]
properties:
  region: {description: "The market.\\nactive: false", enum: [EU, NA]}
  limits: {type: object, required: [daily]}
  tone: {type: string}
  key: {description: The mailer's key., type: string, x-secret: true}
"""


def files(repo):
    return {path: path.read_bytes() for path in repo.root.parent.rglob("*") if path.is_file()}


def test_the_file_lists_what_is_required_and_is_valid_once_filled_in(repo, age_key):
    repo.write({"schemas/a.schema.yaml": SCHEMA}).allow(age_key.public)
    assert repo.ok("new", "a", "first") == (
        "Wrote profiles/a/first.yaml\n"
        "Fill in: region, limits\n"
        "Set a secret: profile-compiler secrets set profiles/a/first.sops.yaml key\n"
    )
    text = repo.read("profiles/a/first.yaml")
    assert '  # The market. active: false (one of "EU", "NA")\n  # region:\n' in text
    assert "(map with daily)" in text and "The mailer's key." in text and "tone" not in text
    assert repo.codes() == ["missing-param"] * 3
    filled = text.replace("# region:", "region: EU").replace("# limits:", "limits: {daily: 1}")
    repo.write({"profiles/a/first.yaml": filled}).encrypt("profiles/a/first.sops.yaml", {"key": "k"})
    assert repo.load("a").resolve("first").data == {"region": "EU", "limits": {"daily": 1}}


def test_what_a_parent_gives_is_not_asked_for(example):
    made = example.json("new", "marketing", "asia", "--extends", "base")
    assert [lack["name"] for lack in made["required"]] == [
        "region",
        "currency",
        "timezone",
        "marketingBudget",
    ]
    assert example.json("new", "Marketing", "emea/uk", "--extends", "europe")["required"] == []


def test_what_only_one_environment_lacks_says_so(repo):
    repo.write(
        {
            "profile-compiler.yaml": "environments: [dev, prod]",
            "schemas/a.schema.yaml": SCHEMA,
            "profiles/a/base.yaml": "{abstract: true, environments: {dev: {params: {region: EU}}}}",
        }
    ).ok("new", "a", "x", "--extends", "base")
    assert "; needed in prod)\n  # region:" in repo.read("profiles/a/x.yaml")


def test_a_users_profile_goes_on_top_of_the_companys_default(example):
    acme_id = "6f9619ff-8b86-d011-b42d-00c04fc964ff"
    made = example.json("new", "marketing", "mine", "--company", acme_id, "--user", "007", "--default")
    assert (made["slug"], made["extends"]) == ("companies/acme/mine", ["companies/acme/default"])
    profiles = example.load("marketing", "prod")
    run = profiles.resolve(company="acme", user="007")
    assert run.reason == "user-default"
    assert run.data["brandName"] == profiles.resolve(company="acme").data["brandName"]
    assert "companies/acme/mine" not in [p.slug for p in profiles.available(company="acme", user="7")]


@pytest.mark.parametrize(("told", "parents"), [(["--extends", "base"], ["base"]), (["--no-extends"], [])])
def test_unless_told_otherwise(example, told, parents):
    assert example.json("new", "marketing", "companies/acme/x", "--user", "u-1", *told)["extends"] == parents


def test_a_new_company_is_listed_and_gets_its_default(example):
    before = example.read("profile-compiler.yaml")
    output = example.ok("new", "reports", "default", "--company", "initech", "--extends", "finance")
    assert "Listed the company initech in profile-compiler.yaml" in output
    assert example.read("profile-compiler.yaml") == before.replace("external_", "  initech: {}\nexternal_")
    assert "default: true" in example.read("profiles/reports/companies/initech/default.yaml")
    assert "unknown-company" not in example.codes()


def test_settings_that_list_no_companies_stay(repo):
    repo.write({"profile-compiler.yaml": "# none\n", "schemas/a.schema.yaml": "{}"})
    assert repo.json("new", "a", "x", "--company", "acme")["written"] == ["profiles/a/companies/acme/x.yaml"]
    assert repo.codes() == []


def test_only_what_the_file_does_not_list_is_a_warning(example):
    assert example.run("new", "marketing", "x", "--extends", "base").stderr == ""
    (warning,) = example.run("new", "marketing", "y").stderr.splitlines()
    assert warning.startswith("warning: the prompt reads `monthlyBudget`")


def test_an_inherited_global_secret_is_a_warning(example):
    result = example.run("new", "marketing", "eu", "--company", "acme", "--extends", "europe")
    assert result.exit_code == 0 and "inherits the global secret `mailerApiKey`" in result.stderr


@pytest.mark.parametrize(
    "broken", ["profile-compiler.yaml", "schemas/marketing.schema.json", "profiles/marketing/base.yaml"]
)
def test_it_works_when_the_repository_has_errors(example, broken):
    result = example.write({broken: "{["}).run("new", "marketing", "x", "--company", "c", "--extends", "base")
    assert result.exit_code == 0 and "profile-compiler validate" in result.stderr
    assert "extends: [base]" in example.read("profiles/marketing/companies/c/x.yaml")
    assert example.read(broken) == "{["


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        *(
            (["marketing", slug], "names a file")
            for slug in ("../x", "/x", "a//b", "x.yaml", "a\\b", "", "nul")
        ),
        *((["marketing", "x", "--company", name], "names a file") for name in ("..", "a/b", "", "a\nb")),
        (["../marketing", "x"], "there is no agent"),
        (["_shared", "x"], "there is no agent"),
        (["marketing", "x" * 300], "at most 200 bytes"),
        (["marketing", "europe"], "exists already"),
        (["marketing", "Europe"], "differs only by case"),
        (["marketing", "europe division"], "already has a profile with the name"),
        (["reports", "_agent"], "exists already"),
        (["marketing", "a/_agent"], "_agent.yaml belongs"),
        (["marketing", "_shared/x"], "neither an agent's"),
        (["marketing", "companies/x"], "not where a company's files belong"),
        (["marketing", "company/acme/x"], "not where a company's files belong"),
        (["marketing", "companies/acme/x", "--company", "globex"], "in the folder of `acme`"),
        (["marketing", "x", "--company", "ACME"], "differs only by case"),
        (["marketing", "x", "--user", " "], "must be one line"),
        (["marketing", "x", "--extends", "bse"], "did you mean `base`"),
        (["marketing", "x", "--extends", "x"], "circle"),
        (["marketing", "x", "--extends", "companies/acme/default"], "belongs to the company `acme`"),
        (["marketing", "x", "--company", "acme", "--default"], "two defaults"),
        (["marketing", "x", "--company", "new", "--extends", "nope"], "no profile `nope`"),
    ],
)
def test_a_wrong_request_writes_nothing(example, arguments, message):
    before = files(example)
    result = example.run("new", *arguments)
    assert result.exit_code == 1 and message in result.stderr
    assert files(example) == before


def test_a_yml_twin_an_ignored_path_and_a_link_are_refused(repo, tmp_path):
    repo.write(
        {
            "profile-compiler.yaml": "ignore: ['**/tasks.yaml']",
            "schemas/a.schema.yaml": "",
            "profiles/a/x.yml": "",
        }
    )
    (tmp_path / "outside").mkdir()
    (repo.root / "profiles/a/out").symlink_to(tmp_path / "outside")
    before = files(repo)
    assert "x.yml exists already" in repo.run("new", "a", "x").stderr
    assert "`ignore`" in repo.run("new", "a", "tasks").stderr
    assert "symbolic links" in repo.run("new", "a", "out/x").stderr
    assert files(repo) == before
