import json

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from helpers.pages import WebClient, small_repository
from profile_compiler.ui.form.lists import ListSteps, list_steps
from profile_loader._shared import lay_step

PROPERTIES = {
    "brand": {"type": "string", "default": "Example"},
    "systemPrompt": {"type": "string", "x-template": "jinja"},
    "notice": {"type": "string"},
    "answer": {"type": "object"},
    "style": {"type": "object", "properties": {"tone": {"type": "string"}, "width": {"type": "integer"}}},
    "topics": {"type": "array", "items": {"type": "string"}},
    "days": {"type": "array", "items": {"enum": ["mon", "tue", "wed"]}},
    "tools": {"type": "array", "x-key": "name"},
}
SEARCH, WEB = {"name": "search", "limit": 1}, {"name": "web"}
PARAMS = {"topics": ["a", "b"], "days": ["wed", "mon"], "tools": [SEARCH, WEB], "answer": {"tags": ["t"]}}
BASE = {"abstract": True, "params": PARAMS, "files": {"systemPrompt": "/prompts/base.md", "notice": "n.txt"}}
PROMPT = "You answer for {{ brand }}: {{ question }}\n"
PATH = "profiles/bot/child.yaml"


@pytest.fixture
def bot(repo):
    small_repository(repo, PROPERTIES, {"base": BASE, "child": "extends: base\n", "other": "extends: base"})
    return repo.write(
        {
            "profile-compiler.yaml": "environments: [dev, prod]",
            "profiles/bot/_agent.yaml": "inputs: [question]",
            "prompts/base.md": PROMPT,
            "profiles/bot/n.txt": "Mind the gap.",
        }
    )


def form(repo, slug="child", **arguments):
    return WebClient(repo).get("edit", agent="bot", slug=slug, **arguments)


def run(repo, slug="child", env="prod"):
    return repo.load("bot", env).resolve(slug)


def written(repo):
    return {key: value for key, value in yaml.safe_load(repo.read(PATH)).items() if key != "extends"}


def preview(page):
    return page.main.all(id="param-systemPrompt-preview")[0].text


def test_an_inherited_list_is_adjusted_so_that_later_items_arrive(bot):
    tools = [SEARCH | {"safe": True}, {"name": "sql"}]
    form(bot).save(
        {
            "param-topics": "b\nc",
            "param-days": ['"mon"', '"tue"'],
            "param-tools": json.dumps(tools),
            "param-answer": '{"tags": ["t", "u"]}',
        }
    )
    assert written(bot) == {
        "remove": {"topics": ["a"], "days": ["wed"], "tools": ["web"]},
        "append": {
            "topics": ["c"],
            "days": ["tue"],
            "tools": [{"name": "search", "safe": True}, {"name": "sql"}],
            "answer.tags": ["u"],
        },
    }
    later = {"topics": ["a", "b", "z"], "tools": [SEARCH | {"limit": 9}, WEB]}
    data = run(bot.write({"profiles/bot/base.yaml": BASE | {"params": PARAMS | later}})).data
    assert (data["topics"], data["tools"]) == (["b", "z", "c"], [tools[0] | {"limit": 9}, tools[1]])


@pytest.mark.parametrize(
    "back", [{"reset.param-days": "on"}, {"param-days": ['"mon"', '"wed"']}], ids=["reset", "retyped"]
)
def test_an_adjusted_list_can_go_back(bot, back):
    form(bot).save({"param-days": ['"mon"', '"tue"']})
    form(bot).save(back)
    assert bot.read(PATH) == "extends: base\n"


def test_a_list_of_its_own_stays_whole_and_one_environment_adjusts_it(bot):
    form(bot.write({PATH: "extends: base\nparams: {topics: [x]}\n"})).save({"param-topics": "x\ny"})
    form(bot, env="prod").save({"param-topics": "x\ny\nz"})
    assert written(bot) == {
        "params": {"topics": ["x", "y"]},
        "environments": {"prod": {"append": {"topics": ["z"]}}},
    }


