import csv
import io

import pytest
from conftest import CATALOGUE
from graph_helpers import aliases, arrays, facts, objects, read, write
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_relsurf.errors import RelsurfError
from spacy_relsurf.graph.read import read_graph


def column(header, *cells):
    """A catalogue with one column of facts, about items A, B, C..."""
    stream = io.StringIO()
    rows = [("name", header), *((chr(65 + i), cell) for i, cell in enumerate(cells))]
    csv.writer(stream).writerows(rows)
    return stream.getvalue()


def test_a_plain_catalogue_gets_types_roles_and_dates(films_csv):
    graph = read_graph([films_csv])
    assert graph.schema.parents == dict.fromkeys(["cast", "director", "producer"], "person")
    assert graph.schema.kinds == {"year": "date"}
    assert {("Up", "film.director", "Mara Voss"), ("Up", "film.year", 20090000)} <= facts(graph)
    assert list(graph.names).count("Ivo Renn") == 1


def test_odd_titles_survive_and_blanks_make_no_entity(tmp_path):
    rows = '"Lyon, Ohio",2001,,,,drama\nNA,2002,, ,N/A,drama\n1984,1984,,,,drama\n'
    graph = read(tmp_path, CATALOGUE + rows, "films.csv")
    titles = {name for name, _, target in facts(graph) if target == "drama"}
    assert titles >= {"Lyon, Ohio", "NA", "1984"}
    assert objects(graph, "cast") == {"Zoë Lénart", "Tam O'Dell", "Ivo Renn"}


def test_namesakes_stay_apart_under_a_telling_bracket(tmp_path):
    graph = read(tmp_path, CATALOGUE + "Iron Tide,2020,Ivo Renn,,,\n", "films.csv")
    assert objects(graph, "director", "Iron Tide (1995)") == {"Mara Voss"}
    assert objects(graph, "director", "Iron Tide (2020)") == {"Ivo Renn"}


def test_namesakes_with_the_same_facts_go_by_their_ids(tmp_path):
    graph = read(tmp_path, "sku,name,colour\nK-1,Mug,red\nK-2,Mug,red\nK-3,Jug,blue\nK-3,Jug,pink")
    assert aliases(graph) == {
        ("K-1", "Mug (red, K-1)"),
        ("K-2", "Mug (red, K-2)"),
        ("K-3", "Jug (blue)"),
        ("K-3", "Jug (pink)"),
    }
    assert set(graph.ids) == {"", "K-1", "K-2"}


def test_an_id_used_twice_does_not_identify(tmp_path):
    graph = read(tmp_path, "id,name,colour\n7,Mug,red\n7,Jug,blue\n8,Pan,red\n")
    assert set(graph.ids) == {"", "8"}
    assert aliases(graph) == {("id 7", "Mug"), ("id 7", "Jug"), ("id 8", "Pan")}


@pytest.mark.parametrize(
    ("header", "name"),
    [
        ("releaseYear", "release_year"),
        ("Directed By", "directed_by"),
        ("Price (EUR)", "price_eur"),
        ("weight_kg", "weight_kg"),
        ("Größe", "größe"),
        ("LISTPRICE", "list_price"),
        ("runtime", "runtime"),
        ("ISBNCode", "isbn_code"),
        ("a `b` {c}", "a_b_c"),
    ],
)
def test_headers_read_as_words(tmp_path, header, name):
    assert read(tmp_path, column(header, "x")).schema.relations[0].name == name


@pytest.mark.parametrize(
    ("file", "content", "label"),
    [
        ("movies.csv", "title,shelf\nUp,top", "movie.shelf"),
        ("Used Cars 2024 (copy).csv", "model,shelf\nPolo,top", "used_car.shelf"),
        ("dinner.csv", "recipe,shelf\nSoup,top", "recipe.shelf"),
        ("export.csv", "Product Name,shelf\nMug,top", "product.shelf"),
        ("data.csv", "name,shelf\nMug,top", "item.shelf"),
        ("songs.csv", "by,track\nAda,One\nAda,Two", "track.by"),
        ("orders.csv", "order_id,by\n1,Ada\n2,Ada", "order.by"),
        ("people.csv", "name,shelf\nAda,top", "person.shelf"),
    ],
)
def test_the_item_type(tmp_path, file, content, label):
    assert read(tmp_path, content, file).schema.relations[0].label == label


