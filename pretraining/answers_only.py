"""Examples from WikiTableQuestions, which has answers but no plans.

The network proposes plans, and its likeliest one that gives the answer becomes the target.
"""

from collections.abc import Iterator
from datetime import date
from pathlib import Path

from spacy_relsurf.errors import RelsurfError
from spacy_relsurf.lang.encoder import Encoder
from spacy_relsurf.planning.catalog import Catalog
from spacy_relsurf.planning.learned import Planner, Proposals
from spacy_relsurf.planning.lookup import Fit
from spacy_relsurf.planning.refusal import Refusal
from spacy_relsurf.planning.stages import alone
from spacy_relsurf.planning.words import Question
from spacy_relsurf.query.engine import Engine

from .examples import MAX_WORDS, Example, ExampleMaker
from .public_data import is_held_out, single_tables
from .verdicts import is_right

# A small number, or yes or no, is too often hit by chance by an unlikely plan.
_LEAST, _LEAST_IF_GUESSABLE = 0.004, 0.06


def wtq(data: Path, encoder: Encoder) -> Iterator[tuple[str, Example]]:
    for database, dataset, rows in single_tables(data / "wtq"):
        if is_held_out(database):
            continue
        maker, engine = ExampleMaker(Catalog(dataset), encoder), Engine(dataset)
        planner = Planner(maker.profile, encoder, "en")
        for row in rows:
            question = Question(row["text"])
            if row.get("rows") and len(question.words) <= MAX_WORDS:
                proposals = alone(planner.propose(question, date.today()))
                assert proposals
                for example in _first_right(proposals, row["rows"], engine, maker):
                    yield "wtq", example


def _first_right(
    proposals: Proposals, answer: list[list[str]], engine: Engine, maker: ExampleMaker
) -> list[Example]:
    is_guessable = str(answer[0][0]).lower() in ("0", "1", "2", "3", "4", "5", "yes", "no")
    for proposal in proposals.listed:
        if proposal.probability < (_LEAST_IF_GUESSABLE if is_guessable else _LEAST):
            break
        plan = proposal.outcome
        if isinstance(plan, Refusal) or any(x.fit == Fit.UNKNOWN for x in proposal.literals):
            continue
        try:
            result = engine.run(plan, timeout=1)
            if len(result.columns) == 1 and (
                is_right(answer, result.rows) or is_right(answer, result.texts)
            ):
                actions = list(proposal.spelt.actions)
                return [maker.example(proposals.question, proposals.features, actions)]
        except (RelsurfError, ValueError):
            continue
    return []
