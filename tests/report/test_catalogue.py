"""The whole catalogue against every place in the source that names one of its kinds."""

import ast
import re
import tomllib
from pathlib import Path
from string import Formatter

import pytest

from profile_compiler.diagnostics import Phrase, Place, UserValue
from profile_compiler.report import wording

PACKAGE = Path(wording.__file__).parents[1]
CATALOGUE = wording.catalogue()
TABLES = {kind.partition(".")[0] for kind in CATALOGUE}
MAKERS = {"error", "warning", "refusal", "note", "Phrase", "reworded", "fault", "refuse"}
# Any problem may have the first five; two are added when its line is found; an imported row's has a column.
COMMON_FIELDS = {"advice", "guess", "policy", "cause", "caller", "only_in", "written", "column"}


def slots(kind):
    for choices in CATALOGUE[kind].values():
        for sentence in [choices] if isinstance(choices, str) else choices:
            yield from ((name, form) for _, name, form, _ in Formatter().parse(sentence) if name is not None)


def fields_of(kind):
    names = {name.removesuffix("?") for name, _ in slots(kind)}
    return {field for name in names for field in (fields_of(name) if "." in name else [name])}


def literals(node):
    if isinstance(node, ast.IfExp):
        return literals(node.body) + literals(node.orelse)
    return [node] if isinstance(node, ast.Constant) and isinstance(node.value, str) else []


def is_kind(node):
    found = re.fullmatch(r"([a-z-]+)\.(?!html$)[a-z0-9-]+", node.value)
    return bool(found) and found[1] in TABLES


def mistakes(tree):
    """A kind is a call's first argument, with its fields as keywords; or is compared; or has no fields."""
    settled = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Compare):
            settled.update(ast.walk(node))
        elif isinstance(node, ast.Dict):  # A table from patterns to kinds: the named groups are the fields.
            for key, value in zip(node.keys, node.values, strict=True):
                if key and literals(value) and is_kind(literals(value)[0]):
                    settled.update(literals(value))
                    yield from mismatch(literals(value), set(re.findall(r"\?P<(\w+)>", ast.unparse(key))))
        elif isinstance(node, ast.Call) and node.args and (kinds := literals(node.args[0])):
            if getattr(node.func, "attr", getattr(node.func, "id", "")) in MAKERS or is_kind(kinds[0]):
                settled.update(kinds)
                yield from mismatch(kinds, {keyword.arg for keyword in node.keywords})
        elif isinstance(node, ast.Constant) and literals(node) and is_kind(node):
            yield from () if node in settled and node.value in CATALOGUE else mismatch([node], set())


def mismatch(kinds, given):
    if unknown := [kind.value for kind in kinds if kind.value not in CATALOGUE]:
        yield f"line {kinds[0].lineno}: no kind {unknown[0]}"
    elif wrong := (given ^ set().union(*(fields_of(kind.value) for kind in kinds))) - COMMON_FIELDS:
        yield f"line {kinds[0].lineno}: {kinds[0].value} disagrees on {sorted(map(str, wrong))}"


@pytest.fixture(scope="module")
def sources():
    return {str(path.relative_to(PACKAGE)): path.read_text("utf-8") for path in PACKAGE.rglob("*.py")}


def test_every_use_of_a_kind_gives_exactly_its_fields(sources):
    assert [f"{path} {found}" for path, text in sources.items() for found in mistakes(ast.parse(text))] == []


def test_problems_are_made_only_from_a_place_and_a_kind(sources):
    assert [path for path, text in sources.items() if re.search(r"\b(Problem|Note)\(", text)] == [
        "diagnostics.py"
    ]


def test_every_entry_is_used(sources):
    named = set(re.findall(r'"([a-z-]+\.[a-z0-9-]+)"', "".join(sources.values())))
    named |= {name.removesuffix("?") for kind in CATALOGUE for name, _ in slots(kind)}
    assert CATALOGUE.keys() - named == set()


def test_every_entry_is_well_formed():
    for kind, entry in CATALOGUE.items():
        assert "says" in entry and entry.keys() <= {"says", "hint", "after"}, kind
        assert {form for _, form in slots(kind)} <= wording.FORMS.keys(), kind


def test_no_two_files_have_the_same_kind():
    files = [tomllib.loads(path.read_text("utf-8")) for path in (PACKAGE / "report/catalogue").glob("*.toml")]
    assert sum(len(table) for file in files for table in file.values()) == len(CATALOGUE)


@pytest.fixture
def sample(monkeypatch):
    entry = {"says": ["`{name}` is {value:json}", "`{name}` is wrong"], "hint": "remove `{name}`"}
    monkeypatch.setitem(CATALOGUE, "frame.sample", entry)


@pytest.mark.parametrize(
    "source",
    [
        'place.error("frame.sample", name=1)',
        'place.error("frame.sample", name=1, valeu=2)',
        'place.error("frame.sample", name=1, value=2, more=3)',
        'place.error("farme.sample", name=1, value=2)',
        'problem.kind == "frame.smaple"',
        'kind = "frame.sample"',
    ],
)
def test_a_wrong_kind_or_field_is_found(sample, source):
    assert list(mistakes(ast.parse(source)))


def test_a_field_stays_text_whatever_braces_it_holds(sample):
    problem = Place("a.yaml").error("frame.sample", name="{value}", value=UserValue(None, ("a",)))
    assert (wording.message(problem), wording.hint(problem)) == ("`{value}` is null", "remove `{value}`")


def test_a_guess_comes_before_advice_and_advice_before_the_hint(sample):
    problem = Place("a.yaml").error(
        "frame.sample", name="a", value=None, advice=Phrase("frame.sample", name="c")
    )
    assert (wording.message(problem), wording.hint(problem)) == ("`a` is wrong", "`c` is wrong")
    assert wording.hint(problem.with_fields(guess="b")) == "did you mean `b`?"
