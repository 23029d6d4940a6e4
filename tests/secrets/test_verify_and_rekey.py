import json
import re

import pytest
import yaml

from helpers.repository import new_age_key
from helpers.secrets_files import (
    ACME,
    BASE,
    FOREIGN_HOST,
    FOREIGN_KEY,
    GLOBEX,
    MARKER,
    add_metadata,
    edit,
    encrypt_yaml,
    line_of,
    plaintext,
    snapshot,
    sops_decrypt,
    watch_sops,
    with_secrets_agent,
)

CONTENTS = {
    BASE: {"apiKey": MARKER, "token": "0123"},
    ACME: {"_company": "acme", "apiKey": MARKER},
    GLOBEX: {"_company": "globex", "apiKey": MARKER},
}


def fill(repo):
    for path, entries in CONTENTS.items():
        repo.encrypt(path, entries)
    return repo


@pytest.fixture
def with_key(repo, age_key):
    return fill(with_secrets_agent(repo, age_key.public))


def report(repo, *arguments, exit_code=0):
    result = repo.run("secrets", *arguments, "--format", "json")
    assert result.exit_code == exit_code, result.output
    assert MARKER not in result.output
    return json.loads(result.stdout)


def statuses(repo, *arguments, exit_code=0):
    return {file["file"]: file["status"] for file in report(repo, *arguments, exit_code=exit_code)["files"]}


def damage(repo):
    edit(repo, BASE, line_of(repo, BASE, "token"), "")


def use_rule(repo, **rule):
    repo.write({".sops.yaml": {"creation_rules": [rule]}})


def opens_with_old_data_key(old_text, new_text):
    """Whether someone who kept the old file can read the new one, by putting its wrapped keys back."""
    wrapped = re.compile(r"(?s)\nsops:\n.*?\n    lastmodified")
    spliced = wrapped.sub(lambda _: wrapped.search(old_text)[0], new_text)
    return sops_decrypt(spliced.encode()).returncode == 0


def test_verify_passes_sound_files(with_key):
    assert statuses(with_key, "verify") == dict.fromkeys(CONTENTS, "ok")
    assert "3 secrets files" in with_key.ok("secrets", "verify")


def test_a_repository_without_secrets_needs_no_sops(repo, monkeypatch):
    with_secrets_agent(repo).write({".sops.yaml": None})
    monkeypatch.setenv("PATH", "")
    assert statuses(repo, "verify") == statuses(repo, "rekey") == {}


def test_verify_tells_a_missing_key_from_damage(with_key, age_key):
    theirs = {"path_regex": "/globex/", "age": new_age_key().public}
    with_key.write({".sops.yaml": {"creation_rules": [theirs, {"age": age_key.public}]}})
    with_key.encrypt(GLOBEX, CONTENTS[GLOBEX])
    assert statuses(with_key, "verify", exit_code=2) == {BASE: "ok", ACME: "ok", GLOBEX: "no-key"}
    assert statuses(with_key, "verify", "profiles/bot/companies/acme", BASE) == {BASE: "ok", ACME: "ok"}
    damage(with_key)
    assert with_key.codes() == []
    assert statuses(with_key, "verify", exit_code=1) == {BASE: "damaged", ACME: "ok", GLOBEX: "no-key"}
    output = with_key.run("secrets", "verify").output
    assert "restore the file from git" in output
    assert "SOPS_AGE_KEY_FILE" in output


def test_a_path_that_holds_no_secrets_file_is_not_a_pass(with_key):
    result = with_key.run("secrets", "verify", "profiles/bto")
    assert result.exit_code == 1
    assert "no secrets file" in result.output


@pytest.mark.parametrize("command", ["verify", "rekey"])
def test_a_missing_sops_is_said_once(with_key, monkeypatch, command):
    monkeypatch.setenv("PATH", "")
    result = with_key.run("secrets", command)
    assert result.exit_code == 2
    assert result.output.count("install sops 3.11") == 1


def test_verify_finds_a_file_copied_from_another_company(with_key):
    assert with_key.write({ACME: with_key.read(GLOBEX)}).codes() == []
    found = report(with_key, "verify", exit_code=1)
    assert [(one["code"], one["file"]) for one in found["diagnostics"]] == [("isolation", ACME)]


@pytest.mark.parametrize(
    ("name", "value", "code"),
    [
        ("pin", MARKER, "invalid-value"),
        ("pin", "10000", "invalid-value"),
        ("login", json.dumps({"user": "u", MARKER: 1}), "invalid-value"),
        ("token", MARKER, "rule-violation"),
    ],
)
def test_verify_checks_type_schema_and_rules(with_key, name, value, code):
    with_key.write({"profiles/bot/base.yaml": {"rules": {"token": {"pattern": "^t-"}}}})
    with_key.encrypt(BASE, {"apiKey": MARKER, name: value})
    (found,) = report(with_key, "verify", exit_code=1)["diagnostics"]
    assert (found["code"], found["file"], found["line"]) == (code, BASE, 2)
    assert MARKER not in with_key.run("secrets", "verify").output


