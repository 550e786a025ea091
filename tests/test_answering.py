"""Each kind of plan, on a fictional bookshop."""

import json

import pyoxigraph as ox
import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_relsurf.errors import RelsurfError
from spacy_relsurf.training import train

BOOKS = """\
title,author,translator,category,published,price,pages,listening time,publisher,country,in stock
Salt Roads,Ada Quill,Ben Osei,history,1984-03-02,$12.50,320,95 minutes,Marlow Press,France,yes
Night Ferry,Ada Quill;Carl Lund,,thriller,1989-11-20,$8.00,210,130 minutes,Marlow Press,France,no
Paper Moons,Carl Lund,Ada Quill,poetry,1995-06-01,$21.00,88,40 minutes,Tern Press,Norway,yes
Low Water,Dana Reyes,Ben Osei,thriller,2003-01-15,$15.75,450,150 minutes,Tern Press,Mexico,yes
The Tin Orchard,Dana Reyes;Eva Marsh,Dana Reyes,history,2012-09-28,$30.00,610,200 minutes,\
Heron Press,Mexico,no
Glass Bees,Ada Quill,Eva Marsh,poetry,2019-04-09,$9.99,64,30 minutes,Heron Press,Norway,yes
"""
SALT, FERRY, MOONS = "Salt Roads", "Night Ferry", "Paper Moons"
WATER, ORCHARD, BEES = "Low Water", "The Tin Orchard", "Glass Bees"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    (folder / "books.csv").write_text(BOOKS, "utf-8")
    train([folder / "books.csv"], folder / "model")
    return folder


@pytest.fixture(scope="module")
def nlp(folder):
    return spacy.load(folder / "model")


@pytest.mark.parametrize(
    ("question", "answers"),
    [
        # One hop, either way, with or without the relation's name
        ("who is the author of low water", ["Dana Reyes"]),
        ("who translated low water", ["Ben Osei"]),
        ("books translated by ada quill", [MOONS]),
        ("how much is salt roads", ["$12.50"]),
        ("how much does salt roads cost", ["$12.50"]),
        ("when was low water published", ["2003-01-15"]),
        ("how many pages does glass bees have", ["64"]),
        ("what kind of book is low water", ["thriller"]),
        ("price and category of low water", ["$15.75", "thriller"]),
        # Names as people say them
        ("books from marlow", [FERRY, SALT]),
        ("norwegian books", [BEES, MOONS]),
        ("thrillers", [FERRY, WATER]),
        ("who translated tin orchard", ["Dana Reyes"]),
        # Several constraints, "or", negation
        ("french thrillers", [FERRY]),
        ("books with the authors ada quill and carl lund", [FERRY]),
        ("history or poetry books from heron press", [BEES, ORCHARD]),
        ("thrillers and poetry", [BEES, WATER, FERRY, MOONS]),
        ("books authored or translated by eva marsh", [BEES, ORCHARD]),
        ("books authored and translated by dana reyes", [ORCHARD]),
        ("books that are thrillers or from norway", [BEES, WATER, FERRY, MOONS]),
        ("thrillers not from mexico", [FERRY]),
        ("books that are not history or poetry", [WATER, FERRY]),
        ("books with no translator", [FERRY]),
        ("thrillers other than low water", [FERRY]),
        ("history books in stock", [SALT]),
        ("which books are not in stock", [FERRY, ORCHARD]),
        # Two hops
        ("categories of the books that ben osei translated", ["history", "thriller"]),
        ("who co-authored with ada quill", ["Carl Lund"]),
        ("books with the same translator as salt roads", [WATER]),
        ("who translated the books authored by carl lund", ["Ada Quill"]),
        # Counts and sums
        ("how many thrillers are there", ["2"]),
        ("how many books did ben osei translate", ["2"]),
        ("total price of the thrillers", ["$23.75"]),
        ("average pages of poetry books", ["76"]),
        # Superlatives
        ("cheapest book", [FERRY]),
        ("what is the most expensive thriller", [WATER]),
        ("who translated the newest book", ["Eva Marsh"]),
        ("which book has the fewest pages", [BEES]),
        ("what is the highest price", ["$30.00"]),
        ("which author has the most books", ["Ada Quill"]),
        ("which is cheaper, low water or glass bees", [BEES]),
        # Comparisons and ranges
        ("books under ten dollars", [BEES, FERRY]),
        ("books over $20", [MOONS, ORCHARD]),
        ("books with more than four hundred pages", [WATER, ORCHARD]),
        ("books with 88 pages or less", [BEES, MOONS]),
        ("books between 200 and 400 pages", [FERRY, SALT]),
        ("books longer than two hours", [WATER, FERRY, ORCHARD]),
        ("books longer than two and a half hours", [ORCHARD]),
        ("books cheaper than glass bees", [FERRY]),
        ("books published in the eighties", [FERRY, SALT]),
        ("books from the 1990s", [MOONS]),
        ("books published before nineteen ninety", [FERRY, SALT]),
        ("books published after low water", [BEES, ORCHARD]),
        ("books from 1989 to 2003", [WATER, FERRY, MOONS]),
        ("books from 2012 or newer", [BEES, ORCHARD]),
        ("books published in 1984 or 2019", [BEES, SALT]),
        ("books published on september twenty eighth twenty twelve", [ORCHARD]),
        ("books published in june 1995", [MOONS]),
        ("books with price >= 21", [MOONS, ORCHARD]),
        ("books with 450+ pages", [WATER, ORCHARD]),
        ("price over 12 pages under 400", [MOONS, SALT]),
        ("prices of non thrillers from mexico", ["$30.00"]),
        ("books with a maximum price of $9", [FERRY]),
        ("books published in 1984 and 2019", [BEES, SALT]),
        ("books that are poetry or under $9", [BEES, FERRY, MOONS]),
        ("which publishers have no thrillers", ["Heron Press"]),
        ("books published in june", [MOONS]),
        # Groups
        ("books with more than 1 author", [FERRY, ORCHARD]),
        ("which publishers have both thrillers and poetry", ["Tern Press"]),
        ("how many books by category", ["history, 2", "poetry, 2", "thriller, 2"]),
        # Yes or no
        ("did ben osei translate salt roads", ["yes"]),
        ("is low water a history book", ["no"]),
        ("is glass bees in stock", ["yes"]),
        ("is low water cheaper than glass bees", ["no"]),
        ("is low water a thriller or poetry", ["thriller"]),
    ],
)
def test_answers(nlp, question, answers):
    doc = nlp(question)
    assert (doc._.relsurf_status, sorted(doc._.relsurf_answers)) == ("ok", sorted(answers))


