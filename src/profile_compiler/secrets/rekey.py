"""Giving each secrets file the keys of its rule in .sops.yaml."""

from profile_compiler.diagnostics import Place
from profile_compiler.project.changeset import Changeset
from profile_compiler.secrets.decrypt import Outcome, open_file
from profile_compiler.secrets.repository import Repository
from profile_compiler.sops.calls import with_added_keys, with_new_data_key
from profile_compiler.sops.drift import key_changes
from profile_compiler.sops.keys import KeySet
from profile_compiler.sops.model import METADATA_ENTRY, SecretsFile
from profile_compiler.sops.rekeying import read_wrapping


def rekey_file(changeset: Changeset, repository: Repository, path: str) -> Outcome:
    file, problems = repository.read(path)
    rule = repository.rules.rule_for(path)
    if rule is None or any(problem.code != "recipient-drift" for problem in problems):
        return Outcome(path, "invalid", tuple(problems))
    if problems:
        return _rekey(changeset, repository, file, rule.keys)
    # There is nothing to change, so a missing key does no harm; damage is still worth knowing of.
    opened = open_file(path, file.text, repository.owner_of(path))
    return opened if isinstance(opened, Outcome) and opened.problems else Outcome(path, "ok")


def _rekey(changeset: Changeset, repository: Repository, file: SecretsFile, wanted: KeySet) -> Outcome:
    path, owner = file.path, repository.owner_of(file.path)
    wrapping = read_wrapping(file, repository.rules)
    if wrapping.safe_text is None:
        problem = Place(path).key_of(METADATA_ENTRY).error("recipient-drift.unnamed-service")
        return Outcome(path, "invalid", (problem,))
    entries = open_file(path, wrapping.safe_text, owner)
    if isinstance(entries, Outcome):
        return entries
    if wrapping.only_lacks_keys_of(wanted):
        content = with_added_keys(repository.root, path, wrapping.safe_text)
    else:
        content = with_new_data_key(repository.root, path, wrapping.safe_text, entries, owner)
    if problems := repository.read(path, content)[1]:
        return Outcome(path, "invalid", tuple(problems))
    changeset.plus({path: content}).write()
    added, removed = key_changes(wrapping.keys, wanted)
    return Outcome(path, "rekeyed", added=tuple(added), removed=tuple(removed))
