"""The checks of a secrets file that need no key. No message repeats any of the file's own text."""

from typing import Any

from profile_compiler.diagnostics import Phrase, Place, Problem, Refusal
from profile_compiler.sops.drift import drift_problem
from profile_compiler.sops.keys import PLAIN_SUFFIX
from profile_compiler.sops.metadata import CIPHERTEXT, read_key_set
from profile_compiler.sops.model import METADATA_ENTRY, OWNER_ENTRY, SecretsFile
from profile_compiler.sops.rules import SopsRules
from profile_compiler.sops.stray_text import stray_text_problems
from profile_compiler.sources.documents import read_text
from profile_compiler.sources.tree import Tree
from profile_compiler.sources.yaml.values import parse_yaml


def read_secrets_file(
    tree: Tree, path: str, company: str | None, rules: SopsRules, problems: list[Problem]
) -> SecretsFile:
    try:
        text = read_text(tree, path)
        document, repeats = parse_yaml(path, text, True)
    except Refusal as refusal:
        problem = refusal.problem
        # Advice on how to mend YAML by hand would break the MAC.
        problems.append(
            problem.with_fields(advice=Phrase("advice.restore")) if problem.code == "yaml-syntax" else problem
        )
        return SecretsFile(path, "", {}, (), is_readable=False)
    if not isinstance(document, dict) or not isinstance(document.get(METADATA_ENTRY), dict):
        return _not_sops(path, document, problems)
    problems += (problem.place.error("duplicate-key.secret", *problem.notes) for problem in repeats)
    problems += stray_text_problems(path, text)
    section = document.pop(METADATA_ENTRY)
    entries = {name: _ciphertext(path, name, value, problems) for name, value in document.items()}
    problems += _owner_problems(path, company, entries.pop(OWNER_ENTRY, None) is not None)
    return SecretsFile(path, text, entries, _recipients(path, section, rules, problems), is_readable=True)


def _not_sops(path: str, document: Any, problems: list[Problem]) -> SecretsFile:
    start = Place(path, at=(1, 1))
    values = document.values() if isinstance(document, dict) else ()
    if values and all(isinstance(value, str) and CIPHERTEXT.fullmatch(value) for value in values):
        problems.append(start.error("damaged-secrets.no-section"))
    else:
        problems.append(start.error("plaintext-secret.file" if document else "plaintext-secret.empty-file"))
    names = [name for name in document if name not in (OWNER_ENTRY, METADATA_ENTRY)] if values else []
    return SecretsFile(path, "", dict.fromkeys(names, ""), (), is_readable=bool(values))


def _ciphertext(path: str, name: str, value: Any, problems: list[Problem]) -> str:
    encrypted = CIPHERTEXT.fullmatch(value) if isinstance(value, str) else None
    if encrypted and encrypted[1] == "str" and not name.endswith(PLAIN_SUFFIX):
        return encrypted[0]
    if name.endswith(PLAIN_SUFFIX):
        kind = "plaintext-secret.plain-suffix"
    else:
        kind = "invalid-value.retyped-secret" if encrypted else _unencrypted_kind(value)
    problems.append(Place(path).key_of(name).error(kind))
    return ""


def _unencrypted_kind(value: Any) -> str:
    if not value:
        return "invalid-value.empty-secret"
    if isinstance(value, dict | list):
        return "invalid-value.nested-secret" if _is_all_encrypted(value) else "plaintext-secret.structure"
    if CIPHERTEXT.search(value):
        return "plaintext-secret.beside"
    return "plaintext-secret.altered" if value.startswith("ENC[AES256_GCM,") else "plaintext-secret.entry"


def _is_all_encrypted(value: Any) -> bool:
    if isinstance(value, dict | list):
        return all(map(_is_all_encrypted, value.values() if isinstance(value, dict) else value))
    return not value or CIPHERTEXT.fullmatch(value) is not None


def _owner_problems(path: str, company: str | None, has_owner: bool) -> list[Problem]:
    if company is not None and not has_owner:
        return [Place(path, at=(1, 1)).error("isolation.no-owner", company=company)]
    if company is None and has_owner:
        return [Place(path).key_of(OWNER_ENTRY).error("isolation.stray-owner")]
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
