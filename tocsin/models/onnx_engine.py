"""Runs a compiled transformer on the CPU, through ONNX Runtime."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path

import loky  # type: ignore[import-untyped]
import numpy as np
import onnxruntime
import torch
from numpy.typing import NDArray

from tocsin.models.batching import batches_by_length
from tocsin.models.compiling import RECIPE, compile_graph
from tocsin.models.engine import Blueprint, Rows, States, pad
from tocsin.models.prepared import prepared
from tocsin.schemas.base import digest
from tocsin.schemas.vector import Floats

_BATCH_TOKENS = 8192
# One more than the cores, which would otherwise idle while a thread waits for the GIL.
_CORES = ThreadPoolExecutor(loky.cpu_count() + 1, thread_name_prefix="inference")


class OnnxEngine:
    """Runs each row alone, one to a core.

    In int8, activations are scaled to the whole input, so a row's result would otherwise depend on
    its batch. The table of word vectors stays outside the graph: it is most of a multilingual
    model's size, and only the rows in use are ever read from disk.
    """

    def __init__(self, blueprint: Blueprint) -> None:
        def write_words(path: Path) -> None:
            words = blueprint.build().get_input_embeddings().weight.detach()
            np.save(path, (words if words.dtype == torch.float16 else words.float()).numpy())

        self._words = _mapped(prepared(blueprint.base, "words.npy", write_words))
        name = digest(RECIPE, onnxruntime.__version__, blueprint.variant, str(blueprint.int8))
        graph = prepared(blueprint.base, f"{name}.onnx", partial(compile_graph, blueprint))
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])

    def in_batches(self, token_ids: Rows) -> Iterator[tuple[list[int], States]]:
        for rows in batches_by_length([len(ids) for ids in token_ids], _BATCH_TOKENS):
            batch = [token_ids[row] for row in rows]
            outputs = list(_CORES.map(self._run, batch))
            values = np.zeros((len(batch), *outputs[-1].shape), np.float32)
            for row, output in zip(values, outputs, strict=True):
                row[: len(output)] = output
            yield rows, States(torch.from_numpy(values), pad(batch, 0)[1])

    def _run(self, ids: Sequence[int]) -> Floats:
        words = self._words[list(ids)].astype(np.float32, copy=False)
        output: Floats = self._session.run(None, {"words": words[None]})[0][0]
        return output


@cache
def _mapped(path: Path) -> NDArray[np.floating]:
    """Models that are adapted from one base share its table."""
    return np.asarray(np.load(path, mmap_mode="r"))
