from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers.two_customers import (
    ACME,
    BASE,
    EVERYONE,
    GLOBEX,
    append,
    changes,
    edit,
    place,
    with_two_customers,
)
from profile_compiler.diff import prompts
from profile_compiler.diff.line_diff import hunks

PROMPT = """\
You speak for {{ brand }}. Be {{ tone }}.
Spend {{ monthly | int }} a month.
{% if limits.daily > 5 %}Hurry.
{% endif %}Topic: {{ topic }}
"""


@pytest.fixture
def bot(repo):
    with_two_customers(repo).write(
        {"prompts/bot.md": PROMPT, "profiles/bot/_agent.yaml": "prompts: prompts/bot.md\ninputs: topic\n"}
    )
    append(repo, BASE, "computed:\n  monthly: params.budget / 10.0\n")
    repo.commit()
    return repo


def prompt_changes(repo):
    return [(change["profiles"], change["details"]) for change in changes(repo, kind="prompt")]


def test_a_value_changes_a_prompt_through_a_computed_one(bot):
    edit(bot, BASE, "budget: 100", "budget: 200")
    assert prompt_changes(bot) == [(EVERYONE[:2], ["- Spend 10 a month.", "+ Spend 20 a month."])]


def test_a_branch_that_is_now_taken(bot):
    edit(bot, BASE, "daily: 5", "daily: 6")
    assert prompt_changes(bot) == [(EVERYONE, ["+ Hurry."])]


def test_the_same_words_on_lines_that_differ_are_one_change(bot):
    edit(bot, "prompts/bot.md", "You speak for {{ brand }}. Be", "You write for {{ brand }}. Stay")
    (change,) = changes(bot)
    assert (change["profiles"], place(change), change["environments"]) == (EVERYONE, "prompts/bot.md:1", None)
    assert change["details"] == ["- You speak for Us. Be plain.", "+ You write for Us. Stay plain."]
    bot.commit()
    assert changes(bot, "HEAD~", "HEAD") == [change]


def test_a_line_that_differs_for_everyone_is_shown_a_few_times(bot):
    bot.write(
        {f"profiles/bot/p{n}.yaml": f"extends: base\nparams: {{brand: B{n}}}\n" for n in range(40)}
    ).commit()
    append(bot, "prompts/bot.md", "Sign as {{ brand }}.\n")
    assert [len(profiles) for profiles, _ in prompt_changes(bot)] == [1, 1, 1, 1, 1, 38]


def test_an_edit_that_renders_alike_is_no_change(bot):
    edit(bot, "prompts/bot.md", "{{ brand }}", "{# who #}{{brand}}")
    assert changes(bot) == []
    bot.write({"prompts/new.md": PROMPT, "prompts/bot.md": None})
    edit(bot, "profiles/bot/_agent.yaml", "bot.md", "new.md")
    assert changes(bot) == []


@pytest.mark.parametrize(
    ("old", "new", "shown"),
    [
        ("{{ topic }}", "{{ topic | upper }}", "+ {% endif %}Topic: {{ topic | upper }}"),
        ("{{ topic }}", "{{ topic\n| upper }}", "+ | upper }}"),
        ("Hurry.", "Rush.", "+ {% if limits.daily > 5 %}Rush."),
        ("Be {{ tone }}", "Be plain", "+ You speak for {{ brand }}. Be plain."),
    ],
)
def test_an_edit_that_no_preview_shows_is_shown_as_written(bot, old, new, shown):
    edit(bot, "prompts/bot.md", old, new)
    (change,) = changes(bot)
    assert (change["aspect"], change["profiles"], change["details"][-1]) == ("template", EVERYONE, shown)


def test_an_overlays_branch_is_not_lost_beside_an_edit_that_shows(bot):
    append(bot, BASE, "overlays:\n  party: {starts: 2030-01-01, params: {tone: loud}}\n")
    append(bot, "prompts/bot.md", '{% if tone == "loud" %}Cheer.{% endif %}')
    bot.commit()
    edit(bot, "prompts/bot.md", "You speak", "You write")
    edit(bot, "prompts/bot.md", '== "loud"', '== "quiet"')
    (written,) = (change for change in changes(bot) if change["aspect"] == "template")
    assert written["details"][1:] == ['+ {% if tone == "quiet" %}Cheer.{% endif %}']
    assert place(written) == "prompts/bot.md:5"


def test_lines_that_move_into_an_included_file_are_no_change(bot):
    first, second, rest = PROMPT.split("\n", 2)
    bot.write({"prompts/bot.md": f'{first}\n{second}\n{{% include "end.md" -%}}\n', "prompts/end.md": rest})
    assert changes(bot) == []


def test_a_map_is_gone_through_in_the_order_that_a_run_has(bot):
    edit(bot, BASE, "hourly: 1", "hourly: 1\n    annual: 9")
    bot.commit()
    append(bot, "prompts/bot.md", "{{ limits | join(' ') }}\n")
    keys = " ".join(bot.load("bot", "prod").resolve().data["limits"])
    assert prompt_changes(bot) == [(EVERYONE, [f"+ {keys}"])]
    assert keys in bot.ok("render", "bot", "europe")


def test_an_included_file(bot):
    append(bot, "prompts/bot.md", '{% include "prompts/end.md" %}')
    bot.write({"prompts/end.md": "Bye."}).commit()
    edit(bot, "prompts/end.md", "Bye", "Farewell")
    assert prompt_changes(bot) == [(EVERYONE, ["- Bye.", "+ Farewell."])]


def test_a_companys_record_fills_its_own_prompts(bot):
    record = "profiles/_integrations/companies/acme/crm.yaml"
    append(bot, ACME, "integrations: {url: {integration: CRM, field: Url}}\n")
    bot.write({record: "fields: {Url: old}\n", "prompts/bot.md": "At {{ url | default('home') }}."}).commit()
    edit(bot, record, "old", "new")
    assert prompt_changes(bot) == [(EVERYONE[1:2], ["- At old.", "+ At new."])]


def test_a_prompt_is_added(bot):
    bot.write({"b.txt": "Hi {brand}"})
    edit(bot, "profiles/bot/_agent.yaml", "prompts/bot.md", "[prompts/bot.md, {path: b.txt, syntax: braces}]")
    assert [change["summary"] for change in changes(bot)] == ["prompt b.txt is added"]


def test_only_what_can_have_changed_is_rendered(bot, monkeypatch):
    rendered, renderer = [], prompts._renderer
    monkeypatch.setattr(
        prompts, "_renderer", lambda t, data: rendered.extend(data.values()) or renderer(t, data)
    )
    append(bot, ACME, "  url: unread\n")
    assert len(changes(bot)) == 1 and rendered == []
    edit(bot, GLOBEX, "Globex", "Globex Corp")
    changes(bot)
    assert [data["brand"] for data in rendered] == ["Globex", "Globex Corp"]


@given(*[st.lists(st.sampled_from("abcd"), max_size=8)] * 2)
def test_hunks_account_for_every_line(old, new):
    found = hunks(old, new)
    removed, added = (Counter(line for hunk in found for line in hunk[side]) for side in (0, 1))
    assert Counter(old) - removed + added == Counter(new)
    assert bool(found) == (old != new)
