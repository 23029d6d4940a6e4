"""The Customers and Rollouts pages, for companies on plans that have one line each, or a profile too."""

import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks import plans
from benchmarks.companies import AGENT, names
from benchmarks.fleet import write
from benchmarks.pages import fetch, page_seconds, serving
from benchmarks.processes import require
from benchmarks.setting import Setting
from benchmarks.table import Row, duration

_COMPANY = names(1)[0]
_HOME = f"agent={AGENT}&file=profiles/{AGENT}/base.yaml"
_ROLLOUT = f"{_HOME}&kind=overlay&name=overlay3"
_PAGES = {
    "customers": "customers",
    "a search of customers": "customers?q=pro+1",
    "a customer": f"customer?company={_COMPANY}",
    "adding a customer": "customer-add",
    "its own values": f"customer-values?company={_COMPANY}&agent={AGENT}",
    "rollouts": "rollouts",
    "a rollout": f"rollout?{_ROLLOUT}",
    "where to start one": f"rollout-start?agent={AGENT}",
    "starting one": f"rollout-add?{_HOME}",
    "widening one": f"rollout-edit?{_ROLLOUT}",
    "ending one": f"rollout-end?{_ROLLOUT}",
}
_REVIEW = f"customer-edit?company={_COMPANY}&switch=off"


def _slow_steps(url: str, root: Path) -> dict[str, float]:
    """The seconds of what no target is set for, because its work grows with the companies."""
    found = {"the review of switching off one of": fetch(url, _REVIEW)}
    _replace_once(root / "profile-compiler.yaml", "starter", "pro")
    found["a customer's page after a change of its plan, among"] = fetch(url, _PAGES["a customer"])
    fetch(url, "problems")
    _replace_once(root / "profiles" / AGENT / "base.yaml", "share: 25", "share: 30")
    found["Rollouts after a change of a share in the profile that all extend,"] = fetch(url, "rollouts")
    return found


def _replace_once(file: Path, old: str, new: str) -> None:
    require(old in (text := file.read_text()), f"{file} does not hold `{old}`")
    file.write_text(text.replace(old, new, 1))
    time.sleep(0.05)  # Nobody gets from an editor to a browser within a tick of the file clock.


def _with_lines(setting: Setting) -> tuple[dict[str, float], dict[str, float]]:
    """Each page's seconds, and those of the slow steps."""
    files = plans.files(setting.size.companies, has_layers=True, has_own_files=False)
    root = write(setting.scratch / "customers-lines", files)
    with serving(setting, root) as url:
        rounds = range(setting.size.rounds)
        pages = {name: median(fetch(url, page) for _ in rounds) for name, page in _PAGES.items()}
        return pages, _slow_steps(url, root)


def _with_profiles(setting: Setting) -> tuple[dict[str, tuple[float, float]], dict[str, float]]:
    files = plans.files(setting.size.companies, has_layers=True, has_own_files=True)
    root = write(setting.scratch / "customers-profiles", files)
    profile = root / "profiles" / AGENT / "companies" / _COMPANY / "default.yaml"
    with serving(setting, root) as url:
        pages = {name: page_seconds(setting, url, page, profile) for name, page in _PAGES.items()}
        return pages, _slow_steps(url, root)


def rows(setting: Setting) -> Iterator[Row]:
    (lines, steps), (profiles, larger_steps) = _with_lines(setting), _with_profiles(setting)
    size = f"{setting.size.companies:,} companies"
    times = {name: max(lines[name], *profiles[name]) for name in _PAGES}
    for name, (unchanged, edited) in profiles.items():
        detail = _detail(lines[name], unchanged) + f", {duration(edited)} after an edit"
        yield Row(f"`ui` page, {size}: {name}", 1000 * times[name], "ms", must=300, detail=detail)
    slowest = max(times, key=times.__getitem__)
    measure = f"`ui`: the slowest page of Customers and Rollouts, {size}"
    yield Row(measure, 1000 * times[slowest], "ms", must=300, detail=slowest)
    for name in steps:
        pair = steps[name], larger_steps[name]
        yield Row(f"`ui`: {name} {size}", max(pair), "s", detail=_detail(*pair))


def _detail(with_lines: float, with_profiles: float) -> str:
    return f"one line each: {duration(with_lines)}; a profile each: {duration(with_profiles)}"
