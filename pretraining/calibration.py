"""Fitting the confidence model, on whole pipelines over databases that the network never saw."""

import csv
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
import torch
from spacy.language import Language

from spacy_relsurf.errors import RelsurfError
from spacy_relsurf.lang.encoder import Encoder
from spacy_relsurf.planning.features import encode, extract
from spacy_relsurf.planning.lookup import Fit
from spacy_relsurf.planning.options import Option
from spacy_relsurf.planning.refusal import Refusal
from spacy_relsurf.planning.signs import SIGNS
from spacy_relsurf.planning.stages import alone
from spacy_relsurf.planning.words import Question
from spacy_relsurf.training import train

from .domains import Domain
from .generation import generate
from .invented_data import all_domains, with_qualified
from .materials import TODAY, is_graph, write_domain
from .notation import Notation, NotationError
from .public_data import by_database, is_held_out, read_lines
from .verdicts import is_right

Judge = Callable[[Option], bool]
_SINGLE_TABLES = {"wikisql": 120, "wtq": 40}
# Random rows leave far more questions with no answer than real ones do.
_EMPTY_SHARE = 0.3
# In log-odds, set on dev: strangers' data is further from training than held-out data is.
_CAUTION = 0.5
_HIDDEN, _MEMBERS, _DECAY = 8, 5, 4.0


class Case(NamedTuple):
    source: str
    text: str
    signs: np.ndarray
    right: list[bool]  # for each option


def cases(data: Path, rng: Random) -> Iterator[Case]:
    domains = all_domains()
    strays = [dialogue[0][0] for domain in domains for dialogue in domain.dialogues]
    for domain in domains:
        if is_held_out(domain.name):
            yield from _invented(domain, strays, rng)
    folder = data / "spider"
    plain, reworded = (by_database(folder / f"{name}.jsonl.gz") for name in ("train", "syn-train"))
    for database in filter(is_held_out, plain):
        rows = plain[database] + [row for row in reworded[database] if row["changed"]]
        yield from _public("spider", folder / "databases" / f"{database}.sqlite", rows)
    for name, count in _SINGLE_TABLES.items():
        questions = by_database(data / name / "train.jsonl.gz")
        tables = read_lines(data / name / "train.tables.jsonl.gz")
        tables = [table for table in tables if is_held_out(table["db"])]
        for table in sorted(tables, key=lambda table: -len(questions[table["db"]]))[:count]:
            with TemporaryDirectory() as scratch:
                with (path := Path(scratch, "table.csv")).open(
                    "w", encoding="utf-8", newline=""
                ) as file:
                    csv.writer(file).writerows([table["header"], *table["rows"]])
                yield from _public(name, path, questions[table["db"]])


def _public(source: str, path: Path, rows: list[dict]) -> Iterator[Case]:
    try:
        nlp = train([path])
    except RelsurfError:
        return
    for row in rows:
        if row.get("rows"):
            fair = [row["rows"], *row.get("also", [])]
            yield from _case(source, nlp, [row["text"]], partial(_gives, fair, row.get("ordered")))


def _invented(domain: Domain, strays: list[str], rng: Random) -> Iterator[Case]:
    with TemporaryDirectory() as scratch:
        settings: Any = write_domain(domain, Path(scratch), rng)
        try:
            nlp = train(**settings)
        except RelsurfError:
            return
    kind = "graph" if is_graph(domain) else "tables"
    made = [generate(domain, rng) for _ in range(50 if kind == "graph" else 10)]
    for source, dialogues in ((f"written {kind}", domain.dialogues), (f"generated {kind}", made)):
        for dialogue in with_qualified(domain, dialogues, Encoder.fetch(), rng):
            for turn, (_, plan) in enumerate(dialogue):
                texts = [text for text, _ in dialogue[: turn + 1]]
                if judge := _judge(nlp, texts, plan, rng):
                    yield from _case(source, nlp, texts, judge)
    for text in rng.sample(strays, 4):
        yield from _case("stray", nlp, [text], _is_unknown_name)


