import asyncio
import threading

import pytest

from helpers.bundles import MARKER, load_default, put_sops_on_path, write_agent
from profile_loader import ComputedError, IntegrationError
from profile_loader._optional import reload

SETTINGS = {"external_integrations": {"Crm": {"public": ["Url"]}}}
PROFILE = {
    "integrations": {
        "url": {"integration": "Crm", "field": "Url"},
        "apiKey": {"integration": "Crm", "field": "Key"},
    },
    "computed": {"seats": {"function": "count"}},
}


async def lookup(company, integration, field):
    await asyncio.sleep(0)
    return f"{company}-{field}"


class Count:
    async def __call__(self, scope):
        return 3


def use(profiles):
    async def resolve_and_read():
        run = await profiles.aresolve(company="acme")
        return run.data, await run.asecret("apiKey")

    return asyncio.run(asyncio.wait_for(resolve_and_read(), 30))


def test_async_callables_are_awaited(repo):
    events = []

    async def keep(event):
        events.append(event["event"])

    options = {"integrations": lookup, "functions": {"count": Count()}, "on_event": keep}
    assert use(load_default(repo, PROFILE, settings=SETTINGS, **options)) == (
        {"url": "acme-Url", "seats": 3},
        "acme-Key",
    )
    assert events == ["run"]


@pytest.mark.filterwarnings("error")
def test_blocking_methods_say_that_a_callable_is_async(repo):
    profiles = load_default(
        repo, PROFILE, settings=SETTINGS, integrations=lookup, functions={"count": Count()}
    )
    with pytest.raises(IntegrationError, match=r"use aresolve\(\)"):
        profiles.resolve(company="acme")
    with pytest.raises(ComputedError, match=r"use aresolve\(\)"):
        profiles.resolve(data={"url": "given"})


def test_everything_that_blocks_runs_off_the_loop(repo, monkeypatch):
    threads = []

    def noting(call):
        return lambda *arguments: threads.append(threading.current_thread()) or call(*arguments)

    options = {"integrations": noting(lambda *_: "x"), "functions": {"count": noting(lambda _: 3)}}
    profiles = load_default(repo, PROFILE, settings=SETTINGS, on_event=noting(len), reload_every=0, **options)
    write_agent(repo, {"other": {}}).ok("build")
    monkeypatch.setattr(reload, "parse_bundle", noting(reload.parse_bundle))
    assert use(profiles) == ({"url": "x", "seats": 3}, "x")
    assert len(threads) == 5 and threading.current_thread() not in threads


def test_the_loop_turns_while_sops_runs(repo, age_key, tmp_path, monkeypatch):
    repo.allow(age_key.public).encrypt("profiles/bot/base.sops.yaml", {"apiKey": MARKER})
    run = load_default(repo, {}).resolve()
    gate = tmp_path / "gate"
    calls = put_sops_on_path(
        tmp_path, monkeypatch, f'until [ -e "{gate}" ]; do sleep 0.01; done; exec "$REAL" "$@"'
    )

    async def open_gate():
        while not calls():
            await asyncio.sleep(0.01)
        gate.touch()

    async def both():
        return await asyncio.gather(run.asecret("apiKey"), open_gate())

    assert asyncio.run(both())[0] == MARKER


def test_errors_arrive_alike_from_threads_and_coroutines(repo):
    async def refuse(*_):
        raise OSError

    for failing, name in ((refuse, "OSError"), (lambda *_: next(iter(())), "StopIteration")):
        with pytest.raises(IntegrationError, match=f"it raised {name}"):
            use(load_default(repo, PROFILE, settings=SETTINGS, integrations=failing))
