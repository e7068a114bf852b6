"""Finds which items of a batch are at fault, and why."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from pydantic import ValidationError

from tocsin.errors import TocsinError
from tocsin.schemas.base import explain
from tocsin.streams.kafka.topics import Message

T = TypeVar("T")


def parse_each(
    batch: Sequence[Message], parse: Callable[[bytes], T]
) -> tuple[dict[Message, T], dict[Message, str]]:
    parsed, faults = {}, {}
    for message in batch:
        try:
            parsed[message] = parse(message.value)
        except ValidationError as error:
            faults[message] = explain(error)
        except Exception as error:
            faults[message] = str(error) if isinstance(error, ValueError) else describe(error)
    return parsed, faults


def isolate(work: Callable[[Sequence[T]], None], items: Sequence[T]) -> list[tuple[T, str]]:
    """Do the work in order, halving a batch that fails until the items at fault stand alone.

    A TocsinError, such as an outage or a missing model, is no item's fault, and is passed on.
    """
    try:
        if items:
            work(items)
    except TocsinError:
        raise
    except Exception as error:
        if len(items) == 1:
            return [(items[0], describe(error))]
        half = len(items) // 2
        return isolate(work, items[:half]) + isolate(work, items[half:])
    return []


def describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"
