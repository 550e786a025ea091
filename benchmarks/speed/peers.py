"""What the pipeline is timed beside: spaCy's text classifiers, and a sentence encoder alone."""

from collections.abc import Sequence

import numpy as np
import onnxruntime
import spacy
from huggingface_hub import hf_hub_download
from spacy.language import Language
from spacy.pipeline.textcat_multilabel import multi_label_bow_config
from thinc.api import Config
from tokenizers import Encoding, Tokenizer

_MINILM = "Xenova/all-MiniLM-L6-v2"
_BATCH = 32  # as in sentence-transformers, which also sorts by length


def textcat(labels: Sequence[str], *, bag_of_words: bool = False) -> Language:
    """Its weights are random, which makes no difference to its speed."""
    nlp = spacy.blank("en")
    config = dict(Config().from_str(multi_label_bow_config)) if bag_of_words else {}
    pipe = nlp.add_pipe("textcat_multilabel", config=config)
    for label in labels:
        pipe.add_label(label)
    nlp.initialize()
    return nlp


class MiniLM:
    """all-MiniLM-L6-v2 in float32, from text to the last layer's states, on one thread."""

    def __init__(self) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(
            hf_hub_download(_MINILM, "onnx/model.onnx"), options, ["CPUExecutionProvider"]
        )
        self._tokenizer = Tokenizer.from_file(hf_hub_download(_MINILM, "tokenizer.json"))
        # The file pads every text to 128 pieces, which would make the peer many times slower.
        self._tokenizer.no_padding()

    def one_by_one(self, texts: Sequence[str]) -> None:
        for text in texts:
            self._run([self._tokenizer.encode(text)])

    def in_batches(self, texts: Sequence[str]) -> None:
        encodings = sorted(self._tokenizer.encode_batch(list(texts)), key=len)
        for start in range(0, len(encodings), _BATCH):
            self._run(encodings[start : start + _BATCH])

    def _run(self, batch: list[Encoding]) -> None:
        ids = np.zeros((len(batch), len(batch[-1])), np.int64)
        for row, encoding in zip(ids, batch, strict=True):
            row[: len(encoding)] = encoding.ids
        inputs = {"input_ids": ids, "attention_mask": np.sign(ids), "token_type_ids": 0 * ids}
        self._session.run(["last_hidden_state"], inputs)
