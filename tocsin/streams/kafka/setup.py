"""Creates what a deployment needs, and checks that it is there."""

import asyncio
import logging
from typing import Any

from aiokafka.admin import NewPartitions, NewTopic
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType
from aiokafka.errors import NoError, TopicAlreadyExistsError, for_code

from tocsin.errors import TocsinError
from tocsin.stores.deployment import DeploymentStore
from tocsin.streams.kafka.broker import Broker
from tocsin.streams.kafka.topics import LAYOUTS, MAX_REQUEST_BYTES, REPORTS

log = logging.getLogger(__name__)

_SET_ON_THE_TOPIC = 1  # a setting's source, in Kafka's protocol


def set_up(broker: Broker, store: DeploymentStore, partitions: int) -> None:
    """Adds what is missing, and leaves alone what an operator has changed."""
    hazards = store.redis.hazards()
    broker.call(_set_up_topics(broker, partitions))
    store.redis.set_up()
    store.writer.set_up()
    check_topics(broker)
    for hazard in hazards:
        log.warning("%s.", hazard)


def check_topics(broker: Broker) -> None:
    for topic in LAYOUTS:
        if len(broker.bounds(topic)) > 1 and topic == REPORTS:
            raise TocsinError(
                f"the topic {broker.name(topic)} must have one partition: "
                "delete it and run `tocsin setup`, or choose another --prefix"
            )


async def _set_up_topics(broker: Broker, partitions: int) -> None:
    async with broker.admin() as admin:
        replicas = min(3, await broker.count_brokers(admin))
        common = {
            "max.message.bytes": str(MAX_REQUEST_BYTES),
            "min.insync.replicas": "2" if replicas == 3 else "1",
        }
        existing = {
            each["topic"]: len(each["partitions"]) for each in await admin.describe_topics()
        }
        for topic, layout in LAYOUTS.items():
            name, count = broker.name(topic), layout.partitions or partitions
            if name not in existing:
                new = NewTopic(name, count, replicas, topic_configs=common | layout.config)
                _check(name, (await admin.create_topics([new])).topic_errors)
                continue
            # A producer that came before `setup` may have had the broker create it.
            limit = {"max.message.bytes": common["max.message.bytes"]}
            await _complete_config(admin, name, limit | layout.config)
            if existing[name] < count:
                await admin.create_partitions({name: NewPartitions(count)})
        # The controller answers before every broker has heard of a new topic.
        while {broker.name(topic) for topic in LAYOUTS} - set(await admin.list_topics()):
            await asyncio.sleep(0.2)


async def _complete_config(admin: Any, name: str, wanted: dict[str, str]) -> None:
    [reply] = await admin.describe_configs([ConfigResource(ConfigResourceType.TOPIC, name)])
    entries = reply.resources[0][-1]
    chosen = {key: value for key, value, _, source, *_ in entries if source == _SET_ON_THE_TOPIC}
    if wanted.keys() - chosen.keys():
        resource = ConfigResource(ConfigResourceType.TOPIC, name, wanted | chosen)
        [reply] = await admin.alter_configs([resource])
        _check(name, [(name, code, message) for code, message, *_ in reply.resources])


def _check(name: str, outcomes: list[tuple[str, int, str]]) -> None:
    for _, code, message in outcomes:
        if for_code(code) not in (NoError, TopicAlreadyExistsError):
            raise TocsinError(
                f"Kafka refused the topic {name}: {message or for_code(code).message}"
            )
