"""The runner that needs no servers: every stage in one process, on SQLite."""

import logging
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime
from itertools import islice

from tocsin.delivery.courier import Courier
from tocsin.schemas.article import Arrival, Article, Item, Rejection
from tocsin.schemas.ledger import Entry
from tocsin.schemas.registry import Registry
from tocsin.schemas.report import Report
from tocsin.schemas.summary import Summary
from tocsin.stages.analyse.analyser import Analyser
from tocsin.stages.link.linker import Linker
from tocsin.stores.sqlite import SqliteStore
from tocsin.streams.batches import in_batches
from tocsin.streams.commit import link_and_commit

log = logging.getLogger(__name__)

_BATCH = 32


class EmbeddedRunner:
    def __init__(self, store: SqliteStore, analyser: Analyser) -> None:
        self._store = store
        self._analyser = analyser
        self._linker = Linker(store)

    def run(
        self, items: Iterable[Item], *, keep_all: bool, progress: Callable[[Summary], None]
    ) -> Summary:
        summary = Summary()
        with Courier(self._store):
            for batch in in_batches(items, _BATCH):
                for rejection in (item for item in batch if isinstance(item, Rejection)):
                    log.warning("Rejected %s: %s", rejection.position, rejection.reason)
                    self._store.reject(rejection)
                    summary.rejected += 1
                self._ingest(
                    [item for item in batch if isinstance(item, Article)], keep_all, summary
                )
                for milestone in filter(callable, batch):
                    milestone()
                progress(summary)
            self.refresh()
        return summary

    def refresh(self) -> None:
        """Score again the stored reports that predate the present types or encoder."""
        registry = self._store.document(Registry)
        stale = self._store.stale_reports(registry.version, self._analyser.encoder)
        while reports := list(islice(stale, _BATCH)):
            self._append(self._analyser.rescore(reports, registry))

    def _ingest(self, articles: Sequence[Article], keep_all: bool, summary: Summary) -> None:
        # An article that detection passed over gets another turn under `keep_all` or new types.
        registry = self._store.document(Registry)
        by_mark = {article.revision + "+" * keep_all: article for article in articles}
        passed_over = {mark: f"{mark}@{registry.version}" for mark in by_mark}
        done = self._store.analysed([*by_mark, *passed_over.values()])
        seen = datetime.now(UTC)
        arrivals = [
            Arrival(article=article, seen=seen, keep_all=keep_all)
            for mark, article in by_mark.items()
            if mark not in done and passed_over[mark] not in done
        ]
        summary.repeats += len(articles) - len(arrivals)
        if not arrivals:
            return
        self.refresh()
        reports = self._analyser.analyse(arrivals, registry)
        reported = {report.article.key for report in reports}
        marks = [
            mark if article.key in reported else passed_over[mark]
            for mark, article in by_mark.items()
        ]
        # One transaction, so that a killed run has either done a batch or not begun it.
        with self._store.transaction():
            # Another run on this file may have got to the same articles first.
            stored = self._store.homes([report.id for report in reports])
            self._append([report for report in reports if report.id not in stored])
            self._store.mark_analysed(marks)
        summary.articles += len(arrivals)
        summary.reports += len(reports)

    def _append(self, reports: Sequence[Report]) -> None:
        with self._store.transaction():
            entries = enumerate(reports, self._store.cursor() + 1)
            link_and_commit(self._linker, self._store, [Entry(*entry) for entry in entries])
