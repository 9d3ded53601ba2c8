"""The one reader of users' tables: delimited text, Parquet and JSON Lines, plain or packed."""

from linktrial.tables.reading import read_table
from linktrial.tables.table import Table
from linktrial.tables.times import Times

__all__ = ["Table", "Times", "read_table"]
