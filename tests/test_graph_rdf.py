import json

import numpy as np
import pyoxigraph as ox
import pytest
from graph_helpers import aliases, arrays, facts, objects, read, write

from spacy_relsurf.errors import RelsurfError
from spacy_relsurf.graph.read import read_graph
from spacy_relsurf.graph.schema import Relation
from spacy_relsurf.graph.schema_file import write_schema
from spacy_relsurf.graph.views.as_records import dataset_of_graph
from spacy_relsurf.training import train

EX = "http://example.org/"
PREFIXES = f"""\
@prefix : <{EX}> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
"""
BOOKS = f"""{PREFIXES}
:P1 a owl:ObjectProperty ; rdfs:label "written by"@en ; rdfs:domain :Book ; rdfs:range :Author .
:Author a owl:Class ; rdfs:subClassOf :Person .
:b1 rdfs:label "Salt"@en-GB, "Salz"@de ; skos:altLabel "Brine"@en, "Sole"@de ;
    :P1 :anna ; :pageCount 320 ; :published "2009-12-18"^^xsd:date .
:b2 a :Book ; rdfs:label "Salt" ; :P1 ( :anna :Luis_Mora ) ; :published "1990"^^xsd:gYear ;
    :shelf [ :room "Attic" ] .
:anna a :Person, owl:NamedIndividual ; rdfs:label "Anna Bérg" ; :homeTown "Oslo" .
"""


def test_labels_classes_and_iris(tmp_path):
    graph = read(tmp_path, BOOKS, "books.ttl")
    assert Relation("written_by", "book", "author", EX + "P1") in graph.schema.relations
    assert graph.schema.parents == {"author": "person"}
    assert facts(graph) >= {
        ("Salt (2009)", "book.page_count", 320),
        ("Salt (1990)", "book.written_by", "Luis Mora"),
        ("Salt (1990)", "book.shelf", "Attic"),
        ("Anna Bérg", "person.home_town", "Oslo"),
    }
    assert aliases(graph) == {("Brine", "Salt (2009)")}
    assert [i for i in graph.ids if i] == [EX + key for key in ("b2", "b1", "anna", "Luis_Mora")]


def test_names_follow_the_language(tmp_path):
    assert aliases(read(tmp_path, BOOKS, "books.ttl", lang="de")) == {("Sole", "Salz")}


@pytest.mark.parametrize("suffix", ["nt", "rdf", "jsonld", "nq"])
def test_every_syntax_gives_the_same_arrays(tmp_path, suffix):
    quads = ox.parse(BOOKS, ox.RdfFormat.TURTLE)
    content = ox.serialize(quads, format=ox.RdfFormat.from_extension(suffix))
    assert arrays(read(tmp_path, content, f"a.{suffix}")) == arrays(read(tmp_path, BOOKS, "a.ttl"))


def test_the_written_schema_can_rename_a_predicate(tmp_path):
    graph = read(tmp_path, BOOKS, "a.ttl")
    write_schema(graph.schema, schema := tmp_path / "schema.tsv")
    assert arrays(read(tmp_path, BOOKS, "a.ttl", schema=schema)) == arrays(graph)
    schema.write_text(schema.read_text().replace("written_by", "penned_by"))
    assert "Luis Mora" in objects(read(tmp_path, BOOKS, "a.ttl", schema=schema), "penned_by")


def test_turtle_and_a_table_give_the_same_graph(tmp_path, starter_folder):
    schema = starter_folder / "schema.tsv"
    table = read_graph([starter_folder / "graph.tsv"], schema)
    lines = [PREFIXES]
    for node, name in enumerate(table.names):
        lines.append(f":n{node} rdfs:label {ox.Literal(name)} .")
    for s, r, o in table.triples.tolist():
        target = ox.Literal(table.names[o]) if table.schema.value_kind(r) else f":n{o}"
        lines.append(f":n{s} :{table.schema.relations[r].name} {target} .")
    turtle = read(tmp_path, "\n".join(lines), "graph.ttl", schema=schema)
    assert list(turtle.names) == list(table.names)
    assert arrays(turtle)[1] == arrays(table)[1]


def test_an_entity_of_several_classes_is_one_node(tmp_path):
    content = PREFIXES + ":a a :Pilot, :Crew ; :flies :x . :b a :Crew ; :mentor :a . :x :maker :k ."
    ids = [iri for iri in read(tmp_path, content, "a.ttl").ids if iri]
    assert sorted(ids) == [EX + key for key in "abkx"]


def test_a_few_typed_objects_do_not_type_the_rest(tmp_path):
    content = PREFIXES + ":a a :Book ; :topic :sea, :war, :b . :b a :Book ; :topic :trade ."
    assert read(tmp_path, content, "a.ttl").schema.relations[0].object_type == "topic"


