import json

import pytest

from helpers.runaways import RUNAWAYS
from helpers.small_agent import agent, run_capped
from profile_compiler.compile.prompts.jinja import JinjaTemplate

TRY_EACH = """
import json, sys
from profile_compiler.compile.prompts.jinja import JinjaTemplate
from profile_compiler.diagnostics import Refusal
for text in json.load(open(sys.argv[1])):
    try:
        JinjaTemplate("p.md", text, ["topic"], lambda path: None).render({})
        print("rendered", flush=True)
    except Refusal as refusal:
        print(refusal.problem.code, flush=True)
"""
TRY_ELSEWHERE = """
import contextlib, json, sys
from profile_compiler.compile.prompts.parsing import parse
from profile_compiler.diagnostics import Refusal
from profile_loader import TemplateError
from profile_loader._shared import Templates, templates
for text in json.load(open(sys.argv[1])):
    with contextlib.suppress(Refusal):
        parse("p.md", text, "nunjucks", ["topic"], lambda path: None).render({})
    try:
        templates.filling.render(Templates({"t": {"template": "jinja"}}, set()), "t", {"t": text}, {})
    except TemplateError:
        print("refused", flush=True)
"""


def test_every_runaway_is_refused_under_a_memory_cap(tmp_path):
    (tmp_path / "texts.json").write_text(json.dumps(RUNAWAYS))
    done = run_capped("-c", TRY_EACH, tmp_path / "texts.json")
    codes = done.stdout.split()
    assert done.returncode == 0, (RUNAWAYS[len(codes)][-200:], done.stderr[-500:])
    assert [text[-200:] for text, code in zip(RUNAWAYS, codes, strict=True) if code != "limit-exceeded"] == []


@pytest.mark.parametrize("command", [["validate"], ["render", "a", "full"]])
def test_the_commands_name_the_line_that_runs_away(repo, command):
    agent(repo, "Hello.\n{% if tone %}\n{{ tone * 10 ** 10 }}\n{% endif %}\n")
    done = run_capped("-m", "profile_compiler", "-C", repo.root, *command, "--format", "json")
    [found] = json.loads(done.stdout)["diagnostics"]
    assert (done.returncode, found["code"], found["line"]) == (1, "limit-exceeded", 3)


def test_a_runaway_ends_in_the_loader_and_as_nunjucks_too(tmp_path):
    (tmp_path / "texts.json").write_text(json.dumps(RUNAWAYS[:-1]))
    done = run_capped("-c", TRY_ELSEWHERE, tmp_path / "texts.json")
    assert (done.returncode, done.stdout) == (0, "refused\n" * len(RUNAWAYS[:-1])), done.stderr[-500:]


def test_files_that_include_each_other_twice_over(repo):
    agent(repo, "{% include '0.md' %}").write({"prompts/40.md": "x"})
    repo.write({f"prompts/{n}.md": f"{{% include '{n + 1}.md' %}}" * 2 for n in range(40)})
    assert repo.codes() == ["limit-exceeded"]


@pytest.mark.parametrize("text", ["x" * 1_000_001, "{tone}" * 20_001, "{tone}" * 1000], ids=len)
def test_braces_have_limits_too(repo, text):
    assert agent(repo, text, "braces", one={"params": {"tone": "x" * 100_000}}).codes() == ["limit-exceeded"]


def test_a_long_document_is_not_a_runaway_and_each_render_starts_afresh():
    template = JinjaTemplate("p.md", "{{ text | trim | replace('a', 'bb') | indent(2) }}", [], lambda _: None)
    for _ in range(10):
        assert len(template.render({"text": "a line of text\n" * 50_000})) == 899_997
