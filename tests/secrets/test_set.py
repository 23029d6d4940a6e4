"""`secrets set` and `secrets unset`."""

import json
import os
import pty
import select
import subprocess
import sys
import traceback

import pytest

from helpers.repository import new_age_key
from helpers.secrets_files import (
    ACME,
    BASE,
    FOREIGN_HOST,
    FOREIGN_KEY,
    GLOBEX,
    MARKER,
    SCHEMA,
    add_metadata,
    edit,
    encrypt_yaml,
    line_of,
    plaintext,
    snapshot,
    watch_sops,
    with_secrets_agent,
)
from profile_compiler.diagnostics import Failure
from profile_compiler.secrets.editing import Setting, set_secret

RECORD = "profiles/_integrations/companies/acme/salesforce.sops.yaml"


@pytest.fixture
def with_key(repo, age_key):
    return with_secrets_agent(repo, age_key.public)


def put(repo, path, name, value, *options):
    output = repo.ok("secrets", "set", path, name, *options, input=value)
    assert MARKER not in output
    return output


def refused(repo, *arguments, input=MARKER, exit_code=1):
    """The message of a command that changed nothing and showed no secret."""
    before = snapshot(repo)
    result = repo.run("secrets", *arguments, input=input)
    assert result.exit_code == exit_code, result.output
    assert MARKER not in result.output
    assert snapshot(repo) == before
    return result.output


def test_the_missing_secret_can_be_set_and_reaches_a_run(with_key):
    with_key.write({"schemas/bot.schema.json": SCHEMA | {"required": ["apiKey"]}})
    assert set(with_key.codes()) == {"missing-param"}
    for path in (BASE, ACME, GLOBEX):
        put(with_key, path, "apiKey", f"{MARKER} {path}\n")
    assert plaintext(with_key, ACME)["_company"] == "acme"
    assert (
        with_key.load("bot").resolve("companies/acme/default", company="acme").secret("apiKey")
        == f"{MARKER} {ACME}"
    )
    assert not any(MARKER.encode() in content for content in snapshot(with_key).values())


def test_errors_elsewhere_do_not_stop_it(with_key):
    with_key.write({"profiles/bot/other.yaml": "params: [", "profiles/bot/base.yaml": "params: {tone: 1}"})
    put(with_key, BASE, "apiKey", MARKER)
    assert plaintext(with_key, BASE) == {"apiKey": MARKER}


@pytest.mark.parametrize(
    ("piped", "stored"),
    [
        (b"0123", "0123"),
        (b"abcd\n", "abcd"),
        (b"abcd\r\n", "abcd"),
        *((text.encode(), text) for text in ("ab\ncd\n", "ab\ncd\n\n", "ab\r\ncd\r\n", " ab\ncd")),
        (b" ab \n", " ab "),
        ("pässe\r\n".encode("utf-8-sig"), "pässe"),
        ("pässe\r\n".encode("utf-16"), "pässe"),
    ],
)
def test_only_a_single_piped_line_loses_its_line_end(with_key, piped, stored):
    put(with_key, BASE, "apiKey", piped)
    assert plaintext(with_key, BASE) == {"apiKey": stored}


@pytest.mark.parametrize(
    ("piped", "words"),
    [(b"", "empty"), (b"\n", "empty"), (b"p\xe4sse", "UTF-8"), (b"x" * 5_000_000, "1 MB")],
    ids=len,
)
def test_input_that_cannot_be_a_secret(with_key, piped, words):
    assert words in refused(with_key, "set", BASE, "apiKey", input=piped)


def type_at_the_prompt(with_key, value, last_words):
    child, terminal = pty.fork()
    if child == 0:
        arguments = ["-C", str(with_key.root), "secrets", "set", BASE, "apiKey"]
        os.execv(sys.executable, [sys.executable, "-m", "profile_compiler", *arguments])
    screen = b""
    for expected, answer in ((b"Value for apiKey", f"{value}\n"), (last_words.encode(), "")):
        while expected not in screen:
            assert select.select([terminal], [], [], 60)[0], screen
            screen += os.read(terminal, 4096)
        os.write(terminal, answer.encode())
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    os.close(terminal)
    assert MARKER.encode() not in screen
    return status


