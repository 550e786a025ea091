"""How much a long-running process grows over distinct questions, beside a blank pipeline.

python benchmarks/server_memory.py DIR [--count N]
"""

import argparse
import random
import string
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import psutil
import spacy

from spacy_relsurf.folders import find_enricher, load_pipeline

WARM_UP = 2_000


def distinct_questions(folder: str, count: int) -> list[str]:
    """Each asks for a relation of one of the graph's entities, and has a word never seen before."""
    graph, choice = find_enricher(load_pipeline(folder)).graph, random.Random(0)
    questions = []
    for _ in range(count):
        subject, relation, _ = graph.triples[choice.randrange(len(graph.triples))]
        asked = graph.schema.relations[relation].name.replace("_", " ")
        word = "".join(choice.choices(string.ascii_lowercase, k=9))
        questions.append(f"what is the {asked} of {graph.names[subject].lower()} {word}")
    return questions


def growth_in_mb(folder: str | None, questions: list[str]) -> float:
    nlp = load_pipeline(folder) if folder else spacy.blank("en")
    for question in questions[:WARM_UP]:
        nlp(question)
    before = psutil.Process().memory_info().rss
    for question in questions[WARM_UP:]:
        nlp(question)
    return (psutil.Process().memory_info().rss - before) / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--count", type=int, default=200_000)
    arguments = parser.parse_args()
    questions = distinct_questions(arguments.folder, WARM_UP + arguments.count)
    for name, folder in [("blank", None), ("trained", arguments.folder)]:
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            print(f"{name}: +{pool.submit(growth_in_mb, folder, questions).result():.1f} MB")


if __name__ == "__main__":
    main()
