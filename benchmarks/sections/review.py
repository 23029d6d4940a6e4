"""`diff` after an edit of one line, and `log` over many commits."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random
from statistics import median
from unittest.mock import patch

from benchmarks import plans
from benchmarks.companies import AGENT, names, overlaid_files
from benchmarks.history import bump, committed, git
from benchmarks.processes import require
from benchmarks.setting import Setting
from benchmarks.table import Row, ratio
from profile_compiler.history.log import history
from profile_compiler.sources.git_calls import Git

_SHARED = "profiles/_shared/common.yaml"
_OVERLAYS = 100


def _diff(setting: Setting, root: Path, what: str, path: str, name: str, must: float = 2.5) -> Row:
    return _diff_after(setting, root, what, path, lambda file: bump(file, name), must)


def _diff_after(
    setting: Setting, root: Path, what: str, path: str, edit: Callable[[Path], object], must: float
) -> Row:
    original = (root / path).read_bytes()
    edit(root / path)
    diff, build = setting.compiler(root, "diff", "HEAD"), setting.build(root)
    agents = json.loads(setting.compiler(root, "diff", "HEAD", "--format", "json").run().output)["agents"]
    reached = sum(max(len(agent["profiles"]), len(agent["companies"])) for agent in agents)
    require(reached > 0, f"`diff` saw no change in {path}")
    build.run()
    diffs, builds = setting.race(diff, build, rounds=0.6)
    (root / path).write_bytes(original)
    measure = f"`diff` of one line in {what} (it reaches {reached:,})"
    return ratio(f"{measure} ÷ a cold `build`", diffs, builds, must=must)


def _replacing(old: str, new: str) -> Callable[[Path], object]:
    return lambda file: file.write_text(file.read_text().replace(old, new, 1))


def _on_plans(setting: Setting) -> Iterator[Row]:
    count, base = setting.size.companies, f"profiles/{AGENT}/base.yaml"
    root = committed(setting, "review-plans", plans.files(count, has_layers=True, has_own_files=True))
    shape, move = f"{count:,} companies on plans", _replacing("starter", "pro")
    yield _diff_after(setting, root, f"the labels of one of {shape}", "profile-compiler.yaml", move, 0.6)
    yield _diff_after(setting, root, f"a share over {shape}", base, _replacing("share: 25", "share: 50"), 2.5)


def _make_commits(setting: Setting, root: Path, agent: str, slug: str) -> int:
    """Gives how many changed the profile or the shared file: one in ten. The rest change its siblings."""
    random, own = Random(0), 0
    for number in range(1, setting.size.commits):
        path, name = f"profiles/{agent}/{random.choice(setting.size.fleet.slugs[1:])}.yaml", "daily"
        if number % 10 == 5:
            own += 1
            path, name = (f"profiles/{agent}/{slug}.yaml", name) if own % 2 else (_SHARED, "maxTokens")
        bump(root / path, name)
        git(setting, root, "commit", "--quiet", "--message", f"Change {number}", "--", path)
    return own


def _log(setting: Setting, root: Path) -> Iterator[Row]:
    fleet = setting.size.fleet
    agent, slug = fleet.agents[0], fleet.slugs[0]
    # The profile, its base, the shared file and the schema, and each later version of one of them.
    needed = 4 + _make_commits(setting, root, agent, slug)
    with patch.object(Git, "blobs", autospec=True, side_effect=Git.blobs) as blobs:
        entries = history(root, agent, slug).entries
    read = {name for call in blobs.call_args_list for name in call.args[1]}
    require(len(entries) > 1 and len(read) >= needed, "`log` missed changes, or its reads were not counted")
    log = setting.compiler(root, "log", agent, slug)
    log.run()
    (seconds,) = setting.race(log)
    measure = f"`log` over {setting.size.commits:,} commits, {fleet.total:,} profiles"
    yield Row(measure, median(seconds), "s", detail=f"{len(entries)} commits changed the profile")
    yield Row("Versions of files that `log` read", len(read), must=needed, detail=f"it depends on {needed}")


def _one_agent(setting: Setting) -> Iterator[Row]:
    count, own = setting.size.companies, f"profiles/{AGENT}/companies/{names(1)[0]}/default.yaml"
    root = committed(setting, "review-overlays", overlaid_files(count // 10, _OVERLAYS))
    shape = f"{count // 10:,} companies under {_OVERLAYS} overlays"
    yield _diff(setting, root, f"one of {shape}", own, "daily")
    yield _diff(setting, root, f"the parent of {shape}", f"profiles/{AGENT}/base.yaml", "maxTokens")


def rows(setting: Setting) -> Iterator[Row]:
    fleet = setting.size.fleet
    root = committed(setting, "review", fleet.files())
    yield _diff(setting, root, "a profile", f"profiles/{fleet.agents[0]}/{fleet.slugs[0]}.yaml", "daily")
    yield _diff(setting, root, "the shared file", _SHARED, "maxTokens")
    yield from _log(setting, root)
    yield from _one_agent(setting)
    yield from _on_plans(setting)
