import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_relsurf import RelsurfError
from spacy_relsurf.evaluation.scores import score


def rows(*relations):
    return [{"relations": list(labels)} for labels in relations]


def test_relations_are_counted_over_all_questions():
    gold = rows(["a.x", "a.name"], ["a.y"], [])
    predicted = rows(["a.x"], ["a.y", "a.x"], ["a.never_in_gold"])
    assert score(gold, predicted) == {"micro_f": 57.1, "precision": 50.0, "recall": 66.7}


def test_names_and_prefixes_count_only_if_the_gold_has_them():
    predicted = rows(["a.x", "a.name", "b.name"])
    assert score(rows(["x"]), predicted)["micro_f"] == 100
    assert score(rows(["a.x", "a.name"]), predicted)["micro_f"] == 100


def test_mentions_match_by_both_offsets():
    def row(*spans):
        return [{"relations": [], "entities": [{"start": a, "end": b} for a, b in spans]}]

    scores = score(row((0, 4), (5, 9)), row((0, 4), (5, 8), (10, 12), (13, 14)))
    assert [scores[f"mention_{n}"] for n in ("precision", "recall", "f")] == [25, 50, 33.3]


def test_answers_ignore_case_namesake_brackets_and_number_spelling():
    def answers(*lists):
        return [{"relations": [], "answers": values} for values in lists]

    gold = answers(["up", 3], ["a", "b"], ["c"], [])
    scores = score(gold, answers(["3.0", "Up (2009)"], ["b"], [], []))
    assert scores["answers_exact"] == 50
    assert scores["exact_when_answered"] == 50
    assert scores["hits_at_1"] == 66.7
    assert "hits_at_1" not in score(gold, rows([], [], [], []))


def test_rows_must_pair_up():
    with pytest.raises(RelsurfError, match="2 gold rows but 1"):
        score(rows([], []), rows([]))


LABELS = st.lists(st.sampled_from(["a.x", "a.y", "b.x"]), min_size=1)


@given(st.lists(st.tuples(LABELS, LABELS), min_size=1))
def test_swapping_the_sides_swaps_precision_and_recall(pairs):
    left, right = (rows(*side) for side in zip(*pairs, strict=True))
    assert score(left, right)["precision"] == score(right, left)["recall"]
    assert score(left, left)["micro_f"] == 100
