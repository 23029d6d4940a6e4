"""Small random repositories with plans, rollouts and policies, and every run that they can serve.

A run is judged on its data alone, by code that the compiler does not share.
"""

from functools import cache
from itertools import product

import jsonschema_rs

from helpers.in_memory import project_of
from profile_loader import ProfileError
from profile_loader._shared import shares

COMPANIES = {"acme": "big", "globex": "small", "initech": "small"}
USERS = ["ann", "bob"]
DATES = ["2040-01-01", "2040-02-01"]
TIMES = ["2039-06-01", "2040-01-01", "2040-01-15", "2040-02-01", "2040-03-01"]
DEFAULTS = {"model": "s", "size": 1, "tools": ["a"], "limits": {"rate": 1}, "prompt": "Hello"}
VALUES = {
    "model": ["s", "m", "l"],
    "size": [1, 2, 3],
    "flag": [True, False],
    "tools": [["a"], ["a", "b"], ["c"]],
    "limits": [{"rate": 2}, {"burst": 2}, {"rate": 1, "burst": 1}, None],
    "extra": [{"x": 1}, {"y": 1}],
    "prompt": ["Hi", "Hi {flag}"],
}


def is_(name, value):
    return {"properties": {name: {"const": value}}, "required": [name]}


def on(name, schema):
    return {"properties": {name: schema}}


CONSTRAINTS = [
    {"if": is_("model", "l"), "then": on("size", {"maximum": 2})},
    {
        "if": is_("flag", True),
        "then": on("limits", on("rate", {"maximum": 1})),
        "else": on("size", {"maximum": 2}),
    },
    {"if": is_("model", "m"), "then": on("tools", {"items": {"enum": ["a", "b"]}})},
    {"dependentRequired": {"extra": ["flag"]}},
    {"dependentSchemas": {"flag": on("model", {"enum": ["s", "m"]})}},
    {"not": {"allOf": [is_("size", 3), is_("flag", True)]}},
    {"oneOf": [is_("model", "s"), is_("size", 2), is_("size", 3)]},
    {"required": ["limits", "tools"]},
    {"required": ["flag"]},
    {"maxProperties": 6},
    on("size", {"maximum": 2}),
    on("tools", {"maxItems": 2}),
    on("tools", {"minItems": 1}),
    on("tools", {"contains": {"enum": ["a", "b"]}}),
    on("tools", {"items": {"enum": ["a", "b", "c"]}}),
    on("limits", {"required": ["rate"]}),
    on("limits", {"not": {"allOf": [is_("rate", 2), is_("burst", 2)]}}),
    on("limits", {"anyOf": [{"type": "null"}, {"type": "object", "additionalProperties": {"maximum": 1}}]}),
    on("extra", {"required": ["x"]}),
    on("extra", {"maxProperties": 1}),
]
POLICY_RULES = {
    "model": {"enum": ["s", "m"]},
    "size": {"maximum": 2},
    "tools": {"contains": {"const": "a"}},
    "limits.rate": {"maximum": 1},
}
RULES = {"size": {"maximum": 2}}
PARENT = "profiles/_shared/parent.yaml"
COMPUTED = {"load": "params.size + size(params.prompt)"}


def target(random, owner=None, may_negate=True):
    keys = {
        "company": [owner] if owner else random.sample(list(COMPANIES), random.randint(1, 2)),
        "labels": {"plan": random.choice(["big", "small"])},
        "user": [random.choice(USERS)],
        "context": {"channel": random.sample(["web", "sms"], random.randint(1, 2))},
    }
    keys |= {"not": target(random, owner, may_negate=False)} if may_negate else {}
    match = dict(random.sample(list(keys.items()), random.choice([1, 1, 2])))
    return (
        [match, target(random, owner, may_negate=False)] if may_negate and random.random() < 0.15 else match
    )


