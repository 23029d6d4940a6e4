"""The TypeScript loader in one Node process, with the Python loader's names, so that one test serves both."""

import json
import os
import subprocess
from contextlib import contextmanager
from datetime import datetime
from functools import cached_property
from pathlib import Path

import profile_loader
from helpers.typescript import built_package
from profile_loader._optional.status import Status

# What node_loader.cjs passes to `load`.
APPLICATION = {
    "functions": {"double": lambda scope, of: 2 * of},
    "integrations": lambda company, integration, field: f"{company.id} {integration} {field}",
}


class Node:
    """It starts at the first question, with the environment of that moment."""

    @cached_property
    def process(self):
        command = ["node", Path(__file__).with_suffix(".cjs"), built_package()]
        variables = os.environ | {"AWS_EC2_METADATA_DISABLED": "true"}
        return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=variables)

    def ask(self, name, *arguments, of=None):
        """Reads a member of an object that Node holds, or calls it."""
        question = json.dumps([of or {"$held": 0}, name, _sendable(arguments)])
        self.process.stdin.write(question.encode() + b"\n")
        self.process.stdin.flush()
        answer = json.loads(self.process.stdout.readline(), object_hook=_received)
        if isinstance(answer, Exception):
            raise answer
        return answer

    def load(self, source, **options):
        options = {key.replace("_every", "Every"): value for key, value in options.items()}
        return NodeProfiles(self, self.ask("load", source, options))


@contextmanager
def node_process():
    node = Node()
    try:
        yield node
    finally:
        if process := vars(node).get("process"):
            with process:
                process.kill()


def _sendable(value):
    if isinstance(value, dict):
        return {key: _sendable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_sendable, value))
    if type(value) is int and abs(value) >= 2**53:
        return {"$integer": str(value)}
    return value.held if isinstance(value, Held) else str(value) if isinstance(value, Path) else value


def _received(value):
    if "$error" not in value:
        return value
    return getattr(profile_loader, value["$error"], AssertionError)(value["message"])


class Held:
    def __init__(self, node, held):
        self.node, self.held = node, held

    def ask(self, name, *arguments):
        return self.node.ask(name, *arguments, of=self.held)


class NodeProfiles(Held):
    def resolve(self, profile=None, **options):
        return NodeRun(self.node, self.ask("resolve", profile, options))

    def available(self, **options):
        return self.ask("available", options)

    def refresh(self):
        return self.ask("refresh")

    def close(self):
        self.ask("close")

    @property
    def status(self):
        digest, serial, commit, *times, error = self.ask("status").values()
        return Status(digest, serial, commit, *map(datetime.fromisoformat, times), error)


class NodeRun(Held):
    data = property(lambda self: self.ask("data"))
    record = property(lambda self: self.ask("record"))
    profile = property(lambda self: self.ask("profile"))

    def render(self, name, /, **variables):
        return self.ask("render", name, variables)

    def secret(self, name):
        return self.ask("secret", name)

    def with_secrets(self):
        return self.ask("withSecrets")


class NodeTraffic(Held):
    """Runs that go on in Node, as a member of a fleet."""

    def __init__(self, profiles):
        super().__init__(profiles.node, profiles.node.ask("traffic", profiles))
        self._profiles = profiles

    def status(self):
        status = self._profiles.status
        return status.serial, str(status.error or "")

    def stop(self):
        return set(map(tuple, self.ask(None)))
