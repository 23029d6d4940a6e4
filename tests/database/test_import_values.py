"""How an import reads each value."""

import json

import pytest

from helpers.records import imported, param, record, refused


def data_of(repo, *params):
    imported(repo, record("P", *params))
    return repo.load("bot").resolve("P").data


@pytest.mark.parametrize(
    ("kind", "cell", "value"),
    [
        ("number", "800000", 800000),
        ("number", " -0.50 ", -0.5),
        ("number", "1.0", 1.0),
        ("number", ".5", 0.5),
        ("number", "007", 7),
        ("number", "1E+3", 1000.0),
        ("number", "12345678901234567890123", 12345678901234567890123),
        ("number", 2.5, 2.5),
        ("number", None, None),
        ("number", "NULL", None),
        ("json", "NULL", None),
        ("boolean", "True", True),
        ("boolean", "0", False),
        ("boolean", 1, True),
        ("string", "", ""),
        ("string", "NULL", "NULL"),
        ("string", "1.10", "1.10"),
        ("string", " a\r\nb ", " a\r\nb "),
        ("string", 5, "5"),
        ("json", '"text"', "text"),
        ("json", "null", None),
        ("json", {"<<": [1]}, {"<<": [1]}),
    ],
)
def test_values_are_parsed_by_type(repo, kind, cell, value):
    assert json.dumps(data_of(repo, param("x", cell, kind))) == json.dumps({"x": value})


@pytest.mark.parametrize(
    ("kind", "cell", "cause"),
    [
        ("number", "1,000", "is not a number"),
        ("number", "1_000", "is not a number"),
        ("number", "", "is not a number"),
        ("number", "NaN", "is not a number"),
        ("number", "٣", "is not a number"),
        ("number", True, "is not a number"),
        ("number", "1e999", "too large"),
        ("number", "9" * 400, "too large"),
        ("boolean", "yes", "must be true, false, 1 or 0"),
        ("json", "{'a': 1}", "is not valid JSON"),
        ("json", "[NaN]", "NaN"),
        ("json", '{"a": 1, "a": 2}', "same key twice"),
        ("json", "[" * 70 + "]" * 70, "nested"),
        ("json", "[" * 100_000, "nested"),
        ("string", 1.10, "must be text"),
        ("string", "\ud83d", "half of a Unicode character"),
        ("date", "2027-01-31", "Type must be one of"),
    ],
    ids=lambda value: ascii(value)[:12],
)
def test_a_value_that_does_not_parse_names_its_record(repo, kind, cell, cause):
    output = refused(repo, [record("Good"), record("Bad", param("x", cell, kind))])
    assert 'record 2 "Bad", parameter "x": ' in output and cause in output


@pytest.mark.parametrize(
    ("cell", "written"),
    [
        ("2999-01-31", "2999-01-31"),
        ("29990131", "2999-01-31"),
        ("2999-01-31T00:00:00", "2999-01-31T00:00:00Z"),
        ("2999-01-31 23:59:59.997", "2999-01-31T23:59:59.997000Z"),
        ("2999-01-31 09:00:00.1234567 +02:00", "2999-01-31T07:00:00.123456Z"),
        ("2999-01-31 09:00:00+00", "2999-01-31T09:00:00Z"),
        ("9999-12-31T23:59:59.9999999", "9999-12-31"),
        ("Jan  5 2999  3:04PM", "2999-01-05T15:04:00Z"),
        ("Jan  5 2999  3:04:05:120AM", "2999-01-05T03:04:05.120000Z"),
        ("05 Jan 2999 15:04:05:000", "2999-01-05T15:04:05Z"),
        ("/Date(4102444800000)/", "2100-01-01T00:00:00Z"),
    ],
)
def test_dates(repo, cell, written):
    imported(repo, record("P", ExpirationDate=cell))
    assert repo.read("profiles/bot/p.yaml").replace('"', "").endswith(f"expires: {written}\n")


@pytest.mark.parametrize("cell", ["01/02/2027", "2027-02-30", 1801353600, "0001-01-01T00:00+05:00"])
def test_a_doubtful_date_is_refused(repo, cell):
    assert "ExpirationDate is not a date" in refused(repo, record("P", ExpirationDate=cell))


def test_one_parameter_with_several_types(repo):
    cells = {"A": ("5", "number"), "B": ("5", "string"), "C": (None, "number")}
    report = imported(repo, [record(name, param("x", *cell)) for name, cell in cells.items()])
    assert [repo.load("bot").resolve(name).data["x"] for name in cells] == [5, "5", None]
    assert "several types" in report["notes"][0]


def test_rounding_is_reported(repo):
    report = imported(
        repo, record("P", param("a", "0.12345678901234567890123", "number"), param("b", "0.10", "number"))
    )
    assert len(report["notes"]) == 1 and '"a": its Value is rounded' in report["notes"][0]


def test_computed_rows(repo):
    def computed(name, metadata):
        return param(name, None, "number", Source="computed", SourceMetadata=metadata)

    rows = [
        param("year", "1200", "number"),
        computed("month", '{"expression": "params.year / 12.0"}'),
        computed("named", {"functionName": "add", "args": {"n": 1}}),
        computed("add", {"n": 2}),
        computed("bare", None),
    ]
    imported(repo, record("P", *rows))
    functions = {"add": lambda scope, n: n + 10, "bare": lambda scope: 0}
    data = repo.load("bot", functions=functions).resolve("P").data
    assert data == {"year": 1200, "month": 100.0, "named": 11, "add": 12, "bare": 0}


def test_what_a_lookup_cannot_hold_is_reported(repo):
    metadata = {"integrationName": "Pipes", "field": "Host", "cacheFor": 60}
    report = imported(repo, record("P", param("url", "stale", Source="integration", SourceMetadata=metadata)))
    assert [note.partition(": ")[2] for note in report["notes"][:2]] == [
        "left out of its SourceMetadata: cacheFor",
        "its Value is left out, since its Source is integration",
    ]
