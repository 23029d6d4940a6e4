"""One small agent for tests of prompts and test cases, and a copy of the project for CI tools."""

import resource
import shutil
import subprocess
import sys

from helpers.repository import PROJECT, Repo

SCHEMA = {
    "properties": {
        "tone": {"type": "string", "default": "plain"},
        "region": {"type": "string"},
        "office": {"type": "string"},
        "budget": {"type": "number"},
        "tags": {"type": "array"},
        "rules": {},
        "quarter": {"type": "integer"},
        "portal": {"type": "string"},
        "apiKey": {"type": "string", "x-secret": True},
    }
}


def agent(repo, prompt=None, syntax="jinja", **profiles):
    """The agent `a`. `full` has every plain value, and `bare` only the schema's defaults."""
    full = {"region": "EU", "office": "Oslo", "budget": 1200, "tags": ["x", "y"], "rules": {"GDPR": True}}
    profiles = profiles or {"full": {"params": full}, "bare": {}}
    listed = [] if prompt is None else [{"path": "prompts/p.md", "syntax": syntax}]
    return repo.write(
        {
            "profile-compiler.yaml": "external_integrations: {Hub: {public: [Portal]}}",
            "schemas/a.schema.json": SCHEMA,
            "profiles/a/_agent.yaml": {"prompts": listed, "inputs": ["topic"]},
            "prompts/p.md": prompt or "",
            **{f"profiles/a/{slug}.yaml": content for slug, content in profiles.items()},
        }
    )


def places(repo):
    return [(found["code"], found["file"], found["line"]) for found in repo.diagnostics()]


def run_capped(*arguments):
    """Python in a new process, which dies past 1 GB of memory or 20 s of processor time."""

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    return subprocess.run(
        [sys.executable, *map(str, arguments)], preexec_fn=cap, capture_output=True, text=True
    )


def project_copy(folder):
    """What GitHub or pre-commit would fetch, as it is in the working tree."""
    copy = Repo(folder)
    for name in ("src", "loaders", ".github"):
        shutil.copytree(PROJECT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "requirements.txt", "action.yml", ".pre-commit-hooks.yaml"):
        shutil.copy(PROJECT / name, folder)
    return copy