def section(random):
    name = random.choice(list(VALUES))
    others = [
        {"append": {"tools": [random.choice("bcd")]}},
        {"remove": {"tools": ["a"]}},
        {"unset": [random.choice(["limits", "limits.rate", "tools", "model"])]},
    ]
    setting = {"params": {name: random.choice(VALUES[name])}}
    return random.choices([setting, *others], [12, 4, 1, 1])[0]


def aim(random, owner):
    starts, expires = sorted(random.choices(DATES, k=2))
    keys = {"for": target(random, owner), "starts": starts, "expires": expires}
    chances = {"for": 0.65, "starts": 0.2, "expires": 0.2}
    return {key: value for key, value in keys.items() if random.random() < chances[key]}


def unit(random):
    return random.choice([{}, {}, {"unit": "user"}, {"unit": "company"}, {"unit": "context.channel"}])


def layers(random, names, owner, most):
    """`names` has those that are left, and only those in `e` or `s` have a share."""
    overlays, experiments = {}, {}
    for name in [names.pop() for _ in range(min(len(names), random.randint(0, most)))]:
        if name.startswith("e"):
            shares = zip(("v1", "v2"), random.choice([(50, 50), (35, 35), (100, 0), (0, 50)]), strict=True)
            variants = {variant: {"share": share, **section(random)} for variant, share in shares}
            experiments[name] = {"variants": variants, **aim(random, owner), **unit(random)}
        else:
            share = {"share": random.choice([0, 50, 50, 100]), **unit(random)} if name.startswith("s") else {}
            overlays[name] = {**aim(random, owner), **share, **section(random)}
    return {"overlays": overlays, "experiments": experiments}


def policy(random):
    name = random.choice(list(POLICY_RULES))
    return {"rules": {name: POLICY_RULES[name]}} | ({"for": target(random)} if random.random() < 0.8 else {})


def shared_file(random, names, owner):
    """Its section for the agent may replace one of its common overlays."""
    common = section(random) | layers(random, names, owner, 1)
    again = [name for name in common["overlays"] if name.startswith("o") and random.random() < 0.3]
    own = section(random) | layers(random, again or names, owner, 2)
    return random.choice([common, {}, common]) | {"agents": {"a": own}}


def shared_files(random, names):
    company = random.choice(list(COMPANIES))
    files = {PARENT: shared_file(random, names, None)} if random.random() < 0.3 else {}
    if random.random() < 0.5:
        path = f"profiles/_shared/companies/{company}/all.yaml"
        files[path] = {"default": True, **shared_file(random, names, company)}
    return files


def repository(random):
    names = random.sample(["o1", "o2", "o3", "o4", "o5", "s1", "e1", "e2"], 8)
    properties = {name: {"default": DEFAULTS[name]} if name in DEFAULTS else {} for name in VALUES}
    properties["prompt"] |= {"type": "string", "x-template": "braces"}
    properties["load"] = {"type": "integer", "maximum": 10}
    settings = {
        "companies": {name: {"labels": {"plan": plan}} for name, plan in COMPANIES.items()},
        "only_listed_companies": random.random() < 0.3,
        "policies": {f"p{n}": policy(random) for n in range(random.randint(0, 2))},
    }
    owner = random.choice(list(COMPANIES))
    own = {"extends": ["base"] if random.random() < 0.85 else [], **section(random), **section(random)}
    base = random.choices([{}, {"rules": RULES}, {"computed": COMPUTED}], [4, 1, 1])[0]
    own |= random.choice([{}, {}, {"user": "ann"}, {"expires": DATES[0]}])
    last = layers(random, ["last", "s2" if random.random() < 0.2 else "outage"], None, 2)["overlays"]
    shared = shared_files(random, names)
    base |= {"default": True, "extends": ["_shared/parent"] if PARENT in shared else []}
    return shared | {
        "profile-compiler.yaml": settings,
        "schemas/a.schema.json": {
            "properties": properties,
            "allOf": random.sample(CONSTRAINTS, random.randint(1, 2)),
        },
        "profiles/a/base.yaml": base | layers(random, names, None, 5),
        f"profiles/a/companies/{owner}/own.yaml": own | layers(random, names, owner, 2),
        "profiles/a/_agent.yaml": {"overlays": last},
    }


