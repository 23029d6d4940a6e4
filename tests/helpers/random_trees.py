"""Random families of profiles whose every kind of section uses every key."""

from copy import deepcopy

from helpers.in_memory import errors_of, project_of
from helpers.interpreter import Interpreter

ACME = "_shared/companies/acme/default"
ENVIRONMENTS = ["dev", "prod"]
OVERLAYS, EXPERIMENTS, VARIANTS = ["o1", "o2", "o3"], ["e1", "e2"], ["v1", "v2"]
BRANCHES = {"local": {"path"}, "api": {"url"}}
DEFAULTS = {"tags": ["a"]}
ITEM_KEYS = {"tools": "name"}
FILES = {
    "/prompts/short.md": "Be brief.\n",
    "/prompts/long.md": "Be thorough. " * 40,
    "/prompts/list.json": '["c", true, 1]',
    "/prompts/map.json": '{"text": "filed", "allowed": ["b", "d"]}',
}


def choice(**common):
    branches = [{"kind": {"const": kind}, **dict.fromkeys(keys, {})} for kind, keys in BRANCHES.items()]
    return {"anyOf": [{"properties": common | branch} for branch in branches]}


SCHEMA = {
    "properties": {
        "tags": {"default": DEFAULTS["tags"]},
        "tools": {"x-key": "name", "items": choice(name={})},
        "box": {},
        "prompt": {},
        "llm": choice(),
    }
}
LISTS = ["tags", "tools", "box.allowed"]
FILLERS = {
    "prompt": ["short.md", "long.md", "map.json"],
    "tags": ["list.json"],
    "box": ["map.json"],
    "box.text": ["short.md", "long.md"],
    "box.allowed": ["list.json"],
}


def some(random, choices, most=2):
    return random.sample(choices, random.randint(1, min(most, len(choices))))


def branch(random):
    kind = random.choice(list(BRANCHES))
    return {"kind": kind, **{key: random.randint(0, 9) for key in BRANCHES[kind] if random.random() < 0.7}}


def items(random, path):
    if path == "tools":
        return [{"name": name, **branch(random)} for name in some(random, "xyz")]
    return some(random, ["a", "b", "c", "d", 1, True, {"k": 1}], 3)


def params(random):
    box = {"allowed": items(random, "box.allowed"), "text": str(random.randint(0, 9))}
    values = {name: items(random, name) for name in ("tags", "tools")}
    values |= {"box": dict(some(random, list(box.items()))), "llm": branch(random)}
    values["prompt"] = "typed"
    return dict(some(random, list(values.items())))


def removals(random, path):
    return some(random, "xyz") if path == "tools" else items(random, path)


def section(random):
    filled = random.choice(list(FILLERS))
    keys = {
        "unset": some(random, [*LISTS, "box", "box.text", "prompt", "llm"], 1),
        "remove": {path: removals(random, path) for path in some(random, LISTS)},
        "params": params(random),
        "files": {filled: f"/prompts/{random.choice(FILLERS[filled])}"},
        "append": {path: items(random, path) for path in some(random, LISTS)},
    }
    return {key: value for key, value in keys.items() if random.random() < 0.4}


def profile(random, earlier):
    file = {"extends": some(random, earlier, 3) if earlier else [], **section(random)}
    file["environments"] = {"dev": section(random)}
    file["overlays"] = {
        name: {"when": f"context.{name}", **section(random)} if random.random() < 0.85 else None
        for name in random.sample(OVERLAYS, random.randint(0, 2))
    }
    file["experiments"] = {
        name: {variant: {"share": 35, **section(random)} for variant in VARIANTS}
        for name in random.sample(EXPERIMENTS, random.randint(0, 1))
    }
    return file


def shared_file(random, earlier):
    """The section for the agent `b` must make no difference to `a`."""
    file = profile(random, earlier)
    sections = {name: profile(random, []) for name in "ab"}
    return file | {"agents": {name: without_parents(body) for name, body in sections.items()}}


def without_parents(file):
    return {key: value for key, value in file.items() if key != "extends"}


def path_of(slug):
    return f"profiles/{'' if slug.startswith('_shared/') else 'a/'}{slug}.yaml"


def valid_family_with_shared_files(random):
    family = {"_shared/s": shared_file(random, [])}
    family["p0"] = profile(random, random.choice([[], ["_shared/s"]])) | {"default": random.random() < 0.8}
    family["p1"] = profile(random, list(family))
    family[ACME] = shared_file(random, random.choice([[], ["_shared/s"]])) | {"default": True}
    return mended(family)


def sources(family):
    files = {path_of(slug): file for slug, file in family.items()}
    files |= {path[1:]: text for path, text in FILES.items()}
    files |= {f"schemas/{agent}.schema.json": SCHEMA for agent in "ab"}
    return files | {"profile-compiler.yaml": {"environments": ENVIRONMENTS}}


def valid_family(random, alter=None, settings=None):
    """`alter` may change each file first."""
    family = {}
    for index in range(random.randint(2, 5)):
        family[f"p{index}"] = profile(random, list(family))
        if alter:
            alter(family[f"p{index}"])
    return mended(family, settings)


def mended(family, settings=None):
    by_path = {path_of(slug): file for slug, file in family.items()}
    while errors_of(project := project_of(sources(family) | (settings or {}))):
        found = [*project.common_problems, *project.agent("a").problems]
        problems = [problem for problem in found if problem.severity == "error"]
        assert {problem.code for problem in problems} <= {"nothing-to-unset", "conflicting-source"}
        for place in sorted({problem.place for problem in problems}, reverse=True):
            delete(by_path[place.file], place.path)
    return deepcopy(family)


def delete(holder, path):
    """What has nothing to remove, or is set twice."""
    for key in path[:-1]:
        holder = holder[key]
    del holder[path[-1]]


def interpreter(family):
    return Interpreter(family, FILES, DEFAULTS, ITEM_KEYS, BRANCHES)
