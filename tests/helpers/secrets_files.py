"""A small repository with secrets, and stand-ins for the sops program."""

import json
import os
import shutil
import subprocess
import sys

MARKER = "MARKER-7f3a9c"
BASE = "profiles/bot/base.sops.yaml"
ACME = "profiles/bot/companies/acme/default.sops.yaml"
GLOBEX = "profiles/bot/companies/globex/default.sops.yaml"
SCHEMA = {
    "type": "object",
    "properties": {
        "tone": {"type": "string"},
        "apiKey": {"type": "string", "minLength": 4, "x-secret": True},
        "token": {"type": "string", "x-secret": True},
        "pin": {"type": "integer", "maximum": 9999, "x-secret": True},
        "login": {"type": "object", "required": ["user"], "additionalProperties": False, "x-secret": True}
        | {"properties": {"user": {"type": "string"}}},
    },
}
# A key service that no test may let the real sops see.
FOREIGN_HOST = "vault.invalid"
FOREIGN_KEY = f"""\
    hc_vault:
        - vault_address: https://{FOREIGN_HOST}
          engine_path: transit
          key_name: theirs
          created_at: "2027-01-01T00:00:00Z"
          enc: vault:v1:{"A" * 60}
"""


def with_secrets_agent(repo, *recipients):
    profiles = {path.replace(".sops", ""): "{}" for path in (BASE, ACME, GLOBEX)}
    return repo.write({"schemas/bot.schema.json": SCHEMA} | profiles).allow(*recipients)


def edit(repo, path, old, new):
    text = repo.read(path)
    assert old in text
    repo.write({path: text.replace(old, new, 1).encode()})


def add_metadata(repo, path, lines):
    edit(repo, path, "\nsops:\n", f"\nsops:\n{lines}")


def line_of(repo, path, start):
    return next(line for line in repo.read(path).splitlines(keepends=True) if line.startswith(start))


def sops_decrypt(content, output_type="json"):
    command = [
        "sops",
        "--config",
        os.devnull,
        "decrypt",
        "--input-type",
        "yaml",
        "--output-type",
        output_type,
    ]
    return subprocess.run(command, input=content, capture_output=True)


def plaintext(repo, path):
    """By sops itself, with the key in the environment; None if that does not open the file."""
    done = sops_decrypt((repo.root / path).read_bytes())
    return json.loads(done.stdout) if done.returncode == 0 else None


def encrypt_yaml(repo, path, text):
    """As `sops edit` would save this YAML."""
    command = [
        "sops",
        "--config",
        repo.root / ".sops.yaml",
        "encrypt",
        "--filename-override",
        repo.root / path,
    ]
    repo.write({path: subprocess.run(command, input=text.encode(), capture_output=True, check=True).stdout})


def snapshot(repo):
    return {path: path.read_bytes() for path in repo.root.rglob("*") if path.is_file()}


_WATCHER = """\
#!{python} -S
import os, subprocess, sys

arguments, stdin = sys.argv[1:], sys.stdin.buffer.read()
# `encrypt` is given a file's name only to choose the rule.
names = [] if "encrypt" in arguments else list(filter(os.path.isfile, arguments))
files = lambda: b"".join(open(name, "rb").read() for name in names)
with open({log!r}, "ab") as log:
    log.write(repr(arguments).encode() + repr(dict(os.environ)).encode() + files())
    if {foreign!r} in stdin + files():
        log.write({foreign!r})
        sys.exit(99)
    if {fails_on!r} in arguments:
        sys.stderr.buffer.write(stdin)
        for name in names:
            if "/profiles/" in name:
                open(name, "w").close()
        sys.exit(70)
    status = subprocess.run([{sops!r}, *arguments], input=stdin).returncode
    log.write(files())
sys.exit(status)
"""


def watch_sops(folder, monkeypatch, fails_on=None):
    """Log each call's arguments, environment and files. A call that names FOREIGN_HOST stops here.

    The sops command `fails_on` empties its file, prints its input to standard error, and fails.
    """
    log, program = folder / "sops.log", folder / "bin" / "sops"
    program.parent.mkdir()
    settings = {"log": str(log), "foreign": FOREIGN_HOST.encode(), "fails_on": fails_on}
    program.write_text(_WATCHER.format(python=sys.executable, sops=shutil.which("sops"), **settings))
    program.chmod(0o755)
    log.touch()
    monkeypatch.setenv("PATH", f"{program.parent}{os.pathsep}{os.environ['PATH']}")
    return log
