"""Values and keys are shown as they are."""

import pytest

from helpers.pages import WebClient, small_repository
from profile_compiler.ui import words


def test_values_that_differ_never_read_alike():
    values = [1234, "1234", 1.5, "1.5", True, "Yes", "true", None, "null", "a", "a ", '"a "', "", [], "[]"]
    values += [["a", "b"], ["a, b"], [1, 2], ["1", "2"], 1e21, "1e+21"]
    assert len(set(map(words.text, values))) == len(values)


@pytest.mark.parametrize("number", [8080, 50051, 7001234567, 12345.5])
def test_digits_are_not_grouped(number):
    assert words.text(number) == str(number)


def test_a_page_keeps_keys_types_and_arguments(repo):
    limits = {"properties": {"maxRate": {}, "ttl": {"title": "Time to live"}, "gpt-4.1": {}}}
    params = {
        "prices": {"gpt-4o-mini": 1, "en_GB": 2},
        "limits": {"maxRate": 1, "ttl": 2, "gpt-4.1": 3},
        "codes": [1234, "1234"],
    }
    quota = {"function": "quota", "args": {"tier": "gold", "password": "hunter2"}}
    properties = {"prices": {}, "limits": limits, "codes": {}, "quota": {}}
    small_repository(repo, properties, {"a": {"params": params, "computed": {"quota": quota}}})
    page = WebClient(repo).get("profile", agent="bot", slug="a")
    for key in ("Prices › gpt-4o-mini", "Prices › en_GB", "Max rate", "Time to live", "Limits › gpt-4.1"):
        assert key in page.text
    assert page.row("Codes").startswith('Codes 1234 "1234"')
    assert 'tier="gold"' in page.row("Quota")
    assert "hunter2" not in page.html + WebClient(repo).get("edit", agent="bot", slug="a").html
