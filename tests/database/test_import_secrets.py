import json

import pytest

from helpers.records import imported, param, record, refused, run_import, snapshot

SECRET = "s3cr3t-Zq9"


@pytest.fixture
def with_key(repo, age_key):
    return repo.allow(age_key.public)


def assert_unseen(repo, output):
    assert SECRET not in output
    assert not any(SECRET.encode() in (content or b"") for content in snapshot(repo).values())


def test_secure_values_go_into_sops_files_with_only_a_public_key(with_key, monkeypatch):
    rows = [
        param("key", SECRET, "secure"),
        param("zip", "0123", IsEncrypted=1),
        param("pin", "007", "number", IsEncrypted=True),
        param("login", {"password": SECRET}, "json", IsEncrypted=True),
    ]
    with monkeypatch.context() as patch:
        patch.delenv("SOPS_AGE_KEY")
        result = run_import(with_key, [record("P", *rows), record("Own", rows[0], CompanyID="acme")])
    profiles = with_key.load("bot")
    assert_unseen(with_key, result.output)
    assert profiles.resolve("P").data == {}
    assert profiles.resolve("P").with_secrets() == {
        "key": SECRET,
        "zip": "0123",
        "pin": 7,
        "login": {"password": SECRET},
    }
    assert profiles.resolve("Own", company="acme").secret("key") == SECRET
    with_key.ok("secrets", "verify")


@pytest.mark.parametrize("options", [["--dry-run"], ["--dry-run", "--format", "json"]])
def test_a_dry_run_shows_no_secret(with_key, options):
    result = run_import(with_key, record("P", param("key", SECRET, "secure")), *options)
    assert "profiles/bot/p.sops.yaml" in result.stdout
    assert_unseen(with_key, result.output)


def test_with_no_sops_config_nothing_is_written(repo):
    output = refused(repo, [record("Plain"), record("P", param("key", SECRET, "secure"))])
    assert ".sops.yaml" in output
    assert_unseen(repo, output)


def test_secure_in_one_profile_is_secure_in_all(with_key):
    result = run_import(
        with_key, [record("A", param("key", SECRET)), record("B", param("key", "b", "secure"))]
    )
    assert with_key.load("bot").resolve("A").secret("key") == SECRET
    assert_unseen(with_key, result.output)


def test_the_schema_can_make_a_plain_row_secure(with_key):
    with_key.write({"schemas/bot.schema.json": {"properties": {"key": {"x-secret": True}, "plain": {}}}})
    result = run_import(with_key, record("A", param("key", SECRET)))
    assert with_key.load("bot").resolve("A").secret("key") == SECRET
    output = refused(with_key, record("B", param("plain", SECRET, "secure")))
    assert "x-secret" in output
    assert_unseen(with_key, result.output + output)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (param("key", SECRET, "number", IsEncrypted=1), "is not a number"),
        (param("key", f'{{"a": {SECRET}}}', "json", IsEncrypted=1), "not valid JSON"),
        (param("key", SECRET, "secrue"), "Type must be"),
        (param("key", "secure", SECRET), "Type must be"),
        (param("key", SECRET, IsEncrypted="yes"), "IsEncrypted must be"),
        (param("key", [SECRET], "secure"), "must be text"),
        (param("key", SECRET, "secure", ValidationRule={"pattern": "^sk-"}), "does not meet"),
        (param("key", SECRET, "secure", ValidationRule={"const": SECRET}), "repeats its Value"),
        (param("key", SECRET, "secure", Description=f"It is {SECRET}"), "repeats its Value"),
        (
            param("key", None, "secure", Source="computed", SourceMetadata={"expression": SECRET}),
            "be computed",
        ),
        (param("key_unencrypted", SECRET, "secure"), "does not encrypt"),
        (param("_company", SECRET, "secure"), "is reserved"),
    ],
)
def test_an_error_shows_no_secret(with_key, row, cause):
    output = refused(with_key, record("P", row))
    assert cause in output and 'record "P"' in output
    assert_unseen(with_key, output)


def test_broken_json_shows_no_secret(with_key):
    text = json.dumps(record("P", param("key", SECRET, "secure")))
    for broken in (text[:-3], text.replace(f'"{SECRET}"', SECRET)):
        assert_unseen(with_key, refused(with_key, broken))


def test_a_number_is_not_quietly_turned_into_text(with_key):
    records = [record("A", param("key", "5", "number")), record("B", param("key", SECRET, "secure"))]
    assert "one Type everywhere" in refused(with_key, records)


def test_a_secret_with_no_value_is_declared_and_reported(repo):
    report = imported(repo, record("P", param("key", None, "secure"), param("other", "", "secure")))
    assert report["notes"] == [
        "2 secrets came with no Value, to add with `secrets set`: key of p, other of p"
    ]
    assert json.loads(repo.read("schemas/bot.schema.json"))["properties"]["key"]["x-secret"] is True


def test_force_loses_no_secret_that_the_record_has_no_value_for(with_key):
    imported(with_key, record("P", param("a", "1", "secure"), param("b", "2", "secure")))
    imported(with_key, record("P", param("a", None, "secure")), "--force")
    assert with_key.load("bot").resolve("P").with_secrets() == {"a": "1", "b": "2"}
    assert "would lose b" in refused(with_key, record("P", param("a", "3", "secure")), "--force")
    imported(with_key, record("P", param("a", "3", "secure"), param("b", "4", "secure")), "--force")
    assert with_key.load("bot").resolve("P").with_secrets() == {"a": "3", "b": "4"}


def test_the_word_null_does_not_replace_a_secret(with_key):
    imported(with_key, record("P", param("key", SECRET, "secure")))
    imported(with_key, record("P", param("key", "NULL", "secure")), "--force")
    assert with_key.load("bot").resolve("P").secret("key") == SECRET
