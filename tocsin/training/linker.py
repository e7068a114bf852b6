"""Fits the linker's affinity and the events' confidence to desks."""

import random
import statistics
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

from tocsin.errors import TocsinError
from tocsin.link import confidence
from tocsin.link.cluster import Cluster
from tocsin.link.events import signature_of
from tocsin.link.live import LiveEvents
from tocsin.link.matching import evidence, is_contradicted
from tocsin.link.placing import place
from tocsin.link.profile import Profile
from tocsin.link.record import write_event
from tocsin.schemas.report import LEAST_FIT, LEAST_NEWS, Report
from tocsin.settings import Settings
from tocsin.stages.geography import APART, nearness
from tocsin.stages.scorers import Scorer, Scorers
from tocsin.training.evaluation.desk import compare, pair
from tocsin.training.keyed_reports import Keyed, read_keyed
from tocsin.training.scorers import Choice, fit_scorer, mean_of, tensors
from tocsin.training.trained import Trained

_COSINES = ("meaning", "closest")
_FOLLOW_UP_WEIGHT = 0.4
_MOVED = 2
_MOVED_WEIGHT = 0.25
_HIDDEN = 6
_FITS = 5  # are averaged, since the close calls of one fit turn on its seed
_AFFINITY_SHRINKAGE = 4.0
_CONFIDENCE_SHRINKAGE = 1.0


def train(paths: Sequence[Path], settings: Settings, seed: int) -> Trained:
    sets = read_keyed(paths, settings)
    if not any(each.desk.key for each in sets):
        raise TocsinError("the linker needs a desk: a folder with articles and incidents.jsonl")
    made, offered = zip(*(choices(each, random.Random(seed)) for each in sets), strict=True)
    scorers = fit(sets, made, seed)
    scores = {"right_event_among_candidates": statistics.mean(chain(*offered))}
    return Trained(tensors(scorers.by_name), [], scores, encoder=scorers.encoder)


def fit(sets: Sequence[Keyed], made: Sequence[Sequence[Choice]], seed: int) -> Scorers:
    full = [choice for own in made for choice in own]
    if not any(choice.right is not None for choice in full):
        raise TocsinError(
            "no incident of these desks has two reports, so there is nothing to learn"
        )
    by_words = [
        choice._replace(
            candidates=[
                {n: v for n, v in row.items() if n not in _COSINES} for row in choice.candidates
            ]
        )
        for choice in full
    ]
    by_name = {
        name: mean_of(
            [
                fit_scorer(own, shrinkage=_AFFINITY_SHRINKAGE, hidden=_HIDDEN, seed=seed + n)
                for n in range(_FITS)
            ]
        )
        for name, own in (("affinity", full), ("affinity_by_words", by_words))
    }
    encoder = next(report.embedding.encoder for each in sets for report in each.reports)
    unsure = Scorers(by_name | {"confidence": Scorer.blank()}, encoder)
    judged = [
        choice
        for each in sets
        if each.desk.key and each.weight == 1
        for choice in _judged(each, unsure)
    ]
    by_name["confidence"] = fit_scorer(judged, shrinkage=_CONFIDENCE_SHRINKAGE)
    return Scorers(by_name, encoder)


