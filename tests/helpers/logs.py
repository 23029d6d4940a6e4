"""Logs for the tests of `stats`."""

import json

from profile_loader import JsonLinesLog

NOON = "2027-01-31T12:00:00.000Z"


def run(run_id, **facts):
    usual = {"time": NOON, "agent": "a", "env": None, "user": None, "company": None, "experiments": {}}
    chosen = {"reason": "agent-default", "profile": "p", "version": "v1"}
    return {"event": "run", "run": str(run_id)} | usual | chosen | facts


def outcome(run_id, metrics, time=NOON):
    return {"event": "outcome", "run": str(run_id), "time": time, "metrics": metrics}


def lines(*events):
    return "".join(json.dumps(event) + "\n" for event in events).encode()


def stats(repo, events, *arguments):
    repo.write({"log.jsonl": events if isinstance(events, bytes) else lines(*events)})
    return json.loads(repo.ok("stats", "log.jsonl", *arguments, "--format", "json"))


def runs_by(found, grouping):
    return {tuple(row["key"].values()): row["runs"] for row in found["usage"][grouping]}


def means(found):
    (row,) = found["usage"]["agent"]
    return {name: (metric["mean"], metric["count"]) for name, metric in row["metrics"].items()}


def with_experiment(repo, **shares_by_profile):
    """An agent `a` whose profiles have the experiment `x`, with the one variant `new`."""
    files = {"schemas/a.schema.json": {"properties": {"tone": {"type": "string"}}}}
    for slug, share in shares_by_profile.items():
        variants = {"new": {"share": share, "params": {"tone": "warm"}}}
        files[f"profiles/a/{slug}.yaml"] = {"experiments": {"x": variants}}
    return repo.write(files)


def with_plans(repo, overlays, companies=120, **profile):
    """An agent `a` whose default profile has these overlays. Every third company is on the plan `pro`."""
    listed = {f"c{n}": {"labels": {"plan": "starter" if n % 3 else "pro"}} for n in range(companies)}
    layers = {name: terms | {"params": {"tone": name}} for name, terms in overlays.items()}
    return repo.write(
        {
            "profile-compiler.yaml": {"companies": listed | {"loner": {"id": "17"}}},
            "schemas/a.schema.json": {"properties": {"tone": {"type": "string", "default": "plain"}}},
            "profiles/a/p.yaml": {"default": True, "overlays": layers} | profile,
        }
    )


def serve(repo, metrics, *, day="2027-01-10", runs=720, asks=lambda company: {}):
    """The loader's runs, by three users at each company. `metrics` gets a run and a company's number."""
    profiles = repo.load("a", on_event=JsonLinesLog(repo.root / "log.jsonl"))
    for number in range(runs):
        company = f"c{number % 120}"
        served = profiles.resolve(user=f"u{number % 360}", company=company, now=day, **asks(company))
        profiles.report(served.id, **metrics(served, number % 120))
    return repo
