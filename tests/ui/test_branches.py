"""The form, for parameters that only a branch of the schema declares."""

import json

from helpers.pages import WebClient

BRANCHES = [
    {"properties": {"kind": {"const": "local"}, "size": {"type": "integer"}}, "required": ["kind"]},
    {"properties": {"kind": {"const": "api"}, "url": {"pattern": "^{{.*}}$", "type": "string"}}},
]


def test_another_branch_can_be_chosen(repo):
    schema = json.dumps({"oneOf": BRANCHES})
    repo.write({"schemas/bot.schema.json": schema, "profiles/bot/p.yaml": "params: {kind: local}\n"})
    form = WebClient(repo).get("edit", agent="bot", slug="p")
    assert "Not set local api" in form.text
    form.submit({"param-kind": '"api"', "param-url": "{{host}}", "param-size": "3"}).submit(save=True)
    assert repo.load("bot").resolve("p").data == {"kind": "api", "url": "{{host}}", "size": 3}
