import jinja2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers.repository import Repo
from helpers.small_agent import SCHEMA, agent, places, run_capped


def test_a_lacking_variable_is_reported_once_at_its_line_with_the_profiles(repo):
    prompt = "Hello.\nThe region is {{ region }}.\nStill {{ region }}.\n"
    agent(repo, prompt, one={}, two={}, eu={"params": {"region": "EU"}}, base={"abstract": True})
    [found] = repo.diagnostics()
    assert (found["code"], found["file"]) == ("prompt-variable", "prompts/p.md")
    assert (found["line"], found["column"], found["profiles"]) == (2, 18, ["one", "two"])


@pytest.mark.parametrize(
    "prompt",
    [
        "{{ tone }} {{ topic }} {{ topic.title.text }}",
        "{{ region | default('x') | upper }} {{ region | d(tone) }}",
        "{% if region is defined %}{{ region }}{% endif %}",
        "{% if region is undefined %}-{% else %}{{ region }}{% endif %}",
        "{% if region is not defined %}-{% elif region == 'EU' %}{{ region }}{% endif %}",
        "{% if region is defined and region != 'EU' %}{{ region }}{% endif %}",
        "{% if region is undefined or not region %}-{% else %}{{ region }}{% endif %}",
        "{{ region if region is defined else tone }}",
        "{% if region | default(false) %}{{ region }}{% endif %}",
        "{% if region is defined %}{{ office }}{% endif %}",
        "{% if rules is defined %}{{ rules.GDPR }} {{ rules['GDPR'] }} {{ rules.items() }}{% endif %}",
        "{% if rules.GDPR is defined %}{{ rules }}{% endif %}",
        "{% if region is undefined %}{% set region = 'x' %}{% endif %}{{ region }}",
        "{% for tag in tags | default([]) if tag %}{{ tag }} {{ loop.index }}{% endfor %}",
        "{% set a, b = 1, 2 %}{% set c %}x{% endset %}{% with d = a %}{{ b }}{{ c }}{{ d }}{% endwith %}",
        "{% macro m(x, y=1) %}{{ x }}{{ y }}{{ late }}{{ caller() }}{% endmacro %}{% set late = 1 %}"
        "{% call m(1) %}x{% endcall %}",
        "{% set n = namespace(i=0) %}{% for i in range(3) %}{% set n.i = i %}{% endfor %}{{ n.i }}",
        "{# {{ region }} #}{% raw %}{{ region }}{% endraw %}{% verbatim %}{{ region }}{% endverbatim %}",
        "{{ tone | dump | nl2br }}{% if tone === null %}{% elseif tone.length !== 1 %}{% endif %}",
        'Answer as {"a": {"b": 1}}',
    ],
)
def test_guards_inputs_and_local_names_pass(repo, prompt):
    assert agent(repo, prompt).diagnostics() == []
    repo.ok("render", "a", "bare")
    repo.ok("render", "a", "full")


@pytest.mark.parametrize(
    ("prompt", "variable", "profiles"),
    [
        ("{% if region %}{{ region }}{% endif %}", "region", ["bare"]),
        ("{% if region is defined %}{% endif %}{{ region }}", "region", ["bare"]),
        ("{% if region is defined %}{% else %}{{ region }}{% endif %}", "region", ["bare"]),
        ("{% if region is defined or tone %}{{ region }}{% endif %}", "region", ["bare"]),
        ("{% if region | default(true) %}{{ region }}{% endif %}", "region", ["bare"]),
        ("{{ region | upper | default('x') }}", "region", ["bare"]),
        ("{{ region | default(office) }}", "office", ["bare"]),
        ("{% if rules is defined %}{{ rules.CCPA }}{% endif %}", "rules.CCPA", ["full"]),
        ("{{ rules.GDPR }}", "rules.GDPR", ["bare"]),
        ("{{ tags[2] }}", "tags[2]", ["bare", "full"]),
        ("{{ tone.voice }}", "tone.voice", ["bare", "full"]),
        ("{% for region in [1] %}{% endfor %}{{ region }}", "region", ["bare"]),
        ("{% if tone == 'x' %}{% set region = 1 %}{% endif %}{{ region }}", "region", ["bare"]),
        ("{% set region = region ~ '!' %}", "region", ["bare"]),
        ("{% macro m() %}{{ region }}{% endmacro %}", "region", ["bare"]),
        ("{% filter replace('a', region) %}a{% endfilter %}", "region", ["bare"]),
    ],
)
def test_what_no_guard_covers_fails(repo, prompt, variable, profiles):
    [found] = agent(repo, prompt).diagnostics()
    assert (found["code"], found["profiles"]) == ("prompt-variable", profiles)
    assert f"`{variable}`" in found["message"]


