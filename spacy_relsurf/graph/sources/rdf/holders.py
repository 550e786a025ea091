"""Lists, containers and structured values: nodes that only hold a property's real objects."""

import re
from collections import defaultdict
from collections.abc import Iterable

from ...origin import OBJECT_SLOT, SUBJECT_SLOT, Spelling
from .syntax import RDF, RDFS, TYPE, Statements, bracketed

VALUE, MEMBER = RDF + "value", RDFS + "member"

_NIL = RDF + "nil"
_is_numbered = re.compile(rf"{re.escape(RDF)}_\d+").fullmatch
_STEPS = (RDF + "first", RDF + "rest", VALUE, MEMBER)
_HOLDER_TYPES = [RDF + name for name in ("Seq", "Bag", "Alt", "List")]


def unwrap(statements: Statements, spellings: dict[str, Spelling]) -> Statements:
    """A fact for each member, in place of the fact about its holder.

    A holder of which more is said, such as a name or a unit, stays an entity with its members.
    """
    marked = (row[0] for row in statements.get(TYPE, ()) if row[1] in _HOLDER_TYPES)
    held: dict[str, list[tuple]] = {key: [] for key in [_NIL, *marked]}
    facts = {}
    for name, rows in statements.items():
        if name in _STEPS or _is_numbered(name):
            for subject, *term in rows:
                held.setdefault(subject, []).append((name, *term))
        elif name != TYPE:
            facts[name] = rows
    entities: set[str] = set()
    references: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for name, rows in facts.items():
        for subject, target, lang, _ in rows:
            if subject in held:
                entities.add(subject)
            if target in held and lang is None:
                references[name].append((subject, target))

    members: Statements = {}
    opened: dict[str, set[str]] = {}  # by predicate
    steps: set[str] = set()
    for name, pairs in references.items():
        # A path can't stop at some nodes, so a predicate opens all holders of a kind or none.
        for closed in ((), (VALUE,)):
            walk = _Walk(held, closed)
            found: list = [(s, *member) for s, holder in pairs for member in walk.members(holder)]
            if entities.isdisjoint(walk.seen):
                members[name] = found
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
    if not opened:
        return _with_members(statements, [], steps, spellings)
    rest = {name: [row for row in rows if row[0] not in gone] for name, rows in statements.items()}
    for name, found in members.items():
        rest[name] = [row for row in rest[name] if row[1] not in held or row[2] is not None] + found
    rest = {name: rows for name, rows in rest.items() if rows}
    return _with_members(rest, [name for name, seen in opened.items() if seen], steps, spellings)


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
    statements: Statements, opening: list[str], steps: set[str], spellings: dict[str, Spelling]
) -> Statements:
    """For the containers that stay, one predicate in place of rdf:_1, rdf:_2 and so on."""
    merged = {name: rows for name, rows in statements.items() if not _is_numbered(name)}
    if numbered := [name for name in statements if name not in merged]:
        spellings[MEMBER] = Spelling(path=_listed({MEMBER, *numbered}))
        merged[MEMBER] = [row for name in (MEMBER, *numbered) for row in statements.get(name, ())]
    if steps:
        path = f"({_listed(opening)})/({_listed(steps)})*"
        for name in {MEMBER if _is_numbered(step) else step for step in steps}:
            test = f"NOT EXISTS {{ ?__owner {path} {SUBJECT_SLOT} }}"
            spellings.setdefault(name, Spelling()).tests.append(test)
    return merged


def _listed(iris: Iterable[str], separator: str = "|") -> str:
    return separator.join(map(bracketed, sorted(iris)))
