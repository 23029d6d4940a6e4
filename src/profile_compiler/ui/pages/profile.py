"""One profile: its values and where each came from, its inheritance, rules, overlays and experiments."""

from collections import Counter

from werkzeug.wrappers import Response

from profile_compiler.compile.bundle import version_of
from profile_compiler.compile.inputs import Document
from profile_compiler.compile.model import Resolved
from profile_compiler.compile.schema.parameters import Schema
from profile_compiler.diagnostics import Diagnostic, errors_in
from profile_compiler.explain import changes_of, layer_stories, value_stories
from profile_compiler.project.project import Project
from profile_compiler.ui import lineage_picture
from profile_compiler.ui.overview import Overview
from profile_compiler.ui.pages.history import recent
from profile_compiler.ui.request import asked_document, asked_environment, asked_overview, render, site
from profile_compiler.ui.rollouts import terms
from profile_compiler.ui.run_now import run_now


def show() -> Response:
    overview, env = asked_overview(), asked_environment()
    document = asked_document(overview)
    project = overview.subset([document])
    agent = project.agent(overview.agent)
    diagnostics = _diagnostics(overview, project, document)
    profile = agent.profiles.get(env, {}).get(document.slug)
    context = {
        "agent": overview.agent,
        "env": env,
        "document": document,
        "profile": profile,
        "schema": overview.schema,
        "diagnostics": diagnostics,
        "history": recent(overview, document, env) if site().exported else None,
    }
    if profile is None or overview.schema is None:
        return render("profile.html", **context, version=None)
    is_served = not document.is_abstract and not errors_in(diagnostics)
    redaction, now = project.redaction(overview.agent), run_now(project, overview.agent, profile)
    stories = now.in_order(value_stories(profile, overview.schema, redaction, now.patches))
    given = Counter(story.origin.node for story in stories if story.origin.action != "unset")
    return render(
        "profile.html",
        **context,
        now=now,
        terms=terms,
        stories=stories,
        without_value=_without_value(profile, overview.schema, {story.path[0] for story in stories}),
        layers=layer_stories(profile),
        picture=lineage_picture.draw(profile.node, given, overview.index.children.get(document, [])),
        picture_in_words=lineage_picture.in_words(profile.node),
        version=version_of(agent, profile) if is_served else None,
        line_of=lambda place: project.locator.span(place).line,
        patch_rows=lambda section: changes_of(section, redaction),
        redaction=redaction,
    )


def _diagnostics(overview: Overview, project: Project, document: Document) -> list[Diagnostic]:
    clashes = [
        problem for problem in overview.index.clashes_around(document) if problem.place.file == document.path
    ]
    return project.diagnose([*project.common_problems, *project.agent(overview.agent).problems, *clashes])


def _without_value(profile: Resolved, schema: Schema, told: set[str]) -> list[str]:
    return [name for name in schema.parameters if name not in told] if profile.node.is_whole else []
