"""The companies that conditions and expressions name."""

import re
from collections.abc import Iterable, Iterator

from profile_compiler.compile.inputs import Common
from profile_compiler.compile.model import Resolved
from profile_compiler.compile.overlays import Overlay
from profile_compiler.compile.source_kinds import ExpressionSource
from profile_compiler.compile.stack import distinct_layers
from profile_compiler.diagnostics import Place, Problem
from profile_compiler.sources.companies import Companies
from profile_compiler.sources.layout import PACKS

_TEXT = r"""(?:"[^"\\\n]+"|'[^'\\\n]+')"""
_COMPANY = r"(?<![\w.])company\b"
_TEXT_OR_COMMENT = r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|//.*"""
_TEXT_OR_COMPANY = re.compile(f"{_TEXT_OR_COMMENT}|{_COMPANY}")
# The last choice passes over other text and comments.
_COMPARED = re.compile(
    rf"{_COMPANY}\s*(?:[=!]=\s*({_TEXT})(?!\s*[+.])|in\s*\[([^\]]*)\])|({_TEXT})\s*[=!]=\s*{_COMPANY}"
    rf"|{_TEXT_OR_COMMENT}"
)


def companies_in(expression: str) -> list[str]:
    """The texts that `company` is compared with."""
    compared = " ".join(map("".join, _COMPARED.findall(expression)))
    return list(dict.fromkeys(text[1:-1] for text in re.findall(_TEXT, compared)))


def _known_companies_in(expression: str, companies: Companies) -> list[str]:
    """In one that reads `company` in any way, such as to look it up in a map."""
    pieces = _TEXT_OR_COMPANY.findall(expression)
    texts = (piece[1:-1] for piece in pieces if piece[0] in "\"'") if "company" in pieces else ()
    return [text for text in texts if text in companies.names]


def check_named_companies(shipped: Iterable[Resolved], common: Common) -> Iterator[Problem]:
    for place, expression in dict(_expressions(list(shipped))).items():
        for name in dict.fromkeys(
            [*companies_in(expression), *_known_companies_in(expression, common.companies)]
        ):
            yield from _faults(name, place, common)


def reads_company(profiles: Iterable[Resolved]) -> bool:
    """False if no condition or expression of theirs can name one."""
    return any("company" in expression for _, expression in _expressions(list(profiles)))


def _expressions(profiles: list[Resolved]) -> Iterator[tuple[Place, str]]:
    for layer in distinct_layers(profile.stack for profile in profiles):
        if isinstance(layer, Overlay) and layer.when:
            yield layer.place.child("when"), layer.when
    for source in (source for profile in profiles for source in profile.sources.values()):
        if isinstance(source, ExpressionSource):
            yield source.place, source.expression


def _faults(written: str, place: Place, common: Common) -> Iterator[Problem]:
    companies = common.companies
    name = companies.name_of(written)
    is_in_pack = place.file.startswith(f"profiles/{PACKS}")
    if companies.are_listed and written not in companies.names and not is_in_pack:
        meant = companies.find(written)
        guess = None if meant else companies.closest(written)
        yield place.warning("unknown-company.compared", name=written, meant=meant, guess=guess)
    elif common.only_company not in (None, "", name):
        yield place.warning("names-company.other", name=written, owner=common.only_company)
    elif common.is_switched_off(name):
        yield place.warning("names-company.switched-off", name=written)
