import json
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from profile_compiler.cli.init_command import TEMPLATES
from profile_compiler.editor.vscode import with_schemas

FOLDER = ".vscode/profile-compiler"
SETTINGS = ".vscode/settings.json"
SOURCES = {
    "profile-compiler.yaml": "environments: prod\ncompanies:\n  acme:\n  globex: {id: 1042}\n",
    "schemas/_shared/parts.json": {
        "$defs": {
            "tree": {
                "type": "object",
                "required": ["name"],
                "properties": {"name": {"type": "string"}, "kids": {"items": {"$ref": "#/$defs/tree"}}},
                "additionalProperties": False,
            }
        }
    },
    "schemas/_shared/old.json": {
        "$schema": "http://json-schema.org/draft-04/schema#",
        "definitions": {"positive": {"type": "number", "minimum": 0, "exclusiveMinimum": True}},
        "properties": {"ratio": {"$ref": "#/definitions/positive", "maximum": 1}},
    },
    "schemas/a.schema.yaml": """
        $ref: _shared/old.json
        required: [tone]
        patternProperties: {^x-: {}}
        properties:
          tone: {description: The voice., enum: [warm, dry, dry]}
          tree: {$ref: "_shared/parts.json#/$defs/tree"}
          pair: {prefixItems: [{type: string}], items: {type: integer}}
          either: {oneOf: [{required: [a]}, {required: [b]}]}
          fixed: {const: {a: 1, b: 2}}
          code: {type: string, pattern: "(?i)^ab$"}
          total: {type: number}
          key: {type: string, x-secret: true}
    """,
    "schemas/b.schema.yaml": "properties: {tone: {type: integer}}",
    "profiles/a/base.yaml": """
        abstract: true
        params: {tone: warm, tree: {name: top}, either: {a: 1}, fixed: {a: 1, b: 2}}
    """,
}
ACCEPTED = [
    "",
    "params:\ncomputed:\nunset:\ntags:\nname:\nenvironments:\n  prod:\n",
    "id: 1042\nuser: 7\ntags: [2027, true]\nexpires: 2099-01-31\n",
    "tags: one\nunset: either\n",
    "params: {tree: {kids: [{name: a}]}, either: {c: 1}, fixed: {a: 1}}",
    "params: {pair: [a, 1, 2], ratio: 2, code: AB, x-mine: 1}",
    "computed: {total: 1.5, code: {function: f, args: }}",
    "overlays: {o: {when: true, params: {tone: dry}}}",
    "experiments: {e: {v: {share: 5, params: {tone: dry}}}}",
    "overlays: {o: {for: [{company: 1042, user: [7]}, {not: {context: {k: [1, a]}}}], share: 5, unit: user}}",
    "experiments: {e: {for: {env: prod}, starts: 2099-01-01, variants: {v: {share: 5}}}}",
    "rules: {tree.name: {minLength: 1}}",
]
REFUSED = [
    "parms: {}",
    "company:",
    "active: 1",
    "params: {tone: loud}",
    "params: {tnoe: warm}",
    "params: {key: plain}",
    "params: {ratio: 0}",
    "params: {pair: [a, b]}",
    "params: {tree: {kids: [{}]}}",
    "params: {tree: {nmae: x}}",
    "computed: {ttoal: '1'}",
    "environments: {prdo: {}}",
    "environments: {prod: {params: {tone: 1}}}",
    "overlays: {o: {params: {tone: 1}}}",
    "experiments: {e: {v: {share: 101}}}",
    "experiments: {e: {unit: user, variants: {v: {share: 5, params: {tone: 1}}}}}",
    "overlays: {o: {for: }}",
    "overlays: {o: {share: }}",
    "overlays: {o: {for: {not: {compny: acme}}}}",
]


def assert_no_enum_repeats(value):
    """yaml-language-server refuses such a schema, though the meta-schema lets it pass."""
    if isinstance(value, dict):
        choices = [json.dumps(choice) for choice in value.get("enum", ())]
        assert len(choices) == len(set(choices))
        value = list(value.values())
    for part in value if isinstance(value, list) else ():
        assert_no_enum_repeats(part)


