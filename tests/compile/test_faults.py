"""Each fault gives one message, at the line to edit; and what is right gives none."""

import pytest

SCHEMA = """
properties:
  n: {type: integer}
  priority: {}
  laws: {properties: {GDPR: {}}, additionalProperties: false}
  m: {required: [z]}
  q: {additionalProperties: {type: string, minLength: 3}}
"""
OTHER_AGENT = {"schemas/b.schema.yaml": "properties: {n: {default: 1}}", "b/p": "extends: _shared/s"}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"a/p": "params:\n  q:\n    '07': a\n    7: abc"}, ["invalid-value a/p:3"]),
        ({"a/p": "params:\n  q:\n    '07': abc\n    7: 1"}, ["invalid-value a/p:4"]),
        ({"a/p": "params:\n  q:\n    x: abc\n    '': a"}, ["invalid-value a/p:4"]),
        ({"a/p": "rules:\n  laws.GDRP: {const: true}"}, ["unknown-param a/p:2"]),
        ({"a/p": "rules:\n  n.max: {const: 1}"}, ["unknown-param a/p:2"]),
        (
            {
                "a/g": "params: {laws: {GDPR: true}}\nrules: {laws: {properties: {GDPR: {const: true}}}}",
                "a/p": "extends: g\nunset: laws.GDPR",
            },
            ["rule-violation a/p:2"],
        ),
        (
            {"a/g": "params: {n: 10}", "a/companies/c/p": "extends: g\nrules: {n: {maximum: 5}}"},
            ["rule-violation a/companies/c/p:2"],
        ),
        (
            {
                "a/g": "params: {m: {a: 1}}\noverlays: {o: {params: {m: {b: 1}}}}",
                "a/p": "extends: g\nparams: {m: {a: 2}}",
            },
            ["invalid-value a/g:1"],
        ),
        (
            {"schemas/a.schema.yaml": SCHEMA + "required: [priority]", "a/p": "name: P\npriority: x"},
            ["missing-param a/p:1", "invalid-value a/p:2"],
        ),
        ({"_shared/s": "params: {n: x}"}, ["invalid-value _shared/s:1"]),
        ({"_shared/s": "params: {n: x}", "a/p": "extends: _shared/s"}, ["invalid-value _shared/s:1"]),
        ({"_shared/s": "params: {n: x}"} | OTHER_AGENT, []),
        ({"_shared/s": "unset: n"}, ["nothing-to-unset _shared/s:1"]),
        ({"_shared/s": "unset: n", "a/p": "extends: _shared/s"} | OTHER_AGENT, []),
        (
            {
                "a/g": "params: {priority: {a.b: 1}}\nrules: {priority.a.b: {const: 1}}",
                "a/p": "extends: g\nparams: {priority: {a.b: 2, a: {b: 1}}}",
            },
            ["rule-violation a/p:2"],
        ),
        (
            {
                "a/g": "params: {priority: null}\nrules: {priority: {}}",
                "a/p": "extends: g\nparams: {priority: null}",
            },
            [],
        ),
        (
            {
                "a/g": "params: {priority: {}}\nrules: {priority: {not: {required: [a, b]}}}",
                "a/p": """
                    extends: g
                    overlays:
                      one: {params: {priority: {a: 1}}}
                      two: {params: {priority: {b: 1}}}
                      never: {when: "false", params: {priority: {}}}
                """,
            },
            ["rule-violation a/p:4", "empty-map a/p:5"],
        ),
        ({"a/p": "params: {laws: {GDPR: 1}}\ncomputed: {n: params.laws.GDRP}"}, ["invalid-expression a/p:2"]),
        ({"a/p": "overlays:\n  o: {when: env == 'prd'}"}, ["unknown-environment a/p:2"]),
        ({"a/p": "<function>: 1"}, ["unknown-key a/p:1"]),
        ({"a/p": "id: zz", "a/q": "id: p"}, ["duplicate-name a/q:1"]),
        ({"a/p": "id: u", "a/u": "user: u-1"}, ["duplicate-name a/u:1"]),
        ({"a/p": "company: Acme", "a/q": "company: acme"}, ["duplicate-name a/q:1"]),
        ({"a/p": "", "a/p..sops": ""}, ["invalid-name a/p..sops:1"]),
    ],
    ids=str,
)
def test_where_a_fault_is_reported(repo, files, expected):
    repo.write({"schemas/a.schema.yaml": SCHEMA})
    repo.write(
        {name if name.endswith(".yaml") else f"profiles/{name}.yaml": text for name, text in files.items()}
    )
    found = [
        f"{d['code']} {d['file'][len('profiles/') : -len('.yaml')]}:{d['line']}" for d in repo.diagnostics()
    ]
    assert found == expected


