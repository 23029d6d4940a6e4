"""The Usage and Try pages, for companies on plans that each have a profile and some runs."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random

from benchmarks import plans
from benchmarks.companies import AGENT, names
from benchmarks.fleet import write
from benchmarks.pages import fetch, page_seconds, serving
from benchmarks.setting import Setting
from benchmarks.table import Row, duration
from profile_loader import load

_RUNS_A_COMPANY = 5
_PAGES = {
    "overview": "usage",
    "an agent's overview": f"usage?agent={AGENT}",
    "companies by cost": "usage?by=company&sort=total+cost",
    "a search of profiles": "usage?by=profile&q=default&sort=profile",
    "download": "usage?by=company&download=csv",
    "by plan": "usage?label=plan",
    "a rollout": "usage?overlay=overlay3",
    "a run to try": f"try?agent={AGENT}&company={names(1)[0]}",
    "a run of a misspelt company": f"try?agent={AGENT}&company={names(1)[0]}x",
}


def _write_log(root: Path, companies: list[str]) -> None:
    random, start = Random(0), datetime(2027, 1, 1, tzinfo=UTC)
    with (root / "runs.jsonl").open("w") as log:
        profiles = load(
            root / "dist" / f"{AGENT}.json", on_event=lambda event: print(json.dumps(event), file=log)
        )
        for company in companies * _RUNS_A_COMPANY:
            now = start + timedelta(random.random() * 30)
            run = profiles.resolve(user=f"{company}-{random.randrange(3)}", company=company, now=now)
            profiles.report(run.id, success=random.random() < 0.6, cost=round(random.expovariate(50), 6))


def rows(setting: Setting) -> Iterator[Row]:
    companies = names(setting.size.companies)
    root = write(setting.scratch / "usage", plans.files(len(companies), has_layers=True, has_own_files=True))
    setting.compiler(root, "build").run()
    _write_log(root, companies)
    profile = root / "profiles" / AGENT / "companies" / companies[0] / "default.yaml"
    with serving(setting, root) as url:
        firsts, times = [], {}
        for name, page in _PAGES.items():
            firsts.append(fetch(url, page))
            unchanged, edited = page_seconds(setting, url, page, profile)
            detail = f"{duration(unchanged)}, {duration(edited)} after an edit"
            measure = f"`ui` Usage and Try, {len(companies):,} companies: {name}"
            times[name] = 1000 * max(unchanged, edited)
            yield Row(measure, times[name], "ms", must=300, detail=detail)
    slowest = max(times, key=times.__getitem__)
    measure = f"`ui`: the slowest page of Usage and Try, {len(companies):,} companies"
    yield Row(measure, times[slowest], "ms", must=300, detail=slowest)
    runs = len(companies) * _RUNS_A_COMPANY
    yield Row(f"`ui` Usage: the slowest first page, which reads {runs:,} runs", max(firsts), "s")
