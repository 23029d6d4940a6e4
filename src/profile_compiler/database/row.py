"""One row: its columns by name, however they are spelt."""

import re
from collections.abc import Callable, Collection
from functools import lru_cache
from typing import Any, TypeVar

from profile_compiler.database.cells import deletion
from profile_compiler.database.model import Fault, Origin
from profile_compiler.diagnostics import KeyPath, Phrase, brief, closest
from profile_compiler.sources.strict_json import Repeats, Unreadable

T = TypeVar("T")
# A view shows the name that each foreign key stands for.
_VIEW_COLUMNS = ("agent", "company", "user", "profile")
_SPELLINGS = {"parameters": "params", "aiagentprofileparam": "params", "aiagentprofileparams": "params"}


@lru_cache(maxsize=256)
def column_key(name: str) -> str:
    """IsActive, is_active and ISACTIVE are one column; so are __mj_DeletedAt and DeletedAt."""
    key = re.sub(r"[_\s]", "", name.lower().removeprefix("__mj_"))
    return _SPELLINGS.get(key, key)


class Row:
    def __init__(self, cells: dict[str, Any], path: KeyPath, label: str, faults: list[Fault]) -> None:
        self._cells = cells
        self._faults = faults
        self._names = {column_key(name): name for name in cells}
        name = self.raw("Name")
        self.origin = Origin(path, f"{label} {brief(name, 110)}" if isinstance(name, str) else label)

    def raw(self, column: str) -> Any:
        """An export may leave out a column that is NULL."""
        name = self._names.get(column_key(column))
        return None if name is None else self._cells[name]

    def has(self, column: str) -> bool:
        """Tools that pass through CSV write NULL as a word, or as nothing."""
        cell = self.raw(column)
        return cell is not None and not (isinstance(cell, str) and cell.strip() in ("", "NULL"))

    def get(self, column: str, read: Callable[[Any], T]) -> T | None:
        return self.exact(column, read) if self.has(column) else None

    def exact(self, column: str, read: Callable[[Any], T]) -> T | None:
        """For a column in which the empty text and the word NULL are values too."""
        cell = self.raw(column)
        try:
            return None if cell is None else read(cell)
        except Unreadable as fault:
            self.refuse("invalid-record.cell", column=column, fault=fault.phrase, advice=fault.advice)
            return None

    @property
    def is_deleted(self) -> bool:
        return bool(self.get("DeletedAt", deletion))

    def path_of(self, column: str) -> KeyPath:
        name = self._names.get(column_key(column))
        return self.origin.path if name is None else (*self.origin.path, name)

    def refuse(self, kind: str, *, column: str, **fields: Any) -> None:
        origin = self.origin._replace(path=self.path_of(column))
        self._faults.append(origin.fault(kind, column=column, **fields))

    def check_columns(self, known: dict[str, str], ignored: Collection[str]) -> None:
        """A misspelt CompanyID or IsEncrypted must not quietly make a value everyone's."""
        twice = [name for name in self._cells if self._names[column_key(name)] != name]
        for name in [self._cells.key] if isinstance(self._cells, Repeats) else twice:
            self.refuse("invalid-record.column-twice", column=name)
        for key, name in self._names.items():
            is_view = key in _VIEW_COLUMNS and (self.has(f"{key}ID") or not self.has(name))
            if not (key in known or key in ignored or is_view or name.startswith("__mj_")):
                self._refuse_unknown(name, known)

    def _refuse_unknown(self, name: str, known: dict[str, str]) -> None:
        """FOR JSON AUTO names the nested rows after their table's alias."""
        cell = self._cells[name]
        if "params" in known and isinstance(cell, list) and any(isinstance(item, dict) for item in cell):
            self.refuse("invalid-record.unknown-column", column=name, advice=Phrase("advice.name-it-params"))
        else:
            self.refuse("invalid-record.unknown-column", column=name, guess=closest(name, known.values()))
