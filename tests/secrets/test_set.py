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
    scaffold,
    snapshot,
    watch_sops,
)
from profile_compiler.diagnostics import Failure
from profile_compiler.secrets.editing import Setting, set_secret

RECORD = "profiles/_integrations/companies/acme/salesforce.sops.yaml"


@pytest.fixture
def keyed(repo, age_key):
    return scaffold(repo, age_key.public)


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


def test_the_missing_secret_can_be_set_and_reaches_a_run(keyed):
    keyed.write({"schemas/bot.schema.json": SCHEMA | {"required": ["apiKey"]}})
    assert set(keyed.codes()) == {"missing-param"}
    for path in (BASE, ACME, GLOBEX):
        put(keyed, path, "apiKey", f"{MARKER} {path}\n")
    assert plaintext(keyed, ACME)["_company"] == "acme"
    assert (
        keyed.load("bot").resolve("companies/acme/default", company="acme").secret("apiKey")
        == f"{MARKER} {ACME}"
    )
    assert not any(MARKER.encode() in content for content in snapshot(keyed).values())


def test_errors_elsewhere_do_not_stop_it(keyed):
    keyed.write({"profiles/bot/other.yaml": "params: [", "profiles/bot/base.yaml": "params: {tone: 1}"})
    put(keyed, BASE, "apiKey", MARKER)
    assert plaintext(keyed, BASE) == {"apiKey": MARKER}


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
def test_only_a_single_piped_line_loses_its_line_end(keyed, piped, stored):
    put(keyed, BASE, "apiKey", piped)
    assert plaintext(keyed, BASE) == {"apiKey": stored}


@pytest.mark.parametrize(
    ("piped", "words"),
    [(b"", "empty"), (b"\n", "empty"), (b"p\xe4sse", "UTF-8"), (b"x" * 5_000_000, "1 MB")],
    ids=len,
)
def test_input_that_cannot_be_a_secret(keyed, piped, words):
    assert words in refused(keyed, "set", BASE, "apiKey", input=piped)


def type_at_the_prompt(keyed, value, last_words):
    child, terminal = pty.fork()
    if child == 0:
        arguments = ["-C", str(keyed.root), "secrets", "set", BASE, "apiKey"]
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


def test_a_terminal_gets_a_hidden_prompt(keyed):
    assert type_at_the_prompt(keyed, MARKER, BASE) == 0
    assert plaintext(keyed, BASE) == {"apiKey": MARKER}


def test_a_value_that_the_terminal_cuts_is_refused(keyed):
    before = snapshot(keyed)
    assert type_at_the_prompt(keyed, MARKER.ljust(5000, "x"), "standard input") == 1
    assert snapshot(keyed) == before


