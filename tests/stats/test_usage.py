import json
from datetime import UTC, datetime, timedelta

import pytest

from helpers.logs import lines, means, outcome, run, runs_by, stats
from profile_loader import JsonLinesLog


def test_the_loaders_own_log_is_summed_up(example):
    profiles = example.load("marketing", "prod", on_event=JsonLinesLog(example.root / "log.jsonl"))
    europe = [profiles.resolve("europe", now=f"2027-01-0{day}T23:30Z") for day in (1, 1, 2)]
    acme = profiles.resolve(company="6f9619ff-8b86-d011-b42d-00c04fc964ff", now="2027-01-02")
    profiles.report(europe[0].id, success=True, cost=0.25)
    profiles.report(europe[2].id, success=False)
    found = example.json("stats", "log.jsonl", "--agent", "marketing")
    assert runs_by(found, "version") == {
        ("marketing", "europe", europe[0].profile.version): 3,
        ("marketing", "companies/acme/default", acme.profile.version): 1,
    }
    assert runs_by(found, "company") == {(None,): 3, ("acme",): 1}
    assert runs_by(found, "reason") == {("explicit",): 3, ("company-default",): 1}
    assert runs_by(found, "day") == {("2027-01-01",): 2, ("2027-01-02",): 2}
    assert means(found) == {"success": (0.5, 2), "cost": (0.25, 1)}
    assert [one["profile"] for one in found["unused"]] == ["companies/globex/default", "north-america"]
    assert found["notes"] == []


def test_an_outcome_may_be_in_another_file_come_twice_or_have_no_run(repo):
    repo.write(
        {
            "late.jsonl": lines(
                outcome(1, {"score": 5}, "2027-02-02T00:00:00.000Z"),
                outcome(1, {"score": 1, "cost": 2}, "2027-02-01T00:00:00.000Z"),
                outcome(2, {"score": 9}),
                outcome(2, {"score": 3}),
                outcome(3, {"score": 100, "other": 1}),
            ),
            "runs.jsonl": lines(run(1), run(2), run(2)),
        }
    )
    found = repo.json("stats", "late.jsonl", "runs.jsonl")
    assert (found["runs"], found["metrics"]) == (2, ["cost", "score"])
    assert means(found) == {"score": (4, 2), "cost": (2, 1)}
    assert found["skipped"] == {"unreadable_lines": 0, "repeated_runs": 1, "outcomes_without_run": 1}


def test_any_text_can_name_a_metric(repo):
    names = ["cost", "Cost", "", "a/b", "a.b", "~0", "0", "*", "$", "q\"'); --", "成本", "#"]
    found = stats(repo, [run(1), outcome(1, {name: number for number, name in enumerate(names)})])
    assert means(found) == {name: (number, 1) for number, name in enumerate(names)}


def test_what_is_not_a_number_spoils_no_mean(repo):
    odd = [None, "fast", [1], float("nan"), float("inf"), 1e308, True, 3]
    events = [event for at, value in enumerate(odd) for event in (run(at), outcome(at, {"m": value, "n": 1}))]
    assert means(stats(repo, events)) == {"m": (2, 2), "n": (1, 8)}


def test_only_the_commonest_metrics_are_kept(repo):
    usual = {f"m{number}": 1 for number in range(50)}
    found = stats(repo, [run(1), run(2), outcome(1, usual), outcome(2, usual | {"a-rare-one": 1})])
    assert found["metrics"] == sorted(usual)
    assert "left out: a-rare-one" in found["notes"][0]


EVENTS = [
    run(1, time="2027-01-30T23:59:59.999Z", env="prod"),
    run(2, time="2027-01-31T00:00:00.000Z", env="prod"),
    run(3, time="2027-01-31T01:00:00+02:00", env="dev"),
    run(4, time="2027-01-31T10:00:00", env="dev", agent="it's"),
    outcome(1, {"m": 1}, "2027-03-01T00:00:00.000Z"),
]


@pytest.mark.parametrize(
    ("arguments", "runs"),
    [
        (["--since", "2027-01-31"], 2),
        (["--since", "2027-01-31T11:00+01:00"], 1),
        (["--since", "2027-02-01"], 0),
        (["--env", "prod"], 2),
        (["--agent", "A"], 3),
        (["--agent", "it's"], 1),
        (["--agent", "a", "--env", "dev"], 1),
    ],
)
def test_selecting_runs(repo, arguments, runs):
    found = stats(repo, EVENTS, *arguments)
    assert (found["runs"], found["skipped"]["outcomes_without_run"]) == (runs, 0)