def choices(keyed: Keyed, draw: random.Random) -> tuple[list[Choice], list[bool]]:
    """Each report in turn chooses among the right events so far, as do halves of events.

    Also, for each report that had an event to join, whether that was among its candidates.
    """
    members: dict[str, list[Report]] = defaultdict(list)
    events = _Events()
    made, offered = [], []

    def choose(own: Profile, name: str, among: dict[str, Profile], weight: float) -> None:
        rows = {
            other: evidence(own, each, has_cosines=True)
            for other, each in among.items()
            # Whether two reports that are outside the key belong together is not known.
            if name in keyed.names or other in keyed.names
        }
        rows = {other: row for other, row in rows.items() if not is_contradicted(row)}
        right = list(rows).index(name) if name in rows else None
        made.append(Choice(list(rows.values()), right, weight * keyed.weight))

    for report, name in zip(keyed.reports, keyed.incidents, strict=True):
        if name is None:
            continue
        own, earlier = Profile([report]), members[name]
        near = events.near(own)
        offered += [name in near] * bool(earlier)
        weight = _FOLLOW_UP_WEIGHT + (1 - _FOLLOW_UP_WEIGHT) * report.news
        # Else the largest story of a desk would teach as much as all the rest.
        weight *= min(4 / len(earlier), 1) if earlier else 1
        choose(own, name, near, weight if name in keyed.names else weight / 4)
        if not earlier and name in keyed.names and report.news >= LEAST_NEWS:
            moved = {other: _moved(each, report) for other, each in list(near.items())[:_MOVED]}
            choose(own, name, {other: each for other, each in moved.items() if each}, _MOVED_WEIGHT)
        members[name] = so_far = [*earlier, report]
        events.put(name, whole := Profile(so_far))
        others = {other: each for other, each in near.items() if other != name}
        if len(so_far) in (2, 4, 8):
            choose(whole, name, others, 0.5)
        if len(so_far) in (4, 8):
            drawn = draw.sample(so_far, len(so_far))
            choose(Profile(drawn[::2]), name, others | {name: Profile(drawn[1::2])}, 1)
    return made, offered


def _moved(event: Profile, to: Report) -> Profile | None:
    """Another incident, as if at this report's place and time. Real desks have few such pairs."""
    lead = event.anchor.news[0]
    if (
        not (to.scene and to.scene.town and lead.scene and lead.scene.town)
        or lead.article.key == to.article.key
    ):
        return None
    if nearness(lead.scene, to.scene) not in APART:
        return None
    old = event.place_terms
    terms, context = (
        {t: w for t, w in each.items() if t not in old} for each in (lead.terms, lead.context)
    )
    article = lead.article.model_copy(update={"published": to.article.published})
    facts = {"scene": to.scene, "day": to.day, "spoken": to.spoken, "seen": to.seen}
    return Profile(
        [lead.model_copy(update=facts | {"article": article, "terms": terms, "context": context})]
    )


def link(reports: Sequence[Report], scorers: Scorers) -> list[Profile]:
    """The events of a desk, held in memory."""
    events = _Events()
    for report in reports:
        own = Profile([report])
        near = events.near(own)
        groups = place(own, list(near.values()), scorers)
        regrouped = {each.id for group in groups for each in group.reports}
        for name in [name for name, each in near.items() if each.reports[0].id in regrouped]:
            events.remove(name)
        for group in groups:
            events.put(group.reports[0].id, group)
    return list(events.profiles.values())


class _Events:
    """Searched as at run time, so that the scorer learns from the candidates that it will meet."""

    def __init__(self) -> None:
        self.profiles: dict[str, Profile] = {}
        self._live = LiveEvents([])

    def put(self, name: str, profile: Profile) -> None:
        self.profiles[name] = profile
        self._live.put(signature_of(Cluster(name, list(profile.reports), 0, [], profile), 0))

    def remove(self, name: str) -> None:
        del self.profiles[name]
        self._live.remove(name)

    def near(self, own: Profile) -> dict[str, Profile]:
        names = self._live.candidates(own.embedding, own.country, own.anchor.day, own.point)
        return {name: self.profiles[name] for name in names}


def _judged(keyed: Keyed, scorers: Scorers) -> list[Choice]:
    """For each event that fits a type, whether the key has it, with that type and country."""
    settled = [
        each.consensus for each in link(keyed.reports, scorers) if each.consensus.fit >= LEAST_FIT
    ]
    events = [write_event(consensus, scorers, "", 0) for consensus in settled]
    partners = pair(events, keyed.desk.key)
    judged = []
    for number, (consensus, event) in enumerate(zip(settled, events, strict=True)):
        right = compare(event, keyed.desk.key[partners[number]]) if number in partners else {}
        is_right = right.get("type") and right.get("country")
        judged.append(
            Choice([confidence.evidence(consensus)], 0 if is_right else None, keyed.weight)
        )
    return judged
