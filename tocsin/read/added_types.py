"""Types that were added at run time, from phrases and examples.

A quick scorer weighs what the kind model says. Where that leaves doubt, the NLI model is asked,
and a second scorer weighs both. The type's examples then correct them, most of all for reports
that are like those examples.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from textwrap import shorten
from typing import NamedTuple, Self

import numpy as np
from wordfreq import zipf_frequency

from tocsin.read.embedding import Embedder
from tocsin.read.entailment import Question
from tocsin.schemas.readings import KIND_SCALE
from tocsin.schemas.registry import EventType
from tocsin.schemas.report import LEAST_FIT, LEAST_NEWS, Report, Typing
from tocsin.schemas.vector import Floats, unit, unpack
from tocsin.stages.protocols import Models
from tocsin.stages.scorers import Doubles, Evidence, Scorers, expit, logit
from tocsin.text.cleaning import clean
from tocsin.text.language import guess_language
from tocsin.text.sentences import after_opening
from tocsin.text.stems import word_stems

_LATIN = ("en", "es", "pt", "fr")  # the NLI model only guesses at the other scripts
_WEIGHTLESS = 6  # on the Zipf scale
_LEAD_LENGTH = 260  # characters of a summary that the NLI model reads, since more adds only time
_ENTAILED = 0.5  # after such an answer, no other phrase is put
# The kind model's log-odds for an opening: the least at which a report is scored at all,
# and the least at which an article is read although the detector passed it over.
_NEAR, _NEAR_OPENING = -4.5, -1.5
# The quick scorer's log-odds. From the first the NLI model is put one phrase, and from the second
# two. Beyond the third it is not asked.
_HOPELESS, _DOUBTFUL, _CERTAIN = -2.1, -1.1, 2.0
_LEAST_DOUBT = 0.001  # so that only an analyst's answer is 1
# The examples' kernel: the variance of an error that all reports share, and of a local one.
_SHARED, _LOCAL, _SHARPNESS = 2.0, 16.0, 4.0
_NEWTON_STEPS = 30


class Subject(NamedTuple):
    """What is needed of a report to type it."""

    summary: str
    kind: Floats  # the embedding of its summary
    typing: Typing
    sentences: Sequence[str] = ()
    news: float = 1
    details: bytes | None = None  # the embedding of the rest, which may name the weapon or target

    @classmethod
    def of(cls, report: Report) -> Self:
        vector, sentences = unpack(report.embedding.kind), [each.text for each in report.sentences]
        return cls(report.summary, vector, report.typing, sentences, report.news, report.details)

    @property
    def follows_up(self) -> bool:
        """Then it has little say in its event's type, and is not worth the NLI model's time."""
        return self.news < LEAST_NEWS and self.typing.fit >= LEAST_FIT


class Likeness(NamedTuple):
    """What the quick scorer is told of a report, and what the NLI model would be asked."""

    evidence: Evidence
    passage: str  # the lead or the details, whichever is more like the type
    phrases: list[str]  # the closest first


Ask = Callable[[Iterable[Question]], Mapping[Question, float]]


class AddedType:
    def __init__(
        self, kind: EventType, models: Models, embedder: Embedder, scorers: Scorers, ask: Ask
    ) -> None:
        self.kind = kind
        self._models, self._ask = models, ask
        self._quick, self._full = scorers.by_name["quick"], scorers.by_name["full"]
        phrases = embedder.kinds(kind.phrases)
        self._phrases = np.stack([phrase.vector for phrase in phrases])
        self._biases = np.array([phrase.bias for phrase in phrases])
        self._centre = unit(self._phrases.sum(0))
        self._readings = models.read([*kind.phrases, *kind.examples])
        self._words = list(map(_weighted_stems, kind.phrases))
        self._readable = {phrase for phrase in kind.phrases if guess_language(phrase) in _LATIN}
        self._answers = dict.fromkeys(kind.examples, 1.0) | dict.fromkeys(
            kind.counter_examples, 0.0
        )
        vectors = [each.vector for each in embedder.kinds(list(self._answers))]
        self._answered = np.array(vectors, np.float32).reshape(-1, len(self._centre))

    def opens_for(self, vector: Floats) -> bool:
        """Whether an article's opening is near enough to be read, whatever the detector says."""
        return self._nearness(vector) >= _NEAR_OPENING

    def allows(self, typing: Typing) -> bool:
        best = next(iter(typing.scores), None) if typing.fit >= LEAST_FIT else None
        return not self.kind.within or best in self.kind.within

    def is_near(self, subject: Subject) -> bool:
        return self.allows(subject.typing) and self._nearness(subject.kind) >= _NEAR

    def chances(self, subjects: Sequence[Subject], entailed: Sequence[dict[str, float]]) -> Doubles:
        """NaN for one that is plainly not of this type. `entailed` gains the NLI answers."""
        chances = np.full(len(subjects), np.nan)
        near = [n for n, each in enumerate(subjects) if self.is_near(each)]
        corrections = [self._correction(subjects[n].kind) for n in near]
        odds = self._log_odds([subjects[n] for n in near], [entailed[n] for n in near], corrections)
        chances[near] = np.where(odds > _HOPELESS, expit(odds).clip(max=1 - _LEAST_DOUBT), np.nan)
        for n, subject in enumerate(subjects):
            chances[n] = self._answers.get(subject.summary.strip(), chances[n])
        return chances.round(3)

    def guess(self, subject: Subject) -> float:
        """The log-odds without the NLI model."""
        return self._quick(self.likeness(subject).evidence) + self._correction(subject.kind)

    def other_sort(self, typing: Typing) -> float:
        """How far the detector takes only one of the report and the type for conflict.

        It lets "an explosion at a factory" leave bombings alone, and "a road blockade" landslides.
        """
        gaps = [abs(typing.conflict - reading.conflict) for reading in self._readings]
        return sum(gaps) / len(gaps)

    def entailment(
        self,
        likenesses: Sequence[Likeness],
        odds: Iterable[float],
        entailed: Sequence[dict[str, float]],
    ) -> list[Evidence]:
        """What the NLI model says of the closest phrases, for each that is worth its time."""
        phrases = [
            each.phrases[: 1 + bool(quick > _DOUBTFUL)] if _HOPELESS < quick < _CERTAIN else []
            for each, quick in zip(likenesses, odds, strict=True)
        ]
        best = [0.0] * len(likenesses)
        for turn in range(max(map(len, phrases), default=0)):
            put = {
                n: (likenesses[n].passage, own[turn])
                for n, own in enumerate(phrases)
                if own[turn:] and best[n] < _ENTAILED
            }
            answers = self._ask(pair for n, pair in put.items() if pair[1] not in entailed[n])
            for n, (passage, phrase) in put.items():
                if phrase not in entailed[n]:
                    entailed[n][phrase] = answers[passage, phrase]
                best[n] = max(best[n], entailed[n][phrase])
        return [
            {"entailed": logit(min(max(chance, 1e-3), 0.99))} if own else {}
            for chance, own in zip(best, phrases, strict=True)
        ]

    def likeness(self, subject: Subject) -> Likeness:
        details = after_opening(list(map(clean, subject.sentences))) if subject.details else ""
        later = unpack(subject.details) if subject.details else subject.kind
        language = guess_language(subject.summary)
        stems = word_stems(f"{subject.summary} {details}", language)
        gain = max(KIND_SCALE * float(self._centre @ (later - subject.kind)), 0)
        by_phrase = self._by_phrase(later if gain else subject.kind)
        evidence = {
            "bias": 1,
            "phrases": KIND_SCALE * float(self._centre @ subject.kind) + self._biases.mean(),
            "closest": float(self._by_phrase(subject.kind).max()),
            "details": gain,
            "words": max(sum(own[key] for key in own if key in stems) for own in self._words),
            "foreign": language != "en",
            "other_sort": self.other_sort(subject.typing),
        }
        lead = shorten(subject.summary, _LEAD_LENGTH, placeholder="") or subject.summary
        ranked = (self.kind.phrases[n] for n in np.argsort(-by_phrase, kind="stable"))
        is_asked = language in _LATIN and not subject.follows_up
        phrases = [phrase for phrase in ranked if is_asked and phrase in self._readable]
        return Likeness(evidence, details if gain else lead, phrases)

    def _by_phrase(self, vector: Floats) -> Doubles:
        odds: Doubles = KIND_SCALE * (self._phrases @ vector) + self._biases
        return odds

    def _nearness(self, vector: Floats) -> float:
        return float(self._by_phrase(vector).max()) + self._correction(vector)

    def _correction(self, vector: Floats) -> float:
        if not self._answers:
            return 0
        return float(self._kernel(self._answered @ vector) @ self._weights)

    @cached_property
    def _weights(self) -> Doubles:
        """Of a Gaussian process classifier on the examples, whose prior mean is the scorers'."""
        texts, wanted = list(self._answers), np.array(list(self._answers.values()))
        readings = self._models.read(texts)
        typings = (Typing(conflict=r.conflict, other=r.other, candidates={}) for r in readings)
        subjects = list(map(Subject, texts, self._answered, typings))
        prior = self._log_odds(subjects, [{} for _ in texts], [0.0] * len(texts))
        kernel, weights = self._kernel(self._answered @ self._answered.T), np.zeros(len(texts))
        for _ in range(_NEWTON_STEPS):
            chances = expit(prior + kernel @ weights)
            # The curvature is kept from vanishing, or a step from a sure error would overshoot.
            curvature = np.maximum(chances * (1 - chances), 0.1)[:, None]
            slope = wanted - chances - weights
            weights += np.linalg.solve(np.eye(len(texts)) + curvature * kernel, slope)
        return weights

    def _kernel(self, cosines: Floats) -> Doubles:
        """Examples alone say nothing of where the type ends, so they move only their neighbours."""
        shared = _SHARED * bool(self.kind.counter_examples)
        local: Doubles = _LOCAL * np.exp(_SHARPNESS * (cosines.astype(float) - 1))
        return shared + local

    def _log_odds(
        self,
        subjects: Sequence[Subject],
        entailed: Sequence[dict[str, float]],
        corrections: Sequence[float],
    ) -> Doubles:
        likenesses = list(map(self.likeness, subjects))
        odds: Doubles = np.array([self._quick(each.evidence) for each in likenesses]) + corrections
        for n, answer in enumerate(self.entailment(likenesses, odds, entailed)):
            if answer:
                odds[n] = self._full({**likenesses[n].evidence, **answer}) + corrections[n]
        return odds


def _weighted_stems(phrase: str) -> dict[str, float]:
    """Each word's share of the phrase, by its rarity."""
    language = guess_language(phrase)
    weights = {
        key: max(_WEIGHTLESS - max(zipf_frequency(word, language), 2), 0)
        for key, word in word_stems(phrase, language).items()
    }
    return {key: weight / (sum(weights.values()) or 1) for key, weight in weights.items()}
