"""The publish role: events and alerts into the index, and alerts to their receivers."""

import logging
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress

from tocsin.delivery.courier import Courier
from tocsin.schemas.alert import Alert
from tocsin.schemas.ledger import Dossier
from tocsin.stores.deployment import DeploymentStore
from tocsin.stores.outage import OutageError
from tocsin.streams.kafka.dead_letters import Undertaker
from tocsin.streams.kafka.faults import parse_each
from tocsin.streams.kafka.topics import ALERTS, EVENTS, Message

log = logging.getLogger(__name__)

_BATCH = 256
_OVERDUE_SECONDS = 5


class PublishRole:
    batch_size = _BATCH

    def __init__(self, store: DeploymentStore, undertaker: Undertaker) -> None:
        self._store = store
        self._undertaker = undertaker
        self._courier: ExitStack | None = None
        self._unindexed: dict[str, int] = {}
        self._next_look = 0.0

    def handle(self, batch: Sequence[Message]) -> None:
        events = [message for message in batch if message.topic == EVENTS]
        dossiers, faults = parse_each(events, Dossier.model_validate_json)
        refused = self._store.publish(list(dossiers.values()))
        faults |= {m: refused[d.event.id] for m, d in dossiers.items() if d.event.id in refused}

        raised = [message for message in batch if message.topic == ALERTS]
        alerts, malformed = parse_each(raised, Alert.model_validate_json)
        refused = self._store.writer.put_alerts(list(alerts.values()))
        faults |= malformed | {m: refused[a.id] for m, a in alerts.items() if a.id in refused}
        self._undertaker.bury(batch, faults)

    def tick(self, leading: bool) -> bool:
        # Only the leader delivers, or each publisher would send every alert.
        if not leading:
            self._dismiss_courier()
            return False
        if not self._courier:
            self._courier = ExitStack()
            self._courier.enter_context(Courier(self._store, grace=5))
        if time.monotonic() >= self._next_look:
            self._next_look = time.monotonic() + _OVERDUE_SECONDS
            self._index_overdue()
        return False

    def close(self) -> None:
        with suppress(OutageError):
            self._dismiss_courier()
        self._store.close()

    def _dismiss_courier(self) -> None:
        courier, self._courier = self._courier, None
        if courier:
            courier.close()

    def _index_overdue(self) -> None:
        """Index straight from Redis what Kafka has not brought, or Redis has forgotten was done."""
        before, self._unindexed = self._unindexed, self._store.unindexed(_BATCH)
        overdue = [event_id for event_id, _ in self._unindexed.items() & before.items()]
        if overdue:
            dossiers = list(self._store.held_dossiers(overdue).values())
            for event_id, reason in self._store.publish(dossiers).items():
                log.warning("The index refused event %s: %s", event_id, reason)
