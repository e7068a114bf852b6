"""Times the whole pipeline beside a yardstick: one detection step, as the papers run it.

    python benchmarks/pipeline.py ARTICLES.jsonl.gz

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
import time
from collections import Counter
from pathlib import Path
from typing import Any

YARDSTICK = "FacebookAI/xlm-roberta-base"
BATCH = 8


class Stopwatch:
    """Charges each moment to the innermost stage that is running."""

    def __init__(self) -> None:
        self.seconds: Counter[str] = Counter()
        self._stages = ["start-up, reading and storing"]
        self._since = time.perf_counter()

    def watch(self, owner: object, name: str, stage: str) -> None:
        function = getattr(owner, name)

        @functools.wraps(function)
        def timed(*args: Any, **kwargs: Any) -> Any:
            self.charge()
            self._stages.append(stage)
            try:
                return function(*args, **kwargs)
            finally:
                self.charge()
                self._stages.pop()

        setattr(owner, name, timed)

    def charge(self) -> None:
        now = time.perf_counter()
        self.seconds[self._stages[-1]] += now - self._since
        self._since = now


def run_tocsin(articles: Path) -> dict[str, Any]:
    stopwatch = Stopwatch()
    from tocsin import Monitor
    from tocsin.models.suite import TransformerModels
    from tocsin.stages.analyse.analyser import Analyser
    from tocsin.stages.link.linker import Linker

    for name, stage in {
        "passes_gate": "gate",
        "read": "detector and classifier",
        "encode": "encoder",
        "entail": "NLI",
        "tag": "causes",
    }.items():
        stopwatch.watch(TransformerModels, name, stage)
    stopwatch.watch(Analyser, "analyse", "sentences, places, dates and tolls")
    stopwatch.watch(Linker, "link", "linker")
    with tempfile.TemporaryDirectory() as folder, Monitor(Path(folder, "bench.db")) as monitor:
        summary = monitor.run(articles)
    stopwatch.charge()
    return {"articles": summary.articles + summary.repeats, "seconds": stopwatch.seconds}


def time_tocsin(articles: Path) -> tuple[float, dict[str, Any]]:
    started = time.perf_counter()
    command = [sys.executable, __file__, "--child", str(articles)]
    output = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
    return time.perf_counter() - started, json.loads(output)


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
    parser.add_argument("--sample", type=int, default=96, help="articles for the yardstick")
    parser.add_argument("--child", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.child:
        print(json.dumps(run_tocsin(options.articles)))
        return
    seconds, result = time_tocsin(options.articles)
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    gigabytes = peak * (1 if sys.platform == "darwin" else 1024) / 1e9
    slow_seconds, sampled = time_yardstick(options.articles, options.sample)
    rate, slow_rate = result["articles"] / seconds, sampled / slow_seconds
    print(f"Yardstick: {slow_rate:.2f} articles a second ({sampled} in {slow_seconds:.0f} s)")
    print(f"Tocsin:    {rate:.2f} articles a second ({result['articles']} in {seconds:.0f} s)")
    print(f"Ratio:     {rate / slow_rate:.1f}")
    print(f"Peak memory: {gigabytes:.2f} GB")
    for stage, spent in Counter(result["seconds"]).most_common():
        print(f"{spent / seconds:6.1%}  {stage}")


if __name__ == "__main__":
    main()
