import errno
import json
import os
import shutil

import pytest

from helpers.records import sibling_repo, snapshot
from profile_compiler.packs.address import redact, without_credentials

LOCK, FOLDER = "profile-compiler.lock", "profiles/_packs/law"
EU = "extends: _shared/base\nparams:\n  days: 30\n  foreign: 1\n"


@pytest.fixture
def upstream(repo):
    source = sibling_repo(repo, "upstream")
    source.write({"profiles/_shared/eu.yaml": EU, "profiles/_shared/base.yaml": "params: {gdpr: true}\n"})
    source.commit()
    return source


@pytest.fixture
def consumer(repo):
    schema = {"properties": {"days": {"type": "integer"}, "gdpr": {"type": "boolean"}}}
    return repo.write({"schemas/bot.schema.json": schema, "profiles/bot/europe.yaml": ""})


@pytest.fixture
def vendored(consumer, upstream):
    consumer.ok("pack", "add", "law", upstream.root.as_uri())
    return consumer.write({"profiles/bot/europe.yaml": "extends: _packs/law/eu"})


def locked(repo, name="law"):
    return json.loads(repo.read(LOCK))["packs"][name]


def set_days(upstream, days):
    return upstream.write({"profiles/_shared/eu.yaml": EU.replace("30", str(days))}).commit()


def days(repo):
    return repo.load("bot").resolve("europe").data["days"]


def failing(repo, *arguments, status=1):
    before = snapshot(repo)
    result = repo.run("pack", *arguments)
    assert (result.exit_code, snapshot(repo)) == (status, before), result.output
    return result.output


def test_a_pack_is_copied_locked_and_built_offline(vendored, upstream):
    entry = locked(vendored)
    assert (entry["url"], entry["ref"]) == (upstream.root.as_uri(), None)
    assert (entry["commit"], list(entry["files"])) == (
        upstream.git("rev-parse", "HEAD"),
        ["base.yaml", "eu.yaml"],
    )
    shutil.rmtree(upstream.root)
    assert vendored.diagnostics() == []
    assert vendored.load("bot").resolve("europe").data == {"gdpr": True, "days": 30}


def test_what_is_private_or_not_a_profile_stays_behind(consumer, upstream):
    left = {
        "eu.sops.yaml": "secrets",
        "eu.prod.sops.yml": "secrets",
        "renamed.yaml": "secrets",
        "companies/acme/brand.yaml": "in a company's folder",
        "x/Companies/acme/brand.yaml": "in a company's folder",
        "theirs.yaml": "belongs to a company",
        "mine.yaml": "belongs to a user",
        "link.yaml": "a symbolic link",
        "module": "a submodule",
        "install.sh": "not a profile",
        ".env": "not a profile",
        ".gitattributes": "not a profile",
        "eu.test.yaml": "not a profile",
        "aux.yaml": "a name that not every system can hold",
        "a\\..\\b.yaml": "a name that not every system can hold",
    }
    contents = dict.fromkeys([*(left.keys() - {"link.yaml", "module"}), "LICENSE", "deep/er.yml"], "")
    contents |= {"renamed.yaml": "sops: {}", "theirs.yaml": "company: acme", "mine.yaml": "user: u-1"}
    upstream.write({f"profiles/_shared/{name}": text for name, text in contents.items()})
    (upstream.root / "profiles/_shared/link.yaml").symlink_to("eu.yaml")
    commit = upstream.commit()
    upstream.git("update-index", "--add", "--cacheinfo", f"160000,{commit},profiles/_shared/module")
    upstream.git("commit", "--message", "Add a submodule")
    assert consumer.json("pack", "add", "law", upstream.root)["packs"][0]["skipped"] == left
    copied = {path for path, content in snapshot(consumer).items() if FOLDER in path and content is not False}
    assert copied == {f"{FOLDER}/{name}" for name in ("base.yaml", "eu.yaml", "LICENSE", "deep/er.yml")}
    assert "no profile that can be" in failing(
        consumer, "add", "b", upstream.root, "--path", "profiles/_shared/companies/acme"
    )