@pytest.mark.parametrize(
    ("question", "answers"),
    [
        ("the three cheapest books", [FERRY, BEES, SALT]),
        ("top 2 most expensive books", [ORCHARD, MOONS]),
        ("thrillers sorted by pages", [FERRY, WATER]),
        ("newest history books", [ORCHARD, SALT]),
    ],
)
def test_ordered_answers(nlp, question, answers):
    assert nlp(question)._.relsurf_answers == answers


@pytest.mark.parametrize(
    ("question", "phrase"),
    [
        ("cheap thrillers", "cheap"),
        ("illustrated history books", "illustrated"),
        ("books under 10 euros", "10 euros"),
        ("are all thrillers in stock", "all"),
        ("books of about 300 pages", "about 300"),
        ("are low water and glass bees thrillers", "low water and glass bees"),
        ("thrillers that are not the cheapest", "cheapest"),
    ],
)
def test_a_constraint_is_never_dropped(nlp, question, phrase):
    doc = nlp(question)
    assert (doc._.relsurf_status, doc._.relsurf_unknown) == ("unsupported", [phrase])
    assert phrase in doc._.relsurf_reason


def test_where_it_is_unsure_the_right_reading_is_offered_first(nlp):
    found = nlp("books from $21")._
    best = found.relsurf_answers or found.relsurf_query["alternatives"][0]["answers"]
    assert sorted(best) == [MOONS, ORCHARD]


def test_two_things_are_priced(nlp):
    rows = nlp("price of low water and glass bees")._.relsurf_table["rows"]
    assert [row[-1] for row in rows] == [15.75, 9.99]


def test_tell_me_about(nlp):
    facts = nlp("tell me about glass bees")._.relsurf_answers
    assert len(facts) == 10 and "Glass Bees, pages: 64" in facts


def test_the_query_is_plain_data(nlp):
    query = nlp("how many thrillers are there")._.relsurf_query
    assert json.loads(json.dumps(query)) == query
    assert query["plan"]["ask"] == "count" and "COUNT" in query["sparql"]
    assert "COUNT" in query["sql"] and query["parameters"] == ["thriller"]


def test_a_cut_result_says_so(folder):
    doc = spacy.load(folder / "model", config={"components.relsurf_answer.limit": 1})("thrillers")
    assert len(doc._.relsurf_answers) == 1 and doc._.relsurf_query["truncated"]
    assert "first 1" in doc._.relsurf_reason


