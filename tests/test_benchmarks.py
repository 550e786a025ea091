"""The benchmarks' converters, on invented files in each origin's format, and their inputs."""

import csv
import json
import pkgutil
import shutil
import sqlite3
import threading
from contextlib import closing
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from importlib import import_module

import pytest

import benchmarks
from benchmarks import tables
from benchmarks.rebuild.__main__ import main as rebuild
from benchmarks.rebuild.origins import ORIGINS
from benchmarks.speed.generated import WRITERS, orders, write_as
from spacy_relsurf.evaluation.gold import read_gold
from spacy_relsurf.graph.read import read_dataset


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str) else json.dumps(content)
        (folder / name).write_text(text, "utf-8")


@pytest.fixture
def raw(tmp_path):
    return tmp_path / "raw"


@pytest.fixture
def convert(raw, tmp_path):
    def run(name, files):
        write(raw / name, files)
        assert rebuild(["convert", str(raw), str(tmp_path / "data"), "--only", name]) == 0
        return tmp_path / "data"

    return run


@pytest.fixture
def kilns(raw):
    (path := raw / "spider/spider_data/database/pottery/pottery.sqlite").parent.mkdir(parents=True)
    with closing(sqlite3.connect(path)) as database:
        database.executescript("""
            CREATE TABLE kiln (name TEXT, fuel TEXT, heat INT);
            INSERT INTO kiln VALUES ('Ada', 'gas', 12), ('Bram', 'wood', 12), ('Cleo', 'gas', 9);
            CREATE TABLE pot AS WITH RECURSIVE n(id) AS
                (SELECT 1 UNION SELECT id + 1 FROM n WHERE id < 501) SELECT id FROM n;
        """)


def test_spiders_gold_allows_for_ties_and_leaves_out_what_cannot_be_scored(convert, kilns):
    ada, bram, cleo = ["Ada"], ["Bram"], ["Cleo"]
    expected = {
        'SELECT name FROM kiln WHERE fuel = "gas"': {"rows": [ada, cleo]},
        "SELECT name FROM kiln ORDER BY name DESC": {"rows": [cleo, bram, ada], "ordered": True},
        "SELECT name FROM kiln ORDER BY heat LIMIT 1": {"rows": [cleo]},
        "SELECT name FROM kiln ORDER BY heat DESC LIMIT 1;": {
            "rows": [ada],
            "also": [[ada, bram], [bram]],
        },
        "SELECT name FROM (SELECT name FROM kiln ORDER BY heat, name LIMIT 2)": {
            "rows": [cleo, ada]
        },
        "SELECT name FROM kiln WHERE heat > 5000": {},
        "SELECT max(heat) FROM kiln WHERE heat > 5000": {},
        "SELECT id FROM pot": {},
        "SELECT glaze FROM kiln": {},
    }
    examples = [{"db_id": "pottery", "question": "a question", "query": sql} for sql in expected]
    data = convert("spider", {"spider_data/dev.json": examples})
    ((files, rows),) = tables.databases(data / tables.SETS["spider"][0], None)
    assert [path.exists() for path in files] == [True]
    assert rows == [
        {"db": "pottery", "text": "a question", "sql": sql, **gold}
        for sql, gold in expected.items()
    ]


def test_spider_syn_and_sparc_are_asked_of_spiders_databases(convert, kilns):
    count, named = "SELECT count(*) FROM kiln", "SELECT name FROM kiln WHERE heat < 10"
    example = {"SpiderQuestion": "How many kilns?", "SpiderSynQuestion": "How many ovens?"}
    data = convert("spider-syn", {"dev.json": [example | {"db_id": "pottery", "query": count}]})
    (row,) = tables.read(data / tables.SETS["spider-syn"][0])
    assert (row["text"], row["rows"]) == ("How many ovens?", [[3]])

    turns = [{"utterance": "Count kilns.", "query": count}, {"utterance": "Cool?", "query": named}]
    talks = [{"database_id": "pottery", "interaction": each} for each in (turns, turns[:1])]
    rows = tables.read(convert("sparc", {"sparc/dev.json": talks}) / tables.SETS["sparc"][0])
    assert [(row["dialogue"], row["text"], row["rows"]) for row in rows] == [
        (0, "Count kilns.", [[3]]),
        (0, "Cool?", [["Cleo"]]),
        (1, "Count kilns.", [[3]]),
    ]


