"""Starting, changing and ending an overlay or an experiment."""

from collections.abc import Iterator
from functools import partial

from flask import abort, request
from werkzeug.wrappers import Response

from profile_compiler.compile.inputs import Document
from profile_compiler.ui import words
from profile_compiler.ui.customers.own_values import default_of
from profile_compiler.ui.form.fields import Field
from profile_compiler.ui.form.filling import fill
from profile_compiler.ui.form.preview import Preview, previews
from profile_compiler.ui.overview import Overview
from profile_compiler.ui.pages.browse import MENU_LIMIT
from profile_compiler.ui.pages.rollouts import asked_home, asked_layer
from profile_compiler.ui.request import asked, asked_overview, render, site, snapshot
from profile_compiler.ui.rollouts import terms
from profile_compiler.ui.rollouts.ending import Ending
from profile_compiler.ui.rollouts.form import RolloutForm
from profile_compiler.ui.rollouts.written import Home, address_of
from profile_compiler.ui.saving.plan import Plan
from profile_compiler.ui.saving.submitting import Outcome, form_page, plan_of, submit


def start() -> Response:
    names = snapshot().project.agent_names
    overview = (
        asked_overview() if asked("agent") else snapshot().overview(names[0]) if len(names) == 1 else None
    )
    places = list(_places(overview)) if overview else []
    return render(
        "rollout_start.html", chosen=overview and overview.agent, names=names, places=places[:MENU_LIMIT]
    )


def _places(overview: Overview) -> Iterator[tuple[str, str]]:
    """The files that it can be written in, the likeliest first."""
    default, children = default_of(overview.project, overview.agent, None), overview.index.children
    own = (each for each in overview.listed if not each.is_shared)
    for each in sorted(own, key=lambda each: (each is not default, -len(children.get(each, ())))):
        yield each.path, words.full_name(each) + (", and all that build on it" if each in children else "")
        if each is default:
            yield from _wider_places(overview, each)


def _wider_places(overview: Overview, default: Document) -> Iterator[tuple[str, str]]:
    """The shared files above it, where plans are written, and the agent's own file."""
    for each in overview.index.with_ancestors([default]):
        if each.is_shared and Home(overview.project, overview.agent, each).is_writable:
            yield each.path, f"{words.name(each)}, in every agent that builds on it"
    if overview.sources.path:
        yield overview.sources.path, "Every profile, and over customers' own values too, as in an outage"


def add() -> Response:
    kind = "experiment" if asked("kind") == "experiment" else "overlay"
    home = _writable(asked_home())
    if kind == "experiment" and home.is_agents_own:
        abort(422, "An experiment belongs to a profile. Go back, and choose one.")
    return _respond(RolloutForm(home, kind, None))


def change() -> Response:
    home = _writable(asked_home())
    layer = asked_layer(home)
    variant = None if asked("add") else asked("variant") or next(iter(layer.sections), None)
    return _respond(RolloutForm(home, layer.kind, layer, variant))


def _writable(home: Home) -> Home:
    if not home.is_writable:
        abort(403, "A pack is a copy from another repository. Change it there.")
    return home


def _respond(form: RolloutForm) -> Response:
    home = form.home
    address = {"agent": home.agent, "file": home.document.path, "only": asked("only"), "kind": form.kind}
    address |= {"name": form.name, "env": asked("env")}
    page = form_page("rollout_form.html", form=form, address=address, terms=terms, previews=_previews(form))
    if request.method != "POST" or "preview" in request.form:
        return page(Outcome())
    if "moved" not in request.form:
        form.check()
    return submit(form.fields, form.plan, page, site().link("rollout", **address, saved="1"))


def _previews(form: RolloutForm) -> dict[str, Preview]:
    home, names = form.home, [each.path[0] for each in form.parameters if each.syntax]
    if not names or home.profile is None:
        return {}
    touched = [each for each in form.fields if each.is_touched and each.is_readable]
    project = home.project.after(plan_of(form.plan_preview, touched).files)
    edited = [each.path[0] for each in touched if each.syntax]
    return previews(project, home.agent, home.profile.slug, asked("env") or None, names, edited)


def end() -> Response:
    home = _writable(asked_home())
    ending = Ending(home, asked_layer(home))
    choice = Field(("way",), "How it ends", None, is_detail=True)
    choice.options = {way.key: title for way, title in ending.ways().items()}
    fill([choice])
    address = address_of(ending.layer, home.agent) | {"env": asked("env")}
    page = form_page("rollout_end.html", ending=ending, choice=choice, address=address, terms=terms)
    if request.method != "POST":
        return page(Outcome())
    choice.change_to(choice.ask("Choose how it ends.", choice.options))
    done = site().link("rollouts", env=asked("env"), saved="1")
    return submit([choice], partial(_plan_end, ending), page, done)


def _plan_end(ending: Ending, plan: Plan, touched: list[Field]) -> None:
    for way in ending.ways():
        if any(choice.new == way.key for choice in touched):
            ending.plan(plan, way)
