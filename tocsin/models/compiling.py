"""Turns a transformer into an ONNX graph that takes one text's word vectors."""

import gc
import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import onnxruntime
import torch
import transformers
from torch import nn

from tocsin.errors import TocsinError
from tocsin.models.engine import Blueprint

log = logging.getLogger(__name__)

# Raise it after any change here, so that cached graphs are made again.
RECIPE = "3"


def compile_graph(blueprint: Blueprint, path: Path) -> None:
    model = blueprint.build()
    name = type(model).__name__
    log.info("Compiling a %s for this processor. This happens once.", name)
    full, small = path.with_name("float32.onnx"), path.with_name("int8.onnx")
    try:
        with _without_advice(), torch.inference_mode(False):
            _export(model, full)
            # Quantizing holds several copies of the graph, and needs the memory.
            del model
            gc.collect()
            if blueprint.int8:
                _quantize(full, small)
    except (RuntimeError, ValueError, NotImplementedError) as error:
        reason = str(error).strip().partition("\n")[0]
        raise TocsinError(f"could not compile {name} ({reason}): use --precision full") from error
    _fuse(small if blueprint.int8 else full, path)


class _FromWords(nn.Module):
    def __init__(self, model: "transformers.PreTrainedModel") -> None:
        super().__init__()
        self.model = model

    def forward(self, words: torch.Tensor) -> torch.Tensor:
        output: torch.Tensor = self.model(inputs_embeds=words)[0]
        return output


class _ScaledByToken(nn.Module):
    """A linear layer whose input is brought to one range for every token."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.weight, self.bias = linear.weight, linear.bias

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        # The input is a GELU's output, which is never below -0.17.
        scale = values.amax(-1, keepdim=True) + 0.25
        return nn.functional.linear(values / scale, self.weight) * scale + self.bias


def _export(model: "transformers.PreTrainedModel", path: Path) -> None:
    if model.config.model_type.startswith("deberta"):
        # Its feed-forward layers give a few tokens huge values, and int8 would lose the rest.
        for layer in model.base_model.encoder.layer:
            layer.output.dense = _ScaledByToken(layer.output.dense)
    model.set_attn_implementation("eager")
    width = model.get_input_embeddings().embedding_dim
    model.set_input_embeddings(nn.Embedding(1, width))  # the real table stays outside the graph
    torch.onnx.export(
        _FromWords(model).float().eval(),
        (torch.zeros(1, 9, width),),
        path,
        dynamo=False,
        input_names=["words"],
        dynamic_axes={"words": {1: "tokens"}},
        opset_version=17,
    )


def _quantize(source: Path, path: Path) -> None:
    from onnxruntime.quantization import quantize_dynamic

    # Seven-bit weights cannot overflow on processors without VNNI.
    quantize_dynamic(source, path, ["MatMul"], per_channel=True, reduce_range=True)


def _fuse(source: Path, path: Path) -> None:
    """Optimise the graph now, and not at every start."""
    options = onnxruntime.SessionOptions()
    # The highest level would tie the file to this model of processor.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    options.optimized_model_filepath = str(path)
    # That fused operator is several times slower than the two that it replaces.
    onnxruntime.InferenceSession(
        source, options, ["CPUExecutionProvider"], disabled_optimizers=["SkipLayerNormFusion"]
    )


@contextmanager
def _without_advice() -> Iterator[None]:
    """Both tools give advice that is for their callers, not for ours."""
    silence = logging.NullHandler()
    logging.root.addHandler(silence)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.root.removeHandler(silence)
