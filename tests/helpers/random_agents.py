"""Random repositories and callers that use every feature, with the values on which JavaScript differs."""

from helpers import random_trees
from helpers.bundles import ACME_ID
from helpers.random_trees import some

KEYS = [
    "a",
    "B",
    "10",
    "9",
    "0",
    "-1",
    "01",
    "__proto__",
    "constructor",
    "toString",
    "\uff5e",
    "\U0001f600",
    "",
]
# JavaScript cannot write a whole fraction, so no caller passes one.
PASSABLE = [0, 1, -7, 0.1, 2.5, 1e-7, 1e22, 2**53 + 1, -(2**63), True, False, None, "", "1", "é\u200d\x1f'\""]
SCALARS = [*PASSABLE, 1.0, -0.0, 1e16, 1e21, 2**70, "1.0,", '"10": 2.0}', "\U0001f600"]
NAMES = ["Straße", "İzmir", "ΟΔΟΣ", "Café", "ﬁrst", "ǅungla", "\uff5e", "\U0001f600", "10", "constructor"]
USERS = ["u1", "U1", "10", "__proto__", "ü\U0001f600", ACME_ID, str(2**53 + 1)]
COMPANIES = {"acme": {"id": ACME_ID}, "globex": {"id": "9"}, "constructor": {}, "10": {}}
PLANS = ["free", "1", "constructor"]
TIMES = [
    "2031-02-28T23:59:59.999Z",
    "2031-03-01",
    "2031-03-07T23:59:59.5",
    "2031-03-08T00:30:00+01:00",
    "2032-01-01",
]
UNITS = ["user", "company", "context.x"]

PARAMETERS = {
    **{name: {} for name in ("odd", "found", "10", "9", "__proto__", "\U0001f600", "\uff5e")},
    "ratio": {"type": "number", "default": 4},
    "count": {"type": "integer", "default": 7},
    "share": {"type": "number"},
    "twice": {"type": "number"},
    "portal": {"type": "string"},
    "fixed": {"x-locked": True, "default": 1.0},
    "key": {"type": "string", "x-secret": True},
}
NEWER_PARAMETERS = {
    **{syntax: {"x-template": syntax} for syntax in ("jinja", "braces", "adk")},
    "server": {"properties": {"url": {"x-locked": True}}},
    "private": {"x-from-parent": False, "default": "own"},
}
CONDITIONS = [
    *(
        "context.x == 1",
        "context.x == 2.5",
        "context.x > 0",
        "type(context.x) == int",
        "has(context.__proto__)",
    ),
    *(
        "'constructor' in context",
        "user == '10'",
        "company != null",
        "size(context) > 4",
        "context.x in [0, '1']",
    ),
    *("now < timestamp('2031-03-02T00:00:00Z')", "string(user) < '\uff5e'", "size(string(user)) == 2"),
]
EXPRESSIONS = [
    *(
        "params.ratio / 8.0",
        "params.count / 2",
        "params.count % 4",
        "double(params.count)",
        "int(params.ratio)",
    ),
    *(
        "string(params.ratio)",
        "[params.ratio, params.count]",
        "params.odd",
        "context",
        "[user, company, env]",
    ),
    *(
        "{'b': 1, '10': 2.0, '9': [3]}",
        "params.count * 4611686018427387904",
        "params.count + 9007199254740992",
    ),
    *(
        "has(context.x) ? context.x : 0",
        "context.x + 1",
        "context.x * 2.0",
        "string(context.x)",
        "string(now)",
    ),
    *(
        "now.getDayOfYear()",
        "now.getHours('+05:30')",
        "type(params.odd) == double",
        "params.odd == context.x",
    ),
]


def value(random, scalars=SCALARS, depth=2):
    kind = random.random() if depth else 1
    if kind < 0.45:
        return {key: value(random, scalars, depth - 1) for key in some(random, KEYS, 4)}
    if kind < 0.6:
        return [value(random, scalars, depth - 1) for _ in range(random.randint(0, 3))]
    return random.choice(scalars)


def subset(random, values, chance):
    return {key: item for key, item in values.items() if random.random() < chance}


def templates(random):
    shown = random.choice(["odd", "ratio", "count", "found", "share", "twice", "fixed", "tags"])
    jinja = (
        f"{{% set x = {shown} | default(0) %}}{{{{ x }}}} {{{{ x | tojson }}}} {{{{ braces | default('') }}}}"
    )
    return {
        "braces": f"{{{shown}?}} {{adk?}} {{topic?}}",
        "adk": {"10": f"{{ {shown}? }}", "9": [2.0, "{{topic?}}"], "__proto__": "{count}"},
        "jinja": jinja,
    }


def params(random, is_new):
    values = {name: value(random) for name in ("odd", "10", "9", "__proto__", "\U0001f600", "\uff5e")}
    values |= {"ratio": random.choice([1, 2.0, 0.1, 1e21]), "count": random.choice([0, 1, -7, 2**53 + 1])}
    newer = templates(random) | {"server": {"url": random.choice("ab"), "10": value(random)}}
    return subset(random, values | (newer if is_new else {}), 0.3)


def target(random):
    keys = {
        "company": some(random, [*COMPANIES, ACME_ID.lower()]),
        "user": some(random, USERS, 4),
        "labels": {"plan": some(random, PLANS)},
        "context": {random.choice(["x", "__proto__"]): some(random, [1, 1.0, 2.5, True, "1", 2**53 + 1], 3)},
        "env": "prod",
        "segment": "early",
    }
    chosen = dict(some(random, list(keys.items())))
    return {"not": chosen} if random.random() < 0.4 else chosen


