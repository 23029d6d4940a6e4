"""Each key that aims or lays down values, with each likely mistake: one error, at its line."""

from copy import deepcopy
from functools import reduce
from operator import getitem

import pytest

from helpers.in_memory import errors_of, project_of
from profile_compiler.project.compilation import compile_all

SETTINGS, SCHEMA, BASE = "profile-compiler.yaml", "schemas/a.schema.json", "profiles/a/base.yaml"
AGENT, SHARED = "profiles/a/_agent.yaml", "profiles/_shared/companies/acme/default.yaml"
FOR = {"company": "acme", "user": "u", "env": "dev", "labels": {"plan": "pro"}, "context": {"k": "a"}}
FOR |= {"segment": "early", "not": {"user": "z"}}
STEPS = {"remove": {"tools": ["t"]}, "files": {"text": "/prompts/p.md"}, "append": {"tools": ["u"]}}
MARKS = {
    "text": {"x-template": "braces", "x-from-parent": False},
    "items": {"x-key": "name", "deprecated": True},
}
SOURCES = {
    SETTINGS: {
        "environments": ["dev"],
        "loaders": {"format": 2, "extras": ["cel"]},
        "key_order": "written",
        "companies": {"acme": {"labels": {"plan": "pro"}}},
        "segments": {"early": {"company": "acme"}},
        "policies": {"p": {"for": {"user": "u"}, "agents": ["a"], "rules": {"tools": {}}}},
    },
    SCHEMA: {"properties": {"tools": {"default": ["t"]}, **MARKS}},
    BASE: {
        **STEPS,
        "overlays": {"o": {"for": FOR, "share": 50, "unit": "user"}},
        "experiments": {"e": {"for": {"user": "u"}, "unit": "user", "variants": {"v": {"share": 5}}}},
    },
    AGENT: {"context": {"k": {}}, "overlays": {"z": {"append": {"tools": ["z"]}}}},
    SHARED: {"default": True, "agents": {"a": {"default": False}}},
    "prompts/p.md": "Hello",
}
KEYS = [
    *((SETTINGS, key) for key in ("loaders", "key_order", "segments", "policies")),
    *((SETTINGS, "loaders", key) for key in ("format", "extras")),
    *((SETTINGS, "policies", "p", key) for key in ("for", "agents", "rules")),
    (SETTINGS, "companies", "acme", "labels"),
    *((SCHEMA, "properties", name, key) for name, marks in MARKS.items() for key in marks),
    *((BASE, key) for key in STEPS),
    *((BASE, "overlays", "o", key) for key in ("for", "share", "unit")),
    *((BASE, "overlays", "o", "for", key) for key in FOR),
    *((BASE, "experiments", "e", key) for key in ("for", "unit", "variants")),
    *((AGENT, key) for key in ("context", "overlays")),
    (SHARED, "agents"),
    (SHARED, "agents", "a", "default"),
]


def errors_with(path, key, value):
    """The entry at `path` is replaced by this one. Each error's file, with the first key on its line."""
    files = deepcopy(SOURCES)
    holder = reduce(getitem, path[:-1], files)
    del holder[path[-1]]
    holder[key] = value
    project = project_of(files)
    return [(each.file, key_at(project, each)) for each in errors_of(project)]


def key_at(project, diagnostic):
    lines = project.tree.read(diagnostic.file).decode().splitlines()[: diagnostic.line]
    return next(line for line in reversed(lines) if '":' in line).split('"')[1]


def test_the_sources_are_valid():
    assert errors_of(project_of(SOURCES)) == []


@pytest.mark.parametrize("path", KEYS, ids=".".join)
def test_a_wrong_type(path):
    assert errors_with(path, path[-1], [["a"]]) == [(path[0], path[-1])]


@pytest.mark.parametrize("path", [path for path in KEYS if path[0] != SCHEMA], ids=".".join)
def test_a_misspelling(path):
    misspelt = path[-1] + path[-1][-1]
    assert errors_with(path, misspelt, reduce(getitem, path, SOURCES)) == [(path[0], misspelt)]


@pytest.mark.parametrize("path", [path for path in KEYS if {"for", "unit", "share"} & {*path}], ids=".".join)
def test_nothing_where_that_would_reach_everyone(path):
    assert errors_with(path, path[-1], None) == [(path[0], path[-1])]


@pytest.mark.parametrize("misspelt", ["x-keys", "x_key", "x-templates", "x-from-parents"])
def test_a_misspelt_mark(misspelt):
    project = project_of({SCHEMA: {"properties": {"p": {misspelt: "braces"}}}, BASE: {}})
    assert [key_at(project, each) for each in compile_all(project).diagnostics] == [misspelt]
