"""What every page starts from: the sources, and the agent, environment and profile that its address names."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from time import monotonic
from typing import Any, Generic, NamedTuple, TypeVar

from flask import abort, current_app, g, render_template, request
from werkzeug.wrappers import Response

from profile_compiler.compile.inputs import Document
from profile_compiler.compile.schema.parameters import Schema
from profile_compiler.history import Histories
from profile_compiler.ui.logs import Logs
from profile_compiler.ui.overview import Overview
from profile_compiler.ui.saving.memory import Memory
from profile_compiler.ui.snapshot import Snapshot
from profile_compiler.ui.workspace import Workspace

T = TypeVar("T")
# A page that has taken less than this goes on to check files that it does not show.
_QUICK_SECONDS = 0.12
# One that needs more than it has waits this long, and then asks to be fetched again.
_PATIENT_SECONDS = 0.25
# Up to this many files are always checked whole.
_FEW_FILES = 500


@dataclass(frozen=True, slots=True)
class Site:
    workspace: Workspace
    logs: Logs | None
    # From a page's name and arguments to a relative address.
    link: Callable[..., str]
    # An export is of one moment, and is read-only.
    exported: Snapshot | None = None
    # By agent, with the schema that says which values they hide.
    histories: dict[str, tuple[Schema, Histories]] = field(default_factory=dict)
    # Secrets that were typed, and are not saved yet.
    held: Memory[str] = field(default_factory=Memory)
    # By request: the page that it led to, and the digests of the files that it wrote.
    saves: Memory[tuple[str, dict[str, str]]] = field(default_factory=Memory)


class Page(NamedTuple, Generic[T]):
    items: Sequence[T]
    number: int
    last: int
    total: int


def site() -> Site:
    found: Site = current_app.extensions["site"]
    return found


def snapshot() -> Snapshot:
    if "snapshot" not in g:
        g.started = monotonic()
        g.snapshot = site().exported or site().workspace.current()
    found: Snapshot = g.snapshot
    return found


def asked(name: str) -> str:
    return request.args.get(name, "").strip()


def asked_overview() -> Overview:
    if asked("agent") not in snapshot().project.layout.agents:
        abort(404, f"There is no agent `{asked('agent')}`. It may have been renamed or removed.")
    return snapshot().overview(asked("agent"))


def asked_document(overview: Overview, slug: str | None = None) -> Document:
    slug = asked("slug") if slug is None else slug
    return overview.index.find(slug) or abort(
        404, f"There is no profile `{slug}`. It may have been renamed or removed."
    )


def render_form(template: str, status: int = 200, /, **context: Any) -> Response:
    """A browser may keep it for its Back button, which then also brings back what was typed."""
    response = render(template, status, **context)
    response.headers["Cache-Control"] = "private, no-cache"
    return response


def named_environment() -> str | None:
    env = asked("env") or None
    if env and env not in snapshot().project.environments:
        abort(404, f"There is no environment `{env}`.")
    return env


def asked_environment() -> str | None:
    return named_environment() or snapshot().project.environments[0]


def kept_environment() -> str | None:
    """The one that the visitor is looking at, unless it is the one that a page shows unasked.

    On a form, `env` says where the values are to hold, and `seen` where the visitor came from.
    """
    sources: Snapshot | None = g.get("snapshot")
    env = asked("env") or asked("seen")
    return env if sources and env in sources.project.environments[1:] else None


def is_switched_off(company: str | None) -> bool:
    """By its name or its id."""
    sources: Snapshot | None = g.get("snapshot")
    if not (sources and company):
        return False
    common = sources.project.common
    return common.is_switched_off(common.companies.name_of(company))


def paged(items: Sequence[T], size: int) -> Page[T]:
    last = max(1, -(-len(items) // size))
    number = min(max(request.args.get("page", 1, int), 1), last)
    return Page(items[(number - 1) * size : number * size], number, last, len(items))


def is_checked_soon(sources: Snapshot, *, insist: bool = False) -> bool:
    """With `insist`, some checking is done however late the page is."""
    deadline = _deadline(sources, _PATIENT_SECONDS if insist else _QUICK_SECONDS)
    return sources.check_until(deadline) if insist or monotonic() < deadline else sources.is_checked


def has_layers_soon(sources: Snapshot) -> bool:
    return sources.find_layers_until(_deadline(sources, _PATIENT_SECONDS))


def _deadline(sources: Snapshot, seconds: float) -> float:
    return float("inf") if len(sources.tree.files) <= _FEW_FILES else g.started + seconds


def still_checking() -> Response:
    message = "This page refreshes by itself."
    response = render("message.html", title="Checking the changed files…", message=message, diagnostics=())
    response.headers["Refresh"] = "0"
    return response


def render(template: str, status: int = 200, /, **context: Any) -> Response:
    sources: Snapshot | None = g.get("snapshot")
    is_checked = sources is not None and is_checked_soon(sources)
    html = render_template(
        template,
        found=sources.diagnostics if sources and is_checked else [],
        status=status,
        environments=sources.project.settings.environments if sources else [],
        **context,
    )
    # A file's name can hold bytes that are not text.
    return Response(html.encode(errors="replace"), status, {"Cache-Control": "no-store"}, "text/html")
