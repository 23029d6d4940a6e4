"""Every overlay and experiment in one list, and one of them with the companies that are in it."""

from time import time
from typing import NamedTuple

from flask import abort
from werkzeug.wrappers import Response

from profile_compiler.compile.layers import Layer
from profile_compiler.explain import changes_of
from profile_compiler.project.census import Census, Members, Rollout, phase_of
from profile_compiler.ui import words
from profile_compiler.ui.request import (
    asked,
    asked_environment,
    asked_overview,
    has_layers_soon,
    paged,
    render,
    site,
    snapshot,
    still_checking,
)
from profile_compiler.ui.rollouts import terms
from profile_compiler.ui.rollouts.written import Home, address_of

_ROWS = 30
_MEMBERS = 200
_GONE = "There is no such rollout or experiment. Someone may have ended it meanwhile."


class Row(NamedTuple):
    rollout: Rollout
    phase: str
    search_text: str


def asked_home() -> Home:
    home = Home.at(snapshot().project, asked_overview().agent, asked("file"), bool(asked("only")))
    return home or abort(404, f"There is no file `{asked('file')}`. It may have been renamed or removed.")


def asked_layer(home: Home) -> Layer:
    return home.layer(asked("kind"), asked("name")) or abort(404, _GONE)


def show_all() -> Response:
    sources, env, now = snapshot(), asked_environment(), time()
    if not has_layers_soon(sources):
        return still_checking()
    rows = sorted((_row(each, now) for each in sources.rollouts), key=_rank)
    found = _matching(rows)
    return render(
        "rollouts.html",
        env=env,
        page=paged(found, len(found) + 1 if site().exported else _ROWS),
        has_any=bool(rows),
        census=sources.census(env, now),
        terms=terms,
        address_of=address_of,
    )


def _row(rollout: Rollout, now: float) -> Row:
    layer = rollout.layer
    facts = layer.name, words.spaced(layer.name), words.full_name(rollout.document), terms.whom(layer)
    return Row(rollout, phase_of(layer, now), " ".join([*facts, *rollout.agents]).casefold())


def _rank(row: Row) -> tuple[int, list[str], str, str]:
    layer = row.rollout.layer
    return ("running", "waiting", "over").index(row.phase), row.rollout.agents, layer.name, layer.place.file


def _matching(rows: list[Row]) -> list[Row]:
    wanted = asked("q").casefold().split()[:20]
    return [
        each
        for each in rows
        if asked("kind") in ("", each.rollout.layer.kind) and asked("phase") in ("", each.phase)
        if all(word in each.search_text for word in wanted)
    ]


def show() -> Response:
    sources, env, now, home = snapshot(), asked_environment(), time(), asked_home()
    layer, redaction = asked_layer(home), sources.project.redaction(home.agent)
    is_counted = has_layers_soon(sources)
    rollout = _as_listed(home, layer) if is_counted else None
    groups = _groups(sources.census(env, now), rollout) if rollout else {}
    members = [(title, name) for title, names in groups.items() for name in sorted(names, key=str.casefold)]
    response = render(
        "rollout.html",
        env=env,
        home=home,
        layer=layer,
        phase=phase_of(layer, now),
        agents=rollout.agents if rollout else [home.agent],
        description=home.description(layer),
        schema=sources.project.common.schemas[home.agent],
        patch_rows=lambda section: changes_of(section, redaction),
        groups=groups if is_counted else None,
        page=paged(members, len(members) + 1 if site().exported else _MEMBERS),
        address=address_of(layer, home.agent),
        terms=terms,
    )
    if not is_counted:
        response.headers["Refresh"] = "0"
    return response


def _as_listed(home: Home, layer: Layer) -> Rollout:
    listed = (each for each in snapshot().rollouts if each.layer.place == layer.place)
    return next(listed, Rollout(layer, home.document, [home.agent]))


def _groups(census: Census, rollout: Rollout) -> dict[str, set[str]]:
    members: Members = census.members(rollout)
    arms = {
        f"In {terms.arm(name)}": companies & members.wholly
        for name, companies in sorted(members.arms.items())
    }
    found = (arms or {"In it": members.wholly}) | {
        "In it for some of their runs": members.partly,
        "In it only through a profile that is asked for by name, or is one user's": members.on_request,
    }
    return {title: names for title, names in found.items() if names}
