"""Edits to a prompt that no preview shows: in a branch that none takes, or to what only a run gives."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby

from profile_compiler.compile.prompts.template import Piece, Template
from profile_compiler.diagnostics import Place
from profile_compiler.diff.findings import Cause
from profile_compiler.diff.line_diff import Hunk, hunks


class _Line(str):
    """It is compared by what it says, and shown as it was written."""

    pieces: list[Piece]
    written: list[str]
    place: Place


def _lines(template: Template, path: str) -> list[_Line]:
    written, lines = template.sources[path].split("\n"), []
    for number, found in groupby(template.pieces(path), lambda piece: piece.line):
        pieces = list(found)
        line = _Line(repr([(piece.is_tag, piece.words) for piece in pieces]))
        line.pieces, line.place = pieces, Place(path, at=(number, 1))
        line.written = written[number - 1 : number + pieces[-1].overrun]
        lines.append(line)
    return lines


def _edits(old: Template, new: Template) -> Iterator[tuple[list[_Line], list[_Line]]]:
    """Lines that only move into or out of an included file are left out."""
    olds, news = ({"" if p == t.path else p: _lines(t, p) for p in t.sources} for t in (old, new))
    has_other_files = olds.keys() != news.keys()
    edits = [
        ([a for a in removed if isinstance(a, _Line)], [b for b in added if isinstance(b, _Line)])
        for path in news | olds
        for removed, added in hunks(olds.get(path, []), news.get(path, []))
    ]
    gone, came = ({line for edit in edits for line in edit[side]} for side in (0, 1))
    moved = gone & came if has_other_files else set()

    def counts(line: _Line) -> bool:
        is_include = [(piece.is_tag, piece.words[:1]) for piece in line.pieces] == [(True, ("include",))]
        return line not in moved and not (has_other_files and is_include)

    for removed, added in edits:
        yield list(filter(counts, removed)), list(filter(counts, added))


def _differing(removed: Sequence[_Line], added: Sequence[_Line], *, tags: bool) -> list[tuple[str, ...]]:
    """Whole tags, or single words of text."""
    olds, news = (
        Counter(
            item
            for line in lines
            for piece in line.pieces
            if piece.is_tag == tags
            for item in ([piece.words] if tags else [(word,) for word in piece.words])
        )
        for lines in (removed, added)
    )
    return list((olds - news) + (news - olds))


def _as_written(lines: Sequence[_Line]) -> tuple[str, ...]:
    return tuple(text for line in lines for text in line.written)


def unseen_edits(
    old: Template, new: Template, previewed: str, varying: Collection[str]
) -> tuple[list[Hunk], Cause | None]:
    """`previewed` is all the lines that change in some preview. A run may give the `varying` other values."""
    found: list[Hunk] = []
    causes = []
    for removed, added in _edits(old, new):
        words, tags = _differing(removed, added, tags=False), _differing(removed, added, tags=True)
        is_seen = all(word in previewed for (word,) in words) and not any(
            len(tag) > 1 and any(name in varying for name in tag) for tag in tags
        )
        if (removed or added) and not (is_seen and previewed.strip()):
            found.append((_as_written(removed), _as_written(added)))
            causes.append(Cause((added or removed)[0].place, is_old=not added))
    return found, next(iter(causes), None)