def grids_and_questions(data, name):
    for (path,), rows in tables.databases(data / tables.SETS[name][0], 300):
        with path.open(encoding="utf-8", newline="") as file:
            yield list(csv.reader(file)), rows


def test_wikisql_keeps_the_held_out_pages_of_every_split(convert):
    held_out, trained_on = "2-4-1", "2-1-1"
    cells = [["Ada", "1,200"], ["Bram", 950], ["Cleo", "n/a"]]
    table = {"header": ["Kiln", "Heat"], "types": ["text", "real"], "rows": cells}
    queries = [
        {"sel": 1, "agg": 0, "conds": [[0, 0, "ADA"]]},
        {"sel": 0, "agg": 3, "conds": [[1, 1, "900"], [1, 2, 1000]]},
        {"sel": 1, "agg": 5, "conds": []},
        {"sel": 1, "agg": 1, "conds": [[0, 0, "Dora"]]},
    ]
    files = {}
    for split, name in {"train": held_out, "dev": trained_on, "test": "2-2-1"}.items():
        asked = [{"table_id": name, "question": "a question", "sql": sql} for sql in queries]
        files[f"data/{split}.jsonl"] = "".join(json.dumps(row) + "\n" for row in asked)
        files[f"data/{split}.tables.jsonl"] = table | {"id": name}
    ((grid, rows),) = grids_and_questions(convert("wikisql", files), "wikisql")
    assert grid == [["Kiln", "Heat"], ["Ada", "1,200"], ["Bram", "950"], ["Cleo", "n/a"]]
    assert {row["db"] for row in rows} == {held_out}
    assert [row.get("rows") for row in rows] == [[[1200]], [[1]], [[1075]], None]


def test_wikitablequestions_loses_its_escapes(convert):
    listed = "id\tutterance\tcontext\ttargetValue\nnt-0\twhich kilns?\tcsv/204-csv/7.csv\tA\\pB|C\n"
    files = {
        "WikiTableQuestions/data/random-split-1-dev.tsv": listed,
        "WikiTableQuestions/csv/204-csv/7.tsv": 'Kiln\tHeat\\n(°C)\nA\\pB\t"hot"\nC\t\\\\n\n',
    }
    ((grid, rows),) = grids_and_questions(convert("wtq", files), "wtq")
    assert grid == [["Kiln", "Heat\n(°C)"], ["A|B", '"hot"'], ["C", "\\n"]]
    assert rows == [{"db": "204_7", "text": "which kilns?", "rows": [["A|B"], ["C"]]}]


def triples(folder):
    return {tuple(line.split("\t")) for line in (folder / "graph.tsv").read_text().splitlines()}


