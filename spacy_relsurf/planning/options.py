"""Running what the network and the rule search propose, and merging what comes to the same."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from ..detect.joint.reading import Reading
from ..graph.records import Dataset
from ..query import algebra as a
from ..query.errors import PlanError, TooCostlyError
from ..query.results import Cell, Result
from ..query.tree import columns_read, is_grouped, transform, walk
from .answer_strings import as_answers
from .candidates import Candidate, rounded
from .catalog import Catalog
from .detected import Detected, Placed
from .learned import Proposal, Proposals
from .literals import Literal
from .lookup import Fit
from .refusal import Refusal

# A less likely plan is run only while none has given an answer.
_WORTH_RUNNING, _MOST_RUNS = 0.08, 4
_SHOWN_TEXTS = 3
_IDENTIFYING = 0.8  # distinct names for each row

Search = Sequence[Candidate] | Refusal | None


@dataclass
class Option:
    """One answer, or one value that can't be used, and who proposed it."""

    outcome: Candidate | Refusal
    proposal: Proposal | None = None  # the network's likeliest
    mass: float = 0.0  # of all the network's proposals that give it
    searched: bool = False
    shown: Candidate | None = None  # the search's form of the same answer, where that is better

    @property
    def cells(self) -> frozenset[Cell]:
        return frozenset() if isinstance(self.outcome, Refusal) else self.outcome.cells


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
            _add_search(options, search, self.detected.profile.catalog.dataset)
        return options

    def _outcome(self, proposal: Proposal) -> Candidate | Refusal:
        plan, literals, catalog = proposal.outcome, proposal.literals, self.detected.profile.catalog
        if isinstance(plan, Refusal):
            return plan
        if unknown := tuple(x.texts[0] for x in literals if self._is_unknown(x, catalog)):
            listed = " or ".join(f"'{text}'" for text in unknown)
            return Refusal("unknown_name", f"The data has no {listed}.", unknown)
        shows_all = any(action.kind == "all" for action in proposal.spelt.actions)
        relations = self.detected.relations(transform(plan, _tests_alone) if shows_all else plan)
        if relations & self.detected.ruled_out(self.proposals.question, self.reading):
            raise PlanError("A synonym rule forbids this reading.")
        result = self.run(plan)
        notes = [self._note(x) for x in literals if Fit.EXACT < x.fit < Fit.UNKNOWN]
        several = (x for x in literals if len(x.texts) > 1 and x.item is not None)
        names = [x for x in several if x.fit > Fit.ALIAS and catalog.items[x.item or 0].is_label]
        return Candidate(
            plan,
            self.reading,
            result,
            as_answers(plan, result, catalog.dataset),
            relations,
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


def _tests_alone(part: object) -> object:
    """Whole records are shown, or looked for, without a question about each of their columns."""
    is_whole = isinstance(part, a.Select) and len(part.columns) > 1
    return replace(part, columns=()) if is_whole else part  # type: ignore[type-var]


def _identity(outcome: Candidate | Refusal) -> object:
    if isinstance(outcome, Refusal):
        return outcome.status, outcome.phrases
    rows = dict.fromkeys(frozenset(map(rounded, row)) for row in outcome.result.rows)
    return tuple(rows) if len(rows) > 1 and _is_sorted(outcome.plan) else frozenset(rows)


def _add_search(options: list[Option], found: Sequence[Candidate], dataset: Dataset) -> None:
    """Where the two agree the search has a say: it knows the roles, and tells namesakes apart."""
    first = found[0]
    namesakes = first.doubt and frozenset().union(*(each.cells for each in found))
    for option in options:
        if isinstance(own := option.outcome, Refusal) or option.proposal is None:
            continue
        if own.cells == first.cells:
            own = replace(own, relations=first.relations, names=first.names, reading=first.reading)
            is_same = len(own.answers) == len(first.answers) and not _is_sorted(own.plan)
            option.outcome = replace(own, answers=first.answers) if is_same else own
        elif own.cells == namesakes and not any(map(_is_total, walk(own.plan))):
            option.shown = first if _names_identify(own.plan, dataset) else None
        elif (
            first.lists_facts
            and option.proposal.spelt.actions[1].kind == "all"
            and len(own.result.rows) == 1
        ):
            option.shown = first
        else:
            continue
        option.searched = True
        return
    options.append(Option(first, searched=True))


def _names_identify(plan: a.Plan, dataset: Dataset) -> bool:
    """Where few names repeat, two rows of one name are two things, and not two facts about one."""
    labels = (home for home in columns_read(plan) if home[1] in dataset.table(home[0]).label)
    return all(
        len(dataset.cells[table][column].texts) >= int(_IDENTIFYING * dataset.table(table).size)
        for table, column in labels
    )


def _is_total(part: object) -> bool:
    return isinstance(part, a.Select) and is_grouped(part)


def _is_sorted(plan: a.Plan) -> bool:
    return isinstance(plan, a.Select) and bool(plan.order_by) and plan.limit != 1
