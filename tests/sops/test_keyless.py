"""Every check that needs no key, through `validate`."""

import json
import re

import pytest
import yaml

from helpers.repository import new_age_key
from helpers.secrets_files import (
    ACME,
    BASE,
    FOREIGN_KEY,
    MARKER,
    add_metadata,
    edit,
    encrypt_yaml,
    line_of,
    with_secrets_agent,
)


@pytest.fixture
def keyless(repo, age_key, monkeypatch):
    with_secrets_agent(repo, age_key.public).encrypt(BASE, {"apiKey": MARKER})
    monkeypatch.delenv("SOPS_AGE_KEY")
    return repo


def only_error(repo):
    """The one diagnostic, once no format has shown the marker."""
    for output_format in ("text", "github", "json"):
        result = repo.run("validate", "--format", output_format)
        assert result.exit_code == 1
        assert MARKER not in result.output
    (diagnostic,) = json.loads(result.stdout)["diagnostics"]
    return diagnostic


def line_at(repo, diagnostic):
    return repo.read(diagnostic["file"]).splitlines()[diagnostic["line"] - 1]


def test_building_needs_no_key_and_no_sops(keyless, monkeypatch):
    monkeypatch.setenv("PATH", "")
    keyless.ok("build")
    bundle = keyless.read("dist/bot.json")
    assert json.dumps(keyless.read(BASE)) in bundle
    assert MARKER not in bundle


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: f"---\n{text}\n\n".encode(),
        lambda text: re.sub("(?m)^    ", "  ", text).encode(),
        lambda text: text.replace("]\n", "]  \n").encode(),
    ],
)
def test_a_file_as_editors_save_it_still_opens(keyless, age_key, monkeypatch, save):
    keyless.write({BASE: save(keyless.read(BASE))})
    monkeypatch.setenv("SOPS_AGE_KEY", age_key.private)
    assert keyless.load("bot").resolve("base").secret("apiKey") == MARKER


def test_spaces_after_the_lines_of_a_wrapped_key_are_named(keyless):
    keyless.write({BASE: keyless.read(BASE).replace("\n", "  \n").encode()})
    assert "end in spaces" in only_error(keyless)["message"]


def test_comments_that_sops_encrypted_are_fine(keyless):
    encrypt_yaml(keyless, BASE, f"# {MARKER}\napiKey: abcd # beside\n# below\n")
    assert keyless.codes() == []


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ("sops:\n", f"token: {MARKER}\nsops:\n", "plaintext-secret"),
        ("sops:\n", f"{MARKER}: x\nsops:\n", "plaintext-secret"),
        ("sops:\n", f"{MARKER}:\nsops:\n", "invalid-value"),
        ("sops:\n", f"login: {{user: {MARKER}}}\nsops:\n", "plaintext-secret"),
        ("sops:\n", f"token: ENC[AES256_GCM,data:{MARKER}]\nsops:\n", "plaintext-secret"),
        ("sops:\n", f"# was {MARKER}\nsops:\n", "plaintext-secret"),
        ("sops:\n", f"#ENC[{MARKER}]\nsops:\n", "plaintext-secret"),
        ("sops:\n", f"sops: # {MARKER}\n", "plaintext-secret"),
        ("sops:\n", f"sops:\n    token: {MARKER}\n", "plaintext-secret"),
        ("sops:\n", f"sops:\n    {MARKER}:\n", "plaintext-secret"),
        ("sops:\n", f"sops:\n    unencrypted_regex: {MARKER}\n", "recipient-drift"),
        ("sops:\n", f"sops:\n    shamir_threshold: {MARKER}\n", "damaged-secrets"),
        ("sops:\n", f"sops:\n    kms: {MARKER}\n", "damaged-secrets"),
        ("sops:\n", f"token: '{MARKER}\nsops:\n", "yaml-syntax"),
        ("sops:\n", f"<<<<<<< {MARKER}\nsops:\n", "yaml-syntax"),
        ("type:str]\n", f"type:str] {MARKER}\n", "plaintext-secret"),
        ("type:str]\n", f"type:str] # {MARKER}\n", "plaintext-secret"),
        ("apiKey: ", f"apiKey: &{MARKER} ", "plaintext-secret"),
        ("apiKey: ", f"%TAG !a! {MARKER}\n---\napiKey: ", "plaintext-secret"),
        ("enc: |", f"enc: | # {MARKER}", "plaintext-secret"),
        ("          recipient:", f"          note: {MARKER}\n          recipient:", "plaintext-secret"),
        ("version: ", f"version: {MARKER} ", "damaged-secrets"),
        ('lastmodified: "', f'lastmodified: "{MARKER}', "damaged-secrets"),
        ("_suffix: _unencrypted", f"_suffix: {MARKER}", "recipient-drift"),
    ],
)
def test_text_added_by_hand_is_found_at_its_line_and_never_shown(keyless, old, new, code):
    edit(keyless, BASE, old, new)
    diagnostic = only_error(keyless)
    assert diagnostic["code"] == code
    assert MARKER in line_at(keyless, diagnostic)
    assert diagnostic["hint"]
    assert keyless.run("build").exit_code == 1
    assert not (keyless.root / "dist").exists()


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ("recipient: age1", f"recipient: {MARKER}", "recipient-drift"),
        ("    lastmodified", f"          created_at: {MARKER}\n    lastmodified", "damaged-secrets"),
        ("END AGE ENCRYPTED FILE-----", f"END AGE ENCRYPTED FILE-----{MARKER}", "damaged-secrets"),
        ("sops:\n", "sops:\n    mac_only_encrypted: true\n", "recipient-drift"),
        ("sops:\n", f"sops:\n{FOREIGN_KEY}", "recipient-drift"),
        ("sops:\n", "sops:\n    key_groups: [{age: []}]\n", "damaged-secrets"),
        ("    version: ", "    Version: ", "plaintext-secret"),
    ],
)
def test_edited_metadata(keyless, old, new, code):
    edit(keyless, BASE, old, new)
    assert only_error(keyless)["code"] == code


