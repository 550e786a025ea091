"""Answers inside conversations and from speech: `python -m benchmarks.conversation DATA`.

DATA holds the `everyday` folder. The `speech` section needs piper-tts, transformers and torch.
"""

import argparse
import random
from collections import Counter
from functools import cache
from pathlib import Path

import spacy

from spacy_relsurf import Conversation, train
from spacy_relsurf.cli.train import DEFAULT_CACHE

from .hearing import transcripts
from .markdown import print_table
from .tables import SETS, Row, read, verdict


def questions(data: Path) -> list[Row]:
    return read(data / SETS["everyday"][0])


@cache
def pipeline(data: Path, name: str) -> spacy.Language:
    return train(sorted((data / "everyday" / "databases" / name).iterdir()))


def alone(options: argparse.Namespace) -> None:
    """Each question stands alone, and is asked after the others on its data, in a seeded order."""
    asked, talks, same = questions(options.data), {}, 0
    random.Random(0).shuffle(asked)
    for question in asked:
        nlp = pipeline(options.data, question["db"])
        docs = (
            talks.setdefault(question["db"], Conversation(nlp)).ask(question["text"]),
            nlp(question["text"]),
        )
        inside, outside = ((doc._.relsurf_status, doc._.relsurf_table) for doc in docs)
        same += inside == outside
    print(f"\nThe same status and table in a conversation: {same / len(asked):.1%} of {len(asked)}")


def speech(options: argparse.Namespace) -> None:
    asked = questions(options.data)[::3]
    options.cache.parent.mkdir(parents=True, exist_ok=True)
    heard = transcripts([question["text"] for question in asked], options.cache)
    counts = {name: Counter() for name in ("typed", "best transcript", "n-best list")}
    for question, texts in zip(asked, heard, strict=True):
        for count, text in zip(counts.values(), (question["text"], texts[0], texts), strict=True):
            found = Conversation(pipeline(options.data, question["db"])).ask(text)._
            if table := found.relsurf_table:
                count[verdict(question, table["rows"])] += 1
    typed = counts["typed"]["right"]
    rows = [[n, c["right"], c["wrong"], f"{c['right'] / typed:.0%}"] for n, c in counts.items()]
    print_table(f"{len(asked)} questions", ["", "right", "wrong", "right, over typed"], rows)


if __name__ == "__main__":
    sections = {section.__name__: section for section in (alone, speech)}
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=sections, action="append")
    parser.add_argument("--cache", type=Path, default=DEFAULT_CACHE / "transcripts.json")
    arguments = parser.parse_args()
    for name in arguments.only or sections:
        sections[name](arguments)
