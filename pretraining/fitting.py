"""Training the network. A run resumes from its last checkpoint."""

import copy
import logging
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from spacy_relsurf.planning.grammar import ALLOWED

from .batches import IGNORED, Batch, collate, stream, whole
from .examples import Example
from .network import MASKED, Network

_BATCHES_A_STEP, _WARMUP, _REPORT = 5, 150, 100
_SMOOTHING, _USAGE_WEIGHT = 0.02, 3.0
_ALLOWED = torch.from_numpy(np.pad(ALLOWED, ((0, 0), (0, 1))))

logger = logging.getLogger(__name__)


def losses(network: Network, batch: Batch) -> tuple[Tensor, Tensor]:
    """The summed loss, and whether each plan would be spelt exactly."""
    scores, usage = network(batch.inputs, batch.actions.clamp(min=0), batch.symbols)
    allowed = _ALLOWED[batch.symbols].gather(2, batch.kinds[:, None].expand_as(scores))
    log_odds = scores.float().masked_fill(~allowed, MASKED).log_softmax(-1)
    known = batch.actions != IGNORED
    loss = functional.nll_loss(log_odds.flatten(0, 1), batch.actions.flatten(), reduction="sum")
    spread = -((log_odds * allowed).sum(-1) / allowed.sum(-1).clamp(min=1) * known).sum()
    present = batch.kinds[:, -usage.shape[1] :] < ALLOWED.shape[1]
    used = functional.binary_cross_entropy_with_logits(usage.float(), batch.usage, reduction="none")
    used = ((used * present).sum(1) / present.sum(1)).sum()
    exact = ((log_odds.argmax(-1) == batch.actions) | ~known).all(1)
    return loss + _SMOOTHING * spread + _USAGE_WEIGHT * used, exact


def exact_share(network: Network, examples: Sequence[Example]) -> float:
    network.eval()
    with torch.no_grad():
        views = sorted(map(whole, examples), key=lambda view: len(view.kept))
        exact = [losses(network, collate(views[i : i + 16]))[1] for i in range(0, len(views), 16)]
    network.train()
    return float(torch.cat(exact).float().mean())


def fit(
    sources: Mapping[str, Sequence[Example]],
    shares: Mapping[str, float],
    checkpoint: Path,
    steps: int,
    decay_from: int,
    rate: float = 1.5e-3,
) -> None:
    """Train up to `steps`. The rate is level until `decay_from`, and then falls to nothing."""
    torch.set_num_threads(1)
    torch.manual_seed(0)
    master = Network()
    inner = {p for name, p in master.named_parameters() if ".layers." in name and p.ndim == 2}
    optimizers = [
        torch.optim.Muon(
            [p for p in master.parameters() if p in inner],
            weight_decay=0.1,
            adjust_lr_fn="match_rms_adamw",
        ),
        torch.optim.AdamW(
            [p for p in master.parameters() if p not in inner],
            betas=(0.9, 0.98),
            weight_decay=0.03,
            fused=True,
        ),
    ]
    done = 0
    if checkpoint.exists():
        done, *states = torch.load(checkpoint)
        for holder, state in zip([master, *optimizers], states, strict=True):
            holder.load_state_dict(state)
    # bfloat16 is over twice as fast, but too coarse to add small updates to.
    network = copy.deepcopy(master).bfloat16()
    pairs = list(zip(master.parameters(), network.parameters(), strict=True))
    batches, total, started = stream(sources, shares, np.random.default_rng(done)), 0.0, time.time()
    for step in range(done + 1, steps + 1):
        for _ in range(_BATCHES_A_STEP):
            batch = next(batches)
            loss = losses(network, batch)[0] / len(batch.actions) / _BATCHES_A_STEP
            loss.backward()
            total += loss.item()
        for precise, coarse in pairs:
            precise.grad, coarse.grad = coarse.grad.float(), None
        torch.nn.utils.clip_grad_norm_(master.parameters(), 5.0)
        level = min(step / _WARMUP, 1, (steps + 1 - step) / max(steps - decay_from, 1))
        for optimizer in optimizers:
            optimizer.param_groups[0]["lr"] = rate * level
            optimizer.step()
        for precise, coarse in pairs:
            coarse.data.copy_(precise.data)
        if step % _REPORT == 0 or step == steps:
            states = [holder.state_dict() for holder in (master, *optimizers)]
            torch.save([step, *states], checkpoint.with_suffix(".new"))
            checkpoint.with_suffix(".new").replace(checkpoint)
            held = {n: sources[n] for n in sources if n.endswith("held-out") and step % 1000 == 0}
            scores = {
                n: round(exact_share(network, e[:: len(e) // 400 + 1]), 3) for n, e in held.items()
            }
            logger.info(
                "step %d, %.0f s, loss %.3f %s",
                step,
                time.time() - started,
                total / _REPORT,
                scores,
            )
            total = 0.0
