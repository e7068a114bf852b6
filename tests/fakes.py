"""Quick stand-ins for the models, and builders of records, for tests of everything around them."""

import datetime as dt
import re
import zlib

import numpy as np

from tocsin.read.analyser import Analyser
from tocsin.read.caching import MemoryCache
from tocsin.schemas.article import Arrival, Article
from tocsin.schemas.readings import KindReading, Reading, Relation, SentenceReading, Tag
from tocsin.schemas.registry import Registry, builtin_types
from tocsin.schemas.vector import unit
from tocsin.text.captions import is_caption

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

_COUNT = r"\d[\d,]*|[Dd]ozens|" + "|".join(
    f"[{word[0].upper()}{word[0]}]{word[1:]}"
    for word in "one two three four five six seven eight nine ten eleven twelve twenty".split()
)
_DAY = r"(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day|[Tt]oday|[Yy]esterday|\d+ [A-Z][a-z]+ \d{4}"
_NAME = rf"(?!{_DAY})[A-Z][\w'-]+(?: (?!{_DAY})[A-Z][\w'-]+)*"
# The first group that matches is the span.
ROLES = {
    "place": rf"\b(?:[Ii]n|near|through|outside|hit) ({_NAME})|(?<=[a-z]), ({_NAME})[,.]",
    "day": rf"\b({_DAY})",
    "killed": rf"(?:kill\w*|rose to) (?:at least )?({_COUNT})\b"
              rf"|\b({_COUNT}) (?:\w+ ){{0,2}}(?:killed|died|dead)\b(?! {_COUNT})",
    "injured": rf"(?:wound|injur|hurt)\w* ({_COUNT})\b"
               rf"|\b({_COUNT}) (?:\w+ )?were (?:wounded|injured|hurt)",
    "actor": r"^(Gunmen|Jets|Crowds|Teachers|Nurses|Rebels)|\bby the ([A-Z]+)\b",
    "crowd": rf"\b({_COUNT}) \w+ marched",
    "cause": r"\b(?:after|because|over) ([^,.]+)",
    "effect": r", (closing [^,.]+)",
}  # fmt: skip


def _stems(text):
    return [
        word[:5] for word in re.findall(r"\w+", text.lower()) if len(word) > 3 or word.isdigit()
    ]


def _embed(text, model, width=256):
    """Real embeddings are alike for one kind of incident, whatever the words."""
    vector = np.zeros(width, np.float32)
    cues = [CUES.get(cue, cue) for cue in (*CUES, *OTHER_CUES) if cue in text.lower()]
    for word in [*_stems(text), *cues[:1] * 3, ""]:
        vector[zlib.crc32(f"{model}{word}".encode()) % width] += 1
    return vector


class FakeModels:
    """Reads by `CUES` and `ROLES`, and embeds and entails by shared words."""

    tags_passages = False
    entailer = "fake-nli"

    def __init__(self, settings=None, encoder="fake", kind_model="fake-kinds"):
        self.encoder, self.kind_model = encoder, kind_model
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

    def read_passages(self, passages):
        return [self._read_passage(each.sentences) for each in passages]

    def _read_passage(self, sentences):
        """A sentence that names a new place begins another incident."""
        readings, last = [], None
        for text in sentences:
            reading = self._read_sentence(text)
            place = next((text[slice(*t.extent)] for t in reading.tags if t.role == "place"), last)
            place = last if is_caption(*sentences[len(readings) :][:2]) else place
            opens = last not in (None, place)
            identity = readings[-1].identity + 3 * opens if readings else reading.identity
            readings.append(reading._replace(opens=0.9 if opens else 0.02, identity=identity))
            last = place
        return readings

    def _read_sentence(self, text):
        reading = self._read(text.lower())
        tags = [
            Tag(role, match.span(match.lastindex), 0.9)
            for role, pattern in ROLES.items()
            for match in re.finditer(pattern, text)
        ]
        has_toll = any(tag.role in ("killed", "injured") for tag in tags)
        told = 0.95 if reading.incident > 0.5 or has_toll else 0.02
        is_old, follows_up = "echoed" in text, "condemned" in text
        return SentenceReading(
            news=told * (not is_old and not follows_up),
            follow_up=told * follows_up,
            background=told * is_old,
            accident=float(reading.other > 0.5),
            opens=0,
            shared=float("round-up" in text),
            types=reading.types,
            identity=np.zeros(2, np.float32),
            tags=tags if told > 0.5 else [],
        )

    def encode(self, texts):
        self.encoded += texts
        return np.array([_embed(text, self.encoder) for text in texts]).reshape(-1, 256)

    def read_kinds(self, texts):
        return [self._read_kind(text) for text in texts]

    def _read_kind(self, text):
        plain = re.sub(r"(?<=[\w,] )[A-Z]\w*|\d+", "", text)
        notable = 0.95 * (self._read(text.lower()).incident > 0.5 and "condemned" not in text)
        keywords = re.findall(rf"(?:{'|'.join([*OTHER_CUES, *CUES])})\w*", text.lower())
        return KindReading(unit(_embed(plain, self.kind_model, 509)), notable, 0, keywords[:1], -10)

    def entail(self, pairs):
        self.entailed += pairs
        return [0.99 if set(_stems(p)) <= set(_stems(text)) else 0.005 for text, p in pairs]

    def tag(self, sentences):
        found = [re.fullmatch(r"(.+) (after|because) (.+?)\.?", text) for text in sentences]
        return [match and Relation(match.span(3), match.span(1), match.span(2)) for match in found]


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
