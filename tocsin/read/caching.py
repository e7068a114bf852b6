"""Spares the models what they have answered before."""

from collections.abc import Callable, Collection, Iterable, Mapping
from typing import TypeVar

from tocsin.stages.protocols import EmbeddingCache

T = TypeVar("T")


class NoCache:
    def get_vectors(self, keys: Collection[str]) -> dict[str, bytes]:
        return {}

    def put_vectors(self, vectors: Mapping[str, bytes]) -> None:
        pass


class MemoryCache(dict[str, bytes]):
    def get_vectors(self, keys: Collection[str]) -> dict[str, bytes]:
        return {key: self[key] for key in keys if key in self}

    def put_vectors(self, vectors: Mapping[str, bytes]) -> None:
        self.update(vectors)


def cached(
    cache: EmbeddingCache, keys: Mapping[T, str], answer: Callable[[list[T]], Iterable[bytes]]
) -> dict[T, bytes]:
    """Fresh answers are given as they are stored, so that a hit changes nothing."""
    found = cache.get_vectors(keys.values()) if keys else {}
    if missing := [question for question, key in keys.items() if key not in found]:
        fresh = dict(zip(map(keys.__getitem__, missing), answer(missing), strict=True))
        cache.put_vectors(fresh)
        found = found | fresh
    return {question: found[key] for question, key in keys.items()}
