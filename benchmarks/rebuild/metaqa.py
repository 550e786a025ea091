"""MetaQA's graph, and its plain questions of one and two hops, without the brackets at names."""

import random
from pathlib import Path

from .files import Row, find, read_lines, write_graph, write_lines, write_rows

# A question's type, such as actor_to_movie_to_year, names the other end of each relation.
_RELATIONS = {
    "actor": "starred_actors",
    "director": "directed_by",
    "genre": "has_genre",
    "imdbrating": "has_imdb_rating",
    "imdbvotes": "has_imdb_votes",
    "language": "in_language",
    "tag": "has_tags",
    "writer": "written_by",
    "year": "release_year",
}
_LOG = 10_000


def metaqa(raw: Path, data: Path) -> None:
    facts, folder = find(raw / "metaqa", "kb.txt"), data / "metaqa"
    schema = [(relation, "movie", end) for end, relation in _RELATIONS.items()]
    write_graph(folder, (line.split("|", 2) for line in read_lines(facts)), schema)
    log = []
    for hops in (1, 2):
        home = find(facts.parent, f"{hops}-hop")
        log += [text for text, _ in _questions(home, "train")]
        write_rows(folder / f"test-{hops}hop.jsonl.gz", _labelled(home, "test"))
    write_lines(folder / "questions.txt", random.Random(0).sample(log, min(_LOG, len(log))))


def _questions(home: Path, split: str) -> list[tuple[str, list[str]]]:
    lines = (line.split("\t") for line in read_lines(find(home, f"vanilla/qa_{split}.txt")))
    return [(text.replace("[", "").replace("]", ""), answers.split("|")) for text, answers in lines]


def _labelled(home: Path, split: str) -> list[Row]:
    rows, types = [], read_lines(find(home, f"qa_{split}_qtype.txt"))
    for (text, answers), path in zip(_questions(home, split), types, strict=True):
        ends = {end.removesuffix("s") for end in path.split("_to_")} - {"movie"}
        relations = sorted(_RELATIONS[end] for end in ends)
        rows.append({"text": text, "relations": relations, "answers": answers})
    return rows
