"""Articles a second through Kafka, beside the embedded runner's, with the real models.

    make services
    python -m benchmarks.through_kafka ARTICLES.jsonl.gz [--most 600]

Each starts with its models loaded and its cache empty. The deployment is one `tocsin worker` with
all three roles, timed from the first article's being sent to the last event's being indexed.
"""

import argparse
import os
import sys
import time
from pathlib import Path

from benchmarks.latency import real_worker
from benchmarks.runs import even_sample, timed_run
from tests.deployment.servers import addresses
from tocsin.models.suite import TransformerModels
from tocsin.settings import Settings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("articles", type=Path)
    parser.add_argument("--most", type=int, default=600, help="articles, evenly spaced")
    given = parser.parse_args()
    if not addresses():
        sys.exit("Start the servers with `make services`.")
    articles = even_sample(given.articles, given.most)

    models = TransformerModels(Settings.load())
    models.load()
    embedded, expected = timed_run(models, articles)
    with real_worker() as deployment:
        started = time.perf_counter()
        deployment.send(articles)
        deployment.drain()
        deployed, events = time.perf_counter() - started, deployment.events()

    for name, seconds, found in (("Embedded", embedded, expected), ("Kafka", deployed, events)):
        rate = f"{len(articles) / seconds:.2f} articles a second"
        print(f"{name:10}{rate} ({len(articles)} in {seconds:.0f} s), {len(found)} events")
    print(f"Ratio:    {embedded / deployed:.2f}")
    same = {event.id for event in expected} == {event.id for event in events}
    print(
        f"The events' ids {'agree' if same else 'differ'}. Load average: {os.getloadavg()[0]:.1f}"
    )


if __name__ == "__main__":
    main()
