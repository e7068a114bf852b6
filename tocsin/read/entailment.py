"""Asks the NLI model through the cache, so that a change of types reuses its preview's answers."""

from collections.abc import Iterable

from tocsin.read.caching import cached
from tocsin.schemas.base import digest
from tocsin.stages.protocols import EmbeddingCache, Models

Question = tuple[str, str]  # a text and a phrase


def entail(
    questions: Iterable[Question], models: Models, cache: EmbeddingCache
) -> dict[Question, float]:
    keys = {question: f"{models.entailer}:{digest(*question)}" for question in questions}
    found = cached(cache, keys, lambda new: (f"{p:.3f}".encode() for p in models.entail(new)))
    return {question: float(answer) for question, answer in found.items()}
