"""Records and upstream repositories for the tests of import, export and packs."""

import json

from helpers.repository import Repo

GUID = "6F9619FF-8B86-D011-B42D-00C04FC964FF"


def param(name, value=None, kind="string", **columns):
    return {"Name": name, "Value": value, "Type": kind, **columns}


def lookup(name, integration, field, kind="string"):
    metadata = {"integrationName": integration, "field": field}
    return param(name, None, kind, Source="integration", SourceMetadata=json.dumps(metadata))


def record(name, *params, **columns):
    return {"Name": name, **columns, "Params": list(params)}


def run_import(repo, records, *options, agent="bot"):
    content = records if isinstance(records, str | bytes) else json.dumps(records, indent=1)
    return repo.run("import", "-", "--agent", agent, *options, input=content)


def imported(repo, records, *options, agent="bot"):
    """The report of an import that must succeed."""
    result = run_import(repo, records, *options, "--format", "json", agent=agent)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def refused(repo, records, *options, agent="bot"):
    """The output of an import that must fail, and change nothing."""
    before = snapshot(repo)
    result = run_import(repo, records, *options, agent=agent)
    assert result.exit_code == 1, result.output
    assert snapshot(repo) == before
    return result.output


def snapshot(repo):
    paths = (path for path in repo.root.rglob("*") if ".git" not in path.parts)
    return {path.relative_to(repo.root).as_posix(): path.is_file() and path.read_bytes() for path in paths}


def slugs(report):
    return [profile["slug"] for profile in report["profiles"]]


def sibling_repo(repo, name):
    return Repo(repo.root.parent / name)
