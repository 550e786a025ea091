"""Layouts, workbooks, databases and frames."""

import gzip
import pickle
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import date, datetime, timedelta
from urllib.parse import urlsplit

import duckdb
import pandas as pd
import polars as pl
import psycopg
import pytest
import xlsxwriter
from graph_helpers import column_of, records, rows_of, write

from spacy_relsurf.errors import RelsurfError
from spacy_relsurf.graph.read import read_data, read_dataset
from spacy_relsurf.graph.records import Link
from spacy_relsurf.graph.sources.given import as_sources
from spacy_relsurf.storage import state_to_bytes
from spacy_relsurf.training import build_pipeline, train

HEADER, BODY = "name,team,cost\n", "Pen,Art,3\nInk,Art,9\nSaw,Shop,20\nAxe,Shop,5\n"
ROWS = [("Pen", "Art", 3), ("Ink", "Art", 9), ("Saw", "Shop", 20), ("Axe", "Shop", 5)]
LAYOUTS = {
    "total": (HEADER + BODY + "TOTAL:,,37\n", "row of totals (6)"),
    "bare total": (HEADER + BODY + ",,37\n", "row of totals (6)"),
    "total and average": (HEADER + BODY + "Total,,37\nAverage,,9.25\n", "rows of totals (6, 7)"),
    "subtotals": (
        HEADER + BODY.replace("Saw", "Subtotal,Art,12\nSaw") + ",Shop Total,25\nGrand Total,,37\n",
        "rows of totals (4, 7, 8)",
    ),
    "remark": (HEADER + BODY + "\nPrices include tax\n", "remarks under the table (7)"),
    "code fence": ("```\n" + HEADER + BODY + "```\n", "remarks under the table (7)"),
    "source": (HEADER + BODY + "Source: the ledger,,\n", "remarks under the table (6)"),
    "title with a comma": (
        "Prices, spring\n"
        + (HEADER + BODY).replace(",", ";").replace("\n", ",0\n").replace("t,0", "t"),
        "row above the header (1)",
    ),
}


@pytest.mark.parametrize(("content", "note"), LAYOUTS.values(), ids=LAYOUTS)
def test_rows_that_are_no_records_are_left_out_and_named(tmp_path, content, note):
    dataset = records(tmp_path, content)
    assert rows_of(dataset, "items") == ROWS
    assert note in " ".join(dataset.notes)


@pytest.mark.parametrize(
    "last", ["Total Recall,Film,37", "Total,Oil,4", "Awl,,", ",Art,37", "Axe,Shop,5", "Sum Up,,2"]
)
def test_odd_last_rows_are_records(tmp_path, last):
    dataset = records(tmp_path, HEADER + BODY + last)
    assert (dataset.table("items").size, dataset.notes) == (5, ())


def test_unseen_differences_are_tidied_in_any_row(tmp_path):
    spellings = ["Café Ré ", "Cafe\u0301  Ré", "Ca\0fé\u00a0Ré", "\u200bCafé\tRé"]
    rows = [f"Pen {n},{spellings[n % 4]}" + ",1" * (n > 600) for n in range(1200)]
    dataset = records(tmp_path, "\n".join(["name,shop,cost", *rows]))
    assert list(dataset.cells["items"]["shop"].texts) == ["Café Ré"]
    assert column_of(dataset, "items", "cost") == [None] * 601 + [1] * 599


def test_three_columns_with_no_first_header_are_no_triples(tmp_path):
    dataset = records(tmp_path, ",town,cost\nPen,Oslo,3\nInk,town,9\n")
    assert rows_of(dataset, "items") == [("Pen", "Oslo", 3), ("Ink", "town", 9)]


@pytest.mark.parametrize(
    ("last", "value"), [("1970-01-03T00:01:00", 172860), ("1970-02-30 00:00:00",) * 2]
)
def test_timestamps_of_one_form(tmp_path, last, value):
    rows = [f"Pen {n},1970-01-02 00:00:0{n}" for n in range(4)]
    dataset = records(tmp_path, "\n".join(["name,sold", *rows, f"Ink,{last}"]))
    assert column_of(dataset, "items", "sold") == [*range(86400, 86404), value]
    assert dataset.table("items").column("sold").precision == "second"


