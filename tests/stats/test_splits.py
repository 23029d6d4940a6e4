import json
from collections import defaultdict
from random import Random
from statistics import fmean

import pytest
from scipy.stats import ttest_ind

from helpers.logs import lines, outcome, run, serve, stats, with_plans

PRO = {"labels": {"plan": "pro"}}


def scores(effect=0):
    """Companies differ, and those on `pro` do far better whatever they get."""
    random = Random(3)
    levels = [random.gauss(0 if number % 3 else 5, 1) for number in range(120)]
    return lambda served, company: {
        "score": levels[company] + random.gauss(effect * (served.data["tone"] == "new"), 0.2)
    }


def split(repo, *arguments):
    (found,) = repo.json("stats", "log.jsonl", "--by-overlay", "new", *arguments)["overlays"]
    return found


def units(found):
    return [arm["units"] for arm in found["comparison"]["arms"]]


def effect(found):
    return found["comparison"]["arms"][1]["effects"]["score"]


def test_a_plans_cost_is_read_by_its_label(repo):
    serve(
        with_plans(repo, {"big": {"for": PRO}}),
        lambda served, _: {"cost": 3 if served.data["tone"] == "big" else 0.5},
    )
    (found,) = repo.json("stats", "log.jsonl", "--by-label", "plan")["labels"]
    assert [
        (each["key"], each["companies"], each["runs"], each["metrics"]["cost"]) for each in found["groups"]
    ] == [
        ({"plan": "starter"}, 80, 480, {"mean": 0.5, "count": 480, "total": 240}),
        ({"plan": "pro"}, 40, 240, {"mean": 3, "count": 240, "total": 720}),
    ]
    text = repo.ok("stats", "log.jsonl", "--by-label", "plan")
    assert "pro      40         240   720         3\nwarning: each company counts under the label" in text


def test_no_run_is_lost_for_want_of_a_label(repo):
    events = [run(at, company=name) for at, name in enumerate(["c0", "loner", "17", "gone", None])]
    (found,) = stats(with_plans(repo, {}), [*events, outcome(4, {"m": 2})], "--by-label", "plan")["labels"]
    assert [(each["key"]["plan"], each["companies"], each["runs"]) for each in found["groups"]] == [
        (None, 2, 4),
        ("pro", 1, 1),
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["--by-label", "plans"], "did you mean `plan`?"), (["--by-overlay", "nwe"], "the overlay `nwe`")],
)
def test_a_mistyped_split_is_refused(repo, arguments, message):
    result = serve(with_plans(repo, {"new": {}}), scores(), runs=1).run("stats", "log.jsonl", *arguments)
    assert result.exit_code == 1 and message in result.stderr


def test_a_rollouts_interval_is_welchs_over_its_own_unit(repo):
    score, values = scores(4), defaultdict(list)

    def remembered(served, company):
        metrics = score(served, company)
        values[served.data["tone"], company].append(metrics["score"])
        return metrics

    found = split(serve(with_plans(repo, {"new": {"share": 50, "unit": "company"}}), remembered))
    new, plain = ([fmean(v) for (tone, _), v in values.items() if tone == side] for side in ("new", "plain"))
    assert (found["comparison"]["unit"], units(found)) == ("company", [len(plain), len(new)])
    interval = ttest_ind(new, plain, equal_var=False).confidence_interval()
    assert (effect(found)["low"], effect(found)["high"]) == pytest.approx(tuple(interval))
    assert (effect(found)["verdict"], found["warnings"], found["comparison"]["warnings"]) == (
        "higher",
        [],
        [],
    )


def test_only_those_who_could_have_got_it_are_compared(repo):
    found = split(serve(with_plans(repo, {"new": {"for": PRO, "share": 50}}), scores()))
    with_it, without = (group["metrics"]["score"]["mean"] for group in found["groups"])
    assert with_it > without + 3
    assert (found["comparison"]["unit"], sum(units(found)), effect(found)["verdict"]) == (
        "user",
        120,
        "unclear",
    )


def test_runs_outside_its_dates_or_its_profiles_are_not_compared(repo):
    with_plans(repo, {"new": {"share": 50, "starts": "2027-01-10"}}).write({"profiles/a/other.yaml": {}})
    serve(repo, scores(), day="2027-01-09")
    repo.load("a", on_event=(events := []).append).resolve("other", user="u0", now="2027-01-11")
    with (repo.root / "log.jsonl").open("ab") as log:
        log.write(lines(*events))
    found = split(serve(repo, scores()))
    assert (sum(arm["runs"] for arm in found["comparison"]["arms"]), found["warnings"]) == (720, [])


def test_a_widened_rollout_is_judged_since_it_was_widened(repo):
    for day, overlays in enumerate([{}, {"new": {"share": 10}}, {"new": {"share": 50}}], 1):
        # Everything gets better by the day, which must not pass for an effect.
        serve(
            with_plans(repo, overlays),
            lambda _, n, day=day: {"score": day * 9 + n % 2},
            day=f"2027-01-0{day}",
        )
    found = split(repo)
    assert "only runs after 2027-01-02 00:00:00 UTC are compared" in found["warnings"][0]
    assert (sum(units(found)), effect(found)["verdict"]) == (360, "unclear")
    assert sum(group["runs"] for group in found["groups"]) == 3 * 720


def test_an_application_that_draws_by_company_is_followed(repo):
    found = split(serve(with_plans(repo, {"new": {"share": 50}}), scores(), asks=lambda name: {"unit": name}))
    assert (found["comparison"]["unit"], sum(units(found)), found["warnings"]) == ("company", 120, [])


def test_a_unit_that_the_logs_do_not_hold_gives_no_verdict(repo):
    serve(with_plans(repo, {"new": {"share": 50}}), scores(9), asks=lambda name: {"unit": f"team of {name}"})
    found = split(repo)
    assert units(found) == [0, 0] and "something that the logs do not hold" in found["warnings"][0]
    assert "No run fits" in repo.ok("stats", "log.jsonl", "--by-overlay", "new")


@pytest.mark.parametrize(
    ("terms", "why"),
    [
        ({"for": PRO}, "chance does not decide"),
        ({"for": PRO, "share": 100}, "chance does not decide"),
        ({"share": 50, "when": "company.size() > 2"}, "a condition or on context"),
        ({"share": 50, "for": {"context": {"team": "c3"}}}, "a condition or on context"),
        ({"share": 50, "unit": "context.team"}, "drawn by `context.team`"),
    ],
)
def test_what_chance_did_not_decide_is_no_win(repo, terms, why):
    found = split(
        serve(with_plans(repo, {"new": terms}), scores(9), asks=lambda name: {"context": {"team": name}})
    )
    assert found["comparison"] is None and why in found["warnings"][0]
    text = repo.ok("stats", "log.jsonl", "--by-overlay", "new")
    assert "not a fair comparison" in text and "higher" not in text


def test_an_overlay_that_is_gone_still_has_its_totals(repo):
    serve(with_plans(repo, {"new": {"share": 50}}), scores())
    found = split(with_plans(repo, {}))
    assert (sum(group["runs"] for group in found["groups"]), found["comparison"]) == (720, None)


def test_a_rollout_that_loses_events_is_in_doubt(repo):
    serve(with_plans(repo, {"new": {"share": 50}}), scores(9))
    events = map(json.loads, repo.read("log.jsonl").splitlines())
    kept = [each for each in events if not each.get("overlays") or int(each["user"][1:]) % 2]
    found = split(repo.write({"log.jsonl": lines(*kept)}))
    assert (found["comparison"]["split"], effect(found)["is_in_doubt"]) == ("mismatch", True)
