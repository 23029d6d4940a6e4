import json
import subprocess

import pytest

from helpers.channels import commit_number, files_of, new_key, publish_number
from helpers.repository import Repo
from profile_loader import BundleError, load

PROD = ("--env", "prod")


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "channel"


@pytest.fixture(params=["folder", "bucket"])
def destination(request):
    return request.getfixturevalue(request.param)


def refused(repo, *arguments, status=1):
    result = repo.run(*arguments)
    assert result.exit_code == status, result.output
    return result.stderr


def served(destination, **options):
    profiles = load(f"{destination}/prod", **options)
    profiles.close()
    return profiles.status.serial, profiles.resolve().data["n"]


def test_publish_list_and_roll_back(repo, destination, signing_key, tmp_path):
    signed = ("--sign", signing_key.file)
    commits = [publish_number(repo, destination, number, *signed) for number in (10, 20, 30)]
    assert served(destination, trust=signing_key.public) == (3, 30)
    assert "release 3 is live already" in repo.ok("publish", destination, *PROD, *signed)
    anywhere = Repo(tmp_path / "no-repository")
    for expected in ((4, 20), (5, 10)):
        anywhere.ok("rollback", destination, *PROD, *signed)
        assert served(destination, trust=signing_key.public) == expected
    assert "no earlier release" in refused(anywhere, "rollback", destination, *PROD, *signed)
    assert anywhere.json("rollback", destination, *PROD, *signed, "--to", 3)["serial"] == 6
    assert not anywhere.json("rollback", destination, *PROD, *signed, "--to", 3)["changed"]
    assert "has no release 9" in refused(anywhere, "rollback", destination, *PROD, *signed, "--to", 9)
    listed = anywhere.json("releases", destination, *PROD)["releases"]
    assert [(each["serial"], commits.index(each["commit"]), each["restores"]) for each in listed] == [
        *((6, 2, 3), (5, 0, 1), (4, 1, 2)),
        *((3, 2, None), (2, 1, None), (1, 0, None)),
    ]
    assert [each["live"] for each in listed] == [True, *[False] * 5]
    assert len(anywhere.ok("releases", destination, *PROD, "-n", 2).splitlines()) == 3


def test_a_bucket_can_be_read_through_a_web_server(repo, bucket, s3):
    address = bucket.replace("s3:/", s3.web)
    publish_number(repo, bucket, 1)
    profiles = load(f"{address}/prod")
    assert not profiles.refresh() and profiles.status.error is None
    publish_number(repo, bucket, 2)
    assert profiles.refresh() and profiles.resolve().data["n"] == 2
    assert len(repo.json("releases", address, *PROD)["releases"]) == 2
    assert "can only be read" in refused(repo, "publish", address, *PROD)


def test_a_bucket_that_refuses_says_why_without_the_credentials(repo, bucket, monkeypatch, s3):
    commit_number(repo, 1)
    assert "404 NoSuchBucket" in refused(repo, "releases", "s3://other/profiles", *PROD, status=2)
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "made-up-and-wrong")
    said = refused(repo, "publish", bucket, *PROD, status=2)
    assert "403 SignatureDoesNotMatch" in said
    assert "made-up" not in said and s3.variables["AWS_ACCESS_KEY_ID"] not in said
    monkeypatch.setenv("AWS_SESSION_TOKEN", "made-up\n")
    assert "such as a line end" in refused(repo, "publish", bucket, *PROD, status=2)
    with pytest.raises(BundleError, match="such as a line end"):
        served(bucket)


def test_a_channel_serves_the_bytes_of_a_build_of_its_commit(example, folder):
    commit = example.commit()
    example.ok("publish", folder, *PROD)
    built = example.load("marketing", "prod")
    example.write({"profiles/marketing/base.yaml": "not: [valid"})
    example.ok("build", "--rev", commit, "--out", "again")
    assert files_of(example.root / "again") == files_of(example.root / "dist")
    profiles = load(folder / "prod", agent="marketing")
    assert profiles.status.digest == built.status.digest
    assert profiles.resolve().secret("mailerApiKey") == built.resolve().secret("mailerApiKey")
    with pytest.raises(BundleError, match="needs agent=; it has: marketing, reports, sales"):
        load(folder / "prod")


