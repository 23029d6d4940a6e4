"""Who gets another profile though they ask by the same name: the narrowest scope's wins."""

from collections.abc import Iterator

from profile_compiler.compile.checks.scopes import scopes_of
from profile_compiler.compile.inputs import Document
from profile_compiler.diagnostics import Place
from profile_compiler.diff.findings import Cause, Finding
from profile_compiler.diff.model import Value
from profile_compiler.diff.profiles import Match
from profile_loader._shared import fold


def _answers_to(document: Document) -> tuple[str, str | None, str | None]:
    return fold(document.file.name or document.slug), document.company, document.user


def shadow_findings(matches: list[Match]) -> Iterator[Finding]:
    named = [
        new
        for old, new in matches
        if new and old is not new and new.file.name and (new.company or new.user)
        if old is None or not (old.lost or _answers_to(old) == _answers_to(new))
    ]
    earlier = {_answers_to(old): (old, new) for old, new in matches if old} if named else {}
    for document in named:
        name, company, user = _answers_to(document)
        seen = (earlier.get((name, *scope)) for scope in scopes_of(company, user))
        was, now = next(filter(None, seen), (None, None))
        if was is not None and now is not document and was.file.active:
            before, after = (Value.of(each.slug, "profile") for each in (was, document))
            cause = Cause(Place(document.path).key_of("name"))
            yield Finding("profile", "changed", document.slug, "shadows", before, after, cause)
