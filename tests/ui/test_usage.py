import csv
import gzip
import io
import json
import time
from datetime import UTC, date, datetime, timedelta

import pytest

from helpers.logs import lines, outcome, run, serve, with_plans
from helpers.pages import WebClient, files_of, parse
from profile_compiler.stats import DayCount
from profile_compiler.ui import charts
from profile_loader import JsonLinesLog

EXPERIMENTS = {"x": {"unit": "company", "variants": {"warm": {"share": 50, "params": {"tone": "warm"}}}}}


def client(repo, *names):
    return WebClient(repo, [repo.root / name for name in names or ["log.jsonl"]])


def column(page, at=0):
    rows = page.main.all("table", "usage")[0].all("tbody")[0].all("tr")
    return [[cell for cell in row.content if not isinstance(cell, str)][at].text for row in rows]


def downloaded(visitor, **arguments):
    text = visitor.get("usage", download="csv", **arguments).html
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))


def test_runs_are_charted_and_an_experiment_has_the_interval_of_stats(example):
    log = example.root / "log.jsonl"
    profiles = example.load("marketing", "prod", on_event=JsonLinesLog(log))
    for number in range(600):
        served = profiles.resolve(user=f"u-{number}", now=datetime.now(UTC) - timedelta(number % 3 * 10))
        profiles.report(served.id, success=number % 2 + (served.data["tone"] == "playful"))
    visitor = client(example)
    page = visitor.get("usage", agent="marketing")
    assert "600 runs" in page.text and len(page.main.all("svg", "timeline")[0].all("rect")) == 3
    bounds = page.main.all("tr", "higher")[0].all("p")[-1].text
    assert " to " in bounds and f"{bounds}  higher" in example.ok("stats", log)
    assert float(page.main.all("line", "range")[0].attributes["x1"]) > charts.INTERVAL_WIDTH / 2
    assert "200 runs" in visitor.get("usage", agent="marketing", days=7).text
    assert "400 runs" in visitor.get("usage", since=datetime.now(UTC).date() - timedelta(15)).text
    assert "No runs" in visitor.get("usage", agent="sales").text
    profiles.resolve()
    assert "601 runs" in visitor.get("usage").text


def test_every_page_and_the_export_have_the_warnings_of_stats(repo, tmp_path):
    serve(
        with_plans(repo, {}, experiments=EXPERIMENTS),
        lambda served, n: {"m": n % 2 + len(served.data["tone"])},
    )
    events = map(json.loads, repo.read("log.jsonl").splitlines())
    kept = [e for e in events if e.get("experiments") != {"x": "warm"} or int(e["company"][1:]) % 3]
    repo.write({"log.jsonl": lines(*kept) + b"{", "old.gz": gzip.compress(lines(*kept[:400]))[:-99]})
    with_plans(repo, {}, experiments={"x": {"warm": {"share": 80, "params": {"tone": "warm"}}}})
    found = repo.json("stats", "log.jsonl", "old.gz")
    skipped = repo.ok("stats", "log.jsonl", "old.gz").splitlines()[1]
    assert "with no run" in skipped and "cut short" in found["notes"][0]
    repo.ok("ui", "--export", tmp_path / "site", "--logs", "log.jsonl", "old.gz")
    exported = [parse(path.read_text()).text for path in (tmp_path / "site").glob("usage*.html")]
    overviews = [text for text in exported if "Experiment:" in text]
    overviews += [client(repo, "log.jsonl", "old.gz").get("usage", agent=agent).text for agent in ("", "a")]
    assert len(overviews) == 4 and all(
        skipped in text and found["notes"][0] in text for text in exported + overviews
    )
    for text in overviews:
        assert found["experiments"][0]["warnings"][0][1:] in text
        assert "Companies in each group" in text and "Lower, but in doubt" in text and "--" not in text
    assert not any(str(repo.root).encode() in content for content in files_of(tmp_path / "site").values())


def test_the_last_days_have_no_run_from_the_future_until_its_time_comes(repo):
    soon = datetime.now(UTC) + timedelta(seconds=3)
    visitor = client(with_plans(repo, {}))
    times = [soon - timedelta(1), soon + timedelta(1), soon]
    repo.write({"log.jsonl": lines(*(run(at, time=each.isoformat()) for at, each in enumerate(times)))})
    assert "dated in the future" in visitor.get("usage", days=7).text
    time.sleep(max((soon - datetime.now(UTC)).total_seconds(), 0))
    text = visitor.get("usage", days=7).text
    assert "Usage 2 runs" in text and "Left out: 1 run dated in the future" in text


def test_every_company_and_metric_is_sorted_searched_and_downloaded(repo):
    others = {f"a{number}": 1 for number in range(8)}
    serve(with_plans(repo, {}), lambda _, n: others | ({"cost": n + 0.25} if n else {}), runs=240)
    visitor = client(repo)
    dearest = visitor.get("usage", by="company", sort="total cost")
    assert column(dearest)[:2] == ["c119", "c118"] and dearest.row("c119").endswith("238.50 119.2 2")
    assert column(visitor.get("usage", by="company", sort="total cost", order="up", page=3))[-2:] == [
        "c119",
        "c0",
    ]
    assert len(column(visitor.get("usage", by="company", q="C11"))) == 11
    assert column(visitor.get("usage", by="company", company="c11")) == ["c11"]
    rows = downloaded(visitor, by="company", sort="total cost")
    assert (len(rows), len(rows[0])) == (120, 2 + 3 * 9)
    assert [rows[0][key] for key in ("company", "runs", "total cost", "count cost")] == [
        "c119",
        "2",
        "238.5",
        "2",
    ]
    assert [row["plan"] for row in downloaded(visitor, label="plan", q="pro")] == ["pro"]


