import json

import pytest

from helpers.small_agent import agent, run_capped
from profile_compiler.compile.prompts.jinja import JinjaTemplate

BIG = "{% set s = 'a ' * 200000 %}"
DOUBLED = "{% set a = (1, 1) %}{% set b = (1, 1) %}" + "{% set a = (a, a) %}{% set b = (b, b) %}" * 60
LOOP = "{% for i in range(99999) %}"
RUNAWAYS = [
    LOOP * 3 + "{% endfor %}" * 3,
    LOOP + "{% for j in range(99999) if false %}{% endfor %}{% endfor %}",
    LOOP + "x" * 50_000 + "{% endfor %}",
    "{% for i in range(10 ** 9) %}x{% endfor %}",
    "{% for i in [1, 2] recursive %}{{ loop([1, 2]) }}{% endfor %}",
    "{% set l = [1] %}{% for i in l %}{{ l.append(1) }}{% endfor %}",
    "{% macro m(n) %}{% if n %}{{ m(n - 1) }}{{ m(n - 1) }}{% endif %}{% endmacro %}{{ m(60) }}",
    "{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}",
    "{% block b %}{{ self.b() }}{% endblock %}",
    "{% include 'p.md' %}",
    "{% extends 'p.md' %}",
    "{{ 'x' * 10 ** 10 }}",
    "{{ 10 ** 10 * [1] }}",
    "{{ 9 ** (9 ** 9) }}",
    "{% set n = 3 %}" + "{% set n = n * n %}" * 60,
    "{% set s = 'x' %}" + "{% set s = s + s %}" * 60,
    "{% set s = 'x' %}" + "{% set s = s ~ s %}" * 60,
    "{% set s = 'x' %}" + "{% set s %}{{ s }}{{ s }}{% endset %}" * 60,
    "{% set l = [1] %}" + "{% do l.extend(l) %}" * 60,
    *(DOUBLED + f"{{{{ {use} }}}}" for use in ("a", "a == b", "{a: 1}", "{}[a]", "a is eq b", "a | tojson")),
    DOUBLED + "{{ dict(x=a).items() }}",
    "{{ 'x' | center(9999999999) }}",
    "{{ ['x'] | map('center', 9999999999) | list }}",
    "{{ ('x' | attr('ljust'))(9999999999) }}",
    "{{ 'x'['zfill'](9999999999) }}",
    "{{ 'a\nb' | indent(9999999999) }}",
    "{{ [1] | tojson(9999999999) }}",
    "{{ none | tojson(9999999999) }}",
    "{{ [1] | dump(9999999999) }}",
    "{{ [1] | batch(9999999999, 1) | list }}",
    "{{ [1] | slice(9999999999) | list }}",
    "{{ 1 | round(-999999999) }}",
    "{{ '%9999999999s' % 1 }}",
    "{{ '%(a%)9999999999s' | format(**{'a%': 1}) }}",
    "{{ '%*s' % (9999999999, 1) }}",
    "{{ '%9999999999s' is odd }}",
    "{{ '{:9999999999}'.format(1) }}",
    "{{ '{:{}}'.format(1, 9999999999) }}",
    "{{ [1] | map('(pay)', -99999999999) | list }}{{ 'x' * 9999999999 }}",
    "{{ [topic] | map('(each)', 9999999999, true) | list }}{{ [1] | map('(each)', 9999999999, true) }}",
    *(
        BIG + f"{{{{ {use} }}}}"
        for use in (
            "s | replace('a', s)",
            "s | replace(new=s, old='')",
            "s.replace('', s)",
            "s | join(s)",
            "s.join(s)",
            "s | wordwrap(1, wrapstring=s)",
            "('{0}' * 50000).format(s)",
            "('<>' * 400000) | striptags",
            "('(' * 400000) | urlize",
            "([[1] * 9] * 9999) | sum(start=[])",
            "s | map('upper') | list",
        )
    ),
    BIG + LOOP + "{% set n = s.count('a') %}{% endfor %}",
    BIG + LOOP + "{% set t = s[1:] %}{% endfor %}",
    BIG + LOOP + "{% if 'b' in s %}{% endif %}{% endfor %}",
    "{{ " + "(" * 5000 + "1" + ")" * 5000 + " }}",
    "{{ 1" + " + 1" * 3000 + " }}",
    "{% for i in [1] %}" * 30 + "{% endfor %}" * 30,
    "{{ " + "9" * 5000 + " }}",
    "{{ topic }}" * 90_000,
]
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