def test_a_span_ends_now(repo):
    events = [run(days, time=(datetime.now(UTC) - timedelta(days)).isoformat()) for days in (-1, 1, 6, 8)]
    found = stats(repo, [*events, outcome(-1, {"m": 1})], "--since", "7d")
    assert (found["runs"], found["metrics"], found["skipped"]["outcomes_without_run"]) == (2, [], 0)
    assert found["notes"][0] == "left out: 1 run dated in the future"


def test_totals_come_with_the_runs_that_they_are_over(repo):
    events = [run(1, company="x"), run(2, company="x"), run(3, company="x"), run(4, company="y")]
    found = stats(
        repo, [*events, outcome(1, {"cost": 0.1}), outcome(2, {"cost": 0.2}), outcome(4, {"cost": 9})]
    )
    assert found["usage"]["company"][0]["metrics"] == {"cost": {"mean": 0.15, "count": 2, "total": 0.3}}
    assert found["totals"] == {"cost": {"mean": 3.1, "count": 3, "total": 9.3}}
    text = repo.ok("stats", "log.jsonl")
    assert (
        "company  runs  total cost  mean cost  runs with cost\nx        3     0.3         0.15       2\n"
        in text
    )


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["--since", "01/02/2027"], 2, "write it as 2027-01-31"),
        (["--since", "99999999999d"], 2, "write it as 2027-01-31"),
        (["--env", "prd"], 1, "did you mean `prod`?"),
        (["--agent", "%"], 1, "they name a, it's"),
        (["--agent", "\udcff"], 1, "they name a, it's"),
    ],
)
def test_a_mistyped_selection_is_refused(repo, arguments, code, message):
    result = repo.write({"log.jsonl": lines(*EVENTS)}).run("stats", "log.jsonl", *arguments)
    assert result.exit_code == code
    assert message in result.stderr


def test_outside_a_repository_the_rest_is_reported(repo):
    found = stats(repo, [run(1)])
    assert (found["runs"], found["unused"]) == (1, None)
    assert "not a profiles repository" in found["notes"][0]


def test_an_agent_that_does_not_compile_is_named_and_left_out(example):
    found = stats(example.write({"profiles/marketing/base.yaml": "a: ["}), [run(1, agent="marketing")])
    agents = {one["agent"] for one in found["unused"]}
    assert {"reports", "sales"} <= agents and "marketing" not in agents
    assert "does not compile: marketing" in found["notes"][0]


@pytest.mark.parametrize("settings", ["environments: [", b"\xff\xfe\xff", "environments: 3"])
def test_broken_settings_still_give_the_usage(example, settings):
    found = stats(example.write({"profile-compiler.yaml": settings}), [run(1)])
    assert (found["runs"], found["unused"]) == (1, None)
    assert "does not compile" in found["notes"][0]


def test_only_profiles_that_could_be_used_are_unused(repo):
    profiles = {"p": {}, "idle": {}, "off": {"active": False}, "parent": {"abstract": True}}
    repo.write({f"profiles/a/{slug}.yaml": file for slug, file in profiles.items()})
    repo.write({"schemas/a.schema.json": {"properties": {}}})
    found = stats(repo, [run(1), run(2, agent="b", profile="idle")])
    assert (found["unused"], found["unused_agents"]) == ([{"agent": "a", "profile": "idle"}], [])
    assert stats(repo, [run(2, agent="b")])["unused_agents"] == ["a"]


def test_the_text_is_short_and_a_logs_words_stay_text(repo):
    events = [run(number, company=f"c{number:02}\x1b[2J\n") for number in range(25)]
    repo.write({"log.jsonl": lines(*events, outcome(0, {"\x1b[31mcost": 12345.6})) + b"{"})
    text = repo.ok("stats", "log.jsonl")
    assert text.startswith("25 runs on 2027-01-31\nSkipped: 1 torn or unreadable line\n")
    assert "\ncompany       runs  total \\x1b[31mcost  mean \\x1b[31mcost\n" in text
    assert "\nc00\\x1b[2J\\n  1     12,345.60           12,346\n" in text
    assert "c20" not in text
    assert "and 5 more" in text
    assert len(json.loads(repo.ok("stats", "log.jsonl", "--format", "json"))["usage"]["company"]) == 25
