import bz2
import gzip
import json
import lzma
from datetime import date

import polars as pl
import pytest
import xlsxwriter
from graph_helpers import arrays, facts, objects, read, write

from spacy_relsurf.errors import RelsurfError
from spacy_relsurf.graph.read import read_graph
from spacy_relsurf.graph.sources.files import read_json_lines
from spacy_relsurf.graph.sources.texts import Snippet, read_questions, read_snippets

HEADER = "name,price,added,maker\n"
ROWS = "Café Lamp,1249.5,2021-03-14,Lénart\nOak Desk,349,2020-11-02,Müller\n"
CLEAN = HEADER + ROWS
EXPECTED = {
    ("Café Lamp", "item.price", 1249.5),
    ("Café Lamp", "item.added", 20210314),
    ("Café Lamp", "item.maker", "Lénart"),
    ("Oak Desk", "item.price", 349),
    ("Oak Desk", "item.added", 20201102),
    ("Oak Desk", "item.maker", "Müller"),
}
SAVED = {
    "bom": CLEAN.encode("utf-8-sig"),
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "utf-16 with tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "semicolons": CLEAN.replace(",", ";").replace("1249.5", "1.249,50"),
    "declared separator": "sep=|\n" + CLEAN.replace(",", "|"),
    "title": "Stock report,,,\nExported:,2024-01-01\n\n" + CLEAN,
    "blank rows": CLEAN.replace("\n", "\n,,,\n\n"),
    "spaces": CLEAN.replace(",", " , ").replace("Oak Desk", "Oak\u00a0Desk"),
    "decomposed accents": CLEAN.replace("é", "e\u0301"),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "totals": CLEAN + "Total,1598.5,,\n",
    "joined files": CLEAN.replace("Oak Desk", HEADER + "Oak Desk"),
    "row numbers": "".join(f"{i or ''},{line}\n" for i, line in enumerate(CLEAN.splitlines())),
    "spelt dates": CLEAN.replace("2021-03-14", "14-Mar-21").replace("2020-11-02", '"Nov 2, 2020"'),
    "us dates": CLEAN.replace("2021-03-14", "3/14/2021").replace("2020-11-02", "11/2/2020"),
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_files_as_people_save_them(tmp_path, content):
    assert facts(read(tmp_path, content)) == EXPECTED


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_compressed_files(tmp_path, suffix, module):
    assert facts(read(tmp_path, module.compress(CLEAN.encode()), f"items.CSV.{suffix}")) == EXPECTED


@pytest.mark.parametrize(
    ("suffix", "writer"),
    [("xlsx", "excel"), ("parquet", "parquet"), ("jsonl", "ndjson"), ("json", "json")],
)
def test_every_format_gives_the_same_arrays(tmp_path, suffix, writer):
    path = tmp_path / f"items.{suffix}"
    getattr(pl.read_csv(CLEAN.encode(), try_parse_dates=True), f"write_{writer}")(path)
    assert arrays(read_graph([path])) == arrays(read(tmp_path, CLEAN))


def test_each_sheet_of_a_workbook_is_a_table(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "shop.xlsx", {"default_date_format": "d/m/yy"}) as book:
        book.add_worksheet("Read me").write(0, 0, "Updated weekly")
        for name, rows in {
            "Lamps": [("name", "maker", "added"), (1984, "Kell", date(2024, 2, 1))],
            "Makers": [("name", "town"), ("Kell", "Oslo")],
        }.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number + 2, 1, row)
    assert facts(read_graph([tmp_path / "shop.xlsx"])) == {
        ("1984", "lamp.maker", "Kell"),
        ("1984", "lamp.added", 20240201),
        ("Kell", "maker.town", "Oslo"),
    }


def test_json_lists_and_nested_objects(tmp_path):
    record = {"name": "Mug", "tags": ["a, b", "c"], "size": {"width": 8}, "by": {"name": "Kell"}}
    graph = read(tmp_path, json.dumps({"items": [record]}, indent=1), "items.json")
    assert objects(graph, "tags") == {"a, b", "c"}
    assert (objects(graph, "size_width"), objects(graph, "by")) == ({8}, {"Kell"})


