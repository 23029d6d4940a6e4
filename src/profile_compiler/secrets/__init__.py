"""`secrets`: the commands that need keys."""

from profile_compiler.secrets.editing import NoKeyHere, set_secret, with_entries
from profile_compiler.secrets.values import ValueChecker

__all__ = ["NoKeyHere", "ValueChecker", "set_secret", "with_entries"]