def test_no_hook_or_filter_runs(consumer, upstream, tmp_path):
    upstream.write({".gitattributes": "* filter=mark"}).commit()
    marker, hooks = tmp_path / "ran", sibling_repo(consumer, "hooks")
    for name in ("post-checkout", "reference-transaction"):
        hooks.write({name: f"#!/bin/sh\ntouch {marker}\n"})
        (hooks.root / name).chmod(0o755)
    upstream.git("config", "--global", "core.hooksPath", str(hooks.root))
    upstream.git("config", "--global", "filter.mark.smudge", f"touch {marker}; cat")
    consumer.ok("pack", "add", "law", upstream.root, "--ref", upstream.git("rev-parse", "HEAD"))
    assert not marker.exists()
    upstream.git("clone", "--quiet", ".", str(tmp_path / "clone"))
    assert marker.exists()


@pytest.mark.parametrize(
    ("change", "file", "deed"),
    [
        ({"eu.yaml": EU + "# mine\n"}, "eu.yaml", "edited in"),
        ({"new/extra.yaml": ""}, "new/extra.yaml", "added to"),
        ({"notes.txt": ""}, "notes.txt", "added to"),
        ({"base.yaml": None}, "base.yaml", "removed from"),
    ],
)
def test_a_changed_file_fails_the_build_until_an_update_restores_it(vendored, change, file, deed):
    vendored.write({f"{FOLDER}/{name}": text for name, text in change.items()})
    assert vendored.run("build").exit_code == 1
    (found,) = [found for found in vendored.diagnostics() if found["code"] == "pack-modified"]
    assert found["file"] == f"{FOLDER}/{file}" and deed in found["message"]
    assert (f"discarded the local changes in {FOLDER}/{file}" in vendored.ok("pack", "update")) == (
        deed != "removed from"
    )
    assert vendored.diagnostics() == []


def test_crlf_line_ends_and_litter_are_no_edit(vendored):
    for path in (LOCK, f"{FOLDER}/eu.yaml"):
        vendored.write({path: vendored.read(path).replace("\n", "\r\n").encode()})
    assert vendored.write({f"{FOLDER}/.DS_Store": b"\0"}).diagnostics() == []


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text[:50],
        lambda text: "",
        lambda text: "<<<<<<< ours\n" + text,
        lambda text: text.replace('"format": 1', '"format": 2'),
        lambda text: text.replace('"law"', '"../law"'),
        lambda text: text.replace('"eu.yaml": "sha256:', '"eu.yaml": "sha256:0'),
    ],
)
def test_a_damaged_lock_fails_the_build_and_is_not_rewritten(vendored, damage):
    vendored.write({LOCK: damage(vendored.read(LOCK))})
    assert [(found["file"], found["severity"]) for found in vendored.diagnostics()] == [(LOCK, "error")]
    assert LOCK in failing(vendored, "update")


def test_a_folder_that_no_lock_names_is_a_warning_and_is_left_alone(vendored, upstream):
    vendored.write({LOCK: None})
    assert [(found["code"], found["severity"]) for found in vendored.diagnostics()] == [
        ("unlocked-pack", "warning")
    ]
    assert days(vendored) == 30
    assert "there already" in failing(vendored, "add", "LAW", upstream.root)
    assert "has no pack `law`" in failing(vendored, "remove", "law")


def test_update_shows_the_resolved_diff(vendored, upstream):
    commit = set_days(upstream, 14)
    before = snapshot(vendored)
    preview = vendored.ok("pack", "update", "--dry-run")
    assert all(word in preview for word in ("europe", "days", "30", "14")) and snapshot(vendored) == before
    report = vendored.json("pack", "update", "law")
    assert report["packs"][0]["after"]["commit"] == locked(vendored)["commit"] == commit
    assert "europe" in json.dumps(report["diff"]) and days(vendored) == 14
    assert vendored.ok("pack", "update") == f"law is up to date at {commit[:12]}\n"


