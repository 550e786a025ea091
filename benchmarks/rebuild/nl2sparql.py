"""The movie questions. This edition has no SPARQL, so relations come from its tags and intents."""

import random
from itertools import groupby
from pathlib import Path

from spacy.tokens import Doc
from spacy.training import biluo_tags_to_offsets, iob_to_biluo
from spacy.vocab import Vocab

from .files import Row, find, read_lines, write_lines, write_rows

# The labels of each concept tag. Any other tag of the form `type.name` is its own label.
_TAGS = {
    "actor.name": ["actor.name", "movie.starring"],
    "actor.nationality": ["person.nationality"],
    "actor.type": ["person.profession"],
    "award.category": ["movie.award"],
    "award.ceremony": ["movie.award"],
    "character.name": ["character.name", "movie.character"],
    "country.name": ["country.name", "movie.country"],
    "director.name": ["director.name", "movie.directed_by"],
    "director.nationality": ["person.nationality"],
    "movie.description": ["movie.synopsis"],
    "movie.gross_revenue": ["movie.revenue"],
    "producer.name": ["producer.name", "movie.produced_by"],
    "rating.name": ["rating.name", "movie.rating"],
}
# The label of each intent. The others, such as `movie` and `other`, name no relation.
_INTENTS = {
    "actor": "movie.starring",
    "award_category": "movie.award",
    "award_ceremony": "movie.award",
    "birth_date": "person.birth_date",
    "composer": "movie.music_by",
    "date": "movie.release_date",
    "description": "movie.synopsis",
    "director": "movie.directed_by",
    "producer": "movie.produced_by",
    "subjects": "movie.subject",
    "writer": "movie.written_by",
} | {
    name: f"movie.{name}"
    for name in (
        *("award", "budget", "character", "country", "genre", "language", "media", "picture"),
        *("rating", "release_date", "revenue", "review", "runtime", "star_rating", "synopsis"),
        *("theater", "trailer"),
    )
}
_DEV = 1000


def nl2sparql(raw: Path, data: Path) -> None:
    folder = data / "movies"
    train, test = (_labelled(raw / "nl2sparql", split) for split in ("train", "test"))
    chosen = random.Random(0).sample(range(len(train)), min(_DEV, len(train)))
    write_lines(folder / "questions.txt", (row["text"] for row in train))
    write_rows(folder / "dev.jsonl", [train[place] for place in sorted(chosen)])
    write_rows(folder / "test.jsonl", test)


def _labelled(home: Path, split: str) -> list[Row]:
    intents = find(home, f"NL2SparQL4NLU.{split}.utterance.labels.txt")
    lines = map(str.split, read_lines(find(intents.parent, f"NL2SparQL4NLU.{split}.conll.txt")))
    sentences = [list(tagged) for is_word, tagged in groupby(lines, bool) if is_word]
    return [_row(*pair) for pair in zip(sentences, read_lines(intents), strict=True)]


def _row(tagged: list[list[str]], intents: str) -> Row:
    words, tags = zip(*tagged, strict=True)
    doc = Doc(Vocab(), words=list(words))
    # A few tags, such as ORG, are left from an entity tagger and name nothing in the schema.
    spans = [s for s in biluo_tags_to_offsets(doc, iob_to_biluo(tags)) if "." in s[2]]
    asked = {name.removesuffix("_name").removesuffix("_count") for name in intents.split()}
    labels = {_INTENTS[name] for name in asked & _INTENTS.keys()}
    labels.update(label for *_, tag in spans for label in _TAGS.get(tag, [tag]))
    entities = [{"start": start, "end": end, "type": tag} for start, end, tag in spans]
    return {"text": " ".join(words), "relations": sorted(labels), "entities": entities}
