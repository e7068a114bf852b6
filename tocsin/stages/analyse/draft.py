"""An article on its way through analysis."""

import datetime as dt
from collections.abc import Sequence
from functools import cached_property

from tocsin.facts.dates import Day, choose_day, read_day
from tocsin.facts.places import ArticlePlaces, Place
from tocsin.schemas.article import Arrival
from tocsin.schemas.readings import Reading
from tocsin.schemas.report import Scene, credible
from tocsin.stages.analyse.captions import is_caption
from tocsin.stages.analyse.sentences import join, opening_size, split

RECENT_DAYS = 7
_STALE_DAYS = 30
_LIKELY = 0.5  # the detector's chance of an incident
_ROUND_UP_SHARE = 0.5  # of its sentences


class Draft:
    def __init__(self, arrival: Arrival) -> None:
        self.arrival = arrival
        self.article = arrival.article
        self.sentences = split(self.article)
        self.texts = [sentence.text for sentence in self.sentences]
        self.opening = range(opening_size(self.texts))
        published = credible(self.article.published, arrival.seen)
        self.published = published.date() if published else None
        self._ages: dict[int, int | None] = {}
        # Filled in by detection.
        self.leads_with_incident = False
        self.readings: dict[int, Reading] = {}
        # Filled in by grouping.
        self.groups: list[list[int]] = []

    @property
    def name(self) -> str | int:
        return self.article.key if self.article.id is None else self.article.id

    @cached_property
    def _places(self) -> ArticlePlaces:
        return ArticlePlaces(self.texts)

    def texts_at(self, indices: Sequence[int]) -> list[str]:
        return [self.texts[index] for index in indices]

    def summary(self, indices: Sequence[int]) -> str:
        """As much of these sentences as the models read at once."""
        texts = self.texts_at(indices)
        return join(texts[: opening_size(texts)])

    def windows(self) -> list[str]:
        """The whole article, in pieces of the size of a summary."""
        windows, rest = [], self.texts
        while rest:
            size = opening_size(rest)
            windows.append(join(rest[:size]))
            rest = rest[size:]
        return windows

    def tells_incident(self, index: int) -> bool:
        return index in self.readings and self.readings[index].incident >= _LIKELY

    def is_caption(self, index: int) -> bool:
        return is_caption(*self.texts[index : index + 2])

    def is_about(self, indices: Sequence[int]) -> bool:
        """Whether the article opens with these sentences' incident, and tells of no other."""
        return self._opens_with(indices) and len(self.groups) == 1

    def is_aside(self, indices: Sequence[int]) -> bool:
        """Whether the article neither opens with these sentences nor is a round-up of incidents."""
        is_round_up = sum(map(len, self.groups)) >= _ROUND_UP_SHARE * len(self.texts)
        return not self._opens_with(indices) and not is_round_up

    def _opens_with(self, indices: Sequence[int]) -> bool:
        return self.leads_with_incident and indices[0] in self.opening

    def scene(self, index: int) -> Scene | None:
        place = self._places.scene(index)
        return _scene(place) if place else None

    def locate(self, indices: Sequence[int]) -> tuple[Scene, int] | None:
        """The place that these sentences tell of, and which of them, or of the rest, says so."""
        found = self._places.locate(indices)
        return (_scene(found[0]), found[1]) if found else None

    def age(self, index: int) -> int | None:
        """How many days before publication this sentence says that something happened."""
        if index not in self._ages:
            today = self.published or self.arrival.seen.date()
            day = read_day(self.texts[index], today)
            self._ages[index] = (today - day.date).days if day else None
        return self._ages[index]

    def is_recent(self, index: int) -> bool:
        age = self.age(index)
        return age is not None and age <= RECENT_DAYS

    def day(self, indices: Sequence[int]) -> tuple[Day, int] | None:
        """The day that these sentences tell of, and the position among them that says so."""
        texts = self.texts_at(indices)
        if self.published:
            return choose_day(texts, self.published)
        # With no day of publication, only a date that is the same from any day can be trusted.
        seen = self.arrival.seen.date()
        found = choose_day(texts, seen)
        return found if found == choose_day(texts, seen + dt.timedelta(days=400)) else None

    def is_stale(self, indices: Sequence[int]) -> bool:
        found = self.day(indices)
        return bool(
            self.published and found and (self.published - found[0].date).days > _STALE_DAYS
        )


def _scene(place: Place) -> Scene:
    return Scene.model_validate(place, from_attributes=True)
