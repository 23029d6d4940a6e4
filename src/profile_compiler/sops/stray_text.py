"""Text in a secrets file that is neither a key nor a value: comments, anchors, tags and directives."""

import re
from collections.abc import Iterator

import yaml

from profile_compiler.diagnostics import Place, Problem
from profile_compiler.sops.metadata import CIPHERTEXT
from profile_compiler.sources.yaml.events import masked

# Ciphertext holds none of these, so most files need no second reading.
_SUSPECT = re.compile(r"[#&!%]|<<")
_COMMENT = re.compile(r"#(.*)")
_EXTRAS = (yaml.AnchorToken, yaml.TagToken, yaml.DirectiveToken)


def stray_text_problems(path: str, text: str) -> Iterator[Problem]:
    """The text must be valid YAML."""
    if not _SUSPECT.search(text):
        return
    done, line, column = 0, 0, 0
    for token in yaml.scan(masked(text), yaml.CSafeLoader):
        start, end = token.start_mark, token.end_mark
        yield from _comments(path, text[done : start.index], line, column)
        if isinstance(token, yaml.ScalarToken) and token.style in ("|", ">"):
            header = text[start.index : end.index].partition("\n")[0]
            yield from _comments(path, header, start.line, start.column)
        if isinstance(token, _EXTRAS) or (isinstance(token, yaml.ScalarToken) and token.value == "<<"):
            yield Place(path, at=(start.line + 1, start.column + 1)).error("plaintext-secret.anchor")
        if end.index >= done:
            done, line, column = end.index, end.line, end.column


def _comments(path: str, gap: str, line: int, column: int) -> Iterator[Problem]:
    for offset, text in enumerate(gap.split("\n")):
        comment = _COMMENT.search(text)
        if comment and comment[1].strip() and not CIPHERTEXT.fullmatch(comment[1].strip()):
            at = line + offset + 1, comment.start() + 1 + (0 if offset else column)
            yield Place(path, at=at).error("plaintext-secret.comment")
