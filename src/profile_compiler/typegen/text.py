"""What both languages write alike."""

import json


def header(agent: str, language: str) -> str:
    return f"Written by `profile-compiler types {visible(agent)} --lang {language}`. Do not edit."


def visible(line: str) -> str:
    """A character that does not print, and so could hide or reorder code, is spelt out."""
    return "".join(each if each.isprintable() or each == "\t" else ascii(each)[1:-1] for each in line)


def lines_of(text: str) -> list[str]:
    return [visible(line).rstrip() for line in text.splitlines()]


def quoted(text: str, escape: str = "\\U{:08x}") -> str:
    """A string literal. `escape` is the language's way to give a code point."""
    literal = json.dumps(text, ensure_ascii=False)
    return "".join(each if each.isprintable() else escape.format(ord(each)) for each in literal)


def indented(lines: list[str], indent: str) -> list[str]:
    return [(indent + line).rstrip() for line in lines]
