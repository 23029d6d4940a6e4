"""External integrations read from a database table, through any DB-API driver."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from datetime import date
from decimal import Decimal
from typing import Any, Literal
from uuid import UUID

from .._errors import IntegrationError
from .._names import identity

_IDENTIFIER = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_MARKERS = {"qmark": "?", "numeric": ":{}", "named": ":p{}", "format": "%s", "pyformat": "%(p{})s"}


def _sql_name(name: str, quoted: bool) -> str:
    if not _IDENTIFIER.fullmatch(name):
        raise ValueError(f"{name!r} cannot name a table or column here: use only letters, digits and _")
    return f'"{name}"' if quoted else name


def _spellings(company: str) -> tuple[str, str, str]:
    """A text column may hold a UUID in either case. LOWER() on the column would lose its index."""
    is_uuid = identity(company.upper()) != company.upper()
    return (company, company.lower(), company.upper()) if is_uuid else (company, company, company)


def _plain(value: Any) -> Any:
    if isinstance(value, Decimal):
        return int(value) if value.is_finite() and value == int(value) else float(value)
    if isinstance(value, date):
        return value.isoformat()
    return str(value) if isinstance(value, UUID) else value


class IntegrationTable:
    """An `integrations=` for a table with one row for each company and integration.

    Every lookup calls `connect` and closes what it returns, so threads share nothing and no
    transaction stays open. Only the columns in `fields` can be read.
    """

    def __init__(
        self,
        connect: Callable[[], Any],
        *,
        paramstyle: str,
        fields: Iterable[str] = ("APIKey", "AccessToken", "ClientID", "ClientSecret"),
        table: str = "CompanyIntegration",
        company_column: str = "CompanyID",
        integration_column: str = "Integration",
        company_key: Literal["id", "name"] = "id",
        quoted: bool = False,
    ) -> None:
        if hasattr(connect, "cursor") or not callable(connect):
            raise TypeError("connect must be a function that opens a connection, not a connection")
        if isinstance(fields, str):
            raise TypeError("fields must be a list of column names")
        if paramstyle not in _MARKERS:
            raise ValueError(f"paramstyle must be one of {', '.join(_MARKERS)}; pass the driver's own")
        if company_key not in ("id", "name"):
            raise ValueError('company_key must be "id" or "name"')
        self._connect = connect
        self._table = table
        self._by_id = company_key == "id"
        self._binds_by_name = paramstyle in ("named", "pyformat")
        source = ".".join(_sql_name(part, quoted) for part in table.split("."))
        owner, kind = _sql_name(company_column, quoted), _sql_name(integration_column, quoted)
        *ids, name = (_MARKERS[paramstyle].format(number) for number in range(1, 5))
        # The alias matters: SQLite reads a bare "Name" that is no column as a string.
        rows = f"FROM {source} t WHERE t.{owner} IN ({', '.join(ids)}) AND LOWER(t.{kind}) = LOWER({name})"
        self._queries = {
            field: f"SELECT t.{owner} AS c, t.{_sql_name(field, quoted)} AS v {rows}" for field in fields
        }

    def __call__(self, company: str, integration: str, field: str) -> Any:
        if field not in self._queries:
            raise IntegrationError(f"{field!r} is not among the `fields` of the table {self._table}")
        key = str(getattr(company, "id", company) if self._by_id else company)
        rows = self._fetch(self._queries[field], (*_spellings(key), integration))
        # A database may compare more loosely than ids do: it may ignore case, or read "07" as 7.
        values = [value for owner, value in rows if identity(str(owner).rstrip()) == identity(key)]
        if len(values) > 1:
            raise IntegrationError(f"{self._table} has {len(values)} rows for {key!r} and {integration!r}")
        return _plain(values[0]) if values else None

    def _fetch(self, query: str, values: tuple[str, ...]) -> list[Any]:
        named = {f"p{number}": value for number, value in enumerate(values, 1)}
        with closing(self._connect()) as connection:
            try:
                with closing(connection.cursor()) as cursor:
                    cursor.execute(query, named if self._binds_by_name else values)
                    return [row.values() if isinstance(row, Mapping) else row for row in cursor.fetchall()]
            finally:
                connection.rollback()  # A pool's connection outlives close().

    def __repr__(self) -> str:
        return f"IntegrationTable(table={self._table!r})"