_NAMES = st.sampled_from(["tone", "region", "office"])
_TESTS = st.recursive(
    st.builds("{} is {}".format, _NAMES, st.sampled_from(["defined", "undefined", "not defined"])),
    lambda inner: (
        st.builds("not ({})".format, inner)
        | st.builds("({}) {} ({})".format, inner, st.sampled_from(["and", "or"]), inner)
    ),
    max_leaves=3,
)
_PROMPTS = st.recursive(
    st.builds("{{{{ {}{} }}}}".format, _NAMES, st.sampled_from(["", " | default(1)"])),
    lambda inner: (
        st.builds("{}{}".format, inner, inner)
        | st.builds("{{% if {} %}}{}{{% else %}}{}{{% endif %}}".format, _TESTS, inner, inner)
    ),
    max_leaves=5,
)


@settings(max_examples=100)
@given(prompt=_PROMPTS)
def test_every_profile_that_strict_jinja_fails_on_is_named(tmp_path_factory, prompt):
    values = {"neither": {}, "region": {"region": "r"}, "office": {"office": "o"}}
    repo = agent(Repo(tmp_path_factory.mktemp("r")), prompt, **{s: {"params": v} for s, v in values.items()})
    named = {slug for found in repo.diagnostics() for slug in found["profiles"]}
    for slug in values.keys() - named:
        assert jinja2.Template(prompt, undefined=jinja2.StrictUndefined).render(values[slug], tone="t")


def test_a_misspelt_variable_gets_a_guess_even_with_no_profile(repo):
    [found] = agent(repo, "{{ regoin }}", base={"abstract": True}).diagnostics()
    assert found["hint"] == "did you mean `region`?"


@pytest.mark.parametrize(
    ("prompt", "syntax"),
    [("{{ apiKey }}", "jinja"), ("{{ apiKey | default('') }}", "jinja"), ("{apiKey?}", "braces")],
)
def test_no_guard_lets_a_prompt_read_a_secret(repo, prompt, syntax):
    [found] = agent(repo, prompt, syntax).diagnostics()
    assert found["message"] == "a prompt cannot read the secret `apiKey`"


def test_a_value_that_only_one_environment_has(repo):
    agent(repo, "{{ region }}", one={"environments": {"dev": {"params": {"region": "EU"}}}})
    [found] = repo.write({"profile-compiler.yaml": "environments: [dev, prod]"}).diagnostics()
    assert found["message"].endswith("(in prod)")


def test_run_time_values_count_unless_they_are_optional(repo):
    source = {"integration": "Hub", "field": "Portal"}
    computed = {"rules": {"function": "rules"}}
    agent(
        repo,
        "{{ portal }} {{ rules.anything }}",
        sure={"integrations": {"portal": source}, "computed": computed},
        unsure={"integrations": {"portal": source | {"optional": True}}, "computed": computed},
    )
    [found] = repo.diagnostics()
    assert (found["profiles"], found["related"][0]["file"]) == (["unsure"], "profiles/a/unsure.yaml")


@pytest.mark.parametrize(
    ("prompt", "lacks"),
    [
        ("{{ region }}", True),
        ("{{ rules.GDPR }}", True),
        ("{% if region is defined %}{{ office }}{% endif %}", False),
        ("{% if region is defined %}{{ budget }}{% endif %}", True),
    ],
)
def test_an_overlay_gives_and_takes_for_some_runs_only(repo, prompt, lacks):
    overlay = {"when": "context.x == 1", "params": {"region": "EU", "office": "Oslo", "rules": None}}
    agent(repo, prompt, one={"params": {"rules": {"GDPR": True}}, "overlays": {"o": overlay}})
    assert repo.codes() == ["prompt-variable"] * lacks


@pytest.mark.parametrize(
    ("path", "content", "code"),
    [
        ("profiles/a/one.yaml", "params: {regoin: EU}", "unknown-param"),
        ("profiles/a/one.yaml", "extends: lost", "unknown-parent"),
        ("profiles/a/one.yaml", "params: [", "yaml-syntax"),
        ("profiles/a/_agent.yaml", "prompts: prompts/p.md\nimputs: [topic]", "unknown-key"),
        ("schemas/a.schema.json", "{", "json-syntax"),
    ],
)
def test_another_fault_does_not_echo_in_the_prompt(repo, path, content, code):
    agent(repo, "{{ region }} {{ topic }}", one={"params": {"region": "EU"}})
    assert repo.write({path: content}).codes() == [code]


def test_a_required_parameter_is_reported_only_as_missing(repo):
    agent(repo, "{{ region }}").write({"schemas/a.schema.json": SCHEMA | {"required": ["region"]}})
    assert repo.codes() == ["missing-param"]


