"""A text as a template of its syntax."""

from collections.abc import Callable, Iterable

from profile_compiler.compile.prompts.braces import BracesTemplate
from profile_compiler.compile.prompts.template import Template


def parse(
    path: str, text: str, syntax: str, inputs: Iterable[str], read: Callable[[str], str | None] | None = None
) -> Template:
    """`read` gives another file's text. A template that the loader fills in has none. Raises Refusal."""
    if syntax in ("braces", "adk") or not (read or "{" in text):
        return BracesTemplate(path, text, inputs, syntax)
    from profile_compiler.compile.prompts.jinja import JinjaTemplate

    return JinjaTemplate(path, text, inputs, read, syntax)
