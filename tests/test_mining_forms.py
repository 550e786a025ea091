import random
from collections import defaultdict

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_relsurf.graph.schema import Relation, Schema
from spacy_relsurf.mining.contexts import dependency_contexts, end_tags
from spacy_relsurf.mining.corpus import Corpus, Sentence
from spacy_relsurf.mining.forms import derive_forms, embed_corpus, probabilities
from spacy_relsurf.mining.pairs import IN_TITLE, Link
from spacy_relsurf.mining.runner import Runner
from spacy_relsurf.mining.trees import NO_HEAD, collapse


def sentence(parse, *links):
    """From `word/head/label` items in spaCy's form."""
    words, heads, labels = zip(*(item.split("/") for item in parse.split()), strict=True)
    return Sentence(list(words), list(links), *collapse(words, list(map(int, heads)), labels))


def contexts_by_word(parsed, tags):
    found = defaultdict(set)
    for word, context in dependency_contexts(parsed, tags):
        found[word].add(context)
    return found


FIGURE_3 = (
    "Avatar/8/nsubj is/8/cop a/8/det 2009/8/num American/8/nn epic/8/nn science/8/nn fiction/8/nn "
    "film/8/ROOT directed/8/vmod by/9/prep Cameron/10/pobj ./8/punct"
)
FIGURE_3_IN_SPACY_STYLE = (
    "Avatar/1/nsubj is/1/ROOT a/8/det 2009/8/num American/8/nn epic/8/nn science/8/nn fiction/8/nn "
    "film/1/attr directed/8/vmod by/9/agent Cameron/10/pobj ./1/punct"
)
FIGURE_3_IN_UD_STYLE = FIGURE_3.replace("by/9/prep Cameron/10/pobj", "by/11/case Cameron/9/obl")


@pytest.mark.parametrize("parse", [FIGURE_3, FIGURE_3_IN_SPACY_STYLE, FIGURE_3_IN_UD_STYLE])
def test_table_1(parse):
    tags = end_tags(Schema((Relation("directed_by", "movie", "director"),)))
    modifiers = ["american", "epic", "science", "fiction"]
    assert contexts_by_word(sentence(parse, Link(0, 0, 11)), tags) == {
        "$movie": {"film/nsubj⁻¹"},
        "is": {"film/cop⁻¹"},
        "a": {"film/det⁻¹"},
        "2009": {"film/num⁻¹"},
        **{word: {"film/nn⁻¹"} for word in modifiers},
        "film": {"$movie/nsubj", "is/cop", "a/det", "2009/num", "directed/vmod"}
        | {f"{word}/nn" for word in modifiers},
        "directed": {"$director/prep_by", "film/vmod⁻¹"},
        "$director": {"directed/prep_by⁻¹"},
    }


def test_conjuncts_share_their_context():
    parse = "sold/0/ROOT to/0/prep A/1/pobj and/2/cc B/2/conj"
    parsed = sentence(parse, Link(IN_TITLE, 0, 4))
    assert contexts_by_word(parsed, ["$item", "$buyer"])["$buyer"] == {"sold/prep_to⁻¹"}


def test_an_object_of_two_relations_trains_neither_tag():
    parsed = sentence("saw/0/ROOT A/0/dobj", Link(IN_TITLE, 0, 1), Link(IN_TITLE, 1, 1))
    assert not contexts_by_word(parsed, ["$item", "$buyer", "$item", "$seller"])


def test_objects_of_one_type_get_a_tag_for_each_relation():
    schema = Schema((Relation("from", "trip", "town"), Relation("to", "trip", "town")))
    assert end_tags(schema) == ["$trip", "$town:from", "$trip", "$town:to"]


@given(st.data())
def test_collapsing_any_tree_leaves_no_cycle(data):
    order = data.draw(st.permutations(range(data.draw(st.integers(1, 9)))))
    heads = [order[0]] * len(order)
    for rank, word in enumerate(order[1:], 1):
        heads[word] = data.draw(st.sampled_from(order[:rank]))
    names = st.sampled_from(["attr", "conj", "prep", "pobj", "case", "punct", "cc", "nsubj"])
    heads, _ = collapse(["w"] * len(order), heads, [data.draw(names) for _ in order])
    for word in order:
        for _ in order:
            word = word if word == NO_HEAD else heads[word]
        assert word == NO_HEAD


def test_equation_4_normalises_over_the_tags_that_chose_a_word():
    ranking = {"$a": {"both": 0.3, "one": 0.2}, "$b": {"both": 0.1}}
    assert probabilities(ranking, ["$x", "$a", "$x", "$b"]) == {
        "both": pytest.approx({1: 0.75, 3: 0.25}),
        "one": {1: 1.0},
    }


def test_planted_surface_forms_and_contexts_are_recovered():
    """Each noun shares verbs with one tag, and never occurs in a sentence with it."""
    planted = {
        1: (["novelist", "poet"], ["penned", "drafted", "authored"]),
        3: (["imprint", "press"], ["printed", "issued", "bound"]),
        5: (["linguist", "scholar"], ["rendered", "translated", "glossed"]),
    }
    tags = ["$book", "$author", "$book", "$publisher", "$book", "$translator"]
    choose, sentences = random.Random(0).choice, []
    for _ in range(3000):
        end = choose(list(planted))
        nouns, verbs = planted[end]
        agent = choose(["Name", "Name", "Stranger", *nouns])
        links = [Link(0, end // 2, 3)] if agent == "Name" else []
        parse = f"Book/1/nsubjpass {choose(verbs)}/1/ROOT by/1/agent {agent}/2/pobj today/1/dobj"
        sentences.append(sentence(parse, *links))
    corpus = Corpus(sentences)
    mined = derive_forms(embed_corpus(corpus, tags, 0, Runner()), tags, corpus, "en")
    for table, side in (mined.surface, 0), (mined.context, 1):
        objects = {word: ends for word, ends in table.items() if any(end % 2 for end in ends)}
        assert objects == {word: {end: 1.0} for end in planted for word in planted[end][side]}
