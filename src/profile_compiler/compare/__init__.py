"""`compare`: the values that several runs are served, side by side."""

from profile_compiler.compare.columns import Column, Wanted, column_of, columns_in, columns_of
from profile_compiler.compare.rows import Cell, Row, rows_of

__all__ = ["Cell", "Column", "Row", "Wanted", "column_of", "columns_in", "columns_of", "rows_of"]
