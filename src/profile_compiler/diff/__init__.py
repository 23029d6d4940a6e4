"""`diff`: what changes for whom between two versions of the sources."""

from profile_compiler.diff.agent_diff import compare_callers, compare_profiles
from profile_compiler.diff.before_after import Sides
from profile_compiler.diff.callers import Callers, default_of, defaults_among
from profile_compiler.diff.comparison import base_errors, compare
from profile_compiler.diff.findings import Finding, Findings
from profile_compiler.diff.json_form import change_json
from profile_compiler.diff.model import (
    AgentDiff,
    BaseError,
    Blocker,
    Change,
    Diff,
    Hazard,
    Item,
    Items,
    Line,
    Value,
)
from profile_compiler.diff.policies import policy_findings
from profile_compiler.diff.profiles import Match, default_mark, renames
from profile_compiler.diff.settings import company_findings, settings_paths
from profile_compiler.diff.text import change_lines
from profile_compiler.diff.wording import (
    Phrase,
    Quoted,
    agent_summary,
    detail_lines,
    errors_phrase,
    headline_phrase,
    remark_phrases,
    summary,
)

__all__ = [
    "AgentDiff",
    "BaseError",
    "Blocker",
    "Callers",
    "Change",
    "Diff",
    "Finding",
    "Findings",
    "Hazard",
    "Item",
    "Items",
    "Line",
    "Match",
    "Phrase",
    "Quoted",
    "Sides",
    "Value",
    "agent_summary",
    "base_errors",
    "change_json",
    "change_lines",
    "company_findings",
    "compare",
    "compare_callers",
    "compare_profiles",
    "default_mark",
    "default_of",
    "defaults_among",
    "detail_lines",
    "errors_phrase",
    "headline_phrase",
    "policy_findings",
    "remark_phrases",
    "renames",
    "settings_paths",
    "summary",
]
