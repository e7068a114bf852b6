"""Scores reports against the registry's types: by the classifier, then by NLI."""

import math
from collections.abc import Mapping, Sequence
from functools import partial

from tocsin.read.added_types import AddedType, Subject
from tocsin.read.embedding import Embedder
from tocsin.read.entailment import entail
from tocsin.schemas.readings import Reading
from tocsin.schemas.registry import Registry
from tocsin.schemas.report import Typing
from tocsin.stages.protocols import EmbeddingCache, Models
from tocsin.stages.scorers import Scorers, expit

_KEPT = 5  # types whose scores a report stores
# If the classifier's best is not sure, the NLI model reranks the first few contenders.
_SURE = 0.8
_RERANKED = 3
_CONTENDER = 0.15
_NLI_WEIGHT = 1 / 3  # of its log-probability, beside the classifier's
_LEAST_CONFLICT = 0.4  # below it, no built-in type is worth the NLI model's time
_NEGLIGIBLE = 0.01
_SAME_SORT = 0.7
_ADDED_PRIOR = 0.1  # beside a built-in type, where one must be chosen
_UNLIKELY = 0.11  # the most chance of an added type that a report does not store


def unscored(reading: Reading, *, filtered: bool = False) -> Typing:
    """For `filtered` input, the detector only chooses between the two sorts of incident."""
    scale = 1 / (reading.incident or 1) if filtered else 1
    return Typing(
        conflict=round(reading.conflict * scale, 3),
        other=round(reading.other * scale, 3),
        candidates=_best(reading.types),
    )


