"""Finds the sentences of each article that may tell of an incident."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from tocsin.schemas.readings import Reading
from tocsin.stages.analyse.draft import Draft
from tocsin.stages.protocols import Models

# Low, because what fits no type yet looks only somewhat like an incident.
LEAST_INCIDENT = 0.3
_EARLY = 10  # the first sentences of an article that opens with an incident
_MOST_SENTENCES = 60  # read by the detector in one article; the gate reads them all


def pooled(chances: Sequence[float]) -> float:
    """The chance that any window has a mention. The more there are, the likelier a false one."""
    best = max(chances, default=0)
    return best and best / (best + math.sqrt(len(chances)) * (1 - best))


class Detector:
    """Reads each distinct text of one batch once."""

    def __init__(self, models: Models) -> None:
        self._models = models
        self._readings: dict[str, Reading] = {}

    def read(self, texts: Iterable[str]) -> list[Reading]:
        texts = list(texts)
        unread = [text for text in dict.fromkeys(texts) if text not in self._readings]
        self._readings.update(zip(unread, self._models.read(unread), strict=True))
        return [self._readings[text] for text in texts]

    def scan(self, drafts: Sequence[Draft], wanted: Sequence[bool]) -> None:
        """Fill in each draft's readings. A `wanted` opening counts whatever the detector says."""
        promising = list(filter(self._may_lead, drafts))
        openings = self.read(draft.summary(draft.opening) for draft in promising)
        chances = {draft: each.incident for draft, each in zip(promising, openings, strict=True)}
        chosen: list[tuple[Draft, int]] = []
        for draft, forced in zip(drafts, wanted, strict=True):
            draft.leads_with_incident = forced or chances.get(draft, 0) >= LEAST_INCIDENT
            chosen += [(draft, i) for i in islice(self._worth_reading(draft), _MOST_SENTENCES)]
        readings = self.read(draft.texts[index] for draft, index in chosen)
        for (draft, index), reading in zip(chosen, readings, strict=True):
            draft.readings[index] = reading

    def _may_lead(self, draft: Draft) -> bool:
        """The headline is tried alone too, since a long lead can drown it."""
        [passed] = self._models.passes_gate([draft.summary(draft.opening)], wide=True)
        return passed or self._models.passes_gate(draft.texts[:1])[0]

    def _worth_reading(self, draft: Draft) -> Iterator[int]:
        """Later in an article, only a sentence with a recent day can start a report.

        If the article opens with something else, that sentence must give a place as well.
        """
        early = _EARLY if draft.leads_with_incident else 0
        for index, passed in enumerate(self._models.passes_gate(draft.texts[:early], wide=True)):
            if passed or index in draft.opening:
                yield index
        for index, passed in enumerate(self._models.passes_gate(draft.texts[early:]), early):
            is_news = passed and (index == 0 or draft.is_recent(index))
            if is_news and (draft.leads_with_incident or draft.scene(index)):
                yield index
