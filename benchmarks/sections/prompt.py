"""A large prompt that every company inherits. It should be read, checked and stored once."""

import json
from collections.abc import Iterator

from benchmarks.companies import AGENT, prompted_files
from benchmarks.fleet import write
from benchmarks.processes import Command, require
from benchmarks.setting import Setting
from benchmarks.table import Row, ratio

_SENTENCE = "Answer the question in full, and say so when you do not know it. "


def _build(setting: Setting, kilobytes: int) -> Command:
    prompt = "Be {{ tone }}. " + _SENTENCE * (kilobytes * 1000 // len(_SENTENCE))
    root = write(setting.scratch / f"prompt-{kilobytes}", prompted_files(setting.size.companies, prompt))
    build = setting.build(root)
    build.run()
    bundle = (root / "dist" / f"{AGENT}.json").read_text()
    require(bundle.count(json.dumps(prompt)[1:-1]) == 1, "the prompt is not stored exactly once")
    return build


def rows(setting: Setting) -> Iterator[Row]:
    large, small = setting.race(_build(setting, 100), _build(setting, 1), rounds=0.6)
    measure = f"`build` of {setting.size.companies:,} companies that inherit a template of 100 KB ÷ of 1 KB"
    yield ratio(measure, large, small, must=1.2)
