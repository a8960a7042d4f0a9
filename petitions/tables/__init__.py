"""Reading and writing tables: CSV, spreadsheets, web pages, JSON, and the exports of annotation tools."""

from petitions.tables.reading import read_isolated, read_table
from petitions.tables.table import Columns, Row, Table

__all__ = ["Columns", "Row", "Table", "read_isolated", "read_table"]