def test_a_list_that_repeats_an_item_is_written_whole(bot):
    form(bot.write({PATH: "extends: base\nappend: {topics: [c]}\n"})).save({"param-topics": "a\na"})
    assert written(bot) == {"params": {"topics": ["a", "a"]}}


KEYED = st.lists(
    st.fixed_dictionaries(
        {"name": st.sampled_from("abcd")},
        optional={
            "n": st.integers(0, 1),
            "m": st.none() | st.dictionaries(st.sampled_from("xy"), st.booleans()),
        },
    ),
    unique_by=lambda item: item["name"],
)


@given(KEYED, KEYED, KEYED, st.sampled_from(["name", None]))
def test_the_steps_give_exactly_the_list_that_was_typed(inherited, wanted, appended, key):
    data = {"x": inherited}
    for op, items in list_steps(inherited, wanted, key, ListSteps([], appended))._asdict().items():
        data = lay_step(data, {"op": op, "path": ["x"], "value": items, "key": key})
    assert data["x"] == wanted


def test_an_inherited_prompt_gets_a_file_of_the_profiles_own_and_gives_it_up_again(bot):
    form(bot).save({"param-systemPrompt": "Hi from {{ brand }}.\r\nBye.\r\n", "param-notice": "Mind."})
    assert written(bot) == {"files": {"systemPrompt": "child.system-prompt.md", "notice": "child.notice.txt"}}
    form(bot, env="dev").save({"param-systemPrompt": "Testing."})
    form(bot).save({"param-systemPrompt": "Hello from {{ brand }}.\n"})
    assert bot.read("profiles/bot/child.system-prompt.md") == "Hello from {{ brand }}.\n"
    assert run(bot).render("systemPrompt").strip() == "Hello from Example."
    assert (run(bot, env="dev").render("systemPrompt"), bot.read("prompts/base.md")) == ("Testing.", PROMPT)
    form(bot).save({"reset.param-systemPrompt": "on"})
    assert run(bot).data["systemPrompt"] == PROMPT
    assert not (bot.root / "profiles/bot/child.system-prompt.md").exists()


@pytest.mark.parametrize(
    "save_as", [lambda t: t.replace("\n", "\r\n").encode("utf-8-sig"), lambda t: t.encode("utf-16")]
)
def test_a_prompt_is_saved_to_its_file_as_that_was_saved(bot, save_as):
    bot.write({"prompts/base.md": save_as(PROMPT)})
    review = form(bot, "base").submit({"param-systemPrompt": f"{PROMPT}Be brief.\n"})
    assert "Affects Child, Other" in review.text and "Writes prompts/base.md" in review.text
    review.submit(save=True)
    assert (bot.root / "prompts/base.md").read_bytes() == save_as(f"{PROMPT}Be brief.\n")


@pytest.mark.parametrize(("answer", "others"), [("copy", PROMPT), ("shared", "New.")])
def test_a_file_that_others_read_is_changed_only_on_request(bot, answer, others):
    bot.write({PATH: "extends: base\nfiles: {systemPrompt: /prompts/base.md}\n"})
    asked = form(bot).submit({"param-systemPrompt": "New."})
    assert "also read by Base" in asked.notes("param-systemPrompt")
    asked.save({"answer.param-systemPrompt": answer})
    assert (run(bot).data["systemPrompt"], run(bot, "other").data["systemPrompt"]) == ("New.", others)


def test_json_files_are_changed_in_place_and_keep_the_order_typed(bot):
    own = {"profiles/bot/a.json": '{"b": 1, "a": 2}', "profiles/bot/s.json": '{"width": 1, "tone": "warm"}'}
    bot.write({PATH: "extends: base\nfiles: {answer: a.json, style: s.json}\n", **own})
    page = form(bot)
    assert "Saved in profiles/bot/s.json" in page.notes("param-style")
    page.save({"param-answer": '{"z": 0, "b": 1}', "param-style-width": "", "param-style-tone": "cold"})
    assert written(bot) == {"files": {"answer": "a.json", "style": "s.json"}}
    assert (list(run(bot).data["answer"]), run(bot).data["style"]) == (["z", "b"], {"tone": "cold"})


