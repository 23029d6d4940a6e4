"""Redaction removes a problem's fields, whatever words they or the sentence hold."""

from profile_compiler.diagnostics import Phrase, Place, UserValue
from profile_compiler.project.problem_redaction import without_hidden_values
from profile_compiler.redaction import Redaction
from profile_compiler.report import wording

POLICY = Redaction([])


def violation(path, value, **fields):
    return Place("p.yaml").error(
        "invalid-value.parameter",
        subject=path,
        requirement=Phrase("must.match", pattern="^this, not that$"),
        given=Phrase("given.json", value=UserValue(value, path)),
        **fields,
    )


def shown(problem):
    return wording.with_hint(without_hidden_values(problem, POLICY), "; ")


def test_a_plain_value_is_told():
    problem = violation(("model",), "smal", guess="small")
    assert (
        shown(problem) == 'model must match the pattern "^this, not that$", not "smal"; did you mean `small`?'
    )


def test_a_secret_goes_with_its_hint_and_the_rest_of_the_sentence_stays():
    cause = Phrase("cause.layer", layer=Phrase("cause.patch", name="sale", variant=None))
    problem = violation(("apiKey",), "hunter", guess="hunter2", cause=cause)
    assert shown(problem) == 'apiKey must match the pattern "^this, not that$", with the overlay `sale`'


def test_advice_that_is_made_from_a_secret_goes_too():
    advice = Phrase("advice.write", text=UserValue("1234", ("apiKey",)))
    assert "1234" not in shown(violation(("apiKey",), "1,234", advice=advice))


def test_only_the_secret_part_of_a_map_is_hidden():
    said = shown(violation(("db",), {"host": "a", "password": "hunter2"}))
    assert said.endswith(', not {"host": "a", "password": "<hidden>"}')
