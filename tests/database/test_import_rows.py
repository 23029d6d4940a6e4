"""The files, tables and columns that an import reads."""

import json

import pytest

from helpers.records import GUID, imported, lookup, param, record, refused, run_import
from profile_loader import ProfileUnavailable

FOR_JSON = "JSON_F52E2B61-18A1-11d1-B105-00805F49916B"


@pytest.mark.parametrize(
    "spell",
    [str, str.lower, str.upper, lambda name: name.replace("Is", "is_").replace("ID", "_id")],
    ids=["as-is", "lower", "upper", "snake"],
)
def test_every_column_is_taken_in_any_case(repo, spell):
    stamps = {"__mj_CreatedAt": "2026-01-01 10:00:00.000", "__mj_UpdatedAt": "2026-01-02 10:00:00.000"}
    row = param("n", "5", "Number", ID="p1", ProfileID=GUID.lower(), IsEncrypted=0, Description="N", **stamps)
    row |= {"ValidationRule": {"maximum": 9}, "Source": "Manual", "SourceMetadata": None}
    columns = {
        "ID": GUID,
        "AgentID": "a",
        "Description": "D",
        "IsActive": "1",
        "IsDefault": 0,
        "Priority": "7",
    }
    columns |= {
        "CompanyID": "acme",
        "UserID": 42,
        "Tags": '["x", 1]',
        "ExpirationDate": "2999-01-31T09:00:00",
    }
    columns |= stamps | {"__mj_DeletedAt": None, "Agent": "Bot", "Company": "Acme Ltd"}
    whole = record("P", {spell(key): value for key, value in row.items()}, **columns)
    imported(repo, {spell(key): value for key, value in whole.items()})
    profiles = repo.load("bot")
    run = profiles.resolve(GUID.lower(), company="acme", user="42")
    found = run.profile
    assert (found.name, found.description, list(found.tags), found.priority) == ("P", "D", ["x", "1"], 7)
    assert run.data == {"n": 5}
    with pytest.raises(ProfileUnavailable):
        profiles.resolve("P", company="acme", user="42", now="2999-01-31T09:00:01Z")


def test_every_fault_is_reported_at_its_line(repo):
    repo.write({"in.json": '[\n{"Name": "A", "Priority": "high"},\n{"Name": "B",\n "IsActive": 2}, {}]'})
    found = repo.json("import", "in.json", "--agent", "bot")["diagnostics"]
    assert [(d["file"], d["line"], d["column"]) for d in found] == [
        ("in.json", *at) for at in [(2, 27), (4, 14), (4, 18)]
    ]


def test_nulls_in_every_optional_column(repo):
    for null in (None, "", "NULL"):
        columns = (
            "ID AgentID Description IsActive IsDefault Priority CompanyID UserID Tags ExpirationDate Params"
        )
        imported(repo, {"Name": "P"} | dict.fromkeys([*columns.split(), "__mj_DeletedAt"], null), "--force")
        assert repo.read("profiles/bot/p.yaml") == "name: P\n"


def test_deleted_rows_are_skipped_and_counted_even_if_they_are_wrong(repo):
    gone = {"__mj_DeletedAt": "2026-03-01 08:00:00.000"}
    records = [
        record("P", param("x", "?", "number"), **gone),
        record("P", param("a", "1"), param("a", "2", **gone)),
    ]
    assert run_import(repo, records).stdout.endswith("skipped 1 deleted profile and 1 deleted parameter\n")
    assert repo.load("bot").resolve("P").data == {"a": "1"}


def test_the_two_tables_side_by_side(repo):
    tables = {
        "AIAgentProfile": [{"ID": GUID, "Name": "A"}, {"ID": 2, "Name": "B"}],
        "AIAgentProfileParam": [param("x", "b", ProfileID=2), param("x", "a", ProfileID=GUID.lower())],
    }
    imported(repo, tables)
    assert [repo.load("bot").resolve(name).data["x"] for name in "AB"] == ["a", "b"]
    tables["AIAgentProfileParam"].append(param("y", ProfileID=3))
    assert "not the ID of any profile" in refused(repo, tables, "--force")


def test_params_as_text_and_the_blank_row_of_an_outer_join(repo):
    imported(
        repo, [{"Name": "A", "Params": json.dumps([param("x", "a")])}, {"Name": "B", "Params": [{}, None]}]
    )
    assert [repo.load("bot").resolve(name).data for name in "AB"] == [{"x": "a"}, {}]


def test_several_agents_are_not_mixed(repo):
    records = [record("A", AgentID=GUID), record("B", AgentID="other")]
    assert "--agent-id" in refused(repo, records)
    assert "no record has" in refused(repo, records, "--agent-id", "typo")
    assert [p["name"] for p in imported(repo, records, "--agent-id", GUID.lower())["profiles"]] == ["A"]


