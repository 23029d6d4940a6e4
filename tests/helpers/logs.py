"""Logs for the tests of `stats`."""

import json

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
