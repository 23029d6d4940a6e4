"""What an application pays: at its start, and on each run."""

import json
import time
from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from functools import partial
from itertools import cycle, islice
from random import Random
from typing import Any

from dynaconf import Dynaconf  # type: ignore[import-untyped]
from jinja2.sandbox import SandboxedEnvironment

from benchmarks import companies, plans
from benchmarks.fleet import Fleet, Values, as_yaml, write
from benchmarks.processes import in_turn, require
from benchmarks.setting import Setting
from benchmarks.table import Row, ratio
from profile_loader import Run, load

# Each prints one value of one profile.
_OURS = "from profile_loader import load; print(load({bundle!r}).resolve({slug!r}).data['budget'])"
_DYNACONF = (
    "from dynaconf import Dynaconf;"
    "print(Dynaconf(settings_files=[{settings!r}], environments=True, env={slug!r}).budget)"
)
_FLOOR = "import json; print(len(json.load(open({bundle!r}, 'rb'))))"

# What to call, and with which arguments, one at a time.
Calls = tuple[Callable[[Any], object], Sequence[Any]]


def _race(setting: Setting, *contenders: Calls) -> list[list[float]]:
    """Seconds a call, by round. The first round fills caches, and is dropped."""
    clock = time.process_time if setting.by_cpu else time.perf_counter

    def each(function: Callable[[Any], object], arguments: Sequence[Any]) -> float:
        start = clock()
        for argument in arguments:
            function(argument)
        return (clock() - start) / len(arguments)

    rounds = in_turn([partial(each, *calls) for calls in contenders], setting.size.rounds * 4 + 1)
    return [seconds[1:] for seconds in rounds]


def _one_agent(setting: Setting) -> Iterator[Row]:
    fleet = Fleet(1, setting.size.fleet.profile_count)
    root = setting.repository(fleet)
    setting.build(root).run()
    bundle, settings = root / "dist" / f"{fleet.agents[0]}.json", root / "dynaconf.json"
    profiles = load(bundle)
    values = {slug: profiles.resolve(slug).data for slug in fleet.slugs}
    # Dynaconf gets the profiles resolved already, each as one of its environments.
    settings.write_text(json.dumps(values))
    dynaconf = Dynaconf(settings_files=[str(settings)], environments=True)
    for slug, data in values.items():
        theirs = dynaconf.from_env(slug).as_dict()
        require(all(theirs[name.upper()] == data[name] for name in data), f"Dynaconf differs on {slug}")

    names = {"bundle": str(bundle), "settings": str(settings), "slug": fleet.slugs[-1]}
    starts = [setting.python(root, "-c", code.format(**names)) for code in (_OURS, _DYNACONF, _FLOOR)]
    printed = [start.run().output.strip() for start in starts]
    require(printed[:2] == [str(values[fleet.slugs[-1]]["budget"])] * 2, "the first values differ")
    ours, peer, floor = setting.race(*starts, rounds=6)
    measure = f"Start to first value, {fleet.total:,} profiles, ÷"
    yield ratio(f"{measure} a process that only does `json.load`", ours, floor, 1.5, 1.2)
    yield ratio(f"{measure} Dynaconf", ours, peer)

    ours, copying, peer = _race(
        setting,
        (lambda slug: profiles.resolve(slug).data, fleet.slugs * 50),
        (lambda slug: deepcopy(values[slug]), fleet.slugs * 50),
        (lambda slug: dynaconf.from_env(slug).as_dict(), fleet.slugs),
    )
    yield ratio("`resolve(...).data` ÷ `copy.deepcopy` of the same dict", ours, copying, 0.5, 0.2)
    yield ratio("`resolve(...).data` ÷ Dynaconf's `from_env(...).as_dict()`", ours, peer)


def _by_company(setting: Setting, count: int) -> Callable[[str], object]:
    root = write(setting.scratch / f"companies-{count}", companies.plain_files(count))
    setting.build(root).run()
    profiles = load(root / "dist" / f"{companies.AGENT}.json")
    last = profiles.resolve(company=companies.names(count)[-1])
    require(last.reason == "company-default", "a company got no default")
    return lambda company: profiles.resolve(company=company).data


def _callers(count: int, calls: int) -> list[str]:
    callers = list(islice(cycle(companies.names(count)), calls))
    Random(0).shuffle(callers)
    return callers


def _many_companies(setting: Setting) -> Iterator[Row]:
    """The same callers show what the lookup costs. When all call, the processor's cache misses too."""
    count = setting.size.companies
    large, small = _by_company(setting, count), _by_company(setting, 10)
    ten, everyone = _callers(10, count), _callers(count, count)
    same, spread, few = _race(setting, (large, ten), (large, everyone), (small, ten))
    measure = f"`resolve` with {count:,} companies ÷ with 10"
    yield ratio(f"{measure}, for the same 10 callers", same, few, 1.5, 1.1)
    yield ratio(f"{measure}, each call for another company", spread, few, 1.5, 1.1)


