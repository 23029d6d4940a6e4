"""All the fields of one profile, and the edit that they come to."""

from dataclasses import replace
from functools import reduce
from typing import Any

from profile_compiler.compile.inputs import Document
from profile_compiler.compile.model import Part
from profile_compiler.compile.paths import ABSENT, ParamPath, value_at
from profile_compiler.compile.sections import Section
from profile_compiler.diagnostics import InvalidSources
from profile_compiler.redaction import HIDDEN
from profile_compiler.ui.form.applying import SectionEdit, value_step
from profile_compiler.ui.form.creating import slug_of_parent
from profile_compiler.ui.form.details import change_detail, detail_fields
from profile_compiler.ui.form.fields import Field, flattened
from profile_compiler.ui.form.filling import fill, fill_secret_with, keys_to_add
from profile_compiler.ui.form.parameters import ParameterFields
from profile_compiler.ui.form.secrets import change_secret, remove_secret
from profile_compiler.ui.form.section import WrittenSection
from profile_compiler.ui.overview import Overview
from profile_compiler.ui.saving.plan import Plan
from profile_loader._shared import lay_step


def parameter_fields(
    overview: Overview, document: Document, env: str | None, for_agent: bool = False
) -> ParameterFields:
    """With `for_agent`, those of a shared file's section for the overview's agent."""
    project = overview.subset([document]).unchecked()
    agent = project.agent(overview.agent)
    if agent.schema is None or document.lost:
        found = project.diagnose([*project.common_problems, *agent.problems])
        raise InvalidSources(found, "The form needs them mended in a text editor.")
    node = agent.profiles[project.environments[0]][document.slug].node
    common, *own = node.parts
    empty = Part(place := common.place.child("agents", agent.name), {None: Section(place)}, {})
    node = replace(node, parts=(common, *(own or [empty])) if for_agent else (common,))
    environments, redaction = project.settings.environments, project.redaction(agent.name)
    return ParameterFields.of(node, agent.schema, env, environments, redaction)


class ProfileForm:
    """It is filled from the request. A new profile has no file yet, and starts from `beginning`."""

    def __init__(
        self,
        overview: Overview,
        document: Document,
        env: str | None,
        *,
        beginning: bytes | None = None,
        for_agent: bool = False,
    ) -> None:
        self.overview, self.document, self.env, self.beginning = overview, document, env, beginning
        self.for_agent = for_agent
        self._keys = (
            *(("agents", overview.agent) if for_agent else ()),
            *(("environments", env) if env else ()),
        )
        self._maker = parameter_fields(overview, document, env, for_agent)
        self.parameters, self.details = self._maker.fields(), detail_fields(document)
        self._entries = [
            entry for group in self.fields if group.further for entry in self._add_entries(group)
        ]
        fill(self.fields)
        self._add_new_secrets()
        self._take_out_pasted_secrets()
        self._name_parents_by_slug()

    @property
    def fields(self) -> list[Field]:
        return flattened([*self.parameters, *self.details])

    def detail(self, key: str) -> Field | None:
        return next((each for each in self.details if each.path == (key,)), None)

    def _add_entries(self, group: Field) -> list[Field]:
        group.new_keys = keys_to_add(group)
        entries = [self._maker.entry(group, key) for key in group.new_keys]
        group.children += entries
        return entries

    def _values_after(self, touched: list[Field]) -> dict[str, Any]:
        """A new entry is there from the start, so that its secrets are asked for at once."""
        begun = (value_step(each.path, {}) for each in self._entries if each.children)
        edited = (each for each in touched if not each.is_detail and not each.is_secret)
        return reduce(lay_step, [*begun, *map(_step, edited)], self._maker.now.params)

    def _add_new_secrets(self) -> None:
        """A map that was only just typed may have a place for one."""
        touched = [each for each in self.fields if each.is_touched and each.is_readable]
        known = {each.path[0] for each in self.parameters}
        names = self._maker.schema.secrets_for(self._values_after(touched))
        added = [self._maker.field(name) for name in names if name not in known]
        fill(added)
        self.parameters = self._maker.in_order([*self.parameters, *added])

    def _take_out_pasted_secrets(self) -> None:
        """A map is often pasted whole. Its secret goes to its own box, so that no page or file shows it."""
        boxes = {each.path[0]: each for each in self.parameters if each.is_secret}
        for field in flattened(self.parameters):
            if field.is_changed and isinstance(field.new, dict):
                for path in list(self._maker.schema.secrets_in(field.path, field.new)):
                    _move_secret(field, path[len(field.path) :], boxes.get(".".join(path)))

    def _name_parents_by_slug(self) -> None:
        """The pages call profiles by their names, so that is what people type."""
        field = self.detail("extends")
        if field and field.is_changed and field.control and field.control.kind == "names":
            field.change_to([slug_of_parent(self.overview, self.document, each) for each in field.new])

    def plan(self, plan: Plan, touched: list[Field]) -> None:
        document = self.document
        if self.beginning is not None:
            plan.write(document.path, self.beginning)
        with plan.editing(document.path, document.file.as_text) as data:
            section = WrittenSection(data, self._keys)
            SectionEdit(plan, document, section).apply(each for each in touched if not each.is_detail)
            for field in touched:
                if field.is_detail:
                    change_detail(data, field)
                elif field.is_secret:
                    change_secret(plan, document, self.env, field)
        self._remove_homeless_secrets(plan, touched)

    def _remove_homeless_secrets(self, plan: Plan, touched: list[Field]) -> None:
        """A secret goes with the map that held it."""
        places = self._maker.schema.secrets_for
        gone = {*places(self._maker.now.params)} - {*places(self._values_after(touched))}
        for field in self.parameters:
            if field.path[0] in gone:
                remove_secret(plan, self.document, field)


def _move_secret(holder: Field, path: ParamPath, box: Field | None) -> None:
    if box and (secret := value_at(holder.new, path)) not in (ABSENT, None, "", HIDDEN):
        fill_secret_with(box, secret)
        holder.change_to(lay_step(holder.new, value_step(path, ABSENT)))


def _step(field: Field) -> dict[str, Any]:
    value = field.inherited if field.is_reset else field.new if field.is_changed else field.value
    return value_step(field.path, value)
