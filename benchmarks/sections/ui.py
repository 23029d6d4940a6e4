"""Each kind of page of the web interface, over loopback: for a fleet, and for one agent as large."""

import time
from collections.abc import Iterator
from typing import NamedTuple

from benchmarks import companies
from benchmarks.fleet import Files
from benchmarks.history import committed
from benchmarks.pages import fetch, page_seconds, serving
from benchmarks.setting import Setting
from benchmarks.table import Row, duration
from profile_loader import JsonLinesLog, load

_PAGES = {
    "home": "",
    "search": "profiles?q=1",
    "an agent's profiles": "profiles?agent={agent}",
    "profile": "profile?agent={agent}&slug={slug}",
    "history": "history?agent={agent}&slug={slug}",
    "compare": "compare?agent={agent}",
    "compare a customer": "compare?agent={agent}&company={company}&slug={slug}",
    "try": "try?agent={agent}&profile={slug}&company={company}",
    "edit": "edit?agent={agent}&slug={slug}",
    "new": "new?agent={agent}",
    "problems": "problems",
    "usage": "usage",
}


class Timings(NamedTuple):
    start: float
    # By page: the median seconds with nothing changed, and straight after a profile's file has changed.
    pages: dict[str, tuple[float, float]]


def _timings(setting: Setting, files: Files, agent: str, slug: str) -> Timings:
    root, company = committed(setting, f"ui-{agent}", files), companies.names(1)[0]
    setting.compiler(root, "build", "--agent", agent).run()
    profiles = load(root / "dist" / f"{agent}.json", on_event=JsonLinesLog(root / "runs.jsonl"))
    for number in range(1000):
        profiles.report(profiles.resolve(slug, user=number, company=company).id, success=number % 2)
    pages, start = {}, time.perf_counter()
    with serving(setting, root) as url:
        ready = time.perf_counter() - start
        for name, template in _PAGES.items():
            page = template.format(agent=agent, slug=slug, company=company)
            fetch(url, page)
            pages[name] = page_seconds(setting, url, page, root / "profiles" / agent / f"{slug}.yaml")
    return Timings(ready, pages)


def rows(setting: Setting) -> Iterator[Row]:
    fleet, tenant = setting.size.fleet, f"companies/{companies.names(1)[0]}/default"
    shapes = {
        str(fleet): _timings(setting, fleet.files(), fleet.agents[0], fleet.slugs[0]),
        "one agent": _timings(setting, companies.plain_files(fleet.total), companies.AGENT, tenant),
    }
    detail = "; ".join(f"{shape}: {duration(found.start)}" for shape, found in shapes.items())
    slowest = max(found.start for found in shapes.values())
    yield Row(f"`ui` starting, {fleet.total:,} profiles", slowest, "s", detail=detail)
    times = {name: max(max(found.pages[name]) for found in shapes.values()) for name in _PAGES}
    for name in _PAGES:
        pairs = {shape: found.pages[name] for shape, found in shapes.items()}
        detail = "; ".join(
            f"{shape}: {duration(unchanged)}, {duration(edited)} after an edit"
            for shape, (unchanged, edited) in pairs.items()
        )
        yield Row(f"`ui` page: {name}", 1000 * times[name], "ms", must=300, detail=detail)
    name = max(times, key=times.__getitem__)
    yield Row(f"`ui`: the slowest page, {fleet.total:,} profiles", 1000 * times[name], "ms", 300, detail=name)