def test_the_name_column_is_found_or_chosen(tmp_path):
    content = "year,make,model\n2019,Ostra,Vento\n2020,Ostra,Brio\n2021,Kell,Arc\n"
    assert ("Brio", "car.make", "Ostra") in facts(read(tmp_path, content, "cars.csv"))
    assert objects(read(tmp_path, content, name_column="Make"), "model", "Kell") == {"Arc"}
    with pytest.raises(RelsurfError, match="--name-column with one of: year, make, model"):
        read(tmp_path, content, name_column="trim")


@pytest.mark.parametrize(
    ("header", "cells", "expected"),
    [
        ("kind", ["a|b", "c"], {"a", "b", "c"}),
        ("kind", ["red; blue", "green"], {"red", "blue", "green"}),
        ("kind", ["red, blue", "blue, green", "red"], {"red", "blue", "green"}),
        ("kind", ['["red", "a, b"]', "['blue']"], {"red", "a, b", "blue"}),
        ("toppings", ["ham, egg", "leek, kale"], {"ham", "egg", "leek", "kale"}),
        ("crew", ["Ana Ruiz, Tom Hale", "Eva Lund"], {"Ana Ruiz", "Tom Hale", "Eva Lund"}),
        ("town", ["Lyon, Ohio", "Paris, Texas", "Ohio"], None),
        ("owner", ["Voss, Mara", "Renn, Ivo"], None),
        ("maker", ["Kell, Inc.", "Ostra", "Brio, Inc."], None),
        ("notes", ["Sturdy, but it rattles.", "Light; folds flat when packed."], None),
        ("steps", ["Chop; then stir.", "Bake it."], None),
        ("band", ["AC/DC", "Salt & Vine"], None),
        ("region", ["NA", "EU", "None"], None),
        ("status", ["Open", "open", "open", "Shut"], {"open", "Shut"}),
    ],
)
def test_cells_are_split_only_where_the_column_shows_lists(tmp_path, header, cells, expected):
    assert objects(read(tmp_path, column(header, *cells)), header) == (expected or set(cells))


def test_the_user_can_say_which_columns_hold_lists(tmp_path):
    assert objects(read(tmp_path, column("kind", "a, b"), list_columns="Kind"), "kind") == {*"ab"}
    assert objects(read(tmp_path, column("kind", "a|b"), list_columns="none"), "kind") == {"a|b"}


@pytest.mark.parametrize(
    ("header", "cells", "kind", "expected"),
    [
        ("founded", ["1620", "1995"], "date", {16200000, 19950000}),
        ("pages", ["1850", "1995"], "number", {1850, 1995}),
        ("price", ["1899", "1999"], "number", {1899, 1999}),
        ("date", ["44137", "20200131"], "date", {20201102, 20200131}),
        ("sold", ["13/02/2024", "01/02/2024"], "date", {20240213, 20240201}),
        ("cost", ["$5", "$1.5 million", "€7", "n/a"], "money", {5, 1.5e6, "€7"}),
        ("cost_eur", ["5", "6", "$7"], "money", {5, 6, "$7"}),
        ("cost_chf", ["1,5", "1.200"], "money", {1.5, 1200}),
        ("prep_minutes", ["90", "1h 15m"], "duration", {90, 75}),
        ("leave_days", ["20", "25"], "number", {20, 25}),
        ("mass", ["500 g", "750 g", "1.2 kg"], "number", {500, 750, 1200}),
        ("score", ["4.5/5", "3/5"], "number", {4.5, 3}),
        ("zip", ["90210", "10115"], None, {"90210", "10115"}),
        ("room", ["007", "112"], None, {"007", "112"}),
        ("decade", ["1990s", "80s"], None, {"1990s", "80s"}),
        ("street", ["12 High Street", "7 Elm Road"], None, {"12 High Street", "7 Elm Road"}),
        ("vegan", ["yes", "no"], None, {"yes", "no"}),
    ],
)
def test_value_kinds(tmp_path, header, cells, kind, expected):
    graph = read(tmp_path, column(header, *cells))
    assert (graph.schema.value_kind(0), objects(graph, header)) == (kind, expected)


