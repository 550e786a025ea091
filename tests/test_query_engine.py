"""What a plan gives where SQL's own reading would be wrong, and the engine's guards."""

import multiprocessing
import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest

from spacy_relsurf.errors import RelsurfError
from spacy_relsurf.graph.read import dataset_from_rows
from spacy_relsurf.query import algebra as a
from spacy_relsurf.query.algebra import Aggregate, Compare, Field, Order, Select, Source, Value
from spacy_relsurf.query.engine import Engine
from spacy_relsurf.query.errors import PlanError, TooCostlyError
from spacy_relsurf.query.json_plans import plan_from_json, plan_to_json
from spacy_relsurf.query.kinds import kind_of

ORDERS = [
    ["1", "North", "$0.10", "2024-03-31 18:00", "4"],
    ["2", "North", "$0.20", "2024-04-01 09:00", "2-3"],
    ["3", "South", "$0.30", "2025-01-01 00:00", "5"],
    ["4", None, None, None, None],
    *([str(i), "West", "$0.00", "2020-01-01 10:00", str(i % 3)] for i in range(5, 40)),
]
ITEMS = [["1", "pen"], ["1", "ink"], ["2", "pen"], ["3", "pad"]]
FROM = (Source("orders"),)
ID, REGION, TOTAL, PLACED, BOXES = (
    Field("orders", name) for name in ("id", "region", "total", "placed", "boxes")
)
SUM = Aggregate("sum", TOTAL)
FIRST_FOUR = Compare(ID, "<", Value(5))


@pytest.fixture(scope="module")
def engine():
    orders = ["id", "region", "total", "placed", "boxes"], ORDERS
    return Engine(dataset_from_rows({"orders": orders, "items": (["order_id", "product"], ITEMS)}))


def ids(engine, where):
    return [row[0] for row in engine.run(Select(FROM, (ID,), a.And((FIRST_FOUR, where)))).rows]


def test_cells_come_typed_and_as_written(engine):
    result = engine.run(Select(FROM, (TOTAL, PLACED, a.DatePart("quarter", PLACED)), limit=1))
    assert result.columns == ["total", "placed", "placed quarter"]
    assert result.rows == [[0.1, "2024-03-31 18:00:00", "2024-Q1"]]
    assert result.texts == [["$0.10", "2024-03-31 18:00", "2024-Q1"]]


def test_a_join_never_multiplies_a_sum(engine):
    joined = (*FROM, Source("items", on=Compare(Field("items", "order_id"), "=", ID)))
    totals = SUM, Aggregate("sum", TOTAL, repeats=True), Aggregate("count")
    assert engine.run(Select(joined, totals)).rows == [[0.6, 0.7, 4]]


def test_equal_sums_of_decimals_tie(engine):
    best = Select(FROM, (REGION, SUM), group_by=(REGION,), order_by=(Order(SUM, True),), limit=1)
    assert engine.run(best).texts == [["North", "$0.3"], ["South", "$0.3"]]


def test_a_negation_includes_blanks(engine):
    assert ids(engine, a.Not(Compare(REGION, "=", Value("North")))) == [3, 4]


def test_a_date_stands_for_its_period(engine):
    assert ids(engine, Compare(PLACED, "=", Value("2024-03-31"))) == [1]
    assert ids(engine, Compare(PLACED, "<=", Value("2024-Q1"))) == [1]
    assert ids(engine, Compare(PLACED, ">", Value(2024))) == [3]


def test_a_cell_with_no_value_is_shown_found_and_reported(engine):
    assert engine.run(Select(FROM, (BOXES,), FIRST_FOUR, distinct=True)).rows == [
        [4],
        ["2-3"],
        [5],
        [None],
    ]
    assert ids(engine, a.Blank(BOXES)) == [4]
    assert ids(engine, Compare(BOXES, "=", Value("2-3"))) == [2]
    total = engine.run(Select(FROM, (Aggregate("sum", BOXES),), FIRST_FOUR))
    assert total.rows == [[9]] and "'boxes'" in total.notes[0]


def test_a_union_of_unlike_kinds_keeps_what_was_written(engine):
    total, placed = (Select(FROM, (field,), limit=1) for field in (TOTAL, PLACED))
    assert engine.run(a.Combine("union", total, placed)).rows == [["$0.10"], ["2024-03-31 18:00"]]


def test_a_sum_of_nothing_has_no_row_and_a_cut_is_reported(engine):
    assert engine.run(Select(FROM, (SUM,), Compare(ID, "<", Value(0)))).rows == []
    assert [engine.run(Select(FROM, (ID,)), limit=n).truncated for n in (38, 39)] == [True, False]


