import datetime as dt
import email
import json
import socketserver
import threading
from contextlib import closing
from email.policy import SMTP

import pytest
from standardwebhooks.webhooks import Webhook

from tests.deployment.harness import scratch_deployment
from tests.exports.builders import event, save
from tests.fakes import FakeModels
from tocsin import Monitor
from tocsin.read.analyser import Analyser
from tocsin.read.caching import MemoryCache
from tocsin.schemas.brief import Schedules
from tocsin.stores.sqlite import SqliteStore
from tocsin.streams.briefs import send_due

SUNDAY = dt.date(2026, 3, 1)


def at(time):
    return lambda: dt.datetime.fromisoformat(f"2026-{time}Z")


def set_sent(store, until):
    def revise(old):
        back = {k: each.model_copy(update={"sent_until": until}) for k, each in old.by_name.items()}
        return Schedules(by_name=back)

    store.edit(Schedules, revise)


def periods(inbox):
    posts = [json.loads(inbox.take()[1]) for _ in range(inbox.requests.qsize())]
    return [(each["brief"]["since"][5:], each["brief"]["until"][5:]) for each in posts]


@pytest.fixture
def schedule(tocsin, store, inbox):
    """Adds one, whose last brief was of the period that ended on SUNDAY. Returns the key."""
    save(store, event(killed=3))

    def add(*flags, url=inbox.url):
        key = tocsin("receivers", "add", "desk", url).stdout.strip()
        assert tocsin("briefs", "add", "b", "--to", "desk", *flags).exit_code == 0
        set_sent(store, SUNDAY)
        return key

    return add


def test_a_weeks_brief_goes_once_at_its_local_time_even_after_a_restart(schedule, inbox, tmp_path):
    key = schedule("--country", "Kenya", "--time-zone", "Africa/Nairobi")
    counts = []
    for time in ("03-09T03:59", "03-09T04:00", "03-09T04:00", "03-16T03:00"):
        with closing(SqliteStore(tmp_path / "tocsin.db")) as store:
            counts.append(send_due(store, at(time)))
    assert counts == [0, 1, 0, 0]
    headers, body = inbox.take()
    post = Webhook(key).verify(body, headers)
    assert (post["kind"], post["title"]) == ("brief", "Kenya: 2 to 8 March 2026")
    assert post["brief"]["killed"] == 3
    assert "<svg" in post["html"]


def test_each_missed_day_is_sent_but_no_more_than_seven(schedule, store, inbox):
    schedule("--every", "day", "--country", "Peru", "--min-killed", "9")
    send_due(store, at("03-04T08:00"))
    assert periods(inbox) == [("03-02", "03-02"), ("03-03", "03-03")]
    assert send_due(store, at("06-01T08:00")) == 7


def test_a_new_schedule_waits_for_its_day(tocsin, inbox):
    tocsin("receivers", "add", "desk", inbox.url)
    tocsin("briefs", "add", "b", "--to", "desk", "--every", "friday", "--at", "16:30")
    due = dt.datetime.fromisoformat(
        json.loads(tocsin("briefs", "list", "--format=jsonl").stdout)["due"]
    )
    assert f"{due:%a %H:%M}" == "Fri 16:30"
    assert dt.timedelta() < due - dt.datetime.now(dt.UTC) <= dt.timedelta(7)
    assert tocsin("briefs", "send").stderr == "No brief is due.\n"
    assert tocsin("briefs", "test", "b").exit_code == 0
    assert json.loads(inbox.take()[1])["id"].startswith("test-")


def test_a_refused_brief_is_tried_again_under_one_id(schedule, store, inbox, tocsin):
    schedule()
    inbox.status, inbox.headers = 429, {"retry-after": "600"}
    assert send_due(store, at("03-09T07:00")) == 0
    assert "HTTP 429" in tocsin("briefs", "list").stdout
    inbox.status = 200
    assert [send_due(store, at(time)) for time in ("03-09T07:09", "03-09T07:10")] == [0, 1]
    assert inbox.take()[0]["idempotency-key"] == inbox.take()[0]["idempotency-key"]