def test_verify_does_not_pass_values_that_it_could_not_check(with_key):
    with_key.write({"schemas/bot.schema.json": "{"})
    assert [one["code"] for one in report(with_key, "verify", exit_code=1)["diagnostics"]] == ["json-syntax"]


def test_verify_never_hands_a_drifted_file_to_sops(with_key, tmp_path, monkeypatch):
    add_metadata(with_key, ACME, FOREIGN_KEY)
    log = watch_sops(tmp_path, monkeypatch)
    assert statuses(with_key, "verify", exit_code=1) == {BASE: "ok", ACME: "invalid", GLOBEX: "ok"}
    assert FOREIGN_HOST not in log.read_text()


@pytest.mark.parametrize("command", ["verify", "rekey"])
def test_nothing_is_opened_while_the_rules_are_broken(with_key, tmp_path, monkeypatch, command):
    log = watch_sops(tmp_path, monkeypatch)
    found = report(with_key.write({".sops.yaml": "creation_rules: ["}), command, exit_code=1)
    assert [one["file"] for one in found["diagnostics"]] == [".sops.yaml"]
    assert log.read_text() == ""


def test_rekey_leaves_files_that_match_their_rule(with_key, monkeypatch):
    before = snapshot(with_key)
    assert statuses(with_key, "rekey") == dict.fromkeys(CONTENTS, "ok")
    monkeypatch.delenv("SOPS_AGE_KEY")
    assert statuses(with_key, "rekey") == dict.fromkeys(CONTENTS, "ok")
    assert snapshot(with_key) == before


def test_adding_a_key_keeps_the_ciphertext(with_key, age_key, monkeypatch):
    newcomer, old = new_age_key(), with_key.read(BASE)
    files = report(with_key.allow(age_key.public, newcomer.public), "rekey")["files"]
    assert {(file["status"], *file["added"], *file["removed"]) for file in files} == {
        ("rekeyed", newcomer.public)
    }
    assert line_of(with_key, BASE, "apiKey") in old
    assert opens_with_old_data_key(old, with_key.read(BASE))
    monkeypatch.setenv("SOPS_AGE_KEY", newcomer.private)
    assert {path: plaintext(with_key, path) for path in CONTENTS} == CONTENTS
    assert with_key.codes() == []


def test_removing_a_key_changes_the_data_key(repo, age_key, monkeypatch):
    leaver = new_age_key()
    old = fill(with_secrets_agent(repo, age_key.public, leaver.public)).read(BASE)
    assert leaver.public in repo.allow(age_key.public).ok("secrets", "rekey")
    assert {path: plaintext(repo, path) for path in CONTENTS} == CONTENTS
    assert repo.codes() == []
    monkeypatch.setenv("SOPS_AGE_KEY", leaver.private)
    assert plaintext(repo, BASE) is None
    assert not opens_with_old_data_key(old, repo.read(BASE))


def test_the_key_at_hand_can_be_the_one_that_goes(with_key, monkeypatch, tmp_path):
    encrypt_yaml(with_key, ACME, f"_company: acme\n# issued by support\napiKey: {MARKER}\n")
    successor, log = new_age_key(), watch_sops(tmp_path, monkeypatch)
    assert set(statuses(with_key.allow(successor.public), "rekey").values()) == {"rekeyed"}
    assert MARKER not in log.read_text()
    monkeypatch.setenv("SOPS_AGE_KEY", successor.private)
    assert plaintext(with_key, ACME) == CONTENTS[ACME]
    assert b"# issued by support" in sops_decrypt(with_key.read(ACME).encode(), "yaml").stdout


def test_rekey_follows_groups_and_thresholds(with_key, age_key, monkeypatch):
    keys = [age_key, new_age_key(), new_age_key()]
    monkeypatch.setenv("SOPS_AGE_KEY", "\n".join(key.private for key in keys))
    groups = [{"age": [key.public]} for key in keys]
    for rule in (
        {"key_groups": groups, "shamir_threshold": 2},
        {"key_groups": groups},
        {"age": age_key.public},
    ):
        use_rule(with_key, **rule)
        assert statuses(with_key, "rekey", BASE) == {BASE: "rekeyed"}
        assert statuses(with_key, "verify", BASE) == {BASE: "ok"}


