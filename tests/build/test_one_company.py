"""Whatever is another company's, by any key, is in no bundle of a company and in none of its runs."""

import re
from itertools import count
from random import Random

import pytest

from helpers.in_memory import errors_of, project_of
from profile_compiler.compile.bundle import bundle_bytes
from profile_compiler.project.preview import preview_loader
from profile_compiler.project.project import Project

# All that is the other company's has this word in it.
THEIRS = "theirs"
AIMS = [
    {"company": THEIRS},
    {"company": "theirs-id"},
    {"labels": {"plan": "theirs-plan"}},
    {"labels": {"theirs-label": "x"}},
    {"segment": "theirs-segment"},
    {"not": {"company": "acme"}},
]
AIMS_AT_BOTH = [{"company": ["acme", THEIRS]}, {"not": {"company": THEIRS}}, [*AIMS[:3], {"user": "u"}]]
SCHEMA = {
    "properties": {"text": {"x-template": "braces"}, "list": {"default": ["a"]}, "map": {"default": {}}}
}
SETTINGS = {
    "companies": {
        "acme": {"labels": {"plan": "pro"}},
        THEIRS: {"id": "theirs-id", "labels": {"plan": "theirs-plan", "theirs-label": "x"}},
        "theirs-too": {"active": False},
    },
    "segments": {"theirs-segment": {"company": THEIRS, "user": ["u", "theirs-user"]}},
    "policies": {"theirs-policy": {"for": AIMS[0], "rules": {"list": {"not": {"const": THEIRS}}}}},
}


class Sources:
    def __init__(self, random):
        self.random, self.files, self._numbers = random, {}, count()

    def section(self, word, folder="prompts"):
        path, long = f"{folder}/{word}{next(self._numbers)}", f"{word} " * self.random.choice([1, 99])
        self.files |= {f"{path}.md": long, f"{path}.json": {word: long}}
        steps = {
            "params": {"map": {word: [long]}},
            "files": {"text": f"/{path}.md", "map.filed": f"/{path}.json"},
            "append": {"list": [long]},
        }
        return dict(self.random.sample(list(steps.items()), self.random.randint(1, 3)))

    def layers(self):
        number, choice = next(self._numbers), self.random.choice
        overlays = {f"theirs{number}": {"for": choice(AIMS), **self.section(THEIRS)}}
        overlays[f"both{number}"] = {"for": choice(AIMS_AT_BOTH), **self.section("common")}
        return {"overlays": overlays}

    def own(self, company):
        folder = f"profiles/_shared/companies/{company}"
        default = {"default": True, "name": company, "agents": {"a": self.section(company, folder)}}
        self.files[f"{folder}/default.yaml"] = default | self.section(company, folder)


def generated(seed):
    made = Sources(random := Random(seed))
    experiment = {"for": random.choice(AIMS), "variants": {THEIRS: {"share": 100, **made.section(THEIRS)}}}
    base = {"default": True, "extends": "_shared/all", "experiments": {THEIRS: experiment}}
    files = {
        "profile-compiler.yaml": SETTINGS | random.choice([{}, {"loaders": {"format": 2}}]),
        "schemas/a.schema.json": SCHEMA,
        "profiles/_shared/all.yaml": made.layers() | {"agents": {"a": made.layers()}},
        "profiles/a/base.yaml": base | made.layers(),
        "profiles/a/_agent.yaml": made.layers(),
        "profiles/a/theirs-other.yaml": {"company": THEIRS, "extends": "base", **made.section(THEIRS)},
    }
    made.own("acme")
    made.own(THEIRS)
    return files | made.files


def acmes_data(project):
    return [preview_loader(project, "a", None).resolve(company="acme", user=u).data for u in ("u", None)]


@pytest.mark.parametrize("seed", range(10))
def test_its_bundle_holds_nothing_of_another_and_serves_it_alike(seed):
    whole = project_of(generated(seed))
    own = Project(whole.tree, company="acme")
    assert THEIRS.encode() in bundle_bytes(whole.valid_agent("a"), None)
    assert re.findall(rb".{0,40}theirs", bundle_bytes(own.valid_agent("a"), None)) == []
    assert acmes_data(own) == acmes_data(whole)


def spoil(value):
    if isinstance(value, dict):
        for inner in value.values():
            spoil(inner)
        value[THEIRS] = 1
    elif isinstance(value, list):
        value.append(THEIRS)


@pytest.mark.parametrize("seed", range(5))
def test_no_earlier_run_shows_in_a_later_one(seed):
    profiles = preview_loader(project := project_of(generated(seed)), "a", None)
    for company in (THEIRS, "acme", None, THEIRS):
        spoil(profiles.resolve(company=company, user="u").data)
    data = profiles.resolve(company="acme", user="u").data
    assert (data, THEIRS in repr(data)) == (acmes_data(project)[0], False)


@pytest.mark.parametrize("way", ["/profiles/_shared/companies/theirs", "../theirs", "../acme/../theirs"])
def test_no_section_of_its_own_reads_anothers_file(way):
    section = {"files": {"text": f"{way}/x.md"}}
    variants = {"experiments": {"e": {"v": {"share": 1, **section}}}}
    files = generated(0) | {"profiles/_shared/companies/theirs/x.md": THEIRS}
    for own in (section, {"agents": {"a": section}}, {"overlays": {"o": section}}, variants):
        project = project_of(
            files | {"profiles/_shared/companies/acme/default.yaml": {"default": True} | own}
        )
        assert [each.code for each in errors_of(project)] == ["isolation"]
