"""All the models behind the stages' one protocol. Any number of threads may call them."""

import hashlib
import threading
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from tocsin.models.checkpoint import Checkpoint
from tocsin.models.classifier import Classifier
from tocsin.models.device import pick_device
from tocsin.models.encoder import Encoder
from tocsin.models.gate import Gate
from tocsin.models.hub import fetch
from tocsin.models.kinds import KindModel
from tocsin.models.network import open_network
from tocsin.models.nli import Entailer
from tocsin.models.reader import Reader
from tocsin.models.tagger import Tagger
from tocsin.schemas.base import digest
from tocsin.schemas.readings import KindReading, Passage, Reading, Relation, SentenceReading
from tocsin.schemas.vector import Floats
from tocsin.settings import Settings

T = TypeVar("T")

# Transformers changes torch's global state while it builds a model.
_LOADING = threading.Lock()


class _loaded_once(cached_property[T]):
    """A model that is loaded when it is first needed, by one thread."""

    def __get__(self, instance: object, owner: type | None = None) -> T:  # type: ignore[override]
        with _LOADING:
            return super().__get__(instance, owner)


class TransformerModels:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._device = pick_device(settings.device)
        self._fast = settings.precision == "fast"
        # Some input needs no NLI, and the next run may be offline.
        fetch(settings.encoder)
        fetch(settings.nli)

    @cached_property
    def encoder(self) -> str:
        return _fingerprint(self._settings.encoder)

    @cached_property
    def kind_model(self) -> str:
        checkpoint = Checkpoint.load("kinds", self._settings.kinds)
        return digest(checkpoint.fingerprint)

    @cached_property
    def entailer(self) -> str:
        return _fingerprint(self._settings.nli)

    @property
    def tags_passages(self) -> bool:
        return self._tagger.tags_passages

    def load(self) -> None:
        """Load what `run` needs now, so that a missing model is not blamed on an article."""
        for name in ("_gate", "_classifier", "_reader", "_kinds", "_encoder", "_entailer"):
            getattr(self, name)

    def passes_gate(self, texts: Sequence[str], *, wide: bool = False) -> list[bool]:
        return self._gate.passes(texts, wide=wide) if texts else []

    def read(self, texts: Sequence[str]) -> list[Reading]:
        return self._classifier.read(texts) if texts else []

    def read_passages(self, passages: Sequence[Passage]) -> list[list[SentenceReading]]:
        return self._reader.read(passages) if passages else []

    def read_kinds(self, texts: Sequence[str]) -> list[KindReading]:
        return self._kinds.read(texts) if texts else []

    def encode(self, texts: Sequence[str]) -> Floats:
        return self._encoder.encode(texts)

    def entail(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        return self._entailer.entail(pairs) if pairs else []

    def tag(self, sentences: Sequence[str]) -> list[Relation | None]:
        return self._tagger.tag(sentences) if sentences else []

    @_loaded_once
    def _gate(self) -> Gate:
        return Gate(Checkpoint.load("gate", self._settings.gate))

    @_loaded_once
    def _classifier(self) -> Classifier:
        checkpoint = Checkpoint.load("classifier", self._settings.classifier)
        network = open_network(checkpoint, self._device, fast=self._fast)
        return Classifier(network, checkpoint.record.labels)

    @_loaded_once
    def _reader(self) -> Reader:
        checkpoint = Checkpoint.load("reader", self._settings.reader)
        network = open_network(checkpoint, self._device, fast=self._fast)
        return Reader(network, checkpoint.record.labels)

    @_loaded_once
    def _kinds(self) -> KindModel:
        checkpoint = Checkpoint.load("kinds", self._settings.kinds)
        return KindModel(open_network(checkpoint, self._device, fast=self._fast))

    @_loaded_once
    def _encoder(self) -> Encoder:
        return Encoder(self._settings.encoder, self._device, fast=self._fast)

    @_loaded_once
    def _entailer(self) -> Entailer:
        return Entailer(self._settings.nli, self._device, fast=self._fast)

    @_loaded_once
    def _tagger(self) -> Tagger:
        checkpoint = Checkpoint.load("causes", self._settings.causes)
        network = open_network(checkpoint, self._device, fast=self._fast)
        return Tagger(network, tags_passages=checkpoint.record.passages)


def _fingerprint(name: str) -> str:
    if not Path(name).is_dir():
        return digest(name)
    # A folder may be trained into again, and may lie elsewhere on another worker.
    return digest(*map(_checksum, sorted(Path(name).rglob("*.safetensors"))))


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
