"""Quick stand-ins for the models, and builders of records, for tests of everything around them."""

import datetime as dt
import re
import zlib

import numpy as np

from tocsin.schemas.article import Arrival, Article
from tocsin.schemas.readings import Reading, Relation
from tocsin.schemas.registry import Registry, builtin_types
from tocsin.stages.analyse.analyser import Analyser

PUBLISHED = dt.datetime(2026, 3, 4, 9, tzinfo=dt.UTC)  # a Wednesday

CUES = {
    "tear gas": "protest_with_intervention",
    "riot": "violent_demonstration",
    "march": "peaceful_protest",
    "protest": "peaceful_protest",
    "jets": "air_drone_strike",
    "air strike": "air_drone_strike",
    "shell": "shelling_artillery_missile_attack",
    "bomb": "remote_explosive_landmine_ied",
    "grenade": "grenade",
    "fought": "armed_clash",
    "clash": "armed_clash",
    "kidnap": "abduction_forced_disappearance",
    "gunmen": "attack",
    "attack": "attack",
}
OTHER_CUES = ("flood", "earthquake", "evict", "blackout", "shutdown", "crash")


def _stems(text):
    return [
        word[:5] for word in re.findall(r"\w+", text.lower()) if len(word) > 3 or word.isdigit()
    ]


class FakeModels:
    """Reads by `CUES`, embeds by shared words, and entails a phrase whose words a text has."""

    tags_passages = False

    def __init__(self, settings=None, encoder="fake"):
        self.encoder = encoder
        self.encoded = []
        self.entailed = []

    def load(self):
        pass

    def passes_gate(self, texts, *, wide=False):
        return [wide or reading.incident > 0.5 for reading in self.read(texts)]

    def read(self, texts):
        return [self._read(text.lower()) for text in texts]

    def _read(self, text):
        kind = next((kind for cue, kind in CUES.items() if cue in text), None)
        types = {each.name: 0.002 for each in builtin_types()} | {kind or "other": 0.952}
        if kind:
            return Reading(0.95, 0.02, 0.95, types)
        return Reading(0.02, 0.9 if any(cue in text for cue in OTHER_CUES) else 0.02, 0.02, types)

    def encode(self, texts):
        self.encoded += texts
        vectors = np.zeros((len(texts), 256), np.float32)
        for vector, text in zip(vectors, texts, strict=True):
            # Real embeddings are alike for one kind of incident, whatever the words.
            cues = [CUES.get(cue, cue) for cue in (*CUES, *OTHER_CUES) if cue in text.lower()]
            for word in [*_stems(text), *cues[:1] * 3, ""]:
                vector[zlib.crc32(f"{self.encoder}{word}".encode()) % 256] += 1
        return vectors

    def entail(self, pairs):
        self.entailed += pairs
        return [0.99 if set(_stems(p)) <= set(_stems(text)) else 0.005 for text, p in pairs]

    def tag(self, sentences):
        found = [re.fullmatch(r"(.+) (after|because) (.+?)\.?", text) for text in sentences]
        return [match and Relation(match.span(3), match.span(1), match.span(2)) for match in found]


class MemoryCache(dict):
    def get_vectors(self, keys):
        return {key: self[key] for key in keys if key in self}

    def put_vectors(self, vectors):
        self.update(vectors)


def article(text="", **fields):
    return Article(**{"text": text, "published": PUBLISHED, **fields})


def reports(*articles, seen=None, models=None, registry=None, keep_all=False):
    """Analyse articles or plain texts. By default each arrives as it is published."""
    given = [article(each) if isinstance(each, str) else each for each in articles]
    arrivals = [
        Arrival(article=each, seen=seen or each.published or PUBLISHED, keep_all=keep_all)
        for each in given
    ]
    return Analyser(models or FakeModels(), MemoryCache()).analyse(arrivals, registry or Registry())
