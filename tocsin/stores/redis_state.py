"""The linker's state in Redis, with its outbox and an account of what the index still lacks."""

import math
from collections.abc import Callable, Collection, Iterator, Mapping
from itertools import chain
from typing import Any

from redis import WatchError

from tocsin.schemas.alert import Delivery
from tocsin.schemas.base import digest
from tocsin.schemas.ledger import Change, Dossier, Signature
from tocsin.stages.protocols import D
from tocsin.stores.outage import OutageError
from tocsin.stores.protocols import StaleCursorError
from tocsin.stores.records import read_record
from tocsin.stores.redis_server import RedisServer

# Takes pairs of an event's id and a version that the index now has. `unindexed` scores each event
# by the lowest version that may yet appear there. A dossier leaves Redis once it is neither live
# nor unindexed.
_RELEASE = """
local versions, unindexed, live, dossiers = unpack(KEYS)
for n = 1, #ARGV, 2 do
    local id, indexed = ARGV[n], tonumber(ARGV[n + 1])
    if indexed >= tonumber(redis.call('HGET', versions, id) or 0) then
        redis.call('ZREM', unindexed, id)
    else
        redis.call('ZADD', unindexed, 'XX', 'GT', indexed + 1, id)
    end
    if not redis.call('ZSCORE', unindexed, id) and redis.call('HEXISTS', live, id) == 0 then
        redis.call('HDEL', dossiers, id)
    end
end
"""
_LONGEST_SWAP_SECONDS = 3600


