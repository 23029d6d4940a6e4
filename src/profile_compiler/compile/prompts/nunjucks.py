"""For `prompts` of the syntax `nunjucks`: the sandbox, made to give what Nunjucks gives."""

import math
import operator
from typing import Any

from jinja2 import ChainableUndefined, nodes, pass_context
from jinja2.runtime import Context

from profile_compiler.compile.prompts import javascript
from profile_compiler.compile.prompts.nunjucks_tree import (
    COMPARE,
    TRUTH,
    TURNS,
    VALUE,
    Comparisons,
    NunjucksSyntax,
)
from profile_compiler.compile.prompts.sandbox import PromptSandbox
from profile_loader._shared import templates

_JINJAS_ONLY = """attr count filesizeformat format items map max min pprint tojson unique wordwrap xmlattr"""
_ARITHMETIC = {"-": operator.sub, "*": operator.mul, "/": operator.truediv, "%": math.fmod}


class _Truth:
    def __init__(self, value: Any) -> None:
        self.value = value

    def __bool__(self) -> bool:
        return javascript.is_true(self.value)


def _turns(_context: Context, value: Any, has_two_names: bool) -> Any:
    return value if isinstance(value, list | str | range) or has_two_names and isinstance(value, dict) else []


class NunjucksSandbox(PromptSandbox):
    def __init__(self) -> None:
        super().__init__()
        self.add_extension(NunjucksSyntax)
        self.undefined = ChainableUndefined
        self.finalize = pass_context(lambda *given: javascript.printed(templates.sandbox.weighed(*given)))
        self.binop_table |= {sign: javascript.on_numbers(each) for sign, each in _ARITHMETIC.items()}
        self.binop_table["+"] = javascript.add
        self.globals |= {"undefined": self.undefined(), "_namespace": self.globals["namespace"]}
        for name in ("namespace", "dict", "lipsum"):
            del self.globals[name]
        for name in _JINJAS_ONLY.split():
            del self.filters[name]
        self.add(javascript.FILTERS, javascript.TESTS | {COMPARE: _compare})
        self.filters[TRUTH] = pass_context(lambda _context, value: _Truth(value))
        self.filters[VALUE] = pass_context(lambda _context, truth: truth.value)
        self.filters[TURNS] = pass_context(_turns)

    def parse(self, source: str, name: str | None = None, filename: str | None = None) -> nodes.Template:
        tree: nodes.Template = Comparisons().visit(super().parse(source, name, filename))
        return tree

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        is_joining = operator == "+" and isinstance(left, str)
        if isinstance(right, templates.placeholder.Unknown) and not is_joining:
            return right
        return super().call_binop(context, operator, left, right)

    def getattr(self, obj: Any, attribute: str) -> Any:
        found = super().getattr(obj, attribute)
        is_pythons = isinstance(found, templates.sandbox.Method) and attribute != "split"
        return self.undefined(obj=obj, name=attribute) if is_pythons else found

    def getitem(self, obj: Any, argument: Any) -> Any:
        if not isinstance(argument, int | float):
            return super().getitem(obj, argument)
        if isinstance(obj, dict):
            return super().getitem(obj, javascript.text_of(argument))
        return super().getitem(obj, int(argument)) if argument >= 0 else self.undefined()


def _compare(left: Any, name: str, right: Any) -> bool:
    is_unknown = any(isinstance(side, templates.placeholder.Unknown) for side in (left, right))
    return not is_unknown and javascript.compare(left, name, right)
