"""The C parser's events, for text as YAML 1.2 and JSON have it.

What the parser would misread is masked with noncharacters, one for one, so that every position stays.
"""

import json
import re
from collections.abc import Callable
from typing import Any

from yaml import ScalarEvent
from yaml._yaml import CParser

# It breaks lines at these, as YAML 1.1 did.
_OLD_BREAKS, _BREAK_MASKS = "\x85\u2028\u2029", "\ufdd0\ufdd1\ufdd2"
# It refuses the two escapes in which JSON writes an emoji.
_BACKSLASH_MASK = "\ufdd3"
_PAIR = "{0}u[dD][89abAB][0-9a-fA-F]{{2}}{0}u[dD][c-fC-F][0-9a-fA-F]{{2}}"
_BACKSLASH_OR_PAIR = re.compile(r"\\\\|(" + _PAIR.format(r"\\") + ")")
_MASKED_PAIR = re.compile(_PAIR.format(_BACKSLASH_MASK))


def events(text: str) -> Callable[[], Any]:
    """The parser's next event, each time that it is called."""
    given = masked(text)
    next_event = CParser(given).get_event
    return next_event if given == text else lambda: _unmasked(next_event())


def masked(text: str) -> str:
    if "\\u" in text:
        text = _BACKSLASH_OR_PAIR.sub(
            lambda found: (found[1] or "").replace("\\", _BACKSLASH_MASK) or found[0], text
        )
    if not text.isascii() and any(character in text for character in _OLD_BREAKS):
        text = text.translate(str.maketrans(_OLD_BREAKS, _BREAK_MASKS))
    return text


def _unmasked(event: Any) -> Any:
    if isinstance(event, ScalarEvent) and not event.value.isascii():
        value = event.value.translate(str.maketrans(_BREAK_MASKS, _OLD_BREAKS))
        event.value = _MASKED_PAIR.sub(lambda pair: _meaning(pair[0], event.style), value)
    return event


def _meaning(pair: str, style: str | None) -> str:
    """Only double quotes have escapes."""
    written = pair.replace(_BACKSLASH_MASK, "\\")
    return str(json.loads(f'"{written}"')) if style == '"' else written
