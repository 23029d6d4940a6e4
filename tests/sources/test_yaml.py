import json
from unicodedata import normalize

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from helpers.repository import Repo
from profile_compiler.diagnostics import Refusal
from profile_compiler.sources.yaml.values import parse_yaml

OPEN_SCHEMA = {"schemas/a.schema.json": {"additionalProperties": True}}


def parse(text):
    value, problems = parse_yaml("x.yaml", text)
    assert problems == []
    return value


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *(
            (text, text)
            for text in ("NO", "on", "yes", "12:30", "2027-01-31", "1_000", "02142", "1.2.3", "=", "0b1")
        ),
        *(("1e3", 1000.0), ("-5", -5), ("0", 0), ("0x1F", 31), ("0o17", 15), (".5", 0.5), ("1.10", 1.1)),
        *(("true", True), ("False", False), ("~", None), ("", None), ("null", None)),
        *(
            ('"1"', "1"),
            ("!!str 1", "1"),
            ("!!float 1.5", 1.5),
            ("'“a”'", "“a”"),
            ("“a” or “b”", "“a” or “b”"),
        ),
        *(("a\u2028 b", "a\u2028 b"), ('"a\x85 b"', "a\x85 b")),
        ("12345678901234567890123", 12345678901234567890123),
    ],
)
def test_scalars_are_typed_as_in_yaml_1_2(text, value):
    parsed = parse(f"key: {text}")["key"]
    assert (parsed, type(parsed)) == (value, type(value))


def test_keys_are_text_as_typed():
    assert list(parse("{1.10: a, true: b, 007: c, null: d, ~: e, é: f}")) == [
        "1.10",
        "true",
        "007",
        "null",
        "~",
        "é",
    ]


def test_own_keys_beat_merged_ones_and_the_first_merged_wins():
    text = "a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {x: 0, <<: [*a, *b]}\nd: {'<<': 1}"
    assert parse(text)["c"] == {"x": 0, "y": 1, "z": 2}
    assert parse(text)["d"] == {"<<": 1}


@pytest.mark.parametrize(
    "text", ["a: .nan", "a: -.inf", "a: 1e999", "a: " + "9" * 5000, "a: !!binary aGk=", "[a]: 1"]
)
def test_what_json_cannot_hold_is_refused(text):
    with pytest.raises(Refusal):
        parse(text)


json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=20), inner, max_size=3),
    max_leaves=10,
)


@given(json_values)
def test_any_json_value_reads_back(value):
    class Dumper(yaml.SafeDumper):
        def represent_str(self, text):
            return self.represent_scalar("tag:yaml.org,2002:str", text, style='"')

    Dumper.add_representer(str, Dumper.represent_str)
    assert json.dumps(parse(yaml.dump(value, Dumper=Dumper, sort_keys=False))) == json.dumps(value)


def test_names_and_ids_stay_as_typed(repo):
    text = "name: 1.10\nid: 0x1F\nuser: 1e3\ncompany: true\ntags: [2027, no]\ndefault: true\nparams:\n"
    run = repo.write(OPEN_SCHEMA | {"profiles/a/p.yaml": text}).load("a").resolve(user="1e3", company="true")
    assert (run.profile.name, run.profile.id, run.profile.tags) == ("1.10", "0x1F", ["2027", "no"])


CLEAN = """\
name: Zürich 東京
default: true
params:
  greeting: Grüezi
  note: |
    two
    lines
  limits: {daily: 5}
"""


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("p.yaml", CLEAN.encode("utf-8-sig")),
        ("p.yaml", CLEAN.encode("utf-16")),
        ("p.yaml", b"\xfe\xff" + CLEAN.encode("utf-16-be")),
        ("p.yaml", CLEAN.replace("\n", "\r\n").encode()),
        ("p.yaml", CLEAN.replace("\n", "\r\n").encode("utf-16")),
        ("p.yaml", CLEAN.replace("\n", "\r").encode()),
        ("p.yml", CLEAN.encode()),
        ("p.yaml", CLEAN.replace("i\n", "i  \n").replace(":\n", ": \n").encode()),
        ("p.yaml", f"---\n{CLEAN}...\n".encode()),
        ("p.yaml", f"%YAML 1.2\n---\n# A comment.\n{CLEAN}\n\n".encode()),
        ("p.yaml", f"{CLEAN}---\n".encode()),
        ("p.yaml", CLEAN.rstrip().encode()),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_bytes(repo, name, content):
    repo.write(OPEN_SCHEMA | {"profiles/a/p.yaml": CLEAN}).ok("build")
    schema = json.dumps(OPEN_SCHEMA["schemas/a.schema.json"], indent="\t").encode("utf-16")
    repo.write({"profiles/a/p.yaml": None}).write(
        {f"profiles/a/{name}": content, "schemas/a.schema.json": schema}
    )
    assert repo.ok("build", "--check") == "1 bundle up to date\n"


