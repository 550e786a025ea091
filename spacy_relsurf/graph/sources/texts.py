"""Reading documents and question logs."""

import logging
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

from ...errors import RelsurfError
from ..options import ReadOptions
from ..words import snake_case
from .files import file_format, open_text, plain_name

logger = logging.getLogger(__name__)

Text = TypeVar("Text")

_PLAIN_FORMATS = ("txt", "text", "md", "rst", "log")
_SNIPPET_COLUMNS = ("text", "body", "content", "snippet", "abstract", "summary", "description")
_QUESTION_COLUMNS = ("text", "question", "query", "utterance", "message", "questions", "queries")


class Snippet(NamedTuple):
    text: str
    title: str = ""  # the graph name that the text is about


def read_snippets(
    path: Path, column: str | None = None, *, encoding: str | None = None
) -> list[Snippet]:
    """A snippet for each row or paragraph. In a folder, a text file's name is its title."""
    snippets: list[Snippet] = []
    for file in _files(path):
        if _is_table(file):
            snippets += _from_table(file, column, _SNIPPET_COLUMNS, encoding)
        else:
            title = plain_name(file).stem.replace("_", " ") if path.is_dir() else ""
            with open_text(file, encoding) as stream:
                snippets += [Snippet(_clean(text), title) for text in _paragraphs(stream.read())]
    return _noting_if_empty([snippet for snippet in snippets if snippet.text], path)


def read_questions(
    path: Path, column: str | None = None, *, encoding: str | None = None
) -> list[str]:
    """A question for each row or line."""
    questions = []
    for file in _files(path):
        if _is_table(file):
            questions += [
                row.text for row in _from_table(file, column, _QUESTION_COLUMNS, encoding)
            ]
        else:
            with open_text(file, encoding) as lines:
                questions += map(_clean, lines)
    return _noting_if_empty([question for question in questions if question], path)


def _noting_if_empty(texts: list[Text], path: Path) -> list[Text]:
    if not texts:
        logger.warning("%s holds no text.", path)
    return texts


def _is_table(path: Path) -> bool:
    from .tables import TABLE_FORMATS

    return file_format(path) in TABLE_FORMATS


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    files = [
        file
        for file in sorted(path.rglob("*"))
        if file.is_file()
        and not any(part.startswith((".", "~$")) for part in file.relative_to(path).parts)
        and (file_format(file) in _PLAIN_FORMATS or _is_table(file))
    ]
    if not files:
        raise RelsurfError(f"{path} holds no text files. They end in .txt, .md, .jsonl or .csv.")
    return files


def _clean(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(re.sub("[\0\u200b\ufeff]", "", text).split()))


def _paragraphs(text: str) -> list[str]:
    """A line is a paragraph, unless it stops in mid-sentence because the text is wrapped."""
    paragraphs = []
    for block in re.split(r"\n\s*\n", text):
        lines = [line.strip() for line in block.splitlines()]
        is_wrapped = 2 * sum(not re.search(r"[.!?。]\W*$", line) for line in lines) >= len(lines)
        paragraphs += [block] if is_wrapped and len(lines) < 50 else lines
    return paragraphs


def _is_worded(cells: Iterable[object]) -> bool:
    return any(re.search(r"[^\W\d]{2} [^\W\d]", str(cell)) for cell in cells)


def _from_table(
    path: Path, column: str | None, usual: Sequence[str], encoding: str | None
) -> Iterator[Snippet]:
    from .tables import read_tables

    for sheet in read_tables(path, ReadOptions(encoding=encoding)):
        columns = {snake_case(name): cells for name, cells in sheet.columns.items()}
        wanted = [snake_case(column)] if column else usual
        text = next((header for header in wanted if header in columns), None)
        if text is None and not column and len(columns) == 1:
            text = next((h for h, cells in columns.items() if _is_worded(cells.texts)), None)
        if text is None:
            raise RelsurfError(
                f"{sheet.source} has no column {wanted[0]!r}. Rename the column of text, or choose "
                f"it from: {', '.join(columns)}."
            )
        title = next((h for h in ("title", "name") if h in columns and h != text), None)
        titles = columns[title].row_texts() if title else [None] * sheet.size
        for cells in zip(columns[text].row_texts(), titles, strict=True):
            yield Snippet(*(_clean(cell or "") for cell in cells))
