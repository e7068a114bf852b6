"""Runs a transformer in int8 on the CPU, through ONNX Runtime."""

import logging
import os
import re
import tempfile
import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from weakref import WeakValueDictionary

import onnxruntime
import platformdirs
import torch
import transformers
from torch import nn
from torch.nn.utils.rnn import pad_sequence

from tocsin.errors import TocsinError
from tocsin.models.batching import batches_by_length
from tocsin.models.engine import Rows, States, pad
from tocsin.schemas.base import digest

log = logging.getLogger(__name__)

_RECIPE = "2"
_BATCH_TOKENS = 8192
_FEED_OUT = re.compile(r"layer\.\d+/output/dense")
# Models that are adapted from one base share its table, which is known by every so many rows.
_WORD_TABLES: WeakValueDictionary[str, torch.Tensor] = WeakValueDictionary()
_EVERY = 4096


class QuantizedEngine:
    """Runs each row alone, one to a core.

    Activations are scaled to the whole input, so a row's result would otherwise depend on its
    batch. The table of word vectors stays outside the graph: it is most of a multilingual
    model's size, and only the rows in use are ever read from disk.
    """

    def __init__(self, model: transformers.PreTrainedModel) -> None:
        words = model.get_input_embeddings().weight.detach()
        self._words = _WORD_TABLES.setdefault(_sample(words[::_EVERY]), words)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(
            _compiled(model), options, ["CPUExecutionProvider"]
        )

    def in_batches(self, token_ids: Rows) -> Iterator[tuple[list[int], States]]:
        for rows in batches_by_length([len(ids) for ids in token_ids], _BATCH_TOKENS):
            batch = [token_ids[row] for row in rows]
            outputs = list(_cores().map(self._run, batch))
            yield rows, States(pad_sequence(outputs, batch_first=True), pad(batch, 0)[1])

    def _run(self, ids: Sequence[int]) -> torch.Tensor:
        words = self._words[list(ids)].float().numpy()[None]
        return torch.from_numpy(self._session.run(None, {"words": words})[0][0])


@cache
def _cores() -> ThreadPoolExecutor:
    usable = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else ()
    return ThreadPoolExecutor(len(usable) or os.cpu_count())


class _FromWords(nn.Module):
    def __init__(self, model: transformers.PreTrainedModel) -> None:
        super().__init__()
        self.model = model

    def forward(self, words: torch.Tensor) -> torch.Tensor:
        output: torch.Tensor = self.model(inputs_embeds=words)[0]
        return output


def _sample(values: torch.Tensor) -> str:
    return values.float().numpy().tobytes().hex()


def _compiled(model: transformers.PreTrainedModel) -> Path:
    samples = (_sample(weight.detach().flatten()[:64]) for weight in model.parameters())
    name = digest(_RECIPE, onnxruntime.__version__, type(model).__name__, *samples)
    path = platformdirs.user_cache_path("tocsin", ensure_exists=True) / f"{name}.onnx"
    if not path.exists():
        log.info("Compiling a %s for this processor. This happens once.", type(model).__name__)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            _export(model, Path(folder)).replace(path)
    return path


def _export(model: transformers.PreTrainedModel, folder: Path) -> Path:
    import onnx
    from onnxruntime.quantization import quantize_dynamic

    full, small = folder / "fp32.onnx", folder / "int8.onnx"
    example = torch.zeros(1, 9, model.get_input_embeddings().embedding_dim)
    # Both tools give advice that is for their callers, not for ours.
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"), torch.inference_mode(False):
            model.set_attn_implementation("eager")
            torch.onnx.export(
                _FromWords(model).float().eval(),
                (example.clone(),),
                full,
                dynamo=False,
                input_names=["words"],
                dynamic_axes={"words": {1: "tokens"}},
                opset_version=17,
            )
            graph = onnx.load(full)
            # DeBERTa's feed-forward layers give a few huge values, and int8 would lose the rest.
            fragile = model.config.model_type.startswith("deberta")
            spared = [n.name for n in graph.graph.node if fragile and _FEED_OUT.search(n.name)]
            # Seven-bit weights cannot overflow on processors without VNNI.
            quantize_dynamic(
                graph,
                small,
                ["MatMul"],
                per_channel=True,
                reduce_range=True,
                nodes_to_exclude=spared,
            )
    except (RuntimeError, ValueError, NotImplementedError) as error:
        reason = str(error).strip().partition("\n")[0]
        raise TocsinError(
            f"could not compile {type(model).__name__} ({reason}): use --precision full"
        ) from error
    finally:
        logging.disable(logging.NOTSET)
    return small
