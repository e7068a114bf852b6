"""Faults known from other monitors, from the command line to the events."""

import json
from pathlib import Path

import pytest

from tests.cli.conftest import events, fake_models, tocsin  # noqa: F401
from tests.sources.builders import CONSENT, MARCH, item, rss, times
from tests.sources.site import Reply, never_answer
from tocsin.schemas.article import Article

# ruff: noqa: F811 (the imported fixtures are used as arguments)

JETS = "Jets bombed a depot near Omdurman overnight."


def lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_an_edited_item_is_one_article_and_one_alert(tocsin, events, site):
    link = "https://rift.example/march"
    first = item(MARCH.replace("teachers", "techers"), link=link)
    url = site.serve("/rss", [rss(first), rss(item(MARCH, link=f"{link}?utm_source=x"))])
    tocsin("rules", "add", "all")
    tocsin("run", url)
    assert "1 articles read" in tocsin("run", url).stderr
    assert [len(event["articles"]) for event in events()] == [1]
    assert len(lines(tocsin("alerts", "--format", "jsonl"))) == 1


@pytest.mark.parametrize(
    ("url", "same"),
    [
        ("http://www.Rift.example/são-paulo/?id=7#comments", True),
        ("https://m.rift.example:443/s%C3%A3o-paulo/amp?fbclid=x&id=7", True),
        ("https://rift.example/são-paulo?id=7&ref=rss&amp=1&at_medium=RSS", True),
        ("https://rift.example/são-paulo?id=8", False),
        ("https://rift.example/são-paulo?id=7&ref=1042", False),
        ("https://rift.example/são-paulo?id=7#/other", False),
        ("https://wire.example/são-paulo?id=7", False),
    ],
)
def test_links_to_one_page_name_one_article(url, same):
    original = Article(url="https://rift.example/são-paulo?id=7", text="A")
    assert (Article(url=url, text="B").key == original.key) == same


def test_a_feed_is_read_to_its_end(tocsin, events, site):
    items = [f"Council meets for the {number}th time" for number in range(30)]
    items[0], items[26] = "Brewer strikes deal as price war ends", JETS
    assert "30 articles read" in tocsin("run", site.serve("/rss", rss(*items))).stderr
    assert [event["place"] for event in events()] == ["Omdurman"]


@pytest.mark.parametrize("flags", [[], ["--reread"]])
def test_an_unreadable_date_does_not_become_now(tocsin, events, site, flags):
    dated = item("Teachers marched in Nakuru today.", pubDate="Friday, February 27, 2026 - 12:38")
    url = site.serve("/rss", rss(dated, item(JETS, pubDate="n/a")))
    tocsin("rules", "add", "all")
    polls = []
    for _ in range(3):
        tocsin("run", url, *flags)
        polls.append((events(), lines(tocsin("alerts", "--format", "jsonl"))))
    assert polls[0] == polls[1] == polls[2]
    by_place = {event["place"]: event for event in events()}
    assert (by_place["Nakuru"]["date"], by_place["Nakuru"]["date_inferred"]) == (
        "2026-02-27",
        False,
    )
    assert by_place["Omdurman"]["date_inferred"]
    assert len(polls[0][1]) == 2


@pytest.mark.parametrize(
    ("written", "time"),
    [
        ("Tue, 03 Mar 2026 01:00:00 EAT", "2026-03-03T01:00:00+03:00"),
        ("Tue, 03 Mar 2026 01:00:00 IST", "2026-03-03T01:00:00+05:30"),
        ("mar, 07 abr 2026 23:00:00 -0500", "2026-04-07T23:00:00-05:00"),
        ("03/04/2026", None),
        ("Thu, 01 Jan 1970 00:00:00 +0000", None),
        ("2 hours ago", None),
    ],
)
def test_a_feeds_date_is_read_as_written_or_not_at_all(read, written, time):
    assert times(read("a.xml", rss(item("A march", pubDate=written)))) == [time]


