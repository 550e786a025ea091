"""Seeded random tables, and well-typed random plans over any data set."""

import random
from dataclasses import replace

import numpy as np
import pandas as pd

from spacy_relsurf.graph.records import Cells, Column, Dataset, Link, Table
from spacy_relsurf.query import algebra as a

WORDS = ["ash", "Ash", "Birch", "elm", "O'Hare", 'say "x"', "50%", "a_b", "Zoë", "b!\\", "$1; --"]
# Each table's columns and their kinds. An `id` is its key.
SHAPE = {
    "shops": {"id": "number", "name": "text", "area": "number", "opened": "year"},
    "or ders": {
        "id": "number",
        "shop": "number",
        'to"tal %': "money",
        "select": "text",
        "placed": "date",
        "paid": "flag",
    },
    "tags": {"order": "number", "tag": "text", "weight": "number", "seen": "date"},
}
LINKS = (Link("or ders", ("shop",), "shops", ("id",)), Link("tags", ("order",), "or ders", ("id",)))
NUMBERS = ("number", "money", "year", "flag")
PARTS = ["year", "quarter", "month", "day", "month_of_year", "day_of_month", "weekday", "hour"]


def random_frames(seed):
    """Small tables with blanks, repeated rows, ties and links that lead nowhere."""
    rng = random.Random(seed)

    def cell(kind):
        if rng.random() < 0.15:
            return None
        if kind == "date":
            hours = 24 * 37 * rng.randrange(20) + rng.choice([0, 0, 9, 23])
            return pd.Timestamp("2023-12-31") + pd.Timedelta(hours=hours)
        choices = {
            "text": WORDS,
            "number": range(7),
            "money": [0.1, 0.2, 0.3, 19.99, -4.5, 100.1, 0],
            "year": range(2022, 2026),
            "flag": [0, 1],
        }
        return rng.choice(choices[kind])

    frames = {}
    for (table, kinds), size in zip(
        SHAPE.items(), (5, 12, rng.choice([0, 9, 14, 14])), strict=True
    ):
        columns = {}
        for name, kind in kinds.items():
            cells = range(size) if name == "id" else [cell(kind) for _ in range(size)]
            dtype = {"text": object, "date": "datetime64[us]"}.get(kind, float)
            columns[name] = pd.Series(cells, dtype=dtype)
        frames[table] = pd.DataFrame(columns)
    return frames


def dataset_of_frames(frames):
    tables, cells = [], {}
    for table, kinds in SHAPE.items():
        columns = tuple(Column(name, kind) for name, kind in kinds.items())
        tables.append(Table(table, columns, len(frames[table]), ("id",) * ("id" in kinds)))
        cells[table] = {name: _cells(frames[table][name], kind) for name, kind in kinds.items()}
    return Dataset(tuple(tables), LINKS, cells)


def _cells(series, kind):
    cells = Cells.of([None if pd.isna(v) else str(v).removesuffix(".0") for v in series])
    if kind == "text":
        return cells
    values = [pd.Timestamp(t).timestamp() if kind == "date" else float(t) for t in cells.texts]
    return replace(cells, values=np.array(values, dtype=float))


def family(kind):
    return "number" if kind in (*NUMBERS, "duration") else kind


