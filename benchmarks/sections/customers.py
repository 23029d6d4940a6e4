"""The Customers and Rollouts pages, for companies on plans that have one line each, or a profile too."""

from collections.abc import Iterator
from statistics import median

from benchmarks import plans
from benchmarks.companies import AGENT, names
from benchmarks.fleet import write
from benchmarks.pages import fetch, page_seconds, serving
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


def _with_lines(setting: Setting) -> tuple[dict[str, float], float]:
    """Each page's seconds, and those of a review."""
    files = plans.files(setting.size.companies, has_layers=True, has_own_files=False)
    with serving(setting, write(setting.scratch / "customers-lines", files)) as url:
        rounds = range(setting.size.rounds)
        pages = {name: median(fetch(url, page) for _ in rounds) for name, page in _PAGES.items()}
        return pages, fetch(url, _REVIEW)


def _with_profiles(setting: Setting) -> tuple[dict[str, tuple[float, float]], float]:
    files = plans.files(setting.size.companies, has_layers=True, has_own_files=True)
    root = write(setting.scratch / "customers-profiles", files)
    profile = root / "profiles" / AGENT / "companies" / _COMPANY / "default.yaml"
    with serving(setting, root) as url:
        pages = {name: page_seconds(setting, url, page, profile) for name, page in _PAGES.items()}
        return pages, fetch(url, _REVIEW)


def rows(setting: Setting) -> Iterator[Row]:
    (lines, review), (profiles, larger_review) = _with_lines(setting), _with_profiles(setting)
    size = f"{setting.size.companies:,} companies"
    times = {name: max(lines[name], *profiles[name]) for name in _PAGES}
    for name, (unchanged, edited) in profiles.items():
        detail = _detail(lines[name], unchanged) + f", {duration(edited)} after an edit"
        yield Row(f"`ui` page, {size}: {name}", 1000 * times[name], "ms", must=300, detail=detail)
    slowest = max(times, key=times.__getitem__)
    measure = f"`ui`: the slowest page of Customers and Rollouts, {size}"
    yield Row(measure, 1000 * times[slowest], "ms", must=300, detail=slowest)
    measure = f"`ui`: the review of switching off one of {size}"
    yield Row(measure, max(review, larger_review), "s", detail=_detail(review, larger_review))


def _detail(with_lines: float, with_profiles: float) -> str:
    return f"one line each: {duration(with_lines)}; a profile each: {duration(with_profiles)}"
