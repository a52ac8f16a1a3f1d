"""Reads users' files, as people really save them."""

from textling.files.documents import read_lines
from textling.files.rows import data_files, file_kind, read_records, read_rows, read_toml
from textling.files.tables import column_key

__all__ = ["column_key", "data_files", "file_kind", "read_lines", "read_records", "read_rows", "read_toml"]
