"""Values that are worked out within a row."""

from dataclasses import replace

from .. import algebra as a
from ..kinds import period_of
from .frames import Frame, Term
from .properties import MIDNIGHT, constant
from .syntax import DECIMAL, DOUBLE, INTEGER, UNBOUND, UnsayableError

_DIGITS = {"year": (1, 4), "month_of_year": (6, 2), "day_of_month": (9, 2), "hour": (12, 2)}


def term_of(expression: a.Expression, frame: Frame) -> Term:
    if known := frame.known(expression):
        return known.single()
    match expression:
        case a.Value(value):
            sort = "text" if isinstance(value, str) else "number"
            return Term(constant(value), sort)  # type: ignore[arg-type]
        case a.DatePart(part, of):
            return _date_part(part, key_of(of, frame), frame)
        case a.Arithmetic():
            return _arithmetic(expression, frame)
        case a.Select() | a.Combine():
            return frame.draft.first_cell(expression, frame)
    raise UnsayableError("an aggregate in this place")


def key_of(expression: a.Expression, frame: Frame) -> Term:
    return frame.key(term_of(expression, frame))


def alike(left: Term, right: Term, frame: Frame) -> tuple[Term, Term]:
    """Two keys in a form in which they can be compared."""
    if left.sort != right.sort:
        if not all(
            t.sort == "date" or (t.column and t.column.kind == "year") for t in (left, right)
        ):
            raise UnsayableError(f"a comparison of {left.sort} with {right.sort}")
        return _date_part("year", left, frame), _date_part("year", right, frame)
    if left.has_times == right.has_times:
        return left, right
    return _with_time(left, frame), _with_time(right, frame)


def _with_time(date: Term, frame: Frame) -> Term:
    if date.has_times:
        return date
    text = frame.bind(f'CONCAT({date.text}, "{MIDNIGHT}")', "moment", date)
    return Term(text, "date", date.is_optional, has_times=True)


def _date_part(part: str, date: Term, frame: Frame) -> Term:
    if date.sort != "date":
        return replace(date, whole="", literal="", column=None)
    if date.column and date.column.is_ancient:
        raise UnsayableError("the parts of a date before the year 1")
    if part in _DIGITS:
        return Term(frame.bind(_digits(part, date), part, date), "number", date.is_optional)
    quarter = f"{INTEGER}(FLOOR(({_digits('month_of_year', date)} + 2) / 3.0))"
    if part == "quarter_of_year":
        return Term(frame.bind(quarter, part, date), "number", date.is_optional)
    if part == "weekday":
        days = frame.bind(f"{_day_number(date, frame)} + 1", "days")
        weekday = f"{INTEGER}({days} - 7 * FLOOR({days} / 7.0) + 1)"
        return Term(frame.bind(weekday, part, date), "number", date.is_optional)
    first_month = f'SUBSTR("01040710", 2 * {quarter} - 1, 2)'
    start = {
        "day": f"SUBSTR({date.text}, 1, 10)",
        "month": f'CONCAT(SUBSTR({date.text}, 1, 8), "01")',
        "quarter": f'CONCAT(SUBSTR({date.text}, 1, 5), {first_month}, "-01")',
    }[part]
    return Term(frame.bind(start, part, date), "date", date.is_optional)


def _digits(part: str, date: Term) -> str:
    text = date.text if date.has_times or part != "hour" else f'CONCAT({date.text}, "{MIDNIGHT}")'
    return "{}(SUBSTR({}, {}, {}))".format(INTEGER, text, *_DIGITS[part])


def _day_number(date: Term, frame: Frame) -> str:
    """SPARQL has no arithmetic on dates. The count starts in March, so a leap day comes last."""
    month = frame.bind(_digits("month_of_year", date), "month")
    year = frame.bind(f"{_digits('year', date)} - IF({month} < 3, 1, 0)", "year")
    leaps = f"FLOOR({year} / 4.0) - FLOOR({year} / 100.0) + FLOOR({year} / 400.0)"
    months = f"FLOOR((153 * IF({month} < 3, {month} + 9, {month} - 3) + 2) / 5.0)"
    return frame.bind(
        f"365 * {year} + ({leaps}) + {months} + {_digits('day_of_month', date)}", "day"
    )


def _seconds(date: Term, frame: Frame) -> str:
    if date.column and date.column.is_ancient:
        raise UnsayableError("the days since a date before the year 1")
    clock = ((12, 3600), (15, 60), (18, 1)) if date.has_times else ()
    parts = [f"{size} * {INTEGER}(SUBSTR({date.text}, {start}, 2))" for start, size in clock]
    return frame.bind(" + ".join([f"86400 * {_day_number(date, frame)}", *parts]), "seconds")


def _arithmetic(wanted: a.Arithmetic, frame: Frame) -> Term:
    left, right = key_of(wanted.left, frame), key_of(wanted.right, frame)
    is_optional = left.is_optional or right.is_optional
    if "date" in (left.sort, right.sort):
        start, end = _moment(wanted.right, right), _moment(wanted.left, left)
        days = f"{DOUBLE}({_seconds(end, frame)} - {_seconds(start, frame)}) / 86400"
        return Term(frame.bind(days, "days", left, right), "number", is_optional)
    if wanted.operator == "/":
        return quotient(left, right, frame)
    text = frame.bind(f"{amount(left)} {wanted.operator} {amount(right)}", "amount", left, right)
    return Term(text, "number", is_optional)


def amount(term: Term) -> str:
    """Virtuoso can't always do arithmetic on a stored decimal until it is cast."""
    if term.column is None:
        return f"({term.text})" if term.text[0] == "-" else term.text
    return f"{DECIMAL if term.column.fits_decimals else DOUBLE}({term.text})"


def quotient(dividend: Term, divisor: Term, frame: Frame) -> Term:
    text = f"IF({divisor.text} = 0, {UNBOUND}, {DOUBLE}({dividend.text}) / {amount(divisor)})"
    return Term(frame.bind(text, "ratio", dividend, divisor), "number", True)


def _moment(expression: a.Expression, term: Term) -> Term:
    if isinstance(expression, a.Value) and (period := period_of(expression.value)):
        return Term(constant(period[0].isoformat(timespec="seconds")), "date", has_times=True)
    return term