@pytest.mark.parametrize(
    ("records", "cause"),
    [
        (record("P", CompnyID="acme"), "did you mean `CompanyID`?"),
        (record("P", Company="acme"), 'no column "Company"'),
        (record("P", param("x", "v", IsEncripted=1)), "did you mean `IsEncrypted`?"),
        (record("P", CompanyID="a", companyid="b"), "is there twice"),
        ('{"Name": "P", "UserID": "u", "UserID": null}', "is there twice"),
        (record("P", param("x", "1"), param("x", "2")), "this parameter twice"),
        (record("P", param("x", "1", ProfileID="b"), ID="a"), "not the ID of the profile"),
        (record("P", param("x", Source="integration")), "no SourceMetadata"),
        (record("P", lookup("x", "CRM", "")), "must name an integration and a field"),
        (record("P", param("x", SourceMetadata={"field": "f"})), "but no Source"),
        (record("P", Tags="a, b"), "must be a JSON list"),
        (record(" "), "it has no Name"),
        ([record("P"), 5], "record 2: it must be a JSON object"),
        (record("P", CompanyID="null"), "may stand for NULL"),
        (record("P", UserID="\\N"), "may stand for NULL"),
        ({"Name": "P", "r": [param("x", "v")]}, "name it Params"),
        ([param("x", "v", ProfileID="a")], "rows of AIAgentProfileParam are where profiles should be"),
        ({"AIAgentProfileParam": [param("x", "v", ProfileID="a")]}, "rows of AIAgentProfileParam"),
        ('"ID","Name"\n"1","A"', "not CSV"),
        ([{FOR_JSON: '[{"Name": "A'}], "cut each piece short"),
        ([{FOR_JSON: '[{"Name": "A", "Priority": "x"}]'}], 'record 1 "A": Priority is not a number'),
        ("5", "must be an object"),
        ("", "the file is empty"),
        ('{"Name": "A"}\n{"Name": "B"}', "in one list"),
        ('[{"Name": "A', "ends before it is complete"),
        ('{"Name": "é"}'.encode("latin-1"), "not UTF-8"),
    ],
)
def test_bad_input_says_why(repo, records, cause):
    assert cause in refused(repo, records)


def test_a_column_of_ones_own_can_be_passed_over(repo):
    imported(repo, record("P", param("x", "v", Owner="ops"), OWNER="ops"), "--ignore-column", "owner")
    assert repo.load("bot").resolve("P").data == {"x": "v"}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_saved_on_windows(repo, encoding):
    imported(repo, '{\r\n"Name": "Köln"}\r\n'.encode(encoding))
    assert repo.load("bot").resolve("Köln").profile.slug == "koln"


@pytest.mark.parametrize(
    "cell",
    [
        {},
        "null",
        "\\N",
        "NaT",
        float("nan"),
        False,
        0,
        "0000-00-00",
        "0001-01-01T00:00:00",
        "Jan  1 1900 12:00AM",
    ],
)
def test_a_stand_in_for_null_does_not_delete_a_row(repo, cell):
    stamp = {"__mj_DeletedAt": cell}
    for records in (record("P", **stamp), record("P", param("x", "v", **stamp))):
        assert "neither NULL nor the date of a deletion" in refused(repo, records)


@pytest.mark.parametrize("cell", ["01/02/2026", 1772352000000, 1772352000000.0, "/Date(1772352000000)/"])
def test_any_date_deletes_a_row(repo, cell):
    assert imported(repo, record("P", __mj_DeletedAt=cell))["deleted_rows"]["profiles"] == 1


@pytest.mark.parametrize(
    "save",
    [
        lambda rows: {"root": rows},
        lambda rows: {"SELECT * FROM AIAgentProfile": rows},
        lambda rows: [{FOR_JSON: json.dumps(rows)[:20]}, {FOR_JSON: json.dumps(rows)[20:]}],
    ],
    ids=["root", "query", "pieces"],
)
def test_rows_as_database_tools_wrap_them(repo, save):
    imported(repo, save([record("P", param("x", "v"), IsDefault=1.0)]))
    assert repo.load("bot").resolve().data == {"x": "v"}


def test_an_export_without_the_second_table_is_pointed_out(repo):
    assert "was AIAgentProfileParam left out" in imported(repo, [{"Name": "P"}])["notes"][0]


@pytest.mark.parametrize("blank", [" ", "\t", "\xa0", "\u200b", "\ufeff", "\r\n"])
def test_names_are_trimmed(repo, blank):
    name, country, company = (f"{blank}{word}{blank}" for word in ("Europe", "country", "acme"))
    imported(repo, [record(name, param(country, " DE "), CompanyID=company)])
    assert repo.load("bot").resolve("Europe", company="acme").data == {"country": " DE "}


@pytest.mark.parametrize(
    "params, message",
    [
        ([param("home\xa0country", "DE")], "Name has the invisible character U+00A0"),
        ([lookup("region", "crm", "home\u200bregion")], "has the invisible character U+200B"),
        ([param("country", "DE"), param("country ", "FR")], "has this parameter twice"),
        ([param("\u200b", "DE")], "it has no Name"),
    ],
)
def test_a_name_that_only_looks_right_is_refused(repo, params, message):
    assert message in refused(repo, [record("Europe", *params)])
