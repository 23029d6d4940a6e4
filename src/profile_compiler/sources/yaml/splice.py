"""The smallest changes to a YAML text that make it hold another value.

Loading a file and dumping it again would restyle lines that nobody touched. So only the spans that
differ are replaced, and every other character stays.
"""

import json
import re
from collections import defaultdict
from dataclasses import replace
from difflib import SequenceMatcher
from typing import Any

from profile_compiler.sources.yaml.dump import Style, block_lines, inline
from profile_compiler.sources.yaml.outline import Entry, Node, outline

_NEWLINE = re.compile(r"\r\n|\r|\n")
_REST_OF_LINE = re.compile(r"[^\r\n]*(\r\n|\r|\n|\Z)")
_COMMENT_LINE = re.compile(r"( *)#[^\r\n]*(\r\n|\r|\n)")
_TRAILER = re.compile(r"[ \t]*,?[ \t]*(#[^\r\n]*)?(?=[\r\n])")
_COMMENT = re.compile(r"[ \t]+#[^\r\n]*")
_SPACES = re.compile(r"[ \t]*")
_LONGEST_ROW = 110

# New entries, each a map or a list of one, by the index of the entry that they follow; -1 is the front.
_Additions = dict[int, list[Any]]


def fingerprint(value: Any) -> str:
    """Equal for equal values. Unlike ==, it tells 1, 1.0 and true apart."""
    return json.dumps(value, sort_keys=True)


def newline_of(text: str) -> str:
    found = _NEWLINE.search(text)
    return found[0] if found else "\n"


def splice(text: str, old: Any, new: Any, *, literals: bool) -> str:
    """`text`, which holds `old` and ends with a line break, changed to hold `new`."""
    root = outline(text)
    splicer = _Splicer(text, replace(_style_of(root), literals=literals))
    splicer.document(root, old, new)
    return splicer.result()


def _style_of(root: Node | None) -> Style:
    steps: dict[str, int] = {}
    for node in root.walk() if root else ():
        for entry in node.entries if node.kind == "map" else ():
            if entry.value.is_block and entry.value.entries:
                steps.setdefault(entry.value.kind, entry.value.entries[0].column - entry.column)
    indent = min(max(steps.get("map", 2), 2), 9)
    return Style(indent, min(max(steps.get("list", indent), 0), 7))


def _keys(node: Node) -> set[str | None]:
    """The keys that a node brings as the value of `<<`."""
    if node.target:
        return _keys(node.target)
    merged = (_keys(entry.value) for entry in node.entries if entry.is_merge or node.kind == "list")
    return {entry.key for entry in node.entries if node.kind == "map" and not entry.is_merge}.union(*merged)


def _wrapping_key(old: Any, new: Any) -> str | None:
    if not (isinstance(new, dict) and len(new) == 1):
        return None
    [(key, inner)] = new.items()
    return key if fingerprint(inner) == fingerprint(old) else None


