"""Gathering what each profile's comparison finds, so that a change is reported once."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Literal, NamedTuple, get_args

from profile_compiler.diagnostics import Place
from profile_compiler.diff.model import Action, Blocker, Change, Hazard, Items, Kind, Line, Value
from profile_compiler.project.project import Project
from profile_compiler.traversal import grouped

_SHOWN = {each.name for each in fields(Change)}
_KIND_ORDER = {kind: index for index, kind in enumerate(get_args(Kind))}


class Cause(NamedTuple):
    place: Place
    is_old: bool = False
    # The edited line of the file that `place` names, if the edit is there.
    in_file: Place | None = None

    @property
    def shown(self) -> "Cause":
        return Cause(self.in_file) if self.in_file else self


class Finding(NamedTuple):
    """A change, before it is known whom it reaches."""

    kind: Kind
    action: Action
    subject: str
    aspect: str = ""
    before: Value | None = None
    after: Value | None = None
    cause: Cause | None = None
    is_risky: bool = False
    others: tuple[str, ...] = ()
    details: tuple[str, ...] = ()
    hazard: Hazard | None = None
    items: Items | None = None
    is_by_labels: bool = False
    values: tuple[Change, ...] = ()
    # These tell whose runs it can touch: the value, the experiment's arm, or who gets the layer.
    path: tuple[str, ...] = ()
    variant: str | None = None
    is_about_terms: bool = False

    def as_change(self, **facts: Any) -> Change:
        shown = {key: fact for key, fact in self._asdict().items() if key in _SHOWN}
        return Change(**shown | facts)

    def marked(self, hazard: Hazard | None) -> "Finding":
        return self._replace(is_risky=True, hazard=hazard) if hazard else self


@dataclass(slots=True)
class Reach:
    profiles: set[str] = field(default_factory=set)
    blocked: tuple[Blocker, ...] = ()
    feeds: set[str] = field(default_factory=set)
    companies: set[str] = field(default_factory=set)
    joined: set[str] = field(default_factory=set)
    left: set[str] = field(default_factory=set)

    def facts(self) -> tuple[tuple[str, Any], ...]:
        """As a Change has them."""
        names = ((key, tuple(sorted(getattr(self, key)))) for key in ("feeds", "companies", "joined", "left"))
        return ("profiles", tuple(sorted(self.profiles, key=widest_first))), ("blocked", self.blocked), *names


def action_between(before: object, after: object) -> Literal["added", "removed", "changed"]:
    if before is None:
        return "added"
    return "removed" if after is None else "changed"


class Findings:
    def __init__(self, environments: Sequence[str | None]) -> None:
        self._environments = environments
        self._found: dict[Finding, dict[str | None, Reach]] = {}
        # Whether any caller is served something else, also one whom no company stands for.
        self.changes_values = False

    def in_environment(self, env: str | None) -> list[tuple[Finding, Reach]]:
        return [(finding, by_env[env]) for finding, by_env in self._found.items() if env in by_env]

    def add(self, finding: Finding, env: str | None, profiles: Iterable[str] = ()) -> Reach:
        by_env = self._found.setdefault(finding, {})
        if env not in by_env:
            by_env[env] = Reach()
        by_env[env].profiles.update(profiles)
        return by_env[env]

    def add_everywhere(self, finding: Finding, profiles: Sequence[str] = ()) -> None:
        for env in self._environments:
            self.add(finding, env, profiles)

    def changes(self, before: Project, after: Project) -> tuple[Change, ...]:
        changes: list[Change] = []
        for finding, by_env in self._found.items():
            line = None
            if (cause := finding.cause) is not None:
                span = (before if cause.is_old else after).locator.span(cause.place)
                line = Line(cause.place.file, span.line, cause.is_old)
            changes += self._by_reach(finding, by_env, line)
        return tuple(sorted(changes, key=self._order))

    def _by_reach(
        self, finding: Finding, by_env: dict[str | None, Reach], line: Line | None
    ) -> Iterator[Change]:
        for reached, envs in grouped(by_env, lambda env: by_env[env].facts()).items():
            only = () if len(envs) == len(self._environments) else tuple(filter(None, envs))
            yield finding.as_change(**dict(reached), cause=line, environments=only)

    def _order(self, change: Change) -> tuple[object, ...]:
        envs = [self._environments.index(env) for env in change.environments]
        reach = 0 if (change.kind, change.aspect) == ("prompt", "various") else len(change.profiles)
        return envs, _KIND_ORDER[change.kind], -reach, change.subject, change.profiles[:1]


def widest_first(slug: str) -> tuple[bool, str]:
    return "/" in slug, slug
