"""A template filled in by the loader, as it would be after an edit."""

from dataclasses import replace
from typing import NamedTuple

from profile_compiler.compile.agent import CompiledAgent
from profile_compiler.diagnostics import Phrase, Problem, RequestError
from profile_compiler.project.preview import preview_any
from profile_compiler.project.project import Project
from profile_compiler.project.rendering import rendered
from profile_compiler.report import wording
from profile_compiler.ui import words
from profile_compiler.ui.form.section import is_within
from profile_compiler.ui.saving.error_words import at_its_line

# A profile that is not finished yet can still fill in its templates.
_HARMLESS = {"missing-param", "isolation", "invalid-value", "rule-violation", "loader-too-old"}


class Preview(NamedTuple):
    # By dotted path, since a template may be a map of texts.
    texts: dict[str, str]
    errors: list[str]


_WAITING = Preview({}, ["There is no preview until the other text is mended."])


def previews(
    project: Project, agent: str, slug: str, env: str | None, names: list[str], edited: list[str]
) -> dict[str, Preview]:
    """By parameter. For the profile's own callers, now, with placeholders for what only a run knows.

    An error that stops them all is said beside those that are `edited`, if any are.
    """
    document = project.index(agent).find(slug)
    if not names or document is None:
        return {}
    part = project.subset(agent, [document])
    part = part.for_company(document.company) if document.company else part
    compiled, env = part.agent(agent), part.pick_environment(env)
    if errors := list(filter(_is_in_the_way, compiled.problems)):
        said = Preview({}, _said(part, errors))
        return {name: said if name in (edited or names) else _WAITING for name in names}
    try:
        compiled = _served(compiled, slug, env)
        run = preview_any(compiled, env, slug, dict.fromkeys(("user", "company", "context", "unit", "now")))
    except RequestError as failure:
        return dict.fromkeys(names, Preview({}, [str(failure)]))
    found = list(rendered(part, compiled, run))
    own = {name: [each for each in found if is_within(each.path.partition("[")[0], name)] for name in names}
    return {
        name: Preview(
            {each.path: each.text for each in texts if not each.problem},
            _said(part, [each.problem for each in texts if each.problem]),
        )
        for name, texts in own.items()
    }


def _is_in_the_way(problem: Problem) -> bool:
    """No template reads a secret, and a preview leaves their files as they are."""
    return (
        problem.severity == "error" and problem.code not in _HARMLESS and ".sops." not in problem.place.file
    )


def _said(project: Project, problems: list[Problem]) -> list[str]:
    return [at_its_line(each, _sentence(each.problem)) for each in project.diagnose(problems)[:3]]


def _sentence(problem: Problem) -> str:
    error = words.sentence(wording.message(problem))
    return wording.said(Phrase("form.error", error=error, rule_file=None, guess=problem.fields.get("guess")))


def _served(agent: CompiledAgent, slug: str, env: str | None) -> CompiledAgent:
    """With only this profile, as if it were no building block."""
    profile = agent.profiles[env][slug]
    file = profile.document.file.model_copy(update={"abstract": False})
    node = replace(profile.node, document=replace(profile.document, file=file, is_shared=False))
    return replace(agent, profiles={env: agent.profiles[env] | {slug: replace(profile, node=node)}})