def test_today_is_the_publishers_day(tocsin, events):
    march = item("Teachers marched in Nakuru today.", pubDate="Tue, 03 Mar 2026 01:00:00 EAT")
    tocsin("run", "-", stdin=rss(march))
    assert [event["date"] for event in events()] == ["2026-03-03"]


def test_wrong_dates_in_a_table_do_not_empty_the_window(tocsin, events):
    rows = [
        f"{MARCH},2026-03-04",
        f"{JETS},2099-01-01",
        "A bomb hit Kabul.,",
        f"{MARCH},2026-03-04",
    ]
    Path("a.csv").write_text("id,title,date\n" + "\n".join(f"{n},{r}" for n, r in enumerate(rows)))
    tocsin("run", "a.csv")
    assert [len(event["articles"]) for event in events() if event["place"] == "Nakuru"] == [2]


def test_a_silent_feed_times_out_and_shows_as_failing(tocsin, events, site):
    silent, good = site.serve("/silent", never_answer), site.serve("/rss", rss(JETS))
    assert "timed out" in tocsin("run", silent, good, "--timeout", "1.5").stderr
    assert len(events()) == 1
    health = [(feed["url"], feed["health"]) for feed in lines(tocsin("feeds", "--format", "jsonl"))]
    assert health == [(silent, "failing"), (good, "ok")]


def test_headlines_over_a_cookie_notice_are_three_events(tocsin, events):
    headlines = ["Nurses protest in Lima", "Students march in Accra", "Farmers protest in Lyon"]
    tocsin("run", "-", stdin=rss(*(item(title, description=CONSENT) for title in headlines)))
    assert sorted(event["place"] for event in events()) == ["Accra", "Lima", "Lyon"]


def test_a_line_of_invalid_bytes_is_counted_and_kept(tocsin, events):
    bad = b'{"text": "Caf\xe9 \xff"}'
    good = [json.dumps({"text": text}).encode() for text in (MARCH, JETS)]
    Path("a.jsonl").write_bytes(b"\n".join([good[0], bad, good[1]]))
    assert "1 rejected" in tocsin("run", "a.jsonl").stderr
    assert len(events()) == 2
    [rejection] = lines(tocsin("rejections"))
    assert rejection["position"] == "a.jsonl:2"
    assert "not valid text" in rejection["reason"]
    assert tocsin("rejections", "--raw").stdout_bytes == bad + b"\n"


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r", " \n"])
def test_line_endings_change_no_event(tocsin, events, ending):
    Path("a.txt").write_bytes(ending.join(["A march", "", MARCH, "", ""]).encode())
    tocsin("run", "a.txt")
    assert [(event["place"], event["title"]) for event in events()] == [("Nakuru", "A march")]


def test_a_publisher_cannot_write_to_the_terminal(tocsin, site):
    tocsin("run", site.serve("/rss", rss("One", title="Daily\x1b[2J\nfailing")))
    shown = tocsin("feeds").stdout
    assert "Daily [2J failing" in shown
    assert "articles: 1;" in shown


def test_a_dead_feed_fails_the_run_and_can_be_forgotten(tocsin, site):
    url = site.serve("/rss?token=secret", Reply(status=410))
    assert "no feed could be read" in tocsin("run", url, status=1).stderr
    assert "410 Gone" in tocsin("feeds").stdout
    tocsin("feeds", "--forget", url)
    assert tocsin("feeds").stdout == ""
    assert "no feed has that address" in tocsin("feeds", "--forget", url, status=1).stderr


def test_the_flags_reach_the_reader(tocsin, events):
    Path("a.dat").write_bytes("qué;día\nA march in Lima today.;03/04/2026".encode("windows-1252"))
    flags = "--input-format csv --encoding windows-1252 --date-order dmy"
    columns = "--column Text=qué --column published=día"
    tocsin("run", "a.dat", *flags.split(), *columns.split())
    assert [event["date"] for event in events()] == ["2026-04-03"]
    assert "FIELD=NAME" in tocsin("run", "a.dat", "--column", "text", status=2).stderr
