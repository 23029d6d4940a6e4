from random import Random
from statistics import fmean

import pytest
from scipy.stats import ttest_ind

from helpers.logs import lines, outcome, run, stats, with_experiment
from profile_loader._optional.shares import assign


def exposed(arm, values, *, tag="", **facts):
    """One user with one run for each value."""
    for number, value in enumerate(values):
        name = f"{arm}{tag}{number}"
        yield run(name, **{"user": name, "experiments": {"x": arm}} | facts)
        yield outcome(name, {"m": value})


def experiment(repo, events, *arguments):
    (found,) = stats(repo, events, *arguments)["experiments"]
    return found


@pytest.mark.parametrize("offset", [0, 1.8e9])
def test_the_interval_is_welchs_over_each_units_mean(repo, offset):
    random, events, units = Random(1), [], {"control": [], "new": []}
    for user in range(130):
        arm = "new" if user % 3 == 0 else "control"
        values = [offset + random.gauss(*((2, 3) if arm == "new" else (0, 1))) for _ in range(1 + user % 4)]
        units[arm].append(fmean(values))
        for number, value in enumerate(values):
            events += (
                run((user, number), user=user, experiments={"x": arm}),
                outcome((user, number), {"m": value}),
            )
    control, new = experiment(repo, events)["arms"]
    interval = ttest_ind(units["new"], units["control"], equal_var=False).confidence_interval()
    assert (control["name"], control["units"], new["units"], control["runs"] + new["runs"]) == (
        ("control", 86, 44, len(events) // 2)
    )
    assert new["metrics"]["m"] == {"mean": pytest.approx(fmean(units["new"])), "count": 44}
    found = new["effects"]["m"]
    assert (found["low"], found["high"]) == pytest.approx(tuple(interval), abs=1e-5)
    assert found["verdict"] == "higher"


def simulated_verdicts(repo, effect_size, count):
    """Users differ, and some come often: counting runs would make a third of these look significant."""
    random, events = Random(7), []
    for agent in range(count // 10):
        # Ten experiments overlap on the same runs, as they do in use.
        for user in range(150):
            arms = {f"x{n}": assign(f"x{n}", {"new": 40}, f"{agent}/{user}") for n in range(10)}
            level = random.gauss(effect_size * (arms["x0"] == "new"), 1)
            for number in range(random.choice([1, 1, 1, 2, 12])):
                name = f"{agent}/{user}/{number}"
                events.append(run(name, agent=str(agent), user=user, experiments=arms))
                events.append(outcome(name, {"m": random.gauss(level, 0.3)}))
    return [(one["name"], one["arms"][1]["effects"]["m"]) for one in stats(repo, events)["experiments"]]


def test_with_no_effect_one_experiment_in_twenty_looks_significant(repo):
    verdicts = [found["verdict"] for _, found in simulated_verdicts(repo, 0, 1000)]
    assert len(verdicts) == 1000
    assert "too-little-data" not in verdicts
    assert 33 <= verdicts.count("higher") + verdicts.count("lower") <= 67


def test_a_planted_effect_is_found_and_its_interval_covers_it(repo):
    planted = [found for name, found in simulated_verdicts(repo, -0.8, 300) if name == "x0"]
    assert [found["verdict"] for found in planted] == ["lower"] * 30
    assert sum(found["low"] <= -0.8 <= found["high"] for found in planted) >= 26


@pytest.mark.parametrize(
    ("control", "new", "verdict"),
    [
        ([0, 1] * 50, [5, 6] * 14 + [5], "too-little-data"),
        ([0, 1] * 50, [5, 6] * 15, "higher"),
        ([0, 1] * 50, [0, 1] * 15, "unclear"),
        ([0, 1] * 50, [], "too-little-data"),
        ([1] * 20 + [0] * 980, [0] * 40, "too-little-data"),
        ([1] * 100 + [0] * 400, [0] * 500, "lower"),
        ([0] * 40, [0] * 40, "too-little-data"),
        ([0.1] * 1000, [0.1] * 77, "too-little-data"),
        ([100] * 40, [50] * 40, "lower"),
        ([1e89, -1e89] * 20, [1e-200, 0] * 20, "unclear"),
    ],
    ids=["29", "30", "alike", "none", "rare", "wiped out", "never", "rounding", "steady", "extreme"],
)
def test_whether_there_is_enough_data(repo, control, new, verdict):
    events = [*exposed("control", control), *exposed("new", new or [None])]
    found = experiment(repo, events)["arms"][1]["effects"]["m"]
    assert found["verdict"] == verdict
    assert (found["low"] is None) == (verdict == "too-little-data") == bool(found["lacking"])


@pytest.mark.parametrize(
    ("control", "new", "lacking"),
    [
        (
            [1] * 9 + [None] * 500,
            [0] * 40,
            "each group needs 30 users that reported it, and they have 9 and 40",
        ),
        ([0] * 40, [0] * 40, "all the users have the same value"),
        ([1] * 20 + [0] * 980, [0] * 40, "rare or lopsided, so it needs about 28 times as many users"),
    ],
)
def test_too_little_data_says_what_is_lacking(repo, control, new, lacking):
    found = experiment(repo, [*exposed("control", control), *exposed("new", new)])
    assert lacking in found["arms"][1]["effects"]["m"]["lacking"]


@pytest.mark.parametrize("runs_a_user", [1, 8])
def test_a_variant_that_loses_its_failures_is_no_clean_win(repo, runs_a_user):
    random, events = Random(2), []
    profiles = with_experiment(repo, p=50).load("a", on_event=events.append)
    for number in range(300 * runs_a_user):
        resolved, success = profiles.resolve("p", user=number % 300), random.random() < 0.6
        profiles.report(resolved.id, cost=random.random())
        if success or not resolved.data:
            profiles.report(resolved.id, success=success)
    found = experiment(repo, events)
    effects = found["arms"][1]["effects"]
    assert (found["split"], effects["success"]["verdict"]) == ("as-configured", "higher")
    assert (effects["success"]["is_in_doubt"], effects["cost"]["is_in_doubt"]) == (True, False)
    assert "does not report as often as `control` (`success` in" in found["warnings"][0]


@pytest.mark.parametrize(
    ("control", "new", "split"),
    [
        (800, 200, "as-configured"),
        (770, 230, "as-configured"),
        (700, 300, "mismatch"),
        (100, 0, "mismatch"),
        (0, 10, "mismatch"),
        (5, 0, "unchecked"),
    ],
)
def test_the_split_is_held_against_the_configured_one(repo, control, new, split):
    events = [*exposed("control", [1] * control), *exposed("new", [1] * new)]
    found = experiment(with_experiment(repo, p=20), events)
    assert [(arm["units"], arm["configured_share"]) for arm in found["arms"]] == [(control, 80), (new, 20)]
    assert found["split"] == split
    assert len(found["warnings"]) == (split == "mismatch")


def test_the_loaders_assignment_passes_as_configured(repo):
    events = []
    profiles = with_experiment(repo, p=12.5).load("a", on_event=events.append)
    for number in range(2000):
        profiles.resolve("p", user=number, company=f"c{number % 40}")
    found = experiment(repo, events)
    assert (found["split"], found["warnings"]) == ("as-configured", [])


def test_a_variant_that_is_no_longer_configured_is_a_mismatch(repo):
    found = experiment(with_experiment(repo, p=20), [*exposed("control", [1] * 9), *exposed("old", [1])])
    assert "old has 10% of the users, not 0%" in found["warnings"][0]


def test_an_experiment_that_is_gone_is_still_reported(repo):
    found = experiment(with_experiment(repo, other=20), [*exposed("control", [1] * 50), *exposed("new", [2])])
    assert (found["split"], found["arms"][1]["configured_share"]) == ("unchecked", None)


def test_each_profile_is_held_against_its_own_shares(repo):
    events = [*exposed("control", [1] * 270), *exposed("new", [1] * 30)]
    events += [
        *exposed("control", [1] * 50, tag="q", profile="q"),
        *exposed("new", [1] * 50, tag="q", profile="q"),
    ]
    found = experiment(with_experiment(repo, p=10, q=50), events)
    assert (found["split"], found["arms"][1]["configured_share"]) == ("as-configured", 20)
    assert "the profiles p, q do not all have the same shares" in found["warnings"][0]


def test_units_are_users_else_companies_and_the_doubtful_are_left_out(repo):
    callers = [("u", "acme", "new"), ("u", "globex", "new"), (None, "acme", "control"), (None, None, "new")]
    callers += [("moved", None, "control"), ("moved", None, "new")]
    events = [
        run(at, user=user, company=company, experiments={"x": arm})
        for at, (user, company, arm) in enumerate(callers)
    ]
    found = experiment(repo, events)
    assert [(arm["units"], arm["runs"]) for arm in found["arms"]] == [(1, 1), (1, 2)]
    assert (found["switched_units"], found["runs_without_unit"], len(found["warnings"])) == (1, 1, 2)


def test_assigning_whole_companies_is_noticed(repo):
    events = []
    profiles = with_experiment(repo, p=50).load("a", on_event=events.append)
    for number in range(200):
        profiles.resolve("p", user=number, company=f"c{number % 40}", unit=f"c{number % 40}")
    followed = experiment(repo, events)
    assert (sum(arm["units"] for arm in followed["arms"]), followed["warnings"]) == (40, [])
    events = [{key: value for key, value in event.items() if key != "units"} for event in events]
    inferred = experiment(repo, events)
    assert (inferred["unit"], inferred["arms"]) == (followed["unit"], followed["arms"])
    assert inferred["unit"] == "company" and "companies are counted" in inferred["warnings"][0]
    by_company = experiment(repo, events, "--unit", "company")
    assert (sum(arm["units"] for arm in by_company["arms"]), by_company["warnings"]) == (40, [])


def test_environments_are_never_pooled(repo):
    events = [*exposed("new", [1, 1], env="prod"), *exposed("new", [1], tag="dev", env="dev")]
    found = stats(repo, events)["experiments"]
    assert [(one["env"], one["arms"][1]["units"]) for one in found] == [("dev", 1), ("prod", 2)]


def test_the_text(repo):
    events = [*exposed("control", [0, 1] * 20), *exposed("new", [1, 1, 1, 0] * 10), outcome("new0", {"n": 2})]
    text = with_experiment(repo, p=10).write({"log": lines(*events)}).ok("stats", "log")
    assert text.partition("Experiment ")[2].splitlines()[:12] == [
        "x (a)",
        "arm      users  runs  share  configured",
        "control  40     40    50%    90%",
        "new      40     40    50%    10%",
        "",
        "metric  arm      users  mean  difference  95% interval         verdict",
        "m       control  40     0.5",
        "m       new      40     0.75  +0.25       +0.03907 to +0.4609  higher, but in doubt",
        "n       control  0      -",
        "n       new      1      2     -           -                    too little data",
        "Too little data for n in new: each group needs 30 users that reported it, and they have 0 and 1.",
        "warning: the split is not the configured one (control has 50% of the users, not 90%; new has 50% of "
        "the users, not 10%). If the shares changed, choose a period that starts after that; if not, events "
        "are being lost and the results are biased",
    ]


def test_each_experiment_is_counted_by_the_unit_in_the_record(repo):
    events = [
        run(n, user=f"u{n}", company=f"c{n % 2}", experiments={"a/~b": "new", "x": "new", "old": "new"})
        | {"units": {"a/~b": f"team{n % 4}", "x": f"u{n}"}}
        for n in range(12)
    ]
    events.append(run("before units", user="u0", company="c0", experiments={"x": "new"}))
    for arguments, expected in (((), [4, 12, 12]), (("--unit", "company"), [2, 2, 2])):
        found = stats(repo, events, *arguments)["experiments"]
        assert [sum(arm["units"] for arm in each["arms"]) for each in found] == expected