def test_names_and_values_stay_text():
    name = 'x"; DROP TABLE t; --$1'
    engine = Engine(dataset_from_rows({name: ([name], [["') OR ('1'='1"], ["other"]])}))
    where = Compare(Field(name, name), "=", Value("') OR ('1'='1"))
    result = engine.run(Select((Source(name),), (Aggregate("count"),), where))
    assert result.rows == [[1]] and "'1'" not in result.sql


@pytest.mark.parametrize(
    "plan",
    [
        Select((Source("orders.csv"),), (Aggregate("count"),)),
        Select(FROM, (Field("orders", "colour"),)),
        Select(FROM, (Field("items", "product"),)),
        Select(FROM, (Aggregate("sum", REGION),)),
        Select(FROM, (Aggregate("sum", SUM),)),
        Select(FROM, (a.DatePart("month", TOTAL),)),
        Select(FROM, (ID,), Compare(SUM, ">", Value(1))),
        Select(FROM, (ID,), Compare(TOTAL, ">", Value("cheap"))),
        Select(FROM, (ID,), Compare(TOTAL, ">", Value(float("nan")))),
        Select(FROM, (ID,), Compare(PLACED, ">", TOTAL)),
        Select(FROM, (ID,), a.In(ID, Select(FROM, (ID, TOTAL)))),
        Select(FROM, (ID,), limit=-1),
        Select(FROM + FROM, (ID,)),
        a.Combine("union", Select(FROM, (ID,)), Select(FROM, (ID, TOTAL))),
    ],
)
def test_a_plan_that_does_not_fit_is_refused(engine, plan):
    with pytest.raises(PlanError):
        engine.run(plan)


def test_kinds_follow_through_nested_queries(engine):
    sources = [Source(Select(FROM, (SUM, a.Arithmetic("/", SUM, SUM))), "q")]
    assert [kind_of(Field("q", i), sources, engine.dataset) for i in "01"] == ["money", "number"]


def test_a_query_is_stopped_at_the_time_limit_and_the_next_runs(engine):
    sources = tuple(Source("orders", f"o{i}") for i in range(8))
    product = Field("o0", "id")
    for source in sources[1:]:
        product = a.Arithmetic("*", product, Field(source.name, "id"))
    with pytest.raises(TooCostlyError, match="time limit"):
        engine.run(Select(sources, (Aggregate("sum", product, repeats=True),)), timeout=0.05)
    assert total(engine) == 0.6
    with pytest.raises(RelsurfError, match="above 0"):
        engine.run(Select(FROM, (ID,)), timeout=0)


def test_a_plan_past_the_size_limit_is_refused(engine):
    deep = FIRST_FOUR
    for _ in range(2000):
        deep = a.Not(deep)
    for where in (deep, a.Or((FIRST_FOUR,) * 2000)):
        with pytest.raises(TooCostlyError):
            engine.run(Select(FROM, (ID,), where))


@pytest.mark.parametrize(
    "change",
    [
        {"is": "Drop"},
        {"limit": "1; DROP"},
        {"limit": True},
        {"columns": [{"is": "Blank", "of": {"is": "Value", "value": 1}}]},
        {"columns": [{"is": "DatePart", "part": "epoch", "of": {"is": "Value", "value": 1}}]},
        {"columns": [{"is": "Field", "source": "orders"}]},
        {"colour": "red"},
    ],
)
def test_data_that_is_no_plan_is_refused(change):
    data = plan_to_json(Select(FROM, (SUM,)))
    assert data["ask"] == "sum" and plan_from_json(data) == Select(FROM, (SUM,))
    with pytest.raises(PlanError):
        plan_from_json(data | change)


def total(engine):
    return engine.run(Select(FROM, (SUM,))).rows[0][0]


def test_threads_share_an_engine_that_is_still_to_load(engine):
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(total, [pickle.loads(pickle.dumps(engine))] * 40)) == {0.6}


def test_an_open_engine_works_after_a_fork(engine):
    assert total(engine) == 0.6
    context = multiprocessing.get_context("fork")
    queue = context.Queue()
    child = context.Process(target=lambda: queue.put(total(engine)), daemon=True)
    child.start()
    assert queue.get(timeout=60) == 0.6
    child.join(60)
    assert child.exitcode == 0


def test_a_large_table_gains_columns_as_they_are_read():
    rows = [[f"n{i % 7}", f"{i % 100}.5", f"k{i % 3}"] for i in range(14_000)]
    engine = Engine(dataset_from_rows({"t": (["name", "size", "kind"], rows)}))

    def count(name):
        return engine.run(
            Select((Source("t"),), (Aggregate("count", Field("t", name), True),))
        ).rows

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(count, ["name", "size", "kind"] * 3)) == [[[7]], [[100]], [[3]]] * 3
