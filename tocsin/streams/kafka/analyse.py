"""The analyse role: articles to entries of the log, and stored reports to their present types."""

import time
from collections.abc import Sequence

from tocsin.errors import TocsinError
from tocsin.read.analyser import Analyser
from tocsin.read.resources import Resources
from tocsin.schemas.article import Arrival
from tocsin.schemas.deployment import CurrentEncoder
from tocsin.schemas.ledger import Scorings, is_stale
from tocsin.schemas.registry import Registry
from tocsin.schemas.report import Report
from tocsin.sources.records import parse_article
from tocsin.stages.protocols import Models
from tocsin.stores.deployment import DeploymentStore
from tocsin.stores.outage import OutageError
from tocsin.streams.analysis import BATCH, LANES
from tocsin.streams.batches import in_parts, overlapped
from tocsin.streams.kafka.broker import Broker
from tocsin.streams.kafka.dead_letters import DeadLetterWriter
from tocsin.streams.kafka.faults import parse_each
from tocsin.streams.kafka.log import KafkaLog
from tocsin.streams.kafka.metrics import CountedCache
from tocsin.streams.kafka.prefetch import Prefetch
from tocsin.streams.kafka.topics import LOG, Message
from tocsin.streams.reader import Reader

_PART = 16
_SEARCH_SECONDS = 3


class AnalyseRole:
    batch_size = 4 * _PART

    def __init__(
        self,
        broker: Broker,
        store: DeploymentStore,
        letter_writer: DeadLetterWriter,
        models: Models,
        resources: Resources,
    ) -> None:
        self._broker = broker
        self._store = store
        self._letter_writer = letter_writer
        self._log = KafkaLog(broker, store, letter_writer)
        # Now, so that the first batch neither waits for it nor is blamed if it cannot be built.
        resources.places.prepare()
        analyser = Analyser(models, CountedCache(store), resources)
        self._encoder = analyser.encoder
        self._reader = Reader(store, analyser, self._log.largest())
        self._stale: Prefetch[Report] = Prefetch((), BATCH)
        self._next_search = 0.0
        self._sent = False
        self._awaited = -1
        self._is_all_found = False  # the last search began with the log applied, and found nothing
        self._failed: set[tuple[str, int]] = set()
        store.edit(CurrentEncoder, self._taking_over)
        self._log.checkpoint()

    def handle(self, batch: Sequence[Message]) -> None:
        if not self._current_encoder().is_ready:
            raise OutageError("the stored reports must first be embedded by the new encoder")
        registry = self._store.document(Registry)
        articles, faults = parse_each(batch, parse_article)
        arrivals = [
            Arrival(article=a, seen=m.time, keep_all=m.keep_all) for m, a in articles.items()
        ]
        parts = in_parts(iter(self._reader.unread(arrivals, registry)), _PART)
        outcomes = list(overlapped(lambda part: self._reader.read(part, registry), parts, LANES))
        self._log.append([entry for outcome in outcomes for entry in outcome.entries])
        failed = {revision: why for outcome in outcomes for revision, why in outcome.faults.items()}
        if failed:
            faults |= {m: failed[a.revision] for m, a in articles.items() if a.revision in failed}
        self._letter_writer.set_aside(batch, faults)
        self._reader.forget_attempts(list(failed))

    def tick(self, leading: bool) -> bool:
        """Retypes a batch at a time, so that new articles are not held up."""
        if not leading:
            return False
        try:
            reports = self._stale.take()
        except OutageError:
            self._is_all_found = False
            raise
        if reports is None:
            return True
        if not reports:
            return self._search()
        self._is_all_found, registry = False, self._store.document(Registry)
        entries, failed = self._reader.retype(reports, registry)
        self._failed |= {(report_id, registry.version) for report_id in failed}
        self._sent = True
        self._log.append(entries)
        return True

    def close(self) -> None:
        self._store.close()

    def _search(self) -> bool:
        """It never stops looking, for a report scored under the old types may be on its way."""
        current = self._current_encoder()
        if self._is_all_found and not current.is_ready:
            ready = current.model_copy(update={"is_ready": True})
            self._store.edit(CurrentEncoder, lambda now: ready if now == current else now)
        if self._sent:
            self._awaited, self._sent = self._broker.bounds(LOG)[0].stop - 1, False
        # Until the linker has them, the reports that were just sent still look stale.
        if time.monotonic() < self._next_search or self._store.cursor() < self._awaited:
            return False
        self._next_search = time.monotonic() + _SEARCH_SECONDS
        version = self._store.document(Registry).version
        stale = self._store.stale_reports(version, self._encoder)
        self._stale = Prefetch((r for r in stale if (r.id, version) not in self._failed), BATCH)
        self._is_all_found = True
        return True

    def _taking_over(self, old: CurrentEncoder) -> CurrentEncoder:
        """Reports of two encoders cannot be compared, so new ones wait for the stored ones."""
        if old.fingerprint == self._encoder and old.is_ready:
            return old
        stored = self._store.document(Scorings).counts
        is_new = old.fingerprint or any(is_stale(each, 0, self._encoder) for each in stored)
        self._sent = True  # so that the search first waits for what the old encoder has logged
        return CurrentEncoder(fingerprint=self._encoder, is_ready=not is_new)

    def _current_encoder(self) -> CurrentEncoder:
        current = self._store.document(CurrentEncoder)
        if current.fingerprint not in (None, self._encoder):
            raise TocsinError(
                "an analyser with another encoder has started since this one: give all of them "
                "the same version of Tocsin, TOCSIN_ENCODER and TOCSIN_KINDS"
            )
        return current
