from collections.abc import Callable
from typing import Protocol

from tocsin.stages.protocols import D


class DocumentStore(Protocol):
    """All that sources need of a store."""

    def document(self, form: type[D]) -> D: ...

    def edit(self, form: type[D], revise: Callable[[D], D]) -> D: ...