def refused_by_editor(repo, name, paths):
    """The schema is moved first, to show that it needs no other file."""
    assert_no_enum_repeats(json.loads(repo.read(f"{FOLDER}/{name}.json")))
    alone = repo.root.parent / "alone.json"
    alone.write_text(repo.read(f"{FOLDER}/{name}.json"))
    command = ["check-jsonschema", "--output-format", "json", "--schemafile", alone, *paths]
    report = json.loads(subprocess.run(command, cwd=repo.root, capture_output=True, text=True).stdout)
    assert not report.get("parse_errors")
    return {error["filename"] for error in report["errors"]}


def test_the_editor_and_the_compiler_agree(repo):
    good = {f"profiles/a/good-{n}.yaml": f"extends: base\n{text}" for n, text in enumerate(ACCEPTED)}
    bad = {f"profiles/a/bad-{n}.yaml": f"extends: base\n{text}" for n, text in enumerate(REFUSED)}
    repo.write(SOURCES | good | bad).ok("editor")
    assert {found["file"] for found in repo.diagnostics() if found["severity"] == "error"} == bad.keys()
    assert refused_by_editor(repo, "a.profile", [*good, *bad]) == bad.keys()


@pytest.mark.parametrize(
    ("name", "accepted", "refused"),
    [
        ("settings", ["", SOURCES["profile-compiler.yaml"]], ["enviroments: []", "companies: [acme]"]),
        ("agent", ["", "prompts: a.md", "prompts: [a, {path: b, syntax: braces}]"], ["prompts: [{path: }]"]),
        (
            "a.agent",
            ["", "prompts: a.md", "overlays: {o: {share: 0, params: {tone: dry, tree: {kids: []}}}}"],
            ["overlays: {o: {params: {tone: 3}}}", "overlays: {o: {params: {tome: dry}}}", "params: {}"],
        ),
        ("integration", ["fields:", "environments: {prod: {fields: {a: 1}}}"], ["URL: x"]),
        (
            "tests",
            ["", "- {given: {user: 1, env: prod}, expect: {profile: }}"],
            ["- {}", "- expect: {reason: x}"],
        ),
        (
            "shared",
            ["", "params: {tone: 3}", "params: {tone: dry}"],
            ["params: {tone: x}", "params: {no: 1}"],
        ),
        (
            "shared",
            [
                "agents:",
                "agents: {a: }",
                "agents: {a: {default: false, params: {tone: dry, tree: {name: x}}}}",
            ],
            [
                "agents: {nobody: {}}",
                "agents: {a: {params: {tone: 3}}}",
                "agents: {a: {overlays: {o: {params: {tone: 3}}}}}",
                "agents: {a: {extends: x}}",
            ],
        ),
    ],
)
def test_the_other_kinds_of_file(repo, name, accepted, refused):
    samples = {f"{n}.yaml": text for n, text in enumerate([*accepted, *refused])}
    repo.write(SOURCES | samples).ok("editor")
    assert refused_by_editor(repo, name, samples) == set(list(samples)[len(accepted) :])


@pytest.mark.parametrize("template", TEMPLATES)
def test_a_templates_profiles_pass(repo, template):
    repo.ok("init", "--template", template)
    agents = list(repo.root.glob("profiles/[a-z]*"))
    assert agents
    for agent in agents:
        profiles = [path for path in agent.rglob("[a-z]*.yaml") if "." not in path.stem]
        assert profiles and refused_by_editor(repo, f"{agent.name}.profile", profiles) == set()


def test_hover_text_comes_from_the_schema_and_the_models(repo):
    repo.write(SOURCES).ok("editor")
    schema = json.loads(repo.read(f"{FOLDER}/a.profile.json"))
    assert schema["definitions"]["params"]["properties"]["tone"]["description"] == "The voice."
    assert all(field["description"] for field in schema["properties"].values())


def test_each_agent_is_mapped_without_its_secrets_tests_and_ignored_files(repo):
    repo.write({"profile-compiler.yaml": "ignore: ./profiles/*/x.yaml", "schemas/é(1).schema.yaml": ""})
    repo.ok("editor")
    *_, (path, patterns) = json.loads(repo.read(SETTINGS))["yaml.schemas"].items()
    assert json.loads(repo.read(path))["title"] == "Profile of é(1)"
    assert patterns[0] == r"/profiles/é\(1\)/**/*.{yaml,yml}"
    assert patterns[3:] == [
        "/profiles/%C3%A9%281%29/**/*.{yaml,yml}",
        "!/profiles/%C3%A9%281%29/**/*.*.{yaml,yml}",
        "!/profiles/%C3%A9%281%29/_agent.{yaml,yml}",
        "!/profiles/*/x.yaml",
        "!/profiles/*/x.yaml/**",
    ]


