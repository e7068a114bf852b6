import json

import pytest
from standardwebhooks.webhooks import Webhook

from tests.alerts.builders import alert
from tocsin.schemas.alert import Delivery
from tocsin.schemas.rules import Receivers


def test_the_printed_key_verifies_a_test_message(tocsin, inbox):
    key = tocsin("receivers", "add", "desk", "-", stdin=inbox.url + "\n").stdout.strip()
    assert tocsin("receivers", "test", "desk").exit_code == 0
    headers, body = inbox.take()
    assert Webhook(key).verify(body, headers)["kind"] == "test"


def test_a_failed_test_says_why(tocsin, inbox):
    tocsin("receivers", "add", "desk", inbox.url)
    inbox.status = 401
    result = tocsin("receivers", "test", "desk")
    assert result.exit_code == 1
    assert "did not reach desk: the receiver answered HTTP 401" in result.stderr


def test_a_password_that_no_header_can_hold_is_explained(tocsin, inbox):
    tocsin("receivers", "add", "desk", f"http://me:s3cret€@{inbox.address}/")
    result = tocsin("receivers", "test", "desk")
    assert "cannot be encoded" in result.stderr
    assert "s3cret" not in result.output


@pytest.mark.parametrize("form", ["table", "jsonl"])
def test_a_listing_holds_no_secret(tocsin, store, form):
    key = tocsin("receivers", "add", "desk", "https://s3cret:s3cret@a.example/s3cret?s3cret").stdout
    tocsin("receivers", "add", "chat", "slack://Ts3cret/Bs3cret/s3cret")
    shown = tocsin("receivers", "list", "--format", form).output
    assert len(shown.splitlines()) == 2
    for text in (shown, repr(store.document(Receivers))):
        assert "s3cret" not in text
        assert key.strip() not in text


@pytest.mark.parametrize(
    "words",
    [
        ("add", "desk", "s3cret"),
        ("add", "desk", "nosuch://s3cret"),
        ("add", "desk", "https:///s3cret"),
        ("add", "desk", "https://a.example:s3cret/"),
        ("add", "desk", "https://a.example/\ns3cret"),
        ("add", "https://a.example/s3cret", "desk"),
        ("test", "https://a.example/s3cret"),
        ("remove", "desk"),
        ("retry", "desk"),
    ],
)
def test_a_slip_is_refused_without_quoting_a_url(tocsin, store, words):
    result = tocsin("receivers", *words)
    assert result.exit_code == 1
    assert "s3cret" not in result.output
    assert store.document(Receivers).receivers == ()


def test_a_name_is_not_taken_twice(tocsin, inbox):
    tocsin("receivers", "add", "desk", inbox.url)
    result = tocsin("receivers", "add", "desk", inbox.url)
    assert "already a receiver" in result.stderr
    assert result.stdout == ""


def test_what_failed_is_shown_and_retried(tocsin, store, inbox):
    tocsin("receivers", "add", "desk", inbox.url)
    store.save_delivery(Delivery(alert=alert(), receiver="desk", state="failed", error="HTTP 500"))
    assert "HTTP 500" in tocsin("receivers", "failed").stdout
    assert json.loads(tocsin("receivers", "list", "--format", "jsonl").stdout)["failed"] == 1
    assert json.loads(tocsin("receivers", "failed", "--format", "jsonl").stdout) == {
        "alert": alert().id,
        "title": alert().title,
        "receiver": "desk",
        "state": "failed",
        "attempts": 0,
        "due": None,
        "error": "HTTP 500",
    }
    inbox.status = 502
    assert tocsin("receivers", "retry").exit_code == 1
    assert "HTTP 502" in tocsin("receivers", "failed").stdout
    inbox.status = 200
    assert tocsin("receivers", "retry", "desk").exit_code == 0
    assert tocsin("receivers", "failed").stdout == ""


def test_a_receiver_outlives_the_rules_that_name_it(tocsin, store, inbox):
    tocsin("receivers", "add", "desk", inbox.url)
    tocsin("rules", "add", "all", "--to", "desk")
    store.save_delivery(Delivery(alert=alert(), receiver="desk", state="failed"))
    assert "first remove the rules" in tocsin("receivers", "remove", "desk").stderr
    tocsin("rules", "remove", "all")
    assert "never got: 1" in tocsin("receivers", "remove", "desk").stderr
    assert store.deliveries() == []
