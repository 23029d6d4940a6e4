import gzip
import json

import pytest

from helpers.bundles import bundle_path, write_agent
from helpers.pages import WebClient
from profile_loader import ProfileUnavailable, load

OWN = "companies/globex/main"
LONG = "globex-value " * 30


def settings(active):
    return {"profile-compiler.yaml": {"companies": {"acme": {}, "globex": {"id": "7", "active": active}}}}


@pytest.fixture
def both(repo, age_key):
    fed = {"url": {"integration": "Crm", "field": "Url"}, "pin": {"integration": "Crm", "field": "Pin"}}
    overlay = {"when": "context.x == 'globex-when'", "params": {"seats": 3}}
    profiles = {
        "base": {"default": True, "integrations": fed},
        OWN: {"extends": "base", "default": True, "params": {"tone": LONG}, "overlays": {"o": overlay}},
        "companies/globex/own": {"user": "globex-user", "params": {"tone": "globex-personal"}},
    }
    write_agent(repo, profiles).write(settings(True)).allow(age_key.public)
    for name in ("acme", "globex"):
        record = f"profiles/_integrations/companies/{name}/crm"
        repo.write({f"{record}.yaml": {"fields": {"Url": f"{name}-url"}}})
        repo.encrypt(f"{record}.sops.yaml", {"Pin": "1", "_company": name})
    return repo.encrypt(f"profiles/bot/{OWN}.sops.yaml", {"apiKey": "k", "_company": "globex"})


@pytest.mark.parametrize("flags", [(), ("--company", "globex"), ("--company", "acme"), ("--gzip",)])
def test_only_its_name_and_id_ship(both, flags):
    both.write(settings(False)).ok("build", *flags)
    (path,) = bundle_path(both).parent.glob("bot.*")
    document = json.loads(gzip.decompress(path.read_bytes()) if "--gzip" in flags else path.read_bytes())
    assert "globex" not in json.dumps(document | {"companies": None, "only_company": None})
    assert not document["cel"]
    if "acme" not in flags:
        with pytest.raises(ProfileUnavailable, match="switched off"):
            load(path).resolve(company=7)
    if "globex" not in flags:
        assert load(path).resolve(company="acme").with_secrets() == {"url": "acme-url", "pin": 1}


def test_its_profiles_can_still_be_looked_at(both):
    listed, explained = both.ok("list", "bot", "--format", "json"), both.ok("explain", "bot", OWN)
    both.write(settings(False))
    assert both.ok("list", "bot", "--format", "json") == listed
    assert both.ok("explain", "bot", OWN).splitlines()[:5] == explained.splitlines()[:5]


def test_a_change_to_it_is_still_shown(both):
    both.write(settings(False)).commit("Switch globex off")
    both.write(
        {"profiles/bot/companies/globex/own.yaml": {"user": "globex-user", "params": {"tone": "anew"}}}
    )
    assert "anew" in both.run("diff", "HEAD").output
    pages = WebClient(both).crawl().values()
    assert {page.status for page in pages} == {200}
    assert any("anew" in page.root.text for page in pages)
