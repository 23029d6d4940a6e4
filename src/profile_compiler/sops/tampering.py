"""What two versions of a secrets file show, without a key, of an edit that sops did not make."""

from profile_compiler.sops.metadata import CIPHERTEXT
from profile_compiler.sops.model import METADATA_ENTRY, SecretsFile
from profile_compiler.sources.yaml.values import parse_yaml


def was_edited_by_hand(old: SecretsFile, new: SecretsFile) -> bool:
    """sops writes a new MAC whenever the entries or their order change."""
    if not (old.text and new.text) or _content(old) == _content(new):
        return False
    return _mac(old) == _mac(new)


def _content(file: SecretsFile) -> tuple[list[str], list[str]]:
    return list(file.entries), [match[0] for match in CIPHERTEXT.finditer(file.text)]


def _mac(file: SecretsFile) -> object:
    return parse_yaml(file.path, file.text, True)[0][METADATA_ENTRY].get("mac")