def test_a_terminal_gets_a_hidden_prompt(with_key):
    assert type_at_the_prompt(with_key, MARKER, BASE) == 0
    assert plaintext(with_key, BASE) == {"apiKey": MARKER}


def test_a_value_that_the_terminal_cuts_is_refused(with_key):
    before = snapshot(with_key)
    assert type_at_the_prompt(with_key, MARKER.ljust(5000, "x"), "standard input") == 1
    assert snapshot(with_key) == before


def test_closed_input(with_key):
    command = [
        sys.executable,
        "-m",
        "profile_compiler",
        "-C",
        with_key.root,
        "secrets",
        "set",
        BASE,
        "apiKey",
    ]
    done = subprocess.run(["sh", "-c", '"$@" <&-', "sh", *command], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (
        1,
        "error: standard input is closed, so there is no value to read\n",
    )


def test_other_entries_and_comments_are_kept(with_key):
    encrypt_yaml(with_key, BASE, "# who issues it\napiKey: abcd\n")
    kept = with_key.read(BASE).splitlines()[:2]
    put(with_key, BASE, "token", MARKER)
    assert with_key.read(BASE).splitlines()[:2] == kept
    assert plaintext(with_key, BASE) == {"apiKey": "abcd", "token": MARKER}


def test_the_same_value_changes_nothing(with_key):
    put(with_key, BASE, "apiKey", MARKER)
    before = snapshot(with_key)
    assert json.loads(put(with_key, BASE, "apiKey", MARKER, "--format", "json"))["result"] == "unchanged"
    assert snapshot(with_key) == before


def test_it_cures_a_value_that_sops_retyped(with_key):
    encrypt_yaml(with_key, BASE, "pin: 123\ntoken: ''\n")
    put(with_key, BASE, "pin", "123")
    with_key.ok("secrets", "unset", BASE, "token")
    assert with_key.load("bot").resolve("base").secret("pin") == 123


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("apiKey", "abc", "minLength"),
        ("pin", MARKER, "integer"),
        ("pin", "10000", "maximum"),
        ("login", f'"{MARKER}"', "object"),
        ("login", json.dumps({"user": "u", MARKER: MARKER}), "additionalProperties"),
        ("login", json.dumps({"user": [MARKER]}), "type"),
        ("tone", MARKER, "x-secret"),
        ("apikey", MARKER, "did you mean `apiKey`?"),
        (f"apiKey={MARKER}", "abcd", "only the name"),
        (MARKER, "abcd", "apiKey, login"),
        ("_company", MARKER, "reserved"),
    ],
)
def test_the_value_is_checked_against_the_schema(with_key, name, value, words):
    assert words in refused(with_key, "set", BASE, name, input=value)


def test_a_typed_value_is_json(with_key):
    put(with_key, BASE, "login", '{"user": "u-123"}')
    assert with_key.load("bot").resolve("base").secret("login") == {"user": "u-123"}


def test_inherited_rules_bind_the_value(with_key):
    rules = {"rules": {"apiKey": {"pattern": "^sk-"}, "login.user": {"const": "u-123"}}}
    with_key.write({"profiles/bot/base.yaml": rules, ACME.replace(".sops", ""): "extends: base"})
    assert "profiles/bot/base.yaml" in refused(with_key, "set", ACME, "apiKey")
    assert "rule-violation" in refused(with_key, "set", ACME, "login", input=json.dumps({"user": MARKER}))
    put(with_key, ACME, "apiKey", f"sk-{MARKER}")
    put(with_key, GLOBEX, "apiKey", MARKER)