def test_a_row_of_units_joins_the_header(tmp_path):
    graph = read(tmp_path, "name,mass,Cost (€)\n,kg,EUR\nMug,2,3\nJug,4,5\n")
    assert graph.schema.kinds == {"mass_kg": "number", "cost_eur": "money"}


def test_an_item_called_total_is_kept(tmp_path):
    assert objects(read(tmp_path, "name,town\nKell,Oslo\nTotal,Paris\n"), "town", "Total")


def test_triples_without_a_header_or_quoting(tmp_path):
    graph = read(tmp_path, '"Red" Mug\tmade_by\tKell\nJug\tmade_by\tKell\n', "graph.tsv")
    assert objects(graph, "made_by", '"Red" Mug') == {"Kell"}
    assert len(graph.triples) == 2


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "holds no rows"),
        ("a.csv", HEADER, "holds no rows"),
        ("a.csv", ROWS, "row 1 looks like data"),
        ("a.csv", "name\nMug\nJug\n", "has one column"),
        ("a.csv", CLEAN + "Lyon, Ohio,5,2020-01-01,Kell\n", "row 4: 'Kell' is in a column with no"),
        ("a.csv", CLEAN + '"Mug,5,2020-01-01,Kell\n', "line 4.*quotation mark"),
        ("a.csv", "," * 3000 + "\n" + "," * 3000, "the limit is 2,000"),
        ("a.csv", bytes(range(256)) * 9, "not a text file"),
        ("a.csv.gz", gzip.compress(CLEAN.encode())[:-9], "damaged or cut short"),
        ("a.csv.gz", CLEAN, "damaged or cut short"),
        ("a.xlsx", CLEAN, "can't be read as a workbook"),
        ("a.parquet", CLEAN, "not valid Parquet"),
        ("a.jsonl", '{"name": "Mug"}\n\n{"name": }\n', "line 3"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.ttl", "<a> <b> .", "not valid Turtle.*line 1"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_bad_files_are_named_with_the_cause(tmp_path, name, content, message):
    with pytest.raises(RelsurfError, match=f"{name}.*{message}"):
        read(tmp_path, content, name)


def test_the_encoding_can_be_given(tmp_path):
    assert facts(read(tmp_path, CLEAN.encode("mac_roman"), encoding="mac_roman")) == EXPECTED
    with pytest.raises(RelsurfError, match="--encoding"):
        read(tmp_path, CLEAN.encode("cp1252"), encoding="utf-8")


def test_json_lines_name_the_bad_line(tmp_path):
    rows = read_json_lines(write(tmp_path, "a.jsonl", '{"a": 1}\n\n[2]\n'))
    assert next(rows) == {"a": 1}
    with pytest.raises(RelsurfError, match="line 3: expected an object"):
        next(rows)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("log.txt", "who made café\r\n\r\n red, or blue \r\nwhy not\r\n".encode("utf-16")),
        ("log.jsonl", '{"text": "who made café"}\n{"text": "red, or blue"}\n{"text": "why not"}'),
        ("log.json", '["who made café", "red, or blue", "why not"]'),
        ("log.csv", 'n,Question\n1,who made café\n2,"red, or blue"\n3,\n4,why not\n'),
        ("log.csv", "question\nwho made café\nred, or blue\nwhy not\n"),
        ("log.csv", "who made café\nred, or blue\nwhy not\n"),
    ],
)
def test_question_logs(tmp_path, name, content):
    expected = ["who made café", "red, or blue", "why not"]
    assert read_questions(write(tmp_path, name, content)) == expected


def test_a_text_column_can_be_chosen(tmp_path):
    path = write(tmp_path, "a.csv", "name,Sales Copy\nMug,Holds tea.\n")
    assert read_snippets(path, "Sales Copy") == [Snippet("Holds tea.", "Mug")]
    with pytest.raises(RelsurfError, match="name, sales_copy"):
        read_snippets(path)


def test_a_folder_of_documents(tmp_path):
    write(tmp_path, "docs/Oak_Desk.txt", "It is made\nof oak.\n\nIt folds.\nIt stacks.\n")
    write(tmp_path, "docs/.hidden.txt", "Not this.")
    write(tmp_path, "docs/photo.png", b"\x89PNG")
    texts = ["It is made of oak.", "It folds.", "It stacks."]
    assert read_snippets(tmp_path / "docs") == [Snippet(text, "Oak Desk") for text in texts]
