"""Reading an agent's prompts, and checking them against its profiles."""

import posixpath
import re
from collections.abc import Sequence
from functools import partial

from profile_compiler.compile.agent import CompiledAgent
from profile_compiler.compile.prompts.coverage import check_template, trial
from profile_compiler.compile.prompts.parsing import parse
from profile_compiler.compile.prompts.proof import check_templates
from profile_compiler.compile.prompts.template import MAX_CHARACTERS, Template
from profile_compiler.diagnostics import Place, Problem, Refusal
from profile_compiler.sources.models import Prompt
from profile_compiler.sources.text import decode
from profile_compiler.sources.tree import Tree

# .git/ may hold a CI job's token, and `diff` prints prompts.
_OUTSIDE = re.compile(
    r"^(/|\.\.(/|$)|[a-z]:)|(^|/)\.git(/|$)|[\\\x00-\x1f\ud800-\udfff]|[^/]{256}", re.IGNORECASE
)


def check_prompts(tree: Tree, agent: CompiledAgent, *, with_trial: bool) -> list[Problem]:
    problems: list[Problem] = []
    for template in read_prompts(tree, agent, problems):
        problems += template.warnings
        if agent.schema is not None:
            problems += check_template(template, agent, agent.schema)
            problems += trial(template, agent) if with_trial and agent.sources.is_whole else ()
    return [*problems, *check_templates(agent)]


def read_prompts(tree: Tree, agent: CompiledAgent, problems: list[Problem] | None = None) -> list[Template]:
    """Those that can be read and parsed. The faults of the others are added to `problems`."""
    file, templates = agent.sources.file, []
    for index, prompt in enumerate(file.prompts):
        listed_at = Place(agent.sources.path or "", ("prompts", index))
        try:
            templates.append(_template(tree, prompt, file.inputs, listed_at))
        except Refusal as refusal:
            if problems is not None:
                fault = refusal.problem
                is_merge = fault.kind == "yaml-syntax.conflict"
                problems.append(fault.place.error("prompt-syntax.conflict") if is_merge else fault)
    return templates


def _template(tree: Tree, prompt: Prompt, inputs: Sequence[str], listed_at: Place) -> Template:
    path = posixpath.normpath(prompt.path)
    if _OUTSIDE.search(path):
        raise listed_at.refusal("invalid-path.prompt", file=prompt.path)
    text = _text(tree, listed_at, path)
    if text is None:
        nearby = posixpath.join(posixpath.dirname(listed_at.file), path)
        is_nearby = _text(tree, listed_at, nearby) is not None
        raise listed_at.refusal("missing-file.prompt", file=prompt.path, nearby=nearby if is_nearby else None)
    return parse(path, text, prompt.syntax, inputs, partial(_text, tree, listed_at))


def _text(tree: Tree, listed_at: Place, path: str) -> str | None:
    try:
        content = None if _OUTSIDE.search(path) else tree.read(path)
    except Refusal as refusal:
        is_link = refusal.problem.code == "symlink"
        raise listed_at.refusal(
            "symlink.named" if is_link else "limit-exceeded.named-size", file=path
        ) from None
    text = None if content is None else decode(path, content)
    if text is not None and len(text) > MAX_CHARACTERS:
        raise listed_at.refusal("limit-exceeded.prompt-length", file=path, limit=MAX_CHARACTERS)
    return text
