"""Small profiles repositories, and stand-ins for sops, for the loader's tests."""

import json
import logging
import os
import shutil
import traceback
from itertools import count

from profile_loader._format import canonical, digest_of

MARKER = "marker-5f1c9e-s3cret"
ACME_ID = "6F9619FF-8B86-D011-B42D-00C04FC964FF"
PARAMETERS = {
    "tone": {"type": "string"},
    "region": {"type": "string", "x-locked": True},
    "url": {"type": "string"},
    "budget": {"type": "number"},
    "monthly": {"type": "number"},
    "seats": {"type": "integer"},
    "rules": {"type": "object"},
    "channels": {"type": "array"},
    "apiKey": {"type": "string", "x-secret": True},
    "pin": {"type": "integer", "x-secret": True},
}
_unique = count()


def write_agent(repo, profiles, settings=None, parameters=PARAMETERS, agent="bot"):
    """`profiles` maps slugs to their files' content."""
    repo.write({f"schemas/{agent}.schema.json": {"type": "object", "properties": parameters}})
    repo.write({f"profiles/{agent}/{slug}.yaml": content for slug, content in profiles.items()})
    return repo.write({"profile-compiler.yaml": settings} if settings else {})


def load_agent(repo, profiles, settings=None, parameters=PARAMETERS, **options):
    return write_agent(repo, profiles, settings, parameters).load("bot", **options)


def load_default(repo, profile, **options):
    """An agent whose only profile is its default."""
    return load_agent(repo, {"base": {"default": True, **profile}}, **options)


def bundle_path(repo):
    return repo.root / "dist" / "bot.json"


def with_fresh_digest(document):
    """The bytes of an edited bundle that passes as whole."""
    content = {key: value for key, value in document.items() if key != "digest"}
    return json.dumps(content | {"digest": f"sha256:{digest_of(canonical(content))}"}).encode()


def replace_file(path, content):
    draft = path.with_name(f"draft-{next(_unique)}")
    draft.write_bytes(content)
    draft.replace(path)


def put_sops_on_path(tmp_path, monkeypatch, script):
    """A shell script takes the place of sops, and can run the real one as $REAL. Returns a call counter."""
    folder = tmp_path / f"sops-{next(_unique)}"
    folder.mkdir()
    calls = folder / "calls"
    calls.touch()
    (folder / "sops").write_text(f"#!/bin/sh\nREAL='{shutil.which('sops')}'\necho >> '{calls}'\n{script}\n")
    (folder / "sops").chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    return lambda: len(calls.read_text())


def all_text_of(error):
    """What a log could show of an error, with every error chained to it, hidden or not."""
    if error is None:
        return ""
    own = [repr(error), repr(vars(error)), *traceback.format_exception(error)]
    return "".join(own) + all_text_of(error.__cause__) + all_text_of(error.__context__)


def logged_errors(caplog):
    return [record.getMessage() for record in caplog.records if record.levelno >= logging.ERROR]
