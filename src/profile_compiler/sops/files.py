"""The checks of a secrets file that need no key. No message repeats any of the file's own text."""

from dataclasses import replace
from typing import Any

from profile_compiler.diagnostics import Place, Problem, Refusal
from profile_compiler.sops.drift import drift_problem
from profile_compiler.sops.keys import PLAIN_SUFFIX
from profile_compiler.sops.metadata import AFRESH, CIPHERTEXT, RESTORE, read_key_set
from profile_compiler.sops.model import METADATA_ENTRY, OWNER_ENTRY, SecretsFile
from profile_compiler.sops.rules import SopsRules
from profile_compiler.sops.stray_text import stray_text_problems
from profile_compiler.sources.documents import read_text
from profile_compiler.sources.tree import Tree
from profile_compiler.sources.yaml.values import parse_yaml

_SET_IT = "use `profile-compiler secrets set`; if the value was ever pushed, replace it with a new one"


def read_secrets_file(
    tree: Tree, path: str, company: str | None, rules: SopsRules, problems: list[Problem]
) -> SecretsFile:
    try:
        text = read_text(tree, path)
        document, repeats = parse_yaml(path, text, True)
    except Refusal as refusal:
        problem = refusal.problem
        # Advice on how to mend YAML by hand would break the MAC.
        problems.append(replace(problem, hint=RESTORE) if problem.code == "yaml-syntax" else problem)
        return SecretsFile(path, "", {}, (), is_readable=False)
    if not isinstance(document, dict) or not isinstance(document.get(METADATA_ENTRY), dict):
        return _not_sops(path, document, problems)
    problems += (replace(problem, message="this name is set twice", hint=RESTORE) for problem in repeats)
    problems += stray_text_problems(path, text)
    section = document.pop(METADATA_ENTRY)
    entries = {name: _ciphertext(path, name, value, problems) for name, value in document.items()}
    problems += _owner_problems(path, company, entries.pop(OWNER_ENTRY, None) is not None)
    return SecretsFile(path, text, entries, _recipients(path, section, rules, problems), is_readable=True)


def _not_sops(path: str, document: Any, problems: list[Problem]) -> SecretsFile:
    start = Place(path, at=(1, 1))
    values = document.values() if isinstance(document, dict) else ()
    if values and all(isinstance(value, str) and CIPHERTEXT.fullmatch(value) for value in values):
        message = "the file has lost its `sops:` section, so no key can open it"
        problems.append(Problem("damaged-secrets", message, start, RESTORE))
    elif document:
        hint = f"{AFRESH}; replace any value that was ever pushed with a new one"
        problems.append(Problem("plaintext-secret", "this file is not encrypted with sops", start, hint))
    else:
        hint = f"delete it, or {AFRESH}"
        problems.append(
            Problem("plaintext-secret", "this file is not a SOPS file: it has no entries", start, hint)
        )
    names = [name for name in document if name not in (OWNER_ENTRY, METADATA_ENTRY)] if values else []
    return SecretsFile(path, "", dict.fromkeys(names, ""), (), is_readable=bool(values))


def _ciphertext(path: str, name: str, value: Any, problems: list[Problem]) -> str:
    encrypted = CIPHERTEXT.fullmatch(value) if isinstance(value, str) else None
    if encrypted and encrypted[1] == "str" and not name.endswith(PLAIN_SUFFIX):
        return encrypted[0]
    if name.endswith(PLAIN_SUFFIX):
        fault = "plaintext-secret", f"sops leaves a name that ends in `{PLAIN_SUFFIX}` plain", "rename it"
    elif encrypted:
        message = "sops did not read this value as text, and may have changed it: 0123 becomes 83"
        fault = "invalid-value", message, "quote it in `sops edit`, or use `profile-compiler secrets set`"
    else:
        fault = _unencrypted_fault(value)
    code, message, hint = fault
    problems.append(Problem(code, message, Place(path, (name,), key=True), hint))
    return ""


def _unencrypted_fault(value: Any) -> tuple[str, str, str]:
    if not value:
        hint = "give it a value with `profile-compiler secrets set`, or remove it with `secrets unset`"
        return "invalid-value", "a secret cannot be empty", hint
    if isinstance(value, dict | list):
        code = "invalid-value" if _is_all_encrypted(value) else "plaintext-secret"
        hint = "write the value as JSON in one quoted string; it is parsed by the parameter's type"
        return code, "a secret must be one encrypted string, not a map or a list", hint
    if CIPHERTEXT.search(value):
        return "plaintext-secret", "there is unencrypted text beside this value's ENC[…]", "delete that text"
    if value.startswith("ENC[AES256_GCM,"):
        return "plaintext-secret", "this value is not ciphertext as sops writes it", RESTORE
    return "plaintext-secret", "this value is not encrypted", f"delete this entry and {_SET_IT}"


def _is_all_encrypted(value: Any) -> bool:
    if isinstance(value, dict | list):
        return all(map(_is_all_encrypted, value.values() if isinstance(value, dict) else value))
    return not value or CIPHERTEXT.fullmatch(value) is not None


def _owner_problems(path: str, company: str | None, has_owner: bool) -> list[Problem]:
    if company is not None and not has_owner:
        message = f"a company's secrets file must name its owner in an encrypted `{OWNER_ENTRY}` entry"
        hint = f"add `{OWNER_ENTRY}: {company}` in `sops edit`, or {AFRESH}"
        return [Problem("isolation", message, Place(path, at=(1, 1)), hint)]
    if company is None and has_owner:
        message = f"`{OWNER_ENTRY}` marks a company's secrets, but this file belongs to no company"
        hint = f"move it back to its company's folder, or {AFRESH}"
        return [Problem("isolation", message, Place(path, (OWNER_ENTRY,), key=True), hint)]
    return []


def _recipients(
    path: str, section: dict[str, Any], rules: SopsRules, problems: list[Problem]
) -> tuple[str, ...]:
    try:
        found = read_key_set(section, Place(path, (METADATA_ENTRY,)))
    except Refusal as refusal:
        problems.append(refusal.problem)
        return ()
    drift = drift_problem(path, section, found, rules)
    if drift is None and not rules.faults:
        return found.names()
    problems += [drift] if drift else []
    return tuple(sorted(key.safe_name() for key in found.keys))
