"""`profile-compiler secrets`."""

from __future__ import annotations

import json
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from profile_compiler.cli.common import Session, echo, echo_diagnostics, echo_json, format_option, progress
from profile_compiler.diagnostics import OutsideError, RequestError, counted, listing
from profile_compiler.report.terminal import printable

if TYPE_CHECKING:
    from profile_compiler.diagnostics import Problem
    from profile_compiler.secrets.decrypt import Outcome
    from profile_compiler.secrets.editing import Edit
    from profile_compiler.secrets.repository import Repository

# Linux drops the rest of a typed line without a sign.
_TERMINAL_LINE = 4095
# click's own message for an extra argument repeats it, and here it is likely to be the secret.
_KEEP_EXTRAS = {"ignore_unknown_options": True, "allow_extra_args": True}
_STATUS_WORDS = {
    "ok": "ok",
    "rekeyed": "rekeyed",
    "invalid": "invalid",
    "damaged": "damaged",
    "no-key": "not opened for lack of a key",
    "failed": "failed",
}
_EDIT_WORDS = {
    "set": "Set {name} in {path}",
    "unchanged": "{name} in {path} has this value already",
    "removed": "Removed {name} from {path}",
    "deleted": "Removed {name}, and deleted {path}, which held nothing else",
}


@click.group("secrets")
def command() -> None:
    """Change and check the SOPS files that hold secrets. These commands need sops.

    \b
    Examples:
      profile-compiler secrets set profiles/marketing/base.prod.sops.yaml apiKey
      profile-compiler secrets verify
      profile-compiler secrets rekey
    """


@command.command("set", context_settings=_KEEP_EXTRAS)
@click.argument("file")
@click.argument("name")
@click.option(
    "--replace", is_flag=True, help="Start the file afresh with this entry alone. Needs no private key."
)
@format_option()
@click.pass_context
def set_command(context: click.Context, file: str, name: str, replace: bool, output_format: str) -> None:
    """Encrypt a value as the entry NAME of the secrets file FILE.

    The value comes from a hidden prompt, or from standard input: one line loses its line end, and
    several keep theirs. It is checked against its schema and rules first.

    \b
    Examples:
      profile-compiler secrets set profiles/marketing/base.prod.sops.yaml apiKey
      profile-compiler secrets set profiles/marketing/base.sops.yaml signingKey < key.pem
    """
    from profile_compiler.secrets.editing import Setting

    session: Session = context.obj
    path = _edited_path(context, file, "give the value at the prompt or on standard input")
    setting = Setting(session.root, path, name, replace=replace, interactive=_can_prompt())
    _echo_edit(setting.apply(_read_value(name)), output_format)


@command.command("unset", context_settings=_KEEP_EXTRAS)
@click.argument("file")
@click.argument("name")
@format_option()
@click.pass_context
def unset_command(context: click.Context, file: str, name: str, output_format: str) -> None:
    """Remove the entry NAME from the secrets file FILE, and the file with its last entry.

    \b
    Examples:
      profile-compiler secrets unset profiles/marketing/base.prod.sops.yaml apiKey
    """
    from profile_compiler.secrets.editing import unset_secret

    session: Session = context.obj
    path = _edited_path(context, file, "give only the file and the name")
    _echo_edit(unset_secret(session.root, path, name, interactive=_can_prompt()), output_format)


def _edited_path(context: click.Context, file: str, advice: str) -> str:
    """Refuses, without repeating it, an argument that may hold a value."""
    from profile_compiler.secrets.repository import path_from_root

    if context.args:
        raise click.UsageError(f"too many arguments, or an unknown option; {advice}")
    if "=" in file and not file.endswith((".yaml", ".yml")):
        raise click.UsageError(f"FILE is a secrets file, such as profiles/AGENT/base.sops.yaml; {advice}")
    session: Session = context.obj
    return path_from_root(session.root, session.start, file)


@command.command("verify")
@click.argument("paths", nargs=-1)
@format_option()
@click.pass_obj
def verify_command(session: Session, paths: Sequence[str], output_format: str) -> None:
    """Decrypt each secrets file, and check its MAC, its owner and its values.

    PATHS limits this to some files or folders. The exit status is 1 if a file is wrong, else 2 if
    one could not be opened.

    \b
    Examples:
      profile-compiler secrets verify
      profile-compiler secrets verify profiles/*/*.dev.sops.yaml
    """
    from profile_compiler.secrets.repository import Repository
    from profile_compiler.secrets.verify import Verifier

    repository = Repository(session.root)
    verifier = Verifier(repository)
    outcomes = _run(session, repository, paths, "Verifying", verifier.verify_file)
    _report(repository, outcomes, verifier.source_errors if outcomes else (), output_format)


