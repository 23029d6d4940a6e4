"""Go's regular expressions in Rust's syntax, which gives a meaning to text that Go reads literally."""

import re

_ESCAPE = r"\\(?:[xpP]\{[^{}]*\}|x..|[pP].|0[0-7]{0,2}|[1-7][0-7]{1,2}|.)"
_NAMED_CLASS = r"\[:\^?\w+:\]"
CHARACTER_CLASS = rf"\[\^?+\]?+(?:{_NAMED_CLASS}|\\.|[^\]\\])*+\]"
_COUNT = "(?:0|[1-9][0-9]*)"
_PIECE = re.compile(
    rf"\\Q(?P<quoted>.*?)(?:\\E|\Z)|(?P<escape>{_ESCAPE})|(?P<set>{CHARACTER_CLASS})"
    rf"|(?P<unclosed>\[)|(?P<group>\(\?P?<\w+>)|(?P<brace>\{{(?!{_COUNT}(?:,{_COUNT}?)?\}}))",
    re.DOTALL,
)
_SET_ITEM = re.compile(
    rf"({_NAMED_CLASS})|(\\[dDsSwW]|\\[pP](?:\{{[^{{}}]*\}}|.))|({_ESCAPE}|.)(?:-({_ESCAPE}|.))?", re.DOTALL
)
# Go's know only ASCII.
_SHORTHANDS = {
    r"\w": "[[:word:]]",
    r"\W": "[[:^word:]]",
    r"\d": "[0-9]",
    r"\D": "[^0-9]",
    r"\s": r"[\t\n\f\r ]",
    r"\S": r"[^\t\n\f\r ]",
    r"\b": r"(?-u:\b)",
    r"\B": r"(?-u:\B)",
}


def for_rust(pattern: str) -> str:
    return _PIECE.sub(lambda piece: _translated(piece.lastgroup, piece[piece.lastgroup or 0]), pattern)


def _translated(kind: str | None, text: str) -> str:
    if kind == "unclosed":
        raise ValueError("a `[` is never closed")
    if kind == "escape":
        return _character(text)
    if kind == "set":
        start = 2 if text.startswith("[^") else 1
        return text[:start] + _SET_ITEM.sub(_set_item, text[start:-1]) + "]"
    # Go lets two groups share a name.
    return "(" if kind == "group" else _literal(text)


def _set_item(item: re.Match[str]) -> str:
    """In Rust, `[`, `&&`, `--` and `~~` combine sets."""
    named, *ends = item.groups()
    return named or "-".join(map(_character, filter(None, ends)))


def _character(text: str) -> str:
    if len(text) == 1 or (len(text) == 2 and text.isascii() and not text[1].isalnum()):
        return _literal(text[-1])
    if re.fullmatch(r"\\(?:0|[0-7]{2,3})", text):
        return _literal(chr(int(text[1:], 8)))
    if text[2:4] == "{^":
        return text[:2].swapcase() + "{" + text[4:]
    return _SHORTHANDS.get(text, text)


def _literal(text: str) -> str:
    return "".join(f"\\x{{{ord(character):x}}}" for character in text)
