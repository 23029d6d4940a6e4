"""Repositories that publish, keys that sign, and runs that go on meanwhile."""

import multiprocessing
import threading
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat, PublicFormat

from helpers.node_loader import NodeProfiles, NodeTraffic

NUMBER = {"type": "integer"}


class Key(NamedTuple):
    file: Path
    public: str


def new_key(path):
    key = Ed25519PrivateKey.generate()
    path.write_bytes(key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()))
    return Key(path, key.public_key().public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo).decode())


def commit_number(repo, number):
    """Commits the agent `a`, whose two values are both this number."""
    sources = {
        "profile-compiler.yaml": {"environments": ["dev", "prod"], "companies": {"acme": {}, "globex": {}}},
        "schemas/a.schema.json": {"properties": {"n": NUMBER, "twin": NUMBER}},
        "profiles/a/base.yaml": {"default": True, "params": {"n": number, "twin": number}},
    }
    return repo.write(sources).commit(f"Serve {number}")


def publish_number(repo, destination, number, *options):
    commit = commit_number(repo, number)
    repo.ok("publish", destination, "--env", "prod", *options)
    return commit


def files_of(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*.json*")}


def eventually(probe, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := probe()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return result


class Traffic:
    """Runs in threads. `seen` has each (serial, commit, values) that one got, or what it raised."""

    def __init__(self, profiles, threads):
        self.profiles, self.seen, self._stop = profiles, set(), threading.Event()
        self._threads = [threading.Thread(target=self._run, daemon=True) for _ in range(threads)]
        for thread in self._threads:
            thread.start()

    def _run(self):
        newest = 0
        while not self._stop.wait(0.002):
            try:
                run = self.profiles.resolve()
                assert run.record["serial"] >= newest, "a run went back"
                newest = run.record["serial"]
                self.seen.add((newest, run.record["commit"], run.data["n"], run.data["twin"]))
            except Exception as error:
                self.seen.add(repr(error))

    def status(self):
        status = self.profiles.status
        return status.serial, str(status.error or "")

    def stop(self):
        self._stop.set()
        for thread in self._threads:
            thread.join()
        return self.seen


def _work(profiles, pipe):
    traffic = Traffic(profiles, threads=2)
    while (question := pipe.recv()) != "stop":
        pipe.send(getattr(traffic, question)())
    pipe.send(traffic.stop())


class ForkedTraffic:
    def __init__(self, profiles):
        self._pipe, far_end = multiprocessing.Pipe()
        self._process = multiprocessing.get_context("fork").Process(target=_work, args=(profiles, far_end))
        self._process.start()

    def _ask(self, question):
        self._pipe.send(question)
        assert self._pipe.poll(30), "the worker hangs"
        return self._pipe.recv()

    def status(self):
        return self._ask("status")

    def stop(self):
        try:
            return self._ask("stop")
        finally:
            self._process.kill()
            self._process.join()


class Fleet:
    """Threads in this process, and in a worker that was forked from it while they ran; or runs in Node."""

    def __init__(self, profiles):
        if isinstance(profiles, NodeProfiles):
            self.members = [NodeTraffic(profiles)]
        else:
            self.members = [Traffic(profiles, threads=3), ForkedTraffic(profiles)]
        self.seen = set()

    def reaches(self, serial, error=""):
        """Waits until all serve that release, with an error that says this, or with none."""

        def is_there(member):
            served, said = member.status()
            return served == serial and (error in said if error else not said) and (served, said)

        try:
            return [eventually(lambda member=member: is_there(member))[1] for member in self.members]
        except AssertionError:
            raise AssertionError([member.status() for member in self.members]) from None


@contextmanager
def fleet_of(profiles, commits):
    """`commits` gives each serial's commit and number. No run may fail, or get anything else."""
    fleet = Fleet(profiles)
    try:
        yield fleet
    finally:
        seen = set().union(*(member.stop() for member in fleet.members))
        profiles.close()
    assert seen and seen <= {(serial, commit, n, n) for serial, (commit, n) in commits.items()}
