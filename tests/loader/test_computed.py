import subprocess
import sys
from datetime import UTC, date, datetime
from enum import StrEnum

import pytest

from helpers.bundles import bundle_path, load_agent, load_default
from profile_loader import ComputedError


def test_expressions_run_in_dependency_order_on_the_callers_data(repo):
    computed = {"seats": "int(params.monthly) + 1", "monthly": "params.budget / 12.0"}
    profiles = load_default(repo, {"params": {"budget": 120}, "computed": computed})
    assert profiles.resolve().data == {"budget": 120, "monthly": 10.0, "seats": 11}
    assert profiles.resolve(data={"budget": 24}).data["seats"] == 3
    assert profiles.resolve(data={"monthly": 1}).data["seats"] == 2
    assert profiles.resolve(data={"monthly": 1}, prefer="profile").data["seats"] == 11


def test_expressions_see_the_caller(repo):
    expression = "[user, company, env, context.n, now.getFullYear()]"
    profiles = load_default(repo, {"computed": {"channels": expression}})
    run = profiles.resolve(user="u-1", company="acme", context={"n": (1, 2)}, now="2031-05-01")
    assert run.data["channels"] == ["u-1", "acme", None, [1, 2], 2031]


@pytest.mark.parametrize(
    ("expression", "arguments", "message"),
    [
        ("context.n", {}, "'monthly' failed: Key not found"),
        ("context.n", {"context": {"n": "7"}}, "gave a value of type string, not number"),
        ("context.n", {"context": {"n": object()}}, r"context\.n is not a value that an expression can read"),
        ("1.0 / params.budget", {"data": {"budget": 0}}, "not finite"),
        ("params.budget", {"data": {"budget": "much"}}, "needs 'budget' to be of type number"),
        ("params.budget", {"data": {"budget": 10**400}}, r"params\.budget is not a value"),
    ],
)
def test_an_expression_that_fails(repo, expression, arguments, message):
    profiles = load_default(repo, {"params": {"budget": 1}, "computed": {"monthly": expression}})
    with pytest.raises(ComputedError, match=message):
        profiles.resolve(**arguments)


def test_a_number_beyond_64_bits_is_still_a_number(repo):
    profiles = load_default(
        repo, {"params": {"budget": 10**20}, "computed": {"monthly": "params.budget / 2.0"}}
    )
    assert profiles.resolve().data["monthly"] == 5e19


def test_functions_run_last_and_do_not_see_each_other(repo):
    def describe(scope, label):
        scope["params"]["channels"].append(label)
        return f"{label} {scope['user']} {sorted(scope['params'])} {scope['params']['channels']}"

    computed = {name: {"function": "describe", "args": {"label": name}} for name in ("tone", "url")}
    profile = {"params": {"channels": []}, "computed": computed | {"seats": "1"}}
    assert load_default(repo, profile, functions={"describe": describe}).resolve(user="u-1").data == {
        "channels": [],
        "seats": 1,
        "tone": "tone u-1 ['channels', 'seats'] ['tone']",
        "url": "url u-1 ['channels', 'seats'] ['url']",
    }


@pytest.mark.parametrize(
    ("functions", "message"),
    [
        (None, r"'count' for 'seats' was not passed to load\(functions="),
        ({"count": lambda scope: 1 / 0}, "it raised ZeroDivisionError"),
        ({"count": lambda scope: 1.5}, "type number, not integer"),
        ({"count": lambda scope: True}, "type boolean, not integer"),
        ({"count": lambda scope: {1}}, "type set, which is not JSON"),
    ],
)
def test_a_function_that_fails(repo, functions, message):
    profiles = load_default(repo, {"computed": {"seats": {"function": "count"}}}, functions=functions)
    with pytest.raises(ComputedError, match=message):
        profiles.resolve()


RESOLVE_UNDER_A_CAP = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
from profile_loader import ComputedError, load
try:
    load(sys.argv[1]).resolve(context={"rows": [1] * 90_000})
except ComputedError as error:
    print(error)
"""


@pytest.mark.parametrize(
    ("kind", "seed", "mention"),
    [
        ("string", "x" * 10, "params.p{}"),
        ("array", [1] * 100, "params.p{}"),
        ("array", [1] * 10, "params.p{}"),
        ("array", [[]] * 100, "params . p{}"),
        ("array", [], "context.rows"),
        ("array", [], "context['rows']"),
    ],
)
def test_a_growing_expression_is_refused_under_a_memory_cap(repo, kind, seed, mention):
    parameters = {f"p{number}": {"type": kind} for number in range(10)}
    computed = {f"p{number + 1}": "+".join([mention.format(number)] * 30) for number in range(9)}
    load_default(repo, {"params": {"p0": seed}, "computed": computed}, parameters=parameters)
    command = [sys.executable, "-c", RESOLVE_UNDER_A_CAP, bundle_path(repo)]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.stdout.endswith(("reads more than 10 MB\n", "gave more than 1 MB\n")), done.stderr


def test_a_result_may_be_1_mb_and_no_more(repo):
    profiles = load_default(repo, {"computed": {"tone": "context.text"}})
    assert len(profiles.resolve(context={"text": "x" * 1_000_000}).data["tone"]) == 1_000_000
    with pytest.raises(ComputedError, match="gave more than 1 MB"):
        profiles.resolve(context={"text": "x" * 1_000_001})


OVERLAYS = """
    default: true
    params: {tone: calm, rules: {a: 1}}
    overlays:
      sale: {starts: 2098-12-01, expires: 2098-12-26, params: {tone: festive, rules: {b: 2}}}
      channel: {when: 'context.channel == "sms"', params: {tone: brief}}