def test_labels_may_be_in_another_file(tmp_path):
    data = write(tmp_path, "a.ttl", PREFIXES + ":q1 :p1 :q2 .")
    labels = write(tmp_path, "b.ttl", PREFIXES + ':q1 rdfs:label "Mug". :p1 rdfs:label "maker".')
    assert facts(read_graph([data, labels])) == {("Mug", "item.maker", "q2")}


def test_remote_contexts_are_not_fetched(tmp_path):
    record = {"@context": "https://schema.org", "@type": "Book", "name": "Salt", "genre": "sea"}
    assert facts(read(tmp_path, json.dumps(record), "a.json")) == {("Salt", "book.genre", "sea")}
    with pytest.raises(RelsurfError, match="Put the @context in the file"):
        read(tmp_path, json.dumps(record | {"@context": "context.jsonld"}), "a.jsonld")


FOOD_CHAIN = f"""{PREFIXES}
:Owl a :Animal ; :eats :Vole, :Toad ; :weight 500 .
:Toad a :Animal ; :weight 60 .
:Vole a :Animal ; :eats :Sedge, :Thistle ; :weight 30 .
:Sedge a :Plant ; :height 40 .
:Thistle a :Plant .
"""
ONTOLOGIES = {
    "none": "",
    "range": ":eats rdfs:range :Food .",
    "parent": ":Animal rdfs:subClassOf :Organism . :Plant rdfs:subClassOf :Organism .",
}


@pytest.mark.parametrize("ontology", ONTOLOGIES)
def test_mixed_classes_share_nodes_and_are_counted_apart(tmp_path, ontology):
    path = write(tmp_path, "a.ttl", FOOD_CHAIN + ONTOLOGIES[ontology])
    graph = read_graph([path])
    assert list(graph.names).count("Vole") == list(graph.names).count("Sedge") == 1
    write_schema(graph.schema, schema := tmp_path / "schema.tsv")
    assert arrays(read_graph([path], schema)) == arrays(graph)
    nlp = train(path)
    assert nlp("how many animals")._.relsurf_answers == ["3"]
    assert sorted(nlp("list all plants")._.relsurf_answers) == ["Sedge", "Thistle"]
    assert sorted(nlp("what does the owl eat")._.relsurf_answers) == ["Toad", "Vole"]


def test_a_merged_entity_keeps_its_ancestors_and_the_class_of_its_domain(tmp_path):
    more = ":Bird rdfs:subClassOf :Animal . :Wren a :Bird . :weight rdfs:domain :Animal ."
    graph = read(tmp_path, FOOD_CHAIN + more + ":Newt :weight 9 .", "a.ttl")
    assert objects(graph, "type", "Wren") == {"Bird", "Animal"}
    assert objects(graph, "type", "Newt") == {"Animal"}


def test_a_schema_keeps_mixed_classes_apart(tmp_path):
    schema = write(tmp_path, "s.csv", "relation,subject_type,object_type\neats,animal,food\n")
    graph = read(tmp_path, FOOD_CHAIN, "a.ttl", schema=schema)
    assert {r.label for r in graph.schema.relations} == {
        "animal.eats",
        "animal.weight",
        "plant.height",
    }


RDF_PREFIXES = PREFIXES + "@prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .\n"


def turtle(folder, content, **options):
    return read(folder, RDF_PREFIXES + content, "a.ttl", **options)


@pytest.mark.parametrize(
    "holder",
    [
        '( "sea" "war" )',
        '( ( "sea" ) [ rdf:value "war" ] )',
        '[ a rdf:Seq ; rdf:_1 "sea" ; rdf:_2 "war" ]',
        '[ a rdf:Bag ; rdfs:member "sea", "war" ], [ a rdf:Alt ], ()',
        '[ a :Heading ; rdf:value "sea" ], "war"',
        ':loop . :loop rdf:first "sea" ; rdf:rest [ rdf:first "war" ; rdf:rest :loop ]',
    ],
)
def test_the_members_of_a_holder_are_the_objects(tmp_path, holder):
    graph = turtle(tmp_path, f":salt a :Book ; :topic {holder} .")
    assert facts(graph) == {("salt", "book.topic", "sea"), ("salt", "book.topic", "war")}


def test_a_holder_of_which_more_is_said_stays_with_its_members(tmp_path):
    graph = turtle(
        tmp_path,
        """:tent :weight [ rdf:value 2.4 ; :unit :kilograms ] .
        :mix a rdf:Seq ; rdfs:label "Summer" ; rdf:_1 :tide ; rdf:_2 :moss . :ana :made :mix .""",
    )
    assert objects(graph, "weight", "tent") == {"2.4 kilograms"}
    assert objects(graph, "value") == {2.4}
    assert objects(graph, "member", "Summer") == {"tide", "moss"}