def test_a_value_hidden_behind_a_second_entry_of_its_name(keyless):
    edit(keyless, BASE, "apiKey: ", f"apiKey: {MARKER}\napiKey: ")
    assert only_error(keyless)["code"] == "duplicate-key"


@pytest.mark.parametrize(
    "text",
    [f"apiKey: {MARKER}", MARKER, f"- {MARKER}", f"API_KEY={MARKER}", f"sops: {MARKER}", "", f"# {MARKER}"],
)
def test_a_file_that_sops_never_saw(keyless, text):
    diagnostic = only_error(keyless.write({BASE: text}))
    assert (diagnostic["code"], diagnostic["file"]) == ("plaintext-secret", BASE)
    assert "secrets set --replace" in diagnostic["hint"]


def test_a_file_that_was_cut_short(keyless):
    assert only_error(keyless.write({BASE: line_of(keyless, BASE, "apiKey")}))["code"] == "damaged-secrets"


def test_a_file_without_its_mac(keyless):
    edit(keyless, BASE, line_of(keyless, BASE, "    mac"), "")
    assert "lacks `mac`" in only_error(keyless)["message"]


@pytest.mark.parametrize(
    ("entry", "code", "cure"),
    [
        ("pin: 0123", "invalid-value", "quote it"),
        ("token: 2027-01-31", "invalid-value", "quote it"),
        ("token: true", "invalid-value", "quote it"),
        ("token: ''", "invalid-value", "secrets set"),
        ("token: null", "invalid-value", "secrets set"),
        (f"login: {{user: {MARKER}}}", "invalid-value", "as JSON"),
        (f"token_unencrypted: {MARKER}", "plaintext-secret", "rename"),
    ],
)
def test_what_sops_edit_accepts_but_a_secret_cannot_be(keyless, entry, code, cure):
    encrypt_yaml(keyless, BASE, f"apiKey: abcd\n{entry}\n")
    diagnostic = only_error(keyless)
    assert (diagnostic["code"], diagnostic["line"]) == (code, 2)
    assert cure in diagnostic["hint"]


@pytest.mark.parametrize("text", [f"apiKey: {MARKER}", f"apiKey: '{MARKER}"])
def test_a_faulty_required_secret_is_not_also_missing(keyless, text):
    schema = {"required": ["apiKey"], "properties": {"apiKey": {"x-secret": True}}}
    others = dict.fromkeys(f"profiles/bot/companies/{name}/default.yaml" for name in ("acme", "globex"))
    assert only_error(keyless.write({"schemas/bot.schema.json": schema, BASE: text} | others))["file"] == BASE


def test_a_companys_file_names_its_owner(keyless):
    diagnostic = only_error(keyless.write({ACME: keyless.read(BASE)}))
    assert (diagnostic["code"], diagnostic["file"]) == ("isolation", ACME)
    assert "`_company: acme`" in diagnostic["hint"]
    assert keyless.encrypt(ACME, {"_company": "acme", "apiKey": MARKER}).codes() == []


