"""Whatever the store does, runs in threads and in a forked worker keep getting one whole, good release."""

import gzip
import json
import socket
from base64 import b64decode, b64encode

import pytest

from helpers.channels import commit_number, files_of, fleet_of, new_key, publish_number
from profile_loader import BundleError

TOKEN = "made-up-token-4f9a"
MANIFEST, BUNDLE = "manifest.json", ".gz"


def drops(handler):
    handler.connection.shutdown(socket.SHUT_RDWR)


def hangs(handler):
    handler.server.closing.wait(30)


def drip(handler, start):
    handler.wfile.write(start)
    while not handler.server.closing.wait(0.05):
        handler.wfile.write(b"x")


def drips_headers(handler):
    drip(handler, b"HTTP/1.1 200 OK\r\nX-Slow: ")


def drips_body(handler):
    handler.answer(200, length=500)
    drip(handler, b"")


def echoes(status):
    return lambda handler: handler.answer(status, f"<html>Sign in! {handler.path} {handler.headers}".encode())


def speaks_no_http(handler):
    handler.wfile.write(f"{handler.headers}".replace("\n", " ").encode() + b"\r\n\r\n")


def cuts(handler):
    content = handler.file.read_bytes()
    handler.answer(200, content[:-20], length=len(content))


def never_ends(handler):
    handler.answer(200, length=1 << 40)
    while not handler.server.closing.is_set():
        handler.wfile.write(bytes(1 << 16))


def changes(change):
    return lambda handler: handler.answer(200, change(handler.file.read_bytes()))


def serves(content):
    return changes(lambda _: content)


def altered_bundle(stored):
    return gzip.compress(gzip.decompress(stored).replace(b'"n":', b'"m":'))


def altered_manifest(content):
    envelope = json.loads(content)
    payload = b64decode(envelope["payload"]).replace(b'"serial":', b'"serial":9')
    return json.dumps(envelope | {"payload": b64encode(payload).decode()}).encode()


def unsigned(content):
    return json.dumps(json.loads(content) | {"signatures": []}).encode()


TRANSPORT_FAULTS = [
    (MANIFEST, drops, "cannot read manifest.json"),
    (MANIFEST, hangs, "manifest.json: it timed out"),
    (BUNDLE, hangs, ".gz: it timed out"),
    (MANIFEST, drips_headers, "manifest.json: it timed out"),
    (BUNDLE, drips_body, ".gz: it timed out"),
    (MANIFEST, echoes(500), "answered 500 Internal Server Error"),
    (BUNDLE, echoes(403), "answered 403 Forbidden"),
    (MANIFEST, echoes(200), "a web page, such as a login page"),
    (MANIFEST, speaks_no_http, "cannot read manifest.json"),
    (BUNDLE, cuts, "is cut"),
    (BUNDLE, changes(lambda stored: stored[:-20]), "is cut or altered"),
    (BUNDLE, never_ends, ".gz is too large"),
    (MANIFEST, never_ends, "manifest.json is too large"),
    (BUNDLE, serves(gzip.compress(bytes(1_000_000))), "is cut or altered"),
    (BUNDLE, changes(altered_bundle), "is cut or altered"),
    (MANIFEST, changes(altered_manifest), "no signature of a trusted key"),
    (MANIFEST, changes(unsigned), "is not signed"),
    (BUNDLE, echoes(404), ".gz is missing"),
]


@pytest.fixture(params=["http", "s3"])
def follow(request, load, node, web, signing_key, monkeypatch):
    address, options = "s3://bucket/prod", {"reload_every": 0.05, "trust": [signing_key.public]}
    monkeypatch.setenv("AWS_ENDPOINT_URL", web.url)
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"):
        monkeypatch.setenv(name, TOKEN)
    if request.param == "http":
        address = f"{web.url}/bucket/prod?sig={TOKEN}"
        options["headers"] = {"Authorization": f"Bearer {TOKEN}"}

    def start():
        profiles = load(address, **options)
        # Only now: on a busy machine, a first read that imports its client takes longer than this.
        monkeypatch.setattr("profile_loader._optional.channel.store.TIMEOUT_SECONDS", 0.5)
        if load == node.load:
            node.ask("shortenTimeouts", 20)
        return profiles

    return start


