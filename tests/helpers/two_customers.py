"""A small repository with a parent, two customers and two environments."""

SCHEMA = {
    "type": "object",
    "properties": {
        "tone": {"type": "string", "default": "plain"},
        "budget": {"type": "number", "maximum": 1000},
        "monthly": {"type": "number"},
        "brand": {"type": "string", "default": "Us"},
        "limits": {"type": "object", "x-locked": True},
        "anything": {},
        "url": {"type": "string"},
        "apiKey": {"type": "string", "x-secret": True},
    },
}
BASE, EUROPE = "profiles/bot/base.yaml", "profiles/bot/europe.yaml"
ACME, GLOBEX = "profiles/bot/companies/acme/default.yaml", "profiles/bot/companies/globex/default.yaml"
SETTINGS, SCHEMA_FILE = "profile-compiler.yaml", "schemas/bot.schema.json"
EVERYONE = ["europe", "companies/acme/default", "companies/globex/default"]


def with_two_customers(repo):
    repo.write(
        {
            SETTINGS: "environments: [dev, prod]\ncompanies:\n  acme: {}\n  globex: {}\n  initech: {}\n",
            SCHEMA_FILE: SCHEMA,
            BASE: "abstract: true\nparams:\n  budget: 100\n  limits:\n    daily: 5\n    hourly: 1\n",
            EUROPE: "default: true\nextends: base\n",
            ACME: "default: true\nextends: europe\nparams:\n  brand: Acme\n",
            GLOBEX: "default: true\nextends: europe\nparams:\n  brand: Globex\n  budget: 300\n",
        }
    )
    repo.commit("Start")
    return repo


def edit(repo, path, old, new):
    text = repo.read(path)
    assert old in text
    repo.write({path: text.replace(old, new).encode()})


def append(repo, path, text):
    repo.write({path: (repo.read(path) + text).encode()})


def schema_with(**properties):
    return {SCHEMA_FILE: SCHEMA | {"properties": SCHEMA["properties"] | properties}}


def changes(repo, *revisions, kind=None):
    result = repo.json("diff", *(revisions or ["HEAD"]))
    assert "diagnostics" not in result, result
    found = [*result["changes"], *(change for agent in result["agents"] for change in agent["changes"])]
    return [change for change in found if kind in (None, change["kind"])]


def summaries(repo, *revisions, kind=None):
    return [change["summary"] for change in changes(repo, *revisions, kind=kind)]


def place(change):
    cause = change["cause"]
    return f"{cause['file']}:{cause['line']}{' (removed)' if cause['removed'] else ''}"


def every_rendering(repo, *arguments):
    formats = ("text", "json", "markdown") if arguments[0] == "diff" else ("text", "json")
    return "".join(repo.run(*arguments, "--format", name).output for name in formats)
