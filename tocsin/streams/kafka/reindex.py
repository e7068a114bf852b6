"""Rebuilds the indices from Kafka, while the workers run and readers read."""

import logging
from collections.abc import Callable, Mapping, Sequence
from itertools import islice

from tocsin.errors import TocsinError
from tocsin.schemas.alert import Alert
from tocsin.schemas.base import NEWER_FORMAT
from tocsin.schemas.ledger import Dossier
from tocsin.stores.deployment import DeploymentStore
from tocsin.streams.kafka.broker import Broker
from tocsin.streams.kafka.faults import T, parse_each
from tocsin.streams.kafka.topics import ALERTS, EVENTS, Message

log = logging.getLogger(__name__)

_BATCH = 256


def rebuild(broker: Broker, store: DeploymentStore) -> None:
    """Fill a spare, swap it in, and add what publishers wrote to the old one meanwhile."""
    writer = store.writer

    def put_events(batch: Sequence[Message], index: str) -> Mapping[str, str]:
        return writer.put_events(_readable(batch, Dossier.model_validate_json), index)

    def put_alerts(batch: Sequence[Message], index: str) -> Mapping[str, str]:
        return writer.put_alerts(_readable(batch, Alert.model_validate_json), index)

    def put_held_events(index: str) -> None:
        """An event too large for Kafka is only in Redis."""
        held = store.all_held_dossiers()
        while dossiers := list(islice(held, _BATCH)):
            _warn(writer.put_events(dossiers, index))

    store.index.refuse_newer()
    broker.bounds(EVENTS)  # so that without Kafka nothing is begun
    events, alerts = writer.create_spare("events"), writer.create_spare("alerts")
    events_read = _copy(broker, EVENTS, {}, lambda batch: put_events(batch, events))
    alerts_read = _copy(broker, ALERTS, {}, lambda batch: put_alerts(batch, alerts))
    store.set_swapping(True)
    writer.swap("events", events)
    writer.swap("alerts", alerts)
    _copy(broker, EVENTS, events_read, lambda batch: put_events(batch, events))
    _copy(broker, ALERTS, alerts_read, lambda batch: put_alerts(batch, alerts))
    put_held_events(events)
    store.set_swapping(False)


def _readable(batch: Sequence[Message], parse: Callable[[bytes], T]) -> list[T]:
    """Publishers have set the damaged messages aside, but a newer one may be a real record."""
    parsed, faults = parse_each(batch, parse)
    if any(NEWER_FORMAT in reason for reason in faults.values()):
        raise TocsinError(f"the topics hold records that were {NEWER_FORMAT}")
    return list(parsed.values())


def _copy(
    broker: Broker,
    topic: str,
    starts: Mapping[int, int],
    put: Callable[[Sequence[Message]], Mapping[str, str]],
) -> dict[int, int]:
    """Returns where each partition ended."""
    bounds = broker.bounds(topic)
    for partition, held in bounds.items():
        offsets = range(max(held.start, starts.get(partition, 0)), held.stop)
        for batch in broker.read(topic, partition, offsets):
            _warn(put(batch))
    return {partition: held.stop for partition, held in bounds.items()}


def _warn(refused: Mapping[str, str]) -> None:
    for document_id, reason in refused.items():
        log.warning("The index refused %s: %s", document_id, reason)
