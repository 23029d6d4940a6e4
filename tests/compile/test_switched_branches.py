"""Whatever switches a branch, the keys that only the old one declares go."""

import pytest

SCHEMA, BASE, CHILD = "schemas/bot.schema.yaml", "profiles/bot/base.yaml", "profiles/bot/child.yaml"
SOURCES = {"oneOf": [{"required": [key], "properties": {key: {}}} for key in ("id", "text", "urls")]}
KEY = {"type": "string", "x-secret": True}
LOCAL = {"properties": {"kind": {"const": "local"}, "path": {}}}
API = {"properties": {"kind": {"const": "api"}, "url": {}, "key": KEY}}
TO_LOCAL = {"params": {"llm": {"kind": "local"}}}


@pytest.mark.parametrize("is_overlay", [False, True])
@pytest.mark.parametrize(
    ("section", "served"),
    [
        ({"files": {"prompt.text": "own.md"}}, {"text": "Hello"}),
        ({"append": {"prompt.urls": ["a"]}}, {"urls": ["a"]}),
    ],
)
def test_by_a_dotted_path(repo, section, served, is_overlay):
    child = {"overlays": {"own": section}} if is_overlay else section
    repo.write({SCHEMA: {"properties": {"prompt": SOURCES}}, BASE: {"params": {"prompt": {"id": 7}}}})
    repo.write({CHILD: {"extends": "base"} | child, "profiles/bot/own.md": "Hello"})
    assert repo.load("bot").resolve("child").data == {"prompt": served}


@pytest.fixture
def with_key(repo, age_key):
    repo.write({SCHEMA: {"properties": {"llm": {"oneOf": [LOCAL, API]}}}}).allow(age_key.public)
    repo.write({BASE: {"params": {"llm": {"kind": "api", "url": "a"}}}})
    return repo.encrypt("profiles/bot/base.sops.yaml", {"llm.key": "k"})


def test_a_secret_of_the_old_branch_goes_too(with_key):
    with_key.write({"profiles/bot/companies/acme/own.yaml": {"extends": "base", "default": True} | TO_LOCAL})
    assert with_key.load("bot").resolve(company="acme").with_secrets() == {"llm": {"kind": "local"}}


def test_it_stays_while_the_branch_does(with_key):
    with_key.write({CHILD: {"extends": "base", "params": {"llm": {"kind": "api", "url": "b"}}}})
    assert with_key.load("bot").resolve("child").secret("llm.key") == "k"


def test_an_overlay_cannot_drop_it_so_a_closed_branch_fails(with_key):
    closed = LOCAL | {"additionalProperties": False}
    with_key.write({SCHEMA: {"properties": {"llm": {"oneOf": [closed, API]}}}})
    with_key.write({CHILD: {"extends": "base", "overlays": {"spare": TO_LOCAL}}})
    assert with_key.codes() == ["invalid-value"]