def test_what_is_live_is_not_written_again_but_a_damaged_bundle_is(repo, folder):
    publish_number(repo, folder, 1)
    before, times = files_of(folder), [path.stat().st_mtime_ns for path in folder.rglob("*")]
    assert not repo.json("publish", folder, *PROD)["changed"]
    assert times == [path.stat().st_mtime_ns for path in folder.rglob("*")]
    next(folder.rglob("*.gz")).write_bytes(b"damaged")
    repo.ok("publish", folder, *PROD)
    assert files_of(folder) == before


def test_rollback_passes_over_releases_that_served_the_same(repo, folder):
    for number in (1, 2, 2, 2):
        publish_number(repo, folder, number)
    repo.ok("rollback", folder, *PROD)
    assert served(folder) == (5, 1)
    publish_number(repo, folder, 1)
    assert "no earlier release" in refused(repo, "rollback", folder, *PROD)


def test_without_environments_the_destination_is_the_channel(repo):
    repo.write({"schemas/a.schema.yaml": "", "profiles/a/base.yaml": "default: true"}).commit()
    repo.ok("publish", "out")
    assert load((repo.root / "out").as_uri()).status.serial == 1
    assert "no environment `prod`" in refused(repo, "publish", "out", *PROD)


@pytest.mark.parametrize(
    "change",
    [
        {"profiles/a/new.yaml": "{}"},
        {"profiles/a/base.yaml": None},
        {"prompts/p.md": "Hi"},
        {".sops.yaml": ""},
    ],
)
def test_uncommitted_sources_are_refused(tmp_path, folder, change):
    Repo(tmp_path / "top").commit()
    repo = Repo(tmp_path / "top" / "inner")
    commit_number(repo, 1)
    repo.write({"notes.txt": "no source"} | change)
    said = refused(repo, "publish", folder, *PROD)
    assert said.endswith(f"not committed: inner/{next(iter(change))}\n") and not folder.exists()
    repo.ok("publish", folder, *PROD, "--rev", "HEAD")


def test_nothing_is_published_that_is_invalid_or_for_no_environment(repo, folder):
    commit_number(repo, 1)
    assert "--env: dev, prod" in refused(repo, "publish", folder)
    assert "DEST is empty" in refused(repo, "publish", "", *PROD)
    assert "a channel is a folder" in refused(repo, "publish", "ftp://127.0.0.1/x", *PROD)
    commit_number(repo, "text")
    assert "invalid-value" in refused(repo, "publish", folder, *PROD)
    assert "nothing has been published" in refused(repo, "rollback", folder, *PROD)
    assert not folder.exists()


def test_a_commit_that_is_or_may_be_older_than_the_live_one_needs_force(repo, folder, tmp_path):
    publish_number(repo, folder, 1)
    repo.git("clone", "--quiet", ".", tmp_path / "stale")
    publish_number(repo, folder, 2)
    assert "is older than the live commit" in refused(repo, "publish", folder, *PROD, "--rev", "HEAD~")
    assert "which this clone lacks" in refused(Repo(tmp_path / "stale"), "publish", folder, *PROD)
    commit_number(repo, 3)
    repo.git("clone", "--quiet", "--depth=1", repo.root.as_uri(), tmp_path / "shallow")
    assert "fetch-depth: 0" in refused(Repo(tmp_path / "shallow"), "publish", folder, *PROD, status=2)
    repo.ok("publish", folder, *PROD, "--rev", "HEAD~2", "--force")
    assert served(folder) == (3, 1)


@pytest.mark.parametrize("address", ["s3:/bucket/profiles", "S3:bucket"])
def test_a_mistyped_bucket_does_not_become_a_folder(repo, address):
    commit_number(repo, 1)
    result = repo.run("publish", address, "--env", "prod")
    assert result.exit_code != 0 and "an address starts with its scheme" in result.output
    assert list(repo.root.rglob("manifest.json")) == []


def test_a_companys_channel_is_its_own(repo, folder):
    publish_number(repo, folder, 1, "--company", "acme")
    assert served(folder, company="acme") == (1, 1)
    with pytest.raises(BundleError, match="for the company 'acme' alone, not for the company 'globex'"):
        served(folder, company="globex")
    for others in ((), ("--company", "globex", "--force")):
        assert "publish to another address" in refused(repo, "publish", folder, *PROD, *others)


