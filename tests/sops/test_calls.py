import json

import pytest

from helpers.secrets_files import ACME, BASE, MARKER, encrypt_yaml, snapshot, sops_decrypt, with_secrets_agent
from profile_compiler.diagnostics import OutsideError, RequestError
from profile_compiler.sops import calls as sops_calls

AWKWARD = {
    "octal": "0123",
    "date": "2027-01-31",
    "time": "2027-01-31T10:00:00Z",
    "word": "null",
    "yes": "yes",
    "123": "1_000",
    "pem": "-----BEGIN KEY-----\nabc\n-----END KEY-----\n",
    "spaces": "  padded \t",
    "leading": "\n\n\tindented\n\n",
    "windows": "a\r\nb",
    "scripts": "pässwörd 秘密 🔑 \u2028",
    "control": "a\x00\x1b",
    "json": '{"a": [1, "\\n"]}',
    "lookalike": "ENC[AES256_GCM,data:x]",
}


def opened(content):
    return json.loads(sops_decrypt(content).stdout)


def test_a_new_file_needs_only_public_keys_and_writes_nothing(repo, age_key, monkeypatch):
    before = snapshot(with_secrets_agent(repo, age_key.public))
    with monkeypatch.context() as patch:
        patch.delenv("SOPS_AGE_KEY")
        content = sops_calls.encrypt_new(repo.root, ACME, AWKWARD, "acme")
    assert snapshot(repo) == before
    assert opened(content) == {"_company": "acme"} | AWKWARD


def test_setting_keeps_each_value_exactly(repo, age_key):
    content = sops_calls.encrypt_new(
        with_secrets_agent(repo, age_key.public).root, BASE, {"first": "x"}, None
    )
    for name, value in AWKWARD.items():
        content = sops_calls.with_entry(repo.root, BASE, content.decode(), name, value, interactive=False)
    assert opened(content) == {"first": "x"} | AWKWARD


@pytest.mark.parametrize("name", AWKWARD)
def test_a_new_data_key_keeps_the_values_of_a_file_with_comments(repo, age_key, name):
    entries = {name: AWKWARD[name]}
    quoted = json.dumps(AWKWARD[name], ensure_ascii=False).replace("\u2028", "\\L")
    encrypt_yaml(with_secrets_agent(repo, age_key.public), BASE, f'# a note\n"{name}": {quoted}\n')
    assert opened(sops_calls.with_new_data_key(repo.root, BASE, repo.read(BASE), entries, None)) == entries


def test_the_environment_cannot_replace_the_rules_keys(repo, age_key, monkeypatch):
    monkeypatch.setenv("SOPS_AGE_RECIPIENTS", "age1" + "q" * 58)
    content = sops_calls.encrypt_new(with_secrets_agent(repo, age_key.public).root, BASE, {"a": "b"}, None)
    assert content.count(b"recipient:") == 1
    assert age_key.public.encode() in content


@pytest.mark.parametrize(
    ("entries", "words"),
    [
        ({"_company": MARKER}, "reserved"),
        ({"sops": MARKER}, "reserved"),
        ({"key_unencrypted": MARKER}, "does not encrypt"),
        ({"a[0]": MARKER}, "cannot address"),
        ({"a": ""}, "empty"),
        ({"a": MARKER + "\udc80"}, "not UTF-8"),
        ({"a": MARKER * 100_000}, "larger than 1 MB"),
    ],
)
def test_what_sops_would_leave_plain_or_change_is_refused(repo, age_key, entries, words):
    with pytest.raises(RequestError, match=words) as caught:
        sops_calls.encrypt_new(with_secrets_agent(repo, age_key.public).root, BASE, entries, None)
    assert MARKER not in str(caught.value)


@pytest.mark.parametrize(
    ("config", "words"),
    [
        (None, "there is no .sops.yaml"),
        ("creation_rules: [{path_regex: ^other/, age: KEY}]", "no rule in .sops.yaml covers"),
        ("creation_rules: [{age: KEY, encrypted_regex: ^data$}]", "`encrypted_regex` can leave"),
        ("creation_rules: [", ".sops.yaml: "),
    ],
)
def test_a_new_file_needs_a_rule_that_encrypts_everything(repo, age_key, config, words):
    with_secrets_agent(repo, age_key.public).write(
        {".sops.yaml": config and config.replace("KEY", age_key.public)}
    )
    with pytest.raises(RequestError, match=words):
        sops_calls.encrypt_new(repo.root, BASE, {"apiKey": MARKER}, None)


def test_a_mistyped_public_key_is_named_as_the_likely_cause(repo, age_key):
    with pytest.raises(OutsideError, match="an age key is typed in full"):
        sops_calls.encrypt_new(
            with_secrets_agent(repo, age_key.public[:-1]).root, BASE, {"apiKey": MARKER}, None
        )
