"""The store of a deployment: Redis for what is being decided, the index for what is read."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import date
from itertools import islice

from tocsin.schemas.alert import Alert
from tocsin.schemas.event import Event, EventFilter, Overview
from tocsin.schemas.ledger import Dossier
from tocsin.schemas.report import Report
from tocsin.settings import Settings
from tocsin.stores.index_reader import IndexReader
from tocsin.stores.index_server import IndexServer
from tocsin.stores.index_writer import IndexWriter
from tocsin.stores.redis_cache import RedisCache
from tocsin.stores.redis_server import RedisServer
from tocsin.stores.redis_state import RedisState

_DOSSIERS_AT_ONCE = 64


class DeploymentStore(RedisState):
    """What is committed can be listed once it has been published."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(RedisServer(settings))
        self.index = IndexServer(settings)
        self.writer = IndexWriter(self.index)
        self._reader = IndexReader(self.index)
        self._vectors = RedisCache(self.redis, "vectors")

    def close(self) -> None:
        self.redis.close()
        self.index.close()

    def publish(self, dossiers: Sequence[Dossier]) -> dict[str, str]:
        """Index snapshots, in any order. Returns why any were refused, by event id."""
        ordered = sorted(dossiers, key=lambda dossier: dossier.event.version)
        newest = {dossier.event.id: dossier for dossier in ordered}
        refused = self.writer.put_events(list(newest.values()))
        self.mark_indexed({key: d.event.version for key, d in newest.items() if key not in refused})
        self.mark_refused(refused)
        return refused

    def dossiers(self, event_ids: Collection[str]) -> dict[str, Dossier]:
        found = self.held_dossiers(event_ids)
        if released := self.versions([key for key in event_ids if key not in found]):
            found |= self._reader.dossiers(released)
        for event_id, version in released.items():
            if event_id not in found or found[event_id].event.version < version:
                raise self.index.outage(f"it has lost event {event_id}: run `tocsin reindex`")
        return found

    def events(
        self,
        wanted: EventFilter,
        *,
        newest_first: bool = False,
        after: tuple[date, str] | None = None,
    ) -> Iterator[Event]:
        return self._reader.events(wanted, newest_first, after)

    def changes(self, since: int) -> Iterator[Event]:
        # Publishers write out of order, so what is above a version still on its way must wait.
        return self._reader.changes(since, self.indexed_below())

    def overview(self, wanted: EventFilter) -> Overview:
        return self._reader.overview(wanted)

    def stale_reports(self, registry: int, encoder: str | None = None) -> Iterator[Report]:
        event_ids = self._reader.stale_event_ids(registry, encoder)
        while some := list(islice(event_ids, _DOSSIERS_AT_ONCE)):
            # The index only points the way: it may be behind Redis.
            for dossier in self.dossiers(some).values():
                yield from (r for r in dossier.reports if r.is_stale(registry, encoder))

    def alerts(self) -> Iterator[Alert]:
        return self._reader.alerts()

    def get_vectors(self, keys: Collection[str]) -> dict[str, bytes]:
        return self._vectors.get(keys)

    def put_vectors(self, vectors: Mapping[str, bytes]) -> None:
        self._vectors.put(vectors)
