"""The oxigraph server on loopback, and random plans over any data set."""

import contextlib
import json
import re
import socket
import subprocess
import sysconfig
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import parse_qsl

import requests

from spacy_relsurf.graph.records import ROW
from spacy_relsurf.query import algebra as a
from spacy_relsurf.query.errors import PlanError
from spacy_relsurf.query.sparql import UnsayableError
from spacy_relsurf.query.tree import children, is_grouped, walk

OPERATORS = ("=", "!=", "<", "<=", ">", ">=")
AMOUNTS = ("number", "money", "duration")
PARTS = ("year", "quarter", "month", "day", "quarter_of_year", "month_of_year", "weekday", "hour")


@contextlib.contextmanager
def oxigraph_server():
    """Gives a function that replaces the server's triples, and returns the address for queries."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]

    def serve(turtle):
        headers, store = {"Content-Type": "text/turtle"}, f"http://127.0.0.1:{port}/store?default"
        requests.put(store, turtle.encode(), headers=headers).raise_for_status()
        return f"http://127.0.0.1:{port}/query"

    program = Path(sysconfig.get_path("scripts"), "oxigraph")
    with subprocess.Popen([program, "serve", "--bind", f"127.0.0.1:{port}"]) as process:
        try:
            for _ in range(600):
                with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.05)
            yield serve
        finally:
            process.kill()


@contextlib.contextmanager
def stand_in(reply):
    """A server whose status, headers and body are `reply(query, request_headers)`."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            fields = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
            self.headers["Path"] = self.path
            status, headers, body = reply(fields["query"], self.headers)
            self.send_response_only(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/sparql"
        finally:
            server.shutdown()


def like_virtuoso(url, most, trouble="cap"):
    """The replies of the server at `url`, cut and marked under status 200 as Virtuoso does."""

    def reply(query, headers):
        if re.search(r"ORDER BY[^}]*OFFSET [1-9]", query):
            return 500, {}, b"Virtuoso 22023 Error SR353: Sorted TOP clause specifies more rows"
        body = requests.post(url, {"query": query}, headers={"Accept": headers["Accept"]}).content
        if "CONSTRUCT" in query:
            rows = body.splitlines(keepends=True)
            part = b"".join(rows[:most])
        else:
            rows = json.loads(body).get("results", {}).get("bindings", [])
            part = json.dumps({"results": {"bindings": rows[:most]}}).encode()
        if len(rows) < most:
            return 200, {}, body
        is_slow = trouble == "timeout" and "GROUP BY ?item ORDER" not in query
        return 200, {"X-SQL-State": "S1TAT"} if is_slow else {"X-SPARQL-MaxRows": most}, part

    return reply


def compare(engine, endpoint, plan):
    """The endpoint's rows, which must be the engine's, or None if the plan has no SPARQL."""
    try:
        expected = engine.run(plan)
    except PlanError:
        return None
    try:
        found = endpoint.run(plan)
    except UnsayableError:
        return None
    ours, theirs = ([list(map(_rounded, row)) for row in r.rows] for r in (found, expected))
    shown = f"{plan}\n{endpoint.writer.write(plan)}\n{ours}\n{theirs}"
    assert sorted(ours, key=repr) == sorted(theirs, key=repr), shown
    for key in plan.order_by[:1] if isinstance(plan, a.Select) else ():
        if key.by in plan.columns:
            place = plan.columns.index(key.by)
            ours, theirs = ([row[place] for row in rows] for rows in (ours, theirs))
            assert ours == theirs or (found.formats[place].kind != "text" and _has_text(ours)), (
                shown
            )
    return found.rows


def _rounded(cell):
    return float(f"{cell:.9g}") if isinstance(cell, int | float) else cell


def _has_text(cells):
    """Cells with no value tie, whatever their text."""
    return any(isinstance(cell, str) for cell in cells)


def is_settled(plan):
    """Whether its rows don't depend on the order in which records are met, which RDF lacks."""
    for part in walk(plan):
        if isinstance(part, a.Select):
            is_ranking = part.ties and part.limit and part.order_by
            if (part.limit is not None or part.offset) and not is_ranking:
                return False
            shown = [*part.columns, *(order.by for order in part.order_by)]
            if is_grouped(part) and any(
                isinstance(e, a.Field) and e not in part.group_by for e in shown
            ):
                return False
        for query in children(part) if isinstance(part, a.Compare) else ():
            is_total = isinstance(query, a.Select) and is_grouped(query) and not query.group_by
            if isinstance(query, a.Query) and not is_total:
                return False
    return True


class RandomPlans:
    """Settled plans, which follow the links of a graph as questions do."""

    def __init__(self, dataset, source):
        self.dataset, self.source, self.aliases = dataset, source, 0

    def plan(self):
        draw = self.source.random()
        if draw < 0.08:
            return a.Exists(self.select())
        if draw < 0.12:
            left, right = (self.total(self.source.choice(self.tables())) for _ in range(2))
            return a.Compare(left, self.source.choice(OPERATORS), right)
        if draw < 0.2:
            sources, fields = self.sources()
            columns = self.some(fields, 2)
            sides = (a.Select(sources, columns, self.condition(fields)) for _ in range(2))
            return a.Combine(self.source.choice(["union", "intersect", "except"]), *sides)
        if draw < 0.25:
            sources, fields = self.sources()
            keys = self.some(fields, 1)
            groups = a.Select(sources, (*keys, a.Aggregate("count")), group_by=keys)
            total = a.Aggregate(self.source.choice(["mean", "max", "count"]), a.Field("g", "1"))
            return a.Select((a.Source(groups, "g"),), (total,))
        return self.select()

    def select(self):
        random = self.source
        sources, fields = self.sources()
        where = self.condition(fields) if random.random() < 0.7 else None
        group_by, having, distinct = (), None, False
        draw = random.random()
        if draw < 0.2:
            return a.Select(sources, self.several(lambda: self.aggregate(fields)), where)
        if draw < 0.55:
            group_by = self.several(lambda: self.expression(fields))
            columns = group_by + self.several(lambda: self.aggregate(fields))
            if random.random() < 0.3:
                having = a.Compare(a.Aggregate("count"), random.choice(OPERATORS), a.Value(2))
        else:
            columns, distinct = self.several(lambda: self.expression(fields)), draw > 0.85
        order = [a.Order(by, random.random() < 0.5) for by in self.some(columns, 2)]
        order = tuple(order) if random.random() < 0.5 else ()
        limit = random.choice([None, 1, 1, 3]) if order else None
        offset = random.choice([0, 0, 1, 2]) if limit else 0
        return a.Select(sources, columns, where, group_by, having, order, limit, offset, distinct)

    def tables(self):
        return [table for table in self.dataset.tables if not table.owner]

    def opened(self, name):
        """A source's alias, and its fields with their tables' names."""
        self.aliases += 1
        alias, table = f"t{self.aliases}", self.dataset.table(name)
        columns = table.columns[1:] if table.owner else table.columns
        return alias, {a.Field(alias, column.name): name for column in columns}

    def neighbours(self, name):
        """Each way to another table: our column, its name, and its column."""
        for link in self.dataset.links:
            if link.table == name:
                yield link.columns[0], link.target, link.target_columns[0]
            if link.target == name:
                yield link.target_columns[0], link.table, link.columns[0]

    def sources(self):
        random, tables = self.source, self.tables()
        (first,) = random.choices(tables, [len(table.columns) ** 2 for table in tables])
        alias, fields = self.opened(first.name)
        sources = [a.Source(first.name, alias)]
        for _ in range(random.choice([0, 0, 1, 1, 2])):
            near = random.choice(sources)
            if ways := list(self.neighbours(near.table)):
                ours, name, theirs = random.choice(ways)
                alias, more = self.opened(name)
                on = a.Compare(a.Field(near.alias, ours), "=", a.Field(alias, theirs))
                if random.random() < 0.15:
                    on = a.And((on, self.test(more)))
                sources.append(a.Source(name, alias, on, outer=random.random() < 0.4))
                fields |= more
        return tuple(sources), fields

    def kind(self, field, fields):
        return self.dataset.table(fields[field]).column(field.column).kind

    def of_kinds(self, fields, kinds):
        return [field for field in fields if self.kind(field, fields) in kinds]

    def some(self, choices, most):
        choices = list(dict.fromkeys(choices))
        return tuple(self.source.sample(choices, min(self.source.randint(1, most), len(choices))))

    def several(self, make):
        return tuple(dict.fromkeys(make() for _ in range(self.source.randint(1, 2))))

    def expression(self, fields):
        random, draw = self.source, self.source.random()
        amounts, dates = self.of_kinds(fields, AMOUNTS), self.of_kinds(fields, ["date"])
        if draw < 0.1 and amounts:
            other = random.choice([*amounts, a.Value(2), a.Value(0), a.Value(-1.5)])
            return a.Arithmetic(random.choice("+-*/"), random.choice(amounts), other)
        if draw < 0.22 and dates:
            return a.DatePart(random.choice(PARTS), random.choice(dates))
        if draw < 0.24 and dates:
            return a.Arithmetic("-", random.choice(dates), a.Value("2001-02-03"))
        return random.choice(list(fields))

    def aggregate(self, fields):
        random, draw = self.source, self.source.random()
        where = self.test(fields) if random.random() < 0.15 else None
        amounts, field = self.of_kinds(fields, AMOUNTS), random.choice(list(fields))
        if draw < 0.35 and amounts:
            function = random.choice(["sum", "mean"])
            return a.Aggregate(function, random.choice(amounts), where=where)
        if draw < 0.5:
            return a.Aggregate(random.choice(["min", "max"]), field, where=where)
        if draw < 0.7:
            return a.Aggregate("count", field, random.random() < 0.5, where)
        return (
            a.Share(a.Aggregate("count"), where)
            if draw < 0.8
            else a.Aggregate("count", where=where)
        )

    def total(self, table):
        alias, fields = self.opened(table.name)
        amounts = self.of_kinds(fields, AMOUNTS)
        total = (
            a.Aggregate("mean", self.source.choice(amounts)) if amounts else a.Aggregate("count")
        )
        return a.Select((a.Source(table.name, alias),), (total,), self.test(fields))

    def value(self, field, fields):
        random, kind = self.source, self.kind(field, fields)
        cells = self.dataset.cells[fields[field]][field.column]
        code = random.randrange(len(cells.texts))
        if kind == "text":
            return a.Value(cells.texts[code] if random.random() < 0.95 else 'no "such" \\u0041')
        if kind == "date":
            day = f"{random.randint(1999, 2002)}-0{random.randint(1, 3)}-0{random.randint(1, 3)}"
            return a.Value(random.choice([day, day[:7], day[:4], f"{day[:4]}-Q1"]))
        value = cells.values.item(code)
        return a.Value(cells.texts[code] if value != value else value)

    def condition(self, fields, depth=2):
        random, draw = self.source, self.source.random()
        if depth and draw < 0.3:
            members = tuple(self.condition(fields, depth - 1) for _ in range(2))
            return random.choice([a.And, a.And, a.Or])(members)
        if depth and draw < 0.42:
            return a.Not(self.condition(fields, depth - 1))
        near = random.choice(list(fields))
        if depth and draw < 0.65 and (ways := list(self.neighbours(fields[near]))):
            ours, name, theirs = random.choice(ways)
            alias, inner = self.opened(name)
            ours, theirs, source = (
                a.Field(near.source, ours),
                a.Field(alias, theirs),
                a.Source(name, alias),
            )
            where = self.condition(inner, depth - 1)
            if draw < 0.48:
                where = a.And((a.Compare(theirs, "=", ours), where))
                return a.Exists(a.Select((source,), (a.Field(alias, ROW),), where))
            if draw < 0.52:
                having = a.Compare(a.Aggregate("count"), ">", a.Value(1))
                return a.In(ours, a.Select((source,), (theirs,), None, (theirs,), having))
            return a.In(ours, a.Select((source,), (theirs,), where))
        if depth and draw < 0.7 and self.kind(near, fields) in AMOUNTS:
            table = self.dataset.table(fields[near])
            return a.Compare(near, random.choice(["<", ">"]), self.total(table))
        return self.test(fields)

    def test(self, fields):
        random, draw = self.source, self.source.random()
        field = random.choice(list(fields))
        kind, value = self.kind(field, fields), self.value(field, fields)
        if draw < 0.12:
            return a.Blank(field)
        if draw < 0.24:
            return a.In(field, (value, self.value(field, fields)))
        if draw < 0.32:
            other = random.choice(self.of_kinds(fields, [kind]))
            return a.Compare(field, random.choice(OPERATORS), other)
        if kind == "text" and draw < 0.5:
            start, place = (
                random.randint(0, 1),
                random.choice(["anywhere", "start", "end", "whole"]),
            )
            return a.Match(field, value.value[start : start + 3].upper(), place)
        if kind != "text" and draw < 0.45:
            return a.Between(field, value, self.value(field, fields))
        operators = OPERATORS if kind != "text" or draw > 0.95 else ("=", "=", "=", "!=")
        return a.Compare(field, random.choice(operators), value)


PREFIXES = """\
@prefix : <http://example.org/> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
@prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
"""
# Each property's objects, as different owners might write them.
HABITS = {
    "topic": [
        ['"sea"', '"War"', '"war story"', r'"a \"b\" \\u0041"'],
        ['"sea"@en', '"sea"', '"sea"@en-GB, "Meer"@de', '"War"@en, "guerre"@fr', '"Krieg"@de'],
        [
            '"war  story"',
            '" war story"',
            '"war\u00a0story"',
            '"sea "',
            '""',
            '"cafe\u0301"',
            '"café"',
        ],
        ['( "sea" "War" )', "()", '[ a rdf:Bag ; rdf:_1 "sea" ; rdf:_2 "trade"@en ]', '"War"'],
    ],
    "price": [
        ["5", "7", "12"],
        ["5", "5.0", "7.10", "2e1", "20", '"0.2"^^xsd:float'],
        ['"$5"', '"$7.10"', '"$1,200"', '"$12"', '"$9"', '"n/a"', "12"],
        ["5.5", "7.25", "1.0", "8.0", "9.5", '"on request"'],
        ["[ rdf:value 5 ]", "[ a :Price ; rdf:value 7 ]", "12"],
    ],
    "published": [
        ['"1999"^^xsd:gYear', '"2001"^^xsd:gYear', '"-0044"^^xsd:gYear', '"0800"^^xsd:gYear'],
        ['"2000-01-02"^^xsd:date', '"2001-02-03Z"^^xsd:date', '"2001-02"^^xsd:gYearMonth'],
        ['"2000-01-02T10:30:00+00:00"^^xsd:dateTime', '"2001-02-03T00:00:00"^^xsd:dateTime'],
        ['"2 January 2000"', '"2001-03-01"', '"3 Feb 2002"@en'],
        ["1999", "2000", "2002"],
    ],
    "length": [
        ['"PT90M"^^xsd:duration', '"PT2H"^^xsd:duration', '"P1DT1H"^^xsd:dayTimeDuration'],
        ['"90 minutes"', '"2 hours"@en', '"45 min"'],
    ],
    "inStock": [["true", "false", '"1"^^xsd:boolean'], ['"yes"', '"no"']],
    "author": [
        [":p0", ":p1, :p2", ":p3, :p0", '"Zed"'],
        ["( :p0 :p1 )", ":p2", "[ a rdf:Seq ; rdf:_1 :p3 ; rdf:_2 :p1 ]"],
        ["_:q", ":p1, _:q", '[ a :Person ; rdfs:label "Ann" ; :born 1950 ]', ":p2"],
    ],
    "shelf": [['[ :room "Attic" ; :level 2 ]', '[ :room "Hall"@en ]'], ['[ rdfs:label "Top" ]']],
}


def random_rdf(source):
    """Turtle about books and people, in a random choice of habits."""
    lines = [
        PREFIXES,
        ':Book a rdfs:Class ; :topic "reading" . _:q a :Person ; rdfs:label "Quill" .',
    ]
    habits = {name: source.choice(choices) for name, choices in HABITS.items()}
    classes = source.choice([[":Book"], [":Book", ":Atlas"]])
    lines += [":Atlas rdfs:subClassOf :Book ."] * (len(classes) > 1)
    for number in range(12):
        label = f'"Book {number % 11}"@en, "Buch {number}"@de'
        lines.append(f":b{number} a {source.choice(classes)} ; rdfs:label {label} .")
        for name, objects in habits.items():
            if source.random() < 0.8:
                lines.append(f":b{number} :{name} {source.choice(objects)} .")
    for number in range(5):
        lines.append(f':p{number} a :Person ; rdfs:label "Name {number}" .')
        for name, objects in {"born": ["1950", "1962"], "topic": habits["topic"]}.items():
            lines += [f":p{number} :{name} {source.choice(objects)} ."] * (source.random() < 0.7)
    return "\n".join(lines)