class PlanMaker:
    """`fields` below are the fields in sight, each with the family of its kind and some values."""

    def __init__(self, dataset, seed):
        self.dataset, self.rng, self.aliases = dataset, random.Random(seed), 0

    def chance(self, probability):
        return self.rng.random() < probability

    def plan(self):
        if self.chance(0.08):
            return self.rng.choice([a.Exists(self.select(1)[0]), self.two_totals()])
        return self.query(2)[0]

    def two_totals(self):
        return a.Compare(self.total(0), self.rng.choice(["<", "=", ">="]), self.total(0))

    def query(self, depth, families=None, outer=()):
        """A query, and the family of each of its columns."""
        if depth and self.chance(0.12):
            families = families or self.rng.choices(["text", "number"], k=self.rng.randint(1, 2))
            left, right = (self.query(depth - 1, families, outer)[0] for _ in range(2))
            operator = self.rng.choice(["union", "intersect", "except"])
            return a.Combine(operator, left, right), families
        return self.select(depth, families, outer)

    def select(self, depth, families=None, outer=()):
        rng = self.rng
        sources, fields = self.sources(depth)
        while not set(families or ()) <= {kind for _, kind, _ in fields}:
            sources, fields = self.sources(depth)
        where = self.condition(fields, depth) if self.chance(0.55) else None
        if outer and self.chance(0.5) and (tie := self.comparison(fields, outer)):
            where = a.And((where, tie)) if where else tie
        group_by, having = (), None
        if self.chance(0.45):
            keys = [self.expression(fields) for _ in range(rng.choice([0, 1, 1, 1, 2]))]
            group_by = tuple(key for key, _ in keys)
            totals = [(self.aggregate(fields), "number") for _ in range(2)]
            options = [*keys, *totals, rng.choice(fields)[:2]]
            if self.chance(0.3):
                of, kind = rng.choice(fields)[:2]
                options.append((a.Aggregate(rng.choice(["min", "max"]), of), kind))
            if keys and self.chance(0.35):
                nested = depth and self.chance(0.3)
                bound = self.total(0) if nested else a.Value(rng.choice([0.3, 1, 2, 3]))
                having = a.Compare(totals[0][0], rng.choice(["<", "=", ">", ">="]), bound)
        else:
            options = [self.expression(fields) for _ in range(4)]
            if depth and self.chance(0.15):
                options.append((self.total(0, fields), "number"))
        if families:
            plain = [o for o in options if not isinstance(o[0], a.DatePart)] + [
                f[:2] for f in fields
            ]
            columns = [rng.choice([o for o in plain if o[1] == kind][:3]) for kind in families]
        else:
            columns = rng.sample(options, rng.randint(1, 3))
        ordered = rng.sample(options, rng.choice([0, 0, 1, 1, 2]))
        select = a.Select(
            sources,
            tuple(column for column, _ in columns),
            where,
            group_by,
            having,
            tuple(a.Order(key, self.chance(0.5)) for key, _ in ordered),
            limit=rng.choice([None, None, 1, 3]),
            offset=rng.choice([0, 0, 0, 0, 1]),
            distinct=self.chance(0.2),
            ties=self.chance(0.7),
        )
        return select, [kind for _, kind in columns]

    def sources(self, depth):
        if depth and self.chance(0.12):
            query, kinds = self.query(depth - 1, self.rng.choice([["number"], ["text", "number"]]))
            source, samples = a.Source(query, self.alias()), {"text": WORDS, "number": [1, 2, 3]}
            fields = [(a.Field(source.name, str(i)), k, samples[k]) for i, k in enumerate(kinds)]
            return (source,), fields
        sources = [a.Source(self.rng.choice(self.dataset.tables).name, self.alias())]
        for _ in range(self.rng.choice([0, 0, 1, 1, 2])):
            near = self.rng.choice(sources)
            ends = [
                ((k.table, k.columns), (k.target, k.target_columns)) for k in self.dataset.links
            ]
            ways = [
                pair for both in ends for pair in (both, both[::-1]) if pair[0][0] == near.table
            ]
            if ways:
                (_, own), (table, theirs) = self.rng.choice(ways)
                alias = self.alias()
                on = a.Compare(a.Field(near.name, own[0]), "=", a.Field(alias, theirs[0]))
                sources.append(a.Source(table, alias, on, self.chance(0.3)))
        return tuple(sources), [field for source in sources for field in self.fields(source)]

    def alias(self):
        self.aliases += 1
        return f"s{self.aliases}"

    def fields(self, source):
        for column in self.dataset.table(source.table).columns:
            cells, kind = self.dataset.cells[source.table][column.name], family(column.kind)
            known = cells.values[~np.isnan(cells.values)].tolist()
            moments = (str(np.datetime64(int(v), "s")) for v in known)
            samples = {
                "text": list(cells.texts) or WORDS,
                "number": known or [1],
                "date": [m[:length] for m in moments for length in (4, 7, 10, 19)] or ["2024-Q2"],
            }
            yield a.Field(source.name, column.name), kind, samples[kind]

    def pick(self, fields, kind):
        return self.rng.choice([field for field, k, _ in fields if k == kind] or [None])

    def expression(self, fields):
        field, kind, _ = self.rng.choice(fields)
        if kind == "number" and self.chance(0.25):
            other = self.rng.choice([self.pick(fields, kind), a.Value(1.5), a.Value(2)])
            return a.Arithmetic(self.rng.choice("+-*/"), field, other), kind
        if kind == "date" and self.chance(0.6):
            if self.chance(0.15):
                return a.Arithmetic("-", field, self.pick(fields, kind)), "number"
            part = self.rng.choice(PARTS)
            return a.DatePart(part, field), "date" if part in PARTS[1:4] else "number"
        return field, kind

    def aggregate(self, fields, shares=True):
        rng, number = self.rng, self.pick(fields, "number")
        function = (
            rng.choice(["count", "count", "sum", "sum", "mean", "max"]) if number else "count"
        )
        of = rng.choice([None, rng.choice(fields)[0]]) if function == "count" else number
        if function == "sum" and self.chance(0.2):
            of = a.Arithmetic("*", of, self.pick(fields, "number"))
        where = self.condition(fields, 0) if self.chance(0.15) else None
        total = a.Aggregate(function, of, bool(of) and self.chance(0.2), where, self.chance(0.15))
        if shares and function in ("count", "sum") and self.chance(0.2):
            return a.Share(total, self.condition(fields, 0) if self.chance(0.5) else None)
        return total

    def total(self, depth, outer=()):
        sources, fields = self.sources(depth)
        where = self.comparison(fields, outer) if outer and self.chance(0.6) else None
        return a.Select(sources, (self.aggregate(fields, shares=False),), where)

    def comparison(self, fields, others):
        field, kind, _ = self.rng.choice(fields)
        other = self.pick(others, kind)
        return other and a.Compare(field, self.rng.choice(["=", "=", "=", "!=", "<"]), other)

    def condition(self, fields, depth):
        rng = self.rng
        field, kind, samples = rng.choice(fields)
        low, high = sorted(rng.choices(samples, k=2))
        operator = rng.choice(["=", "!=", "<", "<=", ">", ">="])
        forms = ["compare"] * 3 + ["fields", "between", "blank", "among", "not", "not", "both"]
        forms += ["match"] * 2 * (kind == "text") + ["in", "exists", "scalar"] * bool(depth)
        match rng.choice(forms):
            case "fields":
                return self.comparison(fields, fields)
            case "between":
                return a.Between(field, a.Value(low), a.Value(high))
            case "blank":
                return a.Blank(field)
            case "among":
                return a.In(field, (a.Value(low), a.Value(high))[: rng.choice([0, 1, 2, 2, 2])])
            case "not":
                return a.Not(self.condition(fields, depth))
            case "both":
                return rng.choice([a.And, a.Or])(tuple(self.condition(fields, depth) for _ in "ab"))
            case "match":
                text = rng.choice([low, low[:2], low[-2:], "%", "_"]).swapcase()
                return a.Match(field, text, rng.choice(["anywhere", "start", "end", "whole"]))
            case "in":
                return a.In(field, self.query(depth - 1, [kind], fields)[0])
            case "exists":
                return a.Exists(self.query(depth - 1, None, fields)[0])
            case "scalar":
                return a.Compare(field, operator, self.query(depth - 1, [kind], fields)[0])
        return a.Compare(field, operator, a.Value(low))
