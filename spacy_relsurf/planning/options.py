"""Running what the network and the rule search propose, and merging what comes to the same."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from ..detect.joint.reading import Reading
from ..query import algebra as a
from ..query.errors import PlanError, TooCostlyError
from ..query.results import Result
from ..query.tree import first_select, is_grouped, walk
from .candidates import Candidate
from .catalog import Catalog
from .detected import Detected, Placed
from .learned import Proposal, Proposals
from .literals import Literal
from .lookup import Fit
from .refusal import Refusal

# A less likely plan is run only while none has given an answer.
_WORTH_RUNNING, _MOST_RUNS = 0.04, 5
_SHOWN_TEXTS = 3

Search = Sequence[Candidate] | Refusal | None


@dataclass
class Option:
    """One answer, or one value that can't be used, and who proposed it."""

    outcome: Candidate | Refusal
    proposal: Proposal | None = None  # the network's likeliest
    mass: float = 0.0  # of all the network's proposals that give it
    searched: bool = False

    @property
    def cells(self) -> frozenset[str]:
        return frozenset() if isinstance(self.outcome, Refusal) else _cells(self.outcome)


@dataclass
class Trial:
    """One question's proposals, put to the data."""

    proposals: Proposals
    reading: Reading
    placed: Sequence[Placed]
    detected: Detected
    run: Callable[[a.Plan], Result]

    def options(self, search: Search) -> list[Option]:
        """The network's come first, likeliest first."""
        merged: dict[object, Option] = {}
        for proposal in self.proposals.listed[:_MOST_RUNS]:
            if proposal.probability < _WORTH_RUNNING and any(o.cells for o in merged.values()):
                break
            try:
                outcome = self._outcome(proposal)
            except PlanError:
                continue
            except TooCostlyError:
                if not merged:
                    raise
                break
            merged.setdefault(
                _identity(outcome), Option(outcome, proposal)
            ).mass += proposal.probability
        options = sorted(merged.values(), key=lambda option: -option.mass)
        if isinstance(search, Sequence):
            _add_search(options, search)
        return options

    def _outcome(self, proposal: Proposal) -> Candidate | Refusal:
        plan, literals, catalog = proposal.outcome, proposal.literals, self.detected.profile.catalog
        if isinstance(plan, Refusal):
            return plan
        if unknown := tuple(x.texts[0] for x in literals if self._is_unknown(x, catalog)):
            listed = " or ".join(f"'{text}'" for text in unknown)
            return Refusal("unknown_name", f"The data has no {listed}.", unknown)
        result = self.run(plan)
        notes = [self._note(x) for x in literals if Fit.EXACT < x.fit < Fit.UNKNOWN]
        several = (x for x in literals if len(x.texts) > 1 and x.item is not None)
        names = [x for x in several if x.fit > Fit.ALIAS and catalog.items[x.item or 0].is_label]
        return Candidate(
            plan,
            self.reading,
            result,
            as_answers(plan, result, catalog),
            self.detected.relations(plan),
            self.detected.roles(self.placed, literals),
            tuple(filter(None, notes)),
            f"The name fits {len(names[0].texts):,}, and all are answered for." if names else "",
        )

    def _is_unknown(self, literal: Literal, catalog: Catalog) -> bool:
        if literal.fit != Fit.UNKNOWN or literal.item is None:
            return False
        if not catalog.dataset.server:
            return True
        field = a.Field(*catalog.items[literal.item].home)  # only a sample of its rows is at hand
        holders = a.Select(
            (a.Source(field.source),), (field,), a.Match(field, literal.texts[0], "whole")
        )
        return self.run(a.Exists(holders)).rows == [["no"]]

    def _note(self, literal: Literal) -> str:
        said, texts = self.proposals.question.text(*literal.words), literal.texts
        more = f" and {len(texts) - _SHOWN_TEXTS:,} more" * (len(texts) > _SHOWN_TEXTS)
        return f"Read '{said}' as {', '.join(texts[:_SHOWN_TEXTS])}{more}."


def as_answers(plan: a.Plan, result: Result, catalog: Catalog) -> list[str]:
    """The cells of one row or one column; else a string for each row. A full name is one."""
    select = first_select(plan) if isinstance(plan, a.Query) else None
    if select is None:
        return result.texts[0]
    tables = {s.name: s.table for s in select.sources if isinstance(s.table, str)}

    def whose_name(position: int) -> object:
        field = select.columns[position]
        is_plain = isinstance(field, a.Field) and field.source in tables
        if is_plain and field.column in catalog.dataset.table(tables[field.source]).label:  # type: ignore[union-attr]
            return field.source  # type: ignore[union-attr]
        return position

    groups = [list(group) for _, group in groupby(range(len(select.columns)), whose_name)]
    rows = [[" ".join(filter(None, (row[i] for i in g))) for g in groups] for row in result.texts]
    texts = rows[0] if len(rows) == 1 else [", ".join(filter(None, row)) for row in rows]
    return list(dict.fromkeys(filter(None, texts)))


def _cells(candidate: Candidate) -> frozenset[str]:
    return frozenset(text for row in candidate.result.texts for text in row if text)


def _identity(outcome: Candidate | Refusal) -> object:
    if isinstance(outcome, Refusal):
        return outcome.status, outcome.phrases
    rows = dict.fromkeys(frozenset(row) for row in outcome.result.texts)
    is_sorted = isinstance(outcome.plan, a.Select) and outcome.plan.order_by
    return (
        tuple(rows) if is_sorted and len(rows) > 1 and not outcome.plan.limit else frozenset(rows)
    )  # type: ignore[union-attr]


def _add_search(options: list[Option], found: Sequence[Candidate]) -> None:
    """Where the two agree the search speaks, since it knows the roles and tells namesakes apart."""
    first = found[0]
    namesakes = frozenset().union(*map(_cells, found)) if first.doubt else None
    for option in options:
        if isinstance(own := option.outcome, Refusal):
            continue
        if option.cells == _cells(first):
            option.searched = True
            option.outcome = replace(
                own, relations=first.relations, names=first.names, reading=first.reading
            )
            if not _is_ranked(own.plan) and own.answers and set(own.answers) == set(first.answers):
                option.outcome = replace(option.outcome, answers=first.answers)
            return
        if option.cells == namesakes and not any(map(_is_total, walk(own.plan))):
            option.searched, option.outcome = True, first
            return
    options.append(Option(first, searched=True))


def _is_ranked(plan: a.Plan) -> bool:
    return isinstance(plan, a.Select) and bool(plan.order_by)


def _is_total(part: object) -> bool:
    return isinstance(part, a.Select) and is_grouped(part)