class RedisState:
    def __init__(self, server: RedisServer) -> None:
        self.redis = server
        self._key = server.key
        self._last_cursor = -1

    def cursor(self) -> int:
        """Raises once if Redis has lost writes, so that the linker looks again for its place."""
        before = self._last_cursor
        with self.redis.client() as client:
            cursor = self._last_cursor = int(client.get(self._key("cursor")) or -1)
        if cursor < before:
            raise OutageError(f"Redis has gone back from offset {before} to {cursor}")
        return cursor

    def live(self) -> list[Signature]:
        return [read_record(Signature, row) for row in dict(self._scan("live")).values()]

    def held_dossiers(self, event_ids: Collection[str]) -> dict[str, Dossier]:
        rows = self._look_up("dossiers", event_ids)
        return {event_id: read_record(Dossier, row) for event_id, row in rows.items()}

    def all_held_dossiers(self) -> Iterator[Dossier]:
        return (read_record(Dossier, row) for _, row in self._scan("dossiers"))

    def versions(self, event_ids: Collection[str]) -> dict[str, int]:
        return {key: int(row) for key, row in self._look_up("versions", event_ids).items()}

    def homes(self, report_ids: Collection[str]) -> dict[str, str]:
        return {key: row.decode() for key, row in self._look_up("homes", report_ids).items()}

    def claimed(self, alert_ids: Collection[str]) -> set[str]:
        return set(self._look_up("claims", alert_ids))

    def commit(self, change: Change) -> None:
        with self.redis.client() as client, client.pipeline() as transaction:
            try:
                transaction.watch(self._key("cursor"))
                if int(transaction.get(self._key("cursor")) or -1) != change.after:
                    raise StaleCursorError
                transaction.multi()
                self._queue(transaction, change)
                transaction.execute()
            except WatchError:
                # Also raised if the connection broke. The cursor then tells whether it went in.
                raise StaleCursorError from None
        self._last_cursor = change.cursor

    def outbox(self) -> dict[bytes, Change]:
        """The changes that are committed but perhaps not published, oldest first."""
        changes = [(key, read_record(Change, row)) for key, row in self._scan("outbox")]
        return dict(sorted(changes, key=lambda item: item[1].cursor))

    def clear_outbox(self, keys: Collection[bytes]) -> bool:
        """False if another linker has been here first."""
        with self.redis.client() as client:
            return bool(client.hdel(self._key("outbox"), *keys) == len(keys))

    def mark_indexed(self, versions: Mapping[str, int]) -> None:
        with self.redis.client() as client:
            self._release(client, versions)

    def mark_refused(self, event_ids: Collection[str]) -> None:
        """Keep in Redis what the index will not take, without holding up `indexed_below`."""
        if event_ids:
            with self.redis.client() as client:
                client.zadd(self._key("unindexed"), dict.fromkeys(event_ids, math.inf), xx=True)

    def unindexed(self, most: int) -> dict[str, int]:
        """The events that have waited longest for the index, each with the version it lacks."""
        with self.redis.client() as client:
            rows = client.zrangebyscore(self._key("unindexed"), 0, "(inf", 0, most, withscores=True)
        return {event_id.decode(): int(version) for event_id, version in rows}

    def indexed_below(self) -> int:
        """No version below this one can still appear in the index."""
        with self.redis.client() as client:
            # In this order, a commit between the two reads can only make the answer too low.
            next_version = int(client.get(self._key("cursor")) or -1) + 2
            if client.exists(self._key("swapping")):
                return 0
        return min([next_version, *self.unindexed(1).values()])

    def set_swapping(self, swapping: bool) -> None:
        """While a rebuilt index catches up, any version may still appear in it."""
        with self.redis.client() as client:
            if swapping:
                client.set(self._key("swapping"), 1, ex=_LONGEST_SWAP_SECONDS)
            else:
                client.delete(self._key("swapping"))

    def document(self, form: type[D]) -> D:
        with self.redis.client() as client:
            row = client.get(self._key(f"documents:{form.key}"))
        return read_record(form, row) if row else form()

    def edit(self, form: type[D], revise: Callable[[D], D]) -> D:
        key = self._key(f"documents:{form.key}")

        def replace(transaction: Any) -> D:
            row = transaction.get(key)
            revised = revise(read_record(form, row) if row else form())
            transaction.multi()
            transaction.set(key, revised.model_dump_json())
            return revised

        with self.redis.client() as client:
            result: D = client.transaction(replace, key, value_from_callable=True)
        return result

    def deliveries(self) -> list[Delivery]:
        rows = dict(self._scan("deliveries")).values()
        deliveries = [read_record(Delivery, row) for row in rows]
        return sorted(deliveries, key=lambda delivery: (delivery.alert.raised, delivery.id))

    def save_delivery(self, delivery: Delivery) -> None:
        with self.redis.client() as client:
            if delivery.state == "delivered":
                client.hdel(self._key("deliveries"), delivery.id)
            else:
                client.hset(self._key("deliveries"), delivery.id, delivery.model_dump_json())

    def _queue(self, transaction: Any, change: Change) -> None:
        versions = {dossier.event.id: dossier.event.version for dossier in change.dossiers}
        expired = [event_id for event_id, signature in change.live.items() if not signature]
        news = change.model_copy(update={"live": {}, "deliveries": []}).model_dump_json()
        hashes: dict[str, Mapping[str, object]] = {
            "dossiers": {d.event.id: d.model_dump_json() for d in change.dossiers},
            "versions": versions,
            "homes": {r.id: d.event.id for d in change.dossiers for r in d.reports},
            "live": {key: each.model_dump_json() for key, each in change.live.items() if each},
            "claims": {alert.id: "" for alert in change.alerts},
            "deliveries": {each.id: each.model_dump_json() for each in change.deliveries},
            "outbox": {digest(news): news} if change.dossiers or change.alerts else {},
        }
        transaction.set(self._key("cursor"), change.cursor)
        for name, fields in hashes.items():
            if fields:
                transaction.hset(self._key(name), mapping=fields)
        if versions:
            transaction.zadd(self._key("unindexed"), versions, lt=True)
        if expired:
            transaction.hdel(self._key("live"), *expired)
            self._release(transaction, dict.fromkeys(expired, 0))

    def _release(self, client: Any, versions: Mapping[str, int]) -> None:
        keys = [self._key(name) for name in ("versions", "unindexed", "live", "dossiers")]
        client.eval(_RELEASE, len(keys), *keys, *chain.from_iterable(versions.items()))

    def _look_up(self, name: str, keys: Collection[str]) -> dict[str, bytes]:
        if not keys:
            return {}
        with self.redis.client() as client:
            rows = client.hmget(self._key(name), list(keys))
        return {key: row for key, row in zip(keys, rows, strict=True) if row is not None}

    def _scan(self, name: str) -> Iterator[tuple[bytes, bytes]]:
        """A field may come twice."""
        with self.redis.client() as client:
            yield from client.hscan_iter(self._key(name), count=500)
