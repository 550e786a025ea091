"""The settings that settle what a file leaves open. Most files need none of them."""

import codecs
from dataclasses import dataclass, field
from typing import Any

from ..errors import RelsurfError


def _option(description: str) -> Any:
    return field(default=None, metadata={"help": description})


@dataclass(frozen=True)
class ReadOptions:
    """The command line has each field as `--field-name`, with the help text in its metadata."""

    date_order: str | None = _option("How to read 01/02/2024: dmy or mdy.")
    decimal_mark: str | None = _option("How to read 1.234 and 1,234: the decimal mark, . or ,")
    encoding: str | None = _option("The encoding of text files, such as cp1252.")
    name_column: str | None = _option("The column that names the records.")
    list_columns: str | None = _option("The columns that hold lists, between commas, or none.")
    sheet: str | None = _option("The one sheet to read from a workbook.")

    def __post_init__(self) -> None:
        if self.date_order not in (None, "dmy", "mdy"):
            raise RelsurfError(f"--date-order is dmy or mdy, not {self.date_order!r}.")
        if self.decimal_mark not in (None, ".", ","):
            raise RelsurfError(f"--decimal-mark is '.' or ',', not {self.decimal_mark!r}.")
        try:
            codecs.lookup(self.encoding or "utf-8")
        except LookupError:
            raise RelsurfError(
                f"--encoding {self.encoding!r} is not known. Try utf-8, utf-16 or cp1252."
            ) from None
