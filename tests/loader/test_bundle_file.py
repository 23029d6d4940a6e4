import gzip
import json
import random
import re
import subprocess
import sys
from hashlib import sha256

import pytest
from jsonschema import Draft202012Validator

from helpers.bundles import bundle_path, load_default, with_fresh_digest
from helpers.repository import PROJECT
from profile_loader import BundleError, _format, load

FROZEN = PROJECT / "tests" / "loader" / "format-1.bundle.json"
VALUES = {
    "tone": 'é "\n 😀',
    "budget": 1.0,
    "channels": [-0.0, 1e16, 1e22, 1.5e-7, 2**53, 0.1],
    "url": "1e+3",
}


@pytest.fixture
def path(repo):
    load_default(repo, {"params": VALUES})
    return bundle_path(repo)


def whole_as_integer(text):
    return int(float(text)) if float(text).is_integer() and abs(float(text)) < 1e21 else float(text)


def reversed_keys(pairs):
    return dict(reversed(pairs))


@pytest.mark.parametrize(
    "rewrite",
    [
        lambda text: json.dumps(json.loads(text), indent=2, sort_keys=True).encode(),
        lambda text: json.dumps(json.loads(text, object_pairs_hook=reversed_keys)).encode(),
        lambda text: json.dumps(json.loads(text, parse_float=whole_as_integer)).encode(),
        lambda text: json.dumps(json.loads(text, parse_int=float)).encode(),
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: gzip.compress(text.encode()),
    ],
    ids=["indented", "reordered", "1.0 as 1", "1 as 1.0", "BOM and CRLF", "UTF-16", "gzip"],
)
def test_reformatting_does_no_damage(path, rewrite):
    path.write_bytes(rewrite(path.read_text(encoding="utf-8")))
    assert load(path).resolve().data == VALUES


def test_a_bundle_built_with_gzip(repo, path):
    repo.ok("build", "--gzip")
    assert load(path.with_suffix(".json.gz")).resolve().data == VALUES


def test_the_compilers_own_bytes_are_not_encoded_again(repo, monkeypatch):
    load_default(repo, {"params": {"budget": 2.0, "tone": "é"}})
    monkeypatch.setattr(_format, "canonical", None)
    assert load(bundle_path(repo)).resolve().data == {"budget": 2.0, "tone": "é"}


def test_text_that_looks_like_a_whole_number_is_text(repo):
    assert (
        load_default(repo, {"params": {"budget": 2.0, "tone": "v3.0, v4, v5"}}).resolve().data["budget"] == 2
    )
    load_default(repo, {"params": {"budget": 2.0, "tone": "v3, v4"}})
    bundle_path(repo).write_text(bundle_path(repo).read_text().replace("v3,", "v3.0,"))
    with pytest.raises(BundleError, match="does not match its digest"):
        load(bundle_path(repo))


def test_the_digest_is_as_documented(path):
    document = json.loads(path.read_bytes(), parse_float=whole_as_integer)
    digest = document.pop("digest")
    text = json.dumps(document, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    assert digest == f"sha256:{sha256(text.encode()).hexdigest()}"


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda content: b"", "not whole JSON"),
        (lambda content: content[:-10], "not whole JSON"),
        (lambda content: gzip.compress(content)[:-10], "not whole JSON"),
        (lambda content: b"[" * 100_000, "not whole JSON"),
        (lambda content: b"[]", "is not a profile bundle"),
        (lambda content: b'{"type": "object"}', "is not a profile bundle"),
        (lambda content: content.replace(b'"base"', b'"bass"'), "does not match its digest"),
        (lambda content: with_fresh_digest(json.loads(content) | {"format": 3}), "upgrade profile-loader"),
        (lambda content: with_fresh_digest(json.loads(content) | {"profiles": [1]}), "shape of its format"),
    ],
)
def test_a_bad_file_says_what_is_wrong(path, spoil, message):
    path.write_bytes(spoil(path.read_bytes()))
    with pytest.raises(BundleError, match=message):
        load(path)


def test_a_path_that_is_no_file(tmp_path):
    for path in (tmp_path / "none.json", tmp_path):
        with pytest.raises(BundleError, match=re.escape(f"cannot read the bundle {path}")):
            load(path)


