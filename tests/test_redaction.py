"""However a secret gets into a source by mistake, no output repeats it."""

import pytest

SCHEMA = """
properties:
  pin: {type: string, x-secret: true}
  n: {type: integer}
  m: {additionalProperties: {type: integer}}
  sortKey: {type: string}
"""
RECORD = "profiles/_integrations/companies/acme/crm.yaml"
FEEDS = "integrations:\n  pin: {integration: crm, field: K}\n  n: {integration: crm, field: K}"


def profile(text):
    return {"profiles/a/p.yaml": text}


def schema(text):
    return {"schemas/a.schema.yaml": text}


@pytest.mark.parametrize(
    "files",
    [
        profile("params:\n  pin: &k MARKER\n  n: *k"),
        profile("params:\n  n: &k MARKER\n  pin: *k"),
        profile("params:\n  m:\n    pin: MARKER"),
        profile("params:\n  m:\n    password: |\n      MARKER"),
        profile("params: {pin:MARKER}"),
        profile("params: {pin=MARKER}"),
        profile("params: {pin: abc,MARKER}"),
        profile("params:\n  pin:MARKER"),
        profile("params:\n  n: x  # pin: MARKER"),
        profile("params:\n  pin: MARKER\n  pin: MARKER"),
        profile("params:\n  pin: 'MARKER"),
        profile("rules:\n  pin: {const: MARKER}"),
        profile("MARKER"),
        profile(FEEDS) | {RECORD: "fields: {K: MARKER}"},
        profile(FEEDS) | {RECORD: "{K:MARKER}"},
        profile("params: {pinn: MARKER}") | schema(SCHEMA + "additionalProperties: {type: integer}"),
        profile("params: {other: MARKER}\nextends: gone") | schema("properties: ["),
        {
            "profiles/_shared/s.yaml": "computed: {pin: MARKER}",
            "schemas/b.schema.yaml": "properties: {pin: {}}",
        },
        {"profiles/a/p.test.yaml": "- {given: {now: soon, integrations: {H: {P: MARKER}}}}"},
        schema("properties:\n  pw: {type: strng, x-secret: true, default: MARKER}"),
        schema("properties:\n  pw: {x-secret: true, anyOf: [{default: MARKER}]}"),
        schema(SCHEMA + "default: {pin: MARKER}"),
        schema(
            """
            $defs:
              d: {type: integer, default: MARKER}
            properties:
              pw: {x-secret: true, $ref: "#/$defs/d"}
              n: {$ref: "#/$defs/d"}
            """
        ),
    ],
    ids=lambda files: " ".join(files.values())[:60],
)
def test_a_stray_secret_fails_and_is_not_repeated(repo, files):
    repo.write(schema(SCHEMA) | profile("") | files)
    for output_format in ("text", "json", "github"):
        result = repo.run("validate", "--format", output_format)
        assert (result.exit_code, "MARKER" in result.output) == (1, False), result.output


def test_a_declared_plain_parameter_is_quoted_whatever_its_name(repo):
    assert (
        "sortKey: 1.10"
        in repo.write(schema(SCHEMA) | profile("params:\n  sortKey: 1.10")).run("validate").output
    )


@pytest.mark.parametrize("command", ["resolve a p", "explain a p", "render a p", "export a"])
def test_what_is_secret_today_is_not_shown_from_a_revision_where_it_was_plain(repo, command):
    prompt = {"profiles/a/_agent.yaml": "prompts: [p.md]", "p.md": "{{ pin }}"}
    repo.write(schema("properties: {pin: {}}") | profile("params: {pin: MARKER}") | prompt).commit()
    assert "MARKER" in repo.ok(*command.split(), "--rev", "HEAD")
    repo.write(schema(SCHEMA) | profile(""))
    for output_format in ([], ["--format", "json"]):
        assert "MARKER" not in repo.run(*command.split(), "--rev", "HEAD", *output_format).output
