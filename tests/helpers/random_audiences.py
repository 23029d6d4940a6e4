"""Random families whose layers are aimed by every key, under an agent that has overlays of its own."""

from helpers.interpreter import Targeting, standing
from helpers.random_trees import ENVIRONMENTS, interpreter, section, some, sources, valid_family

COMPANIES, USERS = ["acme", "globex", "initech", "hooli"], ["u1", "u2", "u3"]
LABELS = {"plan": ["small", "large"], "region": ["eu", "us"]}
CONTEXT = {"tier": ["gold", "1", 1, True], "team": ["t1", "t2", "t3"]}
TIMES = ["2030-01-01", "2030-06-01", "2031-01-01"]


def one_or_list(random, values):
    return values[0] if len(values) == 1 and random.random() < 0.5 else values


def random_for(random, segments, companies=COMPANIES, depth=0):
    maps = [random_match(random, segments, companies, depth) for _ in range(random.choice([1, 1, 2]))]
    return one_or_list(random, maps)


def random_match(random, segments, companies, depth):
    def values(choices):
        return one_or_list(random, some(random, choices))

    keys = {"company": values(companies), "user": values(USERS), "env": values(ENVIRONMENTS)}
    for key, table in (("labels", LABELS), ("context", CONTEXT)):
        keys[key] = {name: values(table[name]) for name in some(random, list(table))}
    keys |= {"segment": values(segments)} if segments else {}
    keys |= {"not": random_for(random, segments, companies, depth + 1)} if depth < 2 else {}
    return dict(some(random, list(keys.items())))


def random_audience(random, segments, companies=COMPANIES):
    keys = {"for": random_for(random, segments, companies)} if random.random() < 0.7 else {}
    rarer = {
        "unit": random.choice(["user", "company", "context.team"]),
        "starts": TIMES[1],
        "expires": TIMES[1],
    }
    return keys | {
        key: value for key, value in rarer.items() if random.random() < (0.5 if key == "unit" else 0.15)
    }


def random_overlay(random, segments, companies=COMPANIES):
    share = {"share": random.choice([0, 30, 70, 100])} if random.random() < 0.5 else {}
    return random_audience(random, segments, companies) | share


def random_caller(random):
    choices = {"company": [*COMPANIES, "stranger"], "user": USERS, "unit": ["x1", "x2"]}
    caller = {key: random.choice(values) for key, values in choices.items() if random.random() < 0.7}
    context = {key: random.choice(values) for key, values in CONTEXT.items() if random.random() < 0.7}
    return caller | {"context": context, "now": random.choice(TIMES)}


def random_settings(random):
    companies = {
        name: {"labels": {key: random.choice(values) for key, values in LABELS.items() if name != "hooli"}}
        for name in COMPANIES
    }
    segments = {}
    for name in ("s1", "s2"):
        segments[name] = random_for(random, list(segments))
    return {"environments": ENVIRONMENTS, "companies": companies, "segments": segments}


class AimedFamily:
    def __init__(self, random):
        self.settings = random_settings(random)
        self._who, segments = Targeting(self.settings), list(self.settings["segments"])
        self.family = valid_family(
            random, lambda file: _aim(random, file, segments), {"profile-compiler.yaml": self.settings}
        )
        last = {key: value for key, value in section(random).items() if key in ("params", "append")}
        self._agent_file = {"overlays": {"last": random_overlay(random, segments) | last}}

    @property
    def files(self):
        own = {"profile-compiler.yaml": self.settings, "profiles/a/_agent.yaml": self._agent_file}
        return sources(self.family) | own

    def _standing(self, kind, slug):
        files = [
            *(self.family[name] for name in interpreter(self.family).lineage(slug, [])),
            self._agent_file,
        ]
        return [item for index, file in enumerate(files) for item in standing(kind, file, files[index + 1 :])]

    def overlays(self, slug, caller):
        return [
            name for name, each in self._standing("overlays", slug) if self._who.applies(name, each, caller)
        ]

    def experiments(self, slug, caller):
        """Those that the caller takes part in, each with its unit and its shares."""
        return {
            name: (unit, {label: variant["share"] for label, variant in each["variants"].items()})
            for name, each in self._standing("experiments", slug)
            if self._who.reaches(each, caller) and (unit := self._who.unit(each, caller))
        }

    def data(self, slug, env, overlays, variants):
        """The agent's file is laid as a last descendant would be."""
        family = self.family | {"_agent": {"extends": [slug], **self._agent_file}}
        return interpreter(family).data("_agent", env, overlays, variants)


def _aim(random, file, segments):
    for overlay in filter(None, file["overlays"].values()):
        del overlay["when"]
        overlay |= random_overlay(random, segments)
    for name, variants in file["experiments"].items():
        file["experiments"][name] = random_audience(random, segments) | {"variants": variants}