def test_files_for_each_period_are_one_table_but_others_are_not(tmp_path):
    for name in ("sales 2023", "sales 2024", "refunds"):
        write(tmp_path, f"{name}.csv", HEADER + "Pen,Art,3\n")
    write(tmp_path, "readme.md", "Exports from the till.")
    dataset = read_dataset(tmp_path)
    assert rows_of(dataset, "sales") == [(*ROWS[0], "sales 2023"), (*ROWS[0], "sales 2024")]
    assert rows_of(dataset, "refunds") == ROWS[:1]


def test_a_workbook_is_read_as_it_is_shown(tmp_path):
    formats = ["0%", "00000", "[h]:mm:ss", "General", "[$€-407]#,##0.00", "d/m/yy h:mm"]
    values = [0.07, 2134, timedelta(hours=26), 7e-12, 1.234, datetime(1970, 1, 2, 0, 1)]
    with xlsxwriter.Workbook(tmp_path / "staff.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(
            0, 0, ["Team", "Name", "Cut", "Post", "Shift", "Dose", "Fee", "Seen", "Cost"]
        )
        sheet.merge_range(1, 0, 2, 0, "Art")
        sheet.merge_range(1, 8, 2, 8, 50)
        for row, name in enumerate(["Ida", "Omar"], 1):
            sheet.write(row, 1, name)
            for column, (value, form) in enumerate(zip(values, formats, strict=True), 2):
                sheet.write(row, column, value, book.add_format({"num_format": form}))
        sheet.write_row(3, 0, ["Total", *[None] * 7, "=SUM(I2:I3)"])
        book.add_worksheet("Notes").write_column(0, 0, ["Notes", "Ask before you edit."])
    dataset = read_dataset(tmp_path / "staff.xlsx")
    shown = (7, "02134", 1560, 7e-12, 1.234, 86460)
    assert rows_of(dataset, "staff") == [("Art", "Ida", *shown, 50), ("Art", "Omar", *shown, None)]
    assert [c.unit for c in dataset.tables[0].columns if c.unit] == ["%", "EUR"]
    assert "left out the sheet 'Notes'" in dataset.notes[-1]


def test_a_header_over_headers_joins_them(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "shops.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.merge_range(0, 0, 0, 1, "Details")
        sheet.merge_range(0, 2, 0, 3, "Sales")
        sheet.merge_range(0, 4, 1, 4, "Staff")
        sheet.write_row(1, 0, ["name", "town", "online", "in store"])
        sheet.write_row(2, 0, ["Kell", "Oslo", 4, 5, 2])
        sheet.write_row(3, 0, ["Brio", "Riga", 6, 7, 3])
    dataset = read_dataset(tmp_path / "shops.xlsx")
    assert list(dataset.cells["shops"]) == [
        "name",
        "town",
        "Sales online",
        "Sales in store",
        "Staff",
    ]


def test_formulas_need_their_saved_values(tmp_path):
    def saved(value):
        with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
            sheet = book.add_worksheet()
            sheet.write_row(0, 0, ["name", "net", "gross"])
            sheet.write_row(1, 0, ["Pen", 3])
            sheet.write_formula(1, 2, "=B2*2", None, value)
        return read_dataset(tmp_path / "a.xlsx")

    assert rows_of(saved(6), "a") == [("Pen", 3, 6)]
    for unsaved in (0, ""):
        with pytest.raises(RelsurfError, match="column gross: its formulas have no saved values"):
            saved(unsaved)


def test_a_formula_with_no_value_is_found_in_any_row(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["name", *(f"Pen {n}" for n in range(600))])
        sheet.write_column(0, 1, ["net", *range(599), "=B2+1"])
    with pytest.raises(RelsurfError, match="column net: its formulas have no saved values"):
        read_dataset(tmp_path / "a.xlsx")


def test_each_cell_keeps_the_currency_of_its_format(tmp_path):
    forms = [*['"$"0.00'] * 600, "[$€-407]0.00", "[$CHF] 0.00"]
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["name", "price"])
        for row, form in enumerate(forms, 1):
            sheet.write(row, 0, f"Pen {row}")
            sheet.write(row, 1, 5, book.add_format({"num_format": form}))
    assert read_dataset(tmp_path / "a.xlsx").cells["a"]["price"].row_texts()[-3:] == [
        *("$5", "€5", "CHF5")
    ]


