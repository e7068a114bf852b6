"""Times the whole pipeline beside a yardstick: one detection step, as the papers run it.

    python -m benchmarks.pipeline ARTICLES.jsonl.gz

The yardstick is xlm-roberta-base in float32 on each article's first 512 tokens, in batches of 8.
It is timed on an even sample, after loading. Tocsin is timed on every article, in a new process on
an empty database, from start to exit. TOCSIN_DEVICE and the other settings apply.
"""

import argparse
import functools
import json
import resource
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

YARDSTICK = "FacebookAI/xlm-roberta-base"
BATCH = 8
REST = "start-up, reading and storing"


class Stopwatch:
    """Charges each thread's processor time to the innermost stage that it is working for."""

    def __init__(self) -> None:
        self.charges: list[tuple[str, float]] = []
        self._thread = threading.local()

    def watch(self, owner: object, name: str, stage: str) -> None:
        setattr(owner, name, self._timed(getattr(owner, name), stage))

    def follow(self, threads: ThreadPoolExecutor) -> None:
        submit = threads.submit
        threads.submit = lambda work, *args: submit(self._timed(work, self._thread.stage), *args)

    def _timed(self, function: Callable[..., Any], stage: str) -> Callable[..., Any]:
        @functools.wraps(function)
        def timed(*args: Any, **kwargs: Any) -> Any:
            outer = self._switch(stage)
            try:
                return function(*args, **kwargs)
            finally:
                self._switch(outer)

        return timed

    def _switch(self, stage: str | None) -> str | None:
        now, before = time.thread_time(), getattr(self._thread, "stage", None)
        if before:
            self.charges.append((before, now - self._thread.since))
        self._thread.stage, self._thread.since = stage, now
        return before


def run_tocsin(articles: Path) -> dict[str, Any]:
    from tocsin import Monitor
    from tocsin.link.linker import Linker
    from tocsin.models import onnx_engine, suite
    from tocsin.read.analyser import Analyser

    stopwatch = Stopwatch()
    for name, stage in {
        "passes_gate": "gate",
        "read": "detector and classifier",
        "encode": "encoder",
        "read_kinds": "kind model",
        "entail": "NLI",
        "read_passages": "reader",
    }.items():
        stopwatch.watch(suite.TransformerModels, name, stage)
    stopwatch.watch(suite, "open_network", REST)
    for model in (suite.Encoder, suite.Entailer):
        stopwatch.watch(model, "__init__", REST)
    stopwatch.watch(Analyser, "analyse", "sentences, places, dates and tolls")
    stopwatch.watch(Linker, "link", "linker")
    stopwatch.follow(onnx_engine._CORES)
    with tempfile.TemporaryDirectory() as folder, Monitor(Path(folder, "bench.db")) as monitor:
        summary = monitor.run(articles)
    seconds: Counter[str] = Counter()
    for stage, spent in stopwatch.charges:
        seconds[stage] += spent
    seconds[REST] += time.process_time() - seconds.total()
    for worker in psutil.Process().children():
        seconds["other processes (TOCSIN_WORKERS=1 shows their stages)"] += sum(
            worker.cpu_times()[:2]
        )
    return {"articles": summary.articles + summary.repeats, "seconds": +seconds}


def time_tocsin(articles: Path) -> tuple[float, int, dict[str, Any]]:
    """The seconds, the peak bytes of all its processes together, and the child's own account."""
    started, peak = time.perf_counter(), 0
    command = [sys.executable, __file__, "--child", str(articles)]
    with psutil.Popen(command, stdout=subprocess.PIPE) as child:
        while child.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(p.memory_info().rss for p in [child, *child.children()]))
            with suppress(psutil.TimeoutExpired):
                child.wait(0.5)
        seconds, output = time.perf_counter() - started, child.stdout.read()
    if child.returncode:
        sys.exit("Tocsin failed.")
    largest = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    peak = max(peak, largest * (1 if sys.platform == "darwin" else 1024))
    return seconds, peak, json.loads(output)


def time_yardstick(articles: Path, sample: int) -> tuple[float, int]:
    import torch
    import transformers

    from tocsin.models.device import pick_device
    from tocsin.models.hub import fetch
    from tocsin.schemas.article import Article
    from tocsin.settings import Settings
    from tocsin.training.rows import read_rows

    rows = read_rows([articles], Article)
    texts = [f"{row.title}\n{row.text}" for row in rows[:: max(len(rows) // sample, 1)]]
    device = pick_device(Settings.load().device)
    tokenizer = transformers.AutoTokenizer.from_pretrained(fetch(YARDSTICK))
    model = transformers.AutoModelForSequenceClassification.from_pretrained(fetch(YARDSTICK))
    model = model.float().to(device).eval()

    @torch.inference_mode()
    def detect(batch: list[str]) -> None:
        ids = tokenizer(batch, truncation=True, max_length=512, padding=True, return_tensors="pt")
        model(**ids.to(device)).logits.cpu()

    detect(texts[:BATCH])
    started = time.perf_counter()
    for start in range(0, len(texts), BATCH):
        detect(texts[start : start + BATCH])
    return time.perf_counter() - started, len(texts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("articles", type=Path)
    parser.add_argument("--sample", type=int, default=96, help="for the yardstick; 0 skips it")
    parser.add_argument("--child", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.child:
        print(json.dumps(run_tocsin(options.articles)))
        return
    seconds, peak, result = time_tocsin(options.articles)
    rate, stages = result["articles"] / seconds, Counter(result["seconds"])
    print(f"Tocsin:    {rate:.2f} articles a second ({result['articles']} in {seconds:.0f} s)")
    if options.sample:
        slow_seconds, sampled = time_yardstick(options.articles, options.sample)
        slow_rate = sampled / slow_seconds
        print(f"Yardstick: {slow_rate:.2f} articles a second ({sampled} in {slow_seconds:.0f} s)")
        print(f"Ratio:     {rate / slow_rate:.1f}")
    print(f"Peak memory: {peak / 1e9:.2f} GB")
    print(f"Processor time: {stages.total():.0f} s, or {stages.total() / seconds:.2f} cores")
    for stage, spent in stages.most_common():
        print(f"{spent / stages.total():6.1%}  {stage}")


if __name__ == "__main__":
    main()
