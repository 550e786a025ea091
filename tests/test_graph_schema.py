import pytest
from conftest import CATALOGUE
from graph_helpers import arrays, facts, objects, read, write

from spacy_relsurf.errors import RelsurfError
from spacy_relsurf.graph.read import read_graph
from spacy_relsurf.graph.schema import Relation
from spacy_relsurf.graph.schema_file import describe_graph, write_schema

HEADER = "relation,subject_type,object_type,object_parent,value_kind\n"
SHIPS = ["Alba", "Brio", "Corvo", "Dune", "Elba"]
PORTS = ["Elba", "Faro", "Genoa", "Hull", "Izmir"]
TRIPLES = "subject,predicate,object\n" + "".join(
    f"{ship},shipTonnage,{i}00\n{ship},ship_port,{port}\n{port},port_depth,{i}\n"
    f"{port},port_berths,{i + 7}\n{port},feeds,{PORTS[i - 2]}\n"
    for i, (ship, port) in enumerate(zip(SHIPS, PORTS, strict=True), 1)
)


def test_triples_get_types_from_their_relations(tmp_path):
    graph = read(tmp_path, TRIPLES, "graph.csv")
    assert Relation("feeds", "port", "port") in graph.schema.relations
    assert Relation("ship_port", "ship", "port") in graph.schema.relations
    assert graph.schema.kinds["ship_tonnage"] == "number"
    assert list(graph.names).count("Elba") == 2  # a ship and a port


def test_a_type_is_named_by_the_word_that_follows_its_names(tmp_path):
    rows = "".join(f"{ship},tonnage,5\n{ship} Dock,serves,{ship} ferry\n" for ship in SHIPS)
    graph = read(tmp_path, "subject,relation,object\n" + rows, "graph.csv")
    assert "ferry.tonnage" in graph.schema.labels


@pytest.mark.parametrize("relation", ["tender of", "escort"])
def test_subjects_are_not_named_after_a_relation_that_points_to_them(tmp_path, relation):
    rows = "".join(f"{s},tonnage,5\n{s},{relation},{SHIPS[i - 1]}\n" for i, s in enumerate(SHIPS))
    graph = read(tmp_path, "subject,relation,object\n" + rows, "graph.csv")
    assert graph.schema.root_types == ["item", "tonnage"]


def test_a_schema_splits_a_name_by_root_type(tmp_path):
    content = "subject,relation,object\nA,owner,Kell\nA,buyer,Kell\nA,town,Kell\n"
    rows = "owner,lot,owner,party,\nbuyer,lot,buyer,party,\ntown,lot,town,,\n"
    graph = read(tmp_path, content, schema=write(tmp_path, "schema.csv", HEADER + rows))
    assert graph.schema.root_types == ["lot", "party", "town"]
    assert list(graph.names) == ["A", "Kell", "Kell"]


@pytest.mark.parametrize("name", ["schema.tsv", "schema.csv"])
@pytest.mark.parametrize(
    "content",
    [CATALOGUE, TRIPLES, "id,name,boss_id,zip\n1,Ana Ruiz,,90210\n2,Tom Hale,1,10115\n"],
    ids=["catalogue", "triples", "ids"],
)
def test_the_written_schema_gives_the_same_graph(tmp_path, content, name):
    graph = read(tmp_path, content)
    write_schema(graph.schema, tmp_path / name)
    assert arrays(read(tmp_path, content, schema=tmp_path / name)) == arrays(graph)
    assert arrays(read(tmp_path, content, schema=graph.schema)) == arrays(graph)


def test_a_schema_corrects_types_parents_and_kinds(tmp_path, films_csv):
    rows = "year,picture,vintage,,name\ncast,picture,actor,human,\ndirector,picture,boss,human,\n"
    graph = read_graph([films_csv], write(tmp_path, "schema.csv", HEADER + rows))
    assert ("Up", "picture.year", "2009") in facts(graph)
    assert graph.schema.parents == dict.fromkeys(["actor", "boss", "producer"], "human")


def test_an_earlier_schema_holds_for_a_renamed_file_with_a_new_column(tmp_path, films_csv):
    earlier = read_graph([films_csv]).schema
    content = "title,year,director,genre,editor\nDune Road,unknown,Cher,1917,Eva Lund\n"
    graph = read(tmp_path, content, "latest.csv", schema=earlier)
    assert graph.schema.relations == (*earlier.relations, Relation("editor", "film", "editor"))
    assert graph.schema.parents == earlier.parents | {"editor": "person"}
    assert objects(graph, "genre") == {"1917"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("relation,subject_type\nyear,film\n", "no object_type column"),
        (HEADER + "year,film,year,,\ncast,film,,,\n", "relation cast: object_type is blank"),
        (HEADER + "year,film,year,,colour\n", "value_kind is"),
        (HEADER + "year,film,a,b,\ncast,film,b,a,\n", "its own ancestor"),
        (HEADER + "year,film,a,b,\ncast,film,a,c,\n", "an earlier row says b"),
        (HEADER + "year,film,a,,\nyear,film,b,,\n", "listed twice"),
        (HEADER + "year,film,a,b,date\ncast,film,c,b,\n", "holds values"),
    ],
)
def test_bad_schemas(tmp_path, films_csv, content, message):
    with pytest.raises(RelsurfError, match=message):
        read_graph([films_csv], write(tmp_path, "schema.csv", content))


def test_the_description(films_csv):
    assert describe_graph(read_graph([films_csv])) == [
        "30 facts about 13 entities, in 5 relations",
        "film (6): cast, director, genre, producer, year (date)",
        "kinds of person: cast, director, producer",
    ]
