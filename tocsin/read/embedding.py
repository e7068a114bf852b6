"""Embeds texts through the cache."""

import json
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from tocsin.read.caching import cached
from tocsin.schemas.base import digest
from tocsin.schemas.readings import KindReading
from tocsin.schemas.report import Embedding
from tocsin.schemas.vector import Floats, pack, unpack
from tocsin.stages.protocols import EmbeddingCache, Models
from tocsin.text.sentences import after_opening

# News puts what matters first, so later sentences count for less.
_STORY_WEIGHTS = np.array([1.0, 1.0, 0.6, 0.4, 0.3], np.float32)


class Told(NamedTuple):
    """The text of a report."""

    summary: str
    sentences: Sequence[str]
    story: bytes | None = None  # its embedding, if the present encoder has made one


class Embedded(NamedTuple):
    embedding: Embedding
    kind: KindReading
    details: bytes | None

    @property
    def fields(self) -> dict[str, Any]:
        """Those that a report takes from it."""
        return {
            "embedding": self.embedding,
            "details": self.details,
            "keywords": self.kind.keywords,
            "notable": self.kind.notable,
            "everyday": self.kind.everyday,
        }


class Embedder:
    def __init__(self, models: Models, cache: EmbeddingCache) -> None:
        self._models = models
        self._cache = cache

    def vectors(self, texts: Iterable[str]) -> dict[str, Floats]:
        keys = {text: f"{self._models.encoder}:{digest(text)}" for text in texts}
        found = cached(self._cache, keys, lambda new: map(pack, self._models.encode(new)))
        return {text: unpack(vector) for text, vector in found.items()}

    def kinds(self, texts: Sequence[str]) -> list[KindReading]:
        keys = {text: f"{self._models.kind_model}:{digest(text)}" for text in texts}
        found = cached(
            self._cache, keys, lambda new: map(_packed, new, self._models.read_kinds(new))
        )
        return [_unpacked(text, found[text]) for text in texts]

    def embed(self, told: Sequence[Told]) -> list[Embedded]:
        leads = [() if each.story else each.sentences[: len(_STORY_WEIGHTS)] for each in told]
        vectors = self.vectors(text for lead in leads for text in lead)
        rests = [after_opening(each.sentences) for each in told]
        texts = [*(each.summary for each in told), *filter(None, rests)]
        kinds = dict(zip(texts, self.kinds(texts), strict=True))
        return [
            Embedded(
                Embedding(
                    encoder=self._models.encoder,
                    story=each.story or _story([vectors[text] for text in lead]),
                    kind_model=self._models.kind_model,
                    kind=pack(kinds[each.summary].vector),
                ),
                kinds[each.summary],
                pack(kinds[rest].vector) if rest else None,
            )
            for each, lead, rest in zip(told, leads, rests, strict=True)
        ]


def _story(vectors: Sequence[Floats]) -> bytes:
    return pack(_STORY_WEIGHTS[: len(vectors)] @ np.stack(vectors))


def _packed(text: str, kind: KindReading) -> bytes:
    """Keywords are kept as offsets, since erasing an article does not empty the cache."""
    extents = [(at, at + len(k)) for k in kind.keywords if (at := text.lower().find(k)) >= 0]
    numbers = [round(number, 3) for number in (kind.notable, kind.everyday, kind.bias)]
    return json.dumps([*numbers, extents]).encode() + b"\n" + pack(kind.vector)


def _unpacked(text: str, packed: bytes) -> KindReading:
    head, _, vector = packed.partition(b"\n")
    notable, everyday, bias, extents = json.loads(head)
    keywords = [text.lower()[start:end] for start, end in extents]
    return KindReading(unpack(vector), notable, everyday, keywords, bias)
