"""Kafka as plain blocking calls, for the roles and the commands. Safe from several threads."""

import asyncio
import logging
import threading
from collections.abc import AsyncIterator, Coroutine, Iterator, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Any, TypeVar

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, TopicPartition
from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.errors import KafkaConnectionError, KafkaError

from tocsin.errors import TocsinError
from tocsin.settings import Settings
from tocsin.stores.outage import OutageError
from tocsin.streams.kafka import topics
from tocsin.streams.kafka.security import client_options
from tocsin.streams.kafka.topics import Message, Outgoing

T = TypeVar("T")

_REQUEST_SECONDS = 15
_CALL_SECONDS = 3 * _REQUEST_SECONDS
_READ_BATCH = 256


class Broker:
    def __init__(self, settings: Settings) -> None:
        self.address = settings.kafka
        self._prefix = f"{settings.prefix}."
        self._options = client_options(settings) | {
            "client_id": "tocsin",
            "request_timeout_ms": _REQUEST_SECONDS * 1000,
        }
        # In an outage it logs ten lines a second. Its faults reach us as exceptions anyway.
        logging.getLogger("aiokafka").setLevel(logging.CRITICAL)
        self._producer: Any = None
        self._starting = asyncio.Lock()
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()

    def name(self, short: str) -> str:
        """The full name of a topic, or of a role's consumer group."""
        return self._prefix + short

    def call(self, work: Coroutine[Any, Any, T]) -> T:
        limited = asyncio.wait_for(work, _CALL_SECONDS)
        try:
            return asyncio.run_coroutine_threadsafe(limited, self._loop).result()
        except (KafkaError, OSError) as error:
            raise OutageError(f"cannot use Kafka at {self.address}: {_cause(error)}") from None

    @asynccontextmanager
    async def admin(self) -> AsyncIterator[Any]:
        client = AIOKafkaAdminClient(**self._options)
        try:
            await client.start()
            yield client
        finally:
            await client.close()

    async def count_brokers(self, admin: Any) -> int:
        if count := len((await admin.describe_cluster())["brokers"]):
            return count
        raise OutageError(f"cannot use Kafka at {self.address}: it is still starting")

    def send(self, messages: Sequence[Outgoing]) -> None:
        """Returns once every replica in sync has them. After a fault, some may have arrived."""
        if messages:
            self.call(self._send(messages))

    def bounds(self, topic: str) -> dict[int, range]:
        """The offsets that each partition holds."""
        return self.call(self._bounds(topic))

    def acknowledged(self, role: str, topic: str) -> dict[int, int]:
        """For each partition that the role has begun, the offset at which it would resume."""

        async def ask() -> Any:
            async with self.admin() as admin:
                return await admin.list_consumer_group_offsets(self.name(role))

        committed = self.call(ask()).items()
        return {tp.partition: at.offset for tp, at in committed if tp.topic == self.name(topic)}

    def lag(self, role: str) -> int:
        """How many messages the role has yet to acknowledge."""
        lag = 0
        for topic in topics.READS[role]:
            done = self.acknowledged(role, topic)
            for partition, held in self.bounds(topic).items():
                lag += len(range(max(held.start, done.get(partition, 0)), held.stop))
        return lag

    def read(self, topic: str, partition: int, offsets: range) -> Iterator[list[Message]]:
        """A stretch of one partition in batches, outside any consumer group."""
        place = TopicPartition(self.name(topic), partition)

        async def seek() -> Any:
            consumer = await _start(self._consumer())
            consumer.assign([place])
            consumer.seek(place, offsets.start)
            return consumer

        async def fetch() -> list[Any] | None:
            while await consumer.position(place) < offsets.stop:
                if found := await consumer.getmany(timeout_ms=500, max_records=_READ_BATCH):
                    return list(found[place])
            return None

        if not offsets:
            return
        consumer = self.call(seek())
        try:
            while records := self.call(fetch()):
                yield [_message(topic, record) for record in records if record.offset in offsets]
        finally:
            self.call(_stop(consumer))

    def close(self) -> None:
        if self._producer:
            # Whatever it still holds was never confirmed to anyone.
            with suppress(OutageError):
                self.call(asyncio.wait_for(_stop(self._producer), 3))
        self._loop.call_soon_threadsafe(self._loop.stop)

    async def _send(self, messages: Sequence[Outgoing]) -> None:
        async with self._starting:
            self._producer = self._producer or await _start(
                # Not idempotent: such a producer never gives up, and every reader allows repeats.
                AIOKafkaProducer(
                    **self._options,
                    acks="all",
                    max_request_size=topics.MAX_REQUEST_BYTES,
                    max_batch_size=256_000,
                )
            )
        # `send` only enqueues. The future that it returns is the delivery.
        deliveries = [
            await self._producer.send(
                self.name(each.topic),
                each.value,
                each.key,
                each.partition,
                headers=[topics.KEEP_ALL_HEADER] if each.keep_all else None,
            )
            for each in messages
        ]
        for outcome in await asyncio.gather(*deliveries, return_exceptions=True):
            if isinstance(outcome, BaseException):
                raise outcome

    async def _bounds(self, topic: str) -> dict[int, range]:
        name = self.name(topic)
        async with self.admin() as admin:
            # Asking about one topic by name would have some brokers create it.
            found = [each for each in await admin.describe_topics() if each["topic"] == name]
            if not found:
                await self.count_brokers(admin)
                raise OutageError(f"Kafka has no topic {name}: run `tocsin setup`")
        places = [TopicPartition(name, number) for number in range(len(found[0]["partitions"]))]
        consumer = await _start(self._consumer())
        try:
            starts = await consumer.beginning_offsets(places)
            ends = await consumer.end_offsets(places)
        finally:
            await _stop(consumer)
        return {place.partition: range(starts[place], ends[place]) for place in places}

    def _consumer(self) -> Any:
        return AIOKafkaConsumer(**self._options, auto_offset_reset="none", fetch_max_wait_ms=100)


def open_broker(settings: Settings) -> Broker:
    if not settings.names_deployment():
        raise TocsinError(
            "this needs a deployment: set TOCSIN_KAFKA, TOCSIN_REDIS and TOCSIN_ELASTICSEARCH"
        )
    return Broker(settings)


async def _start(client: Any) -> Any:
    try:
        await client.start()
    except BaseException:
        await _stop(client)
        raise
    return client


async def _stop(client: Any) -> None:
    # A consumer cancels its own tasks, and passes the error on if one of them had yet to begin.
    await asyncio.sleep(0)
    await asyncio.gather(client.stop(), return_exceptions=True)


def _message(topic: str, record: Any) -> Message:
    return Message(
        topic=topic,
        partition=record.partition,
        offset=record.offset,
        time=topics.time_of(record.timestamp and record.timestamp / 1000),
        key=record.key,
        value=record.value or b"",
        keep_all=topics.wants_all(record.headers),
    )


def _cause(error: Exception) -> str:
    if isinstance(error, KafkaConnectionError):
        return "no connection: is it running, and are the TLS and SASL settings right?"
    return str(error) or type(error).__name__
