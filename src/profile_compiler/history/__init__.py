"""`log`: the commits that changed one resolved profile."""

from profile_compiler.history.entries import HistoryEntry, Uncommitted
from profile_compiler.history.log import Histories

__all__ = ["Histories", "HistoryEntry", "Uncommitted"]
