"""Asks the detector whether texts tell of an incident."""

import math
from collections.abc import Iterable, Sequence

from tocsin.schemas.readings import Reading
from tocsin.stages.protocols import Models

# Low, because what fits no type yet looks only somewhat like an incident.
LEAST_INCIDENT = 0.3
WORTH_READING = 0.05  # the chance of an incident in an opening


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
