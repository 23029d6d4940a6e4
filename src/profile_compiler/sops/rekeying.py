"""Opening a file whose keys have drifted, without contacting a service that .sops.yaml does not name."""

from typing import Any, NamedTuple

import yaml

from profile_compiler.diagnostics import Place
from profile_compiler.sops.keys import (
    KEY_FIELDS,
    LOCAL_KINDS,
    PARTIAL_SETTINGS,
    Key,
    KeySet,
    is_partial,
    make_key,
)
from profile_compiler.sops.metadata import read_key_set
from profile_compiler.sops.model import METADATA_ENTRY, SecretsFile
from profile_compiler.sops.rules import SopsRules
from profile_compiler.sources.yaml.events import masked
from profile_compiler.sources.yaml.values import parse_yaml

_NO_WRAPPING = 2**30


class Wrapping(NamedTuple):
    """How a file's data key is wrapped now."""

    keys: KeySet
    is_partial: bool
    # The file without the keys that must not be contacted; None if that leaves too few to open it.
    safe_text: str | None

    def only_lacks_keys_of(self, wanted: KeySet) -> bool:
        """Whether everyone who knows the data key may go on knowing it."""
        is_flat = len(self.keys.groups) == len(wanted.groups) == 1
        return is_flat and not self.is_partial and all(map(wanted.has, map(wanted.as_named, self.keys.keys)))


def read_wrapping(file: SecretsFile, rules: SopsRules) -> Wrapping:
    """The file must have passed every keyless check but `recipient-drift`."""
    section = parse_yaml(file.path, file.text, True)[0][METADATA_ENTRY]
    keys = read_key_set(section, Place(file.path))
    named = rules.named_keys
    unsafe = {key for key in keys.keys if key.kind not in LOCAL_KINDS and not named.has(named.as_named(key))}
    partial = any(is_partial(name, section.get(name)) for name in PARTIAL_SETTINGS)
    if sum(bool(group - unsafe) for group in keys.groups) < keys.threshold:
        return Wrapping(keys, partial, None)
    return Wrapping(keys, partial, _without(unsafe, file.text, section) if unsafe else file.text)


def _without(unsafe: set[Key], text: str, section: dict[str, Any]) -> str:
    """The MAC does not cover the `sops:` section, and the rest of the text stays as it is."""
    document: Any = yaml.compose(masked(text), yaml.CSafeLoader)
    name, node = next(entry for entry in document.value if entry[0].value == METADATA_ENTRY)
    _drop_keys(unsafe, node, section)
    node.flow_style = True
    rewritten = yaml.serialize(node, width=_NO_WRAPPING)
    return f"{text[: name.end_mark.index]}: {rewritten}{text[node.end_mark.index :]}"


def _drop_keys(unsafe: set[Key], group_node: yaml.Node, group: dict[str, Any]) -> None:
    for name, node in group_node.value:
        kind = name.value
        if kind == "key_groups" and group[kind]:
            for inner_node, inner in zip(node.value, group[kind], strict=True):
                _drop_keys(unsafe, inner_node, inner)
        elif kind in KEY_FIELDS and group[kind]:
            pairs = zip(node.value, group[kind], strict=True)
            node.value = [item for item, fields in pairs if make_key(kind, fields) not in unsafe]
