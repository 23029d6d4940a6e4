"""Changes in words, for every rendering."""

from profile_compiler.diff.wording.details import ShownTexts, detail_lines
from profile_compiler.diff.wording.headlines import headline, headline_phrase
from profile_compiler.diff.wording.phrases import Phrase, Quoted, is_text_edit, place_phrase
from profile_compiler.diff.wording.remarks import only_in, remark_phrases
from profile_compiler.diff.wording.summaries import agent_summary, base_warning, errors_phrase, summary, tally

__all__ = [
    "Phrase",
    "Quoted",
    "ShownTexts",
    "agent_summary",
    "base_warning",
    "detail_lines",
    "errors_phrase",
    "headline",
    "headline_phrase",
    "is_text_edit",
    "only_in",
    "place_phrase",
    "remark_phrases",
    "summary",
    "tally",
]
