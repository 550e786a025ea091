"""What a plan means, worked out in pandas with no code from the package but the algebra."""

import operator
from functools import reduce

import pandas as pd

from spacy_relsurf.query import algebra as a

OPERATORS = {
    **{"=": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le},
    **{">": operator.gt, ">=": operator.ge, "+": operator.add, "-": operator.sub},
    **{"*": operator.mul, "/": lambda x, y: x / y if y else None},
}
CYCLES = {"year": "year", "month_of_year": "month", "day_of_month": "day", "hour": "hour"}
MATCHES = {
    "anywhere": operator.contains,
    "start": str.startswith,
    "end": str.endswith,
    "whole": operator.eq,
}
# A frame's columns are named by fields. These hold a record's position, and a group's rows.
PLACE, GROUP, WHOLE = "#", "group", "whole"


def expected_rows(plan, frames):
    oracle = Oracle(frames)
    if not isinstance(plan, a.Query):
        return [["yes" if oracle.test(plan, pd.DataFrame(index=[0]))[0] else "no"]]
    rows = [list(map(_shown, row)) for row in oracle.query(plan, {})]
    is_total = isinstance(plan, a.Select) and not plan.group_by and _is_grouped(plan)
    return [] if is_total and all(cell is None for row in rows for cell in row) else rows


class Oracle:
    def __init__(self, frames):
        self.frames = frames

    def query(self, query, outer):
        if isinstance(query, a.Combine):
            left, right = (set(self.query(side, outer)) for side in (query.left, query.right))
            rows = {"union": left | right, "intersect": left & right, "except": left - right}
            return sorted(rows[query.operator], key=lambda row: list(map(_sort_key, row)))
        frame = self.joined(query, outer)
        if _is_grouped(query):
            frame = self.grouped(query, frame, outer)
        cells = zip(*(self.value(column, frame) for column in query.columns), strict=True)
        keys = [self.value(order.by, frame).tolist() for order in query.order_by]
        rows = [(row, [key[i] for key in keys]) for i, row in enumerate(cells)]
        for i, order in reversed(list(enumerate(query.order_by))):
            rows.sort(key=lambda row: _sort_key(row[1][i]), reverse=order.descending)
            rows.sort(key=lambda row: row[1][i] is None)
        if query.distinct:
            rows = [row for i, row in enumerate(rows) if row[0] not in [r[0] for r in rows[:i]]]
        chosen = rows[query.offset :][: query.limit]
        if query.ties and query.order_by and query.limit is not None:
            chosen = [r for r in rows if r[1] in [c[1] for c in chosen] and r[1][0] is not None]
        return [row for row, _ in chosen]

    def joined(self, query, outer):
        frame = pd.DataFrame([outer], dtype=object)
        for source in query.sources:
            if isinstance(source.table, str):
                table = self.frames[source.table]
            else:
                rows = self.query(source.table, outer)
                table = pd.DataFrame(rows, dtype=object).reindex(columns=range(3))
            table = table.reset_index(names=PLACE).astype(object)
            table.columns = [a.Field(source.name, str(name)) for name in table.columns]
            frame["left"] = range(len(frame))
            pairs = frame.merge(table, how="cross")
            pairs = pairs[self.test(source.on, pairs)]
            if source.outer:
                pairs = pd.concat([pairs, frame[~frame["left"].isin(pairs["left"])]])
            frame = pairs.sort_values("left", kind="stable", ignore_index=True)
        return frame[self.test(query.where, frame)]

    def grouped(self, query, frame, outer):
        """A row for each group: one of its own, and the group itself."""
        keys = list(zip(*(self.value(key, frame) for key in query.group_by), strict=True))
        ranks = sorted(set(keys), key=lambda key: list(map(_sort_key, key)))
        groups = (
            [g for _, g in frame.groupby(pd.Series(map(ranks.index, keys), frame.index))]
            if (query.group_by)
            else [frame]
        )
        extremes = {p for p in _outputs(query) if getattr(p, "function", "") in ("min", "max")}
        rows = []
        for group in groups:
            first = group
            if len(extremes) == 1 and not (extreme := next(iter(extremes))).where:
                best = self.aggregate(extreme, group)
                first = group[
                    self.value(extreme.of, group).map(lambda v, b=best: v == b).astype(bool)
                ]
            row = first.iloc[0].to_dict() if len(first) else dict.fromkeys(frame.columns) | outer
            rows.append(row | {GROUP: [group], WHOLE: [frame]})
        frame = pd.DataFrame(
            rows,
            columns=[*frame.columns.drop([GROUP, WHOLE], errors="ignore"), GROUP, WHOLE],
            dtype=object,
        )
        return frame[self.test(query.having, frame)]

    def value(self, expression, frame):
        match expression:
            case a.Field():
                cells = frame[expression]
            case a.Value(value):
                cells = [value] * len(frame)
            case a.DatePart(part, of):
                cells = [moment and _part(part, moment) for moment in self.value(of, frame)]
            case a.Arithmetic(sign, left, right):
                pairs = zip(self.value(left, frame), self.value(right, frame), strict=True)
                cells = [None if None in pair else OPERATORS[sign](*pair) for pair in pairs]
            case a.Aggregate():
                cells = [self.aggregate(expression, group) for (group,) in frame[GROUP]]
            case a.Share(of, where):
                cells = []
                for (group,), (whole,) in zip(frame[GROUP], frame[WHOLE], strict=True):
                    part = self.aggregate(of, group[self.test(where, group)]) or 0
                    cells.append(
                        OPERATORS["/"](100 * part, self.aggregate(of, group if where else whole))
                    )
            case _:
                cells = [rows[0][0] if rows else None for rows in self.nested(expression, frame)]
        return pd.Series(list(map(_tidy, cells)), frame.index, dtype=object)

    def aggregate(self, aggregate, group):
        group = group[self.test(aggregate.where, group)]
        if aggregate.of is None:
            return len(group)
        if not aggregate.repeats:
            read = {
                a.Field(p.source, PLACE) for p in _parts(aggregate.of) if isinstance(p, a.Field)
            }
            group = group.drop_duplicates(list(read))
        cells = self.value(aggregate.of, group).dropna()
        cells = cells.drop_duplicates() if aggregate.distinct else cells
        if cells.empty:
            return 0 if aggregate.function == "count" else None
        return _tidy(cells.agg(aggregate.function))

    def nested(self, query, frame):
        """The query's rows for each row of the frame."""
        read = {p for p in _parts(query, deep=True) if isinstance(p, a.Field) and p in frame}
        found = {}
        for i in range(len(frame)):
            outer = {field: _tidy(frame[field].iloc[i]) for field in read}
            if (key := tuple(outer.values())) not in found:
                found[key] = self.query(query, outer)
            yield found[key]

    def test(self, condition, frame):
        match condition:
            case None:
                holds = [True] * len(frame)
            case a.Compare(left, sign, right):
                pairs = zip(self.value(left, frame), self.value(right, frame), strict=True)
                holds = [_compare(x, sign, y) for x, y in pairs]
            case a.Between(of, low, high):
                return self.test(
                    a.And((a.Compare(of, ">=", low), a.Compare(of, "<=", high))), frame
                )
            case a.Match(of, text, place):
                cells = self.value(of, frame)
                holds = [bool(c) and MATCHES[place](c.lower(), text.lower()) for c in cells]
            case a.Blank(of):
                return self.value(of, frame).isna()
            case a.In(of, tuple() as values):
                return self.test(a.Or(tuple(a.Compare(of, "=", v) for v in values)), frame)
            case a.In(of, query):
                pairs = zip(self.value(of, frame), self.nested(query, frame), strict=True)
                holds = [cell is not None and (cell,) in rows for cell, rows in pairs]
            case a.Exists(query):
                holds = list(map(bool, self.nested(query, frame)))
            case a.Not(inner):
                return ~self.test(inner, frame)
            case a.And(members) | a.Or(members):
                is_and = isinstance(condition, a.And)
                tests = (self.test(member, frame) for member in members)
                start = pd.Series(is_and, frame.index)
                return reduce(operator.and_ if is_and else operator.or_, tests, start)
        return pd.Series(holds, frame.index, dtype=bool)


