import asyncio
import copy
import json
import logging
import os
import pickle
import shutil
import signal
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from helpers.bundles import MARKER, all_text_of, bundle_path, put_sops_on_path, with_fresh_digest, write_agent
from helpers.repository import new_age_key
from profile_loader import SecretError
from profile_loader._optional import sops as sops_module

ACME_FILE = "profiles/bot/companies/acme/main.sops.yaml"


@pytest.fixture
def sealed(repo, age_key):
    write_agent(repo, {"companies/acme/main": {"default": True, "params": {"tone": "calm"}}})
    return repo.allow(age_key.public).encrypt(
        ACME_FILE, {"apiKey": MARKER, "pin": "1234", "_company": "acme"}
    )


@pytest.fixture
def run(sealed):
    return sealed.load("bot").resolve(company="acme")


@pytest.fixture
def sops(tmp_path, monkeypatch):
    return lambda script='exec "$REAL" "$@"': put_sops_on_path(tmp_path, monkeypatch, script)


def refusal(run, message, name="apiKey"):
    with pytest.raises(SecretError, match=message) as caught:
        run.secret(name)
    assert MARKER not in all_text_of(caught.value)
    return caught.value


def test_a_file_is_decrypted_once_on_first_use(sealed, sops):
    calls = sops()
    profiles = sealed.load("bot")
    run = profiles.resolve(company="acme")
    assert (run.data, calls()) == ({"tone": "calm"}, 0)
    assert run.secret("pin") == 1234
    assert profiles.resolve(company="acme").with_secrets() == {"tone": "calm", "apiKey": MARKER, "pin": 1234}
    assert (run.data, calls()) == ({"tone": "calm"}, 1)


def test_names_that_are_no_secrets(run):
    refusal(run, "its secrets are: apiKey, pin", "apikey")
    refusal(run, r"it is in run\.data", "tone")
    refusal(run, "no secret '_company'", "_company")


def test_stand_ins_need_no_sops_and_give_no_one_a_secret_they_lack(sealed, sops):
    calls = sops()
    profiles = sealed.load("bot", secrets={"apiKey": "laptop", "pin": "7"})
    assert profiles.resolve(company="acme").with_secrets() == {"tone": "calm", "apiKey": "laptop", "pin": 7}
    assert (profiles.resolve(company="globex").with_secrets(), calls()) == ({}, 0)


def test_the_callers_secret_wins_unless_the_profile_is_preferred(sealed):
    profiles = sealed.load("bot")
    for prefer, expected in (("data", "own"), ("profile", MARKER)):
        assert (
            profiles.resolve(company="acme", data={"apiKey": "own"}, prefer=prefer).secret("apiKey")
            == expected
        )


def test_many_first_uses_start_one_sops(sealed, sops):
    calls = sops('sleep 0.2; exec "$REAL" "$@"')
    profiles, together = sealed.load("bot"), Barrier(16)

    def use(_):
        together.wait()
        return profiles.resolve(company="acme").secret("apiKey")

    with ThreadPoolExecutor(16) as pool:
        assert (list(pool.map(use, range(16))), calls()) == ([MARKER] * 16, 1)


def test_many_async_first_uses_start_one_sops(run, sops):
    calls = sops('sleep 0.2; exec "$REAL" "$@"')

    async def use_all():
        return await asyncio.gather(*(run.asecret("apiKey") for _ in range(100)))

    assert (asyncio.run(use_all()), calls()) == ([MARKER] * 100, 1)


def test_a_failure_is_not_cached(run, age_key, monkeypatch):
    monkeypatch.setenv("SOPS_AGE_KEY", new_age_key().private)
    refusal(run, f"no key here opens {ACME_FILE}; set SOPS_AGE_KEY_FILE")
    monkeypatch.setenv("SOPS_AGE_KEY", age_key.private)
    assert run.secret("apiKey") == MARKER