def test_a_policy_binds_the_value_for_its_companies(with_key):
    policy = {"for": {"company": "acme"}, "rules": {"apiKey": {"pattern": "^sk-"}}}
    with_key.write({"profile-compiler.yaml": {"policies": {"keys": policy}}})
    assert "profile-compiler.yaml" in refused(with_key, "set", ACME, "apiKey")
    put(with_key, ACME, "apiKey", f"sk-{MARKER}")
    put(with_key, GLOBEX, "apiKey", MARKER)


def test_a_condition_of_the_schema_binds_the_value(with_key):
    condition = {"if": {"required": ["tone"]}, "then": {"properties": {"apiKey": {"pattern": "^sk-"}}}}
    with_key.write(
        {"schemas/bot.schema.json": SCHEMA | condition, "profiles/bot/base.yaml": "params: {tone: x}"}
    )
    assert "pattern" in refused(with_key, "set", BASE, "apiKey")
    put(with_key, ACME, "apiKey", MARKER)


def test_a_profile_that_names_its_company_owns_its_secrets(with_key):
    put(with_key.write({"profiles/bot/base.yaml": "company: acme"}), BASE, "apiKey", MARKER)
    assert plaintext(with_key, BASE)["_company"] == "acme"
    with_key.ok("secrets", "verify")


def test_a_change_made_while_the_value_is_typed_is_not_lost(with_key):
    with_key.encrypt(BASE, {"apiKey": "abcd"})
    setting = Setting(with_key.root, BASE, "apiKey", replace=False, interactive=False)
    put(with_key, BASE, "token", "meanwhile")
    with pytest.raises(Failure, match="was changed while"):
        setting.apply(MARKER)
    assert plaintext(with_key, BASE) == {"apiKey": "abcd", "token": "meanwhile"}


def test_an_environments_file_meets_that_environments_rules(with_key):
    profile = {"environments": {"prod": {"rules": {"apiKey": {"pattern": "^live-"}}}}}
    with_key.write({"profile-compiler.yaml": "environments: [dev, prod]", "profiles/bot/base.yaml": profile})
    put(with_key, "profiles/bot/base.dev.sops.yaml", "apiKey", MARKER)
    assert "pattern" in refused(with_key, "set", "profiles/bot/base.prod.sops.yaml", "apiKey")
    assert "prod" in refused(with_key, "set", "profiles/bot/base.prd.sops.yaml", "apiKey")


@pytest.mark.parametrize("parent", ["_shared/keys", "_shared/companies/acme/keys"])
def test_a_shared_parent(with_key, parent):
    path = f"profiles/{parent}.sops.yaml"
    schema = SCHEMA | {"properties": {"apiKey": {"type": "string", "minLength": 4, "x-secret": "shared"}}}
    with_key.write({f"profiles/{parent}.yaml": "{}", "schemas/bot.schema.json": schema})
    assert "minLength" in refused(with_key, "set", path, "apiKey", input="abc")
    put(with_key, path, "apiKey", MARKER)
    with_key.write({ACME.replace(".sops", ""): f"extends: {parent}"})
    assert with_key.load("bot").resolve("companies/acme/default", company="acme").secret("apiKey") == MARKER


def test_an_integration_record(with_key):
    profile = {"integrations": {"apiKey": {"integration": "Salesforce", "field": "APIKey"}}}
    with_key.write({"profiles/bot/base.yaml": profile, RECORD.replace(".sops", ""): "fields: {URL: x}"})
    assert "minLength" in refused(with_key, "set", RECORD, "APIKey", input="abc")
    assert "only the name" in refused(with_key, "set", RECORD, f"APIKey={MARKER}")
    put(with_key, RECORD, "APIKey", MARKER)
    put(with_key, RECORD, "NotUsedYet", MARKER)
    assert with_key.load("bot").resolve("base", company="acme").secret("apiKey") == MARKER


