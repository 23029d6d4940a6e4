SCHEMA, BASE, CHILD = "schemas/bot.schema.yaml", "profiles/bot/base.yaml", "profiles/bot/child.yaml"


def test_over_a_map_that_only_an_overlay_gives(repo):
    base = {"overlays": {"trace": {"share": 5, "params": {"headers": {"trace": "on"}}}}}
    child = {"extends": "base", "params": {"headers": {}}}
    repo.write({SCHEMA: {"properties": {"headers": {}}}, BASE: base, CHILD: child})
    assert repo.codes() == ["empty-map"]
    assert repo.write({CHILD: child | {"unset": ["headers"]}}).codes() == []


def test_a_map_that_held_only_a_plaintext_secret_is_not_called_empty(repo):
    database = {"properties": {"dsn": {"x-secret": True}}, "default": {"pool": 1}}
    repo.write({SCHEMA: {"properties": {"db": database}}, BASE: {"params": {"db": {"dsn": "a"}}}})
    assert repo.codes() == ["plaintext-secret"]
