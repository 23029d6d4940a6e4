"""Scratch profiles repositories for tests."""

import json
import re
import shutil
import subprocess
from pathlib import Path
from textwrap import dedent
from typing import NamedTuple

from click.testing import CliRunner

from profile_compiler.cli.main import main
from profile_loader import load

PROJECT = Path(__file__).resolve().parents[2]
EXAMPLE_SOURCES = ("profiles", "schemas", "prompts", "profile-compiler.yaml", ".sops.yaml")


class AgeKey(NamedTuple):
    public: str
    private: str


def new_age_key():
    text = subprocess.run(["age-keygen"], capture_output=True, text=True, check=True).stdout
    return AgeKey(re.search(r"age1\w+", text)[0], re.search(r"AGE-SECRET-KEY-\w+", text)[0])


class Repo:
    def __init__(self, root):
        self.root = root
        root.mkdir(parents=True, exist_ok=True)

    def write(self, files):
        """Text is dedented, bytes are kept, a dict becomes JSON (which is YAML too), None deletes."""
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                path.unlink()
            elif isinstance(content, bytes):
                path.write_bytes(content)
            elif isinstance(content, str):
                path.write_text(dedent(content).removeprefix("\n"), encoding="utf-8")
            else:
                path.write_text(json.dumps(content, indent=2, ensure_ascii=False), encoding="utf-8")
        return self

    def read(self, name):
        return (self.root / name).read_text(encoding="utf-8")

    def copy_example(self):
        for name in EXAMPLE_SOURCES:
            (shutil.copytree if (PROJECT / name).is_dir() else shutil.copy)(PROJECT / name, self.root / name)
        return self

    def allow(self, *recipients):
        """Write a .sops.yaml that encrypts every file to these public keys."""
        return self.write({".sops.yaml": {"creation_rules": [{"age": ",".join(recipients)}]}})

    def encrypt(self, name, entries):
        """Write a secrets file with sops itself, by the repository's .sops.yaml."""
        command = ["sops", "--config", self.root / ".sops.yaml", "encrypt", "--filename-override"]
        command += [self.root / name, "--input-type", "json", "--output-type", "yaml"]
        done = subprocess.run(command, input=json.dumps(entries).encode(), capture_output=True, check=True)
        return self.write({name: done.stdout})

    def run(self, *arguments, input=None):
        """Run a command in this process. The result has exit_code, stdout, stderr and output (both)."""
        arguments = ["-C", str(self.root), *map(str, arguments)]
        return CliRunner().invoke(main, arguments, input=input, catch_exceptions=False)

    def ok(self, *arguments, input=None):
        result = self.run(*arguments, input=input)
        assert result.exit_code == 0, result.output
        return result.stdout

    def json(self, *arguments):
        return json.loads(self.run(*arguments, "--format", "json").stdout)

    def diagnostics(self):
        return self.json("validate")["diagnostics"]

    def codes(self):
        return [diagnostic["code"] for diagnostic in self.diagnostics()]

    def load(self, agent, env=None, **options):
        """Build, and load one agent's bundle."""
        self.ok("build")
        return load(self.root / "dist" / (env or "") / f"{agent}.json", env=env, **options)

    def git(self, *arguments):
        done = subprocess.run(["git", *arguments], cwd=self.root, capture_output=True, text=True, check=True)
        return done.stdout.strip()

    def commit(self, message="Change"):
        if not any((folder / ".git").exists() for folder in (self.root, self.root.parent)):
            self.git("init", "--quiet", "--initial-branch=main")
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", message)
        return self.git("rev-parse", "HEAD")
