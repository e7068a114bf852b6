"""The Python interface."""

import os
from collections.abc import Callable, Iterable, Iterator
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from tocsin.schemas.article import Article
from tocsin.schemas.event import Annotation, Event, EventFilter
from tocsin.schemas.registry import EventType, Registry
from tocsin.settings import Settings
from tocsin.stores.connect import open_store


class Monitor:
    def __init__(self, db: str | os.PathLike[str] | None = None, **settings: Any) -> None:
        self._settings = Settings.load(db=db, **settings)
        self._store = open_store(self._settings)
