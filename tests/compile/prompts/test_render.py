import jinja2
import pytest

from helpers.small_agent import agent
from profile_compiler.compile.prompts.jinja import JinjaTemplate
from profile_compiler.diagnostics import Refusal
from profile_compiler.report import wording
from profile_loader._shared import Placeholder


def fill(text, /, **data):
    return JinjaTemplate("p.md", text, ["topic"], lambda _: None).render(data)


@pytest.mark.parametrize(
    "text",
    [
        "{{ tags | map('upper') | join(', ') }} {{ tags | select('ne', 'x') | list }} {{ tags[1:] }}",
        "{% for k, v in rules.items() if v %}{{ loop.index }}{{ k }}{{ loop.cycle('a') }}{% endfor %}",
        "{{ (n / 7) | round(2) }} {{ n // 7 }} {{ n % 7 }} {{ 2 ** 10 }} {{ -n }} {{ '-' * 20 }}",
        "{{ '%5.1f%%' | format(n) }} {{ '%(n)s' % {'n': n} }} {{ '{:*>9,}'.format(n) }}",
        "{{ rules | tojson(indent=2) | indent(4) }} {{ rules | dictsort }} {{ rules.get('z', 1) }}",
        "{{ text | wordwrap(9) | title }} {{ text | truncate(12) }} {{ text.replace('o', '0').split() }}",
        "{{ text | replace(old='o', new='0') }} {{ '/'.join(tags) }} {{ 'x' in tags }} {{ 1 < n < 5 }}",
        "{% for city, group in people | groupby('city') %}{{ city }}{{ group | length }}{% endfor %}",
        "{% for g in people | groupby('city') %}{{ g.grouper }}{{ g.list | sum('age') }}{% endfor %}",
        "{{ people | selectattr('age', 'gt', 30) | map(attribute='city') | first }} {{ people.0.age }}",
        "{% for x in [[1], [2, [3]]] recursive %}{{ x if x is number else loop(x) }}{% endfor %}",
        "{% set j = joiner() %}{% for t in tags %}{{ j() }}{{ t ~ n }}{% else %}-{% endfor %}",
        "{% set _ = tags.append('z') %}{{ tags }}{% filter upper %} a {%- endfilter %}",
        "{% autoescape true %}{{ '<' }}{{ '<' | safe }}{{ '<' ~ n }}{% endautoescape %}",
        "{% for i in range(2000) %}{{ i }}: {{ text | upper }} {{ rules.GDPR }}{% endfor %}",
    ],
)
def test_it_gives_what_jinja_itself_gives(text):
    data = {"tags": ["x", "y"], "rules": {"GDPR": True, "CCPA": False}, "n": 1200, "text": "one two of four"}
    data["people"] = [{"city": "Oslo", "age": 40}, {"city": "Oslo", "age": 20}]
    filled = fill(text, **data)
    assert data["tags"] == ["x", "y"]
    assert filled == jinja2.Template(text).render(data)


@pytest.mark.parametrize(
    ("text", "filled"),
    [
        (
            "{{ topic }} {{ topic.title.text }} {{ topic.owner.name }}",
            "<topic> <topic.title.text> <topic.owner.name>",
        ),
        ("{{ topic | round | int }} {{ topic[:3] }} {{ topic.upper() }}", "<topic> <topic> <topic>"),
        (
            "{{ 'On ' + topic }} {{ 'On ' ~ topic }} {{ [topic, 'b'] | join }}",
            "On <topic> On <topic> <topic>b",
        ),
        ("{{ q * 3 }} {{ 3 * q }} {{ 1 + q }} {{ -q }} {{ '%d' % q }}", "<q> <q> <q> <q> <q>"),
        ("{{ 'abcdefgh' | truncate(q) }} {{ [1, q] | sum }} {{ {'a': 1}[q] }}", "<q> <q> <q>"),
        ("{% if q > 2 or 2 >= q or 1 in q %}y{% else %}n{% endif %}", "n"),
        (
            "{% for x in topic %}{{ x.name }}{% endfor %}{% for i in range(q) %}{{ i }}{% endfor %}",
            "<topic.name><q>",
        ),
        ("{% for k, v in topic.items() %}{{ v }}{% endfor %}{% set a, b = q %}{{ b }}", "<topic><q>"),
    ],
)
def test_placeholders_pass_through_everything(text, filled):
    assert fill(text, q=Placeholder("<q>")) == filled


