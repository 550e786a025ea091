"""The frozen sentence encoder: all-MiniLM-L6-v2, as 8-bit ONNX."""

import hashlib
import os
from collections.abc import Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import RelsurfError
from ..storage import State

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
FOLDER_VARIABLE = "RELSURF_ENCODER"
WIDTH = 384
_MODEL_FILE, _TOKENIZER_FILE = "onnx/model_quantized.onnx", "tokenizer.json"
# The planner was trained on these very weights, and reads this export's third layer by name.
_MODEL_SHA256 = "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1"
_MIDDLE = "/encoder/layer.2/output/LayerNorm/Add_1_output_0"
_MAX_PIECES, _BATCH, _CACHED_WORDS = 256, 32, 20_000


def open_session(model: bytes) -> Any:
    """One thread: a question is too small to gain from more, and a forked child would lose them."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # or it reports its use to its maker
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


class Encoder:
    def __init__(self, model: bytes, tokenizer: bytes) -> None:
        self._files = model, tokenizer
        self.word_vector = lru_cache(_CACHED_WORDS)(lambda word: self.embed([word])[0])

    @staticmethod
    def fetch(folder: str | Path | None = None) -> "Encoder":
        """From the folder, the one in $RELSURF_ENCODER, or else the model hub."""
        return _fetch(str(folder or os.environ.get(FOLDER_VARIABLE, "")))

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """A unit vector for each text."""
        vectors = np.zeros((len(texts), WIDTH), np.float32)
        pieces = [self._tokenizer.encode(text).ids for text in texts]
        order = sorted(range(len(texts)), key=lambda i: len(pieces[i]))
        for start in range(0, len(order), _BATCH):
            batch = order[start : start + _BATCH]
            ids = np.zeros((len(batch), len(pieces[batch[-1]])), np.int64)
            for row, i in zip(ids, batch, strict=True):
                row[: len(pieces[i])] = pieces[i]
            vectors[batch] = (self._run(ids)[1] * (ids > 0)[..., None]).sum(1)
        return unit(vectors)

    def states(self, text: str, starts: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
        """The middle and last states of the words at those offsets, and their counts of pieces."""
        encoding = self._tokenizer.encode(text)
        states = np.concatenate(self._run(np.array([encoding.ids])), axis=2)[0, 1:-1]
        owners = np.searchsorted(starts, [a for a, _ in encoding.offsets[1:-1]], side="right") - 1
        members = (owners == np.arange(len(starts))[:, None]).astype(np.float32)
        counts = members.sum(1)
        return members @ states / np.maximum(counts, 1)[:, None], counts

    def _run(self, ids: np.ndarray) -> list[np.ndarray]:
        inputs = {"input_ids": ids, "attention_mask": np.sign(ids), "token_type_ids": 0 * ids}
        return self._session.run([_MIDDLE, "last_hidden_state"], inputs)

    @cached_property
    def _session(self) -> Any:
        # Protocol buffers merge when joined, so this adds model.graph.output.name = _MIDDLE.
        output = _MIDDLE.encode()
        for field in (1, 12, 7):
            output = bytes([field << 3 | 2, len(output)]) + output
        return open_session(self._files[0] + output)

    @cached_property
    def _tokenizer(self) -> Any:
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_buffer(self._files[1])
        tokenizer.no_padding()
        tokenizer.enable_truncation(_MAX_PIECES)
        return tokenizer

    def to_state(self) -> State:
        return {"files": [np.frombuffer(data, np.uint8) for data in self._files]}

    @classmethod
    def from_state(cls, state: State) -> "Encoder":
        return _shared(*(array.tobytes() for array in state["files"]))

    def __reduce__(self) -> tuple:
        return _shared, self._files


_in_use: list[Encoder] = []


def _shared(model: bytes, tokenizer: bytes) -> Encoder:
    """Pipelines hold the same files, so one process needs one session and one cache of words."""
    encoder = next((each for each in _in_use if each._files == (model, tokenizer)), None)
    _in_use[:] = [encoder := encoder or Encoder(model, tokenizer)]
    return encoder


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


@lru_cache(1)
def _fetch(folder: str) -> Encoder:
    remedy = (
        f"Put {_MODEL_FILE} and {_TOKENIZER_FILE} from https://huggingface.co/{REPOSITORY} in a "
        f"folder, and name it with --encoder or ${FOLDER_VARIABLE}. For relations without "
        "answers, use --no-answer."
    )
    try:
        paths = [
            Path(folder, n) if folder else _download(n) for n in (_MODEL_FILE, _TOKENIZER_FILE)
        ]
        model, tokenizer = (path.read_bytes() for path in paths)
    except Exception as error:  # the hub's client raises those of its HTTP library too
        source = folder or "the model hub"
        raise RelsurfError(f"Can't get the encoder from {source} ({error}). {remedy}") from error
    if hashlib.sha256(model).hexdigest() != _MODEL_SHA256:
        raise RelsurfError(f"{paths[0]} is not the encoder that the planner needs. {remedy}")
    return _shared(model, tokenizer)


def _download(name: str) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    cached = try_to_load_from_cache(REPOSITORY, name)
    return Path(cached if isinstance(cached, str) else hf_hub_download(REPOSITORY, name))
