"""`path_regex`, which sops reads as Go's RE2."""

import re

from pydantic_core import SchemaError, SchemaValidator, core_schema

from profile_compiler.sops.go_regex import CHARACTER_CLASS, for_rust

_ESCAPE_OR_CLASS = re.compile(rf"\\.|{CHARACTER_CLASS}", re.DOTALL)
_INNERMOST_GROUP = re.compile(r"\([^()]*\)")
_FLAGS_OR_QUOTING = re.compile(r"\(\?[a-zA-Z-]|\\Q")
_WHOLE_FOLDER = re.compile(r"/([\w-]+)(?=/(?![?*{]))")


class PathPattern:
    """Runs on Rust's engine, which is near to RE2 and takes linear time; Python's is neither."""

    __slots__ = ("_validator", "folder", "text")

    def __init__(self, pattern: str) -> None:
        """Raises ValueError for a pattern that is not valid."""
        schema = core_schema.str_schema(pattern=for_rust(pattern), regex_engine="rust-regex")
        try:
            self._validator = SchemaValidator(schema)
        except SchemaError:
            raise ValueError("not a regular expression") from None
        self.folder = _required_folder(pattern)
        self.text = pattern

    def matches(self, path: str) -> bool:
        return self._validator.isinstance_python(path)

    @property
    def is_for_windows(self) -> bool:
        """sops matches a path as the system spells it, so a rule may have backslashes between folders."""
        return "\\\\" in _ESCAPE_OR_CLASS.findall(self.text)


def _required_folder(pattern: str) -> str | None:
    """A folder name that every matching path holds, so that a file need not try each tenant's rule."""
    if _FLAGS_OR_QUOTING.search(pattern):
        return None
    outline = _ESCAPE_OR_CLASS.sub(lambda found: found[0][1] if found[0] in ("\\/", "\\-") else ".", pattern)
    replaced = 1
    while replaced:
        outline, replaced = _INNERMOST_GROUP.subn(".", outline)
    folders = [] if "|" in outline else _WHOLE_FOLDER.findall(outline)
    return folders[-1] if folders else None
