"""The form that starts or changes an overlay or an experiment, and the edit that it comes to."""

from dataclasses import replace
from math import fsum
from typing import Any

from profile_compiler.compile.experiments import Experiment
from profile_compiler.compile.layers import Layer
from profile_compiler.compile.model import Node, Part
from profile_compiler.compile.paths import ABSENT, ParamPath
from profile_compiler.compile.sections import Section
from profile_compiler.diagnostics import Place
from profile_compiler.sources.file_names import slugify
from profile_compiler.ui.form.applying import SectionEdit
from profile_compiler.ui.form.controls import Control
from profile_compiler.ui.form.fields import Field, detail, flattened
from profile_compiler.ui.form.filling import fill
from profile_compiler.ui.form.parameters import ParameterFields
from profile_compiler.ui.form.section import WrittenSection
from profile_compiler.ui.rollouts.audience_fields import audience_fields, change_audience, has_more
from profile_compiler.ui.rollouts.terms import units_of
from profile_compiler.ui.rollouts.written import Home, variants_in
from profile_compiler.ui.saving.plan import Plan
from profile_loader._shared import CONTROL

_UNITS = {
    "Whole customers": "company",
    "Single users": "user",
    "As the application says, or else users": None,
}
_FIRST_SHARE = {"overlay": 10, "experiment": 50}
_PREVIEW = "the preview"
_DATE = "Such as 2027-01-31, in UTC."


