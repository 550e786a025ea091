"""Faults that users of similar tools reported, on a catalogue of six films."""

import unicodedata

import pytest
from conftest import CATALOGUE

from spacy_relsurf.training import train

O_DELL = ["Iron Tide", "Nell's Half-Moon", "Show Me"]


@pytest.fixture(scope="module")
def with_rows(tmp_path_factory):
    def trained(*rows, triples=""):
        folder = tmp_path_factory.mktemp("films")
        (folder / "films.csv").write_text(CATALOGUE + "".join(f"{row}\n" for row in rows), "utf-8")
        if triples:
            (folder / "more.csv").write_text(f"subject,relation,object\n{triples}\n", "utf-8")
        return train(sorted(folder.iterdir()))

    return trained


@pytest.fixture(scope="module")
def nlp(with_rows):
    return with_rows()


def mentions(doc):
    return [(span.text, span.label_) for span in doc.spans["relsurf"]]


@pytest.mark.parametrize(
    ("question", "answers"),
    [
        ("show me comedies", ["Directed by Nobody", "Up"]),
        ("who directed show me", ["Ivo Renn"]),
        ("look up who directed up", ["Mara Voss"]),
        ("who produced directed by nobody", ["Ivo Renn"]),
        ("who directed iron tide two", ["Ivo Renn"]),
        ("who directed iron tide 2", ["Ivo Renn"]),
        ("who directed iron tide ii", ["Ivo Renn"]),
        ("films from nineteen ninety five", ["Iron Tide"]),
        ("films with tam o'dell", O_DELL),
        ("films with tam o’dell", O_DELL),
        ("films with tam odell", O_DELL),
        ("films with tam o dell", O_DELL),
        ("who directed nells half moon", ["Ivo Renn"]),
        ("iron tide's director", ["Mara Voss"]),
        ("iron tide 's director", ["Mara Voss"]),
        ("films with zoe lenart", ["Iron Tide II", "Up"]),
        ("films directed by mara voss", ["Iron Tide", "Up"]),
        ("films produced by mara voss", ["Show Me"]),
        ("films directed by voss", ["Iron Tide", "Up"]),
        ("who directed iron tyde", ["Mara Voss"]),
        ("who directd iron tide", ["Mara Voss"]),
        ("films directed by mara voss that aren't horror", ["Up"]),
        ("Who directed Iron Tide?", ["Mara Voss"]),
    ],
)
def test_answers(nlp, question, answers):
    doc = nlp(question)
    assert (doc._.relsurf_status, sorted(doc._.relsurf_answers)) == ("ok", answers)


@pytest.mark.parametrize(
    ("question", "status"),
    [
        ("who directed iron tide three", "unknown_name"),
        ("who directed us", "unknown_name"),
        ("who directed glass harbour", "unknown_name"),
        ("films directed by nora voss", "unknown_name"),
        ("qwpx zzrt", "out_of_scope"),
        ("what's up", "out_of_scope"),
        ("set a timer for two minutes", "out_of_scope"),
        ("", "out_of_scope"),
        ("?", "out_of_scope"),
        ("award winning films directed by mara voss", "unsupported"),
        ("who composed iron tide", "unsupported"),
        ("where was iron tide made", "unsupported"),
        ("who directed iron tide " + "please " * 70, "unsupported"),
    ],
)
def test_abstains_with_a_reason(nlp, question, status):
    doc = nlp(question)
    query = doc._.relsurf_query
    assert (doc._.relsurf_status, doc._.relsurf_answers) == (status, [])
    assert query is None or (status, query["plan"]) == ("unsupported", None)
    assert doc._.relsurf_reason


def test_common_words_are_no_title(nlp):
    assert mentions(nlp("show me comedies")) == [("comedies", "genre")]
    assert nlp("qwpx zzrt")._.relsurf_relations == []


def test_a_cue_inside_a_name_is_no_cue(nlp):
    assert nlp("who produced directed by nobody")._.relsurf_relations == [
        "film.name",
        "film.producer",
    ]