def test_an_owner_typed_by_hand_does_not_count(keyless):
    keyless.write({ACME: f"_company: acme\n{keyless.read(BASE)}"})
    assert only_error(keyless)["code"] == "plaintext-secret"


def test_a_global_file_has_no_owner(keyless):
    diagnostic = only_error(keyless.encrypt(BASE, {"apiKey": MARKER, "_company": "acme"}))
    assert (diagnostic["code"], diagnostic["line"]) == ("isolation", 2)


def test_drift_names_the_keys_the_rule_and_the_cure(keyless, age_key):
    other = new_age_key().public
    diagnostic = only_error(keyless.allow(other))
    assert diagnostic["code"] == "recipient-drift"
    assert f"it lacks {other}; it has {age_key.public}" in diagnostic["message"]
    assert [related["file"] for related in diagnostic["related"]] == [".sops.yaml"]
    assert "secrets rekey" in diagnostic["hint"]


@pytest.mark.parametrize(
    "rule",
    [
        "age: B,A",
        "age: >-\n      A,\n      B",
        "age: [A, B]",
        "key_groups: [{age: [A, B]}]",
        "key_groups: [{age: [A], merge: [{age: [B, A]}]}]",
        "key_groups: [{age: [A]}, {age: [B]}]",
        "key_groups: [{age: [A]}, {age: [B]}, {age: [A, B]}]\n    shamir_threshold: 2",
        "age: A\n    key_groups: [{age: [B]}]",
        "age: A\n    shamir_threshold: 2\n    mac_only_encrypted: false",
        *(f"age: A\n    mac_only_encrypted: {word}" for word in ("False", "no", "off")),
    ],
)
def test_what_sops_writes_for_a_rule_never_drifts(keyless, age_key, rule):
    keys = {"A": age_key.public, "B": new_age_key().public}
    keyless.write({".sops.yaml": "creation_rules:\n  - " + re.sub("[AB]", lambda key: keys[key[0]], rule)})
    assert keyless.encrypt(BASE, {"apiKey": MARKER}).codes() == []


def test_groups_and_threshold_are_part_of_the_keys(keyless):
    keys = [new_age_key().public for _ in range(3)]
    groups = [{"age": [key]} for key in keys]
    keyless.write({".sops.yaml": {"creation_rules": [{"key_groups": groups, "shamir_threshold": 2}]}})
    keyless.encrypt(BASE, {"apiKey": MARKER})
    for rule in ({"key_groups": groups}, {"age": keys}):
        keyless.write({".sops.yaml": {"creation_rules": [rule]}})
        assert "key groups or `shamir_threshold` differ" in only_error(keyless)["message"]


ARN, ROLE = "arn:aws:kms:eu-west-1:111111111111:key/abc", "arn:aws:iam::111111111111:role/agent"
GOV_ROLE = ROLE.replace(":aws:", ":aws-us-gov:")
AZURE = {"vault_url": "https://kv.invalid", "name": "k", "version": "v1"}
GCP = "projects/p/locations/global/keyRings/r/cryptoKeys/k"
# A rule's keys, the kind and fields that sops writes for them, and changes that must count as drift.
SERVICES = [
    ({"kms": ARN}, "kms", {"arn": ARN, "aws_profile": ""}, [{"role": ROLE}, {"aws_profile": "admin"}]),
    (
        {"kms": f"{ARN}+{ROLE}", "aws_profile": "p"},
        "kms",
        {"arn": ARN, "role": ROLE, "aws_profile": "p"},
        [{"role": ""}],
    ),
    (
        {"key_groups": [{"kms": [{"arn": ARN, "context": {"a": "1", "b": "2"}}]}]},
        "kms",
        {"arn": ARN, "context": {"b": "2", "a": "1"}},
        [{"context": {"a": "1", "b": MARKER}}],
    ),
    ({"kms": f"{ARN} + {ROLE}"}, "kms", {"arn": ARN, "role": ROLE}, [{"role": ROLE + "2"}]),
    ({"kms": f"{ARN}+{GOV_ROLE}"}, "kms", {"arn": ARN, "role": GOV_ROLE}, [{"role": ROLE}]),
    ({"kms": f"{ARN} +{GOV_ROLE}"}, "kms", {"arn": f"{ARN}+{GOV_ROLE}"}, [{"arn": ARN}]),
    ({"key_groups": [{"kms": [{"arn": f"{ARN}+{ROLE}"}]}]}, "kms", {"arn": f"{ARN}+{ROLE}"}, [{"arn": ARN}]),
    (
        {"hc_vault_transit_uri": "HTTPS://v.invalid/v1/transit/keys/k/"},
        "hc_vault",
        {"vault_address": "https://v.invalid/", "engine_path": "transit", "key_name": "k"},
        [{"vault_address": "https://v.invalid/other"}],
    ),
    ({"gcp_kms": GCP}, "gcp_kms", {"resource_id": GCP}, [{"resource_id": GCP + "2"}]),
    ({"azure_keyvault": "https://kv.invalid/keys/k/v1"}, "azure_kv", AZURE, [{"version": "v2"}]),
    ({"azure_keyvault": "https://kv.invalid/keys/k/"}, "azure_kv", AZURE, [{"version": "../../x"}]),
    (
        {
            "key_groups": [
                {"azure_keyvault": [{"vaultUrl": "https://kv.invalid", "key": "k", "version": "v1"}]}
            ]
        },
        "azure_kv",
        AZURE,
        [{"vault_url": "https://other.invalid"}],
    ),
    (
        {"hc_vault_transit_uri": "https://v.invalid:8200/v1/team/transit/keys/k"},
        "hc_vault",
        {"vault_address": "https://v.invalid:8200", "engine_path": "team/transit", "key_name": "k"},
        [{"vault_address": "https://other.invalid:8200"}, {"engine_path": MARKER}],
    ),
]