def test_text_with_some_small_numbers_is_no_link(tmp_path):
    path = write(tmp_path, "a.csv", "id,name,fit\n1,Cap,2\n2,Hat,XL\n3,Fez,1\n4,Bob,S\n")
    dataset = read_dataset(path)
    assert (dataset.links, dataset.table("a").column("fit").kind) == ((), "text")


def test_a_second_table_is_not_added_to_the_first(tmp_path):
    path = write(tmp_path, "a.csv", "item,amount\na,1\nb,2\n\nregion,target\nN,100\nS,200\n")
    with pytest.raises(RelsurfError, match="row 5 looks like the header of a second table"):
        read_dataset(path)
    path = write(tmp_path, "a.csv", "item,amount\na,1\nb,2\n\nc,TBD\nd,100\n")
    assert read_dataset(path).table("a").size == 4


def test_duckdb_views_and_endless_dates(tmp_path):
    with closing(duckdb.connect(tmp_path / "a.duckdb")) as database:
        database.execute("""
            CREATE TABLE pass (ends TIMESTAMP, due DATE);
            INSERT INTO pass VALUES ('infinity', '-infinity'), ('1970-01-02', '1970-01-03');
            CREATE VIEW latest AS FROM pass;
        """)
    dataset = read_dataset(tmp_path / "a.duckdb")
    assert [cells.row_texts() for cells in dataset.cells["pass"].values()] == [
        [None, "1970-01-02"],
        [None, "1970-01-03"],
    ]
    assert "left out the views and virtual tables (latest)." in dataset.notes[0]


def test_parquet_gives_what_the_saved_frame_does(tmp_path):
    frame = pl.DataFrame(
        {
            "name": ["Pen", "Ink"],
            "sold": pl.Series([datetime(2024, 7, 1), datetime(2024, 1, 1, 23, 5, 0, 500_000)]),
            "took": [timedelta(hours=25), None],
            "laps": [[timedelta(minutes=5)], []],
            "cost": pl.Series([0.1, float("nan")], dtype=pl.Float32),
            "size": [{"it's": 2.0, "wait": timedelta(minutes=1)}, None],
            "new": [True, None],
            "logo": [b"\0", None],
        }
    ).with_columns(pl.col("sold").dt.replace_time_zone("Asia/Tokyo"))
    frame.write_parquet(plain := tmp_path / "plain")
    path = write(tmp_path, "data [*].parquet.gz", gzip.compress(plain.read_bytes()))
    for source in (frame, path):
        cells = next(iter(read_dataset(source).cells.values()))
        assert {name: column.row_texts() for name, column in cells.items()} == {
            "name": ["Pen", "Ink"],
            "sold": ["2024-07-01", "2024-01-01 23:05:00.500"],
            "took": ["25:00:00", None],
            "laps": ["0:05:00", None],
            "cost": ["0.1", None],
            "size it's": ["2", None],
            "size wait": ["0:01:00", None],
            "new": ["true", None],
        }


@pytest.mark.parametrize("as_int96", [False, True])
def test_a_time_in_parquet_keeps_its_offset(tmp_path, as_int96):
    times = pd.to_datetime(["2024-01-01 23:00-03:30"])
    frame = pd.DataFrame({"name": ["Pen"], "sold": times})
    frame.to_parquet(tmp_path / "a.parquet", use_deprecated_int96_timestamps=as_int96)
    assert read_dataset(tmp_path / "a.parquet").cells["a"]["sold"].row_texts() == [
        "2024-01-01 23:00:00"
    ]


