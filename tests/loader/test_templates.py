import copy
import json
import pickle
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from helpers.small_agent import run_capped
from helpers.templates import with_templates
from profile_loader import DataError, TemplateError


def run_of(repo, syntax="jinja", **params):
    return with_templates(repo, syntax, p={"default": True, "params": params}).load("a").resolve()


@pytest.mark.parametrize(
    ("syntax", "text"),
    [
        ("jinja", "{{ tone }}: {{ topic }}\n"),
        ("braces", "{tone}: {topic}\n"),
        ("adk", "{{tone}}: { topic }\n"),
    ],
)
def test_variables_are_the_data_and_the_keywords(repo, syntax, text):
    run = run_of(repo, syntax, system=text)
    assert run.render("system", topic="tea") == "plain: tea\n"
    assert run.render("system", topic="tea", tone="dry", name="unused") == "dry: tea\n"
    assert run.data["system"] == text
    with pytest.raises(TemplateError, match="line 1 of 'system': 'topic' is undefined"):
        run.render("system")


@pytest.mark.parametrize(("syntax", "tag"), [("jinja", "{{ %s }}"), ("braces", "{%s}"), ("adk", "{%s}")])
def test_only_a_template_is_filled_in_when_it_is_read(repo, syntax, tag):
    tone, topic = tag % "tone", tag % "topic"
    run = run_of(
        repo, syntax, system=f"{tag % 'extra'} {tag % 'region'}", extra=f"{tone} {topic}", region=tone
    )
    assert run.render("system", topic=tone) == f"plain {tone} {tone}"


def test_a_map_keeps_its_shape_and_its_texts_may_read_each_other(repo):
    tasks = {"a": ["{{ tone }}", 1, None], "b": {"c": "{{ tasks.a[0] | upper }}", "{{ key }}": True}}
    run = run_of(repo, tasks=tasks, system="{% for k, v in tasks.b.items() %}{{ v }} {% endfor %}")
    assert run.render("tasks") == {"a": ["plain", 1, None], "b": {"c": "PLAIN", "{{ key }}": True}}
    assert run.render("system") == "PLAIN True "


def test_a_template_that_is_not_reached_needs_no_variables(repo):
    run = run_of(repo, system="{% if tone == 'dry' %}{{ extra }}{% endif %}.", extra="\n{{ topic }}")
    assert run.render("system") == "."
    with pytest.raises(TemplateError, match="line 2 of 'extra'"):
        run.render("system", tone="dry")


@pytest.mark.parametrize("name", ["system", "extra", "id"])
def test_neither_data_nor_a_keyword_replaces_what_is_locked(repo, name):
    run = run_of(repo, system="x")
    with pytest.raises(DataError, match="locked"):
        run.render("system", **{name: "y"})
    with pytest.raises(DataError, match="locked"):
        repo.load("a").resolve(data={name: "y"})


@pytest.mark.parametrize(("name", "words"), [("tone", "not a template"), ("extra", "no value")])
def test_what_cannot_be_rendered(repo, name, words):
    with pytest.raises(TemplateError, match=words):
        run_of(repo, system="x").render(name)


def test_a_secret_that_the_caller_gave_is_out_of_reach(repo):
    run_of(repo, system="x")
    run = repo.load("a").resolve(data={"apiKey": "made-up"})
    run.data["system"] = "{{ apiKey }}"
    with pytest.raises(TemplateError, match="undefined"):
        run.render("system")


@pytest.mark.parametrize(
    ("text", "words"),
    [("{{ system }}", "reads itself"), ("{% if %}", "line 1"), ("{{ ''.__class__ }}", "__class__")],
)
def test_a_text_that_no_compiler_checked(repo, text, words):
    run = run_of(repo, system="x")
    run.data["system"] = text
    with pytest.raises(TemplateError, match=words):
        run.render("system")


def test_a_template_changes_no_value_and_reads_an_objects_attributes(repo):
    run = run_of(repo, system="{% do tags.append(topic.name) %}{{ tags }}", tags=["x"])
    assert run.render("system", topic=SimpleNamespace(name="y")) == "['x', 'y']"
    assert run.data["tags"] == ["x"]


def test_templates_that_read_each_other_share_one_bound(repo):
    run = run_of(repo, "braces", system="{extra}" * 100, extra="{topic}" * 100)
    assert len(run.render("system", topic="x" * 1000)) == 10_000_000
    with pytest.raises(TemplateError, match="too much text"):
        run.render("system", topic="x" * 10_000)


def test_each_thread_has_its_own_bound(repo):
    run = run_of(repo, system="{% for i in range(topic) %}.{% endfor %}")
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda _: len(run.render("system", topic=60_000)), range(8))) == {60_000}
    with pytest.raises(TemplateError, match="too many steps"):
        run.render("system", topic=10**9)


@pytest.mark.parametrize("twin", [copy.copy, copy.deepcopy, lambda run: pickle.loads(pickle.dumps(run))])
def test_a_copied_or_pickled_run_still_renders(repo, twin):
    assert twin(twin(run_of(repo, system="{{ tone }}"))).render("system") == "plain"


@pytest.mark.parametrize(("syntax", "said"), [("adk", "plain"), ("jinja", "profile-loader[jinja]")])
def test_only_jinja_needs_a_library(repo, syntax, said):
    run_of(repo, syntax, system="{{ tone }}")
    repo.ok("build")
    path = repo.root / "dist" / "a.json"
    assert json.loads(path.read_text())["format"] == 2
    done = run_capped(
        "-c",
        "import sys, profile_loader; sys.modules['jinja2'] = None\n"
        "run = profile_loader.load(sys.argv[1]).resolve()\n"
        "assert not any('templates' in name for name in sys.modules)\n"
        "print(run.render('system'))",
        path,
    )
    assert said in done.stdout + done.stderr


def test_the_syntax_counts_in_a_version(repo):
    assert len({run_of(repo, syntax, system="x").profile.version for syntax in ("adk", "braces")}) == 2
