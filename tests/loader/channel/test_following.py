import asyncio
import gc
import gzip
import pickle
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from helpers.channels import publish_number
from helpers.web_server import tls_server, web_server
from profile_loader import BundleError, DataError, load
from profile_loader._optional.channel.address import Address
from profile_loader._optional.channel.polling import pause_after

HEADERS = {"Authorization": "Bearer made-up"}


def threads():
    return {thread for thread in threading.enumerate() if thread.name == "profile-loader"}


def test_a_run_keeps_its_release_and_names_it(repo, web):
    first = publish_number(repo, web.folder, 1)
    profiles = load(f"{web.url}/prod/")
    run, before = profiles.resolve(), profiles.status
    second = publish_number(repo, web.folder, 1)
    assert profiles.refresh()
    for each, release in ((run, (1, first)), (pickle.loads(pickle.dumps(profiles.resolve())), (2, second))):
        assert (each.record["serial"], each.record["commit"]) == release
    assert profiles.status.digest == before.digest and profiles.status.loaded_at > before.loaded_at
    assert "serial" not in repo.load("a", "prod").resolve().record


def test_an_unchanged_channel_costs_one_request_without_a_body(load, repo, web):
    publish_number(repo, web.folder, 1)
    profiles = load(f"{web.url}/prod")
    before = profiles.status
    assert not profiles.refresh()
    assert web.statuses == [200, 200, 304]
    assert profiles.status.checked_at > before.checked_at and profiles.status.loaded_at == before.loaded_at


def test_no_run_waits_for_the_network(repo, web):
    publish_number(repo, web.folder, 1)
    profiles, arrived, may_answer = (
        load(f"{web.url}/prod", reload_every=0),
        threading.Event(),
        threading.Event(),
    )
    web.misbehave(lambda handler: arrived.set() or may_answer.wait(30))
    assert arrived.wait(30)
    checked_at = profiles.status.checked_at
    assert profiles.resolve().data == asyncio.run(profiles.aresolve()).data and profiles.available()
    profiles.close()
    assert profiles.status.checked_at == checked_at
    may_answer.set()


@pytest.mark.parametrize("ending", ["close", "drop"])
def test_polling_and_its_helper_end_with_the_object(repo, bucket, ending):
    publish_number(repo, bucket, 1)
    before = threads()
    profiles = load(f"{bucket}/prod", reload_every=3600)
    (thread,), helper = threads() - before, profiles._source._store._helper._process
    run = profiles.resolve()
    if ending == "close":
        profiles.close()
        profiles.resolve()
    else:
        del profiles
        gc.collect()
    thread.join(30)
    assert not threads() - before and helper.poll() is not None and run.data["n"] == 1


def test_a_helper_that_was_killed_is_replaced(repo, bucket):
    publish_number(repo, bucket, 1)
    profiles = load(f"{bucket}/prod")
    profiles._source._store._helper._process.kill()
    publish_number(repo, bucket, 2)
    assert not profiles.refresh() and "the helper process has ended" in str(profiles.status.error)
    assert profiles.refresh()


def test_a_worker_that_was_forked_in_c_polls_after_its_first_run(repo, tmp_path):
    publish_number(repo, tmp_path, 1)
    script = """
import ctypes, os, sys, time
from profile_loader import load
profiles = load(sys.argv[1], reload_every=0.2)
time.sleep(0.02)
if ctypes.PyDLL(None).fork() == 0:
    start = profiles.status.checked_at
    profiles.resolve()
    deadline = time.time() + 30
    while profiles.status.checked_at == start and time.time() < deadline:
        time.sleep(0.02)
    os._exit(profiles.status.checked_at == start)
sys.exit(os.wait()[1] != 0)
"""
    subprocess.run([sys.executable, "-c", script, tmp_path / "prod"], check=True, timeout=60)


def test_pauses_are_spread_and_back_off_within_a_minute():
    for failures, interval, longest in ((0, 30, 30), (1, 5, 10), (9, 5, 40), (9, 30, 60), (9, 600, 600)):
        pauses = {pause_after(failures, interval) for _ in range(20)}
        assert len(pauses) > 1 and all(0.8 * longest <= pause <= longest for pause in pauses)


def redirect(target):
    return lambda handler: handler.answer(302, Location=target + handler.path.removeprefix("/moved"))


def test_headers_follow_a_redirect_only_within_their_host(load, repo, web):
    publish_number(repo, web.folder, 1)
    with web_server(web.folder) as other:
        for server, target in ((web, ""), (other, other.url)):
            web.misbehave(
                lambda handler, target=target: (
                    redirect(target) if "moved" in handler.path else type(handler).serve
                )(handler)
            )
            assert load(f"{web.url}/moved/prod", headers=HEADERS).status.serial == 1
            assert ("Bearer made-up" in server.requests[-1][1].values()) == (server is web)


def test_a_redirect_in_circles_or_to_a_file_is_refused(load, repo, web):
    publish_number(repo, web.folder, 1)
    for target, cause in (("", "redirects too often"), (web.folder.as_uri(), "less safe")):
        web.misbehave(redirect(target))
        with pytest.raises(BundleError, match=cause):
            load(f"{web.url}/prod")


def test_https_needs_a_trusted_certificate_and_does_not_step_down(repo, web, tmp_path, monkeypatch):
    publish_number(repo, web.folder, 1)
    with tls_server(web.folder, pem := tmp_path / "server.pem") as server:
        with pytest.raises(BundleError, match="certificate verify failed"):
            load(f"{server.url}/prod")
        monkeypatch.setenv("SSL_CERT_FILE", str(pem))
        profiles = load(f"{server.url}/prod")
        server.misbehave(redirect(web.url))
        assert not profiles.refresh() and "less safe" in str(profiles.status.error)


