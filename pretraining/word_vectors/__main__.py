"""The sentence encoder's vector for each everyday word, and two linear maps between them.

One leads from a column's values to its header, and one from a header to the other words in which
questions ask for it. Each starts as plain similarity, so it serves words that training never saw.
"""

import sys
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path

import numpy as np
import simplemma
import torch

from spacy_relsurf import lang
from spacy_relsurf.detect.joint.seeds import filler_entries
from spacy_relsurf.lang.encoder import Encoder
from spacy_relsurf.lang.lexical import load_words
from spacy_relsurf.lang.normalize import name_words
from spacy_relsurf.lang.tables import packed, table_path
from spacy_relsurf.lang.vectors import Vectors

from . import sources

OUTPUT = table_path("en", "vectors")
_WIDTH, _STEP = 256, 0.025  # so coarse a step compresses to about three bits a number
_ORDINARY, _ASKING_WORDS = 25_000, 4_000
_VALUES, _PER_HEADER, _PER_NAME, _PER_DATABASE, _CANDIDATES = 40, 15, 80, 4, 4
_EPOCHS, _BATCH, _RATE, _HELD_OUT = 8, 256, 0.02, 10
_HEADER_DECAY, _ASKING_DECAY = 6e-6, 1.2e-5

WORDS = load_words("en")
GRAMMAR = {entry.phrase for entry in filler_entries("en") if entry.target != "light"}


def distil() -> dict[str, np.ndarray]:
    everyday = [word for word in WORDS.everyday if word.isascii()]
    ordinary = [
        word
        for word in everyday[:_ORDINARY]
        if len(word) > 2 and simplemma.is_known(word, "en")
        if simplemma.lemmatize(word, "en").islower()
    ]
    words = list(dict.fromkeys([*ordinary, *everyday]))
    vectors = Encoder.fetch().embed(words)
    vectors -= vectors.mean(axis=0)
    axes = np.linalg.eigh(vectors.T @ vectors)[1][:, -_WIDTH:]
    return {
        "words": packed(words),
        "ordinary": np.array(len(ordinary)),
        "vectors": np.round(vectors @ axes / _STEP).astype(np.int8),
    }


def fit(
    inputs: list[np.ndarray],
    targets: list[list[int]],
    outputs: list[np.ndarray],
    bias: np.ndarray,
    decay: float,
) -> np.ndarray:
    """A matrix under which one of each input's targets is likely, in a softmax over the outputs."""
    torch.manual_seed(0)
    left, right, prior = (torch.tensor(np.array(a, np.float32)) for a in (inputs, outputs, bias))
    wanted = torch.tensor([row + [-1] * (_CANDIDATES - len(row)) for row in targets])
    order = torch.randperm(len(left))
    held, kept = order[: len(order) // _HELD_OUT], order[len(order) // _HELD_OUT :]
    change = torch.zeros(_WIDTH, _WIDTH, requires_grad=True)
    scale = torch.tensor(1.0, requires_grad=True)
    optimiser = torch.optim.Adam([change, scale], _RATE)
    matrix: Callable = lambda: 12 * scale * torch.eye(_WIDTH) + 4 * change  # noqa: E731

    def loss(batch: torch.Tensor) -> torch.Tensor:
        scores = (left[batch] @ matrix() @ right.T + prior).log_softmax(1)
        found = scores.gather(1, wanted[batch].clamp(0)).masked_fill(wanted[batch] < 0, -99)
        return -found.logsumexp(1).mean()

    for epoch in range(_EPOCHS):
        optimiser.param_groups[0]["lr"] = _RATE * (1 - epoch / _EPOCHS)
        for batch in kept[torch.randperm(len(kept))].split(_BATCH):
            optimiser.zero_grad()
            (loss(batch) + 16 * decay * change.square().sum()).backward()
            optimiser.step()
        sys.stderr.write(f"epoch {epoch}: loss {loss(held):.2f} on {len(held)} held out\n")
    return matrix().detach().numpy().astype(np.float16)


def fit_headers(data: Path, vectors: Vectors) -> dict[str, np.ndarray]:
    ordinary = vectors.words[: int(vectors.arrays["ordinary"])]
    rows = [i for i, w in enumerate(ordinary) if WORDS.lemma(w) == w and w not in GRAMMAR]
    numbers = {ordinary[row]: number for number, row in enumerate(rows)}
    counts = np.zeros(len(rows), np.int32)
    centres: dict[int, dict[str, np.ndarray]] = defaultdict(dict)
    for database, table, header, cells in sources.columns(data):
        said = name_words(table if header.lower() == "name" else header.partition("(")[0])
        said = said[: said.index("of")] if "of" in said else said
        texts = Counter(c for c in cells if isinstance(c, str) and not any(map(str.isdigit, c)))
        for noun in [numbers[word] for word in map(WORDS.lemma, said) if word in numbers][-1:]:
            counts[noun] += 1
            is_text = len(texts) > 1 and texts.total() > len(cells) / 2
            if is_text and len(centres[noun]) < _PER_HEADER:
                centres[noun][database] = vectors.centre(dict(texts.most_common(_VALUES)))
    bias = np.log([len(centres.get(noun, ())) + 0.1 for noun in range(len(rows))])
    inputs = [centre for group in centres.values() for centre in group.values()]
    targets = [[noun] for noun, group in centres.items() for _ in group]
    return {
        "nouns": np.array(rows, np.int32),
        "to_header": fit(inputs, targets, [*map(vectors.vector, numbers)], bias, _HEADER_DECAY),
        "header_bias": bias.astype(np.float16),
        "header_counts": counts,
    }


def fit_asking(data: Path, vectors: Vectors) -> dict[str, np.ndarray]:
    """A name that a question leaves unsaid is meant by one of the words that nothing explains."""
    language, ordinary = lang.load_language("en"), vectors.words[: int(vectors.arrays["ordinary"])]
    operators = {p for group in language.operators.values() for p in group}
    free = set(ordinary) - GRAMMAR - operators - {"number"}
    examples, seen = [], Counter[object]()
    for database, text, groups, values in sources.questions(data):
        said = {WORDS.stem(word): word for word in name_words(text) if word in free}
        stems = {name: set(map(WORDS.stem, name_words(name))) for g in groups for name in g}
        for group in groups:
            others = [stems[name] for other in groups if other is not group for name in other]
            explained = set(map(WORDS.stem, name_words(values))).union(*others)
            left = [word for stem, word in said.items() if stem not in explained]
            for name in group if 0 < len(left) <= _CANDIDATES else []:
                key = " ".join(word for word in name_words(name) if word in free)
                is_new = seen[key] < _PER_NAME and seen[key, database] < _PER_DATABASE
                if key and is_new and stems[name].isdisjoint(said):
                    seen.update([key, (key, database)])
                    examples.append((key, left))
    counts = Counter(word for _, left in examples for word in left)
    numbers = {w: i for i, w in enumerate(dict.fromkeys([*counts, *ordinary[:_ASKING_WORDS]]))}
    bias = np.log([counts[word] + 1.0 for word in numbers])
    inputs = [vectors.vector(name) for name, _ in examples]
    targets = [[numbers[word] for word in left] for _, left in examples]
    outputs = [vectors.vector(word) for word in numbers]
    return {"to_asking": fit(inputs, targets, outputs, bias, _ASKING_DECAY)}


if __name__ == "__main__":
    folder, table = Path(sys.argv[1]), distil()
    known = Vectors(table)
    np.savez_compressed(OUTPUT, **table, **fit_headers(folder, known), **fit_asking(folder, known))
