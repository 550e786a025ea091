"""The learned planner on a small shop of our own: what it answers, doubts and needs."""

import shutil
from datetime import date

import pytest
import spacy
from huggingface_hub import hf_hub_download

from spacy_relsurf import RelsurfError
from spacy_relsurf.lang.encoder import REPOSITORY
from spacy_relsurf.training import train

KITES = """\
kite_id,name,style,price,cost,stock
1,Red Wing,delta,40,22,5
2,Sky Hook,box,65,30,0
3,Tern,delta,25,18,12
4,Big Gull,stunt,120,70,2
"""
BUYERS = """\
buyer_id,first_name,last_name,town,email
1,Ann,Lee,Leeds,ann@example.org
2,Bo,Chen,York,
3,Cy,Dunn,Leeds,cy@example.org
4,Di,Voss,Hull,di@example.org
"""
ORDERS = """\
order_id,buyer_id,kite_id,order date,quantity,total
1,1,1,2023-03-04,2,80
2,1,3,2023-11-20,1,25
3,2,4,2024-01-15,1,120
4,3,3,2024-03-02,4,100
5,2,2,2024-03-30,1,65
6,1,3,2024-05-31,2,50
7,3,1,2024-06-14,1,40
"""
# Model-written and model-labelled. The first cells of each row are compared, in any order of rows.
QUESTIONS = {
    "how many orders": [[7]],
    "total revenue": [[480]],
    "what does tern cost us": [[18]],
    "price of big gull": [[120]],
    "cheapest kite": [["Tern"]],
    "which kites are out of stock": [["Sky Hook"]],
    "delta kites under 30": [["Tern"]],
    "average price by style": [["delta", 32.5], ["box", 65], ["stunt", 120]],
    "who lives in leeds": [["Ann", "Lee"], ["Cy", "Dunn"]],
    "buyers with no email": [["Bo", "Chen"]],
    "who has never ordered": [["Di", "Voss"]],
    "how much has bo chen spent": [[185]],
    "top 2 buyers by total": [["Bo", "Chen"], ["Ann", "Lee"]],
    "best selling kite": [["Tern"]],
    "how many terns did we sell": [[7]],
    "total per town": [["Leeds", 295], ["York", 185]],
    "orders per year": [[2023, 2], [2024, 5]],
    "monthly total for 2023": [["2023-03", 80], ["2023-11", 25]],
    "buyers with more than 2 orders": [["Ann", "Lee"]],
    "what percent of kites are delta": [[50]],
    "second most expensive kite": [["Sky Hook"]],
    "kites that cost more than the average": [["Big Gull"]],
    "did cy dunn buy a red wing": [["yes"]],
    "was the total higher in 2023 than in 2024": [["no"]],
    "how many different towns are there": [[3]],
    "name and price of the stunt kites": [["Big Gull", 120]],
    "which town has the most buyers": [["Leeds"]],
    "when did ann lee last order": [["2024-05-31"]],
    "how many orders from leads": [[5]],
    "total quantity in march 2024": [[5]],
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kites")
    (folder / "data").mkdir()
    for name, text in {"kites": KITES, "buyers": BUYERS, "orders": ORDERS}.items():
        (folder / "data" / f"{name}.csv").write_text(text, "utf-8")
    train(folder / "data", folder / "model")
    return folder


@pytest.fixture(scope="module")
def nlp(folder):
    return spacy.load(folder / "model", config={"components.relsurf_answer.today": "2024-06-15"})


@pytest.fixture
def answerer(nlp):
    component = nlp.get_pipe("relsurf_answer")
    before = component.min_confidence, component.today
    yield component
    component.min_confidence, component.today = before


def rows(doc):
    return doc._.relsurf_table and doc._.relsurf_table["rows"]


def test_the_accuracy_floor(nlp):
    found = {doc.text: rows(doc) for doc in nlp.pipe(QUESTIONS)}
    answered = {text: given for text, given in found.items() if given is not None}
    wrong = [
        text
        for text, given in answered.items()
        if sorted(row[: len(QUESTIONS[text][0])] for row in given) != sorted(QUESTIONS[text])
    ]
    assert len(wrong) <= 2, wrong
    assert len(answered) - len(wrong) >= 24, found.keys() - answered.keys()


def test_an_answer_does_not_depend_on_the_others_in_its_batch(nlp):
    def outcome(doc):
        return doc.text, doc._.relsurf_query, doc._.relsurf_table, doc._.relsurf_confidence

    # These leave the planner at different stages.
    texts = ["", "kite " * 70, *list(QUESTIONS)[:12], "?", "play some jazz"]
    assert list(map(outcome, nlp.pipe(texts))) == [outcome(nlp(text)) for text in texts]


def test_a_buyer_with_no_orders_has_the_fewest_unless_the_question_leaves_them_out(nlp):
    for text in ("buyer with the fewest orders", "the buyer who has the fewest orders"):
        assert rows(nlp(text)) == [["Di", "Voss"]]
    assert sorted(row[-1] for row in rows(nlp("number of orders per buyer"))) == [2, 2, 3]
    asked = nlp("of the buyers who placed an order, who placed the fewest orders")
    assert len(rows(asked)) == 2 and ["Di", "Voss"] not in rows(asked)
    for text in (
        "among buyers who have orders, who has the fewest orders",
        "which buyer that has orders has the fewest orders",
        "for buyers who have orders, which buyer has the fewest orders",
    ):
        assert "Voss" not in str(nlp(text)._.relsurf_table), text


@pytest.mark.parametrize(
    ("when", "count"),
    [
        ("last year", 2),
        ("this year", 5),
        ("this quarter", 2),
        ("last quarter", 3),
        ("last month", 1),
        ("yesterday", 1),
        ("in the past 30 days", 2),
        ("in the last 3 months", 3),
        ("since march", 4),
        ("in march", 3),
        ("in q1 2024", 3),
        ("in the first half of 2023", 1),
        ("before 2024", 2),
        ("after march 2024", 2),
        ("between january and march 2024", 3),
        ("on 2024-03-02", 1),
        ("on saturdays", 3),
    ],
)
def test_periods_count_from_today(nlp, when, count):
    assert rows(nlp(f"how many orders were placed {when}")) == [[count]]


def test_today_can_be_changed_after_loading(nlp, answerer):
    answerer.today = date(2025, 1, 1)
    assert rows(nlp("how many orders last year")) == [[5]]
    answerer.today = "soon"
    with pytest.raises(RelsurfError, match="2024-03-09"):
        nlp("how many orders last year")


@pytest.mark.parametrize(
    ("question", "status"),
    [
        ("price of green comet", "unknown_name"),
        ("how much has ann thornton spent", "unknown_name"),
        ("how many buyers in paris", "unknown_name"),
        ("what colour is tern", "unsupported"),
        ("how many glow in the dark kites are there", None),
        ("forecast next year's total", None),
        ("play some jazz", "out_of_scope"),
    ],
)
def test_declines(nlp, question, status):
    doc = nlp(question)
    assert (doc._.relsurf_table, doc._.relsurf_answers) == (None, [])
    assert doc._.relsurf_status == (status or doc._.relsurf_status)


def test_a_doubt_offers_the_best_readings_and_no_query(nlp, answerer):
    sure = nlp("price of big gull")._.relsurf_confidence
    assert 0.5 < sure < 1
    answerer.min_confidence = 1
    found = nlp("price of big gull")._
    assert (found.relsurf_status, found.relsurf_table) == ("unsupported", None)
    assert found.relsurf_confidence == sure
    assert found.relsurf_query["plan"] is found.relsurf_query["sql"] is None
    assert found.relsurf_query["alternatives"][0]["answers"] == ["120"]


def test_at_zero_it_guesses_but_knows_no_more_names(nlp, answerer):
    answerer.min_confidence = 0
    assert rows(nlp("what colour is tern"))
    assert nlp("price of green comet")._.relsurf_status == "unknown_name"


def test_a_synonym_reaches_the_planner(folder, tmp_path):
    (tmp_path / "synonyms.txt").write_text("zorp => stock\n")
    nlp = train(folder / "data", synonyms=tmp_path / "synonyms.txt")
    assert sorted(rows(nlp("total zorp per style"))) == [["box", 0], ["delta", 17], ["stunt", 2]]


def test_a_wide_schema_is_cut_to_what_matters(folder, tmp_path):
    shutil.copytree(folder / "data", tmp_path, dirs_exist_ok=True)
    for n in range(15):
        header = ",".join(f"gauge{n} reading {letter}" for letter in "abcdefghijkl")
        (tmp_path / f"probe{n}.csv").write_text(f"{header}\n{','.join('7' * 12)}\n")
    assert rows(train(tmp_path)("how much has bo chen spent in total")) == [[185]]


def test_a_saved_pipeline_needs_no_encoder_from_outside(folder, run_python, tmp_path):
    code = "import spacy, sys; print(spacy.load(sys.argv[1])('cheapest kite')._.relsurf_answers)"
    nowhere = {"HF_HOME": str(tmp_path), "HF_HUB_OFFLINE": "1", "RELSURF_ENCODER": str(tmp_path)}
    assert run_python("-c", code, folder / "model", env=nowhere).stdout == "['Tern']\n"


def test_the_encoder_can_come_from_a_folder(folder, tmp_path):
    with pytest.raises(RelsurfError, match=r"model_quantized\.onnx.*--encoder"):
        train(folder / "data", encoder=tmp_path)
    (tmp_path / "onnx").mkdir()
    for name in ("onnx/model_quantized.onnx", "tokenizer.json"):
        shutil.copy(hf_hub_download(REPOSITORY, name), tmp_path / name)
    assert rows(train(folder / "data", encoder=tmp_path)("how many kites")) == [[4]]


def test_with_no_network_detection_trains_and_answers_say_what_to_do(folder, run_python, tmp_path):
    code = (
        "import sys; from spacy_relsurf.training import train\n"
        "print(train(sys.argv[1], answer=False)('style of tern')._.relsurf_relations)\n"
        "print('onnxruntime' in sys.modules); train(sys.argv[1])"
    )
    offline = {"HF_HOME": str(tmp_path), "HF_HUB_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    result = run_python("-c", code, folder / "data", env=offline, check=False)
    assert result.stdout == "['kite.name', 'kite.style']\nFalse\n"
    assert "RelsurfError: Can't get the encoder" in result.stderr and "--encoder" in result.stderr
