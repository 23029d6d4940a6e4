import json

import pytest

from helpers.small_agent import places
from helpers.templates import with_templates
from profile_compiler.compile.prompts import proof

SMS = "context.channel == 'sms'"


def found_in(repo):
    return [(d["code"], d["file"], d["line"], d["column"], d["profiles"]) for d in repo.diagnostics()]


@pytest.mark.parametrize(
    ("syntax", "tag"), [("jinja", "{{ region }}"), ("braces", "  {region}"), ("adk", "{{ region }}")]
)
@pytest.mark.parametrize(
    ("written", "file", "line", "column"),
    [
        ("files: {system: s.md}", "s.md", 2, 7),
        ("files: {tasks: t.json}", "t.json", 2, 17),
        ("params:\n  system: |\n    Hello.\n    In TAG", "base.yaml", 5, 11),
        ("params:\n  system: >\n    Hello.\n\n    In TAG", "base.yaml", 6, 11),
        ('params:\n  tasks:\n    a: [x, "Hello.\\nIn TAG"]', "base.yaml", 4, 27),
        ("append:\n  tasks:\n    - In TAG", "base.yaml", 4, 13),
    ],
)
def test_a_lacking_variable_is_reported_at_the_templates_own_line(
    repo, syntax, tag, written, file, line, column
):
    base = "abstract: true\n" + written.replace("TAG", tag)
    with_templates(repo, syntax, base=base, one="extends: base", eu="extends: base\nparams: {region: EU}")
    repo.write(
        {"profiles/a/s.md": f"Hello.\r\nIn {tag}", "profiles/a/t.json": f'{{"a": [\n  "x", "\\nIn {tag}"]}}'}
    )
    assert found_in(repo) == [("prompt-variable", f"profiles/a/{file}", line, column, ["one"])]


@pytest.mark.parametrize(
    ("own", "layer", "is_lacking"),
    [
        ({"system": "x"}, {"params": {"system": "{{ region }}"}}, True),
        ({"system": "x"}, {"params": {"system": "{{ region }}", "region": "EU"}}, False),
        ({"system": "{{ region }}", "region": "EU"}, {"unset": ["region"]}, True),
        ({"system": "{{ region }}", "region": "EU"}, {"unset": ["region"], "params": {"system": "x"}}, False),
        ({"system": "{{ rules.a }}", "rules": {"a": 1}}, {"params": {"rules": None}}, True),
        ({"system": "{{ region | default('') }}"}, {"params": {"region": "EU"}}, False),
    ],
)
@pytest.mark.parametrize("kind", ["overlays", "experiments"])
def test_each_overlay_and_variant_is_proven(repo, kind, own, layer, is_lacking):
    written = {"when": SMS} | layer if kind == "overlays" else {"v": {"share": 50} | layer}
    found = with_templates(repo, p={"params": own, kind: {"o": written}}).diagnostics()
    assert [(d["code"], len(d["related"])) for d in found] == [("prompt-variable", 1)] * is_lacking


@pytest.mark.parametrize(
    ("text", "code", "words"),
    [
        ("{% if tone %}", "prompt-syntax", "never closed"),
        ("{% include 's.md' %}", "prompt-syntax", "cannot include"),
        ("{{ tone === 1 }}", "prompt-syntax", "out of place"),
        ("{{ tone | uper }}", "prompt-filter", "Jinja2 has no filter `uper`"),
        ("{{ system }}", "prompt-variable", "system -> system"),
        ("{% if false %}{{ system.upper() }}{% endif %}", "prompt-variable", "reads itself"),
        ("{{ apiKey | default('') }}", "prompt-variable", "the secret `apiKey`"),
        ("{{ regoin }}", "prompt-variable", "neither a parameter nor an input"),
        ("{{ extra }}", "prompt-variable", "`extra`"),
        ("{{ 'x' * 10 ** 10 }}", "limit-exceeded", "too many steps"),
        ("{{ topic }} {% for t in tags %}{{ t.nmae }}{% endfor %}", "prompt-failed", "no `nmae`"),
        ("{{ 100 / budget }}", "prompt-failed", "divides by zero"),
        ("{{ tags.length }}", "prompt-failed", "no `length`"),
    ],
)
def test_a_mistake_is_an_error_at_its_line(repo, text, code, words):
    with_templates(repo, p={"files": {"system": "s.md"}, "params": {"budget": 0, "tags": [{"name": "x"}]}})
    [found] = repo.write({"profiles/a/s.md": "Hello.\n" + text}).diagnostics()
    assert (found["severity"], found["code"], found["file"], found["line"]) == (
        "error",
        code,
        "profiles/a/s.md",
        2,
    )
    assert words in found["message"]


