import json

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from profile_compiler.diagnostics import RequestError
from profile_compiler.sources.text import decode
from profile_compiler.sources.yaml.edit import DELETE, dump_yaml, edit_yaml
from profile_compiler.sources.yaml.values import parse_yaml

AWKWARD = """\
# Europe
---
name:   'Europe'   # as shown
zip: 02142
version: 1.10
big: 1e3
country: NO
day: 2027-01-31
emoji: "😀 é"

base: &base
    tone: &tone formal
    rules: {GDPR: true,  CCPA: false}
copy: *base
merged:
    <<: *base
    tone: brief
again: *tone
empty:
    # nothing yet
text: |
    one
    two

folded: >-
    three
    four
kept: |+
    five

tags: [a, "b", c]
lines: [
  one,   # first
  two,   # second
]
cases:
- name: first   # the first
  given: {user: u-1}
-   - 1
    - 2
- last
# the end
"""


def read(content):
    value, problems = parse_yaml("x.yaml", decode("x.yaml", content))
    assert not problems
    return value


def edited(text, changes):
    return edit_yaml("x.yaml", text.encode(), changes).decode()


def exactly(value):
    return json.dumps(value, sort_keys=True)


@pytest.mark.parametrize(
    ("changes", "before", "after"),
    [
        ({("name",): "Asia"}, "'Europe'", "'Asia'"),
        ({("zip",): "02143"}, "02142", '"02143"'),
        ({("big",): 1000}, "1e3", "1000"),
        ({("country",): DELETE}, "country: NO\n", ""),
        ({("name",): "a\nb\n"}, "   'Europe'   # as shown\n", " |   # as shown\n    a\n    b\n"),
        ({("new", "a"): 1}, "- last\n", "- last\nnew:\n    a: 1\n"),
        ({("empty", "a"): 1}, "empty:\n", "empty:\n    a: 1\n"),
        ({("text",): "x"}, "|\n    one\n    two\n", "x\n"),
        ({("tags", 3): "d"}, '"b", c]', '"b", c, d]'),
        ({("tags",): ["z", "a", "c"]}, '[a, "b", c]', "[z, a, c]"),
        ({("tags", 2): DELETE}, '"b", c]', '"b"]'),
        ({("lines", 2): "three"}, "# second\n", "# second\n  three,\n"),
        ({("lines", 0): DELETE}, "  one,   # first\n", ""),
        ({("cases", 0, "given", "env"): "dev"}, "{user: u-1}", "{user: u-1, env: dev}"),
        ({("cases", 3): {"a": 1, "b": 2}}, "- last\n", "- last\n- a: 1\n  b: 2\n"),
        ({("merged", "rules"): 1}, "    tone: brief\n", "    tone: brief\n    rules: 1\n"),
        ({("again",): "new"}, "*tone", "new"),
        ({("missing", "a"): DELETE, ("version",): 1.1}, "", ""),
    ],
)
def test_an_edit_changes_only_its_own_span(changes, before, after):
    assert edited(AWKWARD, changes) == AWKWARD.replace(before, after, 1)


@pytest.mark.parametrize("key", ["base", "copy", "merged"])
@pytest.mark.parametrize("value", ["warm", DELETE])
def test_no_other_value_changes_through_an_alias(key, value):
    wanted = json.loads(json.dumps(read(AWKWARD.encode())))
    wanted[key]["tone"] = value
    if value is DELETE:
        del wanted[key]["tone"]
    assert read(edited(AWKWARD, {(key, "tone"): value}).encode()) == wanted


@pytest.mark.parametrize(
    ("text", "result"),
    [
        ("", "a: 1\n"),
        ("# only a comment\n", "# only a comment\na: 1\n"),
        ("# no line end", "# no line end\na: 1"),
        ("---\n# c\n", "---\n# c\na: 1\n"),
        ("---\n...\n", "---\na: 1\n...\n"),
        ("{}\n", "{a: 1}\n"),
        ('{"b": 2}', '{"b": 2, a: 1}'),
        ("  b: 2\n", "  b: 2\n  a: 1\n"),
        ("b\u2028: x\x85 y\na: 2\n", "b\u2028: x\x85 y\na: 1\n"),
        ("b:\t2\n", "b:\t2\na: 1\n"),
        ("b: |\n  x", "b: x\na: 1"),
    ],
)
def test_bare_files(text, result):
    assert edited(text, {("a",): 1}) == result


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_encoding_and_line_ends_stay(mark, encoding, newline):
    def saved(text):
        return (mark + text.replace("\n", newline)).encode(encoding)

    changes = {("new", "é"): "a\nb\n", ("text",): DELETE}
    assert edit_yaml("x.yaml", saved(AWKWARD), changes) == saved(edited(AWKWARD, changes))


