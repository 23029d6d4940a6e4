"""What an import writes, and when it writes nothing."""

import json

import pytest

from helpers.records import GUID, imported, lookup, param, record, refused, run_import, snapshot
from profile_loader import ProfileNotFound

RECORDS = [
    record(
        "Nordics",
        param("country", "NO", Description="Where to sell."),
        param("budget", "800000", "number", ValidationRule='{"minimum": 0}'),
        param("laws", '{"GDPR": true}', "json"),
        IsDefault=1,
    ),
    record("CRM", lookup("key", "Pipes", "Token", "secure"), lookup("url", "Pipes", "Host"), CompanyID=GUID),
    record("Mine", param("charts", "true", "boolean"), UserID="u-123", IsDefault=True),
]


def test_an_empty_folder_becomes_a_repository_that_serves_each_caller(repo):
    assert run_import(repo, RECORDS).stdout.splitlines() == [
        "created profile-compiler.yaml",
        f"created profiles/bot/companies/{GUID}/crm.yaml",
        "created profiles/bot/nordics.yaml",
        "created profiles/bot/users/u-123/mine.yaml",
        "created schemas/bot.schema.json",
        "note: Pipes has no record in git, so the application must supply it; its public fields are Host",
        "imported 3 profiles into bot",
    ]
    assert repo.diagnostics() == []
    profiles = repo.load("bot", integrations=lambda company, name, field: f"{name}.{field}")
    assert profiles.resolve().data == {"country": "NO", "budget": 800000, "laws": {"GDPR": True}}
    assert profiles.resolve(user="u-123").data == {"charts": True}
    run = profiles.resolve("CRM", company=GUID)
    assert (run.data, run.secret("key")) == ({"url": "Pipes.Host"}, "Pipes.Token")
    with pytest.raises(ProfileNotFound):
        profiles.resolve("CRM", company="other")


def test_the_new_schema_has_types_and_descriptions_and_requires_nothing(repo):
    imported(repo, RECORDS)
    schema = json.loads(repo.read("schemas/bot.schema.json"))
    assert "required" not in schema
    assert schema["properties"] == {
        "country": {"description": "Where to sell.", "type": "string"},
        "budget": {"type": "number"},
        "laws": {"type": "object"},
        "key": {"type": "string", "x-secret": True},
        "url": {"type": "string"},
        "charts": {"type": "boolean"},
    }


def test_a_validation_rule_binds_that_profile_and_its_heirs_only(repo):
    imported(repo, RECORDS)
    repo.write({"profiles/bot/free.yaml": "params: {budget: -1}"})
    assert repo.codes() == []
    repo.write({"profiles/bot/heir.yaml": "{extends: nordics, params: {budget: -1}}"})
    assert repo.codes() == ["rule-violation"]


def test_no_live_records_write_nothing(repo):
    assert run_import(repo, []).stdout == "imported 0 profiles into bot\n"
    assert snapshot(repo) == {}


@pytest.mark.parametrize(
    ("records", "words"),
    [
        (
            [record("A", IsDefault=1), record("B", IsDefault=1)],
            ["duplicate-default", '2 "B": ', 'see record 1 "A"'],
        ),
        ([record("Same"), record("SAME")], ["duplicate-name", 'record 1 "Same"', 'record 2 "SAME"']),
        (
            record("A", param("n", "-1", "number", ValidationRule={"minimum": 0})),
            ["rule-violation", 'record "A", parameter "n": n must be at least 0'],
        ),
        (record("A", param("n", "1", ValidationRule={"type": "text"})), ['record "A", parameter "n"']),
        (
            record("A", param("n", Source="computed", SourceMetadata={"expression": "a ? b"})),
            ["invalid-expression", 'record "A", parameter "n"'],
        ),
    ],
)
def test_what_the_compiler_refuses_names_the_record(repo, records, words):
    output = refused(repo, records)
    assert all(word in output for word in words), output


def test_an_existing_schema_judges_the_records_and_is_left_alone(repo):
    repo.write({"schemas/bot.schema.yaml": "properties: {n: {type: integer}}"})
    assert 'parameter "n": n must be' in refused(repo, record("P", param("n", "5")))
    assert "does not declare `m`" in refused(repo, record("P", param("m", "5")))
    assert imported(repo, record("P", param("n", "5", "number")), agent="BOT")["created"] == [
        "profiles/bot/p.yaml"
    ]
    repo.write({"schemas/bot.schema.yaml": "properties: ["})
    assert "mend these first" in refused(repo, record("Q"))


def test_an_old_error_elsewhere_does_not_block_the_import(repo):
    repo.write({"schemas/bot.schema.json": {}, "profiles/bot/old.yaml": "extends: nothing"})
    assert imported(repo, record("P"))["created"] == ["profiles/bot/p.yaml"]


def test_dry_run_writes_nothing_and_lists_the_same_files(repo):
    planned = imported(repo, RECORDS, "--dry-run")
    assert snapshot(repo) == {}
    assert imported(repo, RECORDS) == planned | {"dry_run": False}


def test_overwriting_needs_force(repo):
    imported(repo, record("P", param("x", "old")))
    output = refused(repo, [record("New"), record("P", param("x", "new"))])
    assert "profiles/bot/p.yaml" in output and "--force" in output
    assert imported(repo, record("P", param("x", "new")), "--force")["changed"] == ["profiles/bot/p.yaml"]
    assert repo.load("bot").resolve("P").data == {"x": "new"}


def test_a_failed_write_leaves_nothing(repo):
    (repo.root / "schemas/bot.schema.json").mkdir(parents=True)
    before = snapshot(repo)
    assert run_import(repo, RECORDS).exit_code == 2
    assert snapshot(repo) == before


def test_settings_keep_their_comments(repo):
    text = (
        "# Ours\nexternal_integrations:  # by the app\n  pipes: {public: [Id]}  # CRM\n\nignore: []  # none\n"
    )
    repo.write({"profile-compiler.yml": text})
    imported(repo, record("P", lookup("url", "Pipes", "Host")))
    assert repo.read("profile-compiler.yml") == text.replace("[Id]", "[Id, Host]")


def test_an_integration_with_records_in_git_is_not_made_external(repo):
    repo.write({"profiles/_integrations/companies/acme/pipes.yaml": "fields: {Host: h}"})
    imported(repo, record("P", lookup("url", "Pipes", "Host")))
    assert repo.load("bot").resolve("P", company="acme").data == {"url": "h"}
    assert not (repo.root / "profile-compiler.yaml").exists()


def test_a_secret_field_is_never_made_public(repo):
    imported(repo, record("P", lookup("key", "Pipes", "Token", "secure")))
    assert "unmarked-secret" in refused(repo, record("Q", lookup("t", "Pipes", "Token")), agent="other")


def test_what_a_forced_import_drops_is_named(repo):
    old = "{extends: base, environments: {dev: {params: {x: dev}}}}"
    repo.write({"profile-compiler.yaml": "environments: [dev]"})
    imported(repo, record("Base", param("x", "v")))
    repo.write({"profiles/bot/p.yaml": old})
    assert imported(repo, record("P", param("x", "new")), "--force", "--dry-run")["notes"] == [
        "records cannot hold `extends`, so it is dropped from p",
        "records cannot hold `environments`, so it is dropped from p",
    ]