def test_update_follows_renames(vendored, upstream):
    upstream.write({"profiles/_shared/old/x.yaml": ""}).commit()
    vendored.ok("pack", "update")
    upstream.write({"profiles/_shared/old/x.yaml": None, "profiles/_shared/X.yaml": ""}).commit()
    vendored.ok("pack", "update")
    assert sorted(path.name for path in (vendored.root / FOLDER).iterdir()) == [
        "X.yaml",
        "base.yaml",
        "eu.yaml",
    ]


def test_an_update_that_breaks_a_profile_needs_force(vendored, upstream):
    set_days(upstream, "soon")
    assert f"{FOLDER}/eu.yaml:3" in failing(vendored, "update")
    vendored.ok("pack", "update", "--force")
    assert vendored.codes() == ["invalid-value"]


def test_a_failed_write_puts_removed_files_back(vendored, upstream, monkeypatch):
    def replace(source, target, replace=os.replace):
        if target.name == "profile-compiler.lock":
            raise PermissionError(errno.EPERM, "Operation not permitted")
        replace(source, target)

    upstream.write({"profiles/_shared/base.yaml": None, "profiles/_shared/eu.yaml": ""}).commit()
    monkeypatch.setattr(os, "replace", replace)
    failing(vendored, "update", status=2)


def test_refs(vendored, upstream):
    first = upstream.git("rev-parse", "HEAD")
    upstream.git("tag", "--annotate", "v1", "--message", "One")
    set_days(upstream, 20)
    upstream.git("branch", "stable")
    set_days(upstream, 10)
    for ref, expected in (("v1", 30), ("stable", 20), (first, 30), ("HEAD", 10), (first[:8], 30)):
        vendored.ok("pack", "update", "law", "--ref", ref)
        vendored.ok("pack", "update")
        assert days(vendored) == expected
    assert locked(vendored)["commit"] == first
    assert "did you mean `stable`?" in failing(vendored, "update", "--ref", "stabel")
    assert "no branch, tag or commit" in failing(vendored, "update", "--ref", "0" * 40)
    upstream.git("tag", "stable")
    assert "both a tag and a branch" in failing(vendored, "update", "--ref", "stable")


@pytest.mark.parametrize("path", ["team", "./team/profiles/_shared/"])
def test_path_names_the_folder_or_what_holds_it(consumer, path):
    source = sibling_repo(consumer, "mono").write({"team/profiles/_shared/a.yaml": ""})
    source.git("init", "--quiet", "--object-format=sha256")
    source.commit()
    assert "try --path team" in failing(consumer, "add", "law", source.root)
    consumer.ok("pack", "add", "law", source.root, "--path", path)
    assert list(locked(consumer)["files"]) == ["a.yaml"]


def test_a_relative_url_is_locked_from_the_root(consumer, upstream):
    consumer.ok("-C", consumer.root / "profiles", "pack", "add", "law", "../../upstream")
    assert locked(consumer)["url"] == "../upstream"
    assert "up to date" in consumer.ok("-C", consumer.root / "profiles/bot", "pack", "update")


def test_remove(vendored, upstream):
    assert "unknown-parent" in failing(vendored, "remove", "law")
    vendored.write({"profiles/bot/europe.yaml": ""}).ok("pack", "add", "other", upstream.root)
    assert "name it" in failing(vendored, "update", "--ref", "main")
    vendored.ok("pack", "remove", "law")
    assert vendored.diagnostics() == [] and not (vendored.root / FOLDER).exists()
    vendored.ok("pack", "remove", "other")
    assert not any("_packs" in path or path == LOCK for path in snapshot(vendored))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["../up", "."], "a pack's name"),
        (["Law", "."], "there is a pack `law` already"),
        (["--", "b", "--version"], "start with `-`"),
        (["b", "ext::true"], "run programs"),
        (["b", "helper://x"], "run programs"),
        (["b", ".", "--ref=--all"], "not the name of a branch"),
        (["b", ".", "--ref", "main:other"], "not the name of a branch"),
        (["b", ".", "--path", "../x"], "not a folder inside"),
    ],
)
def test_bad_arguments(vendored, arguments, cause):
    assert cause in failing(vendored, "add", *arguments)


