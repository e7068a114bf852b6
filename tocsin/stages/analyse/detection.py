"""Finds the sentences of each article that may tell of an incident."""

import math
from collections.abc import Iterable, Sequence

from tocsin.schemas.readings import Reading
from tocsin.stages.analyse.draft import Draft
from tocsin.stages.protocols import Models

# Low, because what fits no type yet looks only somewhat like an incident.
LEAST_INCIDENT = 0.3
_UNGATED = 10  # the first sentences of an article that opens with an incident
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
        openings = self.read(draft.summary(draft.opening) for draft in drafts)
        chosen: list[tuple[Draft, int]] = []
        for draft, opening, forced in zip(drafts, openings, wanted, strict=True):
            draft.leads_with_incident = forced or opening.incident >= LEAST_INCIDENT
            indices = self._worth_reading(draft)
            chosen += [(draft, index) for index in indices[:_MOST_SENTENCES]]
        readings = self.read(draft.texts[index] for draft, index in chosen)
        for (draft, index), reading in zip(chosen, readings, strict=True):
            draft.readings[index] = reading

    def _worth_reading(self, draft: Draft) -> list[int]:
        """Later in an article, only a sentence with a recent day can start a report."""
        first = _UNGATED if draft.leads_with_incident else 0
        return [
            index
            for index, passed in enumerate(self._models.passes_gate(draft.texts))
            if index < first or (passed and (index == 0 or draft.is_recent(index)))
        ]
