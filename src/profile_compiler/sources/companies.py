"""Which company a name or an id means."""

from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from unicodedata import normalize

from profile_compiler.diagnostics import Guesser, RequestError
from profile_compiler.sources.models import Company
from profile_loader._shared import fold, identity, targets


def company_key(written: str) -> str:
    """As in the loader, case matters except in a UUID. How an editor encoded an accent does not."""
    return identity(normalize("NFC", written))


class Companies:
    """Those that the settings list; or, if they have no list, those that have a folder."""

    def __init__(self, listed: Mapping[str, Company] | None, folders: Collection[str] = ()) -> None:
        self.are_listed = listed is not None
        self.names: Collection[str] = folders if listed is None else listed
        self._listed = listed or {}
        self._guess = Guesser()

    def find(self, written: str) -> str | None:
        """The name of the company that has this name or id."""
        return self._by_key.get(company_key(written))

    def name_of(self, written: str) -> str:
        """Also for a company that has neither an entry nor a folder."""
        return self.find(written) or company_key(written)

    def known_name(self, written: str) -> str:
        """Raises RequestError for what is certainly none of them."""
        if self.find(written) is None and (self.are_listed or self.case_twin(written)):
            guess = self.case_twin(written) or self.closest(written)
            hint = f"; did you mean `{guess}`?" if guess else ""
            raise RequestError(f"there is no company `{written}`{hint}")
        return self.name_of(written)

    def id_of(self, name: str) -> str:
        """What a database calls it."""
        company = self._listed.get(name)
        return (company and company.id) or name

    def labels_of(self, name: str | None) -> Mapping[str, str]:
        company = self._listed.get(name or "")
        return company.labels if company else {}

    def facts_of(self, name: str | None) -> "targets.Facts":
        """What a `for` can ask of a company."""
        return targets.company_facts(name, self.labels_of(name))

    @cached_property
    def label_values(self) -> Mapping[str, Collection[str]]:
        """By label, the values that some company has."""
        found: dict[str, dict[str, None]] = {}
        for company in self._listed.values():
            for label, value in company.labels.items():
                found.setdefault(label, {})[value] = None
        return found

    @cached_property
    def active_names(self) -> list[str]:
        return [name for name in self.names if name not in self._listed or self._listed[name].active]

    def case_twin(self, written: str) -> str | None:
        """A name or id that this is not, but differs from only by case or outer spaces."""
        return None if self.find(written) else self._by_folded.get(fold(written))

    def closest(self, written: str) -> str | None:
        return self._guess(written, self.names)

    def _spellings(self) -> Iterator[tuple[str, str]]:
        """Names come last, so that one wins over another company's id."""
        yield from ((company.id, name) for name, company in self._listed.items() if company.id)
        yield from ((name, name) for name in self.names)

    @cached_property
    def _by_key(self) -> dict[str, str]:
        return {company_key(spelling): name for spelling, name in self._spellings()}

    @cached_property
    def _by_folded(self) -> dict[str, str]:
        return {fold(spelling): spelling for spelling, _ in self._spellings()}
