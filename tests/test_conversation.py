"""Follow-ups, clarifying questions, and corrections that stick."""

import json
import shutil

import pytest
import spacy

from spacy_relsurf import Conversation, RelsurfError, train, update
from spacy_relsurf.phrasing.dialogue import NONE_OF_THEM, reply_to

ORDERS = """\
order_id,customer,region,price,quantity
1,Ann Lee,West,10,3
2,Bo Chen,West,600,1
3,Bo Chen,East,20,9
4,Omar Haddad,East,700,2
5,Ann Lee,East,5,30
6,Omar Haddad,West,40,2
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    (folder / "orders.csv").write_text(ORDERS)
    (folder / "synonyms.txt").write_text("bulk order => quantity over 8\n")
    train(folder / "orders.csv", folder / "model", synonyms=folder / "synonyms.txt")
    return folder


@pytest.fixture(scope="module")
def loaded(folder):
    return spacy.load(folder / "model")


@pytest.fixture
def nlp(loaded):
    yield loaded
    answerer = loaded.get_pipe("relsurf_answer")
    answerer.min_confidence = 0.5
    for text in answerer.corrections:
        answerer.forget(text)


def rows(doc):
    return doc._.relsurf_table["rows"]


def test_a_follow_up_survives_json_and_leaves_the_pipeline_stateless(nlp):
    alone = nlp("and in the east")._.relsurf_restatement
    first = Conversation(nlp)
    assert rows(first.ask("total quantity in the west")) == [[6]]
    resumed = Conversation(nlp, json.loads(json.dumps(first.state)))
    assert rows(resumed.ask("and in the east")) == [[41]]
    assert nlp("and in the east")._.relsurf_restatement == alone


def test_a_long_chain_keeps_its_subject(nlp):
    conversation = Conversation(nlp)
    conversation.ask("total quantity in the west")
    for region in ("east", "west") * 3 + ("east",):
        doc = conversation.ask(f"and in the {region}")
    assert rows(doc) == [[41]]
    assert conversation.state["turns"][0] == "total quantity in the west"


@pytest.mark.parametrize(
    "state",
    [
        [],
        {"turns": "x"},
        {"turns": [1]},
        {"turns": ["x"] * 6},
        {"turns": ["x" * 1001]},
        {"plan": {}},
    ],
)
def test_a_bad_state_is_refused(nlp, state):
    with pytest.raises(RelsurfError, match="state"):
        Conversation(nlp, state)


def test_a_state_cannot_bring_a_reading_of_its_own(nlp):
    state = {"turns": ["how many orders are there"], "readings": ["SELECT _row FROM orders"]}
    assert rows(Conversation(nlp, state).pick(0)) == [[6]]


def test_namesakes_get_a_question_and_the_reply_is_taken(starter_nlp):
    conversation = Conversation(starter_nlp)
    doc = conversation.ask("who directed dune")
    assert doc._.relsurf_status == "ambiguous" and "Do you mean" in doc._.relsurf_sentence
    state = conversation.state
    for reply, director in [("the 1984 one", "David Lynch"), ("2021", "Denis Villeneuve")]:
        doc = Conversation(starter_nlp, state).ask(reply)
        assert (doc._.relsurf_status, doc._.relsurf_answers) == ("ok", [director])
    assert conversation.ask("who directed jaws")._.relsurf_answers == ["Steven Spielberg"]
    assert conversation.readings == []


def test_a_picked_namesake_is_taught_for_that_name(trained_folder, tmp_path, relsurf):
    model = shutil.copytree(trained_folder(), tmp_path / "model")
    other = relsurf("ask", model, "who directed dune").stderr.splitlines()[-1]
    assert relsurf("teach", model, "who directed dune", "--reading", "2").exit_code == 0
    doc = spacy.load(model)("Who directed Dune?")
    assert doc._.relsurf_status == "ok"
    assert other == f"  2. {doc._.relsurf_restatement}: {doc._.relsurf_answers[0]}"


def test_a_doubt_gets_a_question(nlp):
    nlp.get_pipe("relsurf_answer").min_confidence = 1
    conversation = Conversation(nlp)
    doc = conversation.ask("how many orders are there")
    assert doc._.relsurf_table is None
    assert doc._.relsurf_sentence.startswith("Do you mean number of orders")
    assert "another way" in Conversation(nlp, conversation.state).ask("no")._.relsurf_sentence
    assert conversation.ask("Yes, please.")._.relsurf_sentence == "There are 6 orders."
    assert nlp("how many orders are there")._.relsurf_table is None


@pytest.mark.parametrize(
    ("reply", "place"),
    [
        ("the second one", 1),
        ("1", 0),
        ("the latter", 1),
        ("no, by profit", 1),
        ("neither", NONE_OF_THEM),
        ("total", None),
        ("what is the total profit", None),
        ("and in 2023", None),
        ("3", None),
    ],
)
def test_replies(reply, place):
    assert reply_to(["total sales per region", "total profit per region"], reply) == place


def test_a_confirmed_reading_carries_over_to_other_names_but_not_to_other_questions(nlp):
    answerer = nlp.get_pipe("relsurf_answer")
    answerer.min_confidence = 1
    conversation = Conversation(nlp, learn=True)
    conversation.ask("highest price in the west")
    assert rows(conversation.pick(0)) == [[600]]
    assert rows(nlp("Highest price in the West?")) == [[600]]
    assert rows(nlp("highest price in the east")) == [[700]]
    assert rows(nlp("what is the highest price in the east")) == [[700]]
    assert nlp("lowest price in the east")._.relsurf_table is None
    answerer.forget("highest price in the west")
    assert nlp("highest price in the east")._.relsurf_table is None


def test_a_defined_term_applies_at_once_and_spans_stay_in_place(nlp):
    nlp.get_pipe("relsurf_answer").define("big order", "price over 500")
    doc = nlp("how many big orders does Omar Haddad have")
    assert rows(doc) == [[1]] and "Read 'big orders' as price over 500" in doc._.relsurf_reason
    assert [span.text for span in doc.spans["relsurf"]] == ["Omar Haddad"]


def test_a_term_leaves_names_alone(nlp):
    nlp.get_pipe("relsurf_answer").define("lee", "price under 15")
    assert "Ann Lee" in nlp("how many orders does Ann Lee have")._.relsurf_restatement


def test_a_formula(nlp):
    nlp.get_pipe("relsurf_answer").define("takings", "price * quantity")
    conversation = Conversation(nlp)
    assert conversation.ask("total takings in the west")._.relsurf_answers == ["710"]
    doc = conversation.ask("and in the east")
    assert rows(doc)[0][-1] == 1730 and "price times quantity" in doc._.relsurf_restatement
    assert rows(conversation.ask("what is the total price of all orders")) == [[1375]]


def test_a_definition_in_the_synonyms_file(nlp):
    assert rows(nlp("how many bulk orders are there")) == [[2]]


def test_corrections_are_saved_and_outlast_updating_and_training(folder, tmp_path, relsurf):
    model = shutil.copytree(folder / "model", tmp_path / "model")
    assert relsurf("teach", model, "big order => price over 500").exit_code == 0
    assert relsurf("teach", model, "total quantity in the west").exit_code == 0
    (tmp_path / "orders.csv").write_text(ORDERS + "7,Bo Chen,West,900,1\n")
    update(model, tmp_path / "orders.csv")
    train(tmp_path / "orders.csv", model)
    assert relsurf("teach", model).stdout.splitlines() == [
        "big order => price over 500",
        "total quantity in the west => total quantity of orders with region West",
    ]
    assert relsurf("ask", model, "how many big orders are there").stdout == "3\n"
    assert "was not taught" in relsurf("teach", model, "small order", "--forget").stderr


def test_ask_prints_the_table_for_programs_and_the_words_for_people(folder, relsurf):
    result = relsurf("ask", folder / "model", input="total quantity in the west\nand in the east\n")
    assert result.stdout == "6\n41\n"
    result = relsurf("ask", folder / "model", "total quantity by region")
    assert result.stdout == "region\ttotal quantity\nEast\t41\nWest\t6\n"
    assert "Read as: total quantity per region\n" in result.stderr
    assert "Total quantity per region: East, 41; West, 6.\n" in result.stderr