def test_closed_input(keyed):
    command = [sys.executable, "-m", "profile_compiler", "-C", keyed.root, "secrets", "set", BASE, "apiKey"]
    done = subprocess.run(["sh", "-c", '"$@" <&-', "sh", *command], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (
        1,
        "error: standard input is closed, so there is no value to read\n",
    )


def test_other_entries_and_comments_are_kept(keyed):
    encrypt_yaml(keyed, BASE, "# who issues it\napiKey: abcd\n")
    kept = keyed.read(BASE).splitlines()[:2]
    put(keyed, BASE, "token", MARKER)
    assert keyed.read(BASE).splitlines()[:2] == kept
    assert plaintext(keyed, BASE) == {"apiKey": "abcd", "token": MARKER}


def test_the_same_value_changes_nothing(keyed):
    put(keyed, BASE, "apiKey", MARKER)
    before = snapshot(keyed)
    assert json.loads(put(keyed, BASE, "apiKey", MARKER, "--format", "json"))["result"] == "unchanged"
    assert snapshot(keyed) == before


def test_it_cures_a_value_that_sops_retyped(keyed):
    encrypt_yaml(keyed, BASE, "pin: 123\ntoken: ''\n")
    put(keyed, BASE, "pin", "123")
    keyed.ok("secrets", "unset", BASE, "token")
    assert keyed.load("bot").resolve("base").secret("pin") == 123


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
def test_the_value_is_checked_against_the_schema(keyed, name, value, words):
    assert words in refused(keyed, "set", BASE, name, input=value)


def test_a_typed_value_is_json(keyed):
    put(keyed, BASE, "login", '{"user": "u-123"}')
    assert keyed.load("bot").resolve("base").secret("login") == {"user": "u-123"}


def test_inherited_rules_bind_the_value(keyed):
    rules = {"rules": {"apiKey": {"pattern": "^sk-"}, "login.user": {"const": "u-123"}}}
    keyed.write({"profiles/bot/base.yaml": rules, ACME.replace(".sops", ""): "extends: base"})
    assert "profiles/bot/base.yaml" in refused(keyed, "set", ACME, "apiKey")
    assert "rule-violation" in refused(keyed, "set", ACME, "login", input=json.dumps({"user": MARKER}))
    put(keyed, ACME, "apiKey", f"sk-{MARKER}")
    put(keyed, GLOBEX, "apiKey", MARKER)


def test_a_condition_of_the_schema_binds_the_value(keyed):
    condition = {"if": {"required": ["tone"]}, "then": {"properties": {"apiKey": {"pattern": "^sk-"}}}}
    keyed.write(
        {"schemas/bot.schema.json": SCHEMA | condition, "profiles/bot/base.yaml": "params: {tone: x}"}
    )
    assert "pattern" in refused(keyed, "set", BASE, "apiKey")
    put(keyed, ACME, "apiKey", MARKER)


def test_a_profile_that_names_its_company_owns_its_secrets(keyed):
    put(keyed.write({"profiles/bot/base.yaml": "company: acme"}), BASE, "apiKey", MARKER)
    assert plaintext(keyed, BASE)["_company"] == "acme"
    keyed.ok("secrets", "verify")


def test_a_change_made_while_the_value_is_typed_is_not_lost(keyed):
    keyed.encrypt(BASE, {"apiKey": "abcd"})
    setting = Setting(keyed.root, BASE, "apiKey", replace=False, interactive=False)
    put(keyed, BASE, "token", "meanwhile")
    with pytest.raises(Failure, match="was changed while"):
        setting.apply(MARKER)
    assert plaintext(keyed, BASE) == {"apiKey": "abcd", "token": "meanwhile"}


def test_an_environments_file_meets_that_environments_rules(keyed):
    profile = {"environments": {"prod": {"rules": {"apiKey": {"pattern": "^live-"}}}}}
    keyed.write({"profile-compiler.yaml": "environments: [dev, prod]", "profiles/bot/base.yaml": profile})
    put(keyed, "profiles/bot/base.dev.sops.yaml", "apiKey", MARKER)
    assert "pattern" in refused(keyed, "set", "profiles/bot/base.prod.sops.yaml", "apiKey")
    assert "prod" in refused(keyed, "set", "profiles/bot/base.prd.sops.yaml", "apiKey")


@pytest.mark.parametrize("parent", ["_shared/keys", "_shared/companies/acme/keys"])
def test_a_shared_parent(keyed, parent):
    path = f"profiles/{parent}.sops.yaml"
    schema = SCHEMA | {"properties": {"apiKey": {"type": "string", "minLength": 4, "x-secret": "shared"}}}
    keyed.write({f"profiles/{parent}.yaml": "{}", "schemas/bot.schema.json": schema})
    assert "minLength" in refused(keyed, "set", path, "apiKey", input="abc")
    put(keyed, path, "apiKey", MARKER)
    keyed.write({ACME.replace(".sops", ""): f"extends: {parent}"})
    assert keyed.load("bot").resolve("companies/acme/default", company="acme").secret("apiKey") == MARKER


def test_an_integration_record(keyed):
    profile = {"integrations": {"apiKey": {"integration": "Salesforce", "field": "APIKey"}}}
    keyed.write({"profiles/bot/base.yaml": profile, RECORD.replace(".sops", ""): "fields: {URL: x}"})
    assert "minLength" in refused(keyed, "set", RECORD, "APIKey", input="abc")
    assert "only the name" in refused(keyed, "set", RECORD, f"APIKey={MARKER}")
    put(keyed, RECORD, "APIKey", MARKER)
    put(keyed, RECORD, "NotUsedYet", MARKER)
    assert keyed.load("bot").resolve("base", company="acme").secret("apiKey") == MARKER


@pytest.mark.parametrize(
    ("path", "words"),
    [
        ("profiles/bot/base.yaml", "base.sops.yaml"),
        ("profiles/bot/bsae.sops.yaml", "bsae"),
        ("../outside.sops.yaml", "outside"),
        ("schemas/bot.sops.yaml", "profiles/"),
    ],
)
def test_the_file_must_lie_beside_its_profile(keyed, path, words):
    assert words in refused(keyed, "set", path, "apiKey")


def test_a_symbolic_link_is_not_written_through(keyed):
    put(keyed, GLOBEX, "apiKey", "abcd")
    (keyed.root / ACME).symlink_to(keyed.root / GLOBEX)
    assert "symbolic" in refused(keyed, "set", ACME, "apiKey")
    assert "symbolic" in refused(keyed, "set", ACME, "apiKey", "--replace")


def test_the_path_may_be_from_the_current_folder_or_the_root(keyed):
    inside = type(keyed)(keyed.root / "profiles" / "bot")
    for name, path in (("apiKey", "base.sops.yaml"), ("token", BASE), ("pin", keyed.root / BASE)):
        put(inside, path, name, "1234")
    assert set(plaintext(keyed, BASE)) == {"apiKey", "token", "pin"}


@pytest.mark.parametrize("extra", [[MARKER], [f"--value={MARKER}"], [f"-{MARKER}"]])
def test_a_value_on_the_command_line_is_refused_and_not_repeated(keyed, extra):
    assert "standard input" in refused(keyed, "set", BASE, "apiKey", *extra, exit_code=2)


@pytest.mark.parametrize(
    "arguments",
    [("set", f"apiKey={MARKER}", BASE), ("unset", f"apiKey={MARKER}", BASE), ("unset", BASE, "pin", MARKER)],
)
def test_a_value_in_another_place_is_not_repeated(keyed, arguments):
    assert MARKER not in refused(keyed, *arguments, exit_code=2)


def test_another_companys_file_is_not_laundered(keyed):
    put(keyed, GLOBEX, "apiKey", MARKER)
    put(keyed, GLOBEX, "token", MARKER)
    keyed.write({ACME: keyed.read(GLOBEX)})
    assert "_company" in refused(keyed, "set", ACME, "token")
    assert "_company" in refused(keyed, "unset", ACME, "token")
    put(keyed, ACME, "token", "own", "--replace")
    assert plaintext(keyed, ACME) == {"_company": "acme", "token": "own"}


def test_a_global_file_is_not_given_an_owner(keyed):
    put(keyed, BASE, "apiKey", MARKER)
    assert "isolation" in refused(keyed.write({ACME: keyed.read(BASE)}), "set", ACME, "token")


def test_a_drifted_file_is_never_handed_to_sops(keyed, tmp_path, monkeypatch):
    add_metadata(keyed.encrypt(BASE, {"apiKey": "abcd", "token": "x"}), BASE, FOREIGN_KEY)
    log = watch_sops(tmp_path, monkeypatch)
    assert "secrets rekey" in refused(keyed, "set", BASE, "apiKey")
    assert "secrets rekey" in refused(keyed, "unset", BASE, "apiKey")
    assert FOREIGN_HOST not in log.read_text()


def test_replace_needs_no_private_key_and_says_what_it_dropped(keyed, monkeypatch):
    keyed.encrypt(BASE, {"apiKey": "abcd", "token": "x"})
    with monkeypatch.context() as patch:
        patch.setenv("SOPS_AGE_KEY", new_age_key().private)
        message = refused(keyed, "set", BASE, "apiKey", exit_code=2)
        assert "SOPS_AGE_KEY_FILE" in message
        assert "--replace" in message
        assert "token" in put(keyed, BASE, "apiKey", MARKER, "--replace")
    assert plaintext(keyed, BASE) == {"apiKey": MARKER}


@pytest.mark.parametrize("text", [f"{MARKER}: {MARKER}", f"'{MARKER}", ""])
def test_replace_cures_a_file_that_is_not_encrypted(keyed, text):
    assert "--replace" in refused(keyed.write({BASE: text}), "set", BASE, "apiKey")
    put(keyed, BASE, "apiKey", "abcd", "--replace")
    assert keyed.codes() == []


def test_a_damaged_file_is_not_given_a_new_mac(keyed):
    keyed.encrypt(BASE, {"apiKey": "abcd", "token": MARKER})
    edit(keyed, BASE, line_of(keyed, BASE, "apiKey"), "")
    assert "restore the file from git" in refused(keyed, "set", BASE, "apiKey")


def test_a_missing_sops(keyed, monkeypatch):
    keyed.encrypt(BASE, {"apiKey": "abcd"})
    monkeypatch.setenv("PATH", "")
    for path in (BASE, ACME):
        assert "install sops 3.11" in refused(keyed, "set", path, "apiKey", exit_code=2)


def test_plaintext_is_in_no_argument_variable_or_file(keyed, tmp_path, monkeypatch):
    log = watch_sops(tmp_path, monkeypatch)
    put(keyed, ACME, "apiKey", MARKER)
    put(keyed, ACME, "token", MARKER)
    assert "--value-stdin" in log.read_text()
    assert MARKER not in log.read_text()


def test_a_sops_that_crashes_leaves_the_file_whole(keyed, tmp_path, monkeypatch):
    keyed.encrypt(BASE, {"apiKey": "abcd"})
    watch_sops(tmp_path, monkeypatch, fails_on="set")
    assert "exit 70" in refused(keyed, "set", BASE, "apiKey", exit_code=2)


@pytest.mark.parametrize(("name", "value"), [("pin", MARKER), ("login", f'{{"{MARKER}": 1}}')])
def test_no_exception_holds_the_value(keyed, name, value):
    with pytest.raises(Failure) as caught:
        set_secret(keyed.root, BASE, name, value)
    assert MARKER not in "".join(traceback.format_exception(caught.value)) + repr(vars(caught.value))
    assert caught.value.__context__ is None


def test_unset_removes_an_entry_and_then_the_file(keyed):
    keyed.encrypt(ACME, {"_company": "acme", "apiKey": MARKER, "undeclared": "x"})
    keyed.ok("secrets", "unset", ACME, "undeclared")
    assert plaintext(keyed, ACME) == {"_company": "acme", "apiKey": MARKER}
    assert "did you mean `apiKey`?" in refused(keyed, "unset", ACME, "apikey")
    assert "reserved" in refused(keyed, "unset", ACME, "_company")
    assert "deleted" in keyed.ok("secrets", "unset", ACME, "apiKey")
    assert "does not exist" in refused(keyed, "unset", ACME, "apiKey")


def test_no_temporary_folder(keyed, monkeypatch, tmp_path):
    put(keyed, BASE, "apiKey", MARKER)
    before = snapshot(keyed)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "gone"))
    result = keyed.run("secrets", "set", BASE, "token", input=MARKER)
    assert (result.exit_code, "set TMPDIR" in result.output, snapshot(keyed)) == (2, True, before)


def test_a_general_failure_of_sops_is_not_damage(keyed, tmp_path, monkeypatch):
    put(keyed, BASE, "apiKey", "abcd")
    (tmp_path / "sops").write_text("#!/bin/sh\nexit 1\n")
    (tmp_path / "sops").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    for command in (["set", BASE, "token"], ["unset", BASE, "apiKey"], ["verify"], ["rekey"]):
        result = keyed.run("secrets", *command, input="efgh")
        assert result.exit_code == 2 and "sops failed" in result.output and "--replace" not in result.output
