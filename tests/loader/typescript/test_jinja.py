"""The TypeScript loader fills in Jinja as the Python loader does, or says that it cannot."""

import json
import os
from pathlib import Path
from random import Random

import pytest

from helpers.node_loader import node_process
from helpers.random_jinja import DATA, random_template
from helpers.runaways import RUNAWAYS
from profile_loader import TemplateError
from profile_loader._shared import Templates, templates

# One on each line, with ⏎ for a line end.
EVERYDAY = Path(__file__).with_name("everyday.jinja").read_text().splitlines()
FAILS, REFUSES = "(it fails)", "(it is not supported)"
SEEDS = int(os.environ.get("SEEDS", "3"))


def in_python(text):
    try:
        return templates.filling.render(
            Templates({"t": {"template": "jinja"}}, set()), "t", DATA | {"t": text}, {}
        )
    except TemplateError:
        return FAILS


def in_node(node, text):
    try:
        return node.ask("renderAlone", "jinja", json.dumps(DATA | {"t": text}))
    except TemplateError as error:
        return REFUSES if "the TypeScript loader does not support" in str(error) else FAILS


def differences(node, texts):
    both = ((text, in_python(text), in_node(node, text)) for text in texts)
    return [
        (text, one, other) for text, one, other in both if one != other and (one, other) != (FAILS, REFUSES)
    ]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_everyday_templates_give_the_same_text(node, line_end):
    assert differences(node, [line.replace("⏎", line_end) for line in EVERYDAY]) == []


@pytest.mark.parametrize("seed", range(SEEDS))
def test_random_templates_give_the_same_text_or_are_refused(node, seed):
    random = Random(seed)
    texts = [random_template(random) for _ in range(300)]
    found = differences(node, texts)
    assert [each for each in found if each[2] != REFUSES] == []
    assert len(found) < 15 and sum(in_python(text) != FAILS for text in texts) > 75


@pytest.mark.parametrize(
    "text",
    [
        *(f"{{{{ brand | {name} }}}}" for name in ("pprint", "striptags", "urlize", "wordwrap")),
        *("{{ n | filesizeformat }}", "{{ limits | xmlattr }}", "{{ 'ff' | int(base=16) }}"),
        *(
            "{{ n | round(-1) }}",
            "{{ 2 ** 0.5 }}",
            "{{ big / 2 }}",
            "{{ '%e' % n }}",
            "{{ '{:x}'.format(n) }}",
        ),
        *("{{ range(2) }}", "{{ n is sameas 7 }}", "{{ 'a' is filter }}", "{{ '²'.isdigit() }}"),
        "{% block a %}{% endblock %}",
        "{% autoescape true %}{% endautoescape %}",
        "{% for a in langs recursive %}{% endfor %}",
        "{% macro m() %}{{ varargs }}{% endmacro %}{{ m() }}",
    ],
)
def test_what_it_does_not_support_is_refused_by_name(node, text):
    assert in_python(text) != FAILS and in_node(node, text) == REFUSES


def test_every_runaway_ends_under_a_memory_cap(monkeypatch):
    monkeypatch.setenv("NODE_OPTIONS", "--max-old-space-size=400")
    with node_process() as capped:
        rendered = [text for text in RUNAWAYS if in_node(capped, text) not in (FAILS, REFUSES)]
    # It is too deep for Python, but does no work.
    assert rendered == ["{% for i in [1] %}" * 30 + "{% endfor %}" * 30]