@pytest.mark.parametrize(("rule", "kind", "fields", "changes"), SERVICES)
def test_a_key_service_must_be_the_rules_in_every_field(keyless, monkeypatch, rule, kind, fields, changes):
    monkeypatch.setenv("PATH", "")
    original = re.sub(r"(?s)    age:.*?recipient: \w+\n", "", keyless.read(BASE))
    keyless.write({".sops.yaml": {"creation_rules": [rule]}})
    for change in [{}, *changes]:
        key = fields | change | {"created_at": "2027-01-01T00:00:00Z", "enc": "A" * 64}
        add_metadata(keyless.write({BASE: original}), BASE, f"    {kind}: [{json.dumps(key)}]\n")
        if change:
            diagnostic = only_error(keyless)
            assert diagnostic["code"] == "recipient-drift"
            for name in change.keys() & {"role", "aws_profile", "context", "version", "engine_path"}:
                assert f"with another `{name}`" in diagnostic["message"]
        else:
            assert keyless.codes() == []


def test_only_the_roots_rules_count(keyless, age_key):
    keyless.write({"profiles/bot/.sops.yaml": keyless.read(".sops.yaml"), ".sops.yaml": None})
    (diagnostic,) = (found for found in keyless.diagnostics() if found["file"] == BASE)
    assert diagnostic["code"] == "recipient-drift"
    assert "there is no .sops.yaml" in diagnostic["message"]


def test_rules_are_needed_only_for_a_secrets_file(keyless, age_key):
    keyless.write({".sops.yaml": {"creation_rules": [{"path_regex": "^k8s/", "age": age_key.public}]}})
    assert "no rule in .sops.yaml covers" in only_error(keyless)["message"]
    assert keyless.write({".sops.yaml": None, BASE: None}).codes() == []


def test_a_misspelt_list_of_rules_is_named(keyless):
    edit(keyless, ".sops.yaml", "creation_rules", "creation-rules")
    assert only_error(keyless)["hint"] == "did you mean `creation_rules`?"


def test_a_rule_for_other_files_may_leave_values_plain(keyless, age_key):
    other = {"path_regex": "^k8s/", "age": age_key.public, "encrypted_regex": "^data$"}
    assert keyless.write({".sops.yaml": {"creation_rules": [other, {"age": age_key.public}]}}).codes() == []