def test_geoquery_becomes_a_graph_with_relations_and_answers(convert):
    dumped = {
        "border_info": ("state_name,border", "('avalon','brill')"),
        "city": ("city_name,population,state_name", "('oake',90,'avalon'),('oake',40,'brill')"),
        "highlow": (
            "state_name,highest_elevation,lowest_point,highest_point,lowest_elevation",
            "('avalon',700,'the fen','high tor',-1)",
        ),
        "lake": ("lake_name,area,state_name", "('mere',20.0,'avalon')"),
        "mountain": ("mountain_name,mountain_altitude,state_name", "('tor',700,'avalon')"),
        "river": ("river_name,length,traverse", "('wend',80,'brill')"),
        "state": ("state_name,population,area,capital,density", "('avalon',100,300.0,'oake',.333)"),
    }
    dump = "".join(
        f"DROP TABLE IF EXISTS `{name}`;\n/*!40101 SET character_set_client = utf8 */;\n"
        f"CREATE TABLE `{name}` (\n  {columns}\n) ENGINE=InnoDB DEFAULT CHARSET=latin1;\n"
        f"LOCK TABLES `{name}` WRITE;\nINSERT INTO `{name}` VALUES {values};\nUNLOCK TABLES;\n"
        for name, (columns, values) in dumped.items()
    )
    where = 'WHERE STATEalias0.STATE_NAME = "state_name0" ;'
    asked = {
        "size of state_name0": f"SELECT STATEalias0.AREA FROM STATE AS STATEalias0 {where}",
        "count neighbours": "SELECT COUNT( BORDER_INFOalias0.STATE_NAME ) FROM BORDER_INFO AS "
        "BORDER_INFOalias0 ;",
        "longest": "SELECT RIVERalias0.LENGTH FROM RIVER AS RIVERalias0 WHERE 1 > ALL ( SELECT 0 )",
    }
    queries = [
        {
            "sql": [sql],
            "variables": [{"name": "state_name0", "example": "brill"}],
            "sentences": [
                {"question-split": split, "text": text, "variables": {"state_name0": "avalon"}}
                for split in (["train", "test"] if "size" in text else ["test"])
            ],
        }
        for text, sql in asked.items()
    ]
    folder = (
        convert("geoquery", {"geography-db.sql": dump, "geography.json": queries}) / "geography"
    )
    assert triples(folder) >= {
        ("avalon", "capital", "oake (avalon)"),
        ("oake (brill)", "city_population", "40"),
        ("avalon", "density", "0.33"),
        ("avalon", "state_area", "300"),
        ("wend", "traverse", "brill"),
    }
    size = {"text": "size of avalon", "relations": ["state_area"], "answers": ["300"]}
    assert read_gold(folder / "test.jsonl") == [
        size,
        {"text": "count neighbours", "relations": ["border"], "answers": ["1"]},
        {"text": "longest", "relations": ["length"]},
    ]
    assert read_gold(folder / "test-simple.jsonl") == read_gold(folder / "dev.jsonl") == [size]
    assert (folder / "questions.txt").read_text() == "size of avalon\n"


def test_metaqa_loses_its_brackets_and_its_types_give_the_relations(convert):
    files = {
        "kb.txt": "Iron Tide|directed_by|Oda Brenn\nIron Tide|has_tags|sea\n",
        "1-hop/vanilla/qa_train.txt": "who made [Iron Tide]\tOda Brenn\n",
        "1-hop/vanilla/qa_test.txt": "describe [Iron Tide]\tsea|ships\n",
        "1-hop/ntm/qa_test.txt": "a paraphrase\tsea\n",
        "1-hop/qa_test_qtype.txt": "movie_to_tags\n",
        "2-hop/vanilla/qa_train.txt": "who works with [Oda Brenn]\tLuis Mora\n",
        "2-hop/vanilla/qa_test.txt": "when did [Oda Brenn] direct\t1995\n",
        "2-hop/qa_test_qtype.txt": "director_to_movie_to_year\n",
    }
    folder = convert("metaqa", files) / "metaqa"
    assert ("Iron Tide", "directed_by", "Oda Brenn") in triples(folder)
    (one,), (two,) = (read_gold(folder / f"test-{hops}hop.jsonl.gz") for hops in (1, 2))
    assert one == {
        "text": "describe Iron Tide",
        "relations": ["has_tags"],
        "answers": ["sea", "ships"],
    }
    assert two["relations"] == ["directed_by", "release_year"]
    log = (folder / "questions.txt").read_text().splitlines()
    assert sorted(log) == ["who made Iron Tide", "who works with Oda Brenn"]