def test_a_cycle_that_only_one_child_closes(repo):
    base = {"params": {"system": "{{ extra }}", "extra": "x"}}
    child = {
        "extends": "base",
        "params": {"extra": "{{ tasks.a }}", "tasks": {"a": "{{ system }}", "b": "x"}},
    }
    [found] = with_templates(repo, base=base, child=child).diagnostics()
    assert found["profiles"] == ["child"]
    assert found["message"].endswith("system -> extra -> tasks.a -> system")


def test_a_parent_that_nobody_extends_must_parse_but_may_lack_values(repo):
    with_templates(repo, base="abstract: true\nparams:\n  system: '{{ region }}'\n  extra: '{{'")
    assert places(repo) == [("prompt-syntax", "profiles/a/base.yaml", 4)]


def test_a_schemas_default_is_a_template_too(repo):
    schema = "properties:\n  system:\n    x-template: adk\n    default: '{tone}'"
    repo.write({"schemas/a.schema.yaml": schema, "profiles/a/p.yaml": ""})
    assert places(repo) == [("prompt-variable", "schemas/a.schema.yaml", 4)]


@pytest.mark.parametrize(
    "source",
    ["computed: {system: context.text}", "integrations: {system: {integration: Hub, field: Portal}}"],
)
def test_text_from_a_run_never_becomes_a_template(repo, source):
    assert places(with_templates(repo, p=source)) == [("invalid-value", "profiles/a/p.yaml", 1)]


def test_what_only_a_run_has_raises_no_false_alarm(repo):
    text = "{{ tags[:topic] }} {{ topic.a.b | int + 1 }} {{ portal | upper }}"
    source = {"portal": {"integration": "Hub", "field": "Portal"}}
    assert (
        with_templates(repo, p={"params": {"system": text, "tags": []}, "integrations": source}).codes() == []
    )


def test_an_inherited_template_is_parsed_and_checked_once(repo, monkeypatch):
    calls = []
    for name in ("parse", "lacking"):
        real = getattr(proof, name)
        monkeypatch.setattr(
            proof, name, lambda *args, name=name, real=real: calls.append(name) or real(*args)
        )
    children = {f"c{n}": {"extends": "base", "params": {"budget": n}} for n in range(20)}
    assert with_templates(repo, base={"params": {"system": "{{ tone }}"}}, **children).codes() == []
    assert calls == ["parse", "lacking"]


def test_render_shows_each_text_with_placeholders(repo):
    params = {
        "system": "{{ extra }} {{ topic | upper }}",
        "extra": "Be {{ tone }}.",
        "tasks": {"a": ["{{ portal }}"]},
    }
    source = {"portal": {"integration": "Hub", "field": "Portal"}}
    with_templates(repo, p={"params": params, "integrations": source})
    assert repo.json("render", "a", "p")["prompts"] == [
        {"path": "system", "text": "Be plain. <topic>"},
        {"path": "extra", "text": "Be plain."},
        {"path": "tasks.a[0]", "text": "<from Hub.Portal>"},
    ]
    assert "Be plain. TEA" in repo.ok("render", "a", "p", "--data", '{"topic": "tea"}')


def test_render_names_the_line_that_fails_for_this_caller(repo):
    overlay = {"when": SMS, "files": {"extra": "e.md"}}
    with_templates(repo, p={"params": {"system": "{{ extra }}", "extra": "x"}, "overlays": {"o": overlay}})
    repo.write({"profiles/a/e.md": "Hello.\n{{ 1 / topic }}"})
    result = repo.run("render", "a", "p", "--data", '{"topic": 0}', "--context", '{"channel": "sms"}')
    assert result.exit_code == 1 and "profiles/a/e.md:2" in result.stderr


