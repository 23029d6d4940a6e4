import json
from base64 import b64decode

import pytest

import profile_loader
from helpers.repository import PROJECT, Repo
from profile_loader import BundleError
from profile_loader._optional.channel.store import Folder

VECTORS = json.loads((PROJECT / "loaders" / "channel-vectors.json").read_text())


def served_by(profiles):
    run = profiles.resolve()
    return {"serial": run.record["serial"], "commit": run.record["commit"], "data": run.data}


@pytest.mark.parametrize("case", VECTORS["cases"], ids=lambda case: case["name"])
def test_case(load, case, tmp_path):
    channel = Repo(tmp_path / "prod").write(
        {path: b64decode(text) for path, text in VECTORS["files"].items()}
    )
    trust = [VECTORS["keys"][name] for name in case["options"].get("trust", ())] or None
    profiles = None
    for step in case["steps"]:
        channel.write({"manifest.json": VECTORS["manifests"][step["manifest"]].encode()})
        try:
            profiles = profiles or load(channel.root, **case["options"] | {"trust": trust})
            profiles.refresh()
            error = profiles.status.error
        except BundleError as raised:
            error = raised
        assert (error is not None, profiles and served_by(profiles)) == (step["refused"], step["serves"]), (
            error
        )
        assert "the look failed" not in str(error)


def test_the_cache_file(tmp_path, monkeypatch):
    cache = VECTORS["cache"]
    (tmp_path / cache["file"]).write_bytes(b64decode(cache["content"]))
    # An empty folder stands in for the address, which is never contacted.
    monkeypatch.setattr("profile_loader._optional.channel.Address.open", lambda *_: Folder(str(tmp_path)))
    profiles = profile_loader.load(
        cache["address"], agent=cache["agent"], trust=[VECTORS["keys"]["a"]], cache=tmp_path
    )
    assert served_by(profiles) == cache["expect"]
