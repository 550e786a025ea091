"""Training examples from the model-written domains: their own questions, and generated ones."""

import re
from collections.abc import Iterator
from random import Random

import numpy as np

from spacy_relsurf.lang.encoder import Encoder
from spacy_relsurf.lang.normalize import name_words
from spacy_relsurf.planning.catalog import Catalog
from spacy_relsurf.planning.words import Question, stem

from .domains import FOLDER, Dialogue, Domain, read_domains
from .examples import Example, ExampleMaker
from .generation import generate
from .notation import Notation, NotationError
from .public_data import is_held_out, skipped

# What a lone table is often called after its file.
_FILE_NAMES = ("table", "data", "export", "sheet 1", "report", "list", "raw data", "final v 2")
_FRESH_SHARE, _QUALIFIED_SHARE = 0.08, 0.07
_PRONOUN = re.compile(r"\b(?:he|him|his|she|her|it|its|they|them|their|those|these)\b")
_QUALIFIERS = FOLDER.with_name("qualifiers.txt").read_text("utf-8").split()


def all_domains() -> list[Domain]:
    return [domain for path in sorted(FOLDER.glob("*.txt")) for domain in read_domains(path)]


def restyled(domain: Domain, rng: Random, share: float) -> Catalog:
    """The domain under other names, so that questions don't always echo the headers."""
    readable = {}
    for table in domain.tables:
        taken = {" ".join(name_words(column.header)) for column in table.columns}
        if table.nouns and rng.random() < share / 2:
            readable[table.name] = rng.choice(table.nouns)
        if len(domain.tables) == 1 and rng.random() < share / 2:
            readable[table.name] = rng.choice([*_FILE_NAMES, domain.name])
        for column in table.columns:
            free = [other for other in column.others if other not in taken]
            if free and rng.random() < share:
                taken.add(other := rng.choice(free))
                readable[f"{table.name}.{column.header}"] = other
    return Catalog(domain.dataset(rng), readable)


def written(encoder: Encoder, rng: Random) -> Iterator[tuple[str, Example]]:
    for domain in all_domains():
        suffix = "-held-out" * is_held_out(domain.name)
        for share in (0, 0.4, 0.7)[: 1 if suffix else 3] if domain.dialogues else ():
            maker = ExampleMaker(restyled(domain, rng, share), encoder)
            for name, example in _examples(
                maker, with_qualified(domain, domain.dialogues, encoder, rng), rng
            ):
                yield (name or "written") + suffix, example


def generated(
    encoder: Encoder, rng: Random, dialogues: int = 90, least_turns: int = 1
) -> Iterator[tuple[str, Example]]:
    for domain in all_domains():
        if is_held_out(domain.name):
            continue
        is_annotated = any(column.notes for table in domain.tables for column in table.columns)
        for _ in range(1 + 2 * is_annotated):
            maker = ExampleMaker(restyled(domain, rng, rng.choice((0, 0.2, 0.5))), encoder)
            made = [generate(domain, rng) for _ in range(dialogues)]
            made = [dialogue for dialogue in made if len(dialogue) >= least_turns]
            for name, example in _examples(maker, with_qualified(domain, made, encoder, rng), rng):
                yield name or "generated", example


def with_qualified(
    domain: Domain, dialogues: list[Dialogue], encoder: Encoder, rng: Random
) -> list[Dialogue]:
    """With a few more, which add a condition that no column can test and so must be declined."""
    nouns = {stem(w) for t in domain.tables for n in (t.name, *t.nouns) for w in name_words(n)[-1:]}
    columns = [column for table in domain.tables for column in table.columns]
    known = {
        w for c in columns for text in (c.header, *c.others, *c.values) for w in name_words(text)
    }
    vectors = np.stack([encoder.word_vector(word) for word in sorted(known) if word.isalpha()])
    added = []
    for (text, plan), *_ in rng.sample(dialogues, round(_QUALIFIED_SHARE * len(dialogues))):
        words, qualifier = text.split(), rng.choice(_QUALIFIERS)
        places = [
            i
            for i, w in enumerate(words)
            if stem(w.lower()) in nouns and w not in plan.split('"')[1::2]
        ]
        if (
            places
            and "decline" not in plan
            and (vectors @ encoder.word_vector(qualifier)).max() < 0.55
        ):
            place = rng.choice(places)
            is_after = words[place].endswith("s") and rng.random() < 0.2
            words.insert(place + is_after, "that are " * is_after + qualifier)
            added.append([(" ".join(words), f'decline missing "{qualifier}"')])
    return dialogues + added


def _examples(
    maker: ExampleMaker, dialogues: list[Dialogue], rng: Random
) -> Iterator[tuple[str, Example]]:
    notation = Notation(maker.catalog)
    for dialogue in dialogues:
        texts = [text for text, _ in dialogue]
        try:
            for turn, (text, plan) in enumerate(dialogue):
                question = Question(_retyped(text, rng), texts[:turn])
                actions = notation.read(plan, question)
                example = maker.example(question, maker.features(question), actions)
                yield "follow-up" if turn else "", example
                if turn and (orphan := _without_its_turns(text, plan)) and rng.random() < 0.3:
                    question = Question(text)
                    actions = notation.read(orphan, question)
                    yield "follow-up", maker.example(question, maker.features(question), actions)
            if rng.random() < _FRESH_SHARE and (other := rng.choice(dialogues)) is not dialogue:
                question = Question(texts[0], [text for text, _ in other][: rng.randint(1, 3)])
                yield "fresh", maker.example(question, maker.features(question), [])
        except NotationError as error:
            skipped[str(error)[-28:]] += 1


def _without_its_turns(text: str, plan: str) -> str:
    """The plan of a follow-up that is asked alone, if a pronoun then stands for nothing."""
    pronoun = _PRONOUN.search(text)
    leans = any(value.lower() not in text.lower() for value in plan.split('"')[1::2])
    return f'decline missing "{pronoun[0]}"' if pronoun and leans else ""


def _retyped(text: str, rng: Random) -> str:
    """Capitals and a question mark must not be what tells one source's habits from another's."""
    if rng.random() < 0.15:
        return text[0].upper() + text[1:] + "?" * (text[-1].isalnum() and rng.random() < 0.6)
    return text
