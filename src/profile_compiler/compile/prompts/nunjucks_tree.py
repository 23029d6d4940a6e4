"""Rewriting a Nunjucks template's tree, so that Jinja2 runs it as Nunjucks would."""

from collections.abc import Iterator
from copy import deepcopy
from typing import Any

from jinja2 import nodes
from jinja2.ext import Extension
from jinja2.lexer import Token, TokenStream
from jinja2.parser import Parser
from jinja2.visitor import NodeTransformer

from profile_loader._shared import templates

hooked = templates.metering.hooked
# Filters and a test, under names that clash with no other.
TRUTH, VALUE, TURNS, COMPARE = "(truth)", "(value)", "(turns)", "(compare)"
_STRICT = "(strict)"
_AS_FILTERS = {"join": "join", "toLowerCase": "lower", "toUpperCase": "upper", "trim": "trim"}


class NunjucksSyntax(Extension):
    """`switch`; and `a === b`, which becomes the chain `a == (strict) == b`."""

    tags = {"switch"}
    priority = 0

    def filter_stream(self, stream: TokenStream) -> Iterator[Token]:
        for token in stream:
            yield token
            if token.type in ("eq", "ne") and stream.skip_if("assign"):
                yield from (Token(token.lineno, "name", _STRICT), token)

    def parse(self, parser: Parser) -> list[nodes.Node]:
        line = next(parser.stream).lineno
        subject = nodes.Assign(nodes.Name("_switch", "store"), parser.parse_expression(), lineno=line)
        branches: list[nodes.If] = []
        values: list[nodes.Expr] = []
        _next_case(parser)
        while parser.stream.skip_if("name:case"):
            values.append(parser.parse_expression())
            if body := _next_case(parser):  # An empty case falls through.
                branches.append(nodes.If(_is_among(values), body, [], []))
                values = []
        otherwise = _next_case(parser) if parser.stream.skip_if("name:default") else []
        parser.stream.expect("name:endswitch")
        return [
            each.set_lineno(line) for each in (subject, nodes.If(nodes.Const(False), [], branches, otherwise))
        ]


def _next_case(parser: Parser) -> list[nodes.Node]:
    return parser.parse_statements(("name:case", "name:default", "name:endswitch"))


def _is_among(values: list[nodes.Expr]) -> nodes.Expr:
    test = _test(COMPARE, nodes.Name("_switch", "load"), nodes.Const("same"), values[-1])
    return nodes.Or(_is_among(values[:-1]), test) if values[:-1] else test


def _test(name: str, subject: nodes.Expr, *arguments: nodes.Expr) -> nodes.Expr:
    return nodes.Test(subject, name, list(arguments), [], None, None)


class Comparisons(NodeTransformer):
    """Before variables are checked, since `x !== undefined` is a guard."""

    def visit_Compare(self, node: Any) -> nodes.Node:
        self.generic_visit(node)
        left, is_strict = node.expr, False
        for operand in node.ops:
            if not _is_name(operand.expr, _STRICT):
                left = _compared(left, operand.op, operand.expr, is_strict)
            is_strict = _is_name(operand.expr, _STRICT)
        return left.set_lineno(node.lineno)  # type: ignore[no-any-return]


def _is_name(node: nodes.Node, name: str) -> bool:
    return isinstance(node, nodes.Name) and node.name == name


def _compared(left: nodes.Expr, name: str, right: nodes.Expr, is_strict: bool) -> nodes.Expr:
    if name in ("in", "notin"):
        return nodes.Compare(left, [nodes.Operand(name, right)])
    if name == "ne":
        return nodes.Not(_compared(left, "eq", right, is_strict))
    for value, other in ((left, right), (right, left)) if name == "eq" else ():
        if is_strict and _is_name(other, "undefined"):
            return _test("undefined", value)
        is_nothing = _is_name(other, "undefined") or other == nodes.Const(None)
        if is_nothing and not is_strict and templates.metering.path_of(value):
            return nodes.Or(
                _test("undefined", value), _test("none", deepcopy(value, {id(value.environment): None}))
            )
    return _test(COMPARE, left, nodes.Const("same" if is_strict else name), right)


class JavaScriptRules(NodeTransformer):
    """Truth, joining text, methods, and what a loop goes over and keeps."""

    def __init__(self) -> None:
        self._set_so_far: set[str] = set()
        self._loops = 0

    def generic_visit(self, node: Any, *args: Any, **kwargs: Any) -> Any:
        super().generic_visit(node)
        match node:
            case nodes.If() | nodes.CondExpr():
                node.test = hooked(TRUTH, node.test)  # type: ignore[arg-type]
            case nodes.Not():
                node.node = hooked(TRUTH, node.node)
            case nodes.And() | nodes.Or():
                node.left, node.right = hooked(TRUTH, node.left), hooked(TRUTH, node.right)
                return hooked(VALUE, node)
            case nodes.Concat():
                node.nodes = [hooked("string", part) for part in node.nodes]
            case nodes.Call(node=nodes.Getattr() as method):
                return _method_call(node, method)
            case nodes.Assign() | nodes.AssignBlock():
                self._set_so_far.update(_names(node.target))
        return node

    def visit_For(self, loop: nodes.For) -> list[nodes.Node]:
        """What a turn sets is kept for the next; and after the loop too, if it was set before."""
        before, self._set_so_far = self._set_so_far, self._set_so_far | _names(loop.target)
        super().generic_visit(loop)
        self._set_so_far, self._loops = before, self._loops + 1
        loop.iter = hooked(TURNS, loop.iter, isinstance(loop.target, nodes.Tuple))  # type: ignore[arg-type]
        settings: Iterator[Any] = loop.find_all((nodes.Assign, nodes.AssignBlock))
        set_inside = {name for each in settings for name in _names(each.target)} - _names(loop.target)
        names = sorted(name for name in set_inside if not name.startswith("_kept"))
        kept = f"_kept{self._loops}"
        return [each.set_lineno(loop.lineno) for each in _keeping(loop, names, before, kept)]


def _keeping(loop: nodes.For, names: list[str], before: set[str], kept: str) -> list[nodes.Node]:
    def save(name: str) -> nodes.Node:
        return nodes.Assign(nodes.NSRef(kept, name), nodes.Name(name, "load"))

    def restore(name: str) -> nodes.Node:
        return nodes.Assign(nodes.Name(name, "store"), nodes.Getattr(nodes.Name(kept, "load"), name, "load"))

    if not names:
        return [loop]
    start = nodes.Assign(
        nodes.Name(kept, "store"), nodes.Call(nodes.Name("_namespace", "load"), [], [], None, None)
    )
    loop.body = [*map(restore, names), *loop.body, *map(save, names)]
    return [start, *map(save, names), loop, *(restore(name) for name in names if name in before)]


def _names(target: nodes.Node) -> set[str]:
    return {each.name for each in (target, *target.find_all(nodes.Name)) if isinstance(each, nodes.Name)}


def _method_call(call: nodes.Call, method: nodes.Getattr) -> nodes.Node:
    if method.attr == "includes" and call.args:
        return nodes.Compare(call.args[0], [nodes.Operand("in", method.node)]).set_lineno(call.lineno)
    if method.attr not in _AS_FILTERS:
        return call
    arguments = call.args or [nodes.Const(",")] * (method.attr == "join")
    return nodes.Filter(method.node, _AS_FILTERS[method.attr], arguments, [], None, None).set_lineno(
        call.lineno
    )
