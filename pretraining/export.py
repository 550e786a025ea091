"""A checkpoint as the two ONNX files that the package ships."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import Tensor, nn
from torch.onnx.symbolic_helper import parse_args

from spacy_relsurf.lang.encoder import WIDTH
from spacy_relsurf.planning.features import CLUES, SHAPES
from spacy_relsurf.planning.profile import TIES, TRAITS

from .network import SPELLER_LAYERS, Network, Speller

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
_LAYERS = range(2 * SPELLER_LAYERS)
_MEMORY_AXES = {
    "targets": _PLACES,
    "affinity": {1: "words", 2: "items"},
    **{f"attended{n}": {2: "places"} for n in _LAYERS},
}
_READ_AXES = {"embedded": {1: "all"}, "usage": _PLACES, "padding": {3: "places"}, **_MEMORY_AXES}
_STEP_AXES = {
    **{name: {0: "beam"} for name in ("previous", "symbols", "parents")},
    "steps": {},
    **{f"past{n}": {0: "before", 2: "done"} for n in _LAYERS},
    **_MEMORY_AXES,
}
_SCORED_AXES = {
    "scores": {0: "beam", 2: "actions"},
    **{f"present{n}": {0: "beam", 2: "then"} for n in _LAYERS},
}
_OPSET = 20


class _Step(nn.Module):
    """One step for a beam of plans that share a question, so that nothing is masked."""

    def __init__(self, speller: Speller) -> None:
        super().__init__()
        self.speller = speller

    def forward(
        self, previous: Tensor, symbols: Tensor, parents: Tensor, steps: Tensor, *rest: Tensor
    ) -> tuple[Tensor, ...]:
        past = [each.index_select(0, parents) for each in rest[: len(_LAYERS)]]
        return self.speller(previous, symbols, steps, past, None, None, *rest[len(_LAYERS) :])


def _reshaped(graph: Any, x: Any, shape: list[int]) -> Any:
    """In ONNX, 0 keeps an axis as it is."""
    return graph.op("Reshape", x, graph.op("Constant", value_t=torch.tensor(shape)))


# PyTorch's own translations work each shape out at run time, which doubles the operators. The
# network unflattens and chunks only the last of three axes.
_TRANSLATIONS = {
    "aten::unflatten": parse_args("v", "i", "is")(
        lambda graph, x, _, sizes: _reshaped(graph, x, [0, 0, -1, *sizes[1:]])
    ),
    "aten::flatten": parse_args("v", "i", "i")(
        lambda graph, x, start, _: _reshaped(graph, x, [0] * start + [-1])
    ),
    "prim::ConstantChunk": lambda graph, x, chunks, dim: graph.op(
        "Split", x, axis_i=dim, num_outputs_i=chunks, outputs=chunks
    ),
}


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
    embedded, _, _, *memory = network.reader(*inputs)
    past = [each[:, :, :2].repeat(beam, 1, 1, 1) for each in memory[2:]]
    step = embedded[0, :beam, None], torch.zeros(beam, 1).long(), torch.arange(beam)
    for operator, translation in _TRANSLATIONS.items():
        torch.onnx.register_custom_op_symbolic(operator, translation, _OPSET)
    folder.mkdir(parents=True, exist_ok=True)
    _write(network.reader, inputs, _READER_AXES, _READ_AXES, folder / "reader.onnx")
    inputs = (*step, torch.tensor([2]), *past, *memory)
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
            opset_version=_OPSET,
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
