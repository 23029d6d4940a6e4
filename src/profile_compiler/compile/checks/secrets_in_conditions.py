"""Secrets in what decides who gets a layer, which no schema describes."""

from collections.abc import Iterable, Iterator

from profile_compiler.compile.secret_signs import PHRASES, sign_of
from profile_compiler.diagnostics import Place, Problem
from profile_compiler.sources.models import Settings


def check_condition(texts: Iterable[object], place: Place, key: str | None = None) -> Iterator[Problem]:
    """A `when`, or the values of a `for`, ship as they are written."""
    if sign := min(filter(None, (sign_of(text, key) for text in texts)), default=None):
        yield place.warning("looks-secret.condition", sign=PHRASES[sign])


def check_labels(settings: Settings, path: str) -> Iterator[Problem]:
    for name, company in (settings.companies or {}).items():
        for key, value in company.labels.items():
            if sign := sign_of(value, key):
                place = Place(path, ("companies", name, "labels", key))
                yield place.warning("looks-secret.label", name=key, sign=PHRASES[sign])
