"""Reading .sops.yaml as sops does."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers.repository import new_age_key
from profile_compiler.sops.path_patterns import PathPattern
from profile_compiler.sops.rules import read_rules
from profile_compiler.sources.tree import WorkingTree

PATTERNS = [
    r"^profiles/[^/]+/companies/acme/.*\.prod\.sops\.yaml$",
    r"companies/acme/|companies/globex/",
    r"(?i)/COMPANIES/Initech/",
    r"(^|/)companies\/hooli\/",
    r"/companies/(?P<name>umbrella|wayne)/",
    r"/companies/stark/?",
    r"/[[:upper:]]\w*\.sops\.yaml\z",
    r"\Qa+b\E",
    r"^profiles/bot/\w+\.sops",
    r"^bot/",
]
PATHS = [
    *(f"companies/{name}/x.sops.yaml" for name in ("acme", "globex", "initech", "hooli", "wayne", "starker")),
    *("companies/acme/x.prod.sops.yaml", "companies/acme2/x.sops.yaml", "Base.sops.yaml", "base.sops.yaml"),
    *("a+b.sops.yaml", "aab.sops.yaml", "café.sops.yaml"),
]


def test_each_file_gets_the_rule_that_sops_gives_it(repo):
    listed = [{"path_regex": pattern, "age": new_age_key().public} for pattern in PATTERNS]
    repo.write({".sops.yaml": {"creation_rules": [*listed, {"age": new_age_key().public}]}})
    problems = []
    rules = read_rules(WorkingTree(repo.root), problems)
    assert problems == []
    for path in (f"profiles/bot/{name}" for name in PATHS):
        (recipient,) = rules.rule_for(path).keys.names()
        assert recipient in repo.encrypt(path, {"a": "b"}).read(path), path


@pytest.mark.parametrize(
    "pattern",
    [
        *("{{x}}", "a{,2}", "a{ 2}", "a{02}", "/a{2}b", r"\<a\>", r"a\b{start}", r"\_\ ", r"\141\x61"),
        *("/[a[b]b", "/[a&&b]b", "/[a~~b]b", "a[+--]b", r"/[\w-.]b", "/[]a]b", r"a[\d-z]b", "a[^^]b"),
        *(r"/\p{^Latin}", "(?P<n>a)(?P<n>b)", r"a\sb", r"f\b", r"[/\\]ab"),
    ],
)
def test_what_go_reads_literally_matches_as_in_sops(repo, age_key, pattern):
    listed = [{"path_regex": pattern, "age": new_age_key().public}, {"age": age_key.public}]
    problems = []
    rules = read_rules(WorkingTree(repo.write({".sops.yaml": {"creation_rules": listed}}).root), problems)
    assert problems == []
    for name in ("{{x}}a{,2}a{ 2}a{02}<a>_ a{start}", "aab", "ab", "&b", "-b fé a\xa0b", "Ωa-b"):
        (recipient,) = rules.rule_for(f"d/{name}").keys.names()
        assert recipient in repo.encrypt(f"d/{name}", {"a": "b"}).read(f"d/{name}"), name


PIECES = [
    "/",
    "a",
    "b",
    "/a/",
    "/b/",
    "|",
    "(",
    ")",
    "?",
    "*",
    "{0}",
    "[/]",
    "[^|]",
    ".",
    r"\/",
    r"\|",
    "(?i)",
    "A",
]


@given(st.lists(st.sampled_from(PIECES), max_size=6).map("".join))
def test_the_folder_index_never_hides_a_matching_rule(text):
    try:
        pattern = PathPattern(text)
    except ValueError:
        return
    for path in ("", "a", "/a", "a/", "/a/", "/b/", "/b/a", "/ab/", "/A/", "/a/b/", "/a//b/", "|/b/", "/aa"):
        assert not pattern.matches(path) or pattern.folder in (None, *path.split("/"))


@pytest.mark.parametrize(
    "pattern", ["/companies/acme/", r"^profiles/.*/companies/acme/.*\.(dev|prod)\.sops\.ya?ml$"]
)
def test_a_tenants_rule_is_indexed_by_its_folder(pattern):
    assert PathPattern(pattern).folder == "acme"


def test_a_file_name_cannot_make_a_pattern_backtrack():
    assert not PathPattern(r"^(a+)+$").matches("a" * 200 + "!")


def test_an_ssh_key_is_a_recipient(repo):
    key = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIFhmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZm u-123@example.com"
    rule = read_rules(WorkingTree(repo.allow(key).root), []).rule_for("x.sops.yaml")
    assert rule.keys.names() == (key.rpartition(" ")[0],)
    assert f"recipient: {key}" in repo.encrypt("x.sops.yaml", {"a": "b"}).read("x.sops.yaml")


@pytest.mark.parametrize("pattern", ["[a", "[]", "[" * 100_000, "[[:" * 30_000], ids=len)
def test_a_set_that_is_never_closed_is_refused(pattern):
    with pytest.raises(ValueError):
        PathPattern(pattern)
