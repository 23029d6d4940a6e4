import pytest

TOKEN = "sk-CANARY" + "1" * 20


def with_overlay(repo, condition):
    base = {"overlays": {"partner": condition | {"params": {"tone": "warm"}}}}
    return repo.write(
        {"schemas/bot.schema.yaml": {"properties": {"tone": {}}}, "profiles/bot/base.yaml": base}
    )


@pytest.mark.parametrize(
    "condition",
    [
        {"when": f"context.key == '{TOKEN}'"},
        {"for": {"context": {"key": TOKEN}}},
        {"for": {"not": {"context": {"key": ["a", TOKEN]}}}},
    ],
)
def test_a_token_is_a_warning_that_does_not_repeat_it(repo, condition):
    assert with_overlay(repo, condition).codes() == ["looks-secret"]
    assert "CANARY" not in repo.run("validate").output


def test_a_name_is_quiet(repo):
    assert with_overlay(repo, {"for": {"context": {"key": "partner"}}}).codes() == []
