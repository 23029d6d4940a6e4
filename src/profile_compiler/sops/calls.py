"""Changing secrets files with sops. Each call returns ciphertext, and writes nothing in the repository.

Plaintext goes only through pipes. A caller that passes a file's text has checked its keys first,
because sops contacts whatever service the text names.
"""

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from profile_compiler.diagnostics import OutsideError, Refusal, RequestError
from profile_compiler.report import wording
from profile_compiler.sops.drift import no_rule_problem
from profile_compiler.sops.keys import PLAIN_SUFFIX
from profile_compiler.sops.model import METADATA_ENTRY, OWNER_ENTRY
from profile_compiler.sops.rules import SopsRules, read_rules
from profile_compiler.sources.tree import SOPS_CONFIG, WorkingTree
from profile_compiler.sources.yaml.values import parse_yaml
from profile_loader._shared import SopsFailed, run_sops

MAX_VALUE_BYTES = 1024 * 1024
_AS_YAML = ("--input-type", "yaml", "--output-type", "yaml")
_CANNOT_ENCRYPT = (
    f"check that each key of its rule in {SOPS_CONFIG} can be used here: an age key is typed in full, "
    "a PGP public key is imported, a key service can be reached, `path_regex` has [/\\\\] between folders"
)


def check_name(name: str) -> None:
    if name in (OWNER_ENTRY, METADATA_ENTRY):
        raise RequestError(f"`{name}` is reserved in a secrets file, and cannot name a secret")
    if name.endswith(PLAIN_SUFFIX):
        raise RequestError(f"sops does not encrypt a name that ends in `{PLAIN_SUFFIX}`; rename it")
    if not name or not name.isprintable() or "[" in name or name == "<<":
        raise RequestError("sops cannot address a name that is empty, or holds `[` or a control character")


def check_value(name: str, value: str) -> None:
    encoded = value.encode(errors="replace")
    if not value:
        raise RequestError(f"the value for `{name}` is empty, and a secret cannot be")
    if len(encoded) > MAX_VALUE_BYTES:
        raise RequestError(f"the value for `{name}` is larger than 1 MB")
    if encoded.decode() != value:
        raise RequestError(f"the value for `{name}` is not UTF-8 text; encode it first, with base64")


def encrypt_new(root: Path, path: str, entries: Mapping[str, str], owner: str | None) -> bytes:
    """A new secrets file for `path`, by the root's .sops.yaml. Public keys are enough."""
    for name, value in entries.items():
        check_name(name)
        check_value(name, value)
    require_rule(read_rules(WorkingTree(root), []), path)
    return encrypt_entries(root, path, entries, owner)


def require_rule(rules: SopsRules, path: str) -> None:
    rule = rules.rule_for(path)
    of_the_rule = rule.unfit if rule else no_rule_problem(path, rules)
    problem = rules.faults[0] if rules.faults else of_the_rule
    if problem is not None:
        where = f"{SOPS_CONFIG}: " if problem.place.file == SOPS_CONFIG else ""
        raise RequestError(f"cannot encrypt {path}: {where}{wording.with_hint(problem)}")


def encrypt_entries(root: Path, path: str, entries: Mapping[str, str], owner: str | None) -> bytes:
    document = ({} if owner is None else {OWNER_ENTRY: owner}) | dict(entries)
    return _encrypt(root, path, json.dumps(document).encode(), "json")


def with_entry(root: Path, path: str, text: str, name: str, value: str, *, interactive: bool) -> bytes:
    """The other entries keep their ciphertext, so a diff shows which one changed."""
    command = ["set", *_AS_YAML, "--value-stdin", "--idempotent"]
    return _edit(root, path, text, command, [f'["{name}"]'], json.dumps(value).encode(), interactive)


def without_entry(root: Path, path: str, text: str, name: str, *, interactive: bool) -> bytes:
    return _edit(root, path, text, ["unset", *_AS_YAML], [f'["{name}"]'], b"", interactive)


def with_added_keys(root: Path, path: str, text: str) -> bytes:
    """The same data key and ciphertext, for the keys of the file's rule."""
    return _edit(root, path, text, ["updatekeys", "--yes", "--input-type", "yaml"], advice=_CANNOT_ENCRYPT)


def with_new_data_key(
    root: Path, path: str, text: str, entries: Mapping[str, str], owner: str | None
) -> bytes:
    """Unlike `updatekeys` and then `rotate`, this works when the key at hand is the one being removed."""
    if "#ENC[" in text:
        # Only YAML carries the comments; it is used once it has proved to carry the values unchanged.
        plain = _run(path, ["--config", os.devnull, "decrypt", *_AS_YAML], text.encode())
        if _entries_in(plain) == entries:
            return _encrypt(root, path, plain, "yaml")
    return encrypt_entries(root, path, entries, owner)


def _entries_in(plain: bytes) -> dict[str, str] | None:
    try:
        document = parse_yaml("", plain.decode(), True)[0]
    except Refusal:
        return None
    return {name: value for name, value in document.items() if name != OWNER_ENTRY}


def _encrypt(root: Path, path: str, plain: bytes, input_type: str) -> bytes:
    root = root.absolute()
    arguments = ["--config", str(root / SOPS_CONFIG), "encrypt", "--filename-override", str(root / path)]
    arguments += ["--input-type", input_type, "--output-type", "yaml"]
    return _run(path, arguments, plain, advice=_CANNOT_ENCRYPT)


def _edit(
    root: Path,
    path: str,
    text: str,
    command: Sequence[str],
    operands: Sequence[str] = (),
    stdin: bytes = b"",
    interactive: bool = False,
    advice: str = "",
) -> bytes:
    """sops truncates the file that it edits, so it gets a copy, which holds only ciphertext."""
    rules = (root / SOPS_CONFIG).read_bytes()
    try:
        with TemporaryDirectory(prefix="profile-compiler-") as folder:
            config, copy = Path(folder, SOPS_CONFIG), Path(folder, path)
            config.write_bytes(rules)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(text.encode())
            _run(path, ["--config", str(config), *command, str(copy), *operands], stdin, interactive, advice)
            return copy.read_bytes()
    except OSError:
        raise OutsideError("cannot write in the temporary folder; make room there, or set TMPDIR") from None


def _run(
    path: str, arguments: Sequence[str], stdin: bytes, interactive: bool = False, advice: str = ""
) -> bytes:
    try:
        status, output = run_sops(arguments, stdin, interactive=interactive)
    except SopsFailed as error:
        raise OutsideError(str(error)) from None
    if status != 0:
        also = f"{advice}; and " if advice else "check "
        raise OutsideError(f"sops failed on {path} (exit {status}); {also}that it is sops 3.11 or newer")
    return output
