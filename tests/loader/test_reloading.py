import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from helpers.bundles import bundle_path, load_default, logged_errors, replace_file, write_agent
from profile_loader import BundleError, DataError, _bundle, load
from profile_loader._optional import reload


@pytest.fixture
def versions(repo):
    """The bytes of two bundles of one agent. In each, every part of a run names its version."""
    built = {}
    for name in ("one", "two"):
        overlays = {name: {"when": "user == null", "params": {"url": name}}}
        load_default(
            repo,
            {
                "name": name,
                "params": {"tone": name},
                "overlays": overlays,
                "computed": {"region": f"'{name}'"},
            },
        )
        built[name] = bundle_path(repo).read_bytes()
    return built


@pytest.fixture
def path(tmp_path, versions):
    (tmp_path / "served.json").write_bytes(versions["one"])
    return tmp_path / "served.json"


def served(profiles):
    return profiles.resolve().profile.name


def test_a_change_is_seen_after_the_interval_and_without_a_thread(path, versions, monkeypatch):
    threads = threading.active_count()
    never, hourly, always = (load(path, reload_every=seconds) for seconds in (None, 3600, 0))
    replace_file(path, versions["two"])
    assert [served(never), served(hourly), always.available()[0].name] == ["one", "one", "two"]
    monkeypatch.setattr("profile_loader._profiles.monotonic", lambda: reload.monotonic() + 3600)
    assert [served(never), served(hourly), threading.active_count()] == ["one", "two", threads]


def test_rewrites_of_equal_size_within_one_clock_tick_are_seen(path, versions):
    profiles = load(path, reload_every=0)
    for name in ["two", "one"] * 50:
        path.write_bytes(versions[name])
        assert served(profiles) == name


@pytest.mark.parametrize("reload_every", [0, None])
def test_a_file_that_was_touched_but_not_changed_is_not_parsed_again(
    path, versions, monkeypatch, reload_every
):
    profiles, parse, parsed = load(path, reload_every=reload_every), _bundle.parse_document, []
    monkeypatch.setattr(_bundle, "parse_document", lambda *given: parsed.append(given[0]) or parse(*given))
    path.touch()
    assert not profiles.refresh()
    for content in (versions["one"], b"{", versions["one"], versions["two"], versions["two"]):
        replace_file(path, content)
        profiles.refresh()
        assert (profiles.status.error is None) == (content != b"{")
    assert (parsed, served(profiles)) == ([b"{", versions["two"]], "two")


def test_a_swapped_link_is_followed_from_any_working_folder(tmp_path, versions, monkeypatch):
    for name, content in versions.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "bot.json").write_bytes(content)
    (tmp_path / "..data").symlink_to("one")
    (tmp_path / "bot.json").symlink_to("..data/bot.json")
    monkeypatch.chdir(tmp_path)
    profiles = load("bot.json", reload_every=0)
    monkeypatch.chdir("one")
    (tmp_path / "..next").symlink_to("two")
    (tmp_path / "..next").replace(tmp_path / "..data")
    assert served(profiles) == "two"


@pytest.mark.parametrize(
    ("fault", "message"), [("cut", "damaged"), ("gone", "cannot read"), ("other", "another agent")]
)
def test_a_bad_bundle_is_logged_once_and_the_last_good_one_serves(
    repo, path, versions, caplog, fault, message
):
    profiles = load(path, reload_every=0)
    path.unlink()
    if fault == "cut":
        path.write_bytes(versions["two"][:-10])
    elif fault == "other":
        write_agent(repo, {"base": {}}, agent="other").ok("build")
        path.write_text(repo.read("dist/other.json"))
    assert [served(profiles) for _ in range(3)] == ["one"] * 3
    assert isinstance(profiles.reload_error, BundleError) and message in str(profiles.reload_error)
    assert logged_errors(caplog) == [f"{profiles.reload_error}; the last good bundle keeps serving"]
    replace_file(path, versions["two"])
    assert (served(profiles), profiles.reload_error) == ("two", None)


@pytest.mark.parametrize("interval", ["5", -1, float("nan")])
def test_an_interval_that_is_none(path, interval):
    with pytest.raises(DataError, match="reload_every must be"):
        load(path, reload_every=interval)


def test_eight_threads_resolve_through_a_thousand_swaps(path, versions):
    profiles, done = load(path, reload_every=0), threading.Event()
    damaged = [versions["one"][:100], versions["two"].replace(b'"tone":"two"', b'"tone":"bad"'), b""]

    def keep_resolving():
        seen = set()
        while not done.wait(0.002):
            run = profiles.resolve()
            seen.add((run.profile.name, *run.data.values(), *run.record["overlays"]))
        return seen

    with ThreadPoolExecutor(8) as pool:
        readers = [pool.submit(keep_resolving) for _ in range(8)]
        try:
            for content in [*versions.values(), *damaged] * 200:
                replace_file(path, content)
                done.wait(0.001)
        finally:
            done.set()
    assert set().union(*(reader.result() for reader in readers)) == {("one",) * 5, ("two",) * 5}
    replace_file(path, versions["two"])
    assert served(profiles) == "two"


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_worker_forked_during_a_reload_keeps_reloading(path, versions, monkeypatch):
    profiles, read = load(path, reload_every=0), reload.read_content
    reading, finish = threading.Event(), threading.Event()
    monkeypatch.setattr(reload, "read_content", lambda name: reading.set() or (finish.wait() and read(name)))
    replace_file(path, versions["two"])
    with ThreadPoolExecutor(1) as pool:
        pending = pool.submit(served, profiles)
        reading.wait()
        meanwhile = served(profiles)
        if (worker := os.fork()) == 0:
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.alarm(30)
            reload.read_content = read
            try:
                os._exit(0 if served(profiles) == "two" else 1)
            finally:
                os._exit(2)
        finish.set()
    assert (meanwhile, pending.result(), os.waitpid(worker, 0)[1]) == ("one", "two", 0)