def matches(written, company, user, context):
    if isinstance(written, list):
        return any(matches(each, company, user, context) for each in written)
    tests = {
        "company": lambda names: company in names,
        "labels": lambda labels: COMPANIES.get(company) == labels["plan"],
        "user": lambda names: user in names,
        "context": lambda keys: context.get("channel") in keys["channel"],
        "not": lambda inner: not matches(inner, company, user, context),
    }
    return all(tests[key](value) for key, value in written.items())


class Judge:
    def __init__(self, files):
        self._schema = jsonschema_rs.validator_for(files["schemas/a.schema.json"])
        self._policies = files["profile-compiler.yaml"]["policies"].values()
        heirs = [path for path, file in files.items() if file.get("extends") or file.get("default")]
        has_rules = "rules" in files["profiles/a/base.yaml"]
        self._ruled = [path.split("/", 2)[2].removesuffix(".yaml") for path in heirs if has_rules]

    def faults(self, run, caller):
        """The codes that `validate` owes this run."""
        data, who = run.data, (caller.get("company"), caller.get("user"), caller.get("context", {}))
        binding = [each for each in self._policies if "for" not in each or matches(each["for"], *who)]
        ruled = [path for each in binding for path in each["rules"]]
        ruled += RULES if run.profile.slug in self._ruled else ()
        return {
            "schema": not self._schema.is_valid(data),
            "rule": any(breaks(data, path) for path in ruled),
            "template": "{flag}" in data["prompt"] and "flag" not in data,
        }


def breaks(data, path):
    for key in path.split("."):
        if key not in (data or ()):
            return True
        data = data[key]
    return not validator(path).is_valid(data)


@cache
def validator(path):
    return jsonschema_rs.validator_for(POLICY_RULES[path])


def well_formed(random):
    """Without a removal that has nothing to remove, which is an error of another kind."""
    while True:
        project = project_of(files := repository(random))
        errors = [each for each in project.agent("a").problems if each.severity == "error"]
        if "nothing-to-unset" not in {each.code for each in errors}:
            return files, project, errors


def draws_of(files, unit, kind):
    def drawn(key):
        parts = (part for file in files.values() for part in (file, file.get("agents", {}).get("a", {})))
        layers = (item for part in parts for item in part.get(key, {}).items())
        return [(name, layer) for name, layer in layers if layer.get("unit") == kind]

    sizes = {
        name: {v: each["share"] for v, each in e["variants"].items()} for name, e in drawn("experiments")
    }
    rollouts = (shares.is_in(name, overlay.get("share", 100), unit) for name, overlay in drawn("overlays"))
    return *rollouts, *(shares.assign(name, arms, unit) for name, arms in sizes.items())


def callers(files, draws_of):
    """All that the files can tell apart. `draws_of` gives an id's draws, for one kind of unit."""
    text = repr(files)

    def ids(stem, kind):
        return list({draws_of(f"{stem}{n}", kind): f"{stem}{n}" for n in range(150)}.values())

    facts = {
        "company": [None, *COMPANIES, *ids("stranger", "company")],
        "user": [None, *USERS, *ids("someone", "user")] if "'user'" in text else [None],
        "context": [{}, *({"channel": each} for each in ("web", "sms", *ids("line", "context.channel")))]
        if "channel" in text
        else [{}],
        "unit": [None, *ids("unit", None)] if "'share'" in text else [None],
        "now": TIMES if "2040" in text else TIMES[:1],
    }
    return (dict(zip(facts, values, strict=True)) for values in product(*facts.values()))


def run_of(profiles, slug, caller):
    try:
        return profiles.resolve(slug, **caller)
    except ProfileError:
        return None
