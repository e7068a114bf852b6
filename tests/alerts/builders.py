from tests.link.builders import NOW, TODAY, report
from tocsin.schemas.alert import Alert
from tocsin.schemas.rules import Receiver, Receivers, Rules


def set_rules(store, *rules):
    store.edit(Rules, lambda _: Rules(rules=rules))


def set_receivers(store, *names):
    """Receivers for tests that start no courier."""
    made = tuple(Receiver(name=name, kind="webhook", url="") for name in names)
    store.edit(Receivers, lambda _: Receivers(receivers=made))


def alert(alert_id="a1", **fields):
    usual = {
        "id": alert_id,
        "kind": "event",
        "rule": "sudan",
        "title": "Attack in Omdurman, Sudan, on 2026-03-04: 8 killed",
        "reason": "Rule sudan: 8 killed (at least 5).",
        "type": "attack",
        "country": "SD",
        "place": "Omdurman",
        "date": TODAY,
        "raised": NOW,
        "events": ["e1"],
        "articles": [report("raid").article],
    }
    return Alert(**usual | fields)
