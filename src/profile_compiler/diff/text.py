"""A diff for a terminal. Colour codes are stripped on printing unless the output is one."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from click import style

from profile_compiler.diff import wording
from profile_compiler.diff.model import Change, Diff
from profile_compiler.report.terminal import printable

_COLOURS = {"+": "green", "-": "red", "~": "cyan", "!": "yellow"}


def as_text(diff: Diff) -> str:
    blocks, shown = [], wording.ShownTexts()
    if warning := wording.base_warning(diff):
        blocks.append(f"{style('warning', fg='yellow', bold=True)}: {printable(''.join(warning))}")
    if diff.changes:
        blocks += [style("The repository", bold=True), *_blocks(diff.changes, shown)]
    for agent in (agent for agent in diff.agents if agent.changes):
        blocks.append(f"{style(printable(agent.name), bold=True)}: {wording.agent_summary(agent)}")
        blocks += _blocks(agent.changes, shown)
    return "\n\n".join([*blocks, wording.summary(diff)])


def _blocks(changes: Iterable[Change], shown: wording.ShownTexts) -> Iterator[str]:
    for only, group in groupby(changes, lambda change: "".join(wording.only_in(change))):
        if only:
            yield f"  {style(printable(only[0].upper() + only[1:]), underline=True)}"
        yield from ("\n".join(change_lines(change, shown=shown)) for change in group)


def _sign(change: Change) -> str:
    if change.is_risky:
        return "!"
    return {"added": "+", "switched-on": "+", "removed": "-"}.get(change.action, "~")


def change_lines(
    change: Change, *, with_reach: bool = True, shown: wording.ShownTexts | None = None
) -> Iterator[str]:
    sign = _sign(change)
    yield f"  {style(sign, fg=_COLOURS[sign], bold=True)} {printable(wording.headline(change))}"
    for phrase in wording.remark_phrases(change, with_reach=with_reach):
        yield f"      {printable(''.join(phrase))}"
    if change.cause:
        yield "      " + style(f"at {printable(''.join(wording.place_phrase(change.cause)))}", dim=True)
    for line in (shown or wording.ShownTexts()).lines(change):
        yield "      " + style(printable(line.replace("\t", "    ")), fg=_COLOURS.get(line[0]))
