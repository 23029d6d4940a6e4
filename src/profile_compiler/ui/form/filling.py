"""From a submitted form to its fields. What others have changed since it was shown is merged in."""

from collections.abc import Collection, Iterable
from typing import Any

from flask import abort, request

from profile_compiler.compile.paths import ABSENT
from profile_compiler.ui import words
from profile_compiler.ui.form.controls import Ambiguous, Control, Mistyped, as_sent, control_like
from profile_compiler.ui.form.fields import Field, Shown
from profile_compiler.ui.form.merging import Merge, is_same
from profile_compiler.ui.request import site
from profile_compiler.ui.saving.memory import signature
from profile_loader._shared import canonical


def fill(fields: Iterable[Field]) -> None:
    """On a GET, it does nothing. With `moved`, the form comes from another section, which is no clash."""
    form = request.form
    for field in fields:
        field.is_reset = field.is_own and f"reset.{field.name}" in form
        field.is_pinned = field.value is not ABSENT and f"pin.{field.name}" in form
        field.is_dropped = field.is_secret and f"drop.{field.name}" in form
        field.answer = form.get(f"answer.{field.name}", "")
        if field.is_secret:
            _fill_secret(field, _held(field.name))
        elif field.control and f"was.{field.name}" in form:
            _fill_control(field, field.control)
        if "moved" in form:
            field.is_overtaken, field.clashes = False, []


def keys_to_add(group: Field) -> list[str]:
    known = {"", *(each.path[-1] for each in group.children)}
    typed = (" ".join(text.split()) for text in _texts(f"more.{group.name}"))
    return [key for key in dict.fromkeys(typed) if key not in known]


def _shown(name: str) -> Shown:
    try:
        return Shown.read(request.form[f"was.{name}"])
    except (ValueError, TypeError):
        abort(400, "This form is damaged. Open the page again.")


def _texts(name: str) -> list[str]:
    return list(map(as_sent, request.form.getlist(name)))


def _is_untouched(shown: Shown, texts: list[str]) -> bool:
    if shown.kind == "choices":
        return set(texts) == set(map(canonical, shown.value if isinstance(shown.value, list) else ()))
    return texts == Control(shown.kind).texts(shown.value)


def _fill_control(field: Field, control: Control) -> None:
    shown, texts = _shown(field.name), _texts(field.name)
    if field.is_reset and not is_same(shown.value, field.value) and "moved" not in request.form:
        field.add_error(
            f"Someone else has just changed this to {words.short(field.value)}. Still take it away?"
        )
    if field.is_reset or _is_untouched(shown, texts):
        return
    typed_in = control._replace(kind=shown.kind)
    try:
        mine = _typed(field, typed_in, texts, shown.value)
    except Mistyped:
        field.control, field.texts, field.was, field.is_changed = typed_in, texts, shown.text, True
        field.is_readable = False
        return
    merge = Merge(shown.value, mine, field.value, field.shape)
    field.is_overtaken, field.clashes = not is_same(shown.value, field.value), merge.clashes
    field.control = control_like(control, merge.value)
    field.change_to(merge.value)


def _typed(field: Field, control: Control, texts: list[str], old: Any) -> Any:
    try:
        return control.value(texts, old)
    except Ambiguous as doubt:
        options = {canonical(each): canonical(each) for each in doubt.readings}
        if (answer := field.ask(str(doubt), options)) is None:
            raise
        field.options = {}
        return control.value([answer], old)
    except Mistyped as fault:
        field.add_error(str(fault))
        raise


def fill_secret_with(field: Field, value: Any) -> None:
    """As if it had been typed into its box. Each preview sends it again, and it is held once."""
    text = value if isinstance(value, str) else canonical(value)
    _fill_secret(field, site().held.keep(text, signature(request.full_path, field.name, text)))


def _fill_secret(field: Field, handle: str) -> None:
    """No page holds a secret. The server keeps it until the save, and the form carries a handle."""
    form, held = request.form, site().held
    if handle and (value := held.get(handle)) is None:
        field.add_error("Type this secret again: it is kept for an hour only.")
    elif handle and field.is_dropped:
        field.add_error("You chose to do without a secret, so the one that you typed is left out. Go on?")
    elif handle and value:
        field.handle = handle
        field.change_to(_without_stray_spaces(field, value))
    field.is_overtaken = field.is_touched and form.get(f"stamp.{field.name}", field.stamp) != field.stamp


def _held(name: str) -> str:
    """The handle of a secret. Back empties its box, so what was sent from that box before still counts."""
    form, held = request.form, site().held
    slot = form.get(f"slot.{name}", "")
    if typed := as_sent(form.get(name, "")):
        return held.keep(typed, slot)
    if f"forget.{name}" in form:
        return ""
    return slot if held.get(slot) else form.get(f"held.{name}", "")


def _without_stray_spaces(field: Field, value: str) -> str:
    """A key of several lines ends in a line break by rights."""
    bare = value.strip()
    if value == bare or ("\n" in bare and value.rstrip("\n") == bare):
        return value
    question = "It starts or ends with a space or a line break. Is that part of the secret?"
    answer = field.ask(question, {"trim": "No, leave that out", "keep": "Yes, keep it as I typed it"})
    return bare if answer == "trim" else value


def typed_texts(except_in: Collection[Field] = ()) -> list[tuple[str, str]]:
    """What was typed into the submitted form, by label, for when its field is gone. Never a secret."""
    placed = {field.name for field in except_in if field.control}
    names = (key.removeprefix("was.") for key in request.form if key.startswith("was."))
    found = ((_shown(name), _texts(name)) for name in names if name not in placed)
    return [(shown.label, "\n".join(texts)) for shown, texts in found if not _is_untouched(shown, texts)]


def carried() -> list[tuple[str, str]]:
    """The submitted form, to be sent again. A secret's box has no `was`, so only its handle comes along."""
    form = request.form
    for key in filter(lambda key: key.startswith("slot."), form):
        _held(key.removeprefix("slot."))
    return [(key, text) for key, text in form.items(multi=True) if "." in key or f"was.{key}" in form]