"""


@pytest.mark.parametrize(
    ("now", "context", "tone", "applied"),
    [
        ("2098-11-30T23:59:59.999", None, "calm", []),
        ("2098-12-01", {"channel": "mail"}, "festive", ["sale"]),
        ("2098-12-26T23:59:59.999", {"channel": "sms"}, "brief", ["sale", "channel"]),
        ("2098-12-27", {"other": 1}, "calm", []),
    ],
)
def test_overlays_apply_in_their_time_and_in_the_order_written(repo, now, context, tone, applied):
    run = load_agent(repo, {"base": OVERLAYS}).resolve(now=now, context=context)
    assert (run.data["tone"], run.record["overlays"]) == (tone, applied)
    assert run.data["rules"] == ({"a": 1, "b": 2} if applied else {"a": 1})


def test_context_that_cel_cannot_read_harms_only_its_own_key(repo):
    profiles = load_agent(repo, {"base": OVERLAYS})
    for value in (
        object(),
        2**64,
        "\ud800",
        date(2030, 1, 1),
        datetime(2030, 1, 1, tzinfo=UTC),
        datetime(2030, 1, 1),
        {None: 1},
        {1.5: 1},
        [{1}],
    ):
        assert profiles.resolve(context={"channel": "sms", "odd": value}).data["tone"] == "brief"
        with pytest.raises(ComputedError, match=r"context\.channel is not a value"):
            profiles.resolve(context={"channel": value})
    readable = {"channel": StrEnum("Channel", "sms").sms, 1: 2, "page": "x" * 20_000_000}
    assert profiles.resolve(context=readable).data["tone"] == "brief"


def test_a_condition_that_fails_otherwise_is_an_error(repo):
    overlays = {"big": {"when": "context.seats > 5", "params": {"tone": "formal"}}}
    with pytest.raises(ComputedError, match="the overlay 'big' failed"):
        load_default(repo, {"overlays": overlays}).resolve(context={"seats": "7"})


def test_an_expression_reads_overlaid_values_and_a_child_beats_its_parents_overlay(repo):
    base = {
        "params": {"budget": 12},
        "computed": {"monthly": "params.budget / 12.0"},
        "overlays": {"boost": {"starts": "2000-01-01", "params": {"budget": 24, "seats": 1}}},
    }
    child = {"extends": "base", "computed": {"seats": "9"}}
    profiles = load_agent(repo, {"base": base, "child": child})
    assert profiles.resolve("child").data == {"budget": 24, "monthly": 2, "seats": 9}


class Unread(list):
    def __iter__(self):
        raise AssertionError("it was read")


@pytest.mark.parametrize(
    "when",
    [
        "context.tier == 'gold'",
        "context['tier'] == 'gold'",
        "has(context.tier) && !has(context.other)",
        "'tier' in context && !('other' in context)",
        "context.chat.id == 7",
        "context.chat['id'] == 7 && context.tier.startsWith('g')",
    ],
)
def test_the_context_that_is_not_named_is_not_looked_at(repo, when):
    profiles = load_default(repo, {"overlays": {"o": {"when": when, "params": {"tone": "calm"}}}})
    context = {"tier": "gold", "messages": Unread(), "chat": {"id": 7, "messages": Unread()}}
    assert profiles.resolve(context=context).data == {"tone": "calm"}


@pytest.mark.parametrize(
    "when",
    [
        "context.size() == 3 && size(context) == 3",
        "context.chat.size() == 2 && context.chat.id == 7",
        "context.chat.id == 7 && size(context.chat) == 2",
        "context[context.key].id == 7",
        "'a' + 'b' in context",
        "context['a' + 'b'] == 1",
        "'id' in context.chat",
        "(context).ab == 1",
        "context // .key\n.ab == 1",
    ],
)
def test_the_context_is_there_however_it_is_reached(repo, when):
    profiles = load_default(repo, {"overlays": {"o": {"when": when, "params": {"tone": "calm"}}}})
    context = {"ab": 1, "key": "chat", "chat": {"id": 7, "to": 8}}
    assert profiles.resolve(context=context).data == {"tone": "calm"}


def test_a_system_with_no_time_zones_is_told_what_to_install(repo, tmp_path, monkeypatch):
    profiles = load_default(repo, {"computed": {"seats": "now.getHours(context.zone)"}})
    with pytest.raises(ComputedError, match="there is no such time zone"):
        profiles.resolve(context={"zone": "Europe/Pariss"})
    monkeypatch.setenv("TZDIR", str(tmp_path))
    bundle = str(bundle_path(repo))
    program = f"import profile_loader as p; p.load({bundle!r}).resolve(context={{'zone': 'Asia/Tokyo'}})"
    bare = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=False)
    assert "this system has no time zone data; install its tzdata package" in bare.stderr
