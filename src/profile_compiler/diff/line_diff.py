"""How one text differs from another, by lines for showing and by words for grouping."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import groupby

# Matching takes quadratic time, so past this a changed stretch is shown as replaced whole.
_MOST_TO_MATCH = 2000
_WORD = re.compile(r"\w+|\W")

# The lines taken out, and those put in their place.
Hunk = tuple[tuple[str, ...], tuple[str, ...]]


def hunks(old: Sequence[str], new: Sequence[str]) -> tuple[Hunk, ...]:
    start, shortest = 0, min(len(old), len(new))
    while start < shortest and old[start] == new[start]:
        start += 1
    end = 0
    while end < shortest - start and old[-1 - end] == new[-1 - end]:
        end += 1
    old, new = tuple(old[start : len(old) - end]), tuple(new[start : len(new) - end])
    if min(len(old), len(new)) <= 1 and not set(old) & set(new) or max(len(old), len(new)) > _MOST_TO_MATCH:
        return ((old, new),) if old or new else ()
    if len(old) == len(new) and (edits := _edits_in_place(old, new)):
        return edits
    codes = SequenceMatcher(None, old, new).get_opcodes()
    return tuple((old[a:b], new[c:d]) for tag, a, b, c, d in codes if tag != "equal")


def _edits_in_place(old: Sequence[str], new: Sequence[str]) -> tuple[Hunk, ...]:
    """The usual case, which needs no matching. Nothing if some of the items have only moved."""
    runs = groupby(zip(old, new, strict=True), lambda pair: pair[0] != pair[1])
    edits = [list(pairs) for differs, pairs in runs if differs]
    found = tuple((tuple(a for a, _ in pairs), tuple(b for _, b in pairs)) for pairs in edits)
    taken_out = {item for removed, _ in found for item in removed}
    return found if all(taken_out.isdisjoint(added) for _, added in found) else ()


@lru_cache(maxsize=256)
def word_hunks(hunk: Hunk) -> tuple[Hunk, ...]:
    """Two profiles whose lines differ only in words that did not change have equal word hunks."""
    return hunks(*(_WORD.findall("\n".join(lines)) for lines in hunk))


def first_edited_line(old: str, new: str) -> int:
    lines = enumerate(zip(old.split("\n"), new.split("\n"), strict=False), 1)
    return next((n for n, (was, now) in lines if was != now), min(old.count("\n"), new.count("\n")) + 1)


def as_lines(found: Sequence[Hunk]) -> tuple[str, ...]:
    return tuple(
        f"{sign} {line}" for hunk in found for sign, side in zip("-+", hunk, strict=True) for line in side
    )
