"""Random plans on random tables give what pandas gives, row for row and in the same order.

RELSURF_TABLE_SEEDS sets how many sets of tables are tried.
"""

import json
import os
from dataclasses import replace

import pandas as pd
import psycopg
import pytest
from pandas_plans import expected_rows
from psycopg import sql
from random_plans import SHAPE, PlanMaker, dataset_of_frames, random_frames

from spacy_relsurf.graph.records import Server
from spacy_relsurf.query.engine import Engine
from spacy_relsurf.query.json_plans import plan_from_json, plan_to_json
from spacy_relsurf.query.postgres import Postgres

PLANS = 40
TYPES = {
    "text": "text",
    "number": "integer",
    "money": "double precision",
    "year": "smallint",
    "date": "timestamp",
    "flag": "boolean",
}
FLAGS = {"yes": 1, "true": 1, "no": 0, "false": 0}


def on_server(dataset, frames, url, schema):
    types = {table: {c: TYPES[kind] for c, kind in kinds.items()} for table, kinds in SHAPE.items()}
    with psycopg.connect(url) as connection:
        connection.execute(f"CREATE SCHEMA {schema}")
        for table, frame in frames.items():
            name = sql.Identifier(schema, table).as_string()
            columns = (f"{sql.Identifier(c).as_string()} {t}" for c, t in types[table].items())
            connection.execute(f"CREATE TABLE {name} ({', '.join(columns)})")
            with connection.cursor().copy(f"COPY {name} FROM STDIN") as copy:
                for row in frame.itertuples(index=False):
                    copy.write_row([None if pd.isna(c) else str(c).removesuffix(".0") for c in row])
    return replace(dataset, server=Server(url, schema, types))


def comparable(rows):
    return [[FLAGS.get(cell, cell) for cell in row] for row in rows]


@pytest.mark.parametrize("seed", range(int(os.environ.get("RELSURF_TABLE_SEEDS", "3"))))
def test_both_engines_agree_with_pandas(seed, postgres_url):
    frames = random_frames(seed)
    dataset = dataset_of_frames(frames)
    engines = Engine(dataset), Postgres(on_server(dataset, frames, postgres_url, f"random{seed}"))
    maker = PlanMaker(dataset, seed)
    for plan in (maker.plan() for _ in range(PLANS)):
        expected = [pytest.approx(row, abs=1e-8) for row in comparable(expected_rows(plan, frames))]
        for engine in engines:
            result = engine.run(plan)
            assert comparable(result.rows) == expected, (plan, result.sql, result.parameters)
        assert plan_from_json(json.loads(json.dumps(plan_to_json(plan)))) == plan