@pytest.mark.parametrize("slug", ["base", "child"])
def test_the_preview_is_filled_in_with_what_the_form_holds(bot, slug):
    page = form(bot, slug)
    assert preview(page) == "You answer for Example: <question>"
    changed = page.press(
        "Update the preview", {"param-brand": "Acme", "param-systemPrompt": "{{ brand | upper }}"}
    )
    assert (preview(changed), bot.read("prompts/base.md")) == ("ACME", PROMPT)


@pytest.mark.parametrize(
    ("text", "said"), [("{{ bland }}", "bland"), ("a\n{% if %}", "Line 2: This tag is incomplete")]
)
def test_a_faulty_template_is_said_in_the_preview_and_beside_its_editor(bot, text, said):
    page = form(bot).submit({"param-systemPrompt": text})
    assert page.status == 422 and said in page.notes("param-systemPrompt") and said in preview(page)
    assert page.typed("param-systemPrompt") == text


def test_an_unfinished_profile_has_a_preview(bot, age_key):
    more = {"key": {"type": "string", "x-secret": True}, "size": {"type": "integer", "minimum": 1}}
    small_repository(bot, PROPERTIES | more, {}, required=["size"]).allow(age_key.public)
    bot.encrypt("profiles/bot/base.sops.yaml", {"key": "everyone's"})
    page = WebClient(bot).get("create", agent="bot", name="Mine", company="acme", parent="base")
    assert {preview(page), preview(page.submit({"param-size": "0"}))} == {
        "You answer for Example: <question>"
    }


def test_a_new_profile_is_saved_with_its_prompt(bot):
    page = WebClient(bot).get("create", agent="bot", name="Mine", company="acme", parent="base")
    page.save({"param-systemPrompt": "Ours.", "param-topics": "a\nb\nc"})
    assert bot.read("profiles/bot/companies/acme/mine.system-prompt.md") == "Ours."
    assert bot.load("bot", "dev").resolve("Mine", company="acme").data["topics"] == ["a", "b", "c"]


def test_a_fault_in_a_prompts_file_is_its_readers_own_and_has_its_line(example):
    page = WebClient(example).get("edit", agent="support", slug="base")
    page = page.submit({"param-systemPrompt": "Hello\n{{ brandNam }}"})
    assert page.notes("param-systemPrompt").startswith("Line 2: The prompt reads brandNam")
    assert "Line 2" not in page.main.all(id="param-houseRules-preview")[0].text


@pytest.mark.parametrize("from_file", [True, False])
@pytest.mark.parametrize(
    ("typed", "is_copied"),
    [
        ({"b": 1, "a": {"y": 1, "x": 2}, "c": 3}, False),
        ({"b": 1, "c": 3, "a": {"y": 1, "x": 2}}, True),
        ({"b": 1, "a": {"x": 2, "y": 1}}, True),
    ],
)
def test_an_inherited_map_whose_order_counts_is_served_in_the_order_typed(bot, typed, is_copied, from_file):
    inherited = {"b": 1, "a": {"y": 1, "x": 2}}
    base = {"files": {"answer": "a.json"}} if from_file else {"params": {"answer": inherited}}
    settings = {"environments": ["dev", "prod"], "key_order": "sorted" if from_file else "written"}
    bot.write(
        {"profiles/bot/base.yaml": base, "profiles/bot/a.json": inherited, "profile-compiler.yaml": settings}
    )
    form(bot).save({"param-answer": json.dumps(typed)})
    assert json.dumps(run(bot).data["answer"]) == json.dumps(typed)
    assert ("files" in written(bot)) == is_copied


def test_a_pinned_json_file_gets_nothing_that_its_parent_adds(bot):
    bot.write({"profiles/bot/base.yaml": {"files": {"answer": "a.json"}}, "profiles/bot/a.json": {"b": 1}})
    form(bot).save({"pin.param-answer": "on"})
    assert run(bot.write({"profiles/bot/a.json": {"b": 2, "c": 3}})).data["answer"] == {"b": 1}
