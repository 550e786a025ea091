"""The generator of training questions."""

import re
from random import Random

import pytest

from pretraining.domains import FOLDER, ColumnSpec, Domain, TableSpec, mistakes, read_domains
from pretraining.generation import generate
from spacy_relsurf.planning.grammar import KEYWORDS

BARE = Domain(
    "bare",
    [
        TableSpec(
            "table",
            columns=[
                ColumnSpec("Home team", "text", ["Ashby", "Brill Rovers"]),
                ColumnSpec("Area (km2)", "number"),
                ColumnSpec("order", "text"),
            ],
        )
    ],
)


@pytest.fixture(scope="module")
def generated():
    rng = Random(0)
    domains = [d for path in sorted(FOLDER.glob("lexical-*.txt")) for d in read_domains(path)]
    return [(d, [generate(d, rng) for _ in range(100)]) for d in [*domains, BARE]]


def test_every_plan_fits_its_question_and_its_domain(generated):
    assert [found for domain, made in generated for found in mistakes(domain, made)] == []


def test_no_markup_is_left_in_a_question(generated):
    texts = [text for _, made in generated for dialogue in made for text, _ in dialogue]
    assert [text for text in texts if not text or re.search("[⟦⟧¦~§{}|\x1f]", text)] == []


def test_the_plans_use_the_notation_nearly_whole(generated):
    plans = (plan for _, made in generated for dialogue in made for _, plan in dialogue)
    unused = {"union", "lacks", "fresh", "follow"}  # the last two are added in training
    assert set(KEYWORDS) - {token for plan in plans for token in plan.split()} == unused


def test_a_seed_gives_the_same_dialogues():
    first, second = Random(3), Random(3)
    assert all(generate(BARE, first) == generate(BARE, second) for _ in range(200))
