import gzip

import pytest

from spacy_relsurf import train
from spacy_relsurf.errors import RelsurfError
from spacy_relsurf.graph.read import read_graph


@pytest.mark.parametrize("name", ["endless.csv.gz", "endless.jsonl.gz"])
def test_an_endless_line_is_refused(tmp_path, name):
    (path := tmp_path / name).write_bytes(gzip.compress(b"x" * 10**7) * 20)
    with pytest.raises(RelsurfError, match=f"{name} has a line of over"):
        read_graph([path])


@pytest.mark.parametrize("piece", ["a", "a, ", " ("])
def test_a_very_long_cell_is_read_like_any_other(tmp_path, piece):
    (path := tmp_path / "parts.csv").write_text(f'name,price\n"{piece * 40_000}x",1\nPen,2\n')
    assert train(path)("price of pen")._.relsurf_answers == ["2"]


def test_a_value_that_hundreds_of_columns_hold_gets_a_reply(tmp_path):
    shades = ["red", "green", "blue"]
    rows = [["name", *(f"shade {i}" for i in range(300))]]
    rows += [[f"Kite {n}", *(shades[(n + i) % 3] for i in range(300))] for n in range(8)]
    (path := tmp_path / "kites.csv").write_text("\n".join(map(",".join, rows)))
    assert train(path)("red")._.relsurf_status == "unsupported"
