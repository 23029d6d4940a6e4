"""For `prompts` of the syntax `jinja`: Jinja2, and what Nunjucks has that Jinja2 lacks."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

from jinja2 import pass_context
from jinja2.ext import Extension
from jinja2.lexer import Token, TokenStream
from jinja2.runtime import Context

from profile_loader._shared import templates

_VERBATIM = re.compile(r"(\{%-?\s*(?:end)?)verbatim\b")
_TAGS = {"elseif": "elif", "asyncEach": "for", "asyncAll": "for", "endeach": "endfor", "endall": "endfor"}


def _dump(value: Any, spaces: int | str | None = None) -> str:
    return json.dumps(value, ensure_ascii=False, indent=spaces, separators=None if spaces else (",", ":"))


FILTERS: dict[str, Callable[..., Any]] = {
    "dump": _dump,
    "nl2br": lambda text: str(text).replace("\n", "<br />\n"),
}
TESTS: dict[str, Callable[..., Any]] = {
    "truthy": bool,
    "falsy": lambda value: not value,
}


class NunjucksSpelling(Extension):
    """Reads `===`, `!==`, `null`, `elseif` and `verbatim` as what Jinja2 calls them."""

    def preprocess(self, source: str, name: str | None, filename: str | None = None) -> str:
        return _VERBATIM.sub(r"\1raw", source)

    def filter_stream(self, stream: TokenStream) -> Iterator[Token]:
        before = ""
        for token in stream:
            if token.type == "name" and before == "block_begin":
                yield token._replace(value=_TAGS.get(token.value, token.value))
            elif token.test("name:null") and before != "dot":
                yield token._replace(value="none")
            elif not (token.type == "assign" and before in ("eq", "ne")):
                yield token
            before = token.type


class PromptSandbox(templates.sandbox.Sandbox):
    """For prompts that an application fills in itself, with either library."""

    def __init__(self) -> None:
        super().__init__()
        self.add_extension(NunjucksSpelling)
        self.add(FILTERS, TESTS)
        self.globals["lipsum"] = templates.placeholder.Unknown("<lipsum>")
        self.policies["json.dumps_kwargs"] = {"sort_keys": True}

    @pass_context
    def unpacked(self, _context: Context, value: Any, names: int, is_loop: bool) -> Any:
        """Two names go over a map's keys and values."""
        items = value.items() if is_loop and isinstance(value, dict) else value
        return super().unpacked(_context, items, names, is_loop)

    def getattr(self, obj: Any, attribute: str) -> Any:
        if (
            attribute == "length"
            and isinstance(obj, str | list)
            and type(obj) is not templates.placeholder.Unknown
        ):
            return len(obj)
        return super().getattr(obj, attribute)