def test_each_fault_of_the_store_shows_and_then_clears(repo, web, signing_key, follow, load, node, caplog):
    commits = {}

    def publish(serial):
        commits[serial] = (
            publish_number(repo, web.folder / "bucket", serial, "--sign", signing_key.file),
            serial,
        )

    publish(1)
    with fleet_of(follow(), commits) as fleet:
        for serial, (suffix, fault, cause) in enumerate(TRANSPORT_FAULTS, start=1):
            web.misbehave(fault, suffix)
            publish(serial + 1)
            assert TOKEN not in str(fleet.reaches(serial, cause))
            web.misbehave(None)
            fleet.reaches(serial + 1)
    logged = str(node.ask("logged")) if load == node.load else caplog.text
    assert "keeps serving" in logged and TOKEN not in logged


def test_a_genuine_manifest_that_is_not_this_channels_newest_is_refused(
    repo, web, signing_key, follow, tmp_path
):
    bucket, signed = web.folder / "bucket", ("--sign", signing_key.file)
    commits = {n: (publish_number(repo, bucket, n, *signed), n) for n in (1, 2)}
    for number in (7, 8, 9):
        commit_number(repo, number)
        repo.ok("publish", tmp_path / "other", "--env", "dev", *signed)
        repo.ok("publish", tmp_path / "other", "--env", "prod", *signed)
        repo.ok("publish", tmp_path / "acme", "--env", "prod", "--company", "acme", *signed)
    publish_number(repo, tmp_path / "foreign", 9, "--sign", new_key(tmp_path / "foreign.pem").file)
    with fleet_of(follow(), commits) as fleet:
        for path, cause in (
            (bucket / "prod/releases/1.json", "the manifest is old: its serial is 1, and 2 is served"),
            (tmp_path / "other/dev" / MANIFEST, "release 3 is for the environment 'dev'"),
            (tmp_path / "acme/prod" / MANIFEST, "is for the company 'acme' alone, not for every company"),
            (tmp_path / "other/prod/releases/2.json", "reuses the serial 2"),
            (tmp_path / "foreign/prod" / MANIFEST, "no signature of a trusted key"),
        ):
            web.misbehave(serves(path.read_bytes()), MANIFEST)
            fleet.reaches(2, cause)
            web.misbehave(None)
            fleet.reaches(2)


def test_a_folder_that_goes_away_or_is_copied_manifest_first(load, repo, tmp_path):
    origin, mirror = tmp_path / "origin", tmp_path / "mirror" / "prod"
    commits = {1: (publish_number(repo, origin, 1), 1)}
    copy = type(repo)(mirror).write
    copy(files_of(origin / "prod"))
    with fleet_of(load(mirror, reload_every=0.05), commits) as fleet:
        mirror.rename(tmp_path / "away")
        fleet.reaches(1, "manifest.json is missing")
        commits[2] = publish_number(repo, origin, 2), 2
        copy({MANIFEST: files_of(origin / "prod")[MANIFEST]})
        fleet.reaches(1, ".gz is missing")
        copy(files_of(origin / "prod"))
        fleet.reaches(2)


def test_a_store_that_refuses_connections(repo, web, follow, signing_key):
    publish_number(repo, web.folder / "bucket", 1, "--sign", signing_key.file)
    profiles = follow()
    profiles.close()
    web.shutdown()
    web.socket.shutdown(socket.SHUT_RDWR)
    assert not profiles.refresh()
    assert "cannot read manifest.json: connection refused" in str(profiles.status.error).lower()
    assert profiles.resolve().data["n"] == 1
    with pytest.raises(BundleError, match="[Cc]onnection refused"):
        follow()
