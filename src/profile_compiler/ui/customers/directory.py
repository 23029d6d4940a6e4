"""The companies as the pages list them."""

from collections.abc import Mapping
from functools import cached_property, lru_cache
from typing import NamedTuple

from profile_compiler.compile.secret_signs import unless_suspect
from profile_compiler.project.known_companies import known_companies
from profile_compiler.project.project import Project
from profile_compiler.sources.companies import Companies

# Thousands of companies have the same few labels.
_shown = lru_cache(maxsize=1024)(unless_suspect)


class Customer(NamedTuple):
    name: str
    id: str | None
    labels: Mapping[str, str]
    is_active: bool

    @property
    def label_texts(self) -> list[str]:
        return [label_text(*each) for each in self.labels.items()]

    @property
    def search_text(self) -> str:
        return " ".join([self.name, self.id or "", *self.label_texts]).casefold()


class Directory:
    def __init__(self, project: Project) -> None:
        self.companies = known_companies(project)
        self._listed = project.settings.companies or {}

    def customer(self, name: str) -> Customer:
        entry = self._listed.get(name)
        if entry is None:
            return Customer(name, None, {}, True)
        labels = {key: _shown(value, key) for key, value in entry.labels.items()}
        return Customer(name, entry.id, labels, entry.active)

    def no_such(self, written: str) -> str:
        guess = self.companies.closest(written)
        return f"There is no customer `{written}`." + (f" Did you mean `{guess}`?" if guess else "")

    def meant_by(self, written: str) -> list[str]:
        """The one that has this name or id; or else all whose name or id holds it, in any case."""
        if name := self.companies.find(written):
            return [name]
        part = written.casefold()
        return [name for name in self.names if part in f"{name} {self.companies.id_of(name)}".casefold()]

    @cached_property
    def names(self) -> list[str]:
        return sorted(self.companies.names, key=str.casefold)

    @cached_property
    def customers(self) -> list[Customer]:
        return list(map(self.customer, self.names))

    @cached_property
    def label_texts(self) -> list[str]:
        labels = shown_label_values(self.companies).items()
        return sorted(label_text(key, value) for key, values in labels for value in values)


def shown_label_values(companies: Companies) -> dict[str, list[str]]:
    """The values in use, less any that looks like a secret."""
    labels = companies.label_values.items()
    return {key: sorted(each for each in values if _shown(each, key) == each) for key, values in labels}


def label_text(key: str, value: str) -> str:
    return f"{key}: {value}"