def _parts(part, deep=False):
    yield part
    if isinstance(part, tuple):
        for member in part:
            yield from _parts(member, deep)
    elif hasattr(part, "__dataclass_fields__") and (deep or not isinstance(part, a.Query)):
        yield from _parts(tuple(vars(part).values()), deep)


def _outputs(select):
    return _parts((select.columns, select.having, select.order_by))


def _is_grouped(select):
    return select.group_by or any(isinstance(part, a.Aggregate) for part in _outputs(select))


def _compare(left, sign, right):
    if left is None or right is None:
        return False
    if isinstance(left, pd.Timestamp) and isinstance(right, str):
        right = pd.Period(right)
        left = left.to_period(right.freq)
    return OPERATORS[sign](left, right)


def _part(part, moment):
    if part in CYCLES:
        return getattr(moment, CYCLES[part])
    return moment.isoweekday() if part == "weekday" else moment.to_period(part[0].upper())


def _tidy(cell):
    """With one kind of blank, and without the noise of binary fractions."""
    if isinstance(cell, pd.Timedelta):
        cell = cell / pd.Timedelta(days=1)
    return None if pd.isna(cell) else round(cell, 10) if isinstance(cell, float) else cell


def _sort_key(cell):
    return (1,) if cell is None else (0, cell.lower(), cell) if isinstance(cell, str) else (0, cell)


def _shown(cell):
    if isinstance(cell, pd.Timestamp | pd.Period):
        return str(cell).removesuffix(" 00:00:00").replace("Q", "-Q")
    return cell
