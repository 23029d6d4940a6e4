"""Dates and times, as `starts` and `expires` take them."""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Annotated

from pydantic import AfterValidator

from profile_compiler.diagnostics import Phrase
from profile_compiler.sources.models.base import (
    Unacceptable,
)

# What a bare date stands for, by the key that holds it.
TIME_OF_A_DATE = {"starts": "T00:00:00Z", "expires": "T23:59:59.999999Z"}
_MOMENT = re.compile(r"\d{4}-\d\d-\d\d([Tt ]\d\d:\d\d(:\d\d(\.\d+)?)? ?([Zz]|[-+]\d\d(:?\d\d)?)?)?", re.ASCII)


def _instant(time_of_a_date: str) -> Callable[[str], str]:
    def normalise(text: str) -> str:
        try:
            if not _MOMENT.fullmatch(text):
                raise ValueError
            full = text + time_of_a_date if len(text) == 10 else f"{text[:10]}T{text[11:].replace(' ', '')}"
            moment = datetime.fromisoformat(full.upper())
            moment = moment.astimezone(UTC) if moment.tzinfo else moment
        except (ValueError, OverflowError):
            raise Unacceptable(Phrase("must.be-a-time"), Phrase("advice.write-a-time")) from None
        return moment.replace(tzinfo=None).isoformat() + "Z"

    return normalise


def as_written(instant: str, key: str) -> str:
    """A whole day as its bare date, and any other instant in full."""
    return instant.removesuffix(TIME_OF_A_DATE[key])


Starts = Annotated[str, AfterValidator(_instant(TIME_OF_A_DATE["starts"]))]
Expires = Annotated[str, AfterValidator(_instant(TIME_OF_A_DATE["expires"]))]
