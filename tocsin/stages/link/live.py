"""The events that a new report may still join, held in memory for a quick first search."""

from collections import OrderedDict
from collections.abc import Iterable, Iterator
from datetime import date

from tocsin.schemas.ledger import Signature
from tocsin.schemas.report import Embedding
from tocsin.schemas.vector import unpack
from tocsin.stages.link.calendar import Calendar
from tocsin.stages.link.memo import Memo
from tocsin.stages.link.search import SearchTable

MAX_LIVE_EVENTS = 100_000


class LiveEvents:
    """Bounded by count: the event whose last new report is oldest in the log expires first."""

    def __init__(self, signatures: Iterable[Signature], capacity: int = MAX_LIVE_EVENTS) -> None:
        self.calendar = Calendar()
        self.memo = Memo()
        self._capacity = capacity
        self._by_touch: OrderedDict[str, Signature] = OrderedDict()
        self._tables: dict[str, SearchTable] = {}
        for signature in sorted(signatures, key=lambda signature: signature.touched):
            self.put(signature)

    def __iter__(self) -> Iterator[Signature]:
        return iter(self._by_touch.values())

    def get(self, event_id: str) -> Signature | None:
        return self._by_touch.get(event_id)

    def put(self, signature: Signature) -> None:
        if old := self.get(signature.id):
            self._tables[old.embedding.encoder].remove(old.id)
            self.calendar.remove(old)
            if old.touched != signature.touched:
                del self._by_touch[old.id]
        self._by_touch[signature.id] = signature
        self.calendar.add(signature)
        embedding = signature.embedding
        if embedding.encoder not in self._tables:
            self._tables[embedding.encoder] = SearchTable(len(unpack(embedding.story)))
        self._tables[embedding.encoder].add(signature)

    def remove(self, event_id: str) -> None:
        signature = self._by_touch.pop(event_id)
        self._tables[signature.embedding.encoder].remove(event_id)
        self.calendar.remove(signature)
        self.memo.forget(event_id)

    def overflow(self) -> list[str]:
        """The events that are due to expire."""
        excess = range(len(self._by_touch) - self._capacity)
        return [event_id for _, event_id in zip(excess, self._by_touch, strict=False)]

    def candidates(self, embedding: Embedding, country: str | None, day: date | None) -> list[str]:
        """The few events most worth comparing in full. An unknown day or country rules out none."""
        table = self._tables.get(embedding.encoder)
        return table.nearest(embedding, country, day) if table else []
