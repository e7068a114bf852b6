"""What the linker remembers from batch to batch, to read less. It never changes an outcome."""

from collections import OrderedDict

from tocsin.schemas.ledger import Dossier
from tocsin.stages.link.outline import Outline
from tocsin.stages.link.profile import Profile

_MOST_REPORTS = 5000


class Memo:
    """The outlines of live events, and the whole of those that changed last."""

    def __init__(self) -> None:
        self.outlines: dict[str, Outline] = {}
        self.latest: OrderedDict[str, tuple[Dossier, Profile]] = OrderedDict()
        self._reports = 0

    def keep(self, dossier: Dossier, profile: Profile) -> None:
        self.forget(dossier.event.id)
        self.outlines[dossier.event.id] = Outline(profile)
        self.latest[dossier.event.id] = dossier, profile
        self._reports += len(dossier.reports)
        while self._reports > _MOST_REPORTS:
            _, (oldest, _) = self.latest.popitem(last=False)
            self._reports -= len(oldest.reports)

    def forget(self, event_id: str) -> None:
        self.outlines.pop(event_id, None)
        if held := self.latest.pop(event_id, None):
            self._reports -= len(held[0].reports)
