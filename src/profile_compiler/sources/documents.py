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
        raise Place(path, at=(1, 1)).refusal("missing-file.source")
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
        raise start.refusal("limit-exceeded.json-nodes")
    if repeated := [node.key for node in nodes if isinstance(node, Repeats)]:
        problems += _locate_repeats(path, text) or [start.error("duplicate-key.key", name=repeated[0])]
    return value


def _value_and_nodes(path: str, text: str) -> tuple[Any, list[Any]]:
    try:
        value = loads(text)
        return value, [node for _, node in islice(walk(value), MAX_NODES + 1)]
    except json.JSONDecodeError as error:
        problem = Place(path, at=(error.lineno, error.colno)).error(_json_cause(text, error))
    except TooDeep:
        problem = Place(path, at=(1, 1)).error("limit-exceeded.depth")
    except Unreadable as fault:
        place = Place(path, at=position_of(text, Offsets(text).of(fault.path)))
        problem = place.error("json-syntax.unreadable", fault=fault.phrase, advice=fault.advice)
    raise Refusal(problem)


def _locate_repeats(path: str, text: str) -> list[Problem]:
    try:
        return parse_yaml(path, json_as_yaml(text))[1]
    except Refusal:
        return []


def json_as_yaml(text: str) -> str:
    """JSON that the YAML parser can give positions for: it refuses tabs."""
    return text.replace("\t", " ")


def _json_cause(text: str, error: json.JSONDecodeError) -> str:
    here, before = text[error.pos : error.pos + 1], text[: error.pos].rstrip()[-1:]
    if here in ("“", "”", "‘", "’"):
        return "json-syntax.curly-quotes"
    if here == "`":
        return "json-syntax.fence"
    if here in ("/", "#"):
        return "json-syntax.comment"
    if "trailing comma" in error.msg or (before == "," and here in ("}", "]")):
        return "json-syntax.last-comma"
    if not here:
        return "json-syntax.cut-short"
    if "delimiter" in error.msg:
        return "json-syntax.no-delimiter"
    return "json-syntax.other"
