"""A diff as one GitHub comment. Users' text is only ever inside code, where nothing is a tag or a mention."""

import html
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from profile_compiler.diagnostics import counted
from profile_compiler.diff import wording
from profile_compiler.diff.model import Change, Diff
from profile_compiler.diff.wording import Phrase, Quoted
from profile_compiler.report.terminal import printable

# GitHub takes 65,536 characters. Bytes are never fewer, and whoever posts it may add a line.
MAX_BYTES = 65_000
_OPEN_ROWS = 15
_OPEN_SECTIONS = 5
_WIDEST_NAME = 200


class _Section(NamedTuple):
    title: Phrase
    changes: Sequence[Change]


class _Room(NamedTuple):
    sections: int
    rows: int
    lines: int


def as_markdown(diff: Diff) -> str:
    sections = [_Section(["The repository"], diff.changes)] if diff.changes else []
    sections += [
        _Section([Quoted(agent.name), f": {wording.agent_summary(agent)}"], agent.changes)
        for agent in diff.agents
        if agent.changes
    ]
    for room in _less_and_less(len(sections)):
        if (text := _within_limit(_page(diff, sections, room))) is not None:
            return text
    return "\n\n".join(_page(diff, sections, _Room(0, 0, 0)))


def _less_and_less(sections: int) -> Iterator[_Room]:
    yield from (_Room(sections, rows, 40) for rows in (500, 200))
    yield from (_Room(sections, rows, 10) for rows in (200, 140, 100, 70, 50, 30, 20, 10, 5, 3))
    while sections := sections * 3 // 4:
        yield _Room(sections, 3, 4)


def _within_limit(blocks: Iterator[str]) -> str | None:
    kept, size = [], 0
    for block in blocks:
        kept.append(block)
        if (size := size + len(block.encode()) + 2) > MAX_BYTES:
            return None
    return "\n\n".join(kept)


def _page(diff: Diff, sections: list[_Section], room: _Room) -> Iterator[str]:
    texts = wording.ShownTexts()
    yield "## What changes for whom"
    yield wording.summary(diff) if diff.is_empty else f"**{wording.summary(diff)}**"
    if warning := wording.base_warning(diff):
        yield f"> [!WARNING]\n> {_inline([warning[0].capitalize(), *warning[1:]])}"
    ranked = sorted(range(len(sections)), key=lambda i: not any(c.is_risky for c in sections[i].changes))
    for place, index in enumerate(ranked[: room.sections]):
        section = sections[index]
        if place < _OPEN_SECTIONS:
            yield f"### {_inline(section.title)}"
            yield from _section(section.changes, room, texts)
        else:
            mark = "⚠️ " if any(change.is_risky for change in section.changes) else ""
            yield from _folded([mark, *section.title], _section(section.changes, room, texts))
    if rest := [sections[index] for index in ranked[room.sections :]]:
        names = [part for section in rest[:20] for part in (", ", section.title[0])][1:]
        yield f"And {counted(len(rest), 'more agent')}: {_inline(names)}{', …' if len(rest) > 20 else '.'}"
        yield _left_out([change for section in rest for change in section.changes])


def _section(changes: Sequence[Change], room: _Room, texts: wording.ShownTexts) -> Iterator[str]:
    """What needs a close look comes first; when room is short, what reaches the fewest is left out."""
    if len(changes) > _OPEN_ROWS or len(changes) > room.rows:
        changes = sorted(changes, key=lambda change: -len(change.profiles))
    changes = sorted(changes, key=lambda change: not change.is_risky)
    shown = changes[: room.rows]
    yield from _table(shown[:_OPEN_ROWS], room, texts)
    if folded := shown[_OPEN_ROWS:]:
        yield from _folded(
            [f"{counted(len(folded), 'more change')}: {wording.tally(folded)}"], _table(folded, room, texts)
        )
    if rest := changes[room.rows :]:
        yield _left_out(rest)


def _left_out(changes: Sequence[Change]) -> str:
    risky = sum(change.is_risky for change in changes)
    kinds = wording.tally(changes) + (f"; {risky:,} to look at closely" if risky else "")
    return (
        f"*No room for {counted(len(changes), 'more change')} ({kinds}). `profile-compiler diff` lists all.*"
    )


def _table(changes: Sequence[Change], room: _Room, texts: wording.ShownTexts) -> Iterator[str]:
    """A changed prompt has no row: its lines say it all."""
    if rows := [_row(change) for change in changes if not _is_prompt_text(change)]:
        yield "\n".join(["| Change | For whom | Caused by |", "|---|---|---|", *rows])
    for change in changes:
        if lines := texts.lines(change, room.lines):
            yield from _details(change, [printable(line.replace("\t", "    ")) for line in lines])


def _is_prompt_text(change: Change) -> bool:
    return change.kind == "prompt" and bool(change.details)


def _details(change: Change, lines: list[str]) -> Iterator[str]:
    fence = "`" * max(3, _longest_backticks("".join(lines)) + 1)
    blocks = ["\n".join([f"{fence}diff", *lines, fence])]
    title = wording.headline_phrase(change)
    if change.profiles and change.kind != "profile":
        count = len(change.profiles)
        title += [" for ", Quoted(change.profiles[0]) if count == 1 else counted(count, "profile")]
    if only := wording.only_in(change):
        title += [", ", *only]
    if _is_prompt_text(change):
        remarks = list(wording.remark_phrases(change, with_reach=len(change.profiles) > 1))
        remarks += [["at ", *wording.place_phrase(change.cause)]] if change.cause else []
        blocks += ["<br>".join(map(_inline, remarks))] if remarks else []
    is_the_change = _is_prompt_text(change) or wording.is_text_edit(change) or change.items is not None
    yield from _folded(title, iter(blocks), is_open=is_the_change and len(lines) <= 10)


def _row(change: Change) -> str:
    what = ("⚠️ " if change.is_risky else "") + _inline(wording.headline_phrase(change))
    what += f"<br>**{_inline(only)}**" if (only := wording.only_in(change)) else ""
    whom = "<br>".join(map(_inline, wording.remark_phrases(change)))
    return f"| {what} | {whom} | {_inline(wording.place_phrase(change.cause)) if change.cause else ''} |"


def _folded(title: Phrase, blocks: Iterator[str], *, is_open: bool = False) -> Iterator[str]:
    """GitHub reads no Markdown inside a summary."""
    summary = "".join(
        f"<code>{html.escape(_safe(part))}</code>" if type(part) is Quoted else part for part in title
    )
    yield f"<details{' open' if is_open else ''}><summary>{summary}</summary>"
    yield from blocks
    yield "</details>"


def _safe(text: str) -> str:
    return printable(text if len(text) <= _WIDEST_NAME else f"{text[:_WIDEST_NAME]}…")


def _inline(phrase: Phrase) -> str:
    return "".join(_code(_safe(part)) if type(part) is Quoted else part for part in phrase)


def _code(text: str) -> str:
    if "|" in text or not text.strip():  # A table's cell ends at a bar, even between backticks.
        return "<code>" + re.sub(r"[!-/:-@\[-`{-~]", lambda match: f"&#{ord(match[0])};", text) + "</code>"
    ticks = "`" * (_longest_backticks(text) + 1)
    return f"{ticks} {text} {ticks}" if "`" in text or text != text.strip() else f"`{text}`"


def _longest_backticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
