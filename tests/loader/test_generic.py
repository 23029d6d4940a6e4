"""`Profiles[T]` and `Run[T]` at run time. tests/typegen/ has them under mypy."""

import pickle
from typing import TypedDict, get_args, get_origin, get_type_hints

from profile_loader import Profiles, Run


class SupportData(TypedDict):
    model: str


def test_a_type_can_be_named_wherever_annotations_are_evaluated():
    def answer(profiles: Profiles[SupportData], parent: Run[SupportData] | None) -> Run[SupportData]: ...

    hints = get_type_hints(answer)
    assert (get_origin(hints["profiles"]), get_args(hints["profiles"])) == (Profiles, (SupportData,))
    assert get_args(hints["parent"]) == (hints["return"], type(None))


def test_a_run_stays_slotted_and_can_be_pickled(example):
    run = example.load("support", "prod").resolve()
    assert not hasattr(run, "__dict__")
    assert pickle.loads(pickle.dumps(run)).data == run.data
