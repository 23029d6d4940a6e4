"""The tables of `stats`, with the names and links that the repository gives."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

from profile_compiler.compile.inputs import Document
from profile_compiler.stats import GROUPINGS, LabelSplit, OverlaySplit, Stats, Usage
from profile_compiler.stats import stats_wording as wording
from profile_compiler.ui import words
from profile_compiler.ui.snapshot import Snapshot
from profile_compiler.ui.tables import Column, Table

UNUSED = "unused"
_REASONS = {
    "explicit": "Asked for by name",
    "user-default": "The user's default",
    "company-default": "The company's default",
    "agent-default": "The agent's default",
    "none": "No profile",
}
_COUNT = "{:,}".format
_OF_A_METRIC: dict[str, tuple[str, Callable[[float], str]]] = {
    "total": ("Total", wording.amount),
    "mean": ("Average", wording.number),
    "count": ("Runs measured", _COUNT),
}


@dataclass(frozen=True, slots=True)
class UsageTables:
    stats: Stats
    sources: Snapshot
    # The one that the page is about, if any.
    agent: str | None
    # From an agent to its usage, and from an agent and a slug to that profile.
    agent_link: Callable[[str], str]
    profile_link: Callable[[str, str], str]

    def by(self, grouping: str) -> Table:
        if grouping == UNUSED:
            return self._unused()
        keys = [key for key in GROUPINGS[grouping] if key == grouping or key != "agent" or not self.agent]
        return self._usage(f"By {grouping}", list(map(self._key_column, keys)), self.stats.usage[grouping])

    def of_label(self, split: LabelSplit) -> Table:
        values = _named(split.label, words.spaced(split.label), lambda value: value, f"No {split.label}")
        return self._usage(f"By {split.label}", [values, _count("companies")], split.groups)

    def of_overlay(self, split: OverlaySplit) -> Table:
        sides = _named("overlay", "All runs", lambda side: f"{side.capitalize()} it", "")
        return self._usage(split.name, [sides, _count("companies")], split.groups)

    def profile_name(self, agent: str, slug: str | None) -> str:
        document = self._document(agent, slug)
        return words.full_name(document) if document else slug or "No profile"

    def _usage(self, title: str, keys: list[Column], rows: Sequence[Usage]) -> Table:
        metrics = (column for metric in self.stats.metrics for column in _metric_columns(metric))
        return Table(title, [*keys, _count("runs"), *metrics], rows)

    def _key_column(self, key: str) -> Column:
        if key == "agent":
            return self._agents(lambda row: row.key["agent"])
        if key == "profile":
            return self._profiles(lambda row: (row.key["agent"], row.key["profile"]))
        shown = (lambda reason: _REASONS.get(reason, reason)) if key == "reason" else str
        return _named(key, key.capitalize(), shown, f"No {key}")

    def _agents(self, agent_of: Callable[[Any], str]) -> Column:
        def link(row: Any) -> str | None:
            return (
                self.agent_link(agent_of(row))
                if agent_of(row) in self.sources.project.layout.agents
                else None
            )

        return Column("agent", "Agent", agent_of, lambda row: words.spaced(agent_of(row)), link=link)

    def _profiles(self, key_of: Callable[[Any], tuple[str, str]]) -> Column:
        return Column(
            "profile",
            "Profile",
            lambda row: key_of(row)[1],
            lambda row: self.profile_name(*key_of(row)),
            link=lambda row: self.profile_link(*key_of(row)) if self._document(*key_of(row)) else None,
        )

    def _unused(self) -> Table:
        def owner(row: Any) -> str:
            return words.audience(self.sources.overview(row.agent).documents[row.profile])

        agents = [] if self.agent else [self._agents(attrgetter("agent"))]
        columns = [
            self._profiles(attrgetter("agent", "profile")),
            *agents,
            Column("for", "For", owner, owner),
        ]
        return Table("Never used", columns, self.stats.unused or [])

    def _document(self, agent: str, slug: str | None) -> Document | None:
        is_known = agent in self.sources.project.layout.agents
        return self.sources.overview(agent).documents.get(slug or "") if is_known else None


def _named(key: str, title: str, shown: Callable[[str], str], lacking: str) -> Column:
    return Column(
        key,
        title,
        lambda row: row.key[key],
        lambda row: lacking if row.key[key] is None else shown(row.key[key]),
    )


def _count(field: str) -> Column:
    value = attrgetter(field)
    return Column(field, field.capitalize(), value, lambda row: _COUNT(value(row)), is_number=True)


def _metric_columns(metric: str) -> Iterator[Column]:
    return (_metric_column(metric, field) for field in _OF_A_METRIC)


def _metric_column(metric: str, field: str) -> Column:
    title, shown = _OF_A_METRIC[field]

    def value(row: Usage) -> Any:
        return getattr(row.metrics.get(metric), field, 0 if field == "count" else None)

    def text(row: Usage) -> str:
        return "–" if value(row) is None else shown(value(row))

    return Column(f"{field} {metric}", title, value, text, is_number=True, group=metric)
