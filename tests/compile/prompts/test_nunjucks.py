import json
import subprocess
from itertools import product

import pytest

from helpers.repository import PROJECT
from helpers.small_agent import agent
from profile_compiler.compile.prompts.parsing import parse

DATA = {
    "yes": True,
    "no": False,
    "nil": None,
    "zero": 0,
    "n": 7,
    "whole": 2.0,
    "half": 2.5,
    "digit": "7",
    "blank": "",
    "text": "one tWo-of four",
    "none_": [],
    "tags": ["x", "y"],
    "empty": {},
    "mixed": [1.0, True, None, ["a", "b"]],
    "rules": {"b": True, "a": [1.0]},
    "people": [{"city": "Oslo", "tags": []}, {"city": "Bern"}, {"city": "Oslo", "tags": None}],
}
VALUES = [*DATA, "lost", "rules.lost.deeper"]
OF_ONE = [
    "{{ A }}",
    "{% if A %}y{% else %}n{% endif %}{{ 'y' if A else 'n' }}{{ 'y' if not A }}",
    "{{ A or 'other' }} {{ A and 'other' }} {{ (A and no) or A }}",
    "{{ A ~ '!' }} {{ '!' + A }} {{ [A, A] | join('/') }}",
    "{{ A | default('d') }} {{ A | d('d', true) }}",
    "{{ A !== undefined }} {{ A === undefined }} {{ undefined == A }} {{ A != null }} {{ A === null }}",
    "{{ A is defined }} {{ A is truthy }} {{ A is falsy }} {{ A is number }}"
    " {{ A is string }} {{ A is null }}",
    "{% for x in A %}[{{ x }}]{% else %}-{% endfor %}",
    "{% switch A %}{% case 7 %}a{% case '' %}{% case true %}b{% case 0 %}{% default %}c{% endswitch %}",
]
OF_TWO = (
    "{{ A == B }} {{ A != B }} {{ A === B }} {{ A !== B }} {{ A < B }} {{ A >= B }} {{ A + B }} {{ A - B }}"
)
OTHERS = [
    "{% set s = 0 %}{% for i in [1, 2, 3] %}{% set s = s + i %}{{ s }}{% endfor %}={{ s }}",
    "{% set s = '' %}{% for a in tags %}{% for b in tags %}{% if a != b %}{% set s = s + a + b %}"
    "{% endif %}{% endfor %}{% endfor %}{{ s }}",
    "{% for t in tags %}{{ last }}{% set last = t %}"
    "{% set n = n + 1 %}{{ n }}{% endfor %}[{{ last }}{{ n }}]",
    "{% set s = 'a' %}{% for t in tags %}{% set s %}{{ s }}{{ t }}{% endset %}{% endfor %}{{ s }}",
    "{% for t in tags %}{% switch t %} {% case 'x' %}{% switch n %}{% case 1 %}a{% endswitch %}1"
    "{% case 'y' %}2{% endswitch %}{% endfor %}",
    "{% for k, v in rules %}{{ loop.index }}{{ k }}={{ v }}{{ ',' if not loop.last }}{% endfor %}",
    "{% for a, b in [[1, 2], [3, 4]] %}{{ a * b }}{% endfor %}"
    "{% for i in range(1, n - 4) %}{{ i }}{% endfor %}",
    "{% for city, group in people | groupby('city') %}{{ city }}{{ group.length }}{% endfor %}",
    "{% for p in people %}{% if p.tags %}y{% elseif p.tags === null %}0{% else %}n{% endif %}{% endfor %}",
    "{{ people | selectattr('tags') | length }} {{ people | rejectattr('tags') | join('/', 'city') }}",
    "{{ rules | dump }} {{ rules | dump(2) }} {{ empty | dump(2) }}"
    " {{ mixed | dump }} {{ rules | list | dump }}",
    "{{ n / 2 }} {{ 4 / 2 }} {{ n // 2 }} {{ -n % 3 }} {{ 2 ** 10 }} {{ digit * 2 }} {{ 0.1 + 0.2 }}",
    "{{ half | round }} {{ -2.5 | round }} {{ (n / 3) | round(2) }} {{ half | round(0, 'floor') }}",
    "{{ text | title }} {{ text | capitalize }} {{ nil | upper }} {{ no | lower }} {{ nil | length }}",
    "{{ text | truncate(9) }} {{ text | truncate(9, true, '?') }} {{ text | truncate(99) }}",
    "{{ 'a\n\nb' | indent(2) }} {{ 'a\nb' | indent(2, true) }}"
    " {{ 'a\nb' | nl2br }} {{ text | replace('o', '0') }}",
    "{{ tags | first }}{{ tags | last }}{{ none_ | first }} {{ tags | reverse }} {{ tags | sort(true) }}",
    "{{ tags[1] }}{{ tags[-1] }}{{ tags[5] }}{{ tags[n - 7] }} {{ tags.length }} {{ text.length }}",
    "{{ tags.join(', ') }} {{ tags.join() }} {{ text.toUpperCase() }}"
    " {{ text.split(' ') }} {{ tags.includes('x') }}",
    "{{ 'x' in tags }} {{ 'z' not in tags }} {{ 'b' in rules }} {{ 1 < n < 2 }}",
    "{% macro m(a, b=yes) %}{{ a }}{{ b }}{% endmacro %}{{ m() }} {{ m(1, b=[1, 2]) }}",
    "a\n  {%- if yes -%}\n b {% endif %}\n{# c #}{% verbatim %}{{ d }}{% endverbatim %}\n",
]


def in_nunjucks(texts):
    script, given = PROJECT / "tests" / "nunjucks" / "render.js", json.dumps({"texts": texts, "data": DATA})
    done = subprocess.run(["node", script], input=given, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize(
    "texts",
    [
        [text.replace("A", value) for text, value in product(OF_ONE, VALUES)],
        [OF_TWO.replace("A", a).replace("B", b) for a, b in product(VALUES[:13] + ["lost"], repeat=2)],
        OTHERS,
    ],
    ids=["one value", "two values", "tags and filters"],
)
def test_a_preview_gives_what_nunjucks_gives(texts):
    ours = [parse("p.md", text, "nunjucks", [], lambda _: None).render(DATA) for text in texts]
    assert [each for each in zip(texts, ours, in_nunjucks(texts), strict=True) if each[1] != each[2]] == []


@pytest.mark.parametrize(
    ("prompt", "codes"),
    [
        ("{% if region !== undefined %}{{ region }}{% endif %}", []),
        ("{% if region == null %}-{% else %}{{ region }}{% endif %}", []),
        ("{% switch tone %}{% case 'x' %}{{ topic.name }}{% default %}{{ 2 * topic }}{% endswitch %}", []),
        ("{% if region !== null %}{{ region }}{% endif %}", ["prompt-variable"]),
        ("{% switch region %}{% case 'EU' %}-{% endswitch %}", ["prompt-variable"]),
        ("{% switch tone %}{% case 'EU' %}-", ["prompt-syntax"]),
        ("{{ tone | tojson }}", ["prompt-filter"]),
    ],
)
def test_what_is_checked(repo, prompt, codes):
    assert agent(repo, prompt, "nunjucks").codes() == codes


def test_render_takes_the_branch_that_nunjucks_takes(repo):
    prompt = "{% if tags %}Tags: {{ tags }}{% endif %} {{ topic + 1 }} {{ topic > 1 }}"
    assert (
        agent(repo, prompt, "nunjucks", p={"params": {"tags": []}}).ok("render", "a", "p")
        == "Tags:  <topic> false\n"
    )
