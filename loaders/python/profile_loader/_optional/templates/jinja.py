"""A Jinja template, compiled with the meter in it."""

from collections.abc import Collection, Mapping
from functools import cache
from traceback import walk_tb
from typing import Any

import jinja2
from jinja2 import nodes

from ..._values import clone
from .failure import Failure, TooMuchWork, Unfit
from .metering import metered
from .sandbox import WRONG_VALUES, Sandbox

_FAILURES = (TooMuchWork, Unfit, jinja2.TemplateError, RuntimeError, NameError, *WRONG_VALUES)

shared_sandbox = cache(Sandbox)


class Jinja:
    """For a parameter, `unfilled` names it and all the other templates. The tree is used up."""

    def __init__(
        self, sandbox: Sandbox, name: str, tree: nodes.Template, unfilled: Collection[str] = ()
    ) -> None:
        self._name = name
        self.reads = frozenset(node.name for node in tree.find_all(nodes.Name))
        # A method such as `append` must not reach the run's own data.
        self._may_change_values = any(tree.find_all((nodes.Call, nodes.Include, nodes.Extends)))
        # In a parameter, `namespace` or `range` is a variable like any other, unless it is called.
        self._functions = functions_called(sandbox, tree) if unfilled else sandbox.globals
        code = sandbox.compile(metered(tree, unfilled, sandbox), name, name)
        self.template = jinja2.Template.from_code(sandbox, code, sandbox.globals)

    def fill(self, values: Mapping[str, Any]) -> str:
        """Raises Failure."""
        template = self.template
        variables = {**self._functions, **(clone(values) if self._may_change_values else values)}
        try:
            return "".join(template.root_render_func(template.new_context(variables, shared=True)))
        except _FAILURES as error:
            raise Failure(error, *self._innermost_line(error)) from None

    def _innermost_line(self, error: BaseException) -> tuple[str, int]:
        found = self._name, 1
        for frame, line in walk_tb(error.__traceback__):
            if running := frame.f_globals.get("__jinja_template__"):
                found = running.name, running.get_corresponding_lineno(line)
        return found


def functions_called(sandbox: Sandbox, tree: nodes.Template) -> dict[str, Any]:
    called = {call.node.name for call in tree.find_all(nodes.Call) if isinstance(call.node, nodes.Name)}
    return {name: function for name, function in sandbox.globals.items() if name in called}


def compile_text(name: str, text: str, unfilled: Collection[str]) -> Jinja:
    """Raises Failure."""
    sandbox = shared_sandbox()
    try:
        return Jinja(sandbox, name, sandbox.parse(text), unfilled)
    except (jinja2.TemplateSyntaxError, SyntaxError, ValueError, RecursionError) as error:
        raise Failure(error, name, getattr(error, "lineno", 1)) from None
