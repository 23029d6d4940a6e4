"""No message leads a user to write a secret in plaintext."""

import pytest

from helpers.in_memory import project_of
from profile_compiler.project.compilation import compile_all

SCHEMA = """
properties:
  prompt: {type: string, x-template: jinja}
  apiKey: {type: string, x-secret: true}
  crm: {properties: {url: {type: string}, token: {type: string, x-secret: true}}}
"""
RECORD = "profiles/_integrations/companies/acme/desk"


def found(files):
    return compile_all(project_of({"schemas/a.schema.yaml": SCHEMA} | files)).diagnostics


@pytest.mark.parametrize("name", ["apiKey", "crm.token"])
@pytest.mark.parametrize("record", [{}, {f"{RECORD}.yaml": "fields: {URL: x}"}])
def test_a_records_missing_secret_goes_into_its_secrets_file(name, record):
    profile = {
        "params": {"crm": {"url": "x"}},
        "integrations": {name: {"integration": "Desk", "field": "Key"}},
    }
    other = {"profiles/_integrations/companies/globex/desk.yaml": "fields: {URL: y}"}
    faults = found({"profiles/a/companies/acme/own.yaml": profile} | other | record)
    hints = [each.hint for each in faults if each.code == "missing-integration"]
    assert hints == [f"run `profile-compiler secrets set {RECORD}.sops.yaml Key`"]


@pytest.mark.parametrize("read", ["crm.token", "crm['token'] | default('')"])
def test_a_template_that_reads_a_nested_secret_is_told_so(read):
    [fault] = found(
        {"profiles/a/base.yaml": {"params": {"crm": {"url": "x"}, "prompt": f"{{{{ {read} }}}}"}}}
    )
    assert (fault.problem.kind, fault.problem.fields["name"]) == ("prompt-variable.secret", "crm.token")


def test_a_key_in_a_prompt_file_is_found_at_its_line_and_not_shown():
    key = "sk-" + "Made-Up-0" * 3
    [fault] = found(
        {"profiles/a/base.yaml": "files: {prompt: p.md}", "profiles/a/p.md": f"Hi.\n\nUse {key}.\n"}
    )
    assert [(each.file, each.line) for each in fault.related] == [("profiles/a/p.md", 3)]
    assert "a parameter of its own" in fault.hint and key not in repr(fault)