def test_a_new_block_does_not_swallow_a_comment():
    assert edited("a: 1\n  # note\n", {("a",): "x\ny\n"}) == 'a: "x\\ny\\n"\n  # note\n'


def test_a_map_that_moves_one_level_down_keeps_its_comments():
    text = "tone:\n  # Ann's.\n  warm: {share: 10}  # so far\n\n  dry: 1\nnext: 1\n"
    moved = edited(text, {("tone",): {"variants": {"warm": {"share": 10}, "dry": 1}}})
    assert (
        moved == "tone:\n  variants:\n    # Ann's.\n    warm: {share: 10}  # so far\n\n    dry: 1\nnext: 1\n"
    )


@pytest.mark.parametrize(
    ("plan", "added"), [("pro", "  c: {plan: pro}\n"), ("p" * 110, f"  c:\n    plan: {'p' * 110}\n")]
)
def test_among_maps_on_a_line_each_a_short_new_one_gets_a_line(plan, added):
    text = "companies:\n  a: {}\n  b: {plan: pro}\n"
    assert edited(text, {("companies", "c"): {"plan": plan}}) == text + added


def test_ids_stay_as_typed():
    content = b"id: 12e4567\ntags: [2027]\n"
    result = edit_yaml("x.yaml", content, {("tags",): ["2027", "x"]}, {"id": True, "tags": True})
    assert result == b"id: 12e4567\ntags: [2027, x]\n"


@pytest.mark.parametrize(
    ("text", "changes", "message"),
    [
        ("a: [\n", {("a",): 1}, r"x.yaml:\d: "),
        ("a: 1\na: 2\n", {("a",): 1}, "x.yaml:2: `a` is set twice"),
        ("a: 1\n", {("a", "b"): 1}, "`a` is not a map"),
        ("a: []\n", {("a", 2): 1}, r"there is no `a\[2\]`"),
        ("words\n", {("a",): 1}, "a single value"),
        ("a: 1\n", {("a",): float("nan")}, "NaN"),
        ("a: 1\n", {("a",): "\ud800"}, "half of a Unicode character"),
    ],
)
def test_refusals_name_the_cause(text, changes, message):
    with pytest.raises(RequestError, match=message):
        edited(text, changes)


def test_a_new_document():
    value = {"name": "NO", "tags": ["a", "b"], "params": {"zip": "02142", "rows": [{"a": 1.0}], "t": "a\nb"}}
    assert dump_yaml(value, "One\u2028x: 1").decode() == (
        '# One\n# x: 1\nname: "NO"\ntags: [a, b]\nparams:\n  zip: "02142"\n  rows:\n    - a: 1.0\n'
        "  t: |-\n    a\n    b\n"
    )


TRICKY = ["", "~", "null", "NO", "1e3", "0o7", ".5", "<<", "=", "“a”", "a: b", "- a", "#", "---", "...", "a?"]
TEXTS = st.sampled_from(TRICKY) | st.text(" \n\t#:-,?'\"[{a1é\u2028", max_size=6) | st.text(max_size=4)
NUMBERS = st.integers() | st.floats(allow_nan=False, allow_infinity=False)
VALUES = st.recursive(
    st.none() | st.booleans() | NUMBERS | TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=3),
    max_leaves=6,
)


@settings(max_examples=300)
@given(VALUES)
def test_a_dump_reads_back_equal_in_both_versions_of_yaml(value):
    content = dump_yaml(value)
    assert exactly(read(content)) == exactly(value) == exactly(yaml.load(content, yaml.CSafeLoader))


def places(value, path=()):
    """Each (holder, key, path) that an edit can aim at, with one new key for every map and list."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key, (*path, key)
            yield from places(value[key], (*path, key))
        new = "new key" if isinstance(value, dict) else len(value)
        yield value, new, (*path, new)


@settings(max_examples=300)
@given(st.data())
def test_edits_in_a_row_read_back_equal(data):
    content = AWKWARD.encode()
    wanted = json.loads(json.dumps(read(content)))
    for _ in range(3):
        targets = list(places(wanted))
        holder, key, path = targets[data.draw(st.integers(0, len(targets) - 1))]
        value = data.draw(st.just(DELETE) | VALUES)
        content = edit_yaml("x.yaml", content, {path: value})
        if isinstance(holder, list):
            holder[key : key + 1] = [] if value is DELETE else [value]
        elif value is DELETE:
            holder.pop(key, None)
        else:
            holder[key] = value
        assert exactly(read(content)) == exactly(wanted)
    assert content.startswith(b"# Europe\n---\n") and content.endswith(b"# the end\n")
