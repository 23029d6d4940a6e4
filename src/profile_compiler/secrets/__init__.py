"""`secrets`: the commands that need keys."""

from profile_compiler.secrets.editing import set_secret
from profile_compiler.secrets.values import ValueChecker

__all__ = ["ValueChecker", "set_secret"]
