"""Trains the kind model to put a report near the phrases that are true of it, and no others."""

import random
import re
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

import numpy as np
import torch
from sklearn.metrics import average_precision_score
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, normalize

from tocsin.models.batching import batches_by_length
from tocsin.models.kinds import HEADS, SORTS, KindModel
from tocsin.models.torch_engine import States
from tocsin.schemas.readings import KIND_SCALE, Extent
from tocsin.training.kind_rows import KindExample, Wordings, read_kinds
from tocsin.training.loop import Options, adapt, fit, trained_tensors
from tocsin.training.network import TrainableNetwork
from tocsin.training.trained import Trained

_BATCH_TOKENS = 2400  # the other reports' phrases are what a report learns to be unlike
_PHRASE_TOKENS = 512
_FIRST_BIAS = -9.0
_SYNONYM = 0.8  # the cosine at which another report's phrase may well be true of this one too
_UNCHECKED = 0.3  # the weight of a phrase that is taken to be false, though nobody said so
_KEYWORDS_AS_PHRASE = 0.3  # the chance, so that phrases are learnt in every language
_KEYWORD_WEIGHT = 0.15


def train(paths: Sequence[Path], options: Options) -> Trained:
    examples, wordings = read_kinds(paths)
    kept = [example for example in examples if not example.validation]
    network = adapt(options, HEADS)
    if not options.start:
        _begin_plainly(network)
    encoded = network.tokenize([example.text for example in kept])
    token_ids = encoded["input_ids"]
    marked = list(map(_keyword_tokens, kept, encoded["offset_mapping"]))

    def losses(rows: list[int]) -> torch.Tensor:
        batch, states = [kept[row] for row in rows], network([token_ids[row] for row in rows])
        pooled = _pooled(network, states)
        sorts = torch.tensor([SORTS.index(each.sort) for each in batch], device=pooled.device)
        wanted = torch.nn.utils.rnn.pad_sequence([marked[row] for row in rows], batch_first=True)
        by_token = binary_cross_entropy_with_logits(
            network.heads["keywords"](states.values)[..., 0].float(),
            wanted.to(pooled.device),
            reduction="none",
        )
        total: torch.Tensor = (
            _phrase_losses(network, batch, pooled, wordings)
            + cross_entropy(network.heads["sort"](pooled).float(), sorts, reduction="none") / 2
            + _KEYWORD_WEIGHT * (by_token * states.mask).sum(1)
        )
        return total

    lengths = [len(ids) for ids in token_ids]
    fit(network, lengths, losses, [1.0] * options.epochs, batch_tokens=_BATCH_TOKENS)
    held = [example for example in examples if example.validation]
    scores = _score(KindModel(network.for_inference()), held, wordings)
    return Trained(trained_tensors(network), [], scores)


@torch.no_grad()
def _begin_plainly(network: TrainableNetwork) -> None:
    """With the mean of the tokens, as the base model was trained, and one bias for all phrases."""
    for name, bias in (("attention", 0), ("bias", _FIRST_BIAS), ("keywords", -3)):
        weights = dict(network.heads[name].named_parameters())
        weights["weight"].zero_()
        weights["bias"].fill_(bias)


def _keyword_tokens(example: KindExample, offsets: Sequence[Extent]) -> torch.Tensor:
    found = [
        match.span()
        for words in example.keywords
        for match in re.finditer(re.escape(words), example.text, re.IGNORECASE)
    ]
    return torch.tensor(
        [float(any(a < end and b > start for a, b in found)) for start, end in offsets]
    )


def _pooled(network: TrainableNetwork, states: States) -> torch.Tensor:
    attention = network.heads["attention"](states.values)[..., 0].float()
    weights = attention.masked_fill(states.mask == 0, -torch.inf).softmax(1)
    pooled: torch.Tensor = (states.values * weights.unsqueeze(-1)).sum(1)
    return pooled


def _embed(network: TrainableNetwork, phrases: Sequence[str]) -> torch.Tensor:
    token_ids = network.tokenize(phrases)["input_ids"]
    batches = list(batches_by_length(list(map(len, token_ids)), _PHRASE_TOKENS))
    parts = [_pooled(network, network([token_ids[row] for row in rows])) for rows in batches]
    return torch.cat(parts)[torch.tensor([row for rows in batches for row in rows]).argsort()]


def _phrase_losses(
    network: TrainableNetwork,
    batch: Sequence[KindExample],
    reports: torch.Tensor,
    wordings: Wordings,
) -> torch.Tensor:
    """Each report against the tags and the phrases of the whole batch."""
    drawn = [_draw_phrases(example) for example in batch]
    free = sorted({phrase for own in drawn for phrase in own})
    tags = sorted({tag for example in batch for tag in example.tags})
    phrases = _embed(network, [*free, *(random.choice(wordings[tag]) for tag in tags)])
    truth = reports.new_tensor(
        [
            [*(p in own or p in each.phrases for p in free), *(tag in each.tags for tag in tags)]
            for each, own in zip(batch, drawn, strict=True)
        ]
    )
    bias = network.heads["bias"](phrases).float().T
    with torch.autocast(reports.device.type, enabled=False):
        phrases = normalize(phrases)
        closeness = KIND_SCALE * normalize(reports) @ phrases.T
        is_free = torch.arange(len(phrases), device=truth.device) < len(free)
        synonyms = (phrases @ phrases.T >= _SYNONYM).float()
        is_unknown = (truth @ synonyms > 0) & is_free & (truth == 0)
    weights = torch.where(is_free & (truth == 0), _UNCHECKED, 1) * ~is_unknown
    decided = binary_cross_entropy_with_logits(closeness + bias, truth, weights, reduction="none")
    # For each true phrase, this report must also outrank those of which it is false.
    rivals = closeness.masked_fill((truth > 0) | is_unknown, -1e4).logsumexp(0)
    outranked = torch.nn.functional.softplus(rivals - closeness) * truth
    total: torch.Tensor = (decided + outranked).sum(1) / 4
    return total


def _draw_phrases(example: KindExample) -> list[str]:
    kind, *others = example.phrases
    if example.keywords and random.random() < _KEYWORDS_AS_PHRASE:
        others = [" ".join(example.keywords).lower()]
    return [kind, *random.sample(others, min(len(others), 1))]


def _score(model: KindModel, held: Sequence[KindExample], wordings: Wordings) -> dict[str, float]:
    tags = sorted({tag for example in held for tag in example.tags})
    if not tags:
        return {}
    reports = model.read([example.text for example in held])
    phrases = model.read([wordings[tag][0] for tag in tags])
    vectors = np.stack([each.vector for each in reports])
    sorts = [SORTS[np.argmax([r.notable, r.everyday, 1 - r.notable - r.everyday])] for r in reports]
    return {
        "tag_average_precision": fmean(
            average_precision_score([tag in each.tags for each in held], vectors @ phrase.vector)
            for tag, phrase in zip(tags, phrases, strict=True)
        ),
        "sort_accuracy": fmean(each.sort == sort for each, sort in zip(held, sorts, strict=True)),
    }
