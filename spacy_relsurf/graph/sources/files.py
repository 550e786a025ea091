"""Opening users' files, whatever their compression and encoding."""

import codecs
import gzip
import io
import json
import logging
import lzma
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from xopen import xopen

from ...errors import RelsurfError

logger = logging.getLogger(__name__)

_COMPRESSED = (".gz", ".bz2", ".xz", ".zst")
_ENCODING_SAMPLE = 1 << 24
MAX_LINE = 50_000_000


class _Lines(io.TextIOWrapper):
    """Refuses an endless line before it fills the memory."""

    def __init__(self, stream: BinaryIO, encoding: str, path: Path) -> None:
        super().__init__(stream, encoding)
        self.path = path

    def __next__(self) -> str:  # type: ignore[override]
        line = self.readline(MAX_LINE + 1)
        if not line:
            raise StopIteration
        if len(line) > MAX_LINE:
            raise RelsurfError(
                f"{self.path} has a line of over {MAX_LINE:,} characters. Put one record on a line."
            )
        return line


def plain_name(path: Path) -> Path:
    """The file's name without its compression suffix."""
    return Path(path.stem if path.suffix.lower() in _COMPRESSED else path.name)


def file_format(path: Path) -> str:
    return plain_name(path).suffix.lower().lstrip(".")


@contextmanager
def open_bytes(path: Path) -> Iterator[BinaryIO]:
    try:
        stream = xopen(path, "rb", threads=0)
    except OSError as error:
        raise RelsurfError(f"Can't open {path}: {error.strerror or error}.") from None
    with stream:
        try:
            yield stream
        except (EOFError, gzip.BadGzipFile, zlib.error, lzma.LZMAError) as error:
            raise RelsurfError(
                f"{path} is damaged or cut short ({error}). Copy it again."
            ) from None


@contextmanager
def open_text(
    path: Path, encoding: str | None = None, *, has_controls: bool = False
) -> Iterator[TextIO]:
    """The file as a stream of text whose lines end in a line feed.

    `has_controls` says that its texts may hold control characters, which then tell nothing.
    """
    # A pipe can be read only once, so it is taken as UTF-8.
    encoding = encoding or (_detect_encoding(path, has_controls) if path.is_file() else "utf-8-sig")
    with open_bytes(path) as stream:
        try:
            # A JSON document may well be one line, and is read whole.
            is_whole = file_format(path) == "json"
            yield io.TextIOWrapper(stream, encoding) if is_whole else _Lines(stream, encoding, path)
        except UnicodeDecodeError as error:
            near = error.object[max(error.start - 20, 0) : error.end + 20]
            raise RelsurfError(
                f"{path} is not {encoding} text near {near!r}. Save it as UTF-8, or name its "
                "encoding with --encoding."
            ) from None


def _detect_encoding(path: Path, has_controls: bool) -> str:
    with open_bytes(path) as stream:
        sample = stream.read(_ENCODING_SAMPLE)
    # UTF-16, escaped encodings and binary data may also decode as UTF-8, but have these controls.
    telling = sample[:2] if has_controls else sample
    if b"\0" not in telling and b"\x1b" not in telling:
        with suppress(UnicodeDecodeError):
            codecs.utf_8_decode(sample, "strict", len(sample) < _ENCODING_SAMPLE)
            return "utf-8-sig" if sample.startswith(codecs.BOM_UTF8) else "utf-8"
    import chardet  # whose first guess takes as long as reading a small table

    encoding = chardet.detect(
        sample, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=_ENCODING_SAMPLE
    )["encoding"]
    if encoding is None:
        raise RelsurfError(f"{path} is not a text file. Check its extension, or save it as UTF-8.")
    if encoding == "ascii":
        return "utf-8"
    if not encoding.lower().startswith("utf"):
        logger.warning("Reading %s as %s. If letters look wrong, pass --encoding.", path, encoding)
    return encoding


def read_json_lines(path: Path, encoding: str | None = None) -> Iterator[dict[str, Any]]:
    """The objects of a JSON Lines file, one at a time."""
    with open_text(path, encoding) as lines:
        for number, line in enumerate(lines, 1):
            if line.strip():
                yield _as_object(_decode(line.rstrip(), path, number), f"{path}, line {number}")


def read_json_records(path: Path, encoding: str | None = None) -> list[dict[str, Any]]:
    """The objects of a JSON Lines file, or of a JSON file's list, which may be under a key."""
    with open_text(path, encoding) as stream:
        first = next((line.strip() for line in stream if line.strip()), "")
        is_lines = first.startswith("{") and first.endswith("}") and stream.read(4096).strip()
    if is_lines or not first:
        return list(read_json_lines(path, encoding))
    with open_text(path, encoding) as stream:
        document = _decode(stream.read(), path, 1)
    if isinstance(document, dict):
        lists = [v for v in document.values() if v and type(v) is list and type(v[0]) is dict]
        document = lists[0] if len(lists) == 1 and file_format(path) == "json" else [document]
    records = document if isinstance(document, list) else [document]
    records = [{"text": record} if isinstance(record, str) else record for record in records]
    return [_as_object(record, f"{path}, item {i}") for i, record in enumerate(records, 1)]


def _decode(text: str, path: Path, first_line: int) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise RelsurfError(
            f"{path}, line {first_line + error.lineno - 1}, column {error.colno}: not valid JSON "
            f"({error.msg}). Mend or remove the line."
        ) from None
    except (RecursionError, ValueError):
        raise RelsurfError(
            f"{path}, line {first_line}: the JSON is nested too deeply or holds a huge number."
        ) from None


def _as_object(record: Any, place: str) -> dict[str, Any]:
    if not isinstance(record, dict):
        raise RelsurfError(f'{place}: expected an object such as {{"text": "..."}}.')
    return record
