"""Times the pipeline on a GPU host that cannot download the models.

    python -m benchmarks.random_weights record ARTICLES.jsonl.gz TRACE    # where the models are
    python -m benchmarks.random_weights replay TRACE                      # on the GPU host

`record` keeps each text that a model read, with its length in tokens and the answer. `replay` runs
the pipeline on those answers, while the same architectures with random weights read rows of the
same lengths. So the gate's pass rate is the real one. It leaves out tokenising, the gate's own time
and the heads, and says nothing of accuracy. A trace is a pickle: replay only your own.
"""

import argparse
import pickle
import time
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

from benchmarks.pipeline import BATCH, YARDSTICK
from benchmarks.runs import even_sample, timed_analysis, timed_run
from tocsin.models import nli
from tocsin.models.device import pick_device, processes_to_feed
from tocsin.models.hub import fetch
from tocsin.models.network import MAX_TOKENS
from tocsin.models.prepared import open_tokenizer
from tocsin.models.reader import tokenize
from tocsin.models.suite import TransformerModels
from tocsin.models.torch_engine import TorchEngine
from tocsin.read.analyser import Analyser
from tocsin.schemas.readings import Passage
from tocsin.settings import Settings
from tocsin.streams.pool import AnalyserPool

Trace = dict[str, Any]

# The classifier, the reader and the kind model are adapted from the encoder.
ARCHITECTURES = {
    "read": "encoder",
    "encode": "encoder",
    "read_passages": "encoder",
    "read_kinds": "encoder",
    "entail": "nli",
}
ANY_TOKEN = 5
YARDSTICK_BATCHES = 8


class Recording(TransformerModels):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.answers: dict[tuple[str, Hashable], tuple[int, Any]] = {}
        self.passed: dict[tuple[str, bool], bool] = {}
        self._tokenizer = open_tokenizer(settings.encoder, MAX_TOKENS)
        self._nli_tokenizer = open_tokenizer(settings.nli, nli._MAX_TOKENS)

    def passes_gate(self, texts, *, wide=False):
        passed = super().passes_gate(texts, wide=wide)
        self.passed.update(zip(((text, wide) for text in texts), passed, strict=True))
        return passed

    def read(self, texts):
        return self._keep(super().read, texts)

    def encode(self, texts):
        return self._keep(super().encode, texts)

    def entail(self, pairs):
        return self._keep(super().entail, pairs)

    def read_passages(self, passages):
        return self._keep(super().read_passages, passages)

    def read_kinds(self, texts):
        return self._keep(super().read_kinds, texts)

    def _keep(self, model: Callable[..., Any], questions: Sequence[Any]) -> Any:
        answers = model(questions)
        for question, answer in zip(questions, answers, strict=True):
            self.answers[model.__name__, question] = self._tokens(question), answer
        return answers

    def _tokens(self, question: str | Passage | tuple[str, str]) -> int:
        if isinstance(question, Passage):
            return len(tokenize(self._tokenizer, question).ids)
        if isinstance(question, str):
            return len(self._tokenizer.encode(question))
        text, phrase = question
        return len(self._nli_tokenizer.encode(text, nli._HYPOTHESIS.format(phrase)))


class Replaying:
    encoder = kind_model = entailer = "replayed"
    tags_passages = False

    def __init__(self, path: Path, settings: Settings) -> None:
        self._trace = read_trace(path)
        device = pick_device(settings.device)
        is_half = device != "cpu" and settings.precision == "fast"
        kind = torch.float16 if is_half else torch.float32
        self._engines = {
            method: TorchEngine(random_model(self._trace[model]).to(device, kind))
            for method, model in ARCHITECTURES.items()
        }

    def load(self):
        pass

    def passes_gate(self, texts, *, wide=False):
        return [self._trace["passed"][text, wide] for text in texts]

    def read(self, texts):
        return self._answer("read", texts)

    def encode(self, texts):
        return np.stack(self._answer("encode", texts))

    def entail(self, pairs):
        return self._answer("entail", pairs)

    def read_passages(self, passages):
        return self._answer("read_passages", passages)

    def read_kinds(self, texts):
        return self._answer("read_kinds", texts)

    @torch.inference_mode()
    def _answer(self, method: str, questions: Sequence[Hashable]) -> list[Any]:
        kept = {question: self._trace["answers"][method, question] for question in questions}
        rows = [[ANY_TOKEN] * tokens for tokens, _ in kept.values()]
        for _, states in self._engines[method].run(rows):
            states.mean(0)
        return [kept[question][1] for question in questions]


def random_model(config: transformers.PretrainedConfig) -> transformers.PreTrainedModel:
    model = transformers.AutoModel.from_config(config, dtype=torch.float32).eval()
    if config.model_type == "deberta-v2":
        nli._drop_far_positions(model.encoder)
    return model


def read_trace(path: Path) -> Trace:
    return pickle.loads(path.read_bytes())


def record(options: argparse.Namespace) -> None:
    settings, articles = Settings.load(), even_sample(options.articles, options.most)
    models = Recording(settings)
    _, events = timed_run(models, articles)
    names = {"encoder": settings.encoder, "nli": settings.nli, "yardstick": YARDSTICK}
    trace = {key: transformers.AutoConfig.from_pretrained(fetch(n)) for key, n in names.items()}
    trace |= {"articles": articles, "answers": models.answers, "passed": models.passed}
    options.trace.write_bytes(pickle.dumps(trace))
    print(f"{len(articles):,} articles, {len(events):,} events")


@torch.inference_mode()
def yardstick_rate(config: transformers.PretrainedConfig, device: str) -> float:
    """Articles a second, if each fills its 512 tokens."""
    engine = TorchEngine(random_model(config).to(device))
    batch = [[ANY_TOKEN] * 512] * BATCH
    engine.forward(batch).pooled.cpu()
    started = time.perf_counter()
    for _ in range(YARDSTICK_BATCHES):
        engine.forward(batch).pooled.cpu()
    return YARDSTICK_BATCHES * BATCH / (time.perf_counter() - started)


def replay(options: argparse.Namespace) -> None:
    settings, trace = Settings.load(), read_trace(options.trace)
    articles, device = trace["articles"], pick_device(settings.device)
    workers = settings.workers or processes_to_feed(device)
    load = partial(Replaying, options.trace)

    def open_analyser(store):
        if workers > 1:
            return AnalyserPool(load, settings, store, workers)
        return Analyser(load(settings), store)

    seconds, events = timed_analysis(open_analyser, articles)
    rate, slow_rate = len(articles) / seconds, yardstick_rate(trace["yardstick"], device)
    print(f"RANDOM WEIGHTS, on {device}, with {workers} analysing; start-up is counted")
    print(f"{len(articles):,} articles, {len(events):,} events")
    print(f"Tocsin:    {rate:.2f} articles a second")
    print(f"Yardstick: {slow_rate:.2f} articles a second")
    print(f"Ratio:     {rate / slow_rate:.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    commands = parser.add_subparsers(required=True)
    recording, replaying = commands.add_parser("record"), commands.add_parser("replay")
    recording.add_argument("articles", type=Path)
    recording.add_argument("--most", type=int, help="articles, evenly spaced")
    for command, run in ((recording, record), (replaying, replay)):
        command.add_argument("trace", type=Path)
        command.set_defaults(run=run)
    options = parser.parse_args()
    options.run(options)


if __name__ == "__main__":
    main()
