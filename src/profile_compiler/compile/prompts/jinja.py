"""Prompts with {{ variable }}: Jinja2 and Nunjucks. Only this module's importers pay for Jinja2."""

import posixpath
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice
from typing import Any

import jinja2
from jinja2 import nodes

from profile_compiler.compile.prompts.jinja_faults import syntax_fault
from profile_compiler.compile.prompts.jinja_uses import column_of, find_uses, names_by_statement
from profile_compiler.compile.prompts.nunjucks import NunjucksSandbox
from profile_compiler.compile.prompts.nunjucks_tree import JavaScriptRules
from profile_compiler.compile.prompts.sandbox import PromptSandbox
from profile_compiler.compile.prompts.template import MAX_TOKENS, Piece, Template, text_pieces
from profile_compiler.diagnostics import Place, Problem, closest
from profile_loader._shared import templates

Read = Callable[[str], str | None]
_SANDBOXES = {"jinja": PromptSandbox, "nunjucks": NunjucksSandbox}
_REFERENCES = (nodes.Include, nodes.Extends, nodes.Import, nodes.FromImport)


class JinjaTemplate(Template):
    """`read` gives the text of another file of the repository, or None. Without it, this is a parameter."""

    def __init__(
        self, path: str, text: str, inputs: Iterable[str], read: Read | None, syntax: str = "jinja"
    ) -> None:
        self._sandbox = _SANDBOXES[syntax]() if read else templates.jinja.shared_sandbox()
        files = _Files(self._sandbox, read)
        try:
            files.add(path, text)
            called = templates.jinja.functions_called(self._sandbox, files.trees[path])
            uses = find_uses(path, files.trees, files.place, self._sandbox.globals if read else called)
            self._together = names_by_statement(files.trees[path])
            compiled = {name: files.compile(name) for name in files.trees}
        except (RecursionError, SyntaxError, MemoryError):  # The last two are how Python's parser says so.
            raise Place(path, at=(1, 1)).refusal("limit-exceeded.prompt-depth") from None
        self._compiled = compiled[path]
        if read:
            self._sandbox.loader = _Loader({name: each.template for name, each in compiled.items()})
        super().__init__(path, syntax, files.texts, uses, inputs, files.warnings)

    def _names_by_statement(self) -> Iterable[set[str]]:
        return self._together

    def guard_for(self, variable: str) -> str:
        return f'{variable} | default("")'

    def pieces(self, path: str) -> Iterator[Piece]:
        start, tag = 1, list[str]()
        for line, kind, value in self._sandbox.lex(self._sandbox.preprocess(self.sources[path])):
            if kind == "data":
                yield from text_pieces(value, line)
            elif kind in ("variable_begin", "block_begin"):
                start, tag = line, []
            elif kind in ("variable_end", "block_end"):
                yield Piece(start, tuple(tag), is_tag=True, overrun=line - start)
            elif kind in ("name", "string", "integer", "float", "operator"):
                tag.append(value)


class _Loader(jinja2.BaseLoader):
    def __init__(self, compiled: Mapping[str, jinja2.Template]) -> None:
        self._compiled = compiled

    def load(self, environment: jinja2.Environment, name: str, globals: Any = None) -> jinja2.Template:
        if name not in self._compiled:
            raise jinja2.TemplateNotFound("another file")
        return self._compiled[name]