@pytest.mark.parametrize("loss", ["removed", "damaged", "set back"])
def test_the_serial_grows_past_a_manifest_that_was_lost(repo, folder, loss):
    for number in (1, 2, 3):
        publish_number(repo, folder, number)
    profiles, channel = load(folder / "prod"), Repo(folder / "prod")
    old = channel.read("releases/1.json")
    channel.write({"manifest.json": {"removed": None, "damaged": "{", "set back": old}[loss]})
    if loss == "damaged":
        assert "`publish --force` replaces it" in refused(repo, "publish", folder, *PROD, status=2)
    publish_number(repo, folder, 4, *["--force"] * (loss == "damaged"))
    assert profiles.refresh() and profiles.status.serial == 4
    assert [each["serial"] for each in repo.json("releases", folder, *PROD)["releases"]] == [4, 2, 1]


def test_keys_can_be_rotated(repo, folder, signing_key, tmp_path, monkeypatch):
    old, new = signing_key, new_key(tmp_path / "new.pem")
    publish_number(repo, folder, 1, "--sign", old.file)
    assert "is signed" in refused(repo, "publish", folder, *PROD)
    repo.ok("publish", folder, *PROD, "--sign", old.file, "--sign", new.file)
    assert served(folder, trust=[old.public]) == served(folder, trust=[new.public]) == (2, 1)
    monkeypatch.setenv("PROFILE_COMPILER_SIGNING_KEY", new.file.read_text().replace("\n", "\r\n"))
    publish_number(repo, folder, 2)
    assert served(folder, trust=old.public + new.public) == (3, 2)
    assert "--trust" in refused(repo, "rollback", folder, *PROD, "--to", 1)
    (tmp_path / "old.pub").write_text(old.public, encoding="utf-8-sig")
    repo.ok("rollback", folder, *PROD, "--to", 1, "--trust", tmp_path / "old.pub")
    assert served(folder, trust=[new.public]) == (4, 1)


def test_rollback_signs_nothing_that_was_planted_or_is_incomplete(repo, folder, signing_key, tmp_path):
    signed = ("--sign", signing_key.file)
    for number in (1, 2):
        publish_number(repo, folder, number, *signed)
    publish_number(repo, tmp_path / "unsigned", 666)
    repo.ok("publish", tmp_path / "unsigned", "--env", "dev", *signed)
    archive, live = folder / "prod/releases/1.json", (folder / "prod/manifest.json").read_bytes()
    for bundle in folder.rglob("*.gz"):
        bundle.unlink()
    assert "is missing or damaged" in refused(repo, "rollback", folder, *PROD, *signed, status=2)
    for env, cause in (("prod", "no signature of your key"), ("dev", "not for every company in dev")):
        archive.write_bytes((tmp_path / "unsigned" / env / "manifest.json").read_bytes())
        assert cause in refused(repo, "rollback", folder, *PROD, *signed)
    assert (folder / "prod/manifest.json").read_bytes() == live


def openssl(*arguments):
    return subprocess.run(["openssl", *arguments], capture_output=True, text=True, check=True).stdout


def test_a_key_that_cannot_sign_is_explained_and_never_shown(repo, folder, signing_key, monkeypatch):
    commit_number(repo, 1)
    private = signing_key.file.read_text()
    for text, cause in (
        ("", "is empty"),
        (json.dumps(private), "is damaged"),
        (private.splitlines()[1], "holds no key in PEM"),
        (signing_key.public, "is a public key"),
        (openssl("genpkey", "-algorithm", "ed448"), "is something else"),
        (openssl("genpkey", "-algorithm", "ed25519", "-aes256", "-pass", "pass:made-up"), "has a passphrase"),
    ):
        monkeypatch.setenv("PROFILE_COMPILER_SIGNING_KEY", text)
        said = refused(repo, "publish", folder, *PROD)
        assert cause in said and private.splitlines()[1] not in said
    said = refused(repo, "publish", folder, *PROD, f"--sign={private}")
    assert "--sign takes a file" in said and private.splitlines()[1] not in said
    assert not folder.exists()
