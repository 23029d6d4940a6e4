"""What an operation in a template may cost, told before it runs. A unit is about one character."""

import re
from collections.abc import ItemsView, KeysView, Sequence, ValuesView
from contextlib import suppress
from string import Formatter
from threading import local
from typing import Any

from .failure import TooMuchWork

# For one call of `render`, with all the templates that it reads.
MAX_WORK = 20_000_000
STEP = 200
ITEM = 20
# A tag that prints pays this much ahead, so that a shorter text need not be weighed.
SHORT = 100
MAX_BITS = 4096
_DEPTH = 100
_COLLECTIONS = (list, tuple, range, KeysView, ValuesView, ItemsView)
_NUMBER = re.compile(r"\d{1,12}")

# These do not look inside their subject.
_FREE = {"length", "count", "default", "d", "first", "last", "defined", "undefined", "none", "mapping"}
_FREE_METHODS = {"get", "items", "keys", "values", "append", "update", "extend", "setdefault", "pop"}
# These pass over text once, at the speed of C. All others may take a step of Python for each character.
_QUICK = {"lower", "upper", "trim", "strip", "safe", "string", "replace", "truncate", "indent", "+", "*"}
_PADDING = {"center", "ljust", "rjust", "zfill", "batch", "slice", "round"}
_MODULO = {"%", "divisibleby", "odd", "even"}
_QUADRATIC = {"urlize", "striptags", "wordwrap"}
# Of text, lists and maps. Any other is refused, since its cost is not known here.
METHODS = {
    *_FREE_METHODS,
    *("count", "insert"),
    *("capitalize", "casefold", "center", "endswith", "find", "format", "index", "isalnum", "isalpha"),
    *("isdigit", "islower", "isnumeric", "isspace", "isupper", "join", "ljust", "lower", "lstrip"),
    *("partition", "removeprefix", "removesuffix", "replace", "rfind", "rjust", "rpartition", "rsplit"),
    *("rstrip", "split", "splitlines", "startswith", "strip", "title", "upper", "zfill"),
}
_SEARCHING = {"trim", "strip", "lstrip", "rstrip", "rfind", "rpartition", "rsplit"}
_GROWING = {"*", "**", "sort", "replace", "indent", "tojson", "dump", "join", "sum"}
_GROWING |= _PADDING | _QUADRATIC | _SEARCHING

# Its `left` is the work that this thread's template may still do.
meter = local()


def pay(cost: int) -> None:
    meter.left = left = meter.left - abs(cost)
    if left < 0:
        raise TooMuchWork


def size_of(value: Any) -> int:
    """About the length of the value as text. It stops with the meter, so shared parts cannot stall it."""
    if type(value) is str:
        return len(value)
    total, level, limit = 0, [value], meter.left
    for _ in range(_DEPTH):
        below: list[Any] = []
        for item in level:
            if isinstance(item, str):
                total += len(item)
            elif isinstance(item, int):
                total += item.bit_length() // 3 if item.bit_length() <= MAX_BITS else limit + 1
            elif isinstance(item, dict):
                total += 2 * ITEM * len(item)
                below += [*item, *item.values()]
            elif isinstance(item, _COLLECTIONS):
                total += ITEM * len(item)
                below += item
            if total > limit:
                raise TooMuchWork
        if not below:
            return total
        level = below
    raise TooMuchWork


def cost_of(name: str, subject: Any, arguments: Sequence[Any], *, is_method: bool = False) -> int:
    """For a filter, a test, a method or an operator, by its name."""
    given = sum(map(size_of, arguments)) if arguments else 0
    if name in (_FREE_METHODS if is_method else _FREE):
        return STEP + given
    size = size_of(subject)
    plain = STEP + (size + given) * (1 if name in _QUICK else ITEM)
    if name == "format" or name in _MODULO and isinstance(subject, str):
        return plain + _format_growth(str(subject), given, is_method=is_method)
    return plain + _growth(name, subject, size, arguments, given) if name in _GROWING else plain


def _growth(name: str, subject: Any, size: int, arguments: Sequence[Any], given: int) -> int:
    count = len(subject) if isinstance(subject, (str, dict, *_COLLECTIONS)) else 1
    if name == "join":
        return count * given
    width = _widest(arguments)
    if name == "*":
        is_repeated = any(isinstance(side, str | list | tuple) for side in (subject, *arguments))
        return max(size * width, given * _widest([subject])) if is_repeated else 0
    if name == "**":
        is_huge = isinstance(subject, int) and (subject.bit_length() - 1) * width > MAX_BITS
        return 10**12 if is_huge else 0
    if name == "sort":
        return count * STEP
    if name in _PADDING:
        return width * (1000 if name == "round" else ITEM + given)
    if name in _QUADRATIC:
        return size * size // 1000 + size * given // (max(width, 1) if len(arguments) == 1 else 1)
    if name == "replace":
        text = str(subject)
        return (1 + max((text.count(str(a)) for a in arguments[:1]), default=0)) * given
    if name == "indent":
        return (len(str(subject).splitlines()) + 2) * (width + given)
    if name in ("tojson", "dump"):
        return (size + 1) * (width + given)
    if name in _SEARCHING:
        return size * given
    return count * size // ITEM if name == "sum" and arguments and not isinstance(arguments[-1], str) else 0


def _widest(values: Sequence[Any]) -> int:
    return max((abs(value) for value in values if isinstance(value, int)), default=0)


def _format_growth(pattern: str, given: int, *, is_method: bool) -> int:
    """Each field may repeat the largest argument, and pad it to a width."""
    specs: list[str] = []
    if is_method:
        with suppress(ValueError):  # The call itself will fail at the same field.
            for _, _, spec, _ in Formatter().parse(pattern):
                specs += [] if spec is None else [spec]
    else:
        specs = re.findall(r"[%)]([-#+ .*\d]*)" if "%(" in pattern else r"%([-#+ .*\d]*)", pattern)
    if any(("{" if is_method else "*") in spec for spec in specs):
        raise TooMuchWork  # The width would come from an argument.
    return sum(given + sum(map(int, _NUMBER.findall(spec))) for spec in specs)
