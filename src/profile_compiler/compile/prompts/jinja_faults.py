"""Jinja2's errors as problems, at the line to edit."""

import re
from contextlib import suppress
from typing import NamedTuple

import jinja2
from jinja2 import nodes
from jinja2.parser import Parser

from profile_compiler.compile.prompts.failures import phrase_for
from profile_compiler.diagnostics import Place, Refusal, closest

_BLOCKS = ("if", "for", "block", "macro", "call", "filter", "with", "set", "autoescape")
_TAGS = (*_BLOCKS, *(f"end{name}" for name in _BLOCKS), "else", "elif", "include", "import", "extends", "raw")
_TAG_ENDS = {"{{": "}}", "{%": "%}"}
_OPERATORS = {"&": "and", "!": "not"}
_TAG_END = "end of (?:print statement|statement block)"
# Jinja's message, and our phrase, whose fields are the named groups. The first that matches is used.
_SYNTAX = {
    r"Missing end of comment": "tag.open-comment",
    r"Missing end of raw": "tag.open-raw",
    r"""unexpected char "'"|unexpected char '"'""": "tag.open-quote",
    r"unexpected (?:char )?'(?P<found>.+?)', expected '(?P<needed>.)'": "tag.needs",
    r"unexpected (?:char )?'(?P<found>.+?)'": "tag.out-of-place",
    rf"[Ee]xpected .*got '{_TAG_END}'|tag name expected|expected name or number": "tag.incomplete",
    rf"expected token '{_TAG_END}', got '(?P<found>.+)'": "tag.needs-end",
    r"expected token 'name', got '(?P<found>.+)'": "tag.needs-name",
    r"expected token '(?P<needed>.+)', got '(?P<found>.+)'": "tag.needs",
    r"Expected an expression, got '(?P<found>.+)'": "tag.needs-value",
    r"[Cc]an't assign to": "tag.assignment",
    r"block '(?P<name>.+)' defined twice": "tag.two-blocks",
    r"Block names": "tag.block-name",
    r"non-default argument": "tag.argument-order",
    r"names starting with an underline": "tag.private-import",
    r"truncated|malformed|unknown Unicode|illegal Unicode": "tag.escape",
}


class _Opening(NamedTuple):
    name: str
    line: int


class _Parser(Parser):
    """After a fault, `blocks` holds those that were open. Jinja's own list has no lines."""

    def __init__(self, environment: jinja2.Environment, text: str) -> None:
        super().__init__(environment, text)
        self.blocks: list[_Opening] = []

    def parse_statement(self) -> nodes.Node | list[nodes.Node]:
        self.blocks.append(_Opening(self.stream.current.value, self.stream.current.lineno))
        statement = super().parse_statement()
        self.blocks.pop()
        return statement


def _open_blocks(environment: jinja2.Environment, text: str) -> list[_Opening]:
    parser = _Parser(environment, text)
    with suppress(jinja2.TemplateSyntaxError):
        parser.parse()
    return parser.blocks


def syntax_fault(
    environment: jinja2.Environment, path: str, text: str, error: jinja2.TemplateSyntaxError
) -> Refusal:
    said, line = (error.message or "")[:300], error.lineno
    place = Place(path, at=(line, 1))
    is_cut_short = said.lower().startswith("unexpected end of template")
    tag = _unclosed_tag(environment, text, line)
    if tag and (tag.line < line or is_cut_short or said == "unexpected '}'"):
        return Place(path, at=(tag.line, 1)).refusal(
            "prompt-syntax.open-tag", start=tag.name, end=_TAG_ENDS[tag.name]
        )
    if is_cut_short and (blocks := _open_blocks(environment, text)):
        return Place(path, at=(blocks[-1].line, 1)).refusal("prompt-syntax.open-block", name=blocks[-1].name)
    if unknown := re.match(r"Encountered unknown tag '(\w+)'", said):
        return _stray_tag(unknown[1], _open_blocks(environment, text)[:-1], place)
    word = next((word for sign, word in _OPERATORS.items() if f"char '{sign}'" in said), None)
    return place.refusal("prompt-syntax.tag", fault=phrase_for(said, _SYNTAX), word=word)


def _stray_tag(name: str, blocks: list[_Opening], place: Place) -> Refusal:
    if name not in _TAGS:
        return place.refusal("prompt-syntax.unknown-tag", name=name, guess=closest(name, _TAGS))
    if not blocks:
        return place.refusal("prompt-syntax.no-block", name=name)
    return place.refusal("prompt-syntax.other-block", name=name, block=blocks[-1].name, line=blocks[-1].line)


def _unclosed_tag(environment: jinja2.Environment, text: str, last: int) -> _Opening | None:
    """The `{{` or `{%` that starts by the line `last` and has no end."""
    tag = None
    with suppress(jinja2.TemplateSyntaxError):
        for line, kind, value in environment.lex(environment.preprocess(text)):
            if kind in ("block_begin", "variable_begin"):
                if line > last:
                    break
                tag = _Opening(value.strip()[:2], line)
            elif kind in ("block_end", "variable_end"):
                tag = None
    return tag
