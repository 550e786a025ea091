"""A checkpoint as the two ONNX files that the package ships."""

from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import Tensor, nn

from spacy_relsurf.lang.encoder import WIDTH
from spacy_relsurf.planning.features import CLUES, SHAPES
from spacy_relsurf.planning.profile import TIES, TRAITS

from .network import Network, Speller

_WORDS, _ITEMS = {1: "words"}, {1: "items"}
_READER_AXES = {
    "states": _WORDS,
    "shapes": _WORDS,
    "turns": _WORDS,
    "vectors": _ITEMS,
    "traits": _ITEMS,
    "places": _ITEMS,
    "clues": {1: "words", 2: "items"},
    "ties": {1: "items", 2: "items"},
}
_PLACES = {1: "places"}
_MEMORY_AXES = {"targets": _PLACES, "attended": {3: "places"}, "affinity": {1: "words", 2: "items"}}
_READ_AXES = {"embedded": {1: "all"}, **_MEMORY_AXES, "padding": {3: "places"}, "usage": _PLACES}
_SCORED_AXES = {"scores": {0: "beam", 2: "actions"}, "present": {1: "beam", 3: "then"}}
_STEP_AXES = {
    "previous": {0: "beam"},
    "symbols": {0: "beam"},
    "steps": {},
    "past": {1: "beam", 3: "done"},
    **_MEMORY_AXES,
}


class _Step(nn.Module):
    """One step for a beam of plans that share a question, so that nothing is padded."""

    def __init__(self, speller: Speller) -> None:
        super().__init__()
        self.speller = speller

    def forward(self, *inputs: Tensor) -> tuple[Tensor, Tensor]:
        return self.speller(*inputs, torch.zeros(1, 1, 1, 1))


def export(checkpoint: Path, folder: Path) -> None:
    network = Network().eval()
    network.load_state_dict(torch.load(checkpoint)[1])
    words, items, beam = 5, 7, 3
    inputs = (
        *(torch.rand(1, words, 2 * WIDTH), torch.rand(1, words, len(SHAPES))),
        torch.zeros(1, words).long(),
        *(torch.rand(1, items, 2 * WIDTH), torch.rand(1, items, len(TRAITS))),
        torch.zeros(1, items).long(),
        *(torch.rand(1, words, items, len(CLUES)), torch.rand(1, items, items, len(TIES))),
    )
    embedded, targets, attended, affinity, _, _ = network.reader(*inputs)
    past = attended[:, :, :, :2].repeat(1, beam, 1, 1, 1)
    step = (embedded[0, :beam, None], torch.zeros(beam, 1).long(), torch.tensor([2]), past)
    folder.mkdir(parents=True, exist_ok=True)
    _write(network.reader, inputs, _READER_AXES, _READ_AXES, folder / "reader.onnx")
    inputs = (*step, targets, attended, affinity)
    stepper = _Step(network.speller).eval()
    _write(stepper, inputs, _STEP_AXES, _SCORED_AXES, folder / "speller.onnx")


def _write(module: nn.Module, inputs: tuple, axes: dict, outputs: dict, path: Path) -> None:
    with TemporaryDirectory() as scratch:
        precise = Path(scratch, path.name)
        torch.onnx.export(
            module,
            inputs,
            precise,
            input_names=list(axes),
            output_names=list(outputs),
            dynamic_axes=axes | outputs,
            dynamo=False,
        )
        # Seven bits, since eight overflow on processors without VNNI.
        quantize_dynamic(
            precise,
            path,
            ["MatMul"],
            per_channel=True,
            reduce_range=True,
            weight_type=QuantType.QInt8,
        )
