"""Whatever is left out or reused, the answers are those of compiling everything afresh."""

import json
from collections import Counter
from dataclasses import dataclass
from random import Random

import pytest

from profile_compiler.diagnostics import InvalidSources
from profile_compiler.diff import compare
from profile_compiler.project import edits
from profile_compiler.project.compilation import compile_all
from profile_compiler.project.index import is_clash
from profile_compiler.project.project import Project
from profile_compiler.sources import typed

SCHEMA = {"properties": {"size": {"type": "integer"}, "tone": {"type": "string"}, "url": {"type": "string"}}}
TONES = {"profiles/bot/tone.md": "calm", "profiles/_shared/tone.json": "kind"}
SHARED = ["_shared/s", "_shared/companies/x/s", "_shared/companies/y/a"]
OWN = [
    "a",
    "b",
    "c",
    "d",
    "companies/x/a",
    "companies/x/b",
    "companies/y/a",
    "companies/y/b",
    "companies/z/a",
]


@dataclass
class Files:
    contents: dict

    @property
    def files(self):
        return dict.fromkeys(self.contents, False)

    def read(self, path):
        return self.contents.get(path)


def as_files(documents):
    return {path: None if each is None else json.dumps(each).encode() for path, each in documents.items()}


def start():
    records = {
        f"profiles/_integrations/companies/{name}/crm.yaml": {"fields": {"url": name}} for name in "xyz"
    }
    return as_files({"schemas/bot.schema.json": SCHEMA, "profiles/bot/a.yaml": {}, **records, **TONES})


def random_profile(chance):
    parts = {
        "extends": (0.6, chance.sample(SHARED + OWN[:3] + OWN[4:7:2], chance.choice([1, 1, 2]))),
        "params": (0.7, chance.choice([{"size": 1}, {"size": 3}, {"tone": "warm"}, {"size": "big"}])),
        "default": (0.3, True),
        "abstract": (0.1, True),
        "active": (0.1, False),
        "name": (0.2, chance.choice(["A", "N"])),
        "company": (0.1, chance.choice(["x", "id-of-y"])),
        "user": (0.1, "ann"),
        "rules": (0.1, {"size": {"minimum": 2}}),
        "overlays": (0.2, {"sms": {"when": "context.sms", "params": {"size": chance.choice([4, 5])}}}),
        "files": (0.15, {"tone": chance.choice(["/profiles/bot/tone.md", "/profiles/_shared/tone.json"])}),
        "integrations": (0.1, {"url": {"integration": "crm", "field": "url"}}),
    }
    return {key: value for key, (odds, value) in parts.items() if chance.random() < odds}


def random_shared_file(chance, slug):
    """A company's is mostly its default, and then has no fault of its own."""
    section = {"params": chance.choice([{"size": 2}, {"size": 6}, {"size": "big"}])}
    file = random_profile(chance) | ({"agents": {"bot": section}} if chance.random() < 0.4 else {})
    if "companies" not in slug or chance.random() < 0.2:
        return file
    return {key: file[key] for key in file.keys() & {"params", "agents", "active", "name"}} | {
        "default": True
    }


def random_edit(chance):
    slug, company = chance.choice(SHARED + OWN * 2), chance.choice("xyz")
    path = f"profiles/{'' if slug in SHARED else 'bot/'}{slug}.yaml"
    listed = {"x": {"active": chance.random() < 0.5}, "y": chance.choice([{}, {"id": "id-of-y"}]), "z": {}}
    settings = {"companies": listed, "environments": chance.choice([[], [], ["dev", "prod"]])}
    record = {"fields": {"url": chance.choice(["one", "two", 3, None])}}
    choices = [
        {path: random_shared_file(chance, slug) if slug in SHARED else random_profile(chance)},
        {path: None},
        {"profile-compiler.yaml": settings},
        {f"profiles/_integrations/companies/{company}/crm.yaml": record},
        {chance.choice(list(TONES)): chance.choice(["dry", "wry", 3, None])},
    ]
    return as_files(chance.choices(choices, [12, 1, 2, 2, 2])[0])


def edited(contents, edit):
    return {path: content for path, content in (contents | edit).items() if content is not None}


def served(agent, slug):
    profiles = (by_slug[slug] for by_slug in agent.profiles.values())
    return [(each.params, list(each.sources), [layer.name for layer in each.layers]) for each in profiles]


def told(project, problems, slug, path):
    own = (
        each for each in problems if each.profile == slug or (not each.profile and each.place.file == path)
    )
    return project.diagnose(each for each in own if not is_clash(each))


@pytest.mark.parametrize("seed", range(3))
def test_a_subset_gives_the_values_and_problems_of_the_whole(seed):
    chance, contents, codes = Random(seed), start(), set()
    project = Project(Files(contents))
    for _ in range(40):
        edit = random_edit(chance)
        project, contents = project.after(edit), edited(contents, edit)
        fresh = Project(Files(contents))
        assert compile_all(project).diagnostics == compile_all(fresh).diagnostics
        for slug, document in project.index("bot").documents.items() if project.agent_names else ():
            part, whole = project.subset("bot", [document]).agent("bot"), fresh.agent("bot")
            assert served(part, slug) == served(whole, slug)
            found = told(project, part.problems, slug, document.path)
            assert found == told(fresh, whole.problems, slug, document.path)
            codes |= {each.code for each in found}
    assert len(codes) >= 3


def diff_or_errors(old, new):
    try:
        return compare(Project(Files(old)), Project(Files(new)))
    except InvalidSources as invalid:
        return list(invalid.diagnostics)


@pytest.mark.parametrize("seed", [0, 1, 2, 10])
def test_a_diff_of_what_an_edit_reaches_is_that_of_everything(monkeypatch, seed):
    chance, contents, outcomes = Random(seed), start(), Counter()
    for _ in range(80):
        new = edited(contents, random_edit(chance) | (random_edit(chance) if chance.random() < 0.3 else {}))
        monkeypatch.setattr(edits, "SMALL", 1000)
        expected = diff_or_errors(contents, new)
        monkeypatch.setattr(edits, "SMALL", chance.choice([0, 0, 6]))
        assert diff_or_errors(contents, new) == expected
        is_refused = isinstance(expected, list)
        outcomes["refused" if is_refused else "same" if expected.is_empty else "changed"] += 1
        contents = contents if is_refused else new
    assert min(outcomes["refused"], outcomes["changed"]) >= 10


def test_a_diff_of_one_company_parses_no_other(monkeypatch):
    profiles = {
        f"profiles/bot/companies/c{n}/p.yaml": {"extends": "a", "params": {"size": n}} for n in range(300)
    }
    abstract, path = "profiles/bot/companies/c8/p.yaml", "profiles/bot/companies/c7/p.yaml"
    old = start() | as_files(profiles | {abstract: {"abstract": True}})
    parsed, read = [], typed.read_document
    monkeypatch.setattr(typed, "read_document", lambda *given: parsed.append(given[1]) or read(*given))
    (agent,) = diff_or_errors(old, old | as_files({path: {"extends": "a", "params": {"size": 0}}})).agents
    assert ([change.subject for change in agent.changes], agent.profile_count) == (["size"], 300)
    assert sorted(each for each in parsed if "/bot/" in each) == ["profiles/bot/a.yaml", path, path, abstract]
