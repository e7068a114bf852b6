"""Faults known from other monitors, from the articles' text to the alerts."""

import datetime as dt

from tests import fakes
from tests.alerts.builders import set_receivers, set_rules
from tests.link.builders import NOW, days, report
from tocsin.schemas.rules import EventRule, SurgeRule
from tocsin.stages.alerts.reading import current_alerts
from tocsin.stages.analyse.analyser import Analyser
from tocsin.streams.embedded import EmbeddedRunner

TOWNS = """
    Nairobi Mombasa Kisumu Nakuru Eldoret Thika Malindi Kitale Garissa Kakamega
    Machakos Meru Nyeri Kericho Embu Naivasha Lamu Isiolo Kilifi Bungoma
""".split()
PEOPLE = """
    Nurses Farmers Dockers Weavers Tailors Miners Porters Hawkers Herders Boatmen
    Cobblers Welders Midwives Butchers Masons Janitors Couriers Plumbers Rangers Brewers
""".split()


def test_an_edited_article_raises_no_second_alert(pipeline, store):
    set_rules(store, EventRule(name="all"))
    text = "Police fired tear gas at teachers marching in Nakuru on Tuesday."
    url = "https://news.example/nakuru"
    pipeline.feed(*fakes.reports(fakes.article(text.replace("teachers", "techers"), url=url)))
    pipeline.feed(*fakes.reports(fakes.article(text, url=f"{url}?utm_source=x")))
    [alert] = current_alerts(store)
    assert len(alert.articles) == 1


def test_ten_articles_and_a_restart_raise_one_alert_with_its_sources(pipeline, store):
    set_rules(store, EventRule(name="sudan", countries=("SD",), min_killed=5))
    set_receivers(store, "desk")
    for number, who in enumerate(["residents", "medics", "police", "officials", "locals"] * 2):
        text = f"Gunmen killed 8 people at a market in Omdurman, Sudan, on Tuesday, {who} said."
        pipeline.feed(*fakes.reports(fakes.article(text, url=f"https://{number}.example/raid")))
        if number == 4:
            pipeline.restart()
    [alert] = current_alerts(store)
    assert len(alert.articles) == 10
    assert len(store.deliveries()) == 1


def test_forty_undated_articles_make_no_surge(pipeline, store):
    set_rules(store, SurgeRule(name="unrest", countries=("KE",)))
    pipeline.feed(*(report(f"calm{day}", published=NOW - days(day)) for day in range(30)))
    texts = [
        f"{who} protested in {town} {when}."
        for towns, when in [(TOWNS, "today"), (TOWNS[::-1], "on Tuesday")]
        for who, town in zip(PEOPLE, towns, strict=True)
    ]
    change = pipeline.feed(*fakes.reports(*(fakes.article(t, published=None) for t in texts)))
    assert len(change.dossiers) >= 10
    assert all(dossier.event.date_inferred for dossier in change.dossiers)
    assert change.alerts == []
    # The same news with its dates is a surge.
    assert len(pipeline.feed(*fakes.reports(*texts)).alerts) == 1


def test_repeated_polls_raise_no_repeated_alerts(store):
    set_rules(store, EventRule(name="all"))
    feed = [
        fakes.article(
            "Teachers marched in Nakuru today.",
            url="https://news.example/1",
            published=dt.datetime(2026, 2, 27, 12, 38, tzinfo=dt.UTC),
        ),
        fakes.article("Jets bombed Omdurman.", url="https://news.example/2", published=None),
    ]
    polls = []
    for _ in range(3):
        runner = EmbeddedRunner(store, Analyser(fakes.FakeModels(), store))
        runner.run(feed, keep_all=False, progress=lambda _: None)
        polls.append(list(current_alerts(store)))
    assert len(polls[0]) == 2
    assert polls[0] == polls[1] == polls[2]