def test_the_lock_files_url_is_checked_too(vendored, upstream):
    vendored.write({LOCK: vendored.read(LOCK).replace(upstream.root.as_uri(), "ext::true")})
    assert "run programs" in failing(vendored, "update")


def test_nothing_is_written_through_a_link(consumer, upstream):
    outside = sibling_repo(consumer, "outside")
    (consumer.root / "profiles/_packs").symlink_to(outside.root)
    assert "symbolic link" in failing(consumer, "add", "law", upstream.root, "--force")
    assert snapshot(outside) == {}


def test_a_repository_that_is_missing_or_empty(consumer):
    assert "cannot fetch" in failing(consumer, "add", "law", "../nowhere", status=2)
    sibling_repo(consumer, "empty").git("init", "--quiet")
    assert "no commits" in failing(consumer, "add", "law", "../empty")


def test_gits_variables_for_hooks_do_not_redirect_the_fetch(consumer, upstream, monkeypatch):
    consumer.commit()
    objects = consumer.git("count-objects")
    monkeypatch.setenv("GIT_DIR", str(consumer.root / ".git"))
    monkeypatch.setenv("GIT_OBJECT_DIRECTORY", str(consumer.root / ".git/objects"))
    consumer.ok("pack", "add", "law", upstream.root)
    assert consumer.git("count-objects") == objects


def test_credentials_reach_neither_the_lock_nor_the_output(consumer, upstream, monkeypatch):
    # Git rewrites this URL to a folder, and may use no transport but that one.
    prefix = "https://bot:t0ken@git.example.invalid/"
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file")
    upstream.git("config", "--global", f"url.{upstream.root.parent}/.insteadOf", prefix)
    output = consumer.ok("pack", "add", "law", f"{prefix}upstream", "--format", "json")
    assert locked(consumer)["url"] == "https://git.example.invalid/upstream"
    assert "t0ken" not in output + failing(consumer, "add", "b", f"{prefix}nowhere?key=t0ken", status=2)


@pytest.mark.parametrize(
    ("url", "kept"),
    [
        ("https://t0ken@host/r.git", "https://host/r.git"),
        ("https://u:p@t0ken@host/r", "https://host/r"),
        ("https://u:p/t0ken@host/r", "https://host/r"),
        ("https://u:p#t0ken@host/r", "https://host/r"),
        ("https://host/r?private_token=t0ken", "https://host/r"),
        ("https://host:8443/@scope/r", "https://host:8443/@scope/r"),
        ("ssh://git:t0ken@host:22/r", "ssh://git@host:22/r"),
        ("git:t0ken@host:org/r", "git@host:org/r"),
        ("git@host:org/r", "git@host:org/r"),
        ("../a@b", "../a@b"),
    ],
)
def test_urls_lose_their_credentials(url, kept):
    assert without_credentials(url) == kept
    assert "t0ken" not in redact(f"unable to access '{url}'", url)


def test_a_packs_for_is_read_against_the_settings_here(vendored, upstream):
    aimed = {"labels": {"region": ["eu", "uk"]}, "env": ["prod", "canary"]}
    upstream.write({"profiles/_shared/eu.yaml": {"overlays": {"eu": {"for": aimed, "params": {"days": 7}}}}})
    upstream.commit()
    vendored.write({"profile-compiler.yaml": "environments: [prod]"})
    assert "no company has the label `region`" in vendored.run("pack", "update").output
    companies = {"acme": {"labels": {"region": "eu"}}, "globex": {}}
    vendored.write({"profile-compiler.yaml": {"environments": ["prod"], "companies": companies}})
    assert "changes values for 1 company: acme" in vendored.ok("pack", "update")
    vendored.ok("validate", "--strict")
    profiles = vendored.load("bot", "prod")
    assert [profiles.resolve("europe", company=name).data.get("days") for name in companies] == [7, None]
