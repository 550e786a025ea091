"""The compiled decoder, on any text, and what it keeps for the answer."""

import math

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc

from spacy_relsurf.components.outputs import doc_to_row
from spacy_relsurf.detect.joint.decoder import Decoder
from spacy_relsurf.detect.protocols import Evidence
from spacy_relsurf.graph.strings import Strings
from spacy_relsurf.names.keys import build_table, position_of


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text(), unique=True), st.integers(0, 50))
def test_a_table_finds_its_keys_and_no_others(texts, count):
    slots = build_table(Strings.of(texts[:count]))
    expected = [position if position < count else -1 for position in range(len(texts))]
    assert [position_of(slots, text) for text in texts] == expected


@pytest.fixture(scope="module")
def detector(starter_folder):
    nlp = spacy.blank("en")
    enricher = nlp.add_pipe("relsurf_enrich")
    enricher.initialize(graph=starter_folder / "graph.tsv", schema=starter_folder / "schema.tsv")
    return nlp, enricher


WORDS = "who directed the avatar avatr james cameron camron movies by in 1997 two ii $ 5 and of"
words = st.sampled_from(WORDS.split()) | st.text(max_size=4) | st.text("acmn", max_size=70)


@settings(max_examples=60)
@given(st.lists(st.lists(words, max_size=140).map(" ".join), max_size=3))
def test_any_text_is_read_the_same_in_a_batch_as_alone(detector, texts):
    nlp, _ = detector
    rows = [doc_to_row(doc) for doc in nlp.pipe(texts)]
    assert rows == [doc_to_row(nlp(text)) for text in reversed(texts)][::-1]
    assert all(0 < weight <= 1 for row in rows for weight in row["weights"].values())


def test_a_long_text_is_read_a_window_at_a_time(detector):
    nlp, _ = detector
    doc = nlp(", " * 64 + "who directed avatar")
    assert [(span.start, span.kb_id_) for span in doc.spans["relsurf"]] == [(66, "Avatar")]
    assert doc[65]._.relsurf_weights == {
        "movie.directed_by": doc._.relsurf_weights["movie.directed_by"]
    }


@pytest.mark.parametrize("weight", [math.nan, math.inf, -math.inf])
def test_evidence_that_is_no_number_is_passed_over(detector, weight):
    nlp, enricher = detector
    docs = [nlp.make_doc("who directed avatar")]
    odd = {"odd": lambda doc: [Evidence(2, 3, {"movie.produced_by": weight})]}
    strategy, sources = enricher.strategy, enricher.sources
    assert strategy(docs, sources | odd) == strategy(docs, sources)


def test_an_answered_question_is_decoded_once(starter_nlp, monkeypatch):
    decoded, decode = [], Decoder.__call__

    def counted(self, questions, readings=1):
        decoded.extend(questions)
        return decode(self, questions, readings)

    monkeypatch.setattr(Decoder, "__call__", counted)
    docs = list(starter_nlp.pipe(["who directed avatar", "who directed titanic in 1997"]))
    assert [doc._.relsurf_answers for doc in docs] == [["James Cameron"]] * 2
    assert len(decoded) == 2


def test_a_doc_that_changed_or_came_from_elsewhere_is_decoded_anew(starter_nlp, detector):
    enricher = starter_nlp.get_pipe("relsurf_enrich")

    def readings(doc):
        return enricher.strategy.readings(doc, enricher.sources, 3)

    text = "movies directed by james cameron"
    doc = enricher(starter_nlp.make_doc(text))
    copied = Doc(doc.vocab).from_bytes(doc.to_bytes())
    assert readings(doc) == readings(copied) == readings(detector[0](text))
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[:3])
    assert readings(doc) == readings(Doc(doc.vocab, [token.text for token in doc]))
    assert readings(doc)[0].parts[-1].start == 1


def test_a_trained_pipeline_tokenises_as_spacy_does(starter_nlp):
    blank = spacy.blank("en")
    pieces = st.sampled_from([*blank.tokenizer.rules, *" ()-.,'$5"]) | st.text("aksmIU", max_size=4)

    @given(st.lists(pieces).map("".join))
    def check(text):
        ours, theirs = (nlp.tokenizer(text) for nlp in (starter_nlp, blank))
        assert [(t.text, t.norm_) for t in ours] == [(t.text, t.norm_) for t in theirs]

    assert starter_nlp.tokenizer.token_match("avatar")
    check()


DEFAULT_GETTERS = spacy.blank("en").vocab.lex_attr_getters
NUMBERS = "2 1990 90 80s 5m 1.5 3/4 -4 two may nineties ii under than $ € - ? x of the"
UNITS = "and a half oh s million k dollars euros minutes hours Hrs secs"


@settings(max_examples=600)
@given(st.lists(st.sampled_from(f"{NUMBERS} {UNITS}".split()), max_size=5))
def test_a_doc_gives_the_values_that_its_tokens_do(detector, tokens):
    nlp, enricher = detector
    decoder = enricher.strategy.model(enricher.sources).decoder
    [(text, values)] = decoder.encode_doc(Doc(nlp.vocab, tokens))
    expected = decoder.encode(tokens)
    assert (text.replace(b"\t", b" "), list(values)) == expected


@given(st.text(min_size=1) | st.text("aA1.@/:-htpw", min_size=1) | st.text("ab", min_size=95))
def test_a_new_word_gets_the_attributes_that_spacy_gives(detector, word):
    ours = detector[0].vocab.lex_attr_getters
    for attribute, default in DEFAULT_GETTERS.items():
        assert ours[attribute](word) == default(word)
