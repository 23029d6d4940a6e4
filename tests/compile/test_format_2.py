"""Format 2 serves what format 1 does, from less."""

import json
from random import Random

import pytest
from jsonschema_rs import validate

from helpers.in_memory import project_of
from helpers.repository import PROJECT
from profile_compiler.compile.bundle import bundle_bytes
from profile_compiler.sources.yaml import values
from profile_loader import load

FORMAT_2 = {"loaders": {"format": 2}}
SCHEMA = {"properties": {name: {} for name in "abcdef"} | {"g": {"default": {"z": 1, "y": "why " * 60}}}}
COMPANIES = ["acme", "globex", "initech"]


def value(random, depth):
    kind = random.choice(["map", "map", "list", "scalar"] if depth else ["scalar"])
    if kind == "map":
        return {key: value(random, depth - 1) for key in random.sample("pqrstuvw", random.randint(0, 6))}
    if kind == "list":
        return [value(random, depth - 1) for _ in range(random.randint(0, 5))]
    return random.choice([0, 1, 1.0, True, None, "x", "short " * 8, f"{random.randint(0, 2)} long " * 40])


def section(random):
    return {"params": {name: value(random, 3) for name in random.sample("abcdefg", random.randint(0, 3))}}


def profile(random, earlier):
    file = section(random) | {"extends": random.sample(earlier, random.randint(0, min(2, len(earlier))))}
    file["overlays"] = {f"o{random.randint(0, 3)}": {"starts": "2100-01-01", **section(random)}}
    file["append"] = {"items": [value(random, 1) for _ in range(random.randint(1, 3))]}
    return file | {"abstract": random.random() < 0.2, "active": random.random() < 0.9}


def family(random):
    files = {}
    for index in range(4):
        files[f"p{index}"] = profile(random, list(files))
    common = list(files)
    for company in COMPANIES:
        first = f"companies/{company}/first"
        files[first] = profile(random, common)
        files[f"companies/{company}/second"] = profile(random, [*common, first])
    schema = {"properties": SCHEMA["properties"] | {"items": {}}}
    return {f"profiles/a/{slug}.yaml": file for slug, file in files.items()} | {
        "schemas/a.schema.json": schema
    }


def built(files, settings):
    return bundle_bytes(project_of(files | {"profile-compiler.yaml": settings}).valid_agent("a"), None)


def served(content, path):
    path.write_bytes(content)
    profiles = load(path)
    runs = (
        profiles.resolve(offered.slug, company=company, now=now)
        for company in (None, *COMPANIES)
        for offered in profiles.available(company=company)
        for now in ("2099-01-01", "2101-01-01")
    )
    return [
        json.dumps([run.profile.slug, run.profile.version, run.record["overlays"], run.data]) for run in runs
    ]


@pytest.mark.parametrize("seed", range(25))
def test_both_formats_serve_the_same_in_the_same_order(seed, tmp_path):
    files = family(Random(seed))
    one, two = built(files, {}), built(files, FORMAT_2)
    assert (json.loads(one)["format"], json.loads(two)["format"]) == (1, 2)
    assert served(two, tmp_path / "2.json") == served(one, tmp_path / "1.json") != []


@pytest.mark.parametrize("seed", range(3))
def test_the_published_schema_describes_it(seed):
    schema = json.loads((PROJECT / "docs" / "bundle.schema.json").read_bytes())
    document = json.loads(built(family(Random(seed)), {"key_order": "written"}))
    validate(schema, document)
    assert len(document["parts"]) > 1
    for text in document["parts"].values():
        validate({"$defs": schema["$defs"], "$ref": "#/$defs/part"}, json.loads(text))


def with_companies(base, own, count):
    files = {"schemas/a.schema.json": SCHEMA, "profiles/a/base.yaml": base, "profiles/a/plan.yaml": PLAN}
    for number in range(count):
        files[f"profiles/a/companies/c{number}/main.yaml"] = {"extends": "base", **own(number)}
    return files


PLAN = {"params": {"c": {f"plan{n}": n for n in range(200)}}}
BIG = {
    "params": {"a": {f"key{n}": "text " * 9 for n in range(200)}, "b": [f"item {n}" for n in range(500)]},
    "overlays": {f"o{n}": {"starts": "2100-01-01", "params": {"d": n}} for n in range(40)},
}


@pytest.mark.parametrize("order", ["sorted", "written"])
@pytest.mark.parametrize(
    "own",
    [
        lambda n: {"params": {"a": {f"key{n}": n}}},
        lambda n: {"params": {"a": {f"key{n}-new": n}}},
        lambda n: {"unset": [f"a.key{n}"]},
        lambda n: {"append": {"b": [n]}, "remove": {"b": [f"item {n}"]}},
        lambda n: {"overlays": {"own": {"starts": "2100-01-01", "params": {"e": n}}}},
        lambda n: {"extends": ["base", "plan"], "params": {"c": {f"plan{n}": "own"}}},
    ],
)
def test_a_company_adds_about_what_its_file_says(own, order):
    few, more = (built(with_companies(BIG, own, count), FORMAT_2 | {"key_order": order}) for count in (2, 12))
    assert (len(more) - len(few)) / 10 < 550


@pytest.mark.parametrize("own", [{"size": 0.5, "count": 1001}, {"sizes": [0.5, 0.5, 0.7, 0.5, 0.7, 0.5]}])
def test_the_bytes_do_not_depend_on_which_numbers_were_parsed_before(monkeypatch, own):
    base = {"size": 0.5, "count": 1000, "sizes": [0.5, 0.7, 0.5, 0.7, 0.5]}
    files = {
        "profile-compiler.yaml": {"loaders": {"format": 2}},
        "schemas/a.schema.json": {"properties": {name: {} for name in base}},
        "profiles/a/base.yaml": {"params": base},
        "profiles/a/p.yaml": {"extends": "base", "params": own},
    }
    remembering = bundle_bytes(project_of(files).valid_agent("a"), None)
    monkeypatch.setattr(values, "plain_value", values.plain_value.__wrapped__)
    assert bundle_bytes(project_of(files).valid_agent("a"), None) == remembering


def test_a_long_line_of_parents_is_served(tmp_path):
    files = {
        f"profiles/a/p{n}.yaml": {"extends": f"p{n - 1}", "params": {"a": {f"k{n}": n}}} for n in range(1, 64)
    }
    files |= {"profiles/a/p0.yaml": {"params": {"b": 0}}, "schemas/a.schema.json": SCHEMA}
    assert served(built(files, FORMAT_2), tmp_path / "2.json") == served(
        built(files, {}), tmp_path / "1.json"
    )


def test_a_company_build_holds_nothing_of_another(repo):
    repo.write({"profile-compiler.yaml": json.dumps(FORMAT_2), "schemas/a.schema.json": json.dumps(SCHEMA)})
    repo.write({"profiles/a/base.yaml": "params: {a: 1}"})
    for name in COMPANIES:
        parent = {"abstract": True, "extends": "base", "params": {"b": f"{name} " * 99}}
        repo.write({f"profiles/a/companies/{name}/parent.yaml": json.dumps(parent)})
        repo.write({f"profiles/a/companies/{name}/main.yaml": f"extends: companies/{name}/parent"})
    repo.ok("build", "--company", "acme")
    path = repo.root / "dist" / "a.json"
    assert load(path).resolve("companies/acme/main", company="acme").data["b"].startswith("acme")
    assert [name for name in COMPANIES if name in path.read_text()] == ["acme"]
