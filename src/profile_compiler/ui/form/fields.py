"""One field of a form: what it shows, and what a person has made of it."""

import json
from dataclasses import dataclass, field
from secrets import token_hex
from typing import Any, NamedTuple

from profile_compiler.compile.model import ParamPath
from profile_compiler.compile.paths import ABSENT
from profile_compiler.compile.schema.shapes import Shape
from profile_compiler.compile.source_kinds import Source
from profile_compiler.diagnostics import Place
from profile_compiler.ui.form.controls import Control, Kind
from profile_compiler.ui.form.merging import Clash


class Shown(NamedTuple):
    """What a field held when typing began. It travels in the form, so an edit can be told from another's."""

    kind: Kind
    label: str
    value: Any

    @classmethod
    def read(cls, text: str) -> "Shown":
        kind, label, *value = json.loads(text)
        return cls(kind, label, value[0] if value else ABSENT)

    @property
    def text(self) -> str:
        return json.dumps(self[:2] if self.value is ABSENT else self)


@dataclass(slots=True, eq=False)
class Field:
    """A parameter or a part of one; or with `is_detail` anything else, such as a name."""

    path: ParamPath
    label: str
    # None for a group of fields, and for a secret.
    control: Control | None
    value: Any = ABSENT
    description: str | None = None
    limits: list[str] = field(default_factory=list)
    lock: str | None = None
    # Anything else that a page has to say of it.
    aside: str | None = None
    # Of a template.
    syntax: str | None = None
    shape: Shape | None = None
    is_detail: bool = False
    is_required: bool = False
    is_secret: bool = False
    # It comes from a JSON file, so the order of its keys counts whatever the settings say.
    keeps_order: bool = False
    children: list["Field"] = field(default_factory=list)
    # Of a group: where the schema describes any further key, and the keys that the form is adding.
    further: list[Place] = field(default_factory=list)
    new_keys: list[str] | None = None

    # Whether the part of the file that is being edited says anything of it.
    is_own: bool = False
    # Whether that is by `append` or `remove`; and the file that its `files` names.
    adjusts_list: bool = False
    file: str | None = None
    source: Source | None = None
    # For a secret: the environments whose files hold it (None is all), and a digest of the ciphertexts.
    stored_in: list[str | None] = field(default_factory=list)
    stamp: str = ""
    # What holds if it does not, and who gives that.
    inherited: Any = ABSENT
    inherited_source: Source | None = None
    inherited_file: str | None = None
    giver: str | None = None
    # Environments in which something else holds.
    elsewhere: dict[str, Any] = field(default_factory=dict)

    # The state of the control, which a submitted form replaces.
    texts: list[str] = field(default_factory=list)
    was: str = ""
    is_changed: bool = False
    # What it is to become, if it is changed. ABSENT for an emptied number, menu or JSON.
    new: Any = field(default=ABSENT, repr=False)
    # False if what was typed is no value.
    is_readable: bool = True
    # For a secret that was typed: what the form carries in its place.
    handle: str = ""
    is_reset: bool = False
    is_pinned: bool = False
    # For a secret: the profile is to do without the one that it inherits.
    is_dropped: bool = False
    # A question, its answers with their words, and the one that was given.
    question: str = ""
    options: dict[str, str] = field(default_factory=dict)
    answer: str = ""
    # Someone else has changed it since typing began.
    is_overtaken: bool = False
    clashes: list[Clash] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.show(self.value)

    def show(self, value: Any) -> None:
        if self.control:
            self.texts, self.was = (
                self.control.texts(value),
                Shown(self.control.kind, self.label, self.value).text,
            )

    def change_to(self, value: Any) -> None:
        self.show(value)
        self.new, self.is_changed = (
            value,
            self.control is None or self.texts != self.control.texts(self.value),
        )

    def add_error(self, message: str) -> None:
        if message not in self.errors:
            self.errors.append(message)

    def ask(self, question: str, options: dict[str, str]) -> str | None:
        """The answer. Until there is one, nothing is saved."""
        self.question, self.options = question, options
        if self.answer in options:
            return self.answer
        self.add_error(question)
        return None

    @property
    def name(self) -> str:
        """Safe as an id, and different for a key with a dot and a nested key."""
        steps = (
            "".join(c if c.isascii() and c.isalnum() else f"_{ord(c):x}_" for c in step) for step in self.path
        )
        return "-".join(["detail" if self.is_detail else "param", *steps])

    @property
    def slot(self) -> str:
        """A new handle for what will be typed into a secret's box."""
        return token_hex()

    @property
    def latest(self) -> Any:
        return self.new if self.is_changed else self.value

    @property
    def typed(self) -> str:
        """For a short text, whose outer spaces mean nothing."""
        return self.latest.strip() if isinstance(self.latest, str) else ""

    @property
    def is_touched(self) -> bool:
        return self.is_changed or self.is_reset or self.is_pinned or self.is_dropped


def detail(key: str, label: str, kind: Kind, value: Any, description: str | None = None) -> Field:
    if kind == "names" and any("," in each or not each.isprintable() for each in value):
        kind, description = "json", None
    return Field((key,), label, Control(kind), value, description, is_detail=True)


def flattened(fields: list[Field]) -> list[Field]:
    return [each for top in fields for each in (top, *flattened(top.children))]