class _Files:
    """A prompt, and the files that it includes, imports or extends."""

    def __init__(self, sandbox: templates.sandbox.Sandbox, read: Read | None) -> None:
        self._sandbox = sandbox
        self._read = read
        self._tokens_left = MAX_TOKENS
        self._lines: dict[str, list[str]] = {}
        self._places: dict[tuple[str, int, str], Place] = {}
        self.texts: dict[str, str] = {}
        self.trees: dict[str, nodes.Template] = {}
        self.warnings: list[Problem] = []

    def place(self, path: str, line: int, name: str) -> Place:
        if (path, line, name) not in self._places:
            text = "".join(self._lines[path][line - 1 : line])
            self._places[path, line, name] = Place(path, at=(line, column_of(name, text)))
        return self._places[path, line, name]

    def add(self, path: str, text: str) -> None:
        self.texts[path], self._lines[path] = text, text.split("\n")
        try:
            self._count_tokens(path, text)
            tree = self.trees[path] = self._sandbox.parse(text)
        except jinja2.TemplateSyntaxError as error:
            raise syntax_fault(self._sandbox, path, self.texts[path], error) from None
        except ValueError:
            raise Place(path, at=(1, 1)).refusal("limit-exceeded.prompt-number") from None
        self.warnings += self._adopt_unknown_filters(path, tree)
        for reference in tree.find_all(_REFERENCES):
            self._follow(path, reference)

    def _count_tokens(self, path: str, text: str) -> None:
        tokens = self._sandbox.lex(self._sandbox.preprocess(text))
        lines = list(
            islice((line for line, kind, _ in tokens if kind != "whitespace"), self._tokens_left + 1)
        )
        self._tokens_left -= len(lines)
        if self._tokens_left < 0:
            raise Place(path, at=(lines[-1], 1)).refusal("limit-exceeded.prompt-tokens", limit=MAX_TOKENS)

    def _adopt_unknown_filters(self, path: str, tree: nodes.Template) -> Iterator[Problem]:
        """An application may add its own. Here such a filter changes nothing, and such a test fails."""
        for node in tree.find_all((nodes.Filter, nodes.Test)):
            assert isinstance(node, nodes.Filter | nodes.Test)
            kind = "filter" if isinstance(node, nodes.Filter) else "test"
            known = self._sandbox.filters if kind == "filter" else self._sandbox.tests
            if node.name not in known:
                guess = closest(node.name, known) if len(self.warnings) < 100 else None
                place = self.place(path, node.lineno, node.name)
                if self._read is None:
                    raise place.refusal("prompt-filter.in-parameter", sort=kind, name=node.name, guess=guess)
                is_nunjucks = isinstance(self._sandbox, NunjucksSandbox)
                yield place.warning(
                    "prompt-filter.nunjucks" if is_nunjucks else "prompt-filter.unknown",
                    sort=kind,
                    name=node.name,
                    guess=guess,
                )
                known[node.name] = _unchanged if kind == "filter" else _never

    def _follow(self, path: str, reference: Any) -> None:
        if self._read is None:
            raise Place(path, at=(reference.lineno, 1)).refusal("prompt-syntax.include")
        named = reference.template
        if not (isinstance(named, nodes.Const) and isinstance(named.value, str)):
            self.warnings.append(Place(path, at=(reference.lineno, 1)).warning("prompt-variable.chosen-file"))
            return
        for candidate in _candidates(path, named.value):
            if candidate not in self.texts and (text := self._read(candidate)) is not None:
                self.add(candidate, text)
            if candidate in self.texts:
                named.value = candidate
                return
        if not getattr(reference, "ignore_missing", False):
            raise self.place(path, named.lineno, named.value).refusal(
                "missing-file.included", file=named.value
            )

    def compile(self, path: str) -> templates.jinja.Jinja:
        if isinstance(self._sandbox, NunjucksSandbox):
            JavaScriptRules().visit(self.trees[path])
        try:
            return templates.jinja.Jinja(self._sandbox, path, self.trees[path])
        except jinja2.TemplateSyntaxError as error:
            raise syntax_fault(self._sandbox, path, self.texts[path], error) from None
        except SyntaxError as error:
            if "too many" in error.msg:
                raise
            raise Place(path, at=(1, 1)).refusal("prompt-syntax.statement") from None


def _unchanged(value: Any, /, *_args: Any, **_kwargs: Any) -> Any:
    return value


def _never(*_args: Any, **_kwargs: Any) -> bool:
    return False


def _candidates(path: str, name: str) -> Iterator[str]:
    """The application's template folder is not known, but it is one of those above the prompt."""
    folders = path.split("/")[:-1]
    for depth in range(len(folders), -1, -1):
        yield posixpath.normpath("/".join([*folders[:depth], name.lstrip("/")]))
