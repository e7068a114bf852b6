"""Swaps a transformer's layers for equal ones that are faster in ONNX, or lose less in int8."""

import math
from collections.abc import Callable
from typing import Any

import torch
import transformers
from torch import Tensor, nn

_BERTS = ("bert", "roberta", "xlm-roberta")
_DEBERTAS = ("deberta", "deberta-v2")  # v3 has the architecture of v2


def fuse_attention(model: "transformers.PreTrainedModel") -> None:
    """The model can then only be exported, and takes one row at a time, with no padding."""
    for layer in _layers(model):
        attention = layer.attention.self
        if model.config.model_type in _BERTS:
            layer.attention.self = _BertAttention(attention)
        elif model.config.model_type == "deberta-v2" and _is_deberta_v3(attention):
            positions = model.base_model.encoder.get_rel_embedding()
            layer.attention.self = _DebertaAttention(attention, positions)


def even_out_ranges(model: "transformers.PreTrainedModel") -> None:
    """Int8 gives a whole input one scale, so a few huge values would lose it all the rest."""
    for layer in _layers(model):
        norm = layer.attention.output.LayerNorm
        layer.intermediate.dense = _ScaledByChannel(layer.intermediate.dense, norm)
        if model.config.model_type in _DEBERTAS:
            layer.output.dense = _ScaledByToken(layer.output.dense)


def _layers(model: "transformers.PreTrainedModel") -> list[Any]:
    """Other architectures are left as they are."""
    is_known = model.config.model_type in _BERTS + _DEBERTAS
    return list(model.base_model.encoder.layer) if is_known else []


def _is_deberta_v3(attention: Any) -> bool:
    both_ways = set(attention.pos_att_type) == {"c2p", "p2c"}
    return both_ways and attention.relative_attention and attention.share_att_key


class _ScaledByChannel(nn.Module):
    """A linear layer after a norm, whose input is brought to one range for every channel."""

    def __init__(self, linear: nn.Linear, norm: nn.LayerNorm) -> None:
        super().__init__()
        spread = (3 * norm.weight.abs() + norm.bias.abs()).detach() + 1e-3
        self.shrink = 1 / spread
        self.weight, self.bias = nn.Parameter(linear.weight * spread), linear.bias

    def forward(self, values: Tensor) -> Tensor:
        return nn.functional.linear(values * self.shrink, self.weight, self.bias)


class _ScaledByToken(nn.Module):
    """A linear layer after a GELU, whose input is brought to one range for every token."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.weight, self.bias = linear.weight, linear.bias

    def forward(self, values: Tensor) -> Tensor:
        scale = values.amax(-1, keepdim=True) + 0.25  # a GELU is never below -0.17
        return nn.functional.linear(values / scale, self.weight) * scale + self.bias


class _BertAttention(nn.Module):
    def __init__(self, original: Any) -> None:
        super().__init__()
        self.query, self.key, self.value = original.query, original.key, original.value
        self.heads = original.num_attention_heads
        self.scale = 1 / math.sqrt(original.attention_head_size)

    def forward(self, states: Tensor, *_: object, **__: object) -> tuple[Tensor, None]:
        query, key, value = self.query(states), self.key(states), self.value(states)
        return _attend(query, key, value, None, self.heads, self.scale), None


class _DebertaAttention(nn.Module):
    """Each pair of tokens is also scored by the distance between them, from both ends."""

    def __init__(self, original: Any, positions: Tensor) -> None:
        super().__init__()
        self.query, self.key = original.query_proj, original.key_proj
        self.value, self.heads = original.value_proj, original.num_attention_heads
        self.scale = 1 / math.sqrt(3 * original.attention_head_size)
        self.span = original.pos_ebd_size
        self.position_queries, self.position_keys = (
            _by_head(linear(positions[None]), self.heads).detach() * self.scale
            for linear in (self.query, self.key)
        )

    def forward(
        self, states: Tensor, *_: object, relative_pos: Tensor, **__: object
    ) -> tuple[Tensor, None]:
        query, key, value = self.query(states), self.key(states), self.value(states)
        ahead = relative_pos[0, :, 0]
        distances = torch.cat([-ahead.flip(0), ahead[1:]])
        from_query = self._scores(query, self.position_keys, -distances)
        from_key = self._scores(key, self.position_queries, distances)
        bias = (from_query + from_key.transpose(1, 2))[None]
        return _attend(query, key, value, bias, self.heads, self.scale), None

    def _scores(self, tokens: Tensor, positions: Tensor, distances: Tensor) -> Tensor:
        """For each head and pair of tokens, the first's score for the distance to the second."""
        count = tokens.shape[1]
        positions = positions.index_select(1, (distances + self.span).clamp(0, 2 * self.span - 1))
        scores = _by_head(tokens, self.heads) @ positions.transpose(1, 2)
        # Rows that are one shorter shift each token's scores by one, far faster than a gather.
        return scores.flatten(1)[:, count - 1 : -1].reshape(self.heads, count, -1)[:, :, :count]


class _FusedAttention(torch.autograd.Function):
    """ONNX Runtime's operator. `forward` serves only to trace the model."""

    @staticmethod
    def forward(_: Any, query: Tensor, *__: object) -> Tensor:
        return query.clone()

    @staticmethod
    def symbolic(
        graph: Any, query: Any, key: Any, value: Any, bias: Any, heads: int, scale: float
    ) -> Any:
        absent = graph.op("prim::Constant").setType(torch.OptionalType.ofTensor())
        inputs = [query, key, value] + ([] if bias is None else [absent, absent, bias])
        name = "com.microsoft::MultiHeadAttention"
        return graph.op(name, *inputs, num_heads_i=heads, scale_f=scale).setType(query.type())


_attend: Callable[..., Tensor] = _FusedAttention.apply


def _by_head(states: Tensor, heads: int) -> Tensor:
    return states.reshape(states.shape[1], heads, -1).transpose(0, 1)
