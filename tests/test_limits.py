import gzip

import pytest

from spacy_relsurf.errors import RelsurfError
from spacy_relsurf.graph.read import read_graph


@pytest.mark.parametrize("name", ["endless.csv.gz", "endless.jsonl.gz"])
def test_an_endless_line_is_refused(tmp_path, name):
    (path := tmp_path / name).write_bytes(gzip.compress(b"x" * 10**7) * 20)
    with pytest.raises(RelsurfError, match=f"{name} has a line of over"):
        read_graph([path])
