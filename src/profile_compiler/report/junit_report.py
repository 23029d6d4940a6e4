"""Test results as JUnit XML, which CI systems show."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from profile_compiler.traversal import grouped

# XML 1.0 cannot hold these, even escaped.
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Result(NamedTuple):
    file: str
    name: str
    line: int
    kind: Literal["failure", "error"] | None = None
    message: str = ""
    details: str = ""


def as_junit(results: Sequence[Result]) -> bytes:
    """One suite for each file."""
    root = Element("testsuites", _counts(results), name="profile-compiler")
    for file, own in grouped(results, lambda result: _text(result.file)).items():
        suite = SubElement(root, "testsuite", _counts(own), name=file)
        for result in own:
            where = {"classname": file, "file": file, "line": str(result.line)}
            case = SubElement(suite, "testcase", where, name=_text(result.name))
            if result.kind:
                SubElement(case, result.kind, message=_text(result.message)).text = _text(result.details)
    indent(root)
    document: bytes = tostring(root, "utf-8", xml_declaration=True)
    return document + b"\n"


def _counts(results: Sequence[Result]) -> dict[str, str]:
    kinds = [result.kind for result in results]
    return {
        "tests": str(len(kinds)),
        "failures": str(kinds.count("failure")),
        "errors": str(kinds.count("error")),
    }


def _text(text: str) -> str:
    return _NOT_XML.sub(lambda match: match[0].encode("unicode_escape").decode(), text)
