"""`diff`: what changes for whom between two versions of the sources."""

from profile_compiler.diff.agent_diff import compare_profiles
from profile_compiler.diff.before_after import Sides
from profile_compiler.diff.comparison import base_errors, compare
from profile_compiler.diff.findings import Finding, Findings
from profile_compiler.diff.json_form import change_json
from profile_compiler.diff.model import AgentDiff, BaseError, Change, Value
from profile_compiler.diff.profiles import Match, default_mark, renames
from profile_compiler.diff.repository import company_findings
from profile_compiler.diff.text import change_lines
from profile_compiler.diff.wording import (
    Phrase,
    Quoted,
    detail_lines,
    errors_phrase,
    headline_phrase,
    remark_phrases,
)

__all__ = [
    "AgentDiff",
    "BaseError",
    "Change",
    "Finding",
    "Findings",
    "Match",
    "Phrase",
    "Quoted",
    "Sides",
    "Value",
    "base_errors",
    "change_json",
    "change_lines",
    "company_findings",
    "compare",
    "compare_profiles",
    "default_mark",
    "detail_lines",
    "errors_phrase",
    "headline_phrase",
    "remark_phrases",
    "renames",
]