def test_another_environments_bundle_is_refused(repo, path):
    with pytest.raises(BundleError, match="built for no environment, not for 'prod'"):
        load(path, env="prod")
    repo.write({"profile-compiler.yaml": "environments: [dev, prod]"}).ok("build")
    with pytest.raises(BundleError, match="built for 'dev', not for 'prod'"):
        load(repo.root / "dist/dev/bot.json", env="prod")


def mutate(content, chance):
    start = chance.randrange(len(content))
    end = start + chance.choice([0, 1, 1, 2, 40])
    pieces = [
        b"",
        chance.randbytes(1),
        content[start:end] * 2,
        b"null",
        b"NaN",
        b".0",
        b"\\ud800",
        b"9" * 5000,
        b"\n",
    ]
    return content[:start] + chance.choice(pieces) + content[end:]


@pytest.mark.parametrize(("pack", "unpack"), [(bytes, bytes), (gzip.compress, gzip.decompress)])
def test_a_mutated_bundle_is_refused_unless_it_means_the_same(tmp_path, pack, unpack):
    original, chance, refused = pack(FROZEN.read_bytes()), random.Random(1), 0
    for _ in range(1500):
        content = mutate(original, chance)
        (tmp_path / "bundle").write_bytes(content)
        try:
            load(tmp_path / "bundle")
        except BundleError:
            refused += 1
        else:
            assert json.loads(unpack(content)) == json.loads(unpack(original))
    assert refused > 1000


def test_the_examples_bundles_and_the_frozen_ones_fit_the_published_schema(example):
    schema = json.loads((PROJECT / "docs" / "bundle.schema.json").read_bytes())
    Draft202012Validator.check_schema(schema)
    validator = Draft202012Validator(schema)
    example.ok("build")
    built = list((example.root / "dist").glob("*/*.json"))
    assert len(built) >= 6
    vectors = json.loads((PROJECT / "loaders" / "vectors.json").read_bytes())
    for document in [*(json.loads(path.read_bytes()) for path in [*built, FROZEN]), vectors["bundle"]]:
        validator.validate(document)
        assert not validator.is_valid(document | {"profiles": [document["profiles"][0] | {"slugs": ""}]})


def run_python(script, *arguments, flags=()):
    command = [sys.executable, *flags, "-c", script, *arguments]
    return subprocess.run(command, capture_output=True, text=True, cwd=PROJECT / "loaders" / "python")


def test_a_plain_run_imports_next_to_nothing(path):
    script = """
import json, os, sys
before = set(sys.modules)
from profile_loader import load
load(sys.argv[1]).resolve(user="u-1", company="acme").data
print(*(name for name in set(sys.modules) - before if not name.startswith("_")))
"""
    done = run_python(script, path, flags=["-S"])
    assert done.returncode == 0, done.stderr
    imported = done.stdout.split()
    assert {name for name in imported if not name.startswith("profile_loader")} <= {"time", "hashlib"}
    assert not [name for name in imported if name.startswith("profile_loader._optional.")]


def test_everything_but_cel_and_jinja_works_with_the_standard_library_alone():
    script = """
import importlib, pkgutil, sys, profile_loader
for module in pkgutil.walk_packages(profile_loader.__path__, "profile_loader."):
    if not module.name.endswith((".cel", ".jinja", ".sandbox", ".metering")):
        importlib.import_module(module.name)
from profile_loader import *
try:
    load(sys.argv[1])
except BundleError as error:
    print(error)
"""
    done = run_python(script, FROZEN, flags=["-S"])  # -S leaves out every installed package.
    assert done.stdout.endswith(
        "has CEL expressions; install cel-expr-python, as profile-loader[cel] does\n"
    ), done.stderr


def test_cel_is_not_imported_for_a_bundle_without_expressions(repo):
    script = """
import sys, profile_loader
profile_loader.load(sys.argv[1]).resolve()
print("cel_expr_python" in sys.modules)
"""
    for overlay, expected in (({"starts": "2000-01-01"}, "False\n"), ({"when": "user == null"}, "True\n")):
        load_default(repo, {"overlays": {"sale": {**overlay, "params": {"tone": "festive"}}}})
        assert run_python(script, bundle_path(repo)).stdout == expected
