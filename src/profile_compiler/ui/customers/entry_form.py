"""A company's entry in the settings: its name, its id, its labels, and whether it is switched on."""

from collections.abc import Collection
from typing import Any
from unicodedata import normalize

from profile_compiler.diagnostics import closest, listing
from profile_compiler.sources.models import Settings
from profile_compiler.sources.tree import SETTINGS_FILES
from profile_compiler.ui import words
from profile_compiler.ui.customers.directory import Customer, Directory, shown_label_values
from profile_compiler.ui.form.controls import Control
from profile_compiler.ui.form.creating import fault_of_name
from profile_compiler.ui.form.fields import Field, detail
from profile_compiler.ui.form.filling import fill
from profile_compiler.ui.form.section import WrittenSection
from profile_compiler.ui.saving.plan import Plan

_NOBODY = Customer("", None, {}, True)
# A label with more values than this, such as an account's number, is expected to get new ones.
_FEW_VALUES = 20
_ABOUT_NAME = "Short, such as acme. It also names its folders, and is not changed here later."
_ABOUT_ID = "Only if your application calls it something else, such as a number."


class EntryForm:
    """It is filled from the request. Without a `customer`, it adds one."""

    def __init__(self, directory: Directory, customer: Customer | None) -> None:
        self._companies, self.customer = directory.companies, customer
        now = customer or _NOBODY
        self._name = detail("name", "Name", "text", None, _ABOUT_NAME)
        self._id = detail("id", "Id", "text", now.id, _ABOUT_ID)
        self._active = detail(
            "active", "Switched on", "switch", now.is_active, "When off, its runs are refused."
        )
        self._new_key = detail(
            "label", "Another label", "text", None, "What it tells, such as plan or region."
        )
        self._new_value = detail("value", "Its value", "text", None, "Such as starter or eu.")
        self._name.is_required = True
        self._in_use = shown_label_values(self._companies)
        self._known = [self._label_field(key, now) for key in self._in_use]
        self.about = [self._id, self._active] if customer else [self._name, self._id]
        self.labels = [*self._known, self._new_key, self._new_value]
        self.fields = [*self.about, *self.labels]
        fill(self.fields)

    def _label_field(self, key: str, customer: Customer) -> Field:
        values = self._in_use[key]
        in_use = f"In use: {listing(values)}. Empty for none." if values else "Empty for none."
        field = Field(("labels", key), words.spaced(key), Control("text"), customer.labels.get(key), in_use)
        field.is_detail = True
        return field

    @property
    def name(self) -> str:
        return self.customer.name if self.customer else normalize("NFC", self._name.typed)

    def switch(self, is_on: bool) -> None:
        self._active.change_to(is_on)

    def check(self) -> None:
        """Notes on each field what is wrong with it."""
        if self.customer is None and (fault := self._name_fault()):
            self._name.add_error(fault)
        if self._id.is_changed and (holder := self._holder_of(self._id.typed)) not in (None, self.name):
            self._id.add_error(f"This is already the name or the id of `{holder}`.")
        for field in self._known:
            _offer_likely_value(field, self._in_use[field.path[1]])
        self._check_new_label()

    def _holder_of(self, written: str) -> str | None:
        return self._companies.find(self._companies.case_twin(written) or written)

    def _name_fault(self) -> str | None:
        if not self.name:
            return "Give it a name."
        holder = self._holder_of(self.name)
        return (
            f"There is already a customer by this name or id: `{holder}`."
            if holder
            else fault_of_name(self.name)
        )

    def _check_new_label(self) -> None:
        key, value = self._new_key.typed, self._new_value.typed
        if twin := next((each for each in self._known if each.path[1].casefold() == key.casefold()), None):
            self._new_key.add_error(f"This label exists already. Fill in {twin.label} above.")
        elif bool(key) != bool(value):
            (self._new_value if key else self._new_key).add_error("A label needs both a name and a value.")

    def plan(self, plan: Plan, touched: list[Field]) -> None:
        if not touched or self._name.errors:
            return
        with plan.editing(
            plan.before.project.reader.settings_path or SETTINGS_FILES[0], Settings.as_text
        ) as data:
            listed = data["companies"] = data.get("companies") or {name: {} for name in self._companies.names}
            key = next((each for each in listed if normalize("NFC", each) == self.name), self.name)
            listed[key] = self._changed(listed.get(key) or {}, touched)

    def _changed(self, entry: dict[str, Any], touched: list[Field]) -> dict[str, Any]:
        written = WrittenSection(entry, ())
        for field in touched:
            if field is self._id or field in self._known:
                written.put_or_remove(field.path, field.typed or None)
            elif field is self._active:
                written.put_or_remove(field.path, None if field.new else False)
            elif field is self._new_key and self._new_value.typed:
                written.put(("labels", field.typed), self._new_value.typed)
        return entry


def _offer_likely_value(field: Field, in_use: Collection[str]) -> None:
    """A mistyped plan would quietly be no plan."""
    typed = field.typed
    if not field.is_changed or not typed or typed in in_use or len(in_use) > _FEW_VALUES:
        return
    if guess := closest(typed, in_use):
        options = {f"={guess}": f"Use {guess}", f"={typed}": f"Keep {typed}, as a new value"}
        if answer := field.ask(f"No customer has `{typed}` yet. Did you mean `{guess}`?", options):
            field.new = answer.removeprefix("=")
