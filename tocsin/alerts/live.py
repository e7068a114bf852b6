"""The live events as the alerts see them: by day, and by kind."""

from tocsin.alerts.calendar import Calendar
from tocsin.alerts.everyday import Everyday
from tocsin.alerts.kinds import KindIndex
from tocsin.schemas.event import UNCLASSIFIED
from tocsin.schemas.ledger import Signature
from tocsin.schemas.vector import unpack


class Live:
    def __init__(self, everyday: Everyday) -> None:
        self.everyday = everyday
        self.signatures: dict[str, Signature] = {}
        self.calendar = Calendar()
        self.everyday_kinds: dict[str, str] = {}  # of the unclassified events that have one
        self.kinds: dict[str, KindIndex] = {}  # by kind model

    def everyday_of(self, index: KindIndex) -> Everyday:
        return self.everyday.under(index.kind_model, index.vectors.shape[1])

    def put(self, event_id: str, signature: Signature | None) -> None:
        if old := self.signatures.pop(event_id, None):
            self.calendar.remove(old, self._series(old))
            self.everyday_kinds.pop(event_id, None)
            self.kinds[old.embedding.kind_source].remove(old)
        if signature:
            model = signature.embedding.kind_source
            if model not in self.kinds:
                self.kinds[model] = KindIndex(model, len(unpack(signature.embedding.kind)))
            self.signatures[event_id], index = signature, self.kinds[model]
            index.add(signature)
            if signature.type == UNCLASSIFIED and signature.is_incident and signature.is_news:
                kind = self.everyday_of(index).kind_of(index.vectors[index.rows[event_id]])
                self.everyday_kinds |= {event_id: kind} if kind else {}
            self.calendar.add(signature, self._series(signature))

    def _series(self, signature: Signature) -> set[str]:
        """The names under which an event is counted."""
        names = signature.type, signature.builtin_type, self.everyday_kinds.get(signature.id)
        return set(filter(None, names))
