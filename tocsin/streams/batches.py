import queue
import threading
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")

_PATIENCE_SECONDS = 0.5


def in_batches(items: Iterable[T], size: int) -> Iterator[list[T]]:
    """Yield full batches, and a short one whenever a live source pauses.

    If the source fails, all that it gave is yielded before its error is raised.
    """
    waiting: queue.Queue[tuple[T] | BaseException | None] = queue.Queue(size)
    abandoned = threading.Event()

    def read() -> None:
        try:
            for item in items:
                waiting.put((item,))
                if abandoned.is_set():
                    return
            waiting.put(None)
        except BaseException as error:
            waiting.put(error)

    threading.Thread(target=read, daemon=True).start()
    batch: list[T] = []
    try:
        while True:
            try:
                taken = waiting.get(timeout=_PATIENCE_SECONDS if batch else None)
            except queue.Empty:
                yield batch
                batch = []
                continue
            if not isinstance(taken, tuple):
                break
            batch += taken
            if len(batch) == size:
                yield batch
                batch = []
        if batch:
            yield batch
        if taken:
            raise taken
    finally:
        abandoned.set()
        while not waiting.empty():
            waiting.get_nowait()