@pytest.mark.parametrize(
    ("line", "code", "words"),
    [
        ("path_regex: '*.sops.yaml'", "invalid-sops-config", "not a valid regular expression"),
        ("path_regex: (?!dev)", "invalid-sops-config", "no look-around"),
        ("path_regexp: x", "invalid-sops-config", "did you mean `path_regex`?"),
        ("key_groups: {age: x}", "invalid-sops-config", "must be a list"),
        ("key_groups: [{age: [REPLACE-ME]}]", "invalid-sops-config", "not a public key"),
        ("shamir_threshold: two", "invalid-sops-config", "must be a number"),
        ("mac_only_encrypted: true", "invalid-sops-config", "can leave values unprotected"),
        ("encrypted_regex: ^data$", "invalid-sops-config", "can leave values unprotected"),
        ("path_regex: 'open", "yaml-syntax", "never closed"),
        (f"pgp: AGE-SECRET-KEY-1{MARKER}", "plaintext-secret", "private key"),
    ],
)
def test_a_broken_rule_is_reported_once_at_its_line(keyless, age_key, line, code, words):
    keyless.encrypt(ACME, {"_company": "acme", "apiKey": MARKER})
    keyless.write({".sops.yaml": f"creation_rules:\n  - age: {age_key.public}\n    {line}\n"})
    diagnostic = only_error(keyless)
    assert (diagnostic["code"], diagnostic["file"], diagnostic["line"]) == (code, ".sops.yaml", 3)
    assert words in f"{diagnostic['message']} {diagnostic['hint']}"


@pytest.mark.parametrize(
    "line",
    [
        "input_type: yaml",
        "pgp_keys_of: x",
        "age: REPLACE-ME",
        "age: {a: b}",
        "key_groups: [{age: [REPLACE-ME]}]",
        "key_groups: [{owner: x}]",
        "key_groups: [{pgp: [A]}, {pgp: [B]}]\n    shamir_threshold: 3",
    ],
)
def test_a_mistake_in_a_rule_for_other_files_only_warns(keyless, age_key, line):
    rules = f"creation_rules:\n  - path_regex: ^k8s/\n    {line}\n  -\n  - age: {age_key.public}\n"
    keyless.write({".sops.yaml": rules}).ok("secrets", "set", ACME, "apiKey", input=MARKER)
    (warning,) = keyless.diagnostics()
    assert (warning["code"], warning["severity"]) == ("invalid-sops-config", "warning")
    assert warning["line"] >= 3 and warning["hint"]


@pytest.mark.parametrize("more", ["    input_type: yaml", "  - path_regex: (?!dev)"])
def test_what_sops_passes_over_or_never_reaches_only_warns(keyless, age_key, more):
    keyless.write({".sops.yaml": f"creation_rules:\n  - age: {age_key.public}\n{more}\n"})
    keyless.ok("secrets", "set", ACME, "apiKey", input=MARKER)
    assert [(found["severity"], found["line"]) for found in keyless.diagnostics()] == [("warning", 3)]


@pytest.mark.parametrize("line", ["shamir_threshold: x", "key_groups: [{age: x}]", "encrypted_regex: [a]"])
def test_what_stops_sops_is_an_error_in_any_rule(keyless, age_key, line):
    rules = f"creation_rules:\n  - age: {age_key.public}\n  - path_regex: ^k8s/\n    {line}\n"
    assert only_error(keyless.write({".sops.yaml": rules}))["line"] == 4


def test_the_comment_of_an_ssh_key_does_not_count(keyless):
    key = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIFhmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZm"
    keyless.allow(f"{key} u-123@laptop").encrypt(BASE, {"apiKey": MARKER})
    assert keyless.allow(key).codes() == keyless.allow(f"{key} u-123@desk").codes() == []


def test_a_rule_with_windows_separators(keyless, age_key):
    windows = {"path_regex": r"^profiles\\bot\\", "age": age_key.public}
    other = {"path_regex": "^profiles/", "age": new_age_key().public}
    assert keyless.write({".sops.yaml": {"creation_rules": [windows]}}).codes() == []
    assert r"[/\\]" in keyless.run("secrets", "set", ACME, "apiKey", input=MARKER).stderr
    (warning,) = keyless.write({".sops.yaml": {"creation_rules": [windows, other]}}).diagnostics()
    assert warning["severity"] == "warning" and "only on Windows" in warning["message"]
    keyless.write({".sops.yaml": {"creation_rules": [other, windows]}})
    assert only_error(keyless)["code"] == "recipient-drift"


def test_a_wrapped_key_with_windows_line_ends_opens(keyless, age_key, monkeypatch):
    document = yaml.safe_load(keyless.read(BASE))
    (key,) = document["sops"]["age"]
    key["enc"] = key["enc"].replace("\n", "\r\n")
    keyless.write({BASE: yaml.safe_dump(document, sort_keys=False)})
    monkeypatch.setenv("SOPS_AGE_KEY", age_key.private)
    assert keyless.load("bot").resolve("base").secret("apiKey") == MARKER