def test_nunjucks_forms():
    text = "{{ m | dump }} {% for k, v in m %}{{ k }}={{ v.length }}{% endfor %} {{ 'a\nb' | nl2br }}"
    assert fill(text, m={"items": [1, 2]}) == '{"items":[1,2]} items=2 a<br />\nb'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{{ 'a' | round }}", "`round` does not work on text"),
        ("{{ 1 / 0 }}", "this divides by zero"),
        ("{% for x in 3 %}{% endfor %}", "does not have the type"),
        ("{{ 1e999 }}", "does not have the type"),
        ("{{ cycler() }}", "does not have the type"),
        ("{{ lost }}", "`lost` has no value"),
        ("{{ [1][5] }}", "a list here has no item 5"),
        ("{{ [] | first }}", "a list here is empty"),
        ("{{ ''.__class__ }}", "a value here has no `__class__`"),
        ("{{ cycler.__init__.__globals__ }}", "outside its sandbox"),
        ("{% include topic %}", "only by a name in quotes"),
    ],
)
def test_a_failure_names_its_cause_and_line(text, message):
    with pytest.raises(Refusal) as refusal:
        fill("Hello.\n" + text)
    assert message in wording.message(refusal.value.problem)
    assert (refusal.value.problem.code, refusal.value.problem.place.at) == ("prompt-failed", (2, 1))


def test_render_acts_as_a_caller_who_can_see_the_profile(example):
    text = example.ok("render", "marketing", "companies/acme/default", "--data", '{"topic": "spring"}')
    assert "for Acme in the UK market" in text and text.endswith("The topic is: spring\n")
    refused = example.run("render", "marketing", "companies/acme/default", "--company", "globex")
    assert (refused.exit_code, refused.stdout) == (1, "")
    assert "ProfileNotFound" in refused.stderr


@pytest.mark.parametrize(
    "keys", [{"active": False}, {"expires": "2001-01-01"}, {"user": "u-1", "company": "c"}]
)
def test_any_profile_can_be_rendered(repo, keys):
    agent(repo, "{{ tone }}", one={"params": {"tone": "own"}, **keys})
    assert repo.ok("render", "a", "one") == "own\n"


def test_render_takes_the_callers_options(example):
    options = ("--env", "prod", "--context", '{"channel": "sms"}', "--now", "2030-12-05")
    printed = example.json("render", "marketing", "Europe Division", *options)
    [prompt] = printed["prompts"]
    assert (printed["profile"], printed["env"], prompt["path"]) == ("europe", "prod", "prompts/marketing.md")
    assert "Be festive, and keep it brief.\nPlan within 66667 EUR" in prompt["text"]


def test_an_integration_is_a_placeholder_until_there_is_a_company(example):
    assert "at <from Salesforce.AccessURL>." in example.ok("render", "sales", "salesforce")
    assert "at https://globex.example.com." in example.ok("render", "sales", "--company", "globex")


def test_render_reads_a_revision(repo):
    first = agent(repo, "Was {{ tone }}").commit()
    repo.write({"prompts/p.md": "Is {{ tone }}"})
    assert repo.ok("render", "a", "bare", "--rev", first) == "Was plain\n"


def test_several_prompts_have_titles_and_cannot_drive_the_terminal(repo):
    agent(repo, "{{ tone }}\tx\n", one={"params": {"tone": "\x1b[2J"}})
    repo.write(
        {"profiles/a/_agent.yaml": "prompts: [prompts/p.md, q.md]", "q.md": "Two\r\n".encode("utf-16")}
    )
    assert repo.ok("render", "a", "one") == "==> prompts/p.md <==\n\\x1b[2J\tx\n\n==> q.md <==\nTwo\n"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("marketing", "base"), "only a parent"),
        (("marketing", "eruope"), "did you mean `europe`?"),
        (("reports", "standard"), "has no prompts"),
        (("marketing", "europe", "--data", '{"monthlyBudget": "x"}'), "prompts/marketing.md:3"),
    ],
)
def test_what_cannot_be_rendered_says_why(example, arguments, words):
    result = example.run("render", *arguments)
    assert result.exit_code == 1 and words in result.stderr
