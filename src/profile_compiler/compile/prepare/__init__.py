"""One file against one agent's schema: everything that can be checked before inheritance."""

from profile_compiler.compile.prepare.profiles import Preparer

__all__ = ["Preparer"]