def test_an_agents_own_file_has_one_schema(repo):
    repo.write({"schemas/a.schema.yaml": ""}).ok("editor")
    mapping = json.loads(repo.read(SETTINGS))["yaml.schemas"]
    assert mapping[f"./{FOLDER}/a.agent.json"] == ["/profiles/a/_agent.{yaml,yml}"]
    assert "!/profiles/a/_agent.{yaml,yml}" in mapping[f"./{FOLDER}/agent.json"]


def test_stale_files_are_found_rewritten_and_removed(repo):
    repo.write(SOURCES | {f"{FOLDER}/mine.json": "{}"})
    assert repo.run("editor", "--check").exit_code == 1 and not (repo.root / SETTINGS).exists()
    repo.ok("editor")
    assert repo.json("editor") == {"written": [], "removed": []}
    repo.write({"schemas/b.schema.yaml": None})
    assert repo.json("editor") == {
        "written": [f"{FOLDER}/shared.json", SETTINGS],
        "removed": [f"{FOLDER}/b.agent.json", f"{FOLDER}/b.profile.json"],
    }
    assert "b.profile" not in repo.read(SETTINGS) and repo.read(f"{FOLDER}/mine.json") == "{}"


@pytest.mark.parametrize(
    ("path", "content", "message"),
    [
        ("schemas/b.schema.yaml", b"type: text", "invalid-schema"),
        ("profile-compiler.yaml", b"[", "yaml-syntax"),
        (SETTINGS, b'{\n"a": 1\n"b": 2}', "settings.json:3: this is not valid JSON"),
        (SETTINGS, b"[]", "must hold an object"),
        (SETTINGS, b'{"yaml.schemas": []}', "must hold an object"),
        (SETTINGS, b'{"a": "\xe9"}', "not UTF-8"),
    ],
)
def test_nothing_is_written_after_a_fault(repo, path, content, message):
    result = repo.write(SOURCES | {path: content}).run("editor")
    assert result.exit_code == 1 and message in result.stderr
    assert not (repo.root / FOLDER).exists() and (repo.root / path).read_bytes() == content


def test_settings_keep_their_comments_layout_mark_and_line_ends(repo):
    head = (
        '\ufeff// mine\n{\n\t"url": "http://x/*,]", /* } */\n\t"yaml.schemas": {\n\t\t"./own.json": "a.yaml"'
    )
    tail = "\n\t},\n\t// last\n}\n"
    repo.write(SOURCES | {SETTINGS: f"{head} // own{tail}".replace("\n", "\r\n").encode()}).ok("editor")
    content = (repo.root / SETTINGS).read_bytes().decode()
    assert content.count("\n") == content.count("\r\n")
    assert repo.read(SETTINGS).startswith(f'{head}, // own\n\t\t"./{FOLDER}/settings.json": [\n\t\t\t"')
    assert repo.read(SETTINGS).endswith(tail)


GAPS = st.sampled_from(["", " ", "\n  ", " /* c, } */ ", ' // "c", }\n'])


@given(st.data(), st.lists(st.sampled_from(["p/old", "p/a", "other", "more"]), unique=True))
def test_any_spacing_of_the_settings_gives_the_same_entries(data, keys):
    entries = [token for key in keys for token in (json.dumps(key), ":", '["x"]', ",")]
    entries = entries[:-1] if data.draw(st.booleans()) else entries
    text = "".join(data.draw(GAPS) + token for token in ["{", '"yaml.schemas"', ":", "{", *entries, "}", "}"])
    ours = {"p/a": ["y"], "p/b": ["z"]}
    result = with_schemas(text, ours, "p/")
    plain = result.replace("/* c, } */", "").replace('// "c", }\n', "\n")
    expected = {key: ["x"] for key in keys if not key.startswith("p/")} | ours
    assert json.loads("".join(plain.split()).replace(",}", "}")) == {"yaml.schemas": expected}
    assert with_schemas(result, ours, "p/") == result
