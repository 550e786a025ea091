"""The compiled modules, whose arrays nothing else guards."""

from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_relsurf.graph.strings import Strings
from spacy_relsurf.names.keys import build_table, position_of


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text(), unique=True), st.integers(0, 50))
def test_a_table_finds_its_keys_and_no_others(texts, count):
    slots = build_table(Strings.of(texts[:count]))
    expected = [position if position < count else -1 for position in range(len(texts))]
    assert [position_of(slots, text) for text in texts] == expected
