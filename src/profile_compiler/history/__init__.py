"""`log`: the commits that changed one resolved profile."""

from profile_compiler.history.log import Histories, HistoryEntry, Uncommitted

__all__ = ["Histories", "HistoryEntry", "Uncommitted"]
