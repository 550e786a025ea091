"""Lists, containers and structured values: nodes that only hold a property's real objects."""

import re
from collections import defaultdict
from collections.abc import Iterable

import polars as pl

from ...origin import OBJECT_SLOT, SUBJECT_SLOT, Spelling
from .syntax import COLUMNS, IS_LITERAL, RDF, RDFS, TYPE, bracketed

VALUE, MEMBER = RDF + "value", RDFS + "member"

_NIL = RDF + "nil"
_NUMBERED = rf"^{re.escape(RDF)}_\d+$"
_HOLDER_TYPES = [RDF + name for name in ("Seq", "Bag", "Alt", "List")]


def unwrap(rows: pl.DataFrame, spellings: dict[str, Spelling]) -> pl.DataFrame:
    """A fact for each member, in place of the fact about its holder.

    A holder of which more is said, such as a name or a unit, stays an entity with its members.
    """
    predicate = pl.col("predicate")
    is_step = predicate.is_in([RDF + "first", RDF + "rest", VALUE, MEMBER])
    is_step |= predicate.str.contains(_NUMBERED)
    is_marked = (predicate == TYPE) & pl.col("object").is_in(_HOLDER_TYPES)
    held: dict[str, list[tuple]] = {key: [] for key in [_NIL, *rows.filter(is_marked)["subject"]]}
    for subject, *step in rows.filter(is_step).rows():
        held.setdefault(subject, []).append(tuple(step))
    is_holder = pl.col("subject").is_in(list(held))
    entities = set(rows.filter(is_holder, ~is_step, predicate != TYPE)["subject"])
    refers = ~IS_LITERAL & pl.col("object").is_in(list(held)) & ~is_step & (predicate != TYPE)
    references: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for subject, name, holder in (
        rows.filter(refers).select("subject", "predicate", "object").rows()
    ):
        references[name].append((subject, holder))

    members: list[tuple] = []
    opened: dict[str, set[str]] = {}  # by predicate
    steps: set[str] = set()
    for name, pairs in references.items():
        # A path can't stop at some nodes, so a predicate opens all holders of a kind or none.
        for closed in ((), (VALUE,)):
            walk = _Walk(held, closed)
            found = [(s, name, *member) for s, holder in pairs for member in walk.members(holder)]
            if entities.isdisjoint(walk.seen):
                members += found
                opened[name], steps = walk.seen, steps | walk.steps
                if walk.seen:
                    spellings[name] = _through(name, walk.steps, spellings.get(name, Spelling()))
                break
    closed_holders = (
        h for name, pairs in references.items() for _, h in pairs if h not in opened.get(name, ())
    )
    kept = _Walk(held, ())
    for holder in [*entities, *closed_holders]:
        kept.members(holder)
    gone = set().union(*opened.values()) - kept.seen
    is_opened = refers & predicate.is_in(list(opened))
    rest = rows.filter(~is_opened, ~pl.col("subject").is_in(list(gone)))
    rest = _with_members(rest, [name for name, seen in opened.items() if seen], steps, spellings)
    return pl.concat([rest, pl.DataFrame(members, COLUMNS, orient="row")])


class _Walk:
    """Finds members to any depth, and notes the holders and steps on the way."""

    def __init__(self, held: dict[str, list[tuple]], closed: tuple[str, ...]) -> None:
        self.held, self.closed = held, closed
        self.seen: set[str] = set()
        self.steps: set[str] = set()

    def members(self, holder: str) -> list[tuple]:
        found, pending, seen = [], [(holder, None, None)], set()
        while pending:
            key, lang, _ = term = pending.pop()
            steps = self.held.get(key) if lang is None else None
            if steps is None or any(step[0] in self.closed for step in steps):
                found.append(term)
            elif key not in seen:
                seen.add(key)
                self.steps.update(step[0] for step in steps)
                pending += [step[1:] for step in steps]
        self.seen |= seen
        return found


def _through(name: str, steps: set[str], spelling: Spelling) -> Spelling:
    kinds = _listed(_HOLDER_TYPES, ", ")
    tests = [
        f"!sameTerm({OBJECT_SLOT}, <{_NIL}>)",
        f"NOT EXISTS {{ {OBJECT_SLOT} a ?__kind FILTER(?__kind IN ({kinds})) }}",
    ]
    if steps:
        spelling.path = f"{bracketed(name)}/({_listed(steps)})*"
        tests.append(f"NOT EXISTS {{ {OBJECT_SLOT} {_listed(steps)} ?__member }}")
    spelling.tests += tests
    return spelling


def _with_members(
    rows: pl.DataFrame, opening: list[str], steps: set[str], spellings: dict[str, Spelling]
) -> pl.DataFrame:
    """For the containers that stay, one predicate in place of rdf:_1, rdf:_2 and so on."""
    is_numbered = pl.col("predicate").str.contains(_NUMBERED)
    if numbered := set(rows.filter(is_numbered)["predicate"]):
        spellings[MEMBER] = Spelling(path=_listed({MEMBER, *numbered}))
        rows = rows.with_columns(
            predicate=pl.when(is_numbered).then(pl.lit(MEMBER)).otherwise("predicate")
        )
    if steps:
        path = f"({_listed(opening)})/({_listed(steps)})*"
        for name in {MEMBER if re.match(_NUMBERED, step) else step for step in steps}:
            test = f"NOT EXISTS {{ ?__owner {path} {SUBJECT_SLOT} }}"
            spellings.setdefault(name, Spelling()).tests.append(test)
    return rows


def _listed(iris: Iterable[str], separator: str = "|") -> str:
    return separator.join(map(bracketed, sorted(iris)))
