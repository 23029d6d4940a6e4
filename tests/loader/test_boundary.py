import ast
import pickle
from pathlib import Path

import pytest

import profile_compiler
from profile_loader import Profiles, Run, SecretError

FROZEN_RUN = Path(__file__).parent / "first-release.run.pickle"


def attributes_of_others(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Attribute) and ast.unparse(node.value) != "self":
            yield node.attr


def test_the_compiler_touches_no_private_attribute_of_the_loaders_objects():
    private = {name for kind in (Run, Profiles) for name in vars(kind) if name[0] == "_" != name[1]}
    assert "_bundle" in private
    files = Path(profile_compiler.__file__).parent.rglob("*.py")
    assert not [(path.name, name) for path in files for name in private & set(attributes_of_others(path))]


def test_a_run_that_the_first_release_pickled_keeps_its_data_and_record():
    run = pickle.loads(FROZEN_RUN.read_bytes())
    assert (run.data["m"], run.reason, run.profile.slug) == ({"a": 1}, "agent-default", "x")
    assert (run.record["run"], run.record["company"]) == (run.id, "acme")
    with pytest.raises(SecretError, match="was pickled"):
        run.secret("apiKey")
