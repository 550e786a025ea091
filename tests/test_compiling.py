import os
import subprocess
import sys

import numba
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_relsurf.graph.strings import Strings
from spacy_relsurf.names.keys import build_table, position_of
from spacy_relsurf.training import train

CALLEE = """
from spacy_relsurf.names.compiling import compiled
from amounts import AMOUNT

@compiled
def callee(number):
    return number {} AMOUNT
"""
CALLER = """
from spacy_relsurf.names.compiling import compiled
from callee import callee

@compiled
def caller(number):
    return callee(number)

print(caller(10))
"""


def run_caller(folder, operator, amount, **env):
    (folder / "amounts.py").write_text(f"AMOUNT = {amount}")
    (folder / "callee.py").write_text(CALLEE.format(operator))
    (folder / "caller.py").write_text(CALLER)
    env = {**os.environ, "NUMBA_CACHE_DIR": str(folder / "cache"), **env}
    return int(subprocess.check_output([sys.executable, "-B", folder / "caller.py"], env=env))


def test_cached_code_follows_changes_in_other_files(tmp_path):
    assert run_caller(tmp_path, "+", 2) == 12
    assert list(tmp_path.glob("cache/*/*caller*"))
    assert run_caller(tmp_path, "*", 2) == 20
    assert run_caller(tmp_path, "*", 3) == 30


def test_code_runs_where_nothing_can_be_cached(tmp_path):
    # A file in a folder's place stops even the superuser.
    (blocked := tmp_path / "__pycache__").touch()
    places = dict.fromkeys(["NUMBA_CACHE_DIR", "XDG_CACHE_HOME", "HOME"], str(blocked))
    assert run_caller(tmp_path, "+", 2, **places) == 12


def test_a_saved_pipeline_needs_no_second_compilation(tmp_path):
    (table := tmp_path / "books.csv").write_text("title,author\nEmma,Jane Austen\nKim,Kipling\n")
    pipelines = train(table, tmp_path / "model"), spacy.load(tmp_path / "model")
    pipes = [nlp.get_pipe("relsurf_enrich") for nlp in pipelines]
    trained, loaded = (pipe.strategy.model(pipe.sources).decoder.tables for pipe in pipes)
    assert numba.typeof(trained) == numba.typeof(loaded)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text(), unique=True), st.integers(0, 50))
def test_a_table_finds_its_keys_and_no_others(texts, count):
    slots = build_table(Strings.of(texts[:count]))
    expected = [position if position < count else -1 for position in range(len(texts))]
    assert [position_of(slots, text) for text in texts] == expected
