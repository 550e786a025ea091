"""Running a pipeline over a stream of questions, in order and in flat memory."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from typing import IO, Any

from spacy.language import Language

from ..components.outputs import DEFAULT_KEY, doc_to_row
from ..errors import RelsurfError
from ..mining.parallel import map_shards

BATCH_SIZE = 1000
# spaCy keeps every word that it sees. Past this many, new words are dropped after each batch.
MAX_KEPT_WORDS = 100_000
# JSON may spell a character in 12, and a line may hold other fields.
_LINE_LENGTH_FACTOR = 16

Question = dict[str, Any]  # "text", and the caller's "id" if there is one


@dataclass(frozen=True)
class Annotator:
    """Turns questions into the rows of `relsurf parse`. It is sent whole to each worker."""

    nlp: Language
    key: str = DEFAULT_KEY

    def rows(self, texts: Sequence[str]) -> Iterator[dict[str, Any]]:
        is_full = len(self.nlp.vocab) > MAX_KEPT_WORDS
        with self.nlp.memory_zone() if is_full else nullcontext():
            yield from (doc_to_row(doc, self.key) for doc in self.nlp.pipe(texts))

    def json_lines(self, questions: Sequence[Question]) -> str:
        rows = self.rows([question["text"] for question in questions])
        encode = json.JSONEncoder(ensure_ascii=False).encode
        pairs = zip(questions, rows, strict=True)
        return "".join(f"{encode(question | row)}\n" for question, row in pairs)


def annotate_stream(
    annotator: Annotator,
    lines: IO[str],
    source_name: str,
    *,
    batch_size: int = BATCH_SIZE,
    workers: int = 1,
    scheduler: str | None = None,
) -> Iterator[str]:
    """Blocks of JSON Lines. A bad line raises once the results of all before it have been given."""
    failures: list[ValueError] = []

    def until_failure(questions: Iterable[Question]) -> Iterator[Question]:
        try:
            yield from questions
        except (RelsurfError, UnicodeDecodeError) as error:
            failures.append(error)

    questions = until_failure(read_question_lines(lines, source_name, annotator.nlp.max_length))
    batches = _batches(questions, batch_size, annotator.nlp.max_length)
    yield from map_shards(annotator.json_lines, batches, scheduler=scheduler, workers=workers)
    if failures:
        raise failures[0]


def read_question_lines(lines: IO[str], source_name: str, max_length: int) -> Iterator[Question]:
    """Each line is a question, or a JSON object with one. JSON Lines has no blank records."""
    longest_line = _LINE_LENGTH_FACTOR * max_length
    in_json = source_name.removesuffix(".gz").endswith(".jsonl")
    for number, line in enumerate(iter(lambda: lines.readline(longest_line), ""), 1):
        if in_json and line.isspace():
            continue
        try:
            in_json = line.lstrip().startswith("{") and len(line) < longest_line and _is_json(line)
            question = _json_question(line) if in_json else {"text": line.rstrip("\r\n")}
            check_text(question["text"], max_length)
        except RelsurfError as error:
            raise RelsurfError(f"{source_name}, line {number}: {error}") from None
        yield question


def check_text(text: str, max_length: int) -> None:
    """Refuse what spaCy's tokenizer would."""
    if len(text) > max_length:
        raise RelsurfError(
            f"the text is over spaCy's limit of {max_length:,} characters. Put one question on "
            "each line."
        )
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise RelsurfError("the text is not valid Unicode. Save it as UTF-8.") from error


def _is_json(line: str) -> bool:
    """Whether a line that opens with a brace is meant as an object: "{laughs} who is" is not."""
    return line.lstrip()[1:].lstrip().startswith(('"', "}"))


def _json_question(line: str) -> Question:
    try:
        row = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise RelsurfError(f"this is not valid JSON ({error}). Put one object on a line.") from None
    if not isinstance(row.get("text"), str):
        raise RelsurfError('the object has no "text" string. Write {"text": "the question"}.')
    return {name: row[name] for name in ("id", "text") if name in row}


def _batches(questions: Iterable[Question], size: int, characters: int) -> Iterator[list[Question]]:
    """Batches are cut by length too, so that a file of long lines takes no more memory."""
    batch, length = [], 0
    for question in questions:
        batch.append(question)
        length += len(question["text"])
        if len(batch) >= size or length >= characters:
            yield batch
            batch, length = [], 0
    if batch:
        yield batch
