"""Choosing the reader for a file, and finding the files of a folder.

A reader that needs a library of its own is imported only for a file of its kind.
"""

import re
from pathlib import Path

from ...errors import RelsurfError
from ..options import ReadOptions
from .delimited import read_delimited
from .files import file_format, open_text
from .json_records import read_json
from .sheet import Sheet
from .sqlite import read_sqlite

WORKBOOK_FORMATS = ("xlsx", "xlsm", "xlsb", "xls", "ods")
JSON_FORMATS = ("jsonl", "ndjson", "json")
TABLE_FORMATS = ("csv", "tsv", "tab", "parquet", *WORKBOOK_FORMATS, *JSON_FORMATS)
DATABASE_FORMATS = ("sqlite", "sqlite3", "db", "db3", "duckdb", "ddb")
RDF_FORMATS = ("ttl", "n3", "nt", "nq", "trig", "jsonld", "rdf", "owl", "xml")


def is_rdf(path: Path, options: ReadOptions) -> bool:
    if file_format(path) != "json":
        return file_format(path) in RDF_FORMATS
    with open_text(path, options.encoding) as stream:
        return re.search(r'"@(context|graph|id)"\s*:', stream.read(10_000)) is not None


def read_tables(path: Path, options: ReadOptions, lang: str = "en") -> list[Sheet]:
    """The table in a file, or one for each sheet of a workbook or table of a database."""
    form, start = file_format(path), _first_bytes(path)
    if start.startswith(b"SQLite format 3\0"):
        sheets = read_sqlite(path)
    elif start[8:12] == b"DUCK" and form not in TABLE_FORMATS:
        from .duckdb import read_duckdb

        sheets = read_duckdb(path)
    elif form in DATABASE_FORMATS:
        raise RelsurfError(
            f"{path} is not a SQLite or DuckDB file. If it is compressed or encrypted, undo that."
        )
    elif form in WORKBOOK_FORMATS:
        from .workbook import read_workbook

        sheets = read_workbook(path, options.sheet)
    elif form in JSON_FORMATS:
        sheets = [read_json(path, options.encoding)]
    elif form == "parquet":
        from .parquet import read_parquet

        sheets = [read_parquet(path)]
    else:
        sheets = [read_delimited(path, options.encoding, lang)]
    sheets = [sheet for sheet in sheets if sheet.columns and (sheet.size or sheet.is_database)]
    if not sheets:
        raise RelsurfError(f"{path} holds no rows. It needs a header and a row for each item.")
    return sheets


def _first_bytes(path: Path) -> bytes:
    """None of a pipe, which can be read only once."""
    if not path.is_file():
        return b""
    try:
        with path.open("rb") as stream:
            return stream.read(16)
    except OSError as error:
        raise RelsurfError(f"Can't open {path}: {error.strerror}.") from None


def data_files(folder: Path) -> list[Path]:
    formats = (*TABLE_FORMATS, *DATABASE_FORMATS, *RDF_FORMATS)
    files = [
        file
        for file in sorted(folder.iterdir())
        if file.is_file() and file_format(file) in formats and not file.name.startswith((".", "~$"))
    ]
    if not files:
        raise RelsurfError(
            f"{folder} holds no tables, databases or RDF. Their names end in .csv, .xlsx, "
            ".parquet, .sqlite, .ttl or the like."
        )
    return files
