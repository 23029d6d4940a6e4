"""An option that takes one value never drops another silently."""

import pytest


@pytest.mark.parametrize(
    ("line", "option"),
    [
        ("diff HEAD --env dev --env prod", "--env"),
        ("diff --agent=a HEAD --agent=b", "--agent"),
        ("build --company acme --company globex", "--company"),
        ("pack add law x --ref a --ref b", "--ref"),
        ("log marketing europe -n 1 -n2", "-n"),
    ],
)
def test_two_values_are_a_usage_error(example, line, option):
    result = example.run(*line.split())
    assert (result.exit_code, f"{option} is given more than once" in result.stderr) == (2, True)


def test_the_same_value_or_flag_twice_is_taken(example):
    line = "build --env prod --env prod --gzip --gzip --agent marketing"
    assert example.ok(*line.split()) == "wrote dist/prod/marketing.json.gz\n"


def test_the_folder_and_the_format_can_be_overridden(example, tmp_path):
    line = ["-C", tmp_path, "-C", example.root, "validate", "--format", "text", "--format", "json"]
    assert example.ok(*line).startswith("{")