def test_a_cdn_may_unzip_a_bundle(load, repo, web):
    publish_number(repo, web.folder, 1)
    web.misbehave(lambda handler: handler.answer(200, gzip.decompress(handler.file.read_bytes())), ".gz")
    assert load(f"{web.url}/prod").resolve().data["n"] == 1


def test_plain_http_needs_trust_except_on_loopback(web, monkeypatch):
    for host, is_exposed in (("localhost", False), ("[::1]:80", False), ("127.0.0.1.example", True)):
        assert Address.parse(f"HTTP://{host}/prod").is_exposed == is_exposed
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://{host}")
        assert Address.parse("s3://bucket/prod").is_exposed == is_exposed
    assert not Address.parse("https://cdn.example/prod").is_exposed
    monkeypatch.setattr("profile_loader._optional.channel.store.is_loopback", lambda url: False)
    with pytest.raises(BundleError, match="use HTTPS, or pass trust="):
        load(f"{web.url}/prod")
    assert web.requests == []


def test_the_address_names_the_environment_unless_env_does(load, repo, tmp_path):
    publish_number(repo, tmp_path, 1)
    channel = (tmp_path / "prod").rename(tmp_path / "dev")
    for env, cause in ((None, "pass `?env"), ("dev", "not for the environment 'dev'")):
        with pytest.raises(BundleError, match=cause):
            load(channel, env=env)
    assert load(channel, env="prod").status.serial == 1


def test_wrong_arguments_are_refused_without_being_shown(load, repo, web, signing_key):
    publish_number(repo, web.folder, 1)
    repo.ok("build")
    private, address = signing_key.file.read_text(), f"{web.url}/prod"
    for source, options, cause in (
        (address, {"trust": []}, "trust is empty"),
        (address, {"trust": [""]}, "public Ed25519 key"),
        (address, {"trust": [private]}, "public Ed25519 key"),
        (address, {"trust": [None]}, "public Ed25519 key"),
        (address, {"trust": Path(web.folder, "none.pem")}, "cannot read the public key|must be a public"),
        (address, {"headers": {"Authorization": "made-up\nX: y"}}, "one line of ASCII"),
        (address.replace("//", "//user:made-up@"), {}, "holds a login"),
        (web.folder / "prod", {"headers": HEADERS}, "only for a channel at an HTTP address"),
        (repo.root / "dist/prod/a.json", {"trust": [signing_key.public]}, "is a plain file"),
        ((repo.root / "dist/prod/a.json").as_uri(), {}, "is a plain file; load it by its path"),
    ):
        with pytest.raises(DataError, match=cause) as raised:
            load(source, **options)
        assert "made-up" not in str(raised.value) and private.splitlines()[1] not in str(raised.value)
    assert web.requests == []


def test_a_login_in_an_address_that_lacks_a_slash_is_not_shown(load, web):
    with pytest.raises(BundleError, match="an address starts with its scheme") as raised:
        load(web.url.replace("http://", "http:/user:made-up@"))
    assert "made-up" not in str(raised.value)


@pytest.mark.parametrize("start", ["http:/", "", "//"])
@pytest.mark.parametrize("options", [{}, {"cache": "cache"}])
def test_a_mistyped_address_is_not_shown_as_a_path(load, web, start, options):
    with pytest.raises(BundleError, match="an address starts with its scheme") as raised:
        load(web.url.replace("http://", start) + "/prod?sig=made-up", **options)
    assert "made-up" not in str(raised.value)


def test_an_address_without_its_environment_gets_a_hint(load, repo, web):
    publish_number(repo, web.folder, 1)
    with pytest.raises(BundleError, match="is missing .a channel is DEST/ENV"):
        load(web.url, env="prod")


def test_a_trusted_key_can_have_any_line_ends(load, repo, web, signing_key):
    publish_number(repo, web.folder, 1, "--sign", signing_key.file)
    for end in ("\r\n", "\r", " ", "\n  ", ""):
        assert (
            load(f"{web.url}/prod", trust="\ufeff" + signing_key.public.replace("\n", end)).status.serial == 1
        )


def test_space_around_an_address_is_dropped(load, repo, web):
    publish_number(repo, web.folder, 1)
    assert load(f" {web.url}/prod\n", headers=None).status.serial == 1


def test_folders_and_http_need_no_library(repo, web, signing_key, monkeypatch):
    publish_number(repo, web.folder, 1)
    script = """
import sys
from profile_loader import BundleError, load
print(load(sys.argv[1]).status.serial, load(sys.argv[2]).status.serial)
for source, trust in ((sys.argv[1], [sys.argv[3]]), ("s3://bucket/prod", None)):
    try:
        load(source, trust=trust)
    except BundleError as error:
        print(str(error).split()[-1])
"""
    monkeypatch.setenv("PYTHONPATH", str(Path(sys.modules["profile_loader"].__file__).parent.parent))
    for name, value in (("ENDPOINT_URL", web.url), ("ACCESS_KEY_ID", "x"), ("SECRET_ACCESS_KEY", "x")):
        monkeypatch.setenv(f"AWS_{name}", value)
    command = [sys.executable, "-S", "-c", script, web.folder / "prod", f"{web.url}/prod", signing_key.public]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert printed.split() == ["1", "1", "profile-loader[signed]", "profile-loader[stores]"]