class RolloutForm:
    """It is filled from the request. Without a `layer` it starts one; an unknown `variant` is a new one."""

    def __init__(self, home: Home, kind: str, layer: Layer | None, variant: str | None = None) -> None:
        self.home, self.kind, self.layer = home, kind, layer
        self.variants = list(layer.shares) if isinstance(layer, Experiment) else []
        self.variant = variant if variant in self.variants else None
        written = home.written(kind, layer.name) if layer else self._beginning()
        self._aim = written if kind == "overlay" or variants_in(written)[1] else {}
        self._name = detail(
            "name", "Name", "text", None, "Short, such as new prompt. It cannot change later."
        )
        self._variant = detail("variant", "New variant's name", "text", None, "Such as warm.")
        self._values = Field(("values",), "Values", None, is_detail=True)
        self.about = [
            *([] if layer else [self._name]),
            self._term("description", "Description", "What it is for."),
        ]
        self.audience = audience_fields(home.project, self._aim.get("for"))
        self.has_more = has_more(self._aim.get("for"), self.audience) or "when" in self._aim
        self.sizes = [*self._share_fields(), self._unit_field()]
        self.dates = [self._term("starts", "First day", _DATE), self._term("expires", "Last day", _DATE)]
        self.parameters = self._parameter_fields()
        self.fields = flattened(
            [*self.about, *self.audience, *self.sizes, *self.dates, self._values, *self.parameters]
        )
        fill(self.fields)

    def _beginning(self) -> dict[str, Any]:
        unit = {"unit": "company"} if self.home.project.common.companies.names else {}
        return (
            {**unit, "share": _FIRST_SHARE["overlay"]} if self.kind == "overlay" else {**unit, "variants": {}}
        )

    @property
    def name(self) -> str:
        return self.layer.name if self.layer else slugify(self._name.typed, self.kind)

    @property
    def adds_variant(self) -> bool:
        return self.kind == "experiment" and self.variant is None

    @property
    def _arm(self) -> str:
        return self.variant or slugify(self._variant.typed, "variant")

    @property
    def values_notes(self) -> Field:
        return self._values

    def _term(self, key: str, label: str, about: str) -> Field:
        return detail(key, label, "text", self._aim.get(key), about)

    def _share_fields(self) -> list[Field]:
        if self.kind == "overlay":
            about = "In percent. Raising it drops nobody."
            return [_share(("share",), "Share", self._aim.get("share", 100), about)]
        about = "In percent. The rest is the control group."
        shares = self.layer.shares if isinstance(self.layer, Experiment) else {}
        known = [
            _share(("variants", name, "share"), f"Share of {name}", shares[name], about) for name in shares
        ]
        first = ABSENT if shares else _FIRST_SHARE["experiment"]
        added = [self._variant, _share(("share",), "Its share", first, about)]
        return known + (added if self.adds_variant else [])

    def _unit_field(self) -> Field:
        unit = self._aim.get("unit")
        self._units = _UNITS | ({} if unit in _UNITS.values() else {units_of(unit): unit})
        title = next(title for title, each in self._units.items() if each == unit)
        about = "Who is drawn. To change it later draws everyone afresh."
        field = Field(
            ("unit",), "A share of", Control("choice", list(self._units)), title, about, is_detail=True
        )
        field.inherited = None  # So that the menu has no "Not set".
        return field

    def _parameter_fields(self) -> list[Field]:
        """Those of a child of the profile that has only the layer's values."""
        home, below = self.home, self.home.nodes[0]
        own = self.layer.sections.get(self.variant) if self.layer else None
        section = own or Section(Place(home.document.path, (*home.keys, f"{self.kind}s", "")))
        part = Part(section.place, {None: section}, {})
        node = Node(replace(home.document), (part,), True, frozenset(), (below,), below.lineage)
        schema, project = home.project.common.schemas[home.agent], home.project
        assert schema is not None
        made = ParameterFields.of(
            node, schema, None, project.settings.environments, project.redaction(home.agent)
        )
        return [each for each in made.fields() if not each.is_secret]

    def check(self) -> None:
        """Notes on each field what is wrong with it."""
        if self.layer is None and (fault := self._name_fault()):
            self._name.add_error(fault)
        if self.adds_variant and (fault := self._variant_fault()):
            self._variant.add_error(fault)
        self._check_shares([each for each in self.sizes if each.path[-1] == "share" and each.is_readable])
        if self._lacks_values:
            self._values.add_error("Change at least one value. Otherwise nobody would get anything else.")

    def _check_shares(self, fields: list[Field]) -> None:
        for field in fields:
            if field.latest is ABSENT or not 0 <= field.latest <= 100:
                field.add_error("Write a number from 0 to 100.")
        if not any(each.errors for each in fields) and (total := fsum(each.latest for each in fields)) > 100:
            for field in (each for each in fields if each.is_changed):
                field.add_error(f"The shares come to {total:g}%, which is more than everyone.")

    @property
    def _lacks_values(self) -> bool:
        """A later variant may have none, to test the test."""
        fields = flattened(self.parameters)
        is_emptied = self.kind == "overlay" and any(each.is_reset for each in fields)
        has_some = any((each.is_own or each.is_touched) and not each.is_reset for each in fields)
        return (self.layer is None or is_emptied) and not has_some

    def _name_fault(self) -> str | None:
        if not any(map(str.isalnum, self._name.typed)):
            return "Give it a name with at least one letter or digit."
        is_taken = self.home.written(self.kind, self.name) is not ABSENT or self.home.inherits(
            self.kind, self.name
        )
        return "Another one here has this name already." if is_taken else None

    def _variant_fault(self) -> str | None:
        if not any(map(str.isalnum, self._variant.typed)):
            return "Give it a name with at least one letter or digit."
        if self._arm == CONTROL:
            return "The control group is those who get no variant. Choose another name."
        return "Another variant has this name already." if self._arm in self.variants else None

    def plan(self, plan: Plan, touched: list[Field]) -> None:
        if self._name.errors or self._variant.errors or (self.layer and not touched):
            return
        home, keys = self.home, (f"{self.kind}s", self.name)
        terms = [each for each in self.fields if self._is_term(each, touched)]
        if self.kind == "experiment" and not self._aim and any(each.path[-1] != "share" for each in terms):
            self._lengthen(plan, keys)
        with plan.editing(home.document.path, home.as_text) as data:
            body = WrittenSection(data, home.keys)
            if self.layer is None:
                body.put(keys, {})
            written = body.get(*keys)
            self._change_terms(written, terms)
            within = (*variants_in(written)[1], self._arm) if self.kind == "experiment" else ()
            section = WrittenSection(data, (*home.keys, *keys, *within))
            SectionEdit(plan, home.document, section).apply(each for each in touched if not each.is_detail)

    def _lengthen(self, plan: Plan, keys: ParamPath) -> None:
        """From the short form to the long one, in an edit of its own, which keeps the variants' lines."""
        with plan.editing(self.home.document.path, self.home.as_text) as data:
            body = WrittenSection(data, self.home.keys)
            body.put(keys, {"variants": body.get(*keys)})

    def plan_preview(self, plan: Plan, touched: list[Field]) -> None:
        """As if every run got these values, after all the other layers."""
        home = self.home
        steps = home.steps(self.layer, self.variant) if self.layer and not self.adds_variant else {}
        with plan.editing(home.document.path, home.as_text) as data:
            section = WrittenSection(data, (*home.keys, "overlays", _PREVIEW))
            section.put((), steps)
            SectionEdit(plan, home.document, section).apply(each for each in touched if not each.is_detail)

    def _is_term(self, field: Field, touched: list[Field]) -> bool:
        """A new one is also written as the form first showed it."""
        is_given = field in touched or (self.layer is None and not field.errors)
        return is_given and field.is_detail and field not in (self._name, self._variant, self._values)

    def _change_terms(self, written: dict[str, Any], fields: list[Field]) -> None:
        is_experiment = self.kind == "experiment"
        shares = [each for each in fields if is_experiment and each.path[-1] == "share"]
        others = [each for each in fields if each not in shares]
        for field in others:
            self._change_term(WrittenSection(written, ()), field)
        for field in shares:
            variants = variants_in(written)[0] if self.layer else written.setdefault("variants", {})
            variants.setdefault(field.path[1] if field.path[1:] else self._arm, {})["share"] = field.latest

    def _change_term(self, layer: WrittenSection, field: Field) -> None:
        key = field.path[0]
        if key == "for":
            change_audience(layer, field)
        elif key == "unit":
            layer.put_or_remove(field.path, self._units.get(field.latest))
        elif key == "share":
            layer.put_or_remove(field.path, None if field.latest == 100 else field.latest)
        else:
            layer.put_or_remove(field.path, field.typed or None)


def _share(path: tuple[str, ...], label: str, value: Any, about: str) -> Field:
    return Field(path, label, Control("number", unit="%"), value, about, is_detail=True)