@command.command("rekey")
@click.argument("paths", nargs=-1)
@format_option()
@click.pass_obj
def rekey_command(session: Session, paths: Sequence[str], output_format: str) -> None:
    """Give each secrets file the keys of its rule in .sops.yaml.

    A file that loses a key also gets a new data key. PATHS limits this to some files or folders.

    \b
    Examples:
      profile-compiler secrets rekey
      profile-compiler secrets rekey profiles/*/companies/acme
    """
    from profile_compiler.project.changeset import Changeset
    from profile_compiler.secrets.rekey import rekey_file
    from profile_compiler.secrets.repository import Repository

    changeset = Changeset.open(session.root)
    repository = Repository(session.root, changeset.tree)
    outcomes = _run(session, repository, paths, "Rekeying", partial(rekey_file, changeset, repository))
    _report(repository, outcomes, (), output_format)


def _can_prompt() -> bool:
    """Whether there is a terminal on which sops can ask for a key's passphrase."""
    return sys.stderr.isatty()


def _read_value(name: str) -> str:
    from profile_compiler.sops.calls import MAX_VALUE_BYTES

    if sys.stdin is None:
        raise RequestError("standard input is closed, so there is no value to read")
    if sys.stdin.isatty():
        typed = str(click.prompt(f"Value for {printable(name)}", hide_input=True, err=True))
        if len(typed.encode(errors="replace")) >= _TERMINAL_LINE:
            raise RequestError("the terminal may have cut so long a value; give it on standard input")
        return typed
    # Enough to tell that a value is over the limit, in any encoding.
    content = sys.stdin.buffer.read(4 * MAX_VALUE_BYTES + 16)
    with suppress(UnicodeDecodeError):
        return _without_lone_line_end(content.decode(json.detect_encoding(content)))
    raise RequestError("the value is not UTF-8 text; save it as UTF-8, or encode binary data with base64")


def _without_lone_line_end(text: str) -> str:
    """`echo` adds one to a password, but ssh refuses a key that has lost its last."""
    line = text[:-2] if text.endswith("\r\n") else text.removesuffix("\n")
    return text if "\n" in line else line


def _echo_edit(edit: Edit, output_format: str) -> None:
    if output_format == "json":
        echo_json({"file": edit.path, "name": edit.name, "result": edit.result, "dropped": edit.dropped})
        return
    echo(printable(_EDIT_WORDS[edit.result].format(name=edit.name, path=edit.path)))
    if edit.dropped:
        echo(printable(f"It no longer holds {', '.join(edit.dropped)}"))


def _run(
    session: Session, repository: Repository, paths: Sequence[str], verb: str, work: Callable[[str], Outcome]
) -> list[Outcome]:
    from profile_compiler.secrets.decrypt import for_each_file
    from profile_compiler.secrets.repository import path_from_root

    files = repository.files_under([path_from_root(session.root, session.start, path) for path in paths])
    with progress(verb, len(files)) as advance:
        return for_each_file(work, files, advance)


def _report(
    repository: Repository, outcomes: Sequence[Outcome], more: Sequence[Problem], output_format: str
) -> None:
    from profile_compiler.report.json_report import as_json

    diagnostics = repository.locate(
        [*more, *(problem for outcome in outcomes for problem in outcome.problems)]
    )
    if output_format == "json":
        echo_json({"files": list(map(_as_json, outcomes)), "diagnostics": list(map(as_json, diagnostics))})
    else:
        echo_diagnostics(diagnostics)
        echo("\n".join(map(printable, _summary(outcomes))))
    _exit(outcomes, has_errors=bool(diagnostics))


def _as_json(outcome: Outcome) -> dict[str, Any]:
    return {
        "file": outcome.path,
        "status": outcome.status,
        "added": outcome.added,
        "removed": outcome.removed,
    }


def _summary(outcomes: Sequence[Outcome]) -> list[str]:
    lines = []
    for outcome in outcomes:
        if outcome.status == "rekeyed":
            lines.append(f"Rekeyed {outcome.path}")
            lines += (f"  + {key}" for key in outcome.added)
            lines += (f"  - {key}" for key in outcome.removed)
    counts = Counter[str](outcome.status for outcome in outcomes)
    tally = ", ".join(
        f"{counts[status]:,} {words}" for status, words in _STATUS_WORDS.items() if counts[status]
    )
    return [*lines, f"{counted(len(outcomes), 'secrets file')}: {tally}" if outcomes else "No secrets files"]


def _exit(outcomes: Sequence[Outcome], has_errors: bool) -> None:
    from profile_compiler.secrets.decrypt import GET_A_KEY

    lines = list(dict.fromkeys(outcome.failure for outcome in outcomes if outcome.failure))
    if locked := [outcome.path for outcome in outcomes if outcome.status == "no-key"]:
        lines += [f"no key here opens {listing(locked)}", f"hint: {GET_A_KEY}"]
    if lines:
        raise (RequestError if has_errors else OutsideError)("\n".join(lines))
    if has_errors:
        raise click.exceptions.Exit(1)
