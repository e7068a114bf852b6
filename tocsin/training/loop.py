"""The fine-tuning loop that every task shares."""

import logging
import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import torch
from torch import nn

from tocsin.errors import TocsinError
from tocsin.models.batching import batches_by_length
from tocsin.models.checkpoint import Checkpoint, Tensors
from tocsin.training.network import TrainableNetwork

log = logging.getLogger(__name__)

_RANK = 16
_SCALE = 2
_LEARNING_RATE = 1e-3
_HEAD_LEARNING_RATE = 3e-3
_WHOLE_LEARNING_RATE = 1.5e-4  # of layers that learn whole, without an adapter
_WARM_UP = 0.06
_BATCH_TOKENS = 768


@dataclass(frozen=True)
class Options:
    base_model: str
    epochs: int
    seed: int
    device: str
    start: Checkpoint | None = None  # a trained model to go on from
    refines: bool = False  # its rows are only those of a review


def adapt(options: Options, heads: Mapping[str, int], *, whole: bool = False) -> TrainableNetwork:
    """Build a network in which the heads learn, and a LoRA adapter or the `whole` upper layers."""
    random.seed(options.seed)
    torch.manual_seed(options.seed)
    network = TrainableNetwork(options.base_model, heads)
    if options.device == "cpu":
        # There, the backward pass of fused attention takes as long as all the rest.
        network.trunk.set_attn_implementation("eager")
    # Leaving the lowest third alone spares its backward pass.
    depth = network.trunk.config.num_hidden_layers
    upper = tuple(f".{layer}." for layer in range(depth // 3, depth))
    targets = [
        name
        for name, module in network.trunk.named_modules()
        if isinstance(module, nn.Linear) and any(layer in name for layer in upper)
    ]
    if not targets:
        raise TocsinError(f"{options.base_model} has no layers to adapt: use a model like BERT")
    if whole:
        if options.start:
            options.start.apply_to(network.trunk)
        for name, weight in network.trunk.named_parameters():
            weight.requires_grad = any(layer in name for layer in upper)
    else:
        try:
            import peft
        except ImportError:
            raise TocsinError("training needs an extra: pip install 'tocsin[train]'") from None
        config = peft.LoraConfig(r=_RANK, lora_alpha=_RANK * _SCALE, target_modules=targets)
        peft.inject_adapter_in_model(config, network.trunk)
    if options.start:
        _resume(network, options.start)
    # Dropout stays off: it is slow on a CPU, and a few passes at this rank hardly overfit.
    return network.to(options.device).eval()


@torch.no_grad()
def _resume(network: TrainableNetwork, start: Checkpoint) -> None:
    """Take over the adapter, and each head that has the same name and size."""
    for name, weight, scale in _learnt(network):
        if name in start.tensors and start.tensors[name].shape == weight.shape:
            weight.copy_(weight.new_tensor(start.tensors[name]) / scale)


def fit(
    network: TrainableNetwork,
    lengths: Sequence[int],
    losses: Callable[[list[int]], torch.Tensor],
    shares: Sequence[float],
    guessed_losses: Sequence[float] | None = None,
    pace: float = 1,
    batch_tokens: int = _BATCH_TOKENS,
) -> None:
    """Train for one pass for each of `shares`. `losses` gives a loss for each row of a batch.

    A pass with a share under 1 draws that part of the rows, favouring those with a high loss,
    since rows that the model already gets right cost as much as the others and teach little.
    """
    adapter = [weight for weight in network.trunk.parameters() if weight.requires_grad]
    has_adapter = any(".lora_" in name for name, _ in network.trunk.named_parameters())
    rates = (_LEARNING_RATE if has_adapter else _WHOLE_LEARNING_RATE, _HEAD_LEARNING_RATE)
    heads = list(network.heads.parameters())
    optimizer = torch.optim.AdamW([{"params": adapter}, {"params": heads}], fused=True)
    device = adapter[0].device
    last_loss = torch.tensor(guessed_losses) if guessed_losses else torch.ones(len(lengths))
    for epoch, share in enumerate(shares):
        odds = last_loss.clamp(0.02, 1.0)
        drawn = torch.multinomial(odds, max(1, round(share * len(lengths)))).tolist()
        batches = list(batches_by_length([lengths[row] for row in drawn], batch_tokens))
        random.shuffle(batches)
        for step, batch in enumerate(batches, 1):
            done = (sum(shares[:epoch]) + share * (step - 0.5) / len(batches)) / sum(shares)
            for group, rate in zip(optimizer.param_groups, rates, strict=True):
                group["lr"] = pace * rate * min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
            rows = [drawn[index] for index in batch]
            with torch.autocast(device.type, torch.bfloat16, enabled=_has_bfloat16(device)):
                loss = losses(rows).float()
            optimizer.zero_grad()
            # Batches of short rows are larger; a mean would make each of their rows count less.
            (loss.sum() * sum(lengths) / len(lengths) / batch_tokens).backward()
            nn.utils.clip_grad_norm_(adapter + heads, 2.0)
            optimizer.step()
            last_loss[rows] = loss.detach().cpu()
            if step % 50 == 0:
                mean = last_loss[drawn].mean()
                log.info("Pass %d, %.0f%% of all: loss %.3f", epoch + 1, 100 * done, mean)


def _has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware computes in bfloat16. Emulating it is slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def trained_tensors(network: TrainableNetwork) -> Tensors:
    return {name: (weight * scale).numpy(force=True) for name, weight, scale in _learnt(network)}


def _learnt(network: TrainableNetwork) -> Iterator[tuple[str, torch.Tensor, int]]:
    """Each weight that learns, with its name in a checkpoint and the factor of its value there."""
    for name, weight in network.heads.named_parameters("heads"):
        yield name, weight, 1
    for name, weight in network.trunk.named_parameters():
        layer, _, part = name.partition(".lora_")
        if part.startswith("A"):
            yield f"{layer}.weight.down", weight, 1
        elif part.startswith("B"):
            yield f"{layer}.weight.up", weight, _SCALE
        elif weight.requires_grad:
            yield name, weight, 1
