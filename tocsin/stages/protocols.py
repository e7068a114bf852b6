"""All that the stages know of models and stores."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Protocol, TypeVar

from tocsin.schemas.base import Document
from tocsin.schemas.ledger import EventReports
from tocsin.schemas.readings import KindReading, Passage, Reading, Relation, SentenceReading
from tocsin.schemas.tables import LINKER, R, Table

if TYPE_CHECKING:
    from tocsin.schemas.vector import Floats

D = TypeVar("D", bound=Document)


class Tagging(Protocol):
    @property
    def tags_passages(self) -> bool:
        """Whether `tag` was trained to read several sentences at once."""

    def tag(self, sentences: Sequence[str]) -> list[Relation | None]: ...


class Models(Tagging, Protocol):
    @property
    def encoder(self) -> str:
        """A fingerprint that changes whenever the embeddings would."""

    @property
    def kind_model(self) -> str:
        """Likewise, of the kind model."""

    @property
    def entailer(self) -> str:
        """Likewise, of the NLI model."""

    def passes_gate(self, texts: Sequence[str], *, wide: bool = False) -> list[bool]:
        """Which are worth the detector's time. Open `wide`, it misses fewer and passes more."""

    def read(self, texts: Sequence[str]) -> list[Reading]: ...

    def read_passages(self, passages: Sequence[Passage]) -> list[list[SentenceReading]]: ...

    def read_kinds(self, texts: Sequence[str]) -> list[KindReading]: ...

    def encode(self, texts: Sequence[str]) -> "Floats": ...

    def entail(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """For each text and phrase, the chance that the text reports what the phrase names."""


class EmbeddingCache(Protocol):
    """May forget anything at any time."""

    def get_vectors(self, keys: Collection[str]) -> dict[str, bytes]: ...

    def put_vectors(self, vectors: Mapping[str, bytes]) -> None: ...


class LostRecordError(Exception):
    """A record that another names is not there. A commit may have come between the two reads."""


class Ledger(Protocol):
    """What the linker and the alerts read. Look-ups leave out the keys that they do not find."""

    def cursor(self, reader: str = LINKER) -> int:
        """The last position that this reader has applied, or -1."""

    def get(self, table: Table[R], keys: Collection[str]) -> dict[str, R]: ...

    def scan(self, table: Table[R]) -> Iterator[tuple[str, R]]: ...

    def event_reports(self, event_ids: Collection[str]) -> dict[str, EventReports]:
        """Expired, merged and withdrawn events are found too."""

    def document(self, form: type[D]) -> D: ...