@pytest.mark.parametrize(
    ("path", "words"),
    [
        ("profiles/bot/base.yaml", "base.sops.yaml"),
        ("profiles/bot/bsae.sops.yaml", "bsae"),
        ("../outside.sops.yaml", "outside"),
        ("schemas/bot.sops.yaml", "profiles/"),
    ],
)
def test_the_file_must_lie_beside_its_profile(with_key, path, words):
    assert words in refused(with_key, "set", path, "apiKey")


def test_a_symbolic_link_is_not_written_through(with_key):
    put(with_key, GLOBEX, "apiKey", "abcd")
    (with_key.root / ACME).symlink_to(with_key.root / GLOBEX)
    assert "symbolic" in refused(with_key, "set", ACME, "apiKey")
    assert "symbolic" in refused(with_key, "set", ACME, "apiKey", "--replace")


def test_the_path_may_be_from_the_current_folder_or_the_root(with_key):
    inside = type(with_key)(with_key.root / "profiles" / "bot")
    for name, path in (("apiKey", "base.sops.yaml"), ("token", BASE), ("pin", with_key.root / BASE)):
        put(inside, path, name, "1234")
    assert set(plaintext(with_key, BASE)) == {"apiKey", "token", "pin"}


@pytest.mark.parametrize("extra", [[MARKER], [f"--value={MARKER}"], [f"-{MARKER}"]])
def test_a_value_on_the_command_line_is_refused_and_not_repeated(with_key, extra):
    assert "standard input" in refused(with_key, "set", BASE, "apiKey", *extra, exit_code=2)


@pytest.mark.parametrize(
    "arguments",
    [("set", f"apiKey={MARKER}", BASE), ("unset", f"apiKey={MARKER}", BASE), ("unset", BASE, "pin", MARKER)],
)
def test_a_value_in_another_place_is_not_repeated(with_key, arguments):
    assert MARKER not in refused(with_key, *arguments, exit_code=2)


def test_another_companys_file_is_not_laundered(with_key):
    put(with_key, GLOBEX, "apiKey", MARKER)
    put(with_key, GLOBEX, "token", MARKER)
    with_key.write({ACME: with_key.read(GLOBEX)})
    assert "_company" in refused(with_key, "set", ACME, "token")
    assert "_company" in refused(with_key, "unset", ACME, "token")
    put(with_key, ACME, "token", "own", "--replace")
    assert plaintext(with_key, ACME) == {"_company": "acme", "token": "own"}


def test_a_global_file_is_not_given_an_owner(with_key):
    put(with_key, BASE, "apiKey", MARKER)
    assert "isolation" in refused(with_key.write({ACME: with_key.read(BASE)}), "set", ACME, "token")


def test_a_drifted_file_is_never_handed_to_sops(with_key, tmp_path, monkeypatch):
    add_metadata(with_key.encrypt(BASE, {"apiKey": "abcd", "token": "x"}), BASE, FOREIGN_KEY)
    log = watch_sops(tmp_path, monkeypatch)
    assert "secrets rekey" in refused(with_key, "set", BASE, "apiKey")
    assert "secrets rekey" in refused(with_key, "unset", BASE, "apiKey")
    assert FOREIGN_HOST not in log.read_text()


def test_replace_needs_no_private_key_and_says_what_it_dropped(with_key, monkeypatch):
    with_key.encrypt(BASE, {"apiKey": "abcd", "token": "x"})
    with monkeypatch.context() as patch:
        patch.setenv("SOPS_AGE_KEY", new_age_key().private)
        message = refused(with_key, "set", BASE, "apiKey", exit_code=2)
        assert "SOPS_AGE_KEY_FILE" in message
        assert "--replace" in message
        assert "token" in put(with_key, BASE, "apiKey", MARKER, "--replace")
    assert plaintext(with_key, BASE) == {"apiKey": MARKER}


@pytest.mark.parametrize("text", [f"{MARKER}: {MARKER}", f"'{MARKER}", ""])
def test_replace_cures_a_file_that_is_not_encrypted(with_key, text):
    assert "--replace" in refused(with_key.write({BASE: text}), "set", BASE, "apiKey")
    put(with_key, BASE, "apiKey", "abcd", "--replace")
    assert with_key.codes() == []