@pytest.mark.parametrize(
    "text",
    [
        "tags: &t [2027, true]\nparams: {priority: *t}\nname: 1.10",
        "params: {priority: &t [2027, true]}\ntags: *t\n<<: [{name: 1.10}]",
        "params: {n: &y 2027, priority: &t [*y, true], m: {z: &y 1}}\ntags: *t\nname: 1.10",
    ],
)
def test_an_alias_is_typed_by_where_it_is_used(repo, text):
    run = repo.write({"schemas/a.schema.yaml": SCHEMA, "profiles/a/p.yaml": text}).load("a").resolve("p")
    assert (run.profile.name, run.profile.tags, run.data["priority"]) == (
        "1.10",
        ["2027", "true"],
        [2027, True],
    )


def test_an_integer_reaches_the_application_as_one(repo):
    profiles = repo.write({"schemas/a.schema.yaml": SCHEMA, "profiles/a/p.yaml": "params: {n: 1e3}"}).load(
        "a"
    )
    assert repr(profiles.resolve("p").data) == "{'n': 1000}"


def test_a_companys_build_needs_a_company_that_exists_and_keeps_every_agent(repo):
    repo.write({f"schemas/{agent}.schema.json": {} for agent in "ab"})
    repo.write({"profiles/a/companies/acme/p.yaml": "", "profiles/b/p.yaml": "company: globex"})
    refused = repo.run("build", "--company", "Acme")
    assert (refused.exit_code, "did you mean `acme`?" in refused.stderr) == (1, True)
    assert repo.json("build", "--company", "globex")["written"] == ["dist/a.json", "dist/b.json"]


def test_a_number_inside_an_optional_map_is_a_double_to_expressions(repo):
    optional = {"anyOf": [{"type": "object", "properties": {"a": {"type": "number"}}}, {"type": "null"}]}
    repo.write({"schemas/a.schema.json": {"properties": {"m": optional, "x": {"type": "number"}}}})
    repo.write({"profiles/a/p.yaml": "params: {m: {z: 0, a: 6}}\ncomputed: {x: params.m.a / 12.0}"})
    data = repo.load("a").resolve("p").data
    assert (data["x"], repo.diagnostics()) == (0.5, [])
    assert list(repo.json("resolve", "a", "p")["data"]["m"]) == list(data["m"]) == ["a", "z"]


@pytest.mark.parametrize(
    "text",
    [
        "params:\n  q:\n    \xa0\xa0b: abc",
        "params:\n\xa0\xa0n: 2",
        "params:\n  n:\xa02",
        "params:\n  n:\xa02\n  priority: 1",
        "name: P\npriority:\xa01",
    ],
)
def test_a_no_break_space_is_named_as_the_cause(repo, text):
    [found] = repo.write({"schemas/a.schema.yaml": SCHEMA, "profiles/a/p.yaml": text.encode()}).diagnostics()
    assert "no-break space" in f"{found['message']} {found['hint']}"


def test_a_rule_cannot_rewrite_a_default_that_everyone_is_served(repo):
    schema = {"properties": {"n": {}, "m": {"default": {"$ref": "#/properties/n"}}}}
    rule = {"rules": {"n": {"$ref": "a.schema.json#/properties/m/default"}}}
    repo.write(
        {"schemas/a.schema.json": schema, "profiles/a/p.yaml": "", "profiles/a/companies/c/q.yaml": rule}
    )
    assert repo.codes() == ["invalid-schema"]


def test_a_recursive_schema_read_by_an_expression_keeps_the_bundle_small(repo):
    tree = {"properties": {f"k{n}": {"$ref": "#/$defs/t"} for n in range(9)} | {"v": {"type": "number"}}}
    schema = {"$defs": {"t": tree}, "properties": {"m": {"$ref": "#/$defs/t"}, "x": {}}}
    repo.write(
        {
            "schemas/a.schema.json": schema,
            "profiles/a/p.yaml": "params: {m: {v: 1}}\ncomputed: {x: params.m.v / 2.0}",
        }
    )
    assert repo.load("a").resolve("p").data["x"] == 0.5
    assert len(repo.read("dist/a.json")) < 2000


def test_a_markdown_fence_is_named_as_the_cause(repo):
    repo.write({"schemas/a.schema.json": "```json\n{}\n```", "profiles/a/p.yaml": "```yaml\nname: P\n```"})
    assert ["Markdown code fence" in found["message"] for found in repo.diagnostics()] == [True, True]


def test_a_name_pasted_with_a_no_break_space_is_found_as_it_reads(repo):
    profiles = repo.write(
        {"schemas/a.schema.json": {}, "profiles/a/p.yaml": "name: Europe\xa0Division"}
    ).load("a")
    assert profiles.resolve("Europe Division").profile.slug == "p"
