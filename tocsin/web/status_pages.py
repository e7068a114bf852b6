"""The alerts, and the health of the feeds."""

import heapq
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Query, Response

from tocsin.schemas.alert import Alert
from tocsin.schemas.feeds import Feeds
from tocsin.schemas.ledger import Dossier
from tocsin.stages.alerts.reading import current_alerts
from tocsin.stores.protocols import Store
from tocsin.web.changes import latest_version
from tocsin.web.desk import TheDesk
from tocsin.web.rendering import render

router = APIRouter(include_in_schema=False)

_LISTED = 50


@dataclass
class _Chosen:
    """A store with only some of its alerts, so that only their events are looked up."""

    store: Store
    chosen: list[Alert]

    def alerts(self) -> Iterator[Alert]:
        return iter(self.chosen)

    def dossiers(self, event_ids: Collection[str]) -> dict[str, Dossier]:
        return self.store.dossiers(event_ids)


@router.get("/alerts")
def alerts(desk: TheDesk, page: Annotated[int, Query(ge=1, le=10**6)] = 1) -> Response:
    version, end = latest_version(desk.store), page * _LISTED
    newest = heapq.nlargest(end + 1, desk.store.alerts(), lambda a: (a.raised, a.date, a.id))
    shown = list(current_alerts(_Chosen(desk.store, newest[end - _LISTED : end])))
    return render(
        "alerts.html",
        version=version,
        alerts=shown,
        examples=desk.examples([alert for alert in shown if alert.kind != "event"]),
        undelivered=desk.store.deliveries(),
        next_page=page + 1 if len(newest) > end else None,
    )


@router.get("/feeds")
def feeds(desk: TheDesk) -> Response:
    version = latest_version(desk.store)
    return render("feeds.html", version=version, feeds=desk.store.document(Feeds).listed())
