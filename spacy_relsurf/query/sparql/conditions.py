"""Conditions as SPARQL tests. None is an error on a blank, so each can be negated."""

from .. import algebra as a
from ..kinds import period_bounds, period_of
from .expressions import alike, key_of, term_of
from .frames import Frame, Term
from .properties import MIDNIGHT, constant
from .syntax import FALSE, UnsayableError, all_of, any_of

_MATCHES = {
    "anywhere": ("CONTAINS({}, {})", str.__contains__),
    "start": ("STRSTARTS({}, {})", str.startswith),
    "end": ("STRENDS({}, {})", str.endswith),
    "whole": ("{} = {}", str.__eq__),
}


def test_of(condition: a.Condition, frame: Frame) -> str:
    match condition:
        case a.Compare(left, operator, right):
            return _compare(left, operator, right, frame)
        case a.Between(of, low, high):
            return all_of([_compare(of, ">=", low, frame), _compare(of, "<=", high, frame)])
        case a.Match():
            return _match(condition, frame)
        case a.Blank(of):
            term = term_of(of, frame)
            return f"!BOUND({term.whole or term.text})" if term.is_optional else FALSE
        case a.In(of, tuple() as values):
            return _among(term_of(of, frame), [value.value for value in values], frame)
        case a.In(of, a.Select() | a.Combine() as query):
            return frame.draft.exists(query, frame, term_of(of, frame))
        case a.Exists(query):
            return frame.draft.exists(query, frame, None)
        case a.Not(inner):
            return f"!({test_of(inner, frame)})"
        case a.And(members):
            return all_of([test_of(member, frame) for member in members])
        case a.Or(members):
            return any_of([test_of(member, frame) for member in members])
    raise UnsayableError("this condition")


def compare_terms(left: Term, operator: str, right: Term, frames: tuple[Frame, Frame]) -> str:
    if operator not in ("=", "!=") or not left.joins(right):
        left, right = alike(frames[0].key(left), frames[1].key(right), frames[1])
    return all_of([left.is_bound, right.is_bound, f"{left.text} {operator} {right.text}"])


def nodes_among(term: Term, values: list) -> list[int] | None:
    """The nodes whose cells are these values, if the term is a node."""
    if not term.is_node or term.sort == "date" or term.column is None:
        return None
    return [node for value in values for node in term.column.nodes_of(_fitted(value, term))]


def _among(term: Term, values: list, frame: Frame) -> str:
    if (nodes := nodes_among(term, values)) is None:
        return any_of([_compare_with_value(term, "=", value, frame) for value in values])
    return _is_among(term, nodes, frame)


def _is_among(term: Term, nodes: list[int], frame: Frame) -> str:
    return all_of([term.is_bound, frame.draft.statements.is_among(term.text, nodes)])


def _compare(left: a.Expression, operator: str, right: a.Expression, frame: Frame) -> str:
    if isinstance(left, a.Value) and not isinstance(right, a.Value):
        return _compare(right, a.MIRRORED.get(operator, operator), left, frame)
    term = term_of(left, frame)
    if not isinstance(right, a.Value):
        return compare_terms(term, operator, term_of(right, frame), (frame, frame))
    if operator == "=":
        return _among(term, [right.value], frame)
    if operator == "!=" and term.is_node and term.sort == "text":
        return all_of([term.is_bound, f"!({_among(term, [right.value], frame)})"])
    return _compare_with_value(term, operator, right.value, frame)


def _compare_with_value(term: Term, operator: str, value: object, frame: Frame) -> str:
    if term.whole and isinstance(value, str) and operator in ("=", "!=") and _is_stray(value, term):
        equal = all_of([f"!{term.is_bound}", f"{term.whole} = {constant(value)}"])
        return all_of([f"BOUND({term.whole})", equal if operator == "=" else f"!{equal}"])
    key = frame.key(term)
    if key.sort != "date":
        return all_of([key.is_bound, f"{key.text} {operator} {constant(_fitted(value, key))}"])
    if not (period := period_of(value)):
        raise UnsayableError(f"a comparison of a date with {value!r}")
    # With no time of day, a bound sorts before its own midnight however that is written.
    tests = [
        f"{key.text} {sign} {constant(moment.isoformat().removesuffix(MIDNIGHT))}"
        for sign, moment in period_bounds(operator, *period)
    ]
    return all_of([key.is_bound, any_of(tests) if operator == "!=" else all_of(tests)])


def _is_stray(text: str, term: Term) -> bool:
    assert term.column is not None
    nodes = term.column.nodes_of(text)
    return bool(nodes) and term.column.key(term.column.code_of(nodes[0]) or 0) is None


def _fitted(value: object, term: Term) -> str | float:
    if term.sort == "text":
        return value if isinstance(value, str) else str(value).removesuffix(".0")
    try:
        return float(value)  # type: ignore[arg-type]
    except ValueError:
        raise UnsayableError(f"a comparison of a number with {value!r}") from None


def _match(wanted: a.Match, frame: Frame) -> str:
    term, text = term_of(wanted.of, frame), wanted.text.lower()
    template, fits = _MATCHES[wanted.place]
    if term.sort != "text":
        raise UnsayableError("a search in the text of a value")
    if term.is_node and term.column and not frame.has_free_key(term.column):
        return _is_among(term, [n for name, n in term.column.folded if fits(name, text)], frame)
    key = key_of(wanted.of, frame)
    return all_of([key.is_bound, template.format(f"LCASE({key.text})", constant(text))])
