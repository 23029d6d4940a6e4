import resource
import shutil
import stat
from contextlib import contextmanager

import pytest

import profile_loader
from helpers.channels import eventually, fleet_of, new_key, publish_number
from helpers.node_loader import NodeProfiles
from profile_loader import BundleError


@pytest.fixture
def cache(tmp_path):
    return tmp_path / "var" / "cache"


@pytest.fixture
def publish(repo, web, signing_key):
    return lambda number: publish_number(repo, web.folder, number, "--sign", signing_key.file)


@pytest.fixture
def start(load, web, signing_key, cache):
    return lambda **options: load(f"{web.url}/prod", trust=[signing_key.public], cache=cache, **options)


def take_down(web):
    web.misbehave(lambda handler: handler.answer(503))


def test_a_process_starts_on_the_last_good_release_while_the_store_is_down(web, publish, start):
    take_down(web)
    with pytest.raises(BundleError, match="answered 503.* does not exist yet"):
        start()
    web.misbehave(None)
    publish(1)
    first, commit = start(), publish(2)
    first.refresh()
    take_down(web)
    second = start(reload_every=0.05)
    assert (second.status.serial, second.status.commit, second.resolve().data["n"]) == (2, commit, 2)
    assert "503" in str(second.status.error)
    web.misbehave(None)
    eventually(lambda: second.status.error is None)
    assert sum(path.endswith(".gz") for path, _ in web.requests) == 2


def test_a_restart_does_not_go_back_and_neither_does_a_slow_neighbour(web, publish, start):
    publish(1)
    slow = start()
    publish(2)
    start()
    shutil.copy(web.folder / "prod/releases/1.json", web.folder / "prod/manifest.json")
    slow.refresh()
    status = start().status
    assert status.serial == 2 and "the manifest is old" in str(status.error)


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: content[:-30],
        lambda content: content[:100] + b"AAAA" + content[104:],
        lambda content: bytes(len(content)),
    ],
)
def test_a_damaged_cache_is_never_served_and_is_mended(web, publish, start, cache, damage):
    publish(1)
    running = start()
    running.refresh()
    (file,) = cache.iterdir()
    good = file.read_bytes()
    for look in (lambda: running.refresh() or running, start):
        file.write_bytes(damage(good))
        profiles = look()
        assert "was damaged, and has been written again" in str(profiles.status.error)
        assert not profiles.refresh() and profiles.status.error is None and file.read_bytes() == good
    file.write_bytes(damage(good))
    take_down(web)
    with pytest.raises(BundleError, match="503.* is of no use"):
        start()


def test_the_cache_is_trusted_no_more_than_the_store(load, repo, web, start, cache):
    publish_number(repo, web.folder, 1)
    load(f"{web.url}/prod", cache=cache)
    take_down(web)
    with pytest.raises(BundleError, match="is of no use: the manifest is not signed"):
        start()


def test_a_process_that_missed_a_rotation_spoils_no_cache(load, repo, web, publish, start, cache, tmp_path):
    new = new_key(tmp_path / "new.pem")
    publish(1)
    behind = start()
    publish_number(repo, web.folder, 2, "--sign", new.file)
    ahead = load(f"{web.url}/prod", trust=[new.public], cache=cache)
    for profiles in (behind, ahead, behind):
        assert not profiles.refresh() and "cache" not in str(profiles.status.error)
    take_down(web)
    assert load(f"{web.url}/prod", trust=[new.public], cache=cache).status.serial == 2
    assert start().status.serial == 1


def test_a_change_of_trust_keeps_the_newest_release(load, repo, web, publish, start, signing_key, cache):
    both = [new_key(repo.root.parent / "new.pem").public, signing_key.public]
    publish(1)
    load(f"{web.url}/prod", trust=both, cache=cache)
    publish(2)
    start()
    take_down(web)
    assert load(f"{web.url}/prod", trust=both, cache=cache).status.serial == 2
    assert len({path.read_bytes() for path in cache.iterdir()}) == 1


def test_companies_behind_one_address_keep_their_own_caches(load, repo, web, cache):
    """A gateway may choose the channel by a header or by the query."""
    for number, company in enumerate(("acme", "globex")):
        shutil.rmtree(web.folder / "prod", ignore_errors=True)
        publish_number(repo, web.folder, number, "--company", company)
        assert load(f"{web.url}/prod", company=company, cache=cache).status.error is None
    take_down(web)
    for number, company in enumerate(("acme", "globex")):
        assert load(f"{web.url}/prod", company=company, cache=cache).resolve().data["n"] == number


def test_a_cache_that_cannot_be_written_holds_no_release_back(publish, start, cache):
    """A file in the folder's place stops root too, which permissions would not."""
    cache.parent.write_text("in the way")
    commits = {1: (publish(1), 1)}
    with fleet_of(start(reload_every=0.05), commits) as fleet:
        fleet.reaches(1, "cannot write the cache")
        commits[2] = publish(2), 2
        fleet.reaches(2, "cannot write the cache")
        cache.parent.unlink()
        fleet.reaches(2)
    assert len(list(cache.glob("*.release"))) == 1


@contextmanager
def no_room(profiles):
    process = profiles.node.process.pid if isinstance(profiles, NodeProfiles) else 0
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.prlimit(process, resource.RLIMIT_FSIZE, (200, limits[1]))
    try:
        yield
    finally:
        resource.prlimit(process, resource.RLIMIT_FSIZE, limits)


def test_a_full_cache_keeps_the_release_that_it_had(publish, start, cache):
    publish(1)
    profiles = start()
    before = {path: path.read_bytes() for path in cache.iterdir()}
    publish(2)
    with no_room(profiles):
        changed = profiles.refresh()
    assert changed and "file too large" in str(profiles.status.error).lower()
    assert {path: path.read_bytes() for path in cache.iterdir()} == before
    assert not profiles.refresh() and profiles.status.error is None
    assert {path: path.read_bytes() for path in cache.iterdir()} != before


@pytest.mark.parametrize("is_particular", [False, True])
def test_both_loaders_share_one_cache(node, repo, web, signing_key, cache, tmp_path, is_particular):
    publish_number(repo, web.folder, 1, "--sign", signing_key.file, "--company", "acme")
    trust = [signing_key.public, new_key(tmp_path / "new.pem").public, signing_key.public]
    options = {"agent": "a"} | ({"company": "acme", "trust": trust} if is_particular else {})
    address, loads = f"{web.url}/prod/?sig=1", (profile_loader.load, node.load)
    for name, load in zip("ab", loads, strict=True):
        load(address, cache=cache / name, **options)
    (one,), (other,) = (cache / "a").iterdir(), (cache / "b").iterdir()
    assert (one.name, one.read_bytes()) == (other.name, other.read_bytes())
    assert stat.S_IMODE(other.stat().st_mode) == 0o600
    take_down(web)
    for name, load in zip("ba", loads, strict=True):
        assert load(address, cache=cache / name, **options).status.serial == 1
