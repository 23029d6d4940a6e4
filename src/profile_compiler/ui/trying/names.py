"""The profiles that a caller's names can mean, and what a name that means nothing may have been meant as."""

from collections.abc import Iterator
from typing import NamedTuple

from profile_compiler.compile.inputs import Document
from profile_compiler.diagnostics import closest
from profile_compiler.sources.companies import Companies
from profile_compiler.ui import words
from profile_compiler.ui.overview import Overview
from profile_loader._shared import fold, identity


class Doubt(NamedTuple):
    fact: str
    # The words of a link, and the arguments that it changes.
    offer: str | None
    changes: dict[str, str | None]


class Names:
    def __init__(
        self, overview: Overview, companies: Companies, company: str, user: str, profile: str
    ) -> None:
        self._overview, self._companies = overview, companies
        self._company, self._user, self._profile = company, user, profile
        owners, users = ("", fold(companies.name_of(company))), ("", fold(user))
        self.visible = [
            each
            for each in overview.documents.values()
            if fold(each.company or "") in owners and fold(each.user or "") in users
        ]

    def candidates(self) -> list[Document]:
        """More than the loader could choose for this caller, but far fewer than all."""
        # A file with a fault may have been meant as this caller's default.
        return [
            each
            for each in self.visible
            if each.file.default or (each.lost and (each.company or each.user)) or self._is_asked_for(each)
        ]

    def _is_asked_for(self, document: Document) -> bool:
        return fold(self._profile) in map(fold, _names_of(document))

    def doubts(self) -> list[Doubt]:
        return [*self._about_company(), *self._about_user(), *self._about_profile()]

    def _about_company(self) -> Iterator[Doubt]:
        written, companies = self._company, self._companies
        if written and not companies.find(written):
            guess = companies.case_twin(written) or closest(written, companies.names)
            yield _misspelt(f"No company is known as `{written}`.", "company", guess)

    def _about_user(self) -> Iterator[Doubt]:
        twins = {each.user for each in self.visible if each.user}
        if twins and identity(self._user) not in map(identity, twins):
            yield _misspelt(f"The user `{self._user}` has no profile of their own.", "user", min(twins))

    def _about_profile(self) -> Iterator[Doubt]:
        if not self._profile or any(map(self._is_asked_for, self.visible)):
            return
        if other := next(filter(self._is_asked_for, self._overview.served), None):
            owner = {"company": other.company or self._company, "user": other.user or self._user}
            fact = f"`{self._profile}` is only for {words.audience(other).replace('User', 'the user', 1)}."
            yield Doubt(fact, "Try it as its owner", dict(owner))
        else:
            names = (name for each in self.visible if not each.is_abstract for name in _names_of(each))
            yield _misspelt(
                f"No profile is known as `{self._profile}`.", "profile", closest(self._profile, names)
            )


def _names_of(document: Document) -> Iterator[str]:
    return filter(None, (document.slug, document.file.name, document.file.id))


def _misspelt(fact: str, argument: str, guess: str | None) -> Doubt:
    return Doubt(fact, guess and f"Did you mean {guess}?", {argument: guess})
