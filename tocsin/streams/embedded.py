"""The runner that needs no servers: every stage in one process, on SQLite."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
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
from tocsin.streams.analysis import BATCH, pace
from tocsin.streams.batches import in_batches, overlapped
from tocsin.streams.commit import link_and_commit

log = logging.getLogger(__name__)


@dataclass
class _Job:
    """A batch, with those of its articles that are new, each under the mark of its revision."""

    items: Sequence[Item]
    registry: Registry
    arrivals: dict[str, Arrival] = field(default_factory=dict)
    reports: list[Report] = field(default_factory=list)

    def passed_over(self, mark: str) -> str:
        """An article that gave no report gets another turn under new types."""
        return f"{mark}@{self.registry.version}"


class EmbeddedRunner:
    """Analyses several batches at once, and links them one by one in the order of the input."""

    def __init__(self, store: SqliteStore, analyser: Analyser) -> None:
        self._store = store
        self._analyser = analyser
        self._linker = Linker(store)
        self._refreshed: int | None = None

    def run(
        self, items: Iterable[Item], *, keep_all: bool, progress: Callable[[Summary], None]
    ) -> Summary:
        summary, under_way = Summary(), set[str]()
        size, lanes = pace(self._analyser)
        jobs = self._jobs(in_batches(items, size), keep_all, under_way)
        with Courier(self._store), closing(overlapped(self._analyse, jobs, lanes)) as analysed:
            for job in analysed:
                for rejection in (item for item in job.items if isinstance(item, Rejection)):
                    log.warning("Rejected %s: %s", rejection.position, rejection.reason)
                    self._store.reject(rejection)
                    summary.rejected += 1
                if job.arrivals:
                    self._commit(job)
                under_way.difference_update(map(job.passed_over, job.arrivals))
                summary.articles += len(job.arrivals)
                summary.repeats += sum(isinstance(i, Article) for i in job.items) - len(
                    job.arrivals
                )
                summary.reports += len(job.reports)
                for milestone in filter(callable, job.items):
                    milestone()
                progress(summary)
            self.refresh()
        return summary

    def refresh(self) -> None:
        """Score again the stored reports that predate the present types or encoder."""
        registry = self._store.document(Registry)
        stale = self._store.stale_reports(registry.version, self._analyser.encoder)
        while reports := list(islice(stale, BATCH)):
            self._append(self._analyser.rescore(reports, registry))

    def _jobs(
        self, batches: Iterable[Sequence[Item]], keep_all: bool, under_way: set[str]
    ) -> Iterator[_Job]:
        for batch in batches:
            job, seen = _Job(batch, self._store.document(Registry)), datetime.now(UTC)
            by_mark = {i.revision + "+" * keep_all: i for i in batch if isinstance(i, Article)}
            # In this order, since a mark stops being under way only once it is stored.
            done = under_way.copy()
            done |= self._store.analysed([*by_mark, *map(job.passed_over, by_mark)])
            for mark, article in by_mark.items():
                if mark not in done and job.passed_over(mark) not in done:
                    job.arrivals[mark] = Arrival(article=article, seen=seen, keep_all=keep_all)
                    under_way.add(job.passed_over(mark))
            yield job

    def _analyse(self, job: _Job) -> _Job:
        if job.arrivals:
            job.reports = self._analyser.analyse(list(job.arrivals.values()), job.registry)
        return job

    def _commit(self, job: _Job) -> None:
        # Looking for stale reports takes time in proportion to the file, so not for each batch.
        if self._refreshed != job.registry.version:
            self.refresh()
            self._refreshed = job.registry.version
        reported = {report.article.key for report in job.reports}
        # One transaction, so that a killed run has either done a batch or not begun it.
        with self._store.transaction():
            self._append(self._news(job.reports))
            self._store.mark_analysed(
                mark if arrival.article.key in reported else job.passed_over(mark)
                for mark, arrival in job.arrivals.items()
            )

    def _news(self, reports: Sequence[Report]) -> list[Report]:
        """Another run on this file may have got to the same articles first."""
        homes = self._store.homes([report.id for report in reports])
        dossiers = self._store.dossiers(homes.values()).values()
        stored = {report.id: report for dossier in dossiers for report in dossier.reports}
        return [r for r in reports if r.id not in stored or r.supersedes(stored[r.id])]

    def _append(self, reports: Sequence[Report]) -> None:
        with self._store.transaction():
            entries = enumerate(reports, self._store.cursor() + 1)
            link_and_commit(self._linker, self._store, [Entry(*entry) for entry in entries])
