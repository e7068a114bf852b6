import json

import pytest
from aiokafka import AIOKafkaProducer

from tests.deployment.harness import delete_indices, empty_redis, scratch_deployment
from tests.deployment.news import assert_whole, lost_and_doubled, news, run_embedded, unversioned
from tocsin.schemas.report import embedding_models
from tocsin.streams.kafka.topics import ARTICLES, LOG

pytestmark = pytest.mark.servers


def test_both_runners_give_the_same_events(deployment, tmp_path):
    articles = news(120)
    path = tmp_path / "news.jsonl"
    path.write_text("".join(f"{each.model_dump_json()}\n" for each in articles))
    worker = deployment.start()
    deployment.tocsin("setup", "--partitions", 3)
    assert "120 articles sent" in deployment.tocsin("send", path).stderr
    deployment.drain()

    expected, _ = run_embedded(articles)
    assert 30 < len(expected) < 60
    assert unversioned(deployment.events()) == unversioned(expected)
    listed = deployment.tocsin("events", "--all", "--format", "jsonl").stdout.splitlines()
    assert [json.loads(line)["id"] for line in listed] == [event.id for event in expected]

    status = json.loads(deployment.tocsin("status", "--format", "json").stdout)
    assert all(role == {"workers": 1, "lag": 0} for role in status["roles"].values())
    figures = worker.metrics()
    assert figures["tocsin_messages_total", "analyse"] == 120
    assert figures["tocsin_latency_seconds_count", "link"] == 120
    assert figures["tocsin_cache_lookups_total", "miss"] > 0
    assert ("tocsin_lag_messages", "publish") in figures
    assert worker.get("/health").json() == {"state": "ok", "faults": {}}
    assert worker.get("/").status_code == 404
    worker.stop()


def test_any_client_can_send_and_several_workers_share_the_work(deployment):
    workers = [deployment.start(), deployment.start()]
    deployment.await_workers(2)
    # The linker's first upkeep gives the publishers something to do.
    deployment.wait_for(
        lambda: deployment.tocsin("status").stdout.count("2 running, 0 messages behind") == 3
    )
    articles = news(90)

    async def produce(codec, some):
        servers = deployment.given["kafka"]
        async with AIOKafkaProducer(bootstrap_servers=servers, compression_type=codec) as producer:
            for each in some:
                plain = {"id": each.id, "text": each.text, "published": f"{each.published:%F}"}
                value = json.dumps(plain).encode()
                await producer.send(deployment.broker.name(ARTICLES), value, timestamp_ms=1)

    for number, codec in enumerate([None, "gzip", "lz4", "snappy"]):
        deployment.broker.call(produce(codec, articles[number::4]))
    deployment.drain()
    assert lost_and_doubled(deployment.events(), articles) == ([], [])
    assert all(worker.metrics()["tocsin_messages_total", "analyse"] for worker in workers)


def test_a_second_analyser_encodes_nothing_again_and_the_cache_can_be_lost(deployment, tmp_path):
    articles = news(30)
    reprints = [each.model_copy(update={"id": each.id + 100}) for each in articles]
    late_reprints = [each.model_copy(update={"id": each.id + 200}) for each in articles]
    first_log, second_log = tmp_path / "first", tmp_path / "second"
    first = deployment.start(ENCODED=first_log)
    deployment.send(articles)
    deployment.drain("analyse")
    first.stop()

    deployment.start(ENCODED=second_log)
    deployment.send(reprints)
    assert_whole(deployment, articles + reprints)
    assert first_log.read_text()
    assert not second_log.exists()

    assert empty_redis(deployment.store, "cache:*")
    deployment.send(articles + late_reprints)
    assert_whole(deployment, articles + reprints + late_reprints)
    assert set(second_log.read_text().splitlines()) == set(first_log.read_text().splitlines())


def test_reindex_rebuilds_a_lost_index_and_replaces_a_live_one(deployment):
    articles = news(90)
    deployment.tocsin("rules", "add", "deadly", "--min-killed", 5)
    worker = deployment.start()
    deployment.send(articles[:30])
    deployment.drain()
    alerts = list(deployment.store.alerts())
    assert alerts

    delete_indices(deployment.store)
    assert "tocsin reindex" in deployment.tocsin("events", code=1).stderr
    deployment.send(articles[30:60])
    worker.says("publish is waiting")
    deployment.tocsin("reindex")
    deployment.send(articles[60:])
    deployment.tocsin("reindex")
    assert_whole(deployment, articles)
    assert all(alert in list(deployment.store.alerts()) for alert in alerts)
    with deployment.store.index.client() as client:
        assert len(client.indices.get_alias(index=deployment.store.index.alias("*"))) == 3

    # With Redis empty too, the events can have come only from Kafka.
    worker.stop()
    events = deployment.events()
    empty_redis(deployment.store)
    delete_indices(deployment.store)
    deployment.tocsin("reindex")
    assert deployment.events() == events


def test_two_deployments_share_the_servers(deployment, tmp_path_factory):
    articles = news(30)
    with scratch_deployment(tmp_path_factory.mktemp("other")) as other:
        for each, some in [(deployment, articles[:20]), (other, articles[10:])]:
            each.start()
            each.send(some)
        assert_whole(deployment, articles[:20])
        assert_whole(other, articles[10:])


def test_sigterm_finishes_the_batch(deployment):
    articles = news(200)
    worker = deployment.start("analyse")
    worker.trap("analyse:before-sending", "SIGTERM")
    deployment.send(articles)
    assert worker.exit_code() == 0
    acknowledged = len(articles) - deployment.broker.lag("analyse")
    assert 0 < acknowledged < len(articles)
    assert len(deployment.messages(LOG)) == acknowledged


def test_a_type_added_in_mid_stream_retypes_the_past_with_no_restart(deployment):
    def floods():
        return {e.id: e.type for e in deployment.events() if "flood" in e.title}

    articles = news(36)  # no town has two incidents yet
    worker = deployment.start()
    deployment.send(articles[:18])
    deployment.drain()
    past = floods()
    assert set(past.values()) == {"unclassified"}
    others = {event.id: event.type for event in deployment.events() if event.id not in past}

    deployment.tocsin("types", "add", "flood", "--phrase", "a flood")
    deployment.send(articles[18:])
    deployment.drain()
    deployment.wait_for(lambda: set(floods().values()) == {"flood"})
    assert floods().keys() > past.keys()
    assert others.items() <= {event.id: event.type for event in deployment.events()}.items()
    assert lost_and_doubled(deployment.events(), articles) == ([], [])

    deployment.tocsin("types", "remove", "flood")
    deployment.wait_for(lambda: set(floods().values()) == {"unclassified"})
    assert worker.process.is_alive()


def test_a_new_encoder_embeds_the_past_again_and_keeps_its_ids(deployment):
    articles = news(45)
    deployment.start("link", "publish")
    old = deployment.start("analyse", ENCODER="old")
    deployment.send(articles[:30])
    deployment.drain()
    ids = {event.id for event in deployment.events()}
    old.stop()

    deployment.start("analyse", ENCODER="new")
    deployment.send(articles[30:])
    deployment.drain()
    assert not any(deployment.store.stale_reports(0, embedding_models("new", "fake-kinds")))
    assert lost_and_doubled(deployment.events(), articles) == ([], [])
    assert len(deployment.events()) == len(run_embedded(articles)[0])
    joined = [e for e in deployment.events() if e.id in ids and any(a.id >= 30 for a in e.articles)]
    assert joined
    assert ids < {event.id for event in deployment.events()}