def test_the_movie_questions_get_labels_from_tags_and_intents(convert):
    tagged = (
        "what\tO\ndid\tO\nacme\tB-ORG\npay\tO\nfor\tO\niron\tI-movie.name\ntide\tI-movie.name\n\n"
        "count\tO\nbrenn\tB-director.name\nwesterns\tB-movie.genre\n\n"
    )
    files = {}
    for split in ("train", "test"):
        files[f"dataset/NL2SparQL4NLU.{split}.conll.txt"] = tagged
        files[f"dataset/NL2SparQL4NLU.{split}.utterance.labels.txt"] = "budget\nmovie_count date\n"
    folder = convert("nl2sparql", files) / "movies"
    first, second = read_gold(folder / "test.jsonl")
    assert first == {
        "text": "what did acme pay for iron tide",
        "relations": ["movie.budget", "movie.name"],
        "entities": [{"start": 22, "end": 31, "type": "movie.name"}],
    }
    labels = ["director.name", "movie.directed_by", "movie.genre", "movie.release_date"]
    assert second["relations"] == labels
    assert (folder / "questions.txt").read_text().splitlines() == [first["text"], second["text"]]


@pytest.fixture
def publish(tmp_path, monkeypatch):
    """Has WikiTableQuestions' origin be a file of this name, on a server on loopback."""
    (site := tmp_path / "site").mkdir()
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=site))
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()

    def point_at(name, saved_as=None):
        downloads = {saved_as or name: f"http://127.0.0.1:{server.server_port}/{name}"}
        monkeypatch.setitem(ORIGINS, "wtq", ORIGINS["wtq"]._replace(downloads=downloads))
        return site / name

    yield point_at
    server.shutdown()
    server.server_close()


@pytest.mark.parametrize(("ending", "kind"), [(".zip", "zip"), (".tar.bz2", "bztar")])
def test_an_archive_is_fetched_once_and_converted(publish, raw, tmp_path, ending, kind):
    listed = "id\tutterance\tcontext\ttargetValue\nnt-0\twhich?\tcsv/200-csv/1.csv\tAda\n"
    files = {"all/data/random-split-1-dev.tsv": listed, "all/csv/200-csv/1.tsv": "Kiln\nAda\n"}
    write(tmp_path / "source", files)
    published = publish(f"set{ending}")
    shutil.make_archive(str(published.with_name("set")), kind, tmp_path / "source")
    assert rebuild(["fetch", str(raw), "--only", "wtq"]) == 0
    published.unlink()
    assert rebuild(["fetch", str(raw), "--only", "wtq"]) == 0
    assert rebuild(["convert", str(raw), str(tmp_path / "data")]) == 0
    assert [row["rows"] for row in tables.read(tmp_path / "data/wtq/dev.jsonl.gz")] == [[["Ada"]]]


@pytest.mark.parametrize("name", ["missing.zip", "quota.html"])
def test_a_failed_download_leaves_nothing_and_says_where_to_go(publish, raw, capsys, name):
    publish(name, "set.zip").with_name("quota.html").write_text("<p>Too many downloads")
    assert rebuild(["fetch", str(raw), "--only", "wtq"]) == 1
    assert f"{ORIGINS['wtq'].page} and put it in {raw / 'wtq'}" in capsys.readouterr().err
    assert not list((raw / "wtq").iterdir())


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"set.zip": "cut short"}, "Can't unpack"),
        ({"notes.txt": ""}, "has no dev.json"),
        ({"dev.json": [{"question": "a question"}]}, "is not as published"),
    ],
)
def test_a_set_that_cannot_be_read_gets_a_message(raw, tmp_path, capsys, files, said):
    write(raw / "spider", files)
    assert rebuild(["convert", str(raw), str(tmp_path / "data")]) == 1
    assert said in capsys.readouterr().err


@pytest.mark.parametrize("kind", [kind for kind in WRITERS if "frame" not in kind])
def test_each_timed_input_holds_the_same_orders(kind, tmp_path):
    table = orders(12)
    dataset = read_dataset(write_as(kind, table, tmp_path))
    (quantities,) = (cells["quantity"] for cells in dataset.cells.values() if "quantity" in cells)
    assert sorted(quantities.row_values()) == sorted(table["quantity"])


def test_every_benchmark_can_be_imported():
    names = [module.name for module in pkgutil.walk_packages(benchmarks.__path__, "benchmarks.")]
    assert "benchmarks.speed.__main__" in names
    for name in names:
        import_module(name)