def test_ambiguous_notation_names_the_option_that_settles_it(tmp_path):
    dates, amounts = column("sold", "01/02/2024"), "name;stock\nMug;1.234\n"
    with pytest.raises(RelsurfError, match=r"column sold: '01/02/2024'.*--date-order dmy"):
        read(tmp_path, dates)
    with pytest.raises(RelsurfError, match=r"column stock: '1.234'.*--decimal-mark"):
        read(tmp_path, amounts)
    assert objects(read(tmp_path, dates, date_order="mdy"), "sold") == {20240102}
    assert objects(read(tmp_path, amounts, decimal_mark=","), "stock") == {1234}
    assert objects(read(tmp_path, "name;stock;size\nMug;1.234;0,5\n"), "stock") == {1234}


def test_a_column_of_items_points_to_the_item_type(tmp_path):
    content = "First Name,Last Name,title,manager\nAna,Ruiz,chief,\nTom,Hale,clerk,Ana Ruiz\n"
    graph = read(tmp_path, content, "employees.csv")
    assert ("Tom Hale", "employee.manager", "Ana Ruiz") in facts(graph)
    assert graph.schema.relations[0].object_type == "employee"
    assert graph.schema.parents == {"employee": "person"}
    assert list(graph.names).count("Ana Ruiz") == 1


def test_a_cell_that_repeats_its_rows_name_is_no_reference(tmp_path):
    graph = read(tmp_path, "name,series\nSalt,Salt\nRime,Rime\nBrine,Tides\n")
    assert graph.schema.relations[0].object_type == "series"


def test_overlapping_columns_share_a_parent_but_flags_do_not(tmp_path):
    content = "name,home_port,away_port,new,used\nA,Oslo,Riga,yes,no\nB,Riga,Oslo,no,yes\n"
    assert read(tmp_path, content).schema.parents == {"home_port": "port", "away_port": "port"}


def test_people_are_told_from_companies(tmp_path):
    content = "name,author,publisher\nA,Anna Berg,Harbour Books\nB,Luis Mora,Lantern Press\n"
    assert read(tmp_path, content).schema.parents == {"author": "person"}


def test_tables_refer_to_each_other_by_id(tmp_path):
    paths = [
        write(tmp_path, "books.csv", "id,title,author_id,copies\n1,Salt,2,1\n2,Rime,1,2\n"),
        write(tmp_path, "authors.csv", "id,name,born\n1,Anna Berg,1950\n2,Luis Mora,1961\n"),
        write(tmp_path, "topics.csv", "book_id,topic\n1,sea\n1,trade\n2,sea\n"),
    ]
    graph = read_graph(paths)
    assert facts(graph) >= {("Salt", "book.author", "Luis Mora"), ("Salt", "book.copies", 1)}
    assert objects(graph, "topic", "Salt") == {"sea", "trade"}
    assert list(graph.names).count("Luis Mora") == 1
    assert arrays(read_graph(paths[::-1])) == arrays(graph)


def test_triples_add_to_a_catalogue(tmp_path, films_csv):
    more = write(tmp_path, "more.tsv", "subject\trelation\tobject\nMara Voss\tmentored\tIvo Renn\n")
    graph = read_graph([films_csv, more])
    assert ("Mara Voss", "person.mentored", "Ivo Renn") in facts(graph)
    assert "director.name" in graph.schema.labels
    assert list(graph.names).count("Mara Voss") == 1


CELLS = st.sampled_from(
    ["", "Up", "up", "Up (1)", "Up (2)", "NA", "1984", "2", "0.5", "$3", "a, b", "b|c", "Ana Ruiz"]
)


@settings(max_examples=40)
@given(
    st.lists(st.tuples(CELLS.filter(bool), CELLS, CELLS), max_size=6),
    st.randoms(use_true_random=False),
)
def test_row_order_never_matters_and_names_are_distinct(tmp_path_factory, rows, random):
    def graph_of(rows):
        stream = io.StringIO()
        csv.writer(stream).writerows([("name", "one", "two"), ("Z", "x", "y"), *rows])
        return read(tmp_path_factory.getbasetemp(), stream.getvalue())

    graph = graph_of(rows)
    random.shuffle(rows)
    assert arrays(graph_of(rows)) == arrays(graph)
    assert len(set(zip(graph.node_types.tolist(), graph.names, strict=True))) == len(graph)