def audience(random, is_new, is_global):
    dates = subset(random, {"starts": "2031-03-01", "expires": "2031-03-07"}, 0.2)
    aims = {"for": target(random)} if is_global else {}
    return dates | subset(random, aims | {"unit": random.choice(UNITS)}, 0.5 if is_new else 0)


def overlay(random, is_new, is_global=True):
    made = audience(random, is_new, is_global) | {"params": params(random, is_new) | {"odd": value(random)}}
    if "unit" in made:
        made["share"] = random.choice([0.5, 33.3, 50, 100])
    if len(made) == 1 or random.random() < 0.3:
        made["when"] = random.choice(CONDITIONS)
    return made


def experiment(random, is_new, is_global):
    names = random.sample(["10", "9", "constructor", "b"], 2)
    variants = {
        name: {"share": 33.3, "params": {random.choice(["odd", "9"]): value(random)}} for name in names
    }
    return audience(random, is_new, is_global) | {"variants": variants} if is_new else variants


def decorate(random, file, is_new, is_global=True):
    """Adds to a profile, under names that `random_trees` does not use."""
    file["params"] = file.get("params", {}) | params(random, is_new)
    overlays = {name: overlay(random, is_new, is_global) for name in some(random, ["10", "9", "constructor"])}
    experiments = subset(random, {random.choice(["2", "1", "z"]): experiment(random, is_new, is_global)}, 0.5)
    file["overlays"] = file.get("overlays", {}) | overlays
    file["experiments"] = file.get("experiments", {}) | experiments
    computed = {"found": random.choice(EXPRESSIONS), "share": "params.count"}
    file["computed"] = subset(random, computed | {"twice": {"function": "double", "args": {"of": 1.25}}}, 0.4)
    portal = {"integration": "Hub", "field": "Portal", "optional": True}
    file["integrations"] = subset(random, {"portal": portal, "key": portal | {"field": "Key"}}, 0.3)
    return file | subset(random, {"priority": random.randint(-1, 1), "expires": "2031-03-07"}, 0.2)


def settings(random, is_new):
    made = {"environments": random_trees.ENVIRONMENTS, "companies": COMPANIES}
    made["external_integrations"] = {"Hub": {"public": ["Portal"]}}
    if not is_new:
        return made | subset(random, {"loaders": {"format": 2}}, 0.3)
    labelled = {name: each | {"labels": {"plan": random.choice(PLANS)}} for name, each in COMPANIES.items()}
    made |= {"companies": labelled, "segments": {"early": {"company": ["acme", "10"]}}}
    return made | {"key_order": random.choice(["sorted", "written"])}


def repository(random, is_new):
    """The files of the agent `a`. Unless `is_new`, they use nothing that needs format 2."""
    family = random_trees.valid_family(random) if is_new else {"p0": {}, "p1": {"extends": "p0"}}
    family = {slug: decorate(random, file, is_new) for slug, file in family.items()}
    family["p1"]["default"] = True
    for company in some(random, list(COMPANIES), 3):
        own = {"extends": "p0", "default": random.random() < 0.7}
        family[f"companies/{company}/own"] = decorate(random, own, is_new, is_global=False)
    family["mine"] = {"extends": "p1", "user": random.choice(USERS), "default": True}
    for file, name in zip(family.values(), random.sample(NAMES, len(family)), strict=True):
        file["name"] = name
    return random_trees.sources(family) | beside_profiles(random, is_new)


def beside_profiles(random, is_new):
    parameters = PARAMETERS | (random_trees.SCHEMA["properties"] | NEWER_PARAMETERS if is_new else {})
    last = subset(random, {"overlays": {"last": overlay(random, is_new)}}, 0.4 if is_new else 0)
    return {
        "profile-compiler.yaml": settings(random, is_new),
        "schemas/a.schema.json": {"properties": parameters},
        "profiles/a/_agent.yaml": {"inputs": ["topic", "odd"], **last},
    }


def as_javascript_orders_it(given):
    if isinstance(given, list):
        return list(map(as_javascript_orders_it, given))
    if not isinstance(given, dict):
        return given
    first = [key for key in ("0", "9", "10") if key in given]
    return {key: as_javascript_orders_it(given[key]) for key in [*first, *given]}


def passed(random):
    return as_javascript_orders_it(value(random, PASSABLE))


def caller(random):
    """The arguments of `resolve`."""
    data = {name: passed(random) for name in ("odd", "topic", "server", "private", *some(random, KEYS, 3))}
    data |= {"count": random.choice([3, "3"]), "ratio": random.choice([3, 0.5]), "key": "passed"}
    data = subset(random, data, 0.3) | subset(random, {"fixed": 1, "jinja": "x"}, 0.03)
    context = {name: random.random() < 0.5 for name in random_trees.OVERLAYS}
    context |= {"x": random.choice(PASSABLE), "__proto__": random.choice(PASSABLE), "10": passed(random)}
    name = random.choice(NAMES)
    usual = {
        "user": random.choice([*USERS, 10, 2**53 + 1, ACME_ID.lower(), f"u{random.randint(0, 99)}"]),
        "company": random.choice([*COMPANIES, *COMPANIES, ACME_ID.lower(), 9, 10, "__proto__"]),
        "context": as_javascript_orders_it(subset(random, context, 0.8)),
        "data": as_javascript_orders_it(data),
        "fallback": True,
    }
    rare = {
        "profile": random.choice(["p0", " P1\xa0", "p2", "mine", name, name.upper(), name.casefold()]),
        "prefer": "profile",
        "unit": random.choice(USERS),
    }
    return subset(random, usual, 0.75) | subset(random, rare, 0.35) | {"now": random.choice(TIMES)}