def test_a_damaged_file_is_not_given_a_new_mac(with_key):
    with_key.encrypt(BASE, {"apiKey": "abcd", "token": MARKER})
    edit(with_key, BASE, line_of(with_key, BASE, "apiKey"), "")
    assert "restore the file from git" in refused(with_key, "set", BASE, "apiKey")


def test_a_missing_sops(with_key, monkeypatch):
    with_key.encrypt(BASE, {"apiKey": "abcd"})
    monkeypatch.setenv("PATH", "")
    for path in (BASE, ACME):
        assert "install sops 3.11" in refused(with_key, "set", path, "apiKey", exit_code=2)


def test_plaintext_is_in_no_argument_variable_or_file(with_key, tmp_path, monkeypatch):
    log = watch_sops(tmp_path, monkeypatch)
    put(with_key, ACME, "apiKey", MARKER)
    put(with_key, ACME, "token", MARKER)
    assert "--value-stdin" in log.read_text()
    assert MARKER not in log.read_text()


def test_a_sops_that_crashes_leaves_the_file_whole(with_key, tmp_path, monkeypatch):
    with_key.encrypt(BASE, {"apiKey": "abcd"})
    watch_sops(tmp_path, monkeypatch, fails_on="set")
    assert "exit 70" in refused(with_key, "set", BASE, "apiKey", exit_code=2)


@pytest.mark.parametrize(("name", "value"), [("pin", MARKER), ("login", f'{{"{MARKER}": 1}}')])
def test_no_exception_holds_the_value(with_key, name, value):
    with pytest.raises(Failure) as caught:
        set_secret(with_key.root, BASE, name, value)
    assert MARKER not in "".join(traceback.format_exception(caught.value)) + repr(vars(caught.value))
    assert caught.value.__context__ is None


def test_unset_removes_an_entry_and_then_the_file(with_key):
    with_key.encrypt(ACME, {"_company": "acme", "apiKey": MARKER, "undeclared": "x"})
    with_key.ok("secrets", "unset", ACME, "undeclared")
    assert plaintext(with_key, ACME) == {"_company": "acme", "apiKey": MARKER}
    assert "did you mean `apiKey`?" in refused(with_key, "unset", ACME, "apikey")
    assert "reserved" in refused(with_key, "unset", ACME, "_company")
    assert "deleted" in with_key.ok("secrets", "unset", ACME, "apiKey")
    assert "does not exist" in refused(with_key, "unset", ACME, "apiKey")


def test_no_temporary_folder(with_key, monkeypatch, tmp_path):
    put(with_key, BASE, "apiKey", MARKER)
    before = snapshot(with_key)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "gone"))
    result = with_key.run("secrets", "set", BASE, "token", input=MARKER)
    assert (result.exit_code, "set TMPDIR" in result.output, snapshot(with_key)) == (2, True, before)


def test_a_general_failure_of_sops_is_not_damage(with_key, tmp_path, monkeypatch):
    put(with_key, BASE, "apiKey", "abcd")
    (tmp_path / "sops").write_text("#!/bin/sh\nexit 1\n")
    (tmp_path / "sops").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    for command in (["set", BASE, "token"], ["unset", BASE, "apiKey"], ["verify"], ["rekey"]):
        result = with_key.run("secrets", *command, input="efgh")
        assert result.exit_code == 2 and "sops failed" in result.output and "--replace" not in result.output


@pytest.mark.parametrize("name", ["x.secrets.yaml", "x.yml", "x.prod.yaml", "x.sops.json", "x"])
def test_the_name_that_is_advised_is_one_that_is_taken(repo, name):
    repo.write({"profile-compiler.yaml": {}})
    result = repo.run("secrets", "set", f"profiles/bot/{name}", "apiKey", input="v")
    assert "name the secrets file: profiles/bot/x.sops.yaml, or profiles/bot/x.ENV.sops.yaml" in result.output