class Typer:
    """The built-in types are scored apart from the added ones, so that neither moves the other."""

    def __init__(
        self, registry: Registry, models: Models, cache: EmbeddingCache, scorers: Scorers
    ) -> None:
        self.registry = registry
        ask, embedder = partial(entail, models=models, cache=cache), Embedder(models, cache)
        self.added = [AddedType(kind, models, embedder, scorers, ask) for kind in registry.added]
        self._models = models
        self._phrases = {kind.name: kind.phrases for kind in registry.active if kind.builtin}

    def score(self, subjects: Sequence[Subject]) -> list[Typing]:
        return self._with_added(self._with_builtin(subjects), [self.added] * len(subjects))

    def rescore(self, subjects: Sequence[Subject]) -> list[Typing]:
        """Only what has changed since each was scored. One that it spares is returned as it is."""
        outdated = [n for n, each in enumerate(subjects) if self._is_outdated(each.typing)]
        fresh = dict(
            zip(outdated, self._with_builtin([subjects[n] for n in outdated]), strict=True)
        )
        due = [
            [a for a in self.added if n in fresh or a.kind.revised > subject.typing.registry]
            for n, subject in enumerate(subjects)
        ]
        return self._with_added([fresh.get(n, each) for n, each in enumerate(subjects)], due)

    def forced(self, subject: Subject) -> str:
        """The best type, when it is known that one of them is right."""
        typing, odds = subject.typing, {}
        for added in filter(lambda each: each.allows(typing), self.added):
            name, same_sort = added.kind.name, 1 - added.other_sort(typing)
            if name == typing.type and same_sort >= _SAME_SORT:
                return name
            chance = typing.added.get(name, min(expit(added.guess(subject)), _UNLIKELY))
            odds[name] = same_sort * chance / (1 - chance + _NEGLIGIBLE)
        # The added types share the chance that it is an incident, but of no built-in type.
        scale = _ADDED_PRIOR + typing.other / (sum(odds.values()) + _NEGLIGIBLE)
        odds = {name: scale * value for name, value in odds.items()}
        odds |= {name: typing.conflict * chance for name, chance in typing.scores.items()}
        return max(odds, key=odds.__getitem__, default=self.registry.active[-1].name)

    def _is_outdated(self, typing: Typing) -> bool:
        """Whether a change of types has touched its `scores`."""
        kept = (kind.name for kind in self.registry.added if kind.revised <= typing.registry)
        known = {*self._phrases, *kept}
        if any(name not in known and p >= _NEGLIGIBLE for name, p in typing.scores.items()):
            return True
        return self.registry.removed_revised > typing.registry and any(
            name in self._phrases and name not in typing.scores and chance >= _NEGLIGIBLE
            for name, chance in typing.candidates.items()
        )

    def _with_added(
        self, subjects: Sequence[Subject], due: Sequence[Sequence[AddedType]]
    ) -> list[Typing]:
        entailed = [dict(subject.typing.entailed) for subject in subjects]
        chances: list[dict[str, float]] = [{} for _ in subjects]
        touched = set()
        for added in self.added:
            name, own = added.kind.name, [n for n, each in enumerate(due) if added in each]
            found = added.chances([subjects[n] for n in own], [entailed[n] for n in own])
            fresh = dict(zip(own, found.tolist(), strict=True))
            for n, subject in enumerate(subjects):
                if not math.isnan(chance := fresh.get(n, subject.typing.added.get(name, math.nan))):
                    chances[n][name] = chance
            touched |= {n for n in own if name in chances[n]}
        version = self.registry.version
        return [
            old.model_copy(
                update={"entailed": entailed[n], "added": chances[n], "registry": version}
            )
            if n in touched or (entailed[n], chances[n]) != (old.entailed, old.added)
            else old
            for n, old in enumerate(subject.typing for subject in subjects)
        ]

    def _with_builtin(self, subjects: Sequence[Subject]) -> list[Subject]:
        wanted = [self._phrases_to_put(subject) for subject in subjects]
        pairs = [
            (subject.summary, phrase)
            for subject, phrases in zip(subjects, wanted, strict=True)
            for phrase in phrases
        ]
        distinct = list(dict.fromkeys(pairs))
        answers = dict(zip(distinct, self._models.entail(distinct), strict=True))
        typings = [
            self._fuse(s, s.typing.entailed | {p: round(answers[s.summary, p], 3) for p in phrases})
            for s, phrases in zip(subjects, wanted, strict=True)
        ]
        return [s._replace(typing=typing) for s, typing in zip(subjects, typings, strict=True)]

    def _phrases_to_put(self, subject: Subject) -> list[str]:
        """Those that the NLI model must judge, less any that it has judged before."""
        phrases = [p for name in self._contenders(subject.typing) for p in self._phrases[name]]
        return [phrase for phrase in phrases if phrase not in subject.typing.entailed]

    def _contenders(self, typing: Typing) -> list[str]:
        """The built-in types that the classifier cannot choose between."""
        names = [n for n, p in typing.candidates.items() if n in self._phrases and p >= _CONTENDER]
        unsure = len(names) > 1 and typing.candidates[names[0]] < _SURE
        return names[:_RERANKED] if unsure and typing.conflict >= _LEAST_CONFLICT else []

    def _fuse(self, subject: Subject, entailed: dict[str, float]) -> Typing:
        """Rerank the contenders within their joint share."""
        typing = subject.typing
        total = sum(typing.candidates.values())
        builtin = {n: p / total for n, p in typing.candidates.items() if n in self._phrases}
        fused = {
            name: builtin[name]
            * (max(entailed[p] for p in self._phrases[name]) + 1e-3) ** _NLI_WEIGHT
            for name in self._contenders(typing)
        }
        share = sum(builtin[name] for name in fused)
        builtin |= {name: share * value / sum(fused.values()) for name, value in fused.items()}
        fitting = sum(builtin.values())
        return typing.model_copy(
            update={
                "entailed": entailed,
                "scores": _best({name: chance / fitting for name, chance in builtin.items()}),
                "fit": round(typing.conflict * fitting, 3),
                "registry": self.registry.version,
            }
        )


def _best(chances: Mapping[str, float]) -> dict[str, float]:
    ranked = sorted(chances, key=lambda name: -chances[name])[:_KEPT]
    return {name: rounded for name in ranked if (rounded := round(chances[name], 3))}
