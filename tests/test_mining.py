from functools import partial

import numpy as np
import pytest
import spacy
from mining_helpers import AUTHOR, FACTS, PUBLISHER, WRITTEN_BY, make_graph, make_snippets

from spacy_relsurf.detect.data import TrainingData
from spacy_relsurf.errors import RelsurfError
from spacy_relsurf.graph.sources.texts import Snippet
from spacy_relsurf.mining import parsing
from spacy_relsurf.mining.pairs import IN_TITLE, STAND_IN, Link
from spacy_relsurf.mining.runner import Runner


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    return make_graph(tmp_path_factory.mktemp("graph"))


def linked(graph, text, title=""):
    [shard] = TrainingData(graph, snippets=[Snippet(text, title)]).pairs
    return shard


def test_only_sentences_with_a_linked_pair_are_kept(graph):
    text = "Oda Brenn is tall. Oda Brenn wrote Salt and Ash. Piet Lorvan read Salt and Ash."
    [(words, links, [row])] = linked(graph, text)
    assert (words, links) == ([STAND_IN, "wrote", STAND_IN, "."], [Link(2, WRITTEN_BY, 0)])
    assert [graph.names[node] for node in graph.triples[row, ::2]] == ["Salt and Ash", "Oda Brenn"]


def test_the_title_stands_for_an_unnamed_subject(graph):
    [sentence] = linked(graph, "Critics praised Oda Brenn.", "Salt and Ash")
    assert sentence.links == [Link(IN_TITLE, WRITTEN_BY, 2)]


def test_a_bracket_in_the_title_picks_one_namesake(graph):
    text = "Piet Lorvan met Oda Brenn."
    assert linked(graph, text, "Harrow (1990 novel)")[0].links == [Link(IN_TITLE, WRITTEN_BY, 3)]
    assert linked(graph, text, "Harrow (2004 novel)")[0].links == [Link(IN_TITLE, WRITTEN_BY, 0)]


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("Piet Lorvan wrote It.", 1),
        ("Piet Lorvan wrote it.", 0),
        ("It pleased Piet Lorvan.", 0),
        ("piet lorvan wrote harrow.", 1),
        ("", 0),
        ("Piet Lorvan wrote It" + " and more" * 100, 0),
    ],
)
def test_what_counts_as_a_pair(graph, text, count):
    assert len(linked(graph, text)) == count


def test_part_of_a_longer_name_is_not_linked(graph):
    assert linked(graph, "Then Oda Brenn left.", "Harrow (2004 novel)") == []


def test_cues_are_counted_for_their_ends(graph):
    texts = [
        "Salt and Ash is a story written by Oda Brenn.",
        "In the spring, Kestrel House printed Salt and Ash.",
        "Salt and Ash was written by the novelist Oda Brenn.",
    ]
    corpus = TrainingData(graph, snippets=[Snippet(text) for text in texts]).corpus
    assert corpus.cue_counts["written"][AUTHOR] == corpus.word_counts["written"] == 2
    assert corpus.cue_counts["novelist"] == {AUTHOR: 1}
    assert corpus.cue_counts["printed"][PUBLISHER] == 1
    assert corpus.word_counts["spring"] == 1
    assert "spring" not in corpus.cue_counts


def test_without_snippets_no_parser_is_needed(graph):
    data = TrainingData(graph, parser="absent_model")
    assert data.mined == ({}, {})
    assert data.corpus.cue_counts == data.corpus.word_counts == {}


@pytest.mark.parametrize("text", ["Nothing here.", "Oda Brenn wrote Salt and Ash."])
def test_too_little_text_gives_no_words(graph, text):
    assert TrainingData(graph, snippets=[Snippet(text)]).mined == ({}, {})


def test_a_missing_parser_says_how_to_get_it(graph):
    with pytest.raises(RelsurfError, match="spacy download xx_core_news_sm"):
        _ = TrainingData(graph, lang="xx", snippets=make_snippets(3)).corpus


def test_a_pipeline_that_cannot_parse_is_refused(graph, tmp_path):
    spacy.blank("en").to_disk(tmp_path)
    with pytest.raises(RelsurfError, match="has no dependency parser"):
        _ = TrainingData(graph, snippets=make_snippets(3), parser=str(tmp_path)).corpus


@pytest.fixture
def parsed_shards(monkeypatch):
    """The shards that reach the parser. A run is interrupted once there are `limit` of them."""

    class Shards(list):
        limit = None

    shards, parse = Shards(), parsing._parse

    def watched(parser, sentences):
        if len(shards) == shards.limit:
            raise KeyboardInterrupt
        shards.append(sentences)
        return parse(parser, sentences)

    monkeypatch.setattr(parsing, "_parse", watched)
    monkeypatch.setattr("spacy_relsurf.mining.pairs.SNIPPETS_PER_SHARD", 10)
    return shards


def test_an_interrupted_or_repeated_run_parses_each_shard_once(graph, tmp_path, parsed_shards):
    data = partial(TrainingData, graph, snippets=make_snippets(40))
    parsed_shards.limit = 3
    with pytest.raises(KeyboardInterrupt):
        _ = data(cache=tmp_path).corpus
    parsed_shards.limit = None
    resumed, repeated = data(cache=tmp_path), data(cache=tmp_path)
    assert resumed.mined == repeated.mined
    assert len(parsed_shards) == 4
    assert "name_index" not in vars(repeated)
    uncached = data()
    assert repeated.corpus.sentences == uncached.corpus.sentences
    assert np.array_equal(repeated.embeddings.word_vectors, uncached.embeddings.word_vectors)
    assert PUBLISHER in repeated.mined.context["printed"]


def test_changed_inputs_are_never_served_from_the_cache(graph, tmp_path):
    data = partial(TrainingData, snippets=make_snippets(30), cache=tmp_path / "cache")
    first = data(graph)
    assert "printed" in first.corpus.cue_counts
    unpublished = make_graph(tmp_path, [fact for fact in FACTS if fact[2] != "Kestrel House"])
    assert "printed" not in data(unpublished).corpus.cue_counts
    assert len(data(graph, snippets=make_snippets(5)).corpus.sentences) <= 5
    reseeded = data(graph, seed=1).embeddings
    assert not np.array_equal(reseeded.word_vectors, first.embeddings.word_vectors)


def test_a_damaged_cache_file_is_replaced(tmp_path):
    runner = Runner(tmp_path)
    runner.once("step", "key", lambda: {"value": 1})
    [path] = (tmp_path / "step").iterdir()
    path.write_bytes(path.read_bytes()[:40])
    assert runner.once("step", "key", lambda: {"value": 2}) == {"value": 2}
    assert runner.once("step", "key", lambda: {"value": 3}) == {"value": 2}


def test_a_cache_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(RelsurfError, match="Can't write to the cache folder"):
        Runner(tmp_path / "file").once("step", "key", dict)
