"""Reading one YAML or JSON file of a tree."""

import json
from itertools import islice
from typing import Any

from profile_compiler.diagnostics import Place, Problem, Refusal
from profile_compiler.sources.strict_json import Offsets, Repeats, TooDeep, Unreadable, loads, walk
from profile_compiler.sources.text import decode, position_of
from profile_compiler.sources.tree import Tree
from profile_compiler.sources.yaml.cut_values import cut_values
from profile_compiler.sources.yaml.values import MAX_NODES, TextShape, parse_yaml


def read_text(tree: Tree, path: str) -> str:
    content = tree.read(path)
    if content is None:
        raise Refusal(Problem("missing-file", "the file does not exist", Place(path, at=(1, 1))))
    return decode(path, content)


def read_document(tree: Tree, path: str, problems: list[Problem], as_text: TextShape = None) -> Any:
    """The file's value. Raises Refusal if it has none; lesser faults are added to `problems`."""
    text = read_text(tree, path)
    if path.endswith(".json"):
        return parse_json(path, text, problems)
    value, found = parse_yaml(path, text, as_text)
    problems += [*found, *cut_values(path, text)]
    return value


def parse_json(path: str, text: str, problems: list[Problem]) -> Any:
    """Raises Refusal if the text has no value; repeated keys are added to `problems`."""
    start = Place(path, at=(1, 1))
    value, nodes = _value_and_nodes(path, text)
    if len(nodes) > MAX_NODES:
        raise Refusal(Problem("limit-exceeded", "the file has over 100,000 nodes", start))
    if repeated := [node.key for node in nodes if isinstance(node, Repeats)]:
        problems += _locate_repeats(path, text) or [
            Problem("duplicate-key", f"`{repeated[0]}` is set twice", start)
        ]
    return value


def _value_and_nodes(path: str, text: str) -> tuple[Any, list[Any]]:
    try:
        value = loads(text)
        return value, [node for _, node in islice(walk(value), MAX_NODES + 1)]
    except json.JSONDecodeError as error:
        message, hint = _json_cause(text, error)
        problem = Problem("json-syntax", message, Place(path, at=(error.lineno, error.colno)), hint)
    except TooDeep:
        problem = Problem("limit-exceeded", "values are nested more than 64 deep", Place(path, at=(1, 1)))
    except Unreadable as fault:
        place = Place(path, at=position_of(text, Offsets(text).of(fault.path)))
        problem = Problem("json-syntax", f"the file {fault}", place, fault.hint)
    raise Refusal(problem)


def _locate_repeats(path: str, text: str) -> list[Problem]:
    try:
        return parse_yaml(path, json_as_yaml(text))[1]
    except Refusal:
        return []


def json_as_yaml(text: str) -> str:
    """JSON that the YAML parser can give positions for: it refuses tabs."""
    return text.replace("\t", " ")


def _json_cause(text: str, error: json.JSONDecodeError) -> tuple[str, str]:
    here, before = text[error.pos : error.pos + 1], text[: error.pos].rstrip()[-1:]
    if here in ("“", "”", "‘", "’"):
        return "curly quotes do not quote in JSON", 'write straight quotes (")'
    if here == "`":
        return "this is a Markdown code fence, not JSON", "delete the lines that start with ```"
    if here in ("/", "#"):
        return "JSON has no comments", "use a `$comment` key, or write the schema as YAML"
    if "trailing comma" in error.msg or (before == "," and here in ("}", "]")):
        return "JSON allows no comma before a closing bracket", "remove the last comma"
    if not here:
        return "the JSON ends before it is complete", "check that every bracket is closed"
    if "delimiter" in error.msg:
        return "a comma or a colon is missing before this", "add it"
    return "this is not valid JSON", "keys and text need double quotes, and `\\` is written `\\\\`"