def test_accents_in_folders_give_the_same_bytes_however_they_are_stored(repo, tmp_path):
    files = {
        "schemas/café.schema.json": {},
        "profiles/café/région.yaml": "",
        "profiles/café/companies/müller/既定.yaml": "extends: région\ndefault: true",
    }
    decomposed = Repo(tmp_path / "mac").write({normalize("NFD", name): text for name, text in files.items()})
    assert repo.write(files).load("café").resolve(company="müller").profile.slug == "companies/müller/既定"
    decomposed.ok("build")
    assert decomposed.read("dist/café.json") == repo.read("dist/café.json")


def test_positions_count_characters_and_follow_anchors(repo):
    schema = {"properties": {"a": {}, "b": {"properties": {"n": {"type": "integer"}}}}}
    text = "\ufeffparams:\r\n  a: &shared {é😀: 1, n: x}\r\n  b:\r\n    <<: *shared\r\n"
    [found] = repo.write({"schemas/a.schema.json": schema, "profiles/a/p.yaml": text.encode()}).diagnostics()
    assert (found["line"], found["column"]) == (2, 25)


@given(
    st.lists(st.sampled_from(["😀", "𝒳", "\\", "ud83d", "\\ude00", '"', "/", "é", "\u2028", "\t"])).map(
        "".join
    )
)
def test_what_a_json_writer_wrote_reads_the_same(text):
    document = {text[:20]: [text, 1e22, 1e-7]}
    assert parse(json.dumps(document)) == parse(json.dumps(document, indent="\t")) == document


@pytest.mark.parametrize("form", ["%s", "'%s'", "|-\n  %s", "x # %s"])
def test_only_double_quotes_have_escapes(form):
    text = "a: " + form % r"\uD83D\ude00"
    assert parse(text) == yaml.safe_load(text)


@pytest.mark.parametrize("escapes", [r"\ud83d", r"\ude00\ud83d", r"\\ud83d\ude00"])
def test_half_of_a_character_is_refused(escapes):
    with pytest.raises(Refusal):
        parse(f'a: "{escapes}"')


def test_a_mistake_after_an_escaped_emoji_is_at_its_column(repo):
    line = r'{"params": {"\ud83d\ude00": "\uD83D\uDE00", "n": "x"}}'
    schema = {"properties": {"n": {"type": "integer"}, "😀": {"const": "😀"}}}
    (found,) = repo.write({"schemas/a.schema.json": schema, "profiles/a/p.yaml": line}).diagnostics()
    assert found["column"] == line.index('"x"') + 1


@pytest.mark.parametrize(
    "value",
    [
        *("post it in #support today", "#ff0000", "   #fff", "issue #42", "é 😀 ##x", "&c #fff"),
        *("\n    - #general", "\n    - see #a", "one\n    two #three", "[a, see #b\n    ]"),
    ],
)
def test_a_value_cut_by_a_comment_warns_at_the_mark(repo, value):
    text = f"params:\n  x: {value}\n"
    (found,) = repo.write(OPEN_SCHEMA | {"profiles/a/p.yaml": text}).diagnostics()
    assert (found["code"], found["severity"]) == ("cut-value", "warning")
    assert found["column"] == text.split("\n")[found["line"] - 1].index("#") + 1


@pytest.mark.parametrize(
    "value",
    [
        *(
            "x  # a comment",
            "x # a comment",
            "x  #comment",
            "x ## note",
            "x #",
            "# none",
            "30 #seconds",
            "C#",
        ),
        *('"in #support"', "'a' #note", "|\n    in #support", "#note\n    a: 1", "[a] #note", "x\n  #y: 1"),
    ],
)
def test_a_comment_or_a_quoted_mark_is_quiet(repo, value):
    assert repo.write(OPEN_SCHEMA | {"profiles/a/p.yaml": f"params:\n  x: {value}\n"}).codes() == []


@pytest.mark.parametrize("value", ["#MARKER", "abc #MARKER"])
def test_the_cut_end_of_a_secret_is_not_shown(repo, value):
    schema = {"properties": {"dsn": {"x-secret": True}}}
    repo.write({"schemas/a.schema.json": schema, "profiles/a/p.yaml": f"params:\n  dsn: {value}\n"})
    output = repo.run("validate").output
    assert "cut-value" in output and "MARKER" not in output
