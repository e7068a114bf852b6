"""One try at one message. It raises DeliveryError unless the receiver takes it."""

import secrets

from tocsin.delivery import services, webhook
from tocsin.delivery.message import as_text
from tocsin.schemas.alert import Alert
from tocsin.schemas.rules import Receiver


def send(receiver: Receiver, alert: Alert) -> None:
    if receiver.kind == "webhook":
        webhook.post(receiver, alert.id, alert.model_dump(mode="json"))
    else:
        services.notify(receiver, *as_text(alert))


def send_test(receiver: Receiver) -> None:
    title = "A test from Tocsin"
    if receiver.kind == "webhook":
        message_id = f"test-{secrets.token_hex(8)}"
        payload = {"format": 1, "id": message_id, "kind": "test", "title": title}
        webhook.post(receiver, message_id, payload)
    else:
        services.notify(receiver, title, f"Alerts for {receiver.name} will arrive here.")
