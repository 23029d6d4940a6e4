"""The list of companies, and what one of them gets."""

from flask import abort
from werkzeug.wrappers import Response

from profile_compiler.ui.customers.connections import connections_of
from profile_compiler.ui.customers.directory import Customer
from profile_compiler.ui.customers.standing import part_in, reason_for, standing_in
from profile_compiler.ui.pages.browse import MENU_LIMIT
from profile_compiler.ui.request import (
    asked,
    asked_environment,
    is_checked_soon,
    paged,
    render,
    site,
    snapshot,
)
from profile_compiler.ui.rollouts.written import address_of

_ROWS = 50
_AGENTS = 6


def asked_customer() -> Customer:
    directory, written = snapshot().directory, asked("company")
    if (name := directory.companies.find(written)) is None:
        abort(404, directory.no_such(written))
    return directory.customer(name)


def show_all() -> Response:
    directory = snapshot().directory
    rows = _matching(directory.customers)
    return render(
        "customers.html",
        env=asked_environment(),
        page=paged(rows, len(rows) + 1 if site().exported else _ROWS),
        directory=directory,
        menu_limit=MENU_LIMIT,
        is_filtered=any(map(asked, ("q", "label", "state"))),
    )


def _matching(found: list[Customer]) -> list[Customer]:
    if label := asked("label"):
        found = [each for each in found if label in each.label_texts]
    if state := asked("state"):
        found = [each for each in found if each.is_active == (state == "on")]
    if wanted := asked("q").casefold().split()[:20]:
        found = [each for each in found if all(map(each.search_text.__contains__, wanted))]
    return found


def show() -> Response:
    project, customer, env = snapshot().project, asked_customer(), asked_environment()
    names = project.agent_names if customer.is_active else []
    page = paged(names, len(names) + 1 if site().exported else _AGENTS)
    checks = not (is_checked_soon(snapshot()) and snapshot().is_known_to_be_valid)
    return render(
        "customer.html",
        env=env,
        customer=customer,
        page=page,
        standings=[standing_in(project, name, env, customer.name, checks=checks) for name in page.items],
        connections=[(each, each.fields(project, env)) for each in connections_of(project, customer.name)],
        reason_for=reason_for,
        part_in=part_in,
        address_of=address_of,
    )