def _on_plans(setting: Setting, name: str, layers: Values) -> Callable[[str], Run]:
    files = dict(plans.files(setting.size.companies, has_layers=False, has_own_files=False))
    files[f"profiles/{companies.AGENT}/base.yaml"] += as_yaml(layers)
    root = write(setting.scratch / name, files.items())
    setting.build(root).run()
    profiles = load(root / "dist" / f"{companies.AGENT}.json")
    return lambda company: profiles.resolve(company=company, user="u-1")


def _targeted(setting: Setting) -> Iterator[Row]:
    """The second bundle has the experiments, and the first caller's overlays for everyone."""
    count = setting.size.companies
    names, layers = companies.names(count), plans.layers(companies.names(count))
    for overlay in layers["overlays"].values():
        overlay["for"].pop("context", None)
        overlay.pop("share", None)
    whole = _on_plans(setting, "all-layers", layers)
    own = whole(names[0]).record["overlays"]
    kept = {name: {k: v for k, v in layers["overlays"][name].items() if k != "for"} for name in own}
    bare = _on_plans(setting, "own-layers", layers | {"overlays": kept})
    require(whole(names[0]).data == bare(names[0]).data, "the two bundles serve other values")
    alike = [name for name in names if whole(name).record["overlays"] == own]
    ours, floor = _race(setting, (whole, alike[:1000]), (bare, alike[:1000]))
    measure = f"`resolve` with {count:,} companies on plans, 50 targeted overlays and 5 experiments"
    yield ratio(f"{measure} ÷ with only the {len(own)} overlays that apply", ours, floor, 1.5)


def _unread_context(setting: Setting) -> Iterator[Row]:
    overlays = {f"o{n}": {"when": f"context.tier == {n}", "params": {"level": n}} for n in range(50)}
    files = {
        "schemas/bot.schema.json": json.dumps({"properties": {"level": {"type": "integer"}}}),
        "profiles/bot/base.yaml": json.dumps({"default": True, "overlays": overlays}),
    }
    root = write(setting.scratch / "unread-context", files.items())
    setting.build(root).run()
    profiles = load(root / "dist" / "bot.json")
    small = {"tier": 7}
    large = small | {"messages": [{"role": "user", "content": f"Message {n}. " * 20} for n in range(200)]}
    require(profiles.resolve(context=large).data == {"level": 7}, "the overlay did not apply")

    def resolve(context: dict[str, Any]) -> object:
        return profiles.resolve(context=context).data

    ours, without = _race(setting, (resolve, [large] * 20), (resolve, [small] * 20))
    measure = "`resolve` with 50 conditions and 200 unread messages in `context` ÷ with none"
    yield ratio(measure, ours, without, 1.2, 1.05)


_PARAGRAPH = "Answer the customer's question in full, and say so when you do not know the answer. " * 4
_PROMPT = f"""You support {{{{ company }}}}. Be {{{{ tone | lower }}}}, in {{{{ language }}}}.
{_PARAGRAPH * 4}
{{% if refunds.allowed %}}You may refund up to {{{{ refunds.limit }}}} {{{{ currency }}}}.{{% endif %}}
{{% for tool in tools %}}- {{{{ tool.name }}}}: {{{{ tool.purpose }}}}
{{% endfor %}}{_PARAGRAPH * 4}
Keep to these rules: {{{{ guardrails | join(", ") }}}}. Sign as {{{{ signature | default(company) }}}}.
{_PARAGRAPH * 3}
The question is: {{{{ question }}}}
"""
_PROMPT_DATA = {
    "company": "Acme",
    "tone": "Warm",
    "language": "English",
    "currency": "EUR",
    "refunds": {"allowed": True, "limit": 50},
    "tools": [{"name": f"tool{n}", "purpose": "Looks something up."} for n in range(5)],
    "guardrails": ["no-pii", "no-legal-advice", "no-discounts"],
}


def _template(setting: Setting) -> Iterator[Row]:
    properties: dict[str, Any] = {name: {} for name in _PROMPT_DATA} | {"prompt": {"x-template": "jinja"}}
    files = {
        "schemas/bot.schema.json": json.dumps({"properties": properties}),
        "profiles/bot/_agent.yaml": "inputs: [question]",
        "profiles/bot/base.yaml": json.dumps({"default": True, "params": _PROMPT_DATA | {"prompt": _PROMPT}}),
    }
    root = write(setting.scratch / "template", files.items())
    setting.build(root).run()
    run = load(root / "dist" / "bot.json").resolve()
    compiled = SandboxedEnvironment(keep_trailing_newline=True).from_string(_PROMPT)
    require(run.render("prompt", question="?") == compiled.render(run.data, question="?"), "the texts differ")
    questions = ["Where is my order?"] * 500
    ours, engine = _race(
        setting,
        (lambda question: run.render("prompt", question=question), questions),
        (lambda question: compiled.render(run.data, question=question), questions),
    )
    yield ratio("`render` of a 4 KB template ÷ Jinja2's sandbox on it, already compiled", ours, engine, 1.5)


def rows(setting: Setting) -> Iterator[Row]:
    yield from _one_agent(setting)
    yield from _many_companies(setting)
    yield from _targeted(setting)
    yield from _unread_context(setting)
    yield from _template(setting)
