"""The events that a new report may still join, held in memory for a quick first search."""

from collections import OrderedDict
from collections.abc import Iterable
from datetime import date

from tocsin.schemas.ledger import Signature
from tocsin.schemas.report import Embedding
from tocsin.schemas.vector import unpack
from tocsin.stages.link.calendar import Calendar
from tocsin.stages.link.kinds import KindIndex
from tocsin.stages.link.memo import Memo
from tocsin.stages.link.search import StoryIndex

MAX_LIVE_EVENTS = 100_000


class LiveEvents:
    """Bounded by count: the event whose last new report is oldest in the log expires first."""

    def __init__(self, signatures: Iterable[Signature], capacity: int = MAX_LIVE_EVENTS) -> None:
        self.calendar = Calendar()
        self.kinds: dict[str, KindIndex] = {}  # by encoder
        self.memo = Memo()
        self._capacity = capacity
        self._by_touch: OrderedDict[str, Signature] = OrderedDict()
        self._stories: dict[str, StoryIndex] = {}
        for signature in sorted(signatures, key=lambda signature: signature.touched):
            self.put(signature)

    def get(self, event_id: str) -> Signature | None:
        return self._by_touch.get(event_id)

    def put(self, signature: Signature) -> None:
        if old := self.get(signature.id):
            for index in self._indices(old.embedding):
                index.remove(old)
            if old.touched != signature.touched:
                del self._by_touch[old.id]
        self._by_touch[signature.id] = signature
        for index in self._indices(signature.embedding):
            index.add(signature)

    def remove(self, event_id: str) -> None:
        signature = self._by_touch.pop(event_id)
        for index in self._indices(signature.embedding):
            index.remove(signature)
        self.memo.forget(event_id)

    def overflow(self) -> list[str]:
        """The events that are due to expire."""
        excess = range(len(self._by_touch) - self._capacity)
        return [event_id for _, event_id in zip(excess, self._by_touch, strict=False)]

    def candidates(self, embedding: Embedding, country: str | None, day: date | None) -> list[str]:
        """The few events most worth comparing in full. An unknown day or country rules out none."""
        stories = self._stories.get(embedding.encoder)
        return stories.nearest(unpack(embedding.story), country, day) if stories else []

    def _indices(self, embedding: Embedding) -> tuple[Calendar, StoryIndex, KindIndex]:
        encoder = embedding.encoder
        if encoder not in self._stories:
            self._stories[encoder] = StoryIndex(len(unpack(embedding.story)))
            self.kinds[encoder] = KindIndex(encoder, len(unpack(embedding.kind)))
        return self.calendar, self._stories[encoder], self.kinds[encoder]
