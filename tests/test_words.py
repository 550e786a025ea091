"""The shipped knowledge of words and names."""

import pytest
import simplemma
import wordfreq

from spacy_relsurf.graph.tables.people import look_like_people
from spacy_relsurf.graph.words import part_words
from spacy_relsurf.lang.associations import load_associations
from spacy_relsurf.lang.lexical import Words, load_words
from spacy_relsurf.training import train


def test_the_english_table_says_what_the_libraries_do():
    """If a new release of one fails this, run `python -m pretraining.word_tables`."""
    shipped, computed = load_words("en"), Words.from_libraries("en")
    assert shipped.everyday == computed.everyday
    sample = shipped.everyday[::40]
    for word in sample:
        assert shipped.zipf(word) == wordfreq.zipf_frequency(word, "en")
    agreed = [
        shipped.lemma(word) == simplemma.lemmatize(word, "en").lower()
        and word in shipped.inflections(word)
        and word in shipped.family(word)
        for word in sample
    ]
    assert sum(agreed) > 0.99 * len(sample)


def test_words_outside_the_table_are_looked_up():
    words = load_words("en")
    assert "aardvarks" not in words.everyday
    assert words.lemma("aardvarks") == "aardvark"
    assert [part_words(name) for name in ("listprice", "database", "countryside")] == [
        "list_price",
        "database",
        "countryside",
    ]


def test_neighbours_share_a_meaning_and_not_a_spelling():
    neighbours = load_associations("en").neighbours
    assert "movie" in neighbours("film", 0.5)
    assert {"filming", "filmmaker"}.isdisjoint(neighbours("film", 0.2))
    assert neighbours("", 0.2) == {}
    assert neighbours("x" * 100_000, 0.9) == {}


@pytest.mark.parametrize(
    ("names", "are_people"),
    [
        (["Émile Roux", "Priya Nair", "Okafor, Ngozi", "Łukasz Mazur", "Иван Петров"], True),
        (["French Open", "Texas Stadium", "Red Bull Racing", "Victoria Park"], False),
    ],
)
def test_people_are_known_by_their_given_names(names, are_people):
    assert look_like_people(names) == are_people


def test_a_country_is_found_by_its_other_names_and_its_demonym(tmp_path):
    rows = ["lamp,origin", "Arcus,Netherlands", "Domel,USA", "Kelvo,Côte d'Ivoire"]
    (tmp_path / "lamps.csv").write_text("\n".join(rows), "utf-8")
    nlp = train(tmp_path / "lamps.csv", answer=False)
    for text, country in [
        ("dutch lamps", "Netherlands"),
        ("lamps from holland", "Netherlands"),
        ("lamps from the united states", "USA"),
        ("lamps from ivory coast", "Côte d'Ivoire"),
    ]:
        doc = nlp(text)
        assert [span.kb_id_ for span in doc.spans["relsurf"]] == [country], text
