"""The store of the embedded runner: everything in one SQLite file."""

import json
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from datetime import date
from pathlib import Path
from typing import Any

from tocsin.schemas.alert import Alert, Delivery
from tocsin.schemas.article import Rejection
from tocsin.schemas.base import digest
from tocsin.schemas.event import Event, EventFilter, Overview
from tocsin.schemas.ledger import Change, Dossier, Signature
from tocsin.schemas.report import Report
from tocsin.stages.protocols import D
from tocsin.stores.protocols import StaleCursorError
from tocsin.stores.records import read_record
from tocsin.stores.sqlite_events import EventTable
from tocsin.stores.sqlite_file import AMONG, SqliteFile

_CACHED_VECTORS = 200_000


class SqliteStore:
    def __init__(self, path: Path) -> None:
        self._file = SqliteFile(path)
        self._events = EventTable(self._file)

    def transaction(self) -> AbstractContextManager[None]:
        return self._file.transaction()

    def close(self) -> None:
        self._file.close()

    def cursor(self) -> int:
        return int(self._file.query("SELECT position FROM cursor")[0][0])

    def live(self) -> list[Signature]:
        rows = self._file.query("SELECT signature FROM live")
        return [read_record(Signature, row) for (row,) in rows]

    def dossiers(self, event_ids: Collection[str]) -> dict[str, Dossier]:
        rows = self._look_up("SELECT id, dossier FROM events WHERE id", event_ids)
        return {event_id: read_record(Dossier, row) for event_id, row in rows}

    def homes(self, report_ids: Collection[str]) -> dict[str, str]:
        return dict(self._look_up("SELECT id, event FROM reports WHERE id", report_ids))

    def claimed(self, alert_ids: Collection[str]) -> set[str]:
        return {found for (found,) in self._look_up("SELECT id FROM alerts WHERE id", alert_ids)}

    def commit(self, change: Change) -> None:
        write = self._file.write
        with self.transaction():
            if self.cursor() != change.after:
                raise StaleCursorError
            write("UPDATE cursor SET position = ?", [(change.cursor,)])
            for dossier in change.dossiers:
                self._save(dossier)
            for event_id, signature in change.live.items():
                if signature:
                    row = (event_id, signature.model_dump_json())
                    write("REPLACE INTO live VALUES (?, ?)", [row])
                else:
                    write("DELETE FROM live WHERE id = ?", [(event_id,)])
            alerts = [(a.id, a.date.isoformat(), a.model_dump_json()) for a in change.alerts]
            write("INSERT INTO alerts VALUES (?, ?, ?)", alerts)
            for delivery in change.deliveries:
                self.save_delivery(delivery)

    def document(self, form: type[D]) -> D:
        rows = self._file.query("SELECT document FROM documents WHERE key = ?", form.key)
        return read_record(form, rows[0][0]) if rows else form()

    def edit(self, form: type[D], revise: Callable[[D], D]) -> D:
        with self.transaction():
            revised = revise(self.document(form))
            row = (form.key, revised.model_dump_json())
            self._file.write("REPLACE INTO documents VALUES (?, ?)", [row])
        return revised

    def events(
        self,
        wanted: EventFilter,
        *,
        newest_first: bool = False,
        after: tuple[date, str] | None = None,
    ) -> Iterator[Event]:
        return self._events.listed(wanted, newest_first, after)

    def changes(self, since: int) -> Iterator[Event]:
        return self._events.changes(since)

    def overview(self, wanted: EventFilter) -> Overview:
        return self._events.overview(wanted)

    def stale_reports(self, registry: int, encoder: str | None = None) -> Iterator[Report]:
        sql = "SELECT DISTINCT event FROM reports WHERE registry < ? OR encoder != ? ORDER BY event"
        for event_ids in self._file.query(sql, registry, encoder):
            for dossier in self.dossiers(event_ids).values():
                yield from (r for r in dossier.reports if r.is_stale(registry, encoder))

    def alerts(self) -> Iterator[Alert]:
        for (row,) in self._file.stream("SELECT alert FROM alerts ORDER BY date, id"):
            yield read_record(Alert, row)

    def deliveries(self) -> list[Delivery]:
        rows = self._file.query("SELECT delivery FROM deliveries")
        deliveries = [read_record(Delivery, row) for (row,) in rows]
        return sorted(deliveries, key=lambda delivery: (delivery.alert.raised, delivery.id))

    def save_delivery(self, delivery: Delivery) -> None:
        if delivery.state == "delivered":
            self._file.write("DELETE FROM deliveries WHERE id = ?", [(delivery.id,)])
        else:
            row = (delivery.id, delivery.model_dump_json())
            self._file.write("REPLACE INTO deliveries VALUES (?, ?)", [row])

    def get_vectors(self, keys: Collection[str]) -> dict[str, bytes]:
        return dict(self._look_up("SELECT key, vector FROM embeddings WHERE key", keys))

    def put_vectors(self, vectors: Mapping[str, bytes]) -> None:
        with self.transaction():
            self._file.write("REPLACE INTO embeddings VALUES (?, ?)", vectors.items())
            self._file.write(
                "DELETE FROM embeddings WHERE rowid <= (SELECT max(rowid) FROM embeddings) - ?",
                [(_CACHED_VECTORS,)],
            )

    def analysed(self, revisions: Collection[str]) -> set[str]:
        rows = self._look_up("SELECT revision FROM analysed WHERE revision", revisions)
        return {revision for (revision,) in rows}

    def mark_analysed(self, revisions: Iterable[str]) -> None:
        self._file.write("REPLACE INTO analysed VALUES (?)", [(each,) for each in revisions])

    def reject(self, rejection: Rejection) -> None:
        position, reason, raw = rejection.position, rejection.reason, rejection.raw
        row = (digest(position, raw.hex()), position, reason, raw)
        self._file.write("INSERT OR IGNORE INTO rejections VALUES (?, ?, ?, ?)", [row])

    def rejections(self) -> Iterator[Rejection]:
        sql = "SELECT position, reason, raw FROM rejections ORDER BY rowid"
        for position, reason, raw in self._file.stream(sql):
            yield Rejection(position=position, reason=reason, raw=raw)

    def _look_up(self, select: str, keys: Collection[str]) -> list[Any]:
        return self._file.query(f"{select} {AMONG}", json.dumps(list(keys)))

    def _save(self, dossier: Dossier) -> None:
        event = dossier.event
        self._events.save(dossier)
        self._file.write(
            "REPLACE INTO reports VALUES (?, ?, ?, ?)",
            [(r.id, event.id, r.typing.registry, r.embedding.encoder) for r in dossier.reports],
        )