def test_a_second_process_leaves_it_to_the_one_that_is_sending(schedule, store, inbox):
    schedule()
    inbox.answering.clear()
    first = threading.Thread(target=send_due, args=[store, at("03-09T07:00")])
    first.start()
    inbox.take()
    assert send_due(store, at("03-09T07:01")) == 0
    inbox.answering.set()
    first.join()
    assert send_due(store, at("03-09T08:00")) == 0


def test_a_sender_that_was_killed_loses_no_brief(schedule, store, inbox, monkeypatch):
    schedule()
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr("tocsin.streams.briefs.send_brief", lambda *_: exit())
        send_due(store, at("03-09T07:00"))
    assert send_due(store, at("03-09T07:10")) == 1


class Mail(socketserver.StreamRequestHandler):
    """As much of SMTP as takes one message."""

    def handle(self):
        self.wfile.write(b"220 ready\r\n")
        for line in self.rfile:
            if line.upper().startswith(b"DATA"):
                self.wfile.write(b"354 go on\r\n")
                lines = (each.removeprefix(b".") for each in iter(self.rfile.readline, b".\r\n"))
                self.server.message = email.message_from_bytes(b"".join(lines), policy=SMTP)
            self.wfile.write(b"250 ok\r\n")


def test_an_email_has_the_key_points_and_the_file(schedule, store):
    with socketserver.TCPServer(("127.0.0.1", 0), Mail) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        port = server.server_address[1]
        schedule(url=f"mailto://127.0.0.1:{port}?from=a@desk.example&to=b@desk.example")
        assert send_due(store, at("03-09T07:00")) == 1
    assert server.message["subject"] == "All countries: 2 to 8 March 2026"
    assert "1 event and 3 deaths" in server.message.get_body(["plain"]).get_content()
    [file] = server.message.iter_attachments()
    assert file.get_filename() == "brief-2026-03-08.html"
    assert b"<svg" in file.get_payload(decode=True)


def test_a_chat_gets_the_key_points_and_a_link(schedule, store, inbox):
    schedule("--site", "https://desk.example/", url=f"json://{inbox.address}/")
    send_due(store, at("03-09T07:00"))
    post = json.loads(inbox.take()[1])
    assert "1 event and 3 deaths" in post["message"]
    assert post["message"].endswith("https://desk.example/brief?since=2026-03-02&until=2026-03-08")
    assert not post["attachments"]


def test_a_run_ends_by_sending_what_is_due(schedule, store, inbox, tmp_path, monkeypatch):
    schedule("--every", "day", "--at", "00:00")
    set_sent(store, dt.datetime.now(dt.UTC).date() - dt.timedelta(2))
    analyser = Analyser(FakeModels(), MemoryCache())
    monkeypatch.setattr("tocsin.streams.analysis.open_analyser", lambda *_: analyser)
    for _ in range(2):
        with Monitor(tmp_path / "tocsin.db") as monitor:
            monitor.run([])
    assert len(periods(inbox)) == 1


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("briefs add b --to desk", "already a brief"),
        ("briefs add c --to nobody", "no receiver"),
        ("briefs add c --to desk --time-zone ../Mars", "no time zone"),
        ("briefs add c --to desk --since 2026-03-01", "its own days"),
        ("briefs remove c", "no brief"),
        ("receivers remove desk", "first remove the briefs"),
    ],
)
def test_a_slip_is_named_and_changes_nothing(schedule, store, tocsin, words, message):
    schedule()
    before = store.document(Schedules)
    assert message in tocsin(*words.split()).stderr
    assert store.document(Schedules) == before


@pytest.mark.servers
def test_a_deployment_sends_it_once_whichever_worker_leads(inbox, tmp_path):
    with scratch_deployment(tmp_path) as deployment:
        store, yesterday = deployment.store, dt.datetime.now(dt.UTC).date() - dt.timedelta(1)
        deployment.tocsin("receivers", "add", "desk", inbox.url)
        deployment.tocsin("briefs", "add", "b", "--to", "desk", "--every", "day", "--at", "00:00")
        set_sent(store, yesterday - dt.timedelta(1))
        worker = deployment.start("link", "publish")
        deployment.wait_for(lambda: store.document(Schedules).by_name["b"].sent_until == yesterday)
        worker.stop()
        assert deployment.tocsin("briefs", "send").stderr == "No brief is due.\n"
        assert len(periods(inbox)) == 1