def test_the_answer_is_also_a_table(nlp):
    assert nlp("price and category of low water")._.relsurf_table["rows"] == [[15.75, "thriller"]]
    assert nlp("how many thrillers")._.relsurf_table == {"columns": ["count"], "rows": [[2]]}
    assert nlp("is glass bees in stock")._.relsurf_table["rows"] == [["yes"]]
    assert nlp("books over $90")._.relsurf_table["rows"] == []
    assert nlp("cheap thrillers")._.relsurf_table is None


def test_the_best_supported_transcript_is_chosen(nlp):
    heard = ["who translated slow waiter", "who translated low watter", "who translated low water"]
    answerer = nlp.get_pipe("relsurf_answer")
    assert answerer.choose(map(nlp.make_doc, heard)).text == heard[2]
    assert answerer.choose(map(nlp.make_doc, heard[:2])).text == heard[1]


def test_answers_can_be_left_out(folder, nlp):
    bare = spacy.load(folder / "model", exclude=["relsurf_answer"])("who translated low water")
    assert bare._.relsurf_relations == nlp(bare.text)._.relsurf_relations
    assert bare._.relsurf_status is None


def test_the_papers_strategies_give_nothing_to_answer_from():
    nlp = spacy.blank("en")
    nlp.add_pipe("relsurf_enrich", config={"strategy": "highest"})
    with pytest.raises(RelsurfError, match="joint"):
        nlp.add_pipe("relsurf_answer")


def test_ask_explains(relsurf, folder):
    result = relsurf("ask", folder / "model", "who translated low watter", "--explain")
    assert result.stdout.startswith("Ben Osei\n")
    assert "book.translator" in result.stdout and "(inexact)" in result.stdout
    assert "SELECT" in result.stdout and "Read 'low watter' as Low Water" in result.stderr


def test_ask_takes_a_list_of_transcripts_and_unquoted_words(relsurf, folder):
    result = relsurf(
        "ask", folder / "model", "who translated slow waiter", "who translated low water"
    )
    assert result.stdout == "Ben Osei\n"
    assert relsurf("ask", folder / "model", "cheapest", "book").stdout == f"{FERRY}\n"


def test_ask_with_no_question_reads_one_a_line(relsurf, folder):
    result = relsurf("ask", folder / "model", input="qwpx\n\ncheapest book\n")
    assert result.stdout.splitlines()[0].startswith("[out_of_scope]")
    assert result.stdout.splitlines()[1] == FERRY


def test_parse_answers_only_when_asked(relsurf, folder):
    row = json.loads(relsurf("parse", folder / "model", "--answer", input="cheapest book").stdout)
    assert (row["status"], row["answers"]) == ("ok", [FERRY]) and "SELECT" in row["sparql"]
    assert row["rows"] == [[FERRY]] and "SELECT" in row["sql"]
    assert "answers" not in relsurf("parse", folder / "model", input="cheapest book").stdout


PIECES = """who|what|which|how many|how much|when|is|did|the|of|by|'s
and|or|not|no|than|same|other|,|?
book|books|author|translated|price|pages|published|in stock|category|cheapest|cheaper|most|more|top
under|between|to|sorted by|average|total|ada quill|ben osei|low water|salt roads|thriller|french
3|one|twenty|$20|1995|eighties|june|two hours|1e9|million|"|}|\\|#|DROP ALL|zzrt""".replace(
    "\n", "|"
)


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES.split("|")) | st.text(max_size=6), max_size=9))
def test_any_question_gets_a_status_and_a_query_that_only_reads(nlp, pieces):
    doc = nlp(" ".join(pieces))
    status, query = doc._.relsurf_status, doc._.relsurf_query
    assert doc._.relsurf_reason
    assert bool(doc._.relsurf_answers) == (status in ("ok", "ambiguous"))
    query = query if query and query["plan"] else None  # a doubt has alternatives alone
    assert (query is not None) == (status in ("ok", "ambiguous", "no_results"))
    assert all(0 <= weight <= 1 for weight in doc._.relsurf_weights.values())
    if query:
        ox.Store().query(query["sparql"] or "ASK {}")  # parses a query, and no update
        used = {label for label in doc._.relsurf_relations if not label.endswith(".name")}
        plan = json.dumps(query["plan"]).replace(" ", "_")
        assert all(label.partition(".")[2] in plan for label in used)
