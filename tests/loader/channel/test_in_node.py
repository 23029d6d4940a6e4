"""What only Node has to get right. The other files here run both loaders."""

import shutil
import subprocess
import threading

import pytest

from helpers.channels import eventually, publish_number
from helpers.typescript import built_package
from helpers.web_server import tls_server
from profile_loader import BundleError, DataError


def start_script(body, *arguments, package=None):
    script = (
        f"const {{ load }} = require(process.argv[1]); (async (address) => {{ {body} }})(process.argv[2])"
    )
    command = ["node", "--expose-gc", "-e", script, package or built_package(), *arguments]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def hold_requests(web):
    arrived, may_answer = threading.Event(), threading.Event()
    web.misbehave(lambda handler: arrived.set() or may_answer.wait(60) and type(handler).serve(handler))
    return arrived, may_answer


def test_neither_the_timer_nor_a_request_that_hangs_keeps_the_process_alive(repo, web):
    publish_number(repo, web.folder, 1)
    body = """
        AbortSignal.timeout = () => new AbortController().signal;
        globalThis.kept = await load(address, { reloadEvery: 0 });
        console.log("loaded");
        process.stdin.resume();
    """
    with start_script(body, f"{web.url}/prod") as process:
        process.stdout.readline()
        arrived, may_answer = hold_requests(web)
        assert arrived.wait(30)
        process.stdin.close()
        assert process.wait(30) == 0
        may_answer.set()


def test_a_process_that_only_waits_for_a_refresh_gets_its_answer(repo, web):
    publish_number(repo, web.folder, 1)
    with start_script("console.log(await (await load(address)).refresh())", f"{web.url}/prod") as process:
        assert process.stdout.read() == "false\n"


@pytest.mark.parametrize("ending", ["profiles.close()", "profiles = null"])
def test_polling_ends_with_the_object(repo, web, ending):
    publish_number(repo, web.folder, 1)
    body = f"""
        const [http, {{ setTimeout: sleep }}] = [require("http"), require("timers/promises")];
        let [requests, get] = [0, http.get];
        http.get = (...given) => ++requests && get(...given);
        let profiles = await load(address, {{ reloadEvery: 0 }});
        const run = await profiles.resolve();
        while (requests < 4) await sleep(20);
        {ending};
        for (let before; before !== requests && requests < 50; await sleep(300)) [before] = [requests, gc()];
        console.log(requests < 50, run.data.n);
    """
    with start_script(body, f"{web.url}/prod") as process:
        assert process.stdout.read() == "true 1\n"


def test_no_run_waits_for_the_network_and_a_run_keeps_its_release(node, repo, web):
    first = publish_number(repo, web.folder, 1)
    profiles = node.load(f"{web.url}/prod", reload_every=0)
    arrived, may_answer = hold_requests(web)
    assert arrived.wait(30)
    checked_at, run = profiles.status.checked_at, profiles.resolve()
    assert profiles.available() and profiles.status.checked_at == checked_at
    second = publish_number(repo, web.folder, 1)
    may_answer.set()
    eventually(lambda: profiles.resolve().record["commit"] == second)
    assert (run.record["serial"], run.record["commit"]) == (1, first)
    assert sum(path.endswith(".gz") for path, _ in web.requests) == 1


def test_a_real_bucket_and_a_rollback(node, repo, bucket, signing_key):
    address, signed = f"{bucket}/two words", ("--sign", signing_key.file)
    publish_number(repo, address, 1, *signed)
    profiles = node.load(f"{address}/prod", trust=signing_key.public)
    assert not profiles.refresh() and profiles.status.error is None
    publish_number(repo, address, 2, *signed)
    assert profiles.refresh() and profiles.resolve().data["n"] == 2
    repo.ok("rollback", address, "--env", "prod", *signed)
    assert profiles.refresh() and (profiles.status.serial, profiles.resolve().data["n"]) == (3, 1)


def test_a_bucket_refuses_a_wrong_key(node, repo, bucket, monkeypatch):
    publish_number(repo, bucket, 1)
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "made-up")
    with pytest.raises(BundleError, match="manifest.json: the server answered 403 Forbidden$"):
        node.load(f"{bucket}/prod")


def test_only_a_bucket_needs_a_library(repo, web, tmp_path, monkeypatch):
    publish_number(repo, web.folder, 1)
    for name, value in (("ENDPOINT_URL", web.url), ("ACCESS_KEY_ID", "x"), ("SECRET_ACCESS_KEY", "x")):
        monkeypatch.setenv(f"AWS_{name}", value)
    body = "console.log((await load(address)).status.serial, await load('s3://bucket/prod').catch(String))"
    alone = shutil.copytree(built_package() / "lib", tmp_path / "alone")
    with start_script(body, f"{web.url}/prod", package=alone) as process:
        assert process.stdout.read().startswith("1 BundleError: a channel in S3 needs the packages @aws-sdk/")


def test_other_clouds_are_refused_with_a_way_round(node):
    for address, way in (("gs://bucket/prod", "as s3://"), ("az://container/prod", "SAS token")):
        with pytest.raises(DataError, match=way):
            node.load(address)


def test_https_needs_a_trusted_certificate_and_does_not_step_down(node, repo, web, tmp_path, monkeypatch):
    publish_number(repo, web.folder, 1)
    with tls_server(web.folder, pem := tmp_path / "server.pem") as server:
        with start_script("console.log(await load(address).catch(String))", f"{server.url}/prod") as process:
            assert "SELF_SIGNED_CERT" in process.stdout.read()
        monkeypatch.setenv("NODE_EXTRA_CA_CERTS", str(pem))
        profiles = node.load(f"{server.url}/prod")
        server.misbehave(lambda handler: handler.answer(302, Location=web.url + handler.path))
        assert not profiles.refresh() and "less safe" in str(profiles.status.error)