def test_pandas_own_types_in_parquet_are_never_bare_numbers(tmp_path):
    frame = pd.DataFrame({"name": ["Pen", "Ink"]})
    frame["took"] = pd.Categorical(pd.to_timedelta(["1h", "2h"]))
    frame["month"] = pd.period_range("2024-01", periods=2, freq="M")
    frame.to_parquet(tmp_path / "a.parquet")
    dataset = read_dataset(tmp_path / "a.parquet")
    assert list(dataset.cells["a"]) == ["name", "took"]
    assert dataset.cells["a"]["took"].row_texts() == ["1:00:00", "2:00:00"]
    assert "left out month" in dataset.notes[0]


def test_json_as_pandas_writes_it_by_default(tmp_path):
    pd.DataFrame({"name": ["Pen", "Ink"], "price": [2, None]}).to_json(tmp_path / "a.json")
    cells = read_dataset(tmp_path / "a.json").cells["a"]
    assert {name: column.row_texts() for name, column in cells.items()} == {
        "name": ["Pen", "Ink"],
        "price": ["2", None],
    }
    pd.DataFrame({"sales": [5, 6]}, index=[2023, 2024]).to_json(tmp_path / "a.json")
    assert read_dataset(tmp_path / "a.json").cells["a"]["index"].row_texts() == ["2023", "2024"]


READ_ALONE = """
import sys
sys.modules.update(dict.fromkeys(["pandas", "polars", "pyarrow", "pytz"]))
from spacy_relsurf.graph.read import read_dataset
sizes = [read_dataset(sys.argv[1]).tables[0].size]
loaded = {"chardet", "duckdb", "openpyxl", "pyoxigraph", "python_calamine"} & set(sys.modules)
print(sizes + [read_dataset(path).tables[0].size for path in sys.argv[2:]], list(loaded))
"""


def test_files_need_no_library_of_frames_and_a_csv_needs_no_other_reader(tmp_path):
    paths = [write(tmp_path, "a.csv", HEADER + BODY), tmp_path / "a.parquet", tmp_path / "a.duckdb"]
    with closing(duckdb.connect(paths[2])) as database:
        database.execute(
            f"CREATE TABLE a AS SELECT *, now() seen, [now()] AS all FROM '{paths[0]}'"
        )
        database.execute(f"COPY a TO '{paths[1]}'")
    output = subprocess.check_output([sys.executable, "-c", READ_ALONE, *paths], text=True)
    assert output.strip() == "[4, 4, 4] []"


@pytest.mark.parametrize(
    ("index", "header"), [(["a", "b"], "name"), (pd.date_range("2024-01-01", periods=2), "date")]
)
def test_an_index_with_no_name_is_kept_unless_it_counts_rows(tmp_path, index, header):
    frame = pd.DataFrame({"sold": [3, 4]}, index=index)
    frame.to_parquet(tmp_path / "data.parquet")
    for source in (frame, tmp_path / "data.parquet"):
        assert set(read_dataset(source).cells["data"]) == {header, "sold"}


@pytest.mark.parametrize(
    "source",
    ["jdbc:postgresql://ann:s3cret@localhost/a", "ann:s3cret@localhost/a", "password=s3cret"],
)
def test_a_mistyped_address_keeps_its_password(source):
    with pytest.raises(RelsurfError, match="postgresql://user@host") as error:
        read_dataset(source)
    assert "s3cret" not in str(error.value)


