"""One column's value, in the forms that databases and their tools write. Each raises Unreadable."""

import json
import re
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import Any

from profile_compiler.database.json_columns import checked, embedded
from profile_compiler.diagnostics import Phrase
from profile_compiler.sources.models import TIME_OF_A_DATE, as_written
from profile_compiler.sources.strict_json import Unreadable

_NUMBER = re.compile(
    r"[-+]?(?:\d+(?P<point>\.\d*)?|(?P<fraction>\.\d+))(?P<power>[eE][-+]?\d{1,9})?", re.ASCII
)
_BITS = {"1": True, "1.0": True, "true": True, "0": False, "0.0": False, "false": False}
# What MySQL, PostgreSQL, Python and their tools print for NULL.
_OTHER_NULLS = ("null", "(null)", "\\N", "None", "nan")
# The first days of .NET, SQL Server and Unix, which tools put where a date is NULL.
_FIRST_DAY = re.compile(r"(?<!\d)(0001|1753|1900|1970)(?!\d)|/Date\(-")
_BRACED_GUID = re.compile(r"\{([0-9a-fA-F-]{36})\}")
_ISO_MOMENT = re.compile(
    r"(?P<day>\d{4}-\d\d-\d\d|\d{4}/\d\d/\d\d|\d{8})"
    r"(?:[T ](?P<time>\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(?:UTC|(?P<zone>Z|[-+]\d\d(?::?\d\d)?))?)?",
    re.ASCII,
)
_DOTNET_MOMENT = re.compile(r"\\?/DATE\((-?\d{1,15})(?:[-+]\d{4})?\)\\?/", re.ASCII)
# What CONVERT gives with no style, and with the styles 109 and 113.
_SPELT_MOMENTS = ("%b %d %Y %I:%M%p", "%b %d %Y %I:%M:%S:%f%p", "%d %b %Y %H:%M:%S:%f")
# White space, then a soft hyphen, a zero-width space, direction marks, a word joiner and a byte order mark.
_BLANKS = "".join(filter(str.isspace, map(chr, range(0x3001)))) + "\xad\u200b\u200e\u200f\u2060\ufeff"
_WRITE_NULL = Phrase("advice.write-null")


def text(cell: Any) -> str:
    if isinstance(cell, bool) or not isinstance(cell, str | int):
        raise Unreadable(Phrase("must.have-type", types=["string"]), Phrase("advice.in-quotes"))
    return str(checked(cell))


def trimmed(cell: Any) -> str:
    """Without what a copy from a page or a spreadsheet leaves around it."""
    return text(cell).strip(_BLANKS)


def name(cell: Any) -> str:
    """One that code must spell, so nothing in it may be unseen."""
    written = trimmed(cell)
    if unseen := next((each for each in written if each in _BLANKS and each != " "), None):
        raise Unreadable(Phrase("cell.invisible", number=f"{ord(unseen):04X}"), Phrase("advice.retype"))
    return written


def key(cell: Any) -> str:
    written = trimmed(cell)
    if written in _OTHER_NULLS:
        raise Unreadable(Phrase("cell.like-null", text=written), _WRITE_NULL)
    braced = _BRACED_GUID.fullmatch(written)
    return braced[1] if braced else written


def bit(cell: Any) -> bool:
    flag = _BITS.get(str(cell).strip().lower()) if isinstance(cell, str | int | float) else None
    if flag is None:
        raise Unreadable(Phrase("cell.bit"))
    return flag


def number(cell: Any) -> int | float:
    if isinstance(cell, int | float) and not isinstance(cell, bool):
        checked(cell)
        return cell
    match = _NUMBER.fullmatch(cell.strip()) if isinstance(cell, str) and len(cell) < 1000 else None
    if match is None:
        raise Unreadable(Phrase("cell.number"), Phrase("advice.plain-digits"))
    return number(float(match[0]) if any(match.groups()) else int(match[0]))


def is_rounded(cell: Any, value: Any) -> bool:
    """Whether a fraction has more digits than a JSON reader keeps."""
    return isinstance(cell, str) and type(value) is float and Decimal(cell.strip()) != Decimal(repr(value))


def integer(cell: Any) -> int:
    value = number(cell)
    if value != int(value):
        raise Unreadable(Phrase("must.have-type", types=["integer"]))
    return int(value)


def json_value(cell: Any) -> Any:
    return checked(embedded(cell))


def json_object(cell: Any) -> dict[str, Any]:
    value = json_value(cell)
    if not isinstance(value, dict | None):
        raise Unreadable(Phrase("cell.object"))
    return value or {}


def schema(cell: Any) -> Any:
    value = json_value(cell)
    if not isinstance(value, dict | bool | None):
        raise Unreadable(Phrase("cell.schema"), Phrase("advice.example", text='{"minimum": 0}'))
    return value


def names(cell: Any) -> list[str]:
    is_list = isinstance(cell, list) or isinstance(cell, str) and cell.lstrip().startswith(("[", "null"))
    items = (json_value(cell) or []) if is_list else [None]
    if not all(type(item) in (str, int) for item in items):
        raise Unreadable(Phrase("cell.texts"), Phrase("advice.example", text='["region", "emea"]'))
    return list(filter(None, map(trimmed, items)))


def deletion(cell: Any) -> bool:
    """Any date will do, since only its presence counts. A stand-in for NULL must not drop a live row."""
    written = str(cell) if isinstance(cell, str | int | float) else ""
    if not re.search("[1-9]", written) or _FIRST_DAY.search(written[:11]):
        raise Unreadable(Phrase("cell.deletion"), _WRITE_NULL)
    return True


def moment(cell: Any) -> str:
    """As a profile's file writes it. A time with no zone is UTC."""
    try:
        return as_written(_moment(" ".join(text(cell).upper().split())), "expires")
    except (ValueError, OverflowError):
        raise Unreadable(Phrase("cell.date", text=cell), Phrase("advice.year-first")) from None


def _moment(written: str) -> str:
    if iso := _ISO_MOMENT.fullmatch(written):
        day = iso["day"].replace("/", "-")
        time = f"T{iso['time']}{iso['zone'] or ''}" if iso["time"] else TIME_OF_A_DATE["expires"]
        return _in_utc(datetime.fromisoformat(day + time))
    if dotnet := _DOTNET_MOMENT.fullmatch(written):
        return _in_utc(datetime(1970, 1, 1) + timedelta(milliseconds=int(dotnet[1])))
    for layout in _SPELT_MOMENTS:
        try:
            return _in_utc(datetime.strptime(written, layout))
        except ValueError:
            continue
    raise ValueError


def _in_utc(time: datetime) -> str:
    return (time.astimezone(UTC) if time.tzinfo else time).replace(tzinfo=None).isoformat() + "Z"


# How the Value of each Type is read.
VALUE_READERS = {"string": text, "number": number, "boolean": bit, "json": json_value}


def as_text(value: Any) -> str:
    """A value as the Value column, or a secrets file, holds it."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