def test_a_missing_sops(run, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    refusal(run, "not on PATH; install sops")


def test_a_file_that_lost_a_line_is_damaged(sealed):
    kept = [line for line in sealed.read(ACME_FILE).splitlines(keepends=True) if not line.startswith("pin:")]
    refusal(sealed.write({ACME_FILE: "".join(kept)}).load("bot").resolve(company="acme"), "is damaged")


def test_a_broken_sops_config_in_the_working_folder_does_no_harm(run, tmp_path, monkeypatch):
    (tmp_path / ".sops.yaml").write_text("creation_rules: [")
    monkeypatch.chdir(tmp_path)
    assert run.secret("apiKey") == MARKER


def test_a_value_of_the_wrong_type_shows_neither_itself_nor_its_file(sealed):
    sealed.encrypt(ACME_FILE, {"apiKey": MARKER, "pin": MARKER, "_company": "acme"})
    error = refusal(sealed.load("bot").resolve(company="acme"), "'pin' is not of type integer", "pin")
    frames = traceback.TracebackException.from_exception(error, capture_locals=True)
    assert MARKER not in "".join(frames.format())


def test_a_file_copied_to_another_company_is_refused_even_once_it_is_open(sealed):
    shutil.copytree(
        sealed.root / "profiles/bot/companies/acme", sealed.root / "profiles/bot/companies/globex"
    )
    profiles = sealed.load("bot")
    assert profiles.resolve(company="acme").secret("apiKey") == MARKER
    refusal(profiles.resolve(company="globex"), "belongs to the company 'globex', but its _company entry")


@pytest.mark.parametrize("owner", ["globex", None])
def test_the_owner_is_checked_again_when_a_reload_changes_it(sealed, owner):
    profiles = sealed.load("bot", reload_every=0)
    assert profiles.resolve(company="acme").secret("apiKey") == MARKER
    document = json.loads(bundle_path(sealed).read_text())
    for file in document["secret_files"].values():
        file["company"] = owner
    bundle_path(sealed).write_bytes(with_fresh_digest(document))
    refusal(profiles.resolve(company="acme"), "its _company entry says otherwise")


def test_a_reload_decrypts_only_a_changed_file(sealed, sops):
    calls = sops()
    profiles = sealed.load("bot", reload_every=0)
    old = profiles.resolve(company="acme")
    old.secret("apiKey")
    write_agent(sealed, {"other": {}}).ok("build")
    assert (profiles.resolve(company="acme").secret("apiKey"), calls()) == (MARKER, 1)
    sealed.encrypt(ACME_FILE, {"apiKey": "rotated", "_company": "acme"}).ok("build")
    assert (profiles.resolve(company="acme").secret("apiKey"), old.secret("apiKey")) == ("rotated", MARKER)


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ('"$REAL" "$@" >&2; exit 1', "sops failed"),
        ('"$REAL" "$@" >&2; exit 2', "sops failed"),
        ('"$REAL" "$@" >&2; exit 51', "is damaged.*drops its other secrets"),
        ('"$REAL" "$@" >&2; exit 128', "no key here"),
        ('"$REAL" "$@"; kill -KILL $$', r"sops failed on .* \(exit -9\)"),
        ('"$REAL" "$@"; echo trailing', "sops failed"),
        ('"$REAL" "$@"; printf "\\377"', "sops failed"),
        ("exit 0", "sops failed"),
    ],
)
def test_a_faulty_sops_shows_nothing(run, sops, capfd, script, message):
    sops(script)
    refusal(run, message)
    assert MARKER not in "".join(capfd.readouterr())


def test_a_hanging_sops_is_ended_with_its_children(run, sops, tmp_path, monkeypatch):
    monkeypatch.setattr(sops_module, "TIMEOUT_SECONDS", 1.0)
    os.mkfifo(tmp_path / "alive")
    with open(os.open(tmp_path / "alive", os.O_RDONLY | os.O_NONBLOCK), "rb") as alive:
        sops(f'exec 3> "{tmp_path}/alive"; "$REAL" "$@"; sleep 600 & wait')
        refusal(run, "did not answer within 1 seconds")
        os.set_blocking(alive.fileno(), True)
        assert alive.read() == b""  # Returns only when no process has it open.


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_worker_forked_during_a_decryption_does_its_own(run, sops):
    calls = sops('sleep 0.5; exec "$REAL" "$@"')
    with ThreadPoolExecutor(1) as pool:
        pending = pool.submit(run.secret, "apiKey")
        while not calls():
            time.sleep(0.01)
        time.sleep(0.1)
        if (worker := os.fork()) == 0:
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.alarm(30)
            try:
                os._exit(0 if run.secret("apiKey") == MARKER else 1)
            finally:
                os._exit(2)
        assert (os.waitpid(worker, 0)[1], pending.result()) == (0, MARKER)


@pytest.mark.parametrize("route", ["file", "caller", "stand-in"])
def test_no_repr_pickle_record_or_log_holds_a_secret(sealed, caplog, route):
    caplog.set_level(logging.DEBUG)
    events = []
    stand_ins = {"apiKey": MARKER} if route == "stand-in" else None
    profiles = sealed.load("bot", on_event=events.append, secrets=stand_ins)
    run = profiles.resolve(company="acme", data={"apiKey": MARKER} if route == "caller" else None)
    assert run.secret("apiKey") == MARKER
    shown = [profiles, run, run.data, run.profile, run.record, events, caplog.text, pickle.dumps(run)]
    assert MARKER not in repr(shown) + bundle_path(sealed).read_text()
    with pytest.raises(TypeError, match="cannot be pickled"):
        pickle.dumps(profiles)


def test_a_copy_keeps_its_secrets_and_a_pickle_keeps_the_rest(run):
    assert copy.deepcopy(run).secret("apiKey") == copy.copy(run).secret("apiKey") == MARKER
    thawed = copy.deepcopy(pickle.loads(pickle.dumps(run)))
    assert (thawed.id, thawed.data, thawed.profile, thawed.record) == (
        run.id,
        run.data,
        run.profile,
        run.record,
    )
    refusal(thawed, "was pickled")
