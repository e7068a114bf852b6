"""Seconds from sending an article to finding its event in the index, with the real models.

    make services
    python -m benchmarks.latency [FILE] [--rate 1] [--most 120]

One `tocsin worker` runs all three roles, under a new prefix and so with an empty cache. An
article that reports no incident loads the worker, but has no event to wait for.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

import numpy as np

from tests.deployment.harness import Deployment, scratch_deployment
from tests.deployment.servers import ROOT, addresses
from tocsin.schemas.article import Article
from tocsin.sources.records import parse_article
from tocsin.streams.kafka.topics import ARTICLES, Outgoing

POLL_SECONDS = 0.1


@contextmanager
def real_worker() -> Iterator[Deployment]:
    """A new deployment, once its one worker has loaded the models and joined every group."""
    with (
        tempfile.TemporaryDirectory() as folder,
        scratch_deployment(Path(folder), kafka_session_timeout=10) as deployment,
    ):
        command = [sys.executable, "-m", "tocsin", "worker"]
        with subprocess.Popen(command, env=os.environ | deployment.environment) as worker:
            try:
                deployment.await_workers(1)
                yield deployment
            finally:
                worker.terminate()


def send(deployment: Deployment, articles: list[Article], rate: float) -> dict[str, float]:
    """When each was due to be sent, so that a slow send counts against us too."""
    start = time.monotonic()
    due = {each.key: start + number / rate for number, each in enumerate(articles)}
    for each in articles:
        time.sleep(max(0, due[each.key] - time.monotonic()))
        deployment.broker.send([Outgoing(ARTICLES, each.model_dump_json().encode())])
    deployment.drain()
    return due


def measure(deployment: Deployment, articles: list[Article], rate: float) -> list[float]:
    found: dict[str, float] = {}
    version, finished = 0, False
    with ThreadPoolExecutor(1) as pool:
        sending = pool.submit(send, deployment, articles, rate)
        while not finished:
            time.sleep(POLL_SECONDS)
            finished = sending.done()
            for event in deployment.store.changes(version):
                version = event.version
                for citation in event.articles:
                    found.setdefault(citation.key, time.monotonic())
    return [found[key] - due for key, due in sending.result().items() if key in found]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, default=ROOT / "demo/invented-week.jsonl")
    parser.add_argument("--rate", type=float, default=1, help="articles a second")
    parser.add_argument("--most", type=int, default=120, help="articles to send")
    given = parser.parse_args()
    if not addresses():
        sys.exit("Start the servers with `make services`.")
    with given.file.open("rb") as lines:
        articles = list({a.key: a for a in map(parse_article, islice(lines, given.most))}.values())

    with real_worker() as deployment:
        seconds = measure(deployment, articles, given.rate)
    if not seconds:
        sys.exit("No article reported an incident.")
    words = np.mean([len(f"{each.title} {each.text}".split()) for each in articles])
    median, high, worst = np.percentile(seconds, [50, 95, 100])
    print(f"{len(articles)} articles of {words:.0f} words on average, {given.rate:g} a second")
    print(f"{len(seconds)} became searchable: median {median:.2f} s, 95th percentile {high:.2f} s")
    print(f"The slowest took {worst:.2f} s. Load average: {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
