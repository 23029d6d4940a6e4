"""What each record and alias is called. The names are the same in both languages."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, count

from profile_compiler.traversal import reach
from profile_compiler.typegen.model import Named, Record, named_in, parts_of

# What the generated files use themselves.
RESERVED = frozenset({"Any", "Literal", "Never", "NotRequired", "Record", "TypeAlias", "TypedDict"})
_KEYWORDS = frozenset({"False", "None", "True"})


def capitalized(text: str) -> str:
    """`mcp-servers` and `mcpServers` both give `McpServers`."""
    plain = unicodedata.normalize("NFKC", text)
    kept = "".join(each if f"a{each}".isidentifier() else " " for each in plain)
    words = "".join(word[0].upper() + word[1:] for word in re.findall("[^ _]+", kept))
    return unicodedata.normalize("NFKC", words) or "Value"


def names_of(data: Record, agent: str) -> dict[Named, str]:
    """All that `data` reaches, itself first. Each name starts with the agent's."""
    prefix = capitalized(agent) if capitalized(agent).isidentifier() else f"Agent{capitalized(agent)}"
    reached, names, taken = _reached_from(data), {}, {*RESERVED, *_KEYWORDS}
    numbers: dict[str, Iterator[int]] = defaultdict(lambda: count(2))
    for named in sorted(reached, key=lambda each: isinstance(each, Record) and each.is_copy):
        wishes = chain(named.names, (f"{named.names[0]}{number}" for number in numbers[named.names[0]]))
        names[named] = next(prefix + wish for wish in wishes if prefix + wish not in taken)
        taken.add(names[named])
    return {named: names[named] for named in reached}


def _reached_from(data: Record) -> list[Named]:
    start: list[Named] = [data]
    return reach(start, lambda holder: (named for part in parts_of(holder) for named in named_in(part)))