@pytest.mark.parametrize(
    ("expected", "words"),
    [
        ({"system": {"equals": "Be plain: 2.0", "contains": "plain", "lacks": ["{{", "warm"]}}, None),
        ({"tasks.a": {"equals": "2"}, "prompts/p.md": {"contains": ["Old plain"]}}, None),
        ({"system": {"equals": "Be plain"}}, 'expected "Be plain", got "Be plain: 2.0"'),
        ({"system": {"contains": ["plain", "warm"]}}, 'in system: expected "warm", got nothing'),
        ({"system": {"lacks": "plain"}}, 'in system: expected nothing, got "plain"'),
        ({"sytem": {"lacks": "x"}}, "no template or prompt of this name"),
        ({"extra": {"lacks": "x"}}, "divides by zero"),
        ({"system": {}}, "nothing is expected of this text"),
    ],
)
def test_a_case_can_expect_a_text(repo, expected, words):
    params = {
        "system": "Be {{ tone }}: {{ 4 / topic }}",
        "extra": "{{ 1 / (topic - 2) }}",
        "tasks": {"a": "{{ topic }}"},
    }
    case = {"given": {"profile": "p", "data": {"topic": 2}}, "expect": {"render": expected}}
    with_templates(repo, p={"params": params}).write(
        {
            "profiles/a/_agent.yaml": {"inputs": ["topic"], "prompts": ["prompts/p.md"]},
            "prompts/p.md": "Old {{ tone }}",
            "profiles/a/p.test.yaml": json.dumps([case]),
        }
    )
    result = repo.run("test")
    assert result.exit_code == bool(words), result.output
    assert (words or "Passed: 1 case") in result.output


@pytest.mark.parametrize(
    ("system", "words"),
    [
        ({"$ref": "#/$defs/text"}, None),
        ({"x-template": True}, "must be jinja, braces or adk"),
        ({"x-template": "nunjucks"}, "must be jinja, braces or adk"),
        ({"x-template": "jinja", "x-secret": True}, "a secret cannot be a template"),
        ({"items": {"$ref": "#/$defs/text"}}, "counts only on a parameter"),
        ({"properties": {"a": {"x-template": "jinja"}}}, "counts only on a parameter"),
        ({"x-tempalte": "jinja"}, "x-tempalte"),
    ],
)
def test_a_flag_that_would_do_nothing_is_reported(repo, system, words):
    properties = {"system": system, "other": {"$ref": "#/$defs/text"}}
    schema = {"properties": properties, "$defs": {"text": {"x-template": "jinja"}}}
    found = repo.write({"schemas/a.schema.json": schema, "profiles/a/p.yaml": ""}).diagnostics()
    assert [words in each["message"] for each in found] == [True] * bool(words)


@pytest.mark.parametrize(
    ("was", "now", "words"),
    [
        (None, "adk", "is now a template in adk"),
        ("adk", "jinja", "in jinja"),
        ("adk", None, "no longer a template"),
    ],
)
def test_diff_shows_a_change_of_syntax(repo, was, now, words):
    def schema(syntax):
        return {"schemas/a.schema.json": {"properties": {"system": {"x-template": syntax} if syntax else {}}}}

    first = repo.write(schema(was) | {"profiles/a/p.yaml": "params: {system: x}"}).commit()
    assert words in repo.write(schema(now)).run("diff", first).output


def test_export_says_that_it_leaves_the_flag_out(repo):
    assert "`x-template`" in with_templates(repo, p={"params": {"system": "x"}}).run("export", "a").output


def test_a_parameter_may_have_the_name_of_a_function(repo):
    properties = {"system": {"x-template": "jinja"}, "namespace": {}}
    repo.write({"schemas/a.schema.json": {"properties": properties}})
    repo.write({"profiles/a/p.yaml": {"params": {"system": "{{ namespace }}"}}})
    assert repo.codes() == ["prompt-variable"]
    repo.write({"profiles/a/p.yaml": {"params": {"system": "{{ namespace | default(range(2) | list) }}"}}})
    assert repo.ok("render", "a", "p") == "[0, 1]\n"
