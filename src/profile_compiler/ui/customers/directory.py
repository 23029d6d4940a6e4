"""The companies as the pages list them."""

from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

from profile_compiler.project.known_companies import known_companies
from profile_compiler.project.project import Project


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
        return (
            Customer(name, entry.id, entry.labels, entry.active) if entry else Customer(name, None, {}, True)
        )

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
        labels = self.companies.label_values.items()
        return sorted(label_text(key, value) for key, values in labels for value in values)


def label_text(key: str, value: str) -> str:
    return f"{key}: {value}"
