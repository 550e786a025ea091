"""Builds en-words.npz and en-associations.npz: `python -m pretraining.word_tables`."""

import re
from itertools import zip_longest
from pathlib import Path

import numpy as np
import wordllama

from spacy_relsurf.lang.associations import SPACE, split
from spacy_relsurf.lang.lexical import Words
from spacy_relsurf.lang.tables import Table, packed, table_path

_CANDIDATES = 20_000
_KEPT = re.compile(f"{SPACE}?[a-z0-9ß-öø-ÿ]*")  # names are looked up in lower case
_STEPS = 8  # in a standard deviation: about five bits a number, once compressed


def associations(words: Words) -> Table:
    # It ships its tokenizer, but finds it only in a cache folder.
    folder = Path(wordllama.__file__).parent
    model = wordllama.WordLlama.load("l2_supercat", folder, dim=256, disable_download=True)
    candidates = [word for word in words.everyday[:_CANDIDATES] if len(word) > 2]
    theirs = [model.tokenizer.encode(word, add_special_tokens=False).tokens for word in candidates]
    rows = model.tokenizer.get_vocab()
    kept = sorted({*filter(_KEPT.fullmatch, rows)}.union(*theirs), key=rows.get)
    numbers = {piece: number for number, piece in enumerate(["", *kept])}
    spellings = [[numbers[piece] for piece in pieces] for pieces in theirs]
    for word, spelling in zip(candidates, spellings, strict=True):
        assert not _KEPT.fullmatch(word) or split(word, numbers) == spelling, word
    exact = model.embedding[[rows[piece] for piece in kept]]
    scales = np.sqrt(np.mean(exact**2, axis=1)) / _STEPS
    vectors = np.pad(np.round(exact / scales[:, None]), ((1, 0), (0, 0)))
    assert abs(vectors).max() < 128
    scales = np.pad(scales, (1, 0))
    return {
        "pieces": packed(numbers),
        "vectors": vectors.astype(np.int8),
        "scales": scales,
        "words": packed(candidates),
        "spellings": np.array(list(zip_longest(*spellings, fillvalue=0)), np.uint16),
        "lengths": np.linalg.norm([scales[row] @ vectors[row] for row in spellings], axis=1),
    }


if __name__ == "__main__":
    english = Words.from_libraries("en")
    np.savez_compressed(table_path("en", "words"), **english.to_table())
    np.savez_compressed(table_path("en", "associations"), **associations(english))