class _Splicer:
    def __init__(self, text: str, style: Style) -> None:
        self._text = text
        self._style = style
        self._newline = newline_of(text)
        self._edits: list[tuple[int, int, str]] = []
        # Anchored nodes that stay as they were. An alias of any other is written out in full.
        self._intact: set[int] = set()
        self._may_have_anchors = "&" in text

    def result(self) -> str:
        parts, done = [], 0
        for start, end, new in sorted(self._edits, key=lambda edit: edit[:2]):
            parts += [self._text[done:start], new]
            done = max(done, end)
        return "".join([*parts, self._text[done:]])

    def document(self, root: Node | None, old: Any, new: Any) -> None:
        if root is None or root.kind == "scalar":
            # Nothing but comments, `---` or `null`.
            end = re.search(r"^\.\.\.\s", self._text, re.MULTILINE)
            at = end.start() if end else len(self._text)
            if root:
                self._edits.append((root.start, root.end, ""))
            self._insert(at, self._lines(new, 0) if new else "")
        elif root.is_block:
            self._collection(root, old, new)
        else:
            self._value(Entry(None, False, root.start, 0, root.start, root), old, new, True)

    def _insert(self, at: int, text: str) -> None:
        self._edits.append((at, at, text))

    def _lines(self, value: Any, column: int) -> str:
        return self._indented(block_lines(value, self._style), column)

    def _indented(self, lines: list[str], column: int) -> str:
        return "".join((" " * column + line if line else "") + self._newline for line in lines)

    def _starts_line(self, entry: Entry) -> bool:
        return not self._text[entry.start - entry.column : entry.start].strip()

    def _next_line(self, at: int) -> int:
        rest = _REST_OF_LINE.match(self._text, at)
        return rest.end() if rest else at

    def _end_of(self, entry: Entry) -> int:
        """Where the lines of a block entry end, with the comments that are indented under it."""
        end = self._next_line(entry.value.end)
        while (comment := _COMMENT_LINE.match(self._text, end)) and len(comment[1]) > entry.column:
            end = comment.end()
        return end

    def _value(self, entry: Entry, old: Any, new: Any, in_brackets: bool) -> None:
        node = entry.value
        same = fingerprint(old) == fingerprint(new)
        if same and not self._may_have_anchors:
            return
        if same and node.anchor:
            self._intact.add(id(node))
        if self._can_wrap(entry) and (key := _wrapping_key(old, new)) is not None:
            self._wrap(entry, key)
        elif node.entries and type(old) is type(new) and new and not self._lacks_brackets(node):
            self._collection(node, old, new)
        elif not same or not self._aliases_hold(node):
            self._replace(entry, new, in_brackets)

    def _can_wrap(self, entry: Entry) -> bool:
        node = entry.value
        is_map = entry.key is not None and node.is_block and node.kind == "map"
        return (
            is_map
            and self._starts_line(node.entries[0])
            and not any(e.anchor or e.target for e in node.walk())
        )

    def _wrap(self, entry: Entry, key: str) -> None:
        """A map that moves one level down keeps its lines, and their comments."""
        node, at, end = entry.value, self._next_line(entry.lead), self._end_of(entry)
        self._insert(at, self._indented([f"{inline(key)}:"], node.entries[0].column))
        while at < end:
            self._insert(at, "" if self._text[at] in "\r\n" else " " * self._style.indent)
            at = self._next_line(at)

    def _lacks_brackets(self, node: Node) -> bool:
        return not node.is_block and node.end == node.entries[-1].value.end

    def _aliases_hold(self, node: Node) -> bool:
        return all(id(part.target) in self._intact for part in node.walk() if part.target)

    def _collection(self, node: Node, old: Any, new: Any) -> None:
        kept, additions = (self._plan_map if node.kind == "map" else self._plan_list)(node, old, new)
        if not node.is_block:
            self._change_flow(node, kept, additions, new)
            return
        for index, entry in enumerate(node.entries):
            if index not in kept:
                self._remove_block(entry)
        column = node.entries[0].column
        for index, added in additions.items():
            lines = "".join(self._like_the_rest(node, part, column) for part in added)
            if index < 0:
                self._insert(node.entries[0].start, lines[column:] + " " * column)
            else:
                self._insert(self._end_of(node.entries[index]), lines)

    def _like_the_rest(self, node: Node, part: Any, column: int) -> str:
        """Among maps in braces, such as companies on a line each, a new map is written so too."""
        others = [each.value for each in node.entries]
        is_table = len(others) > 1 and all(each.kind == "map" and not each.is_block for each in others)
        if is_table and isinstance(part, dict) and all(isinstance(each, dict) for each in part.values()):
            lines = [inline({key: value})[1:-1] for key, value in part.items()]
            if max(map(len, lines)) <= _LONGEST_ROW:
                return self._indented(lines, column)
        return self._lines(part, column)

    def _plan_map(self, node: Node, old: Any, new: Any) -> tuple[set[int], _Additions]:
        kept: set[int] = set()
        given: set[str | None] = set()
        for index, entry in enumerate(node.entries):
            if not entry.is_merge and entry.key in new:
                self._value(entry, old[entry.key], new[entry.key], not node.is_block)
                given.add(entry.key)
                kept.add(index)
            elif entry.is_merge and self._aliases_hold(entry.value) and _keys(entry.value) <= new.keys():
                self._intact.update(id(part) for part in entry.value.walk())
                merged = _keys(entry.value)
                given.update(key for key in merged if fingerprint(old[key]) == fingerprint(new[key]))
                kept.add(index)
        added = {key: value for key, value in new.items() if key not in given}
        parts = [added] if node.is_block else [{key: value} for key, value in added.items()]
        return kept, {len(node.entries) - 1: parts} if added else {}

    def _plan_list(self, node: Node, old: Any, new: Any) -> tuple[set[int], _Additions]:
        kept: set[int] = set()
        additions: _Additions = defaultdict(list)
        matcher = SequenceMatcher(None, [*map(fingerprint, old)], [*map(fingerprint, new)])
        for _, first, last, new_first, new_last in matcher.get_opcodes():
            for index, value in zip(range(first, last), new[new_first:new_last], strict=False):
                self._value(node.entries[index], old[index], value, not node.is_block)
                kept.add(index)
            for value in new[new_first + last - first : new_last]:
                additions[last - 1].append([value])
        return kept, additions

    def _remove_block(self, entry: Entry) -> None:
        end = self._end_of(entry)
        comments = self._comments_within(entry, end)
        if self._starts_line(entry):
            self._edits.append((entry.start - entry.column, end, comments))
        else:
            self._edits.append((entry.start - 1, end, self._newline + comments))

    def _comments_within(self, entry: Entry, end: int) -> str:
        """The comment lines of a map or a list that goes, since they may be about more than its entries.

        They move out to its key's column, where no `|` block above can swallow them.
        """
        if not entry.value.entries:
            return ""
        texts = [(node.start, node.end) for node in entry.value.walk() if node.kind == "scalar"]
        lines, at = [], entry.start
        while (at := self._next_line(at)) < end:
            comment = _COMMENT_LINE.match(self._text, at)
            if comment and not any(first < comment.end(1) < last for first, last in texts):
                lines.append(comment[0].strip())
        return self._indented(lines, entry.column)

    def _change_flow(self, node: Node, kept: set[int], additions: _Additions, new: Any) -> None:
        if not kept:
            self._edits.append((node.start, node.end, inline(new)))
            return
        after: dict[int, list[str]] = defaultdict(list)
        holder = -1
        for index in range(-1, len(node.entries)):
            if index in kept:
                holder = index
            elif index >= 0:
                self._remove_flow(node.entries[index])
            after[holder] += [inline(part)[1:-1] for part in additions.get(index, ())]
        first = node.entries[min(kept)]
        self._insert(first.start, "".join(f"{text},{self._gap(first)}" for text in after[-1]))
        for index in kept:
            wants_comma = index != holder or node.entries[-1].comma is not None
            if after[index] or wants_comma != (node.entries[index].comma is not None):
                self._follow(node.entries[index], after[index], wants_comma)

    def _gap(self, entry: Entry) -> str:
        return self._newline + " " * entry.column if self._starts_line(entry) else " "

    def _follow(self, entry: Entry, texts: list[str], wants_comma: bool) -> None:
        """Writes entries after one in brackets. A comment at the end of its line stays with it."""
        end = entry.value.end
        trailer = _TRAILER.match(self._text, end) if self._starts_line(entry) else None
        gap = self._gap(entry) if trailer else " "
        added = ",".join(gap + text for text in texts) + ("," if texts and wants_comma else "")
        self._insert(end, "," if texts else "")
        self._insert(trailer.end() if trailer else end, added)
        if entry.comma is not None:
            self._edits.append((entry.comma, self._after_comma(entry, not wants_comma and not trailer), ""))

    def _after_comma(self, entry: Entry, with_spaces: bool) -> int:
        end = entry.value.end if entry.comma is None else entry.comma + 1
        spaces = _SPACES.match(self._text, end)
        return spaces.end() if with_spaces and spaces and self._text[spaces.end()] != "#" else end

    def _remove_flow(self, entry: Entry) -> None:
        trailer = _TRAILER.match(self._text, entry.value.end)
        if trailer and self._starts_line(entry) and (entry.comma or 0) < trailer.end():
            self._edits.append((entry.start - entry.column, self._next_line(trailer.end()), ""))
        else:
            self._edits.append((entry.start, self._after_comma(entry, entry.comma is not None), ""))

    def _replace(self, entry: Entry, new: Any, in_brackets: bool) -> None:
        node = entry.value
        quote = node.style if node.style in ("'", '"') and isinstance(new, str) else None
        stays_inline = in_brackets or (node.style == "flow" and node.entries and isinstance(new, dict | list))
        head, body = (inline(new, quote), []) if stays_inline else self._rendered(entry, new, quote)
        if head and not body and not node.is_block:
            # `{a}` has neither a colon nor a value.
            gap = " " if entry.lead > entry.start else ": "
            self._edits.append((node.start, node.end, (gap if node.start == node.end else "") + head))
            return
        first_line = self._text[entry.lead : self._next_line(entry.lead)]
        comment = _COMMENT.search(first_line) if node.is_block else _COMMENT.match(self._text, node.end)
        if node.entries and node.is_block and not self._starts_line(node.entries[0]):
            comment = None
        text = f" {head}".rstrip() + (comment[0] if comment else "") + self._newline
        end = self._next_line(node.end)
        text += self._indented(body, entry.column) + self._comments_within(entry, end)
        self._edits.append((entry.lead, end, text))

    def _rendered(self, entry: Entry, new: Any, quote: str | None) -> tuple[str, list[str]]:
        """What follows the `:` or the `-` on its line, and the lines below."""
        first, *body = block_lines([new] if entry.key is None else {"k": new}, self._style)
        return (inline(new, quote) if quote and not body else first[2:].strip()), body