def _judge(nlp: Language, texts: list[str], plan: str, rng: Random) -> Judge | None:
    """None where the gold plan doesn't fit the data as it was read, or says too little."""
    if plan.startswith("decline"):
        return lambda option: False
    component: Any = nlp.get_pipe("relsurf_answer")
    planner, question = component.answerer.planner, Question(texts[-1], texts[:-1])
    try:
        actions = Notation(planner.catalog).read(plan, question)
        matches = extract(
            question, planner.profile, encode(question, planner.encoder), planner.spelling
        ).matches
        gold, literals = planner.assemble(actions, question, matches, TODAY)
        if isinstance(gold, Refusal):
            return None
        if unknown := [x.texts[0] for x in literals if x.fit == Fit.UNKNOWN]:
            # A demonym or a nickname is known to the pipeline, though not to this lookup.
            is_known = any(component.index.find(text.split(), aliases=True) for text in unknown)
            return None if is_known else _is_unknown_name
        rows = component.backend.run(gold).rows
    except (NotationError, RelsurfError):
        return None
    if rows in ([], [[0]]):
        return partial(_spells, actions) if rng.random() < _EMPTY_SHARE else None
    return partial(_gives, [rows], " order " in plan and " limit " not in plan)


def _gives(fair: list[Any], ordered: bool | None, option: Option) -> bool:
    if isinstance(option.outcome, Refusal):
        return False
    result = option.outcome.result
    shown = (result.rows, result.texts)
    return any(is_right(rows, given, ordered=bool(ordered)) for rows in fair for given in shown)


def _spells(actions: list, option: Option) -> bool:
    if option.proposal is None or isinstance(option.outcome, Refusal):
        return False
    gold, spelt = (
        {a for a in each if a.kind != "WORD"} for each in (actions, option.proposal.spelt.actions)
    )
    return gold == spelt


def _is_unknown_name(option: Option) -> bool:
    return isinstance(option.outcome, Refusal) and option.outcome.status == "unknown_name"


def _case(source: str, nlp: Language, texts: list[str], judge: Judge) -> Iterator[Case]:
    component: Any = nlp.get_pipe("relsurf_answer")
    doc, component.today = nlp.make_doc(texts[-1]), TODAY
    doc._.relsurf_earlier = texts[:-1]
    try:
        weighed = alone(component.answerer.weigh(component.asked(doc), component.run))
    except RelsurfError:
        return
    if weighed.options:
        yield Case(source, texts[-1], weighed.signs, list(map(judge, weighed.options)))


def fit_confidence(found: list[Case]) -> dict[str, np.ndarray]:
    """The mean, in log-odds, of a few small models with a penalty on their weights."""
    signs = np.concatenate([case.signs for case in found])
    right = torch.tensor([verdict for case in found for verdict in case.right], dtype=torch.float32)
    mean, spread = signs.mean(0), np.maximum(signs.std(0), 0.25)
    x = torch.from_numpy((signs - mean) / spread)
    members = [_fit_member(x, right, seed) for seed in range(_MEMBERS)]
    inner, inner_bias, outer, direct, bias = zip(*members, strict=True)
    searched = (signs[:, SIGNS.index("searched")] > 0) & (
        signs[:, SIGNS.index("search unsure")] == 0
    )
    return {
        "mean": mean,
        "spread": spread,
        "inner": np.hstack(inner),
        "inner_bias": np.hstack(inner_bias),
        "outer": np.hstack(outer) / _MEMBERS,
        "direct": np.mean(direct, 0),
        "bias": np.mean(bias) - _CAUTION,
        "search_precision": right.numpy()[searched].mean(),
    }


def _fit_member(x: torch.Tensor, right: torch.Tensor, seed: int) -> list[np.ndarray]:
    torch.manual_seed(seed)
    shapes = (x.shape[1], _HIDDEN), (_HIDDEN,), (_HIDDEN,), (x.shape[1],), ()
    weights = [(0.2 * torch.randn(shape)).requires_grad_() for shape in shapes]
    inner, inner_bias, outer, direct, bias = weights
    optimizer = torch.optim.LBFGS(weights, max_iter=200, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        log_odds = x @ direct + torch.tanh(x @ inner + inner_bias) @ outer + bias
        total = torch.nn.functional.binary_cross_entropy_with_logits(
            log_odds, right, reduction="sum"
        )
        total = total + _DECAY * sum(part.square().sum() for part in (inner, outer, direct))
        total.backward()
        return total

    optimizer.step(loss)
    return [part.detach().numpy() for part in weights]