def test_braces_that_are_not_variables_are_left_alone(repo):
    text = '{"a": {"b": [1]}} { region } {} {1} {a.b} {user:name} {x, y}'
    agent(repo, text + "\n{tone}|{region?}|${tone}|{topic}", "braces")
    assert repo.ok("render", "a", "bare") == text + "\nplain||$plain|<topic>\n"
    [found] = repo.write({"prompts/p.md": text + "\nIn {region}."}).diagnostics()
    assert (found["line"], found["column"], found["profiles"]) == (2, 5, ["bare"])
    assert "`{region?}`" in found["hint"]


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("prompts/lost.md", "missing-file"),
        ("prompts", "missing-file"),
        ("../outside.md", "invalid-path"),
        ("prompts/../../outside.md", "invalid-path"),
        ("/outside.md", "invalid-path"),
        ("prompts\\p.md", "invalid-path"),
        (".git/config", "invalid-path"),
        ("prompts/link.md", "symlink"),
        ("linked/outside.md", "symlink"),
    ],
)
def test_a_bad_path_is_an_error_at_its_line(repo, path, code):
    agent(repo, "x").write({"../outside.md": "x", ".git/config": "x"})
    (repo.root / "prompts/link.md").symlink_to("p.md")
    (repo.root / "linked").symlink_to("..")
    repo.write({"profiles/a/_agent.yaml": f"prompts:\n  - ./prompts/p.md\n  - {path}\n"})
    assert places(repo) == [(code, "profiles/a/_agent.yaml", 3)]


@pytest.mark.parametrize(
    "text", ["{{ tone", "{% if tone %}", "{% endfi %}", "{{ tone | }}", "{# note", "<<<<<<< HEAD"]
)
def test_a_prompt_that_does_not_parse(repo, text):
    assert places(agent(repo, "Hello.\n" + text)) == [("prompt-syntax", "prompts/p.md", 2)]


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("{% if tone %}\n{% if tone %}\n{% endif %}\nBye.", 1, "this `{% if %}` is never closed"),
        ("{% for a in [] %}\n{% endif %}", 2, "this `{% endif %}` does not fit the `{% for %}` of line 1"),
        ("Hello.\n{% else %}", 2, "this `{% else %}` belongs to no block"),
        ("{% iff tone %}", 1, "there is no tag `iff`"),
        ("Be {{ tone\nand be brief.", 1, "this `{{` has no `}}`"),
        ("{% if tone }}", 1, "this `{%` has no `%}`"),
        ('{{"ok": true}}', 1, "this tag should end before `:`"),
        ("{{ tone | }}", 1, "this tag is incomplete"),
        ("{{ 'a }}", 1, "a quote in this tag is not closed"),
        ("{{ tone && tone }}", 1, "`&` is out of place in this tag"),
        ("{# note\n\n", 1, "this `{#` has no `#}`"),
        ("{{ f(a=1, 2) }}", 1, "this tag cannot be read"),
    ],
)
def test_a_syntax_fault_is_worded_and_points_at_the_line_to_edit(repo, text, line, message):
    (found,) = agent(repo, text).json("validate")["diagnostics"]
    assert (found["line"], found["message"]) == (line, message)


def test_an_unknown_filter_only_warns(repo):
    [found] = agent(repo, "{{ tone | uper }}").diagnostics()
    assert (found["severity"], found["hint"]) == ("warning", "did you mean `upper`?")
    assert repo.ok("render", "a", "bare") == "plain\n"


def test_included_and_extended_files_are_checked_at_their_own_lines(repo):
    agent(repo, "{% extends 'base.md' %}{% block a %}{% set n = 1 %}{% include 'parts/x.md' %}{% endblock %}")
    repo.write(
        {
            "prompts/base.md": "{% from 'prompts/parts/m.md' import m %}{{ m(tone) }}"
            "{% block a %}{{ office }}{% endblock %}",
            "prompts/parts/m.md": "{% macro m(x) %}[{{ x }}]{% endmacro %}",
            "prompts/parts/x.md": "{{ n }}\n{{ region }}",
        }
    )
    assert places(repo) == [("prompt-variable", "prompts/parts/x.md", 2)]
    assert repo.write({"profiles/a/bare.yaml": None}).ok("render", "a", "full") == "[plain]1\nEU\n"


@pytest.mark.parametrize("name", ["lost.md", "../../outside.md", "../.git/config"])
def test_an_include_stays_in_the_repository(repo, name):
    agent(repo, f"x\n{{% include '{name}' %}}").write({"../outside.md": "x", ".git/config": "x"})
    assert places(repo) == [("missing-file", "prompts/p.md", 2)]


@pytest.mark.parametrize(("syntax", "is_imported"), [("braces", False), ("jinja", True)])
def test_jinja_is_imported_only_for_a_jinja_prompt(repo, syntax, is_imported):
    agent(repo, "Hello", syntax)
    done = run_capped("-X", "importtime", "-m", "profile_compiler", "-C", repo.root, "validate")
    assert (done.returncode, " jinja2\n" in done.stderr) == (0, is_imported)


def test_adk_reads_braces_as_google_adk_does(repo):
    agent(repo, "{{tone}} { tone } {user:name} {artifact.x} {region?} ${tone} {a-b}", "adk")
    assert [found["column"] for found in repo.diagnostics()] == [20, 32]
    listed = {"prompts": [{"path": "prompts/p.md", "syntax": "adk"}], "inputs": ["user:name", "artifact.x"]}
    repo.write({"profiles/a/_agent.yaml": listed})
    assert repo.ok("render", "a", "bare") == "plain plain <user:name> <artifact.x>  ${tone} {a-b}\n"
