"""The text of a new profile: what it is given, and comments for what it still needs."""

import shlex
import textwrap
from typing import Any, NamedTuple

from profile_compiler.compile.agent import CompiledAgent
from profile_compiler.compile.schema.parameters import Parameter, Schema
from profile_compiler.diagnostics import brief, listing
from profile_compiler.sources.layout import secrets_beside
from profile_compiler.sources.yaml.dump import inline
from profile_compiler.sources.yaml.edit import comment_lines, dump_yaml

_WIDTH = 96
_TYPE_WORDS = {"array": "list", "object": "map", "string": "text", "boolean": "true or false"}


class Lack(NamedTuple):
    """A required parameter that has no value yet."""

    name: str
    description: str | None
    # What a value looks like, in words.
    form: str
    is_secret: bool
    # Empty when it lacks a value in every environment.
    environments: list[str]


def lacks_of(agent: CompiledAgent, slug: str) -> list[Lack]:
    schema, lacks = agent.schema, []
    if schema is None:
        return []
    profiles = [found[slug] for found in agent.profiles.values()]
    for name, parameter in schema.parameters.items():
        where = [p.env or "" for p in profiles if name not in p.params and name not in p.sources]
        if parameter.is_required and where:
            only_in = where if len(where) < len(profiles) else []
            lacks.append(
                Lack(name, parameter.description, _form(schema, parameter), parameter.is_secret, only_in)
            )
    return lacks


def _form(schema: Schema, parameter: Parameter) -> str:
    """A secret's allowed values are not spelt out."""
    keywords = [schema.links.keywords(node) for node in parameter.nodes]
    choices = next((found["enum"] for found in keywords if "enum" in found), None)
    if choices and not parameter.is_secret:
        return "one of " + listing((brief(choice) for choice in choices), 12)
    form = " or ".join(_TYPE_WORDS.get(name, name) for name in parameter.types) or "any value"
    keys = [key for found in keywords for key in found.get("required", ())]
    return f"{form} with {listing(dict.fromkeys(keys))}" if keys else form


def profile_text(agent: str, path: str, head: dict[str, Any], lacks: list[Lack]) -> bytes:
    lines = comment_lines(f"A profile of the agent {agent}. Every key is optional.")
    lines += ["# name: what callers and pickers call it", "# description: what it is for"]
    lines += dump_yaml(head).decode().removesuffix("\n").split("\n") if head else []
    lines += ["", "params:"]
    plain = [lack for lack in lacks if not lack.is_secret]
    if plain:
        lines.append("  # These are required. Remove the `# ` before each name, and give it a value.")
    else:
        lines.append("  # Nothing is required here. Set what should differ, as `name: value`.")
    for lack in plain:
        lines += ["", *(f"  {line}" for line in [*_described(lack), *comment_lines(f"{inline(lack.name)}:")])]
    for lack in lacks:
        if lack.is_secret:
            lines += ["", *comment_lines(f"The secret {lack.name} is required."), *_described(lack)]
            lines += comment_lines("\n".join(f"  {command}" for command in secret_commands(path, lack)))
    return "".join(f"{line}\n" for line in lines).encode()


def _described(lack: Lack) -> list[str]:
    where = f"; needed in {listing(lack.environments)}" if lack.environments else ""
    text = f"{lack.description or ''} ({lack.form}{where})".strip()
    return comment_lines("\n".join(textwrap.wrap(text, _WIDTH, break_long_words=False)))


def secret_commands(path: str, lack: Lack) -> list[str]:
    files = [secrets_beside(path, env) for env in lack.environments] or [secrets_beside(path)]
    return [shlex.join(["profile-compiler", "secrets", "set", file, lack.name]) for file in files]
