"""Many callers at once, and a sops that is slow or hangs."""

import asyncio
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from helpers.bundles import bundle_path, put_sops_on_path, write_agent
from profile_loader._optional import sops, vault

COMPANIES = [f"c{number}" for number in range(8)]


@pytest.fixture
def sealed(repo, age_key):
    write_agent(repo, {f"companies/{name}/main": {"default": True} for name in COMPANIES})
    repo.allow(age_key.public)
    for name in COMPANIES:
        repo.encrypt(f"profiles/bot/companies/{name}/main.sops.yaml", {"apiKey": name, "_company": name})
    return repo


@pytest.fixture
def gate(sealed, tmp_path, monkeypatch):
    """The first sops hangs until the returned file exists."""
    script = f'mkdir {tmp_path}/first && until [ -e {tmp_path}/go ]; do sleep 0.05; done; exec "$REAL" "$@"'
    put_sops_on_path(tmp_path, monkeypatch, script)
    yield tmp_path / "go"
    (tmp_path / "go").touch()


def allow_at_once(monkeypatch, count):
    monkeypatch.setattr(vault, "AT_ONCE", count)
    monkeypatch.setattr(vault, "_turns", {})


async def hanging(gate, runs):
    tasks = [asyncio.create_task(run.asecret("apiKey")) for run in runs]
    while not (gate.parent / "first").exists():
        await asyncio.sleep(0.01)
    return tasks


def test_those_who_wait_for_a_hung_sops_hold_up_no_other_company(sealed, gate):
    profiles = sealed.load("bot", on_event=lambda event: None)

    async def main():
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(1))
        waiting = await hanging(gate, [profiles.resolve(company="c0")] * 50)
        other = await (await profiles.aresolve(company="c1")).asecret("apiKey")
        gate.touch()
        return other, await asyncio.gather(*waiting)

    assert asyncio.run(main()) == ("c1", ["c0"] * 50)


def test_a_cancelled_caller_fails_no_other(sealed, gate, monkeypatch):
    allow_at_once(monkeypatch, 1)
    profiles = sealed.load("bot")

    async def main():
        tasks = await hanging(gate, [profiles.resolve(company=name) for name in ("c0", "c1", "c0", "c1")])
        tasks[0].cancel()  # Its sops is running, and the next one's is waiting for a turn.
        tasks[1].cancel()
        await asyncio.sleep(0.05)
        gate.touch()
        return await asyncio.gather(*tasks[2:])

    assert asyncio.run(main()) == ["c0", "c1"]


@pytest.mark.parametrize("in_threads", [0, 4, 8])
def test_few_run_at_once_and_the_wait_is_not_their_time(sealed, tmp_path, monkeypatch, in_threads):
    allow_at_once(monkeypatch, 2)
    monkeypatch.setattr(sops, "TIMEOUT_SECONDS", 3.0)
    marks = tmp_path / "marks"
    script = f'printf + >> {marks}; sleep 1; "$REAL" "$@"; printf - >> {marks}'
    put_sops_on_path(tmp_path, monkeypatch, script)
    profiles = sealed.load("bot")
    runs = [profiles.resolve(company=name) for name in COMPANIES]

    async def main():
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(8))
        blocking = [asyncio.to_thread(run.secret, "apiKey") for run in runs[:in_threads]]
        return await asyncio.gather(*blocking, *(run.asecret("apiKey") for run in runs[in_threads:]))

    assert asyncio.run(main()) == COMPANIES
    text = marks.read_text()
    assert max(text.count("+", 0, end) - text.count("-", 0, end) for end in range(len(text))) == 2


def test_ctrl_c_drops_the_files_that_wait_for_a_turn(sealed, gate, tmp_path, monkeypatch):
    sealed.ok("build")
    calls = put_sops_on_path(tmp_path, monkeypatch, 'exec "$REAL" "$@"')
    program = f"""
import asyncio, signal
from profile_loader import load
from profile_loader._optional import vault
signal.signal(signal.SIGINT, signal.default_int_handler)
vault.AT_ONCE, profiles = 1, load({str(bundle_path(sealed))!r})
async def main():
    await asyncio.gather(*(profiles.resolve(company=name).asecret("apiKey") for name in {COMPANIES}))
try:
    asyncio.run(main())
except KeyboardInterrupt:
    open({str(gate)!r}, "w").close()
"""
    with subprocess.Popen([sys.executable, "-c", program]) as process:
        while not (tmp_path / "first").exists() and process.poll() is None:
            time.sleep(0.01)
        os.kill(process.pid, signal.SIGINT)
    assert (process.returncode, calls()) == (0, 1)