@pytest.mark.parametrize(
    ("name", "literals", "kind", "values"),
    [
        ("mark", '"-0044"^^xsd:gYear, "0800Z"^^xsd:gYear', "year", [-44, 800]),
        (
            "mark",
            '"-0044-03-15"^^xsd:date',
            "date",
            [np.datetime64("-0044-03-15", "s").astype(int)],
        ),
        ("mark", '"-PT90S"^^xsd:duration, "P1W"^^xsd:duration', "duration", [-1.5, 10080]),
        ("mark", '"P1M"^^xsd:duration, "PT1M"^^xsd:duration', "duration", [1, 43829.1]),
        ("mark", '"1"^^xsd:boolean, false', "flag", [0, 1]),
        ("mark", "1999, 2004", "number", [1999, 2004]),
        ("mark", "1.234, +5.678, 1e3", "number", [1.234, 5.678, 1000]),
        ("founded", "1999, 2004", "year", [1999, 2004]),
        ("mark", '"12:30:00"^^xsd:time', "text", []),
    ],
)
def test_a_datatype_decides_the_kind_and_the_value(tmp_path, name, literals, kind, values):
    dataset = dataset_of_graph(turtle(tmp_path, f":a :{name} {literals} ."))
    ((table, column),) = ((t, c) for t in dataset.tables for c in t.columns if c.relation)
    found = dataset.cells[table.name][column.name].values
    assert (column.kind, sorted(found[~np.isnan(found)])) == (kind, values)


@pytest.mark.parametrize(
    ("lang", "labels", "name", "others"),
    [
        ("en", '"Zinc"@en, "Tin"@en-GB, "Lead"@mul, "Blei"@de', "Zinc", {"Tin", "Lead"}),
        ("en", '"Tin"@EN-gb, "Lead"@mul', "Tin", {"Lead"}),
        ("en", '"Lead"@mul, "Iron"@enm', "Lead", set()),
        ("en-GB", '"Tin"@en-GB, "Lead"@en, "Iron"@en-US', "Tin", {"Lead", "Iron"}),
        ("en-AU", '"Tin"@en-GB, "Zinc"@en', "Zinc", {"Tin"}),
        ("de", '"Tin"@en, "Étain"@fr, "Zinn"@de-CH', "Zinn", set()),
        ("en", '"Tin"@en ; skos:prefLabel "Étain"@fr', "Tin", {"Étain"}),
    ],
)
def test_labels_follow_language_ranges(tmp_path, lang, labels, name, others):
    graph = turtle(tmp_path, f":a :colour :grey ; rdfs:label {labels} .", lang=lang)
    assert {subject for subject, *_ in facts(graph)} == {name}
    assert {alias for alias, _ in aliases(graph)} == others


@pytest.mark.parametrize(
    "context",
    [
        "http://schema.org/",
        ["https://schema.org", {"@language": "en"}],
        {"@import": "https://schema.org/docs/jsonldcontext.jsonld", "@version": 1.1},
    ],
)
def test_the_context_of_schema_org_keeps_its_aliases(tmp_path, context):
    ann = {"id": EX + "ann", "type": "Person", "name": "Ann"}
    record = {"@context": context, "id": EX + "b", "type": "Book", "name": "Salt", "author": ann}
    graph = read(tmp_path, json.dumps(record), "a.jsonld")
    assert facts(graph) == {("Salt", "book.author", "Ann")}
    assert set(graph.ids) == {EX + "b", EX + "ann"}


def test_an_entity_with_only_a_class_is_counted(tmp_path):
    graph = turtle(tmp_path, ':a a :Book ; :topic "sea" . :b a :Book ; rdfs:label "Moss" .')
    assert dataset_of_graph(graph).table("book").size == 2


@pytest.mark.parametrize(
    ("content", "count"),
    [
        (':a :b "x\x00\x08\x0by" .', 1),
        (":a :a :a .", 1),
        ("( 1 ) :b :c .", 3),
        ("[] rdf:subject :a .", 1),
    ],
)
def test_odd_but_valid_statements_are_kept(tmp_path, content, count):
    assert len(turtle(tmp_path, content).triples) == count


def test_what_is_left_out_is_counted(tmp_path, caplog):
    with caplog.at_level("INFO", "spacy_relsurf"):
        turtle(tmp_path, ':a :b "x"@en, "y"@fr ; :c " " ; owl:sameAs :z . :b :note "n" .')
    assert "of 5 statements, left out 1 that are in other languages, 1 that have an" in caplog.text
