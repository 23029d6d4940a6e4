"""A profile's own secrets, as fields and as edits."""

from profile_compiler.compile.inputs import Document, Record
from profile_compiler.project.journal import digest
from profile_compiler.sources.layout import secrets_beside
from profile_compiler.ui.form.fields import Field
from profile_compiler.ui.saving.plan import Plan


def secrets_path(document: Document | Record, env: str | None) -> str:
    if env in document.secrets:
        return document.secrets[env].path
    return secrets_beside(document.path, env)


def note_stored(field: Field, document: Document | Record, env: str | None) -> None:
    """The form for all environments also answers for the files of single ones."""
    name, files = field.path[0], document.secrets
    field.stored_in = [each for each in files if env in (None, each) and name in files[each].entries]
    field.stamp = digest(repr([files[each].entries[name] for each in field.stored_in]).encode())
    field.is_own |= bool(field.stored_in)


def change_secret(plan: Plan, document: Document | Record, env: str | None, field: Field) -> None:
    if field.is_changed:
        plan.set_secret(secrets_path(document, env), document.company, field.path[0], field.new)
    else:
        remove_secret(plan, document, field)


def remove_secret(plan: Plan, document: Document | Record, field: Field) -> None:
    for env in field.stored_in:
        plan.set_secret(secrets_path(document, env), document.company, field.path[0], None)
