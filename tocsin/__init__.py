"""Tocsin turns news into protest and conflict events.

The names in `__all__` are the public interface. The modules below are not.
"""

from tocsin.errors import TocsinError
from tocsin.monitor import Monitor
from tocsin.schemas.alert import Alert
from tocsin.schemas.article import Article
from tocsin.schemas.event import Annotation, Event, Move
from tocsin.schemas.registry import EventType
from tocsin.schemas.summary import Summary

__all__ = [
    "Alert",
    "Annotation",
    "Article",
    "Event",
    "EventType",
    "Monitor",
    "Move",
    "Summary",
    "TocsinError",
]