def test_rekey_drops_a_setting_that_weakens_the_mac(with_key, age_key):
    use_rule(with_key, age=age_key.public, mac_only_encrypted=True)
    assert fill(with_key).allow(age_key.public).codes() == ["recipient-drift"] * 3
    with_key.ok("secrets", "rekey")
    assert with_key.codes() == []


def test_rekey_does_what_it_can_and_leaves_the_rest_whole(with_key, age_key):
    damage(with_key)
    with_key.allow(new_age_key().public).encrypt(GLOBEX, CONTENTS[GLOBEX]).allow(
        age_key.public, new_age_key().public
    )
    before = with_key.read(BASE), with_key.read(GLOBEX)
    assert statuses(with_key, "rekey", exit_code=1) == {BASE: "damaged", ACME: "rekeyed", GLOBEX: "no-key"}
    assert (with_key.read(BASE), with_key.read(GLOBEX)) == before


@pytest.mark.parametrize("source", [GLOBEX, BASE])
def test_rekey_does_not_hand_a_copied_file_to_the_company_that_copied_it(with_key, age_key, source):
    acme = {"path_regex": "/acme/", "age": [age_key.public, new_age_key().public]}
    with_key.write(
        {".sops.yaml": {"creation_rules": [acme, {"age": age_key.public}]}, ACME: with_key.read(source)}
    )
    assert "isolation" in [one["code"] for one in report(with_key, "rekey", exit_code=1)["diagnostics"]]
    assert with_key.read(ACME) == with_key.read(source)


@pytest.mark.parametrize("grouped", [False, True])
def test_rekey_removes_a_foreign_key_service_without_contacting_it(
    with_key, age_key, tmp_path, monkeypatch, grouped
):
    if grouped:
        use_rule(with_key, key_groups=[{"age": [age_key.public]}] * 2)
    encrypt_yaml(with_key, BASE, f"# a note\napiKey: {MARKER}\n")
    if grouped:
        edit(
            with_key,
            BASE,
            "          hc_vault: []\n",
            "".join(f"      {line}\n" for line in FOREIGN_KEY.splitlines()),
        )
    else:
        add_metadata(with_key, BASE, FOREIGN_KEY)
    log = watch_sops(tmp_path, monkeypatch)
    assert statuses(with_key, "rekey", BASE) == {BASE: "rekeyed"}
    assert FOREIGN_HOST not in log.read_text() + with_key.read(BASE)
    assert plaintext(with_key, BASE) == {"apiKey": MARKER}


def test_rekey_refuses_a_file_that_only_a_foreign_key_service_opens(with_key, tmp_path, monkeypatch):
    with_key.write({BASE: re.sub(r"(?s)    age:.*?recipient: \w+\n", FOREIGN_KEY, with_key.read(BASE))})
    log = watch_sops(tmp_path, monkeypatch)
    (found,) = report(with_key, "rekey", exit_code=1)["diagnostics"]
    assert "does not name" in found["message"]
    assert FOREIGN_HOST not in log.read_text()


@pytest.mark.parametrize("command", ["updatekeys", "encrypt"])
def test_a_sops_that_crashes_leaves_each_file_whole(with_key, age_key, tmp_path, monkeypatch, command):
    before = snapshot(
        with_key.allow(new_age_key().public, *([age_key.public] if command == "updatekeys" else []))
    )
    watch_sops(tmp_path, monkeypatch, fails_on=command)
    assert set(statuses(with_key, "rekey", exit_code=2).values()) == {"failed"}
    assert snapshot(with_key) == before


def test_from_age_to_pgp_and_back(with_key, age_key, pgp_fingerprint, monkeypatch):
    use_rule(with_key, pgp=" ".join(re.findall("....", pgp_fingerprint.lower())))
    with_key.ok("secrets", "rekey")
    monkeypatch.delenv("SOPS_AGE_KEY")
    with_key.ok("secrets", "set", BASE, "pin", input="42")
    with_key.ok("secrets", "verify")
    assert with_key.load("bot").resolve("base").with_secrets() == CONTENTS[BASE] | {"pin": 42}
    assert pgp_fingerprint in with_key.allow(age_key.public).ok("secrets", "rekey")
    assert plaintext(with_key, BASE) is None
    assert with_key.codes() == []


def test_a_pgp_key_that_gpg_wrapped_on_windows(with_key, pgp_fingerprint):
    use_rule(with_key, pgp=pgp_fingerprint)
    with_key.ok("secrets", "rekey")
    document = yaml.safe_load(with_key.read(BASE))
    (key,) = document["sops"]["pgp"]
    key["enc"] = key["enc"].replace("\n", "\r\n")
    with_key.write({BASE: yaml.safe_dump(document, sort_keys=False)}).ok("secrets", "verify")