def test_a_logs_words_stay_text_on_a_page_and_in_a_spreadsheet(repo):
    formulas, plain = ["=1+1", "+1", "-1", "@x", "\t=1", " =1", "\uff1d1"], ['a,"b"\n=c', "<b>é</b>", "007"]
    events = [run(at, company=name) for at, name in enumerate(formulas + plain)]
    visitor = client(with_plans(repo, {}).write({"log.jsonl": lines(*events, outcome(0, {"=<b>": -1}))}))
    rows = downloaded(visitor, by="company", sort="total =<b>")
    assert {row["company"] for row in rows} == {*(f"'{each}" for each in formulas), *plain}
    assert rows[0]["total =<b>"] == "-1.0"
    assert not any(visitor.get("usage", by=by).main.all("b") for by in ("", "company"))


def test_all_unused_profiles_are_listed_with_their_owners(repo):
    with_plans(repo, {}).write({f"profiles/a/companies/c{number}/own.yaml": {} for number in range(60)})
    repo.write({"schemas/idle.schema.json": {"properties": {}}, "profiles/idle/q.yaml": {}})
    visitor = client(repo.write({"log.jsonl": lines(run(1))}))
    assert "the first 10 of 61 Agents with no runs: Idle." in visitor.get("usage").text
    assert column(visitor.get("usage", by="unused", page=2), 2)[-2:] == ["c9", "Everyone"]
    assert downloaded(visitor, by="unused", q="c59") == [
        {"profile": "companies/c59/own", "agent": "a", "for": "c59"}
    ]


def test_too_little_data_says_how_many_reported_and_what_is_lacking(repo):
    serve(
        with_plans(repo, {}, experiments=EXPERIMENTS), lambda _, n: {"all": n} | ({"few": n} if n < 9 else {})
    )
    row = client(repo).get("usage").row("Few")
    assert "companies" in row.partition("Too little data")[0] and "Each group needs 30 companies" in row


@pytest.mark.parametrize("instead", [None, "folder", b"\x1f\x8bdamaged gzip", b"\xff\xfe"])
def test_a_log_that_can_no_longer_be_read_leaves_the_rest(repo, instead):
    with_plans(repo, {}).write({"one": lines(run(1)), "two": lines(run(2), run(3))})
    visitor = client(repo, "one", "two")
    assert "3 runs" in visitor.get("usage").text
    (repo.root / "one").unlink()
    repo.write({"one/x": ""} if instead == "folder" else {"one": instead} if instead else {})
    page = visitor.get("usage")
    assert (page.status, "2 runs" in page.text, "A log is left out" in page.text) == (200, True, True)
    (repo.root / "two").unlink()
    assert "cannot read two" in visitor.get("usage").text


def test_a_rollout_is_judged_anew_when_its_terms_change(repo):
    overlays = {"new": {"share": 50, "unit": "company"}}
    visitor = client(
        serve(with_plans(repo, overlays), lambda served, n: {"m": n % 2 - len(served.data["tone"])})
    )
    assert visitor.get("usage", overlay="new").main.all("tr", "higher")
    with_plans(repo, {"new": {}})
    page = visitor.get("usage", overlay="new")
    assert "not a fair comparison" in page.text and "Higher" not in page.text and page.row("With it")


@pytest.mark.parametrize(
    ("asked", "status"),
    [
        ({"by": "x"}, 404),
        ({"since": "soon"}, 422),
        ({"label": "x"}, 422),
        ({"overlay": "x"}, 422),
        ({"since": "0001-01-01", "by": "day", "sort": "x", "page": "x", "days": "x"}, 200),
    ],
)
def test_an_odd_address_gets_an_answer(repo, asked, status):
    assert (
        client(with_plans(repo, {}).write({"log.jsonl": lines(run(1))})).get("usage", **asked).status
        == status
    )


def test_without_logs_it_says_how_to_get_them(example):
    assert "--logs" in WebClient(example).get("usage").text


def test_a_long_timeline_has_few_bars_and_loses_no_run():
    days = [date(2020, 1, 1) + timedelta(day) for day in range(2000)]
    counts = [DayCount(day, rank, "p", at + 1) for rank in (0, 1, None) for at, day in enumerate(days)]
    chart = charts.timeline(counts, str)
    assert len(chart.table) <= 100 and chart.series == ["p", "p", charts.OTHERS]
    assert sum(sum(row) for _, row in chart.table) == sum(each.runs for each in counts)
    assert min(segment.y for segment in chart.segments) >= charts.TOP - 0.01


def test_a_change_to_the_repository_shows_though_the_logs_are_the_same(repo):
    visitor = client(serve(with_plans(repo, {}, experiments=EXPERIMENTS), lambda _, n: {"m": n}, runs=120))
    assert "not the configured one" not in visitor.get("usage").text
    assert column(visitor.get("usage", label="plan")) == ["starter", "pro"]
    with_plans(repo, {}, companies=1, experiments={"x": {"warm": {"share": 5, "params": {"tone": "warm"}}}})
    assert "not the configured one" in visitor.get("usage").text
    assert column(visitor.get("usage", label="plan")) == ["No plan", "pro"]
    repo.write({"profiles/a/idle.yaml": {}})
    assert column(visitor.get("usage", by="unused")) == ["Idle"]
    repo.write({"profiles/a/p.yaml": {"default": True, "experiments": EXPERIMENTS}})
    assert "not the configured one" not in visitor.get("usage").text