SCRIPT = """
    CREATE TABLE "Band" (id INTEGER PRIMARY KEY, name TEXT, active BOOLEAN);
    CREATE TABLE gig (act INTEGER REFERENCES "Band" (id), "a ""fee"" " DECIMAL(8, 2), day DATE);
    CREATE TABLE fan (band_id INTEGER, town TEXT);
    CREATE TABLE unused (note TEXT);
    INSERT INTO "Band" VALUES (1, 'null', true), (2, 'Acme, Inc.', false), (3, 'Total', NULL);
    INSERT INTO gig VALUES (1, 1.25, '1970-01-02'), (1, 1.25, '1970-01-02'), (2, NULL, NULL);
    INSERT INTO fan VALUES (2, 'Oslo'), (2, 'oslo');
"""


def check_bands(dataset):
    assert rows_of(dataset, "Band") == [(1, "null", 1), (2, "Acme, Inc.", 0), (3, "Total", None)]
    assert rows_of(dataset, "gig") == [(1, 1.25, 86400), (1, 1.25, 86400), (2, None, None)]
    assert rows_of(dataset, "fan") == [(2, "Oslo"), (2, "oslo")]
    assert (dataset.table("unused").size, dataset.table("Band").key) == (0, ("id",))
    assert set(dataset.links) == {
        Link("gig", ("act",), "Band", ("id",)),
        Link("fan", ("band_id",), "Band", ("id",)),
    }


@pytest.mark.parametrize("engine", ["sqlite", "duckdb"])
def test_a_database_file_is_read_whole_and_left_unchanged(tmp_path, engine):
    path = tmp_path / "my music#1.db"
    with closing({"sqlite": sqlite3, "duckdb": duckdb}[engine].connect(path)) as database:
        getattr(database, "executescript", database.execute)(SCRIPT)
    before = path.read_bytes()
    graph, dataset = read_data(path)
    check_bands(dataset)
    assert dataset.table("gig").column("act").relation == "gig.act"
    assert [graph.names[node] for node in dataset.nodes["Band"]] == ["null", "Acme, Inc.", "Total"]
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (before, [path])


def test_sqlite_as_people_fill_it(tmp_path):
    with closing(sqlite3.connect(tmp_path / "a.sqlite")) as database:
        database.executescript("""
            CREATE TABLE shop (code TEXT PRIMARY KEY, staff TEXT, opened TEXT, logo BLOB);
            CREATE TABLE sale (shop INT REFERENCES SHOP, till REFERENCES gone (id));
            INSERT INTO shop VALUES ('7', '12', '01/02/2024', x'00'), ('8', '', NULL, NULL);
            INSERT INTO sale VALUES (7, 1);
        """)
    dataset = read_dataset(tmp_path / "a.sqlite")
    assert rows_of(dataset, "shop") == [("7", 12, "01/02/2024"), ("8", None, None)]
    assert dataset.links == (Link("sale", ("shop",), "shop", ("code",)),)
    assert column_of(dataset, "sale", "shop") == ["7"]
    assert ["binary" in dataset.notes[0], "--date-order" in dataset.notes[1]] == [True, True]


def test_two_databases_keep_their_own_tables_and_links(tmp_path):
    for name in ("a.db", "b.db"):
        with closing(sqlite3.connect(tmp_path / name)) as database:
            database.executescript(SCRIPT + "CREATE VIEW towns AS SELECT town FROM fan;")
    dataset = read_dataset(tmp_path)
    assert Link("gig 2", ("act",), "Band 2", ("id",)) in dataset.links
    assert "left out the views and virtual tables (towns)." in dataset.notes[0]


@pytest.mark.parametrize("content", [b"", b"name,cost\n", b"SQLite format 3\0" + bytes(200)])
def test_a_damaged_database_is_named(tmp_path, content):
    with pytest.raises(RelsurfError, match=r"a\.db.*SQLite"):
        read_dataset(write(tmp_path, "a.db", content))