def test_the_longer_of_nested_names_wins(with_rows):
    doc = with_rows("The Mara Voss Story,2018,Ivo Renn,Ivo Renn,Tam O'Dell,drama")(
        "who directed the mara voss story"
    )
    assert mentions(doc) == [("the mara voss story", "film")]


@pytest.mark.parametrize("question", ["iron tide's director", "iron tide 's director"])
def test_a_possessive_is_outside_the_span(nlp, question):
    assert mentions(nlp(question)) == [("iron tide", "film")]


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_offsets_slice_the_original_text(nlp, form):
    name = unicodedata.normalize(form, "Zoë Lénart")
    doc = nlp(f"films with {name} please")
    [span] = doc.spans["relsurf"]
    assert (doc.text[span.start_char : span.end_char], span.kb_id_) == (name, "Zoë Lénart")
    assert len(doc._.relsurf_answers) == 2


def test_namesakes_stay_apart(with_rows):
    nlp = with_rows("Iron Tide,2020,Ivo Renn,Ivo Renn,Tam O'Dell,horror")
    doc = nlp("who directed iron tide")
    [other] = doc._.relsurf_query["alternatives"]
    assert doc._.relsurf_status == "ambiguous"
    assert sorted([doc._.relsurf_answers, other["answers"]]) == [["Ivo Renn"], ["Mara Voss"]]
    doc = nlp("who directed the 2020 iron tide")
    assert (doc._.relsurf_status, doc._.relsurf_answers) == ("ok", ["Ivo Renn"])
    assert doc.spans["relsurf"][-1].kb_id_ == "Iron Tide (2020)"


def test_a_misheard_name_is_marked(nlp):
    def inexact(question):
        return [row["text"] for row in nlp(question)._.relsurf_explanation if row["inexact"]]

    assert inexact("who directed iron tyde") == ["iron tyde"]
    assert inexact("who directed iron tide") == []
    assert "Iron Tide" in nlp("who directed iron tyde")._.relsurf_reason


def test_dirty_cells(with_rows):
    nlp = with_rows(
        '"Lyon, Ohio",2001,Ann Alto,,,drama', "NA,2002,Ben Basso,,,", "1984,2003,Cy Canto,,,drama"
    )
    for title, director in [("lyon, ohio", "Ann"), ("na", "Ben"), ("1984", "Cy")]:
        assert nlp(f"who directed {title}")._.relsurf_answers[0].startswith(director)
    assert nlp("who produced lyon ohio")._.relsurf_status == "no_results"


def test_the_relation_is_found_for_an_unknown_name(nlp):
    doc = nlp("who directed glass harbour")
    assert doc._.relsurf_relations == ["film.director", "film.name"]
    assert doc._.relsurf_unknown == ["glass harbour"]


@pytest.mark.parametrize(
    ("question", "answers"),
    [
        ("who mentored ivo renn", ["Mara Voss"]),
        ("who did mara voss mentor", ["Ivo Renn"]),
        ("who was ivo renn mentored by", ["Mara Voss"]),
        ("who was mentored by mara voss", ["Ivo Renn"]),
        ("who is the mentor of ivo renn", ["Mara Voss"]),
        ("ivo renn's mentor", ["Mara Voss"]),
        ("who did ivo renn mentor", []),
        ("who mentored mara voss", []),
    ],
)
def test_direction(mentoring, question, answers):
    doc = mentoring(question)
    assert (doc._.relsurf_status, doc._.relsurf_answers) == (
        "ok" if answers else "no_results",
        answers,
    )


@pytest.fixture(scope="module")
def mentoring(with_rows):
    return with_rows(triples="Mara Voss,mentored,Ivo Renn")


def test_case_and_punctuation_change_nothing(nlp):
    typed, bare = nlp("Who directed Iron Tide?"), nlp("who directed iron tide")
    assert typed._.relsurf_weights == bare._.relsurf_weights
    assert typed._.relsurf_query == bare._.relsurf_query


def test_a_request_that_ends_in_a_common_word_is_about_it(nlp):
    assert "Up, director: Mara Voss" in nlp("tell me about up")._.relsurf_answers
