"""Who gets another profile though they ask by the same name: the narrowest scope's wins."""

from collections.abc import Iterator

from profile_compiler.compile.checks.scopes import scopes_of
from profile_compiler.diagnostics import Place
from profile_compiler.diff.findings import Cause, Finding
from profile_compiler.diff.model import Value
from profile_compiler.diff.profiles import Match, by_name


def shadow_findings(matches: list[Match]) -> Iterator[Finding]:
    named = [
        new
        for old, new in matches
        if new and old is not new and new.file.name and (new.company or new.user)
        if old is None or not (old.lost or by_name(old) == by_name(new))
    ]
    earlier = {by_name(old): (old, new) for old, new in matches if old} if named else {}
    for document in named:
        name, company, user = by_name(document)
        seen = (earlier.get((name, *scope)) for scope in scopes_of(company, user))
        was, now = next(filter(None, seen), (None, None))
        if was is not None and now is not document and was.file.active:
            before, after = (Value.of(each.slug, "profile") for each in (was, document))
            cause = Cause(Place(document.path).key_of("name"))
            yield Finding("profile", "changed", document.slug, "shadows", before, after, cause)