@pytest.mark.parametrize("library", [pd, pl])
def test_frames(library):
    frame = library.DataFrame(
        {
            "name": ["Pen ", None],
            "year": [1925.0, float("nan")],
            "sold": [datetime(1970, 1, 1, 1), None],
            "due": [date(1970, 1, 2), None],
            "took": [timedelta(hours=25), None],
            "new": [True, False],
            "tags": [["a, b", "c"], []],
        }
    )
    dataset = read_dataset({"tools": frame})
    assert rows_of(dataset, "tools") == [
        ("Pen", 1925, 3600, 86400, 1500, 1, "a, b, c"),
        (*[None] * 5, 0, None),
    ]
    assert column_of(dataset, "tools_tags", "tags") == ["a, b", "c"]
    assert read_dataset(frame).table("data").size == 2


@pytest.fixture(scope="module")
def music_url(postgres_url):
    with psycopg.connect(postgres_url) as database:
        database.execute("CREATE SCHEMA music; SET search_path = music;" + SCRIPT)
    return f"{postgres_url}?options=-csearch_path%3Dmusic"


def test_a_server_is_read_and_its_password_is_kept_nowhere(music_url, caplog):
    password = urlsplit(music_url).password
    dataset = read_data(music_url)[1]
    check_bands(dataset)
    assert (dataset.server.schema, dataset.server.password) == ("music", password)
    shown = f"{dataset} {as_sources(music_url)} {caplog.text}".encode()
    assert password.encode() not in shown + state_to_bytes(dataset.to_state()) + pickle.dumps(
        dataset
    )


def test_a_large_table_on_a_server_is_sampled(postgres_url, monkeypatch):
    monkeypatch.setattr("spacy_relsurf.graph.sources.postgres.SAMPLE_ROWS", 2000)
    with psycopg.connect(postgres_url) as database:
        database.execute(
            "CREATE SCHEMA log; CREATE TABLE log.visit AS SELECT n AS id, '12' AS room, "
            "interval '26 hours' AS stay FROM generate_series(1, 9000) n; ANALYZE log.visit"
        )
    dataset = read_data(f"{postgres_url}?options=-csearch_path%3Dlog")[1]
    rows = rows_of(dataset, "visit")
    assert (dataset.table("visit").size, dataset.table("visit").key) == (9000, ())
    assert 0 < len(rows) <= 2000 < rows[-1][0]
    assert rows[0][1:] == ("12", 1560)


def test_training_takes_a_frame():
    nlp = train(pd.DataFrame({"lamp": ["Arc", "Dome"], "maker": ["Kell", "Brio"]}), answer=False)
    assert "lamp.maker" in nlp("who is the maker of Dome")._.relsurf_relations


def test_a_wrong_password_is_not_repeated(music_url):
    with pytest.raises(RelsurfError, match="authentication failed") as raised:
        read_dataset(music_url.replace(urlsplit(music_url).password + "@", "w@r/o#ng@"))
    assert "o#ng" not in str(raised.value)


def test_a_password_in_the_config_is_refused_since_that_is_saved(music_url):
    nlp = build_pipeline(answer=False)
    nlp.config["paths"]["graph"] = music_url
    with pytest.raises(RelsurfError, match="PGPASSWORD"):
        nlp.get_pipe("relsurf_enrich").initialize(nlp=nlp, graph=music_url)


@pytest.mark.parametrize(
    ("url", "kept", "password"),
    [
        ("postgresql://ann:p%40ss@db:5/shop", "postgresql://ann@db:5/shop", "p@ss"),
        ("postgres://ann:a?b=c@d@db/shop", "postgresql://ann@db/shop", "a?b=c@d"),
        (
            "postgresql+psycopg://db/s?password=x&sslmode=require",
            "postgresql://db/s?sslmode=require",
            "x",
        ),
        (
            "postgresql://db:5/s?sslmode=require&user=a@b",
            "postgresql://db:5/s?sslmode=require&user=a@b",
            None,
        ),
    ],
)
def test_a_password_is_taken_out_of_any_url(url, kept, password):
    [address] = as_sources(url)
    assert (address.url, address.password) == (kept, password)


def test_other_servers_are_refused_without_their_url():
    with pytest.raises(RelsurfError, match=r"^Can't read mysql:// addresses\. [^@]*$"):
        as_sources("mysql://ann:secret@db/shop")
