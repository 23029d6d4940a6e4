"""The runs by a label of their companies, or by whether they had an overlay."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

from profile_compiler.compile.secret_signs import unless_suspect
from profile_compiler.stats.model import Group, LabelSplit, OverlaySplit, Usage
from profile_compiler.stats.overlay_counts import WITH, WITHOUT, OverlayTally
from profile_compiler.stats.samples import LayerKey
from profile_compiler.stats.totals import added

if TYPE_CHECKING:
    from profile_compiler.sources.companies import Companies

_ABOUT_LABELS = (
    "each company counts under the label that it has today. Labels are not given by chance, "
    "so a difference between these groups need not come from the label"
)


def by_label(label: str, by_company: Sequence[Usage], companies: Companies) -> LabelSplit:
    rows: dict[str | None, list[Usage]] = defaultdict(list)
    names: dict[str | None, set[str | None]] = defaultdict(set)
    for row in by_company:
        name = _name(row.key["company"], companies)
        value = unless_suspect(companies.labels_of(name).get(label), label)
        rows[value].append(row)
        names[value].add(name)
    groups = [
        Group({label: value}, sum(row.runs for row in alike), added(alike), len(names[value] - {None}))
        for value, alike in rows.items()
    ]
    return LabelSplit(label, sorted(groups, key=lambda group: -group.runs), [_ABOUT_LABELS])


def _name(logged: str | None, companies: Companies) -> str | None:
    """A record has the id of a company that its bundle did not know yet."""
    return logged if logged is None or logged in companies.names else companies.name_of(logged)


def by_overlay(key: LayerKey, tally: OverlayTally) -> OverlaySplit:
    from profile_compiler.stats.experiments import Shares, judge

    draw = tally.draw
    if isinstance(draw, str) or tally.compared is None:
        warning = f"this is not a fair comparison: {draw}. A difference need not come from the overlay"
        return OverlaySplit(*key, tally.groups, None, [warning])
    shares = Shares({WITHOUT: 100 - draw.share, WITH: draw.share}, draw.profiles)
    warnings = [
        f"only runs after {after:%Y-%m-%d %H:%M:%S} UTC are compared, since up to then who got it does not "
        f"fit today's share of {draw.share:g}%. It began or changed then, or the application draws by "
        "something that the logs do not hold"
        for after in filter(None, [tally.after])
    ]
    return OverlaySplit(*key, tally.groups, judge(key, tally.compared, [shares], WITHOUT), warnings)
