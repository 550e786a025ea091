"""A small world of books: a graph, and documents about it."""

import random

from spacy_relsurf.graph.read import read_graph
from spacy_relsurf.graph.sources.texts import Snippet

SCHEMA = [("published_by", "book", "publisher"), ("written_by", "book", "author")]
WRITTEN_BY = 1
PUBLISHER, AUTHOR = 1, 3  # ends

FACTS = [
    ("Salt and Ash", "written_by", "Oda Brenn"),
    ("Salt and Ash", "published_by", "Kestrel House"),
    ("It", "written_by", "Piet Lorvan"),
    ("Harrow (1990 novel)", "written_by", "Oda Brenn"),
    ("Harrow (2004 novel)", "written_by", "Piet Lorvan"),
    ("Harrow (2004 novel)", "published_by", "Brenn"),
]


def write_table(path, header, rows):
    path.write_text("".join("\t".join(row) + "\n" for row in [header, *rows]), encoding="utf-8")
    return path


def make_graph(folder, facts=FACTS, schema=SCHEMA):
    return read_graph(
        [write_table(folder / "graph.tsv", ("subject", "relation", "object"), facts)],
        write_table(folder / "schema.tsv", ("relation", "subject_type", "object_type"), schema),
    )


def make_snippets(count):
    """Each has a word of its own, so that no two shards are alike."""
    patterns = [
        "Salt and Ash is a story written by Oda Brenn in {} days.",
        "Kestrel House printed Salt and Ash {} times.",
        "The weather was fine for {} days.",
    ]
    choose = random.Random(0).choice
    return [Snippet(choose(patterns).format(number)) for number in range(count)]
